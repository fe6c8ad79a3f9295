"""Put an error down to its cause, and tell the student's errors from the grader's troubles."""

import re
import sys

from gbcourse.checks import Verdict
from gbcourse.grading.results import GRADERS_SIDE, Problem, Shown, Status
from gbcourse.grading.statements import BrokenCell

PYTHON = list(sys.version_info[:2])
FREE_F_STRINGS = [3, 12]  # from here on, f"{d["n"]}" is valid


class Causes:
    """The problems of one notebook, and the names that each has left undefined."""

    def __init__(self, shown: Shown, broken_cells: list[BrokenCell]) -> None:
        self.problems: list[Problem] = []
        self._shown = shown
        self._lost: dict[str, Problem] = {}
        for broken in broken_cells:
            detail = f"Cell {broken.cell} cannot be run as it stands. {broken.error}"
            # A notebook that states no version may still be newer.
            may_be_newer = shown.python or FREE_F_STRINGS * ("f-string" in broken.error)
            if may_be_newer > PYTHON and broken.error.partition(":")[0] not in shown.errors:
                self.add(_needs_python(may_be_newer, detail), broken.names)
            else:
                self.add(Problem(Status.CELL_ERROR, detail), broken.names)

    def add(self, problem: Problem, lost_names: set[str]) -> None:
        if problem not in self.problems:  # a restart meets the same errors again
            self.problems.append(problem)
        self._lost |= dict.fromkeys(lost_names, problem)

    def add_error(self, error: str, detail: str, lost_names: set[str]) -> None:
        """Note that a statement raised `error`, given as "Kind: message"."""
        if error.startswith("Withheld: "):
            problem = Problem(Status.USES_THE_CHECKS, detail.replace("raised Withheld:", "failed:"))
        elif error.partition(":")[0].endswith("MemoryError"):
            problem = Problem(Status.OUT_OF_MEMORY, detail)
        elif error.startswith("OSError") and "File too large" in error:
            problem = Problem(Status.TOO_MUCH_DISK, detail)
        else:
            problem = Problem(Status.CELL_ERROR, detail)
        self.add(problem, lost_names)
        if cause := self._behind(error):  # reported only if an answer turns out to need it
            self._lost |= dict.fromkeys(lost_names, cause)

    def explain(self, name: str, verdict: Verdict) -> Verdict:
        """The verdict on an exercise, in the light of what went wrong on the way to it."""
        if verdict.status == "passed":
            return verdict
        behind, own = self._behind(verdict.hint), self._lost.get(name)
        for cause in filter(None, [behind, own]):
            if cause.status in GRADERS_SIDE:
                self.add(cause, set())
                return Verdict("not marked", hint=cause.detail)
        if reason := behind or (own if verdict.status == "not attempted" else None):
            return Verdict("failed", str(reason.status), reason.detail)
        return verdict

    def _behind(self, error: str) -> Problem | None:
        """The earlier problem, or the lack on the grader's side, that `error` comes from."""
        if undefined := re.search(r"name '(\w+)' is not defined", error):
            return self._lost.get(undefined[1])
        missing = re.search(r"No module named '(?!gbcourse)([\w.]+)'", error)
        if missing and "ModuleNotFoundError" not in self._shown.errors:
            return Problem(
                Status.MISSING_LIBRARY,
                f"The notebook imports `{missing[1]}`, which the grader does not have. Instructor: "
                "if it is a library that you trust, install it and run the same command again.",
            )
        lacking = re.search(r"(?:module|import name '\w+' from) '(\w+)' (?:has no|\()", error)
        if lacking and lacking[1] in sys.stdlib_module_names and self._shown.python > PYTHON:
            return _needs_python(self._shown.python, error)
        return None


def _needs_python(version: list[int], detail: str) -> Problem:
    theirs, ours = (".".join(map(str, numbers)) for numbers in (version, PYTHON))
    return Problem(
        Status.NEWER_PYTHON,
        f"{detail}\nThat may be valid in Python {theirs}, and the grader ran on {ours}. "
        f"Instructor: run the same command again on Python {theirs} or later.",
    )
