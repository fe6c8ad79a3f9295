"""The course that gbteach works on: its folders, its assignments, and what a submission is given.

An assignment is a folder with a notebook of the same name, and a `checks.py` that has a `TITLE`,
the `EXERCISES` and perhaps some `DATA_FILES`. The course's own are in `assignments/`, and their
students' copies in `homework/`. An instructor's can be anywhere: see `releases.py`.
"""

import contextlib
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


@dataclass(frozen=True, eq=False)
class Assignment:
    name: str
    title: str
    exercises: tuple["Exercise", ...]
    folder: Path
    blank: Path  # the notebook as it is handed out
    data: tuple[str, ...]  # the files of `folder` that students and submissions get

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
    added: Sequence[Assignment] = ()  # the instructor's own

    @property
    def checks_package(self) -> str:
        """Where homework imports `homework` and its helpers from."""
        return f"{self.package.name}.checks"

    @property
    def assignment_names(self) -> list[str]:
        return sorted(path.parent.name for path in self.notebooks.glob("assignments/*/checks.py"))

    @cached_property
    def assignments(self) -> dict[str, Assignment]:
        found = [*map(self.assignment, self.assignment_names), *self.added]
        return {assignment.name: assignment for assignment in found}

    def owns(self, folder: Path) -> bool:
        """Whether an assignment in this folder is one of the course's."""
        return folder.resolve().parent == (self.notebooks / "assignments").resolve()

    def assignment(self, name: str) -> Assignment:
        """One of the course's homeworks, without importing the others."""
        if name not in (known := self.assignment_names):
            raise ValueError(f"There is no homework {name!r}. There are: {', '.join(known)}.")
        return self.read(name, self.notebooks / "assignments" / name / "checks.py")

    def assignment_for_notebook(self, name: str) -> Assignment:
        """For a running notebook: a handout, an instructor's source, or the course's homework."""
        for checks in Path(f"{handout_module(name)}.py"), Path("..", name, "checks.py"):
            if checks.is_file() and checks.resolve().parent == Path.cwd().resolve():
                return self.read(name, checks.resolve())
        if not (name[:1].isdigit() or name in self.assignment_names):
            raise ValueError(
                f"The checks for {name!r} are missing. Put {handout_module(name)}.py, which came "
                f"with this notebook, in {Path.cwd()}, and run this cell again."
            )
        return self.assignment(name)

    def read(self, name: str, checks: Path) -> Assignment:
        module, folder = self.load(checks), checks.parent
        homework = self.notebooks / "homework" / f"{name}.ipynb"
        blank = homework if self.owns(folder) else folder / "blank.ipynb"
        data = tuple(getattr(module, "DATA_FILES", ()))
        return Assignment(name, module.TITLE, tuple(module.EXERCISES), folder, blank, data)

    def load(self, file: str | Path) -> ModuleType:
        """Import a file of `assignments/`, or any path, as a part of the checks' package.

        It is run again only if it has changed.
        """
        path = self.notebooks / "assignments" / file
        name = f"{self.checks_package}.assignments.{path.parent.name}.{path.stem}"
        origin = {"__file__": str(path), "__source__": (source := path.read_bytes())}
        if any(getattr(sys.modules.get(name), key, None) != origin[key] for key in origin):
            module = sys.modules[name] = ModuleType(name)
            module.__file__ = str(path)
            with contextlib.chdir(path.parent):  # where its data files are
                exec(compile(source, path, "exec"), vars(module))
            vars(module).update(origin)
        return sys.modules[name]


_current: Course


def use_course(course: Course) -> None:
    """Set the course that the commands of this process work on."""
    global _current
    _current = course


def current_course() -> Course:
    return _current


def assignments() -> dict[str, Assignment]:
    """Every homework by name, in the order of the course, and then the instructor's own."""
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


def handout_module(name: str) -> str:
    """The name of the checks in a handout. It is unique, so that handouts can share a folder."""
    return f"{name}_checks"


def short_name(homework: str) -> str:
    """`02` for `02_learning_rate`. An instructor's own starts with no number, and stays whole."""
    return re.sub(r"^(\d+)_.*", r"\1", homework)
