"""Tell an attempt that left a planted bug in place from a cell that was never touched."""

import json
from collections.abc import Callable
from types import FunctionType
from typing import Any

from gbcourse.course import COURSE
from gbteach.checks import Exercise
from gbteach.checks.running import RESULT, Ask, Question
from gbteach.hints.fault_localization import plain_source, source_of


def differs_from_handout(exercise: Exercise, ask: Ask) -> bool:
    """False if either version of the code is not at hand. Comments and layout do not count."""
    if not (given := _handed_out(exercise)):
        return False
    (outcome,) = ask(Question(exercise.name, has_other_source, [{"given": given}]))
    return RESULT in outcome.parts and bool(outcome.parts[RESULT].any())


def has_other_source(answer: Callable[..., Any], /, given: str) -> bool:
    """A probe that reads the answer, and does not call it."""
    return isinstance(answer, FunctionType) and source_of(answer) not in ("", given)


def _handed_out(exercise: Exercise) -> str:
    for assignment in COURSE.assignments.values():
        if exercise in assignment.exercises and assignment.blank.is_file():
            for cell in json.loads(assignment.blank.read_bytes())["cells"]:
                source = "".join(cell["source"])
                if cell["cell_type"] == "code" and source.startswith(f"def {exercise.name}("):
                    return plain_source(source)
    return ""
