"""Homework checks that name the likely mistake.

A notebook calls `homework(name)`. The grader calls `assignments()` and then `Exercise.judge`.
Importing this package loads no homework, because a submission's process imports it too.
"""

from gbcourse.checks.catalogue import Assignment, assignments
from gbcourse.checks.dice import Dice, normalise_id
from gbcourse.checks.exercise import PRACTICE_SEED, Exercise, Mistake, Verdict
from gbcourse.checks.function import Function
from gbcourse.checks.notebook import homework
from gbcourse.checks.pencil import Pencil

__all__ = [
    "PRACTICE_SEED",
    "Assignment",
    "Dice",
    "Exercise",
    "Function",
    "Mistake",
    "Pencil",
    "Verdict",
    "assignments",
    "homework",
    "normalise_id",
]
