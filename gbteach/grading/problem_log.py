"""Trace a failed exercise to its cause, and hold it for the instructor if that is in doubt."""

import re
import sys
from collections.abc import Iterable
from dataclasses import replace

from gbteach.checks import Verdict
from gbteach.course import current_course
from gbteach.grading import limits
from gbteach.grading.results import ADVICE_ON_HOLDS, Problem, SavedOutputs, Status
from gbteach.grading.statements import BrokenCell

PYTHON = list(sys.version_info[:2])
NESTED_QUOTES_SINCE = [3, 12]  # from here on, f"{d["n"]}" is valid


class ProblemLog:
    """The problems of one notebook, and the names that each has left undefined."""

    def __init__(self, shown: SavedOutputs, broken_cells: list[BrokenCell]) -> None:
        self.problems: list[Problem] = []
        self.lost: dict[str, Problem] = {}
        self._shown = shown
        for broken in broken_cells:
            detail = f"Cell {broken.cell} cannot be run as it stands. {broken.error}"
            # A notebook that states no version may still be newer.
            version = shown.python or (NESTED_QUOTES_SINCE if "f-string" in broken.error else [])
            if version > PYTHON and not self._student_saw(broken.error.partition(":")[0]):
                self.add(_needs_python(version, detail), broken.names)
            else:
                self.add(Problem(Status.CELL_ERROR, detail), broken.names)

    def add(self, problem: Problem, lost_names: Iterable[str] = ()) -> None:
        self.lost |= dict.fromkeys(lost_names, problem)
        alike = [other for other in self.problems if other.status == problem.status]
        if problem not in alike and len(alike) < limits.PROBLEMS:  # a restart meets them again
            self.problems.append(problem)

    def add_error(self, error: str, detail: str, lost_names: set[str]) -> None:
        """Note that a statement raised `error`, given as "Kind: message"."""
        self.add(_classify(error, detail) or Problem(Status.CELL_ERROR, detail), lost_names)
        if cause := self._cause_of(error):  # reported only if an answer turns out to need it
            self.lost |= dict.fromkeys(lost_names, cause)

    def hold_changed(
        self, verdicts: dict[str, Verdict], changes: dict[str, str]
    ) -> dict[str, Verdict]:
        """Verdicts for the failures that may come of `changes` since the student's handout."""
        held = {}
        for name, verdict in verdicts.items():
            change = changes.get(name)
            is_in_doubt = change == "replaced" or (change and name in self._shown.passed)
            if is_in_doubt and verdict.status != "passed":
                detail = f"`{name}` has been added or changed since this notebook was handed out."
                self.add(Problem(Status.EARLIER_HANDOUT, detail))
                held[name] = Verdict("not marked", str(Status.EARLIER_HANDOUT), detail)
        return held

    def explain(self, verdicts: dict[str, Verdict], unreproduced: set[str]) -> dict[str, Verdict]:
        """The final verdicts. `unreproduced` passed in the notebook, and not when rerun here."""
        verdicts = {name: self._traced(name, verdict) for name, verdict in verdicts.items()}
        # If nothing else went wrong, an answer that is not here was to be one of the references.
        only_borrows = self.problems and all(map(_seeks_references, self.problems))
        for name, verdict in verdicts.items():
            is_borrowed = verdict.mistake == Status.USES_THE_CHECKS or (
                only_borrows and verdict.status == "not attempted"
            )
            if name in unreproduced and verdict.status != "not marked" and not is_borrowed:
                detail = f"`{name}` passed in the notebook, and not when it was run again here."
                self.add(Problem(Status.FAILS_HERE, detail))
                verdicts[name] = replace(verdict, status="not marked")
        return verdicts

    def _traced(self, name: str, verdict: Verdict) -> Verdict:
        """The verdict on an exercise, in the light of what went wrong on the way to it."""
        if verdict.status in ("passed", "not marked"):
            return verdict
        if verdict.mistake == Status.USES_THE_CHECKS:
            self.add(Problem(Status.USES_THE_CHECKS, verdict.hint))
        elif found := _classify(verdict.hint.removeprefix("Your code raised "), verdict.hint):
            self.add(found)
            verdict = replace(verdict, mistake=str(found.status))
        behind, own = self._cause_of(verdict.hint), self.lost.get(name)
        for cause in filter(None, [behind, own]):
            if cause.status in ADVICE_ON_HOLDS:
                self.add(cause)
                return Verdict("not marked", hint=cause.detail)
        if reason := behind or (own if verdict.status == "not attempted" else None):
            return Verdict("failed", str(reason.status), reason.detail)
        return verdict

    def _cause_of(self, error: str) -> Problem | None:
        """The earlier problem, or the lack on the grader's side, that `error` comes from."""
        if undefined := re.search(r"name '(\w+)' is not defined", error):
            return self.lost.get(undefined[1]) or self.lost.get("*")
        own = current_course().package.name
        missing = re.search(rf"No module named '(?!{own})([\w.]+)'", error)
        if missing and not self._student_saw(missing[0]):
            detail = f"The notebook imports `{missing[1]}`, which the grader does not have."
            return Problem(Status.MISSING_LIBRARY, detail)
        lacking = re.search(r"(?:module|import name '\w+' from) '(\w+)' (?:has no|\()", error)
        if lacking and lacking[1] in sys.stdlib_module_names and self._shown.python > PYTHON:
            return _needs_python(self._shown.python, error)
        return None

    def _student_saw(self, error: str) -> bool:
        return any(error in shown for shown in self._shown.errors)


def _classify(error: str, detail: str) -> Problem | None:
    """Some limits and barriers are the system's, which makes Python raise an error."""
    kind = error.partition(":")[0]
    if kind == "HiddenInGrading":
        return Problem(Status.USES_THE_CHECKS, detail.replace("raised HiddenInGrading:", "failed:"))
    if kind == "PermissionError" and re.search(r"[\\/](checks|assignments|solutions)[\\/]", error):
        return Problem(Status.USES_THE_CHECKS, f"{detail}\nThe answers are unreadable in marking.")
    if kind == "PermissionError":
        why = "In marking, a notebook has only its own folder, and no network or other programs."
        return Problem(Status.BLOCKED, f"{detail}\n{why}")
    if kind.endswith("MemoryError"):
        return Problem(Status.OUT_OF_MEMORY, detail)
    return Problem(Status.TOO_MUCH_DISK, detail) if "File too large" in error else None


def _seeks_references(problem: Problem) -> bool:
    """As opposed to a helper of another homework, such as `course.checks.learners.fit_tree`."""
    is_helper = re.search(r"\.checks\.(?!assignments|lessons)\w+\.", problem.detail)
    return problem.status == Status.USES_THE_CHECKS and not is_helper


def _needs_python(version: list[int], detail: str) -> Problem:
    theirs, ours = (".".join(map(str, numbers)) for numbers in (version, PYTHON))
    return Problem(
        Status.NEWER_PYTHON,
        f"{detail}\nThat may be valid in Python {theirs}, and the grader ran on {ours}.",
    )
