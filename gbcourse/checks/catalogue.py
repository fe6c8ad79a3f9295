"""Finding the homework: `lessons/hw02_learning_rate.py` defines `02_learning_rate`."""

import importlib
import pkgutil
from dataclasses import dataclass
from functools import cache
from types import ModuleType

from gbcourse.checks import lessons
from gbcourse.checks.exercise import Exercise

PREFIX = "hw"  # a module's name cannot start with a digit


@dataclass(frozen=True)
class Assignment:
    name: str
    title: str
    exercises: tuple[Exercise, ...]

    def exercise(self, name: str) -> Exercise:
        for exercise in self.exercises:
            if exercise.name == name:
                return exercise
        known = ", ".join(exercise.name for exercise in self.exercises)
        raise ValueError(f"{self.name} has no exercise {name!r}. It has: {known}.")


def assignment_names() -> list[str]:
    modules = (module.name for module in pkgutil.iter_modules(lessons.__path__))
    return sorted(name.removeprefix(PREFIX) for name in modules if name.startswith(PREFIX))


def module_of(name: str) -> ModuleType:
    return importlib.import_module(f"{lessons.__name__}.{PREFIX}{name}")


def assignment(name: str) -> Assignment:
    """One homework, without importing the others."""
    if name not in (known := assignment_names()):
        raise ValueError(f"There is no homework {name!r}. There are: {', '.join(known)}.")
    module = module_of(name)
    return Assignment(name, module.TITLE, tuple(module.EXERCISES))


@cache  # the grader asks for every exercise of every row
def assignments() -> dict[str, Assignment]:
    """Every homework by name, in the order of the course."""
    return {name: assignment(name) for name in assignment_names()}
