"""Put an error down to its cause, and tell the student's errors from the grader's troubles."""

import re
import sys
from collections.abc import Iterable

from gbcourse.checks import Verdict
from gbcourse.grading import limits
from gbcourse.grading.results import GRADERS_SIDE, Problem, Shown, Status
from gbcourse.grading.statements import BrokenCell

PYTHON = list(sys.version_info[:2])
NESTED_QUOTES_SINCE = [3, 12]  # from here on, f"{d["n"]}" is valid

# Errors that can come from the computer, and not from the input that an answer is given.
SURROUNDINGS = r"(Attribute|Import|ModuleNotFound|FileNotFound|Permission|OS|Key|EOF)Error"


class Causes:
    """The problems of one notebook, and the names that each has left undefined."""

    def __init__(self, shown: Shown, broken_cells: list[BrokenCell]) -> None:
        self.problems: list[Problem] = []
        self._shown = shown
        self._lost: dict[str, Problem] = {}
        self._mishap = ""  # a statement's failure that the student may never have met
        for broken in broken_cells:
            detail = f"Cell {broken.cell} cannot be run as it stands. {broken.error}"
            # A notebook that states no version may still be newer.
            version = shown.python or (NESTED_QUOTES_SINCE if "f-string" in broken.error else [])
            if version > PYTHON and not self._student_saw(broken.error.partition(":")[0]):
                self.add(_needs_python(version, detail), broken.names)
            else:
                self.add(Problem(Status.CELL_ERROR, detail), broken.names)

    def add(self, problem: Problem, lost_names: Iterable[str] = ()) -> None:
        self._lost |= dict.fromkeys(lost_names, problem)
        alike = [other for other in self.problems if other.status == problem.status]
        if problem not in alike and len(alike) < limits.PROBLEMS:  # a restart meets them again
            self.problems.append(problem)

    def add_stop(self, problem: Problem, lost_names: set[str]) -> None:
        self._mishap = self._mishap or problem.detail
        self.add(problem, lost_names)

    def add_error(self, error: str, detail: str, lost_names: set[str]) -> None:
        """Note that a statement raised `error`, given as "Kind: message"."""
        self.add(_classify(error, detail) or Problem(Status.CELL_ERROR, detail), lost_names)
        if cause := self._behind(error):  # reported only if an answer turns out to need it
            self._lost |= dict.fromkeys(lost_names, cause)
        if re.match(SURROUNDINGS, error):
            self._mishap = self._mishap or detail

    def explain(self, name: str, verdict: Verdict) -> Verdict:
        """The verdict on an exercise, in the light of what went wrong on the way to it."""
        if verdict.status in ("passed", "not marked"):
            return verdict
        if verdict.mistake == Status.USES_THE_CHECKS:
            self.add(Problem(Status.USES_THE_CHECKS, verdict.hint))
        elif found := _classify(verdict.hint.removeprefix("Your code raised "), verdict.hint):
            self.add(found)
        behind, own = self._behind(verdict.hint), self._lost.get(name)
        for cause in filter(None, [behind, own, self._failure_here(name, verdict)]):
            if cause.status in GRADERS_SIDE:
                self.add(cause)
                return Verdict("not marked", hint=cause.detail)
        if reason := behind or (own if verdict.status == "not attempted" else None):
            return Verdict("failed", str(reason.status), reason.detail)
        return verdict

    def _behind(self, error: str) -> Problem | None:
        """The earlier problem, or the lack on the grader's side, that `error` comes from."""
        if undefined := re.search(r"name '(\w+)' is not defined", error):
            return self._lost.get(undefined[1]) or self._lost.get("*")
        missing = re.search(r"No module named '(?!gbcourse)([\w.]+)'", error)
        if missing and not self._student_saw(missing[0]):
            return Problem(
                Status.MISSING_LIBRARY,
                f"The notebook imports `{missing[1]}`, which the grader does not have. Instructor: "
                "if it is a library that you trust, install it and run the same command again.",
            )
        lacking = re.search(r"(?:module|import name '\w+' from) '(\w+)' (?:has no|\()", error)
        if lacking and lacking[1] in sys.stdlib_module_names and self._shown.python > PYTHON:
            return _needs_python(self._shown.python, error)
        return None

    def _failure_here(self, name: str, verdict: Verdict) -> Problem | None:
        """The student was shown a pass, and here the answer does not get as far as a value."""
        borrows = any(problem.status == Status.USES_THE_CHECKS for problem in self.problems)
        if name not in self._shown.passed or borrows:
            return None
        if re.match(f"raises (?!Key){SURROUNDINGS}", verdict.mistake):
            reason = verdict.hint
        elif verdict.status == "not attempted" or verdict.mistake in (
            "raises NameError",
            "incomplete",
        ):
            reason = self._mishap
        else:
            return None
        detail = f"`{name}` passed in the notebook. Here: {reason}\nInstructor: mark it by hand."
        return Problem(Status.FAILS_HERE, detail) if reason else None

    def _student_saw(self, error: str) -> bool:
        return any(error in shown for shown in self._shown.errors)


def _classify(error: str, detail: str) -> Problem | None:
    """Some limits and barriers are the system's, which makes Python raise an error."""
    kind = error.partition(":")[0]
    if kind == "Withheld":
        return Problem(Status.USES_THE_CHECKS, detail.replace("raised Withheld:", "failed:"))
    if kind == "PermissionError" and re.search(r"gbcourse.checks|notebooks.solutions", error):
        return Problem(Status.USES_THE_CHECKS, f"{detail}\nThe answers are unreadable in marking.")
    if kind == "PermissionError":
        why = "In marking, a notebook has only its own folder, and no network or other programs."
        return Problem(Status.BLOCKED, f"{detail}\n{why}")
    if kind.endswith("MemoryError"):
        return Problem(Status.OUT_OF_MEMORY, detail)
    return Problem(Status.TOO_MUCH_DISK, detail) if "File too large" in error else None


def _needs_python(version: list[int], detail: str) -> Problem:
    theirs, ours = (".".join(map(str, numbers)) for numbers in (version, PYTHON))
    return Problem(
        Status.NEWER_PYTHON,
        f"{detail}\nThat may be valid in Python {theirs}, and the grader ran on {ours}. "
        f"Instructor: run the same command again on Python {theirs} or later.",
    )
