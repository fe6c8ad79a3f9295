"""The course that gbteach works on: its folders, its assignments, and what a submission is given.

Homework `02_name` is the folder `assignments/02_name/`, whose `checks.py` has a `TITLE` and the
`EXERCISES`. The students' copy is `homework/02_name.ipynb`.
"""

import importlib.util
import re
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gbteach.checks import Exercise

# The order of a threaded sum depends on the number of cores, and with it the last digits.
ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"
)


class CourseError(Exception):
    """A command cannot go on, for a reason that its user can put right."""


@dataclass(frozen=True)
class Assignment:
    name: str
    title: str
    exercises: tuple["Exercise", ...]

    def exercise(self, name: str) -> "Exercise":
        for exercise in self.exercises:
            if exercise.name == name:
                return exercise
        known = ", ".join(exercise.name for exercise in self.exercises)
        raise ValueError(f"{self.name} has no exercise {name!r}. It has: {known}.")


@dataclass(frozen=True, kw_only=True, eq=False)
class Course:
    package: Path  # the Python package that the notebooks import
    notebooks: Path
    readable: Sequence[Path]  # all that a submission may read of these two folders
    # By a pattern in a notebook's code, what to load once before a batch: "module" is imported,
    # and "module:function" is called too.
    preloads: Mapping[str, Sequence[str]]
    always_supplied: str  # imports from the checks that every homework may use
    unrecorded_versions: Path  # of the notebooks delivered before students' folders kept a record

    @property
    def checks_package(self) -> str:
        """Where homework imports `homework` and its helpers from."""
        return f"{self.package.name}.checks"

    @property
    def assignment_names(self) -> list[str]:
        return sorted(path.parent.name for path in self.notebooks.glob("assignments/*/checks.py"))

    @cached_property
    def assignments(self) -> dict[str, Assignment]:
        return {name: self.assignment(name) for name in self.assignment_names}

    def assignment(self, name: str) -> Assignment:
        """One homework, without importing the others."""
        if name not in (known := self.assignment_names):
            raise ValueError(f"There is no homework {name!r}. There are: {', '.join(known)}.")
        module = self.load(f"{name}/checks.py")
        return Assignment(name, module.TITLE, tuple(module.EXERCISES))

    def load(self, file: str) -> ModuleType:
        """Import a file of `assignments/`, once, as if it lay inside the checks' package."""
        path = self.notebooks / "assignments" / file
        name = f"{self.checks_package}.assignments.{file.removesuffix('.py').replace('/', '.')}"
        if getattr(sys.modules.get(name), "__file__", None) != str(path):
            spec = importlib.util.spec_from_file_location(name, path)
            assert spec and spec.loader
            sys.modules[name] = importlib.util.module_from_spec(spec)
            try:
                spec.loader.exec_module(sys.modules[name])
            except BaseException:  # or the next try would find it half loaded
                del sys.modules[name]
                raise
        return sys.modules[name]


_current: Course


def use_course(course: Course) -> None:
    """Set the course that the commands of this process work on."""
    global _current
    _current = course


def current_course() -> Course:
    return _current


def assignments() -> dict[str, Assignment]:
    """Every homework by name, in the order of the course."""
    return _current.assignments


def course_folder() -> Path:
    """The folder of the notebooks that came with this installation."""
    return _current.notebooks


def authors_folder() -> Path:
    """The checkout's notebooks, for the commands that write to them."""
    if _current.notebooks.is_relative_to(_current.package):
        raise CourseError(
            "this copy of the course was not installed from a checkout in editable mode, "
            "so give the path of the notebooks to work on"
        )
    return _current.notebooks


def short_name(homework: str) -> str:
    """`02` for `02_learning_rate`. A name that starts with no number stays whole."""
    return re.sub(r"^(\d+)_.*", r"\1", homework)
