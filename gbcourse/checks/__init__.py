"""What homework and its checks import. gbteach does the checking; this package adds the boosting.

A notebook calls `homework(name)`. The checks themselves are in `notebooks/assignments/`.
"""

import sys
from dataclasses import replace
from typing import Any

from gbcourse.checks.calls import BoostingFunction as Function
from gbcourse.course import COURSE
from gbteach.checks import Dice, Exercise, Mistake, Pencil
from gbteach.checks.checker import Checker
from gbteach.checks.pencil import slip
from gbteach.checks.turn import Turn
from gbteach.checks.values import InvalidAnswer, as_numbers
from gbteach.hints.working import record_step

__all__ = [
    "Dice",
    "Function",
    "Mistake",
    "Pencil",
    "Turn",
    "InvalidAnswer",
    "as_numbers",
    "homework",
    "imported",
    "record_step",
    "slip",
]


def homework(name: str) -> Checker:
    """The checks for one homework, tied to the variables of the notebook that asks for them."""
    return Checker(COURSE.assignment_for_notebook(name), sys._getframe(1).f_globals)


def imported(homework: str, exercise: str, **changes: Any) -> Exercise:
    """One of the course's exercises, for an instructor's own checks. `points=5` reweights it."""
    return replace(COURSE.assignment(homework).exercise(exercise), **changes)


def your_turn(name: str, answer: object) -> None:
    """Say whether `answer` is right, and if it is not, give a hint."""
    turns = COURSE.load("your_turn.py").TURNS
    if name not in turns:
        raise ValueError(f"No question is called {name!r}. Change the answer, and not the name.")
    turns[name].report(answer)
