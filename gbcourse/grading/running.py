"""Run a submission's statements, then the course's checks on what they defined.

A step that kills the kernel or breaks a limit is struck out, and the rest is run again in a
fresh kernel. So the step costs only itself, and leaves no half-done state behind.
"""

import json
import time
from collections import defaultdict
from dataclasses import dataclass
from textwrap import shorten
from typing import Any

from gbcourse.checks import Verdict, assignments
from gbcourse.grading import limits
from gbcourse.grading.limits import Limits
from gbcourse.grading.notebook import blank_homework
from gbcourse.grading.results import Outcome, Problem, Refused, Status, Submission
from gbcourse.grading.sandbox import Sandbox, Stopped, open_sandbox

EXAMINER = "__import__('importlib').import_module('gbcourse.grading.examiner')"


@dataclass(frozen=True, eq=False)
class Step:
    code: str
    label: str  # how the feedback names it
    clock: int | str  # steps with the same clock share one time limit
    exercise: str | None = None


async def run_submission(submission: Submission, seed: int, allowed: Limits) -> Outcome:
    """Return a verdict for every exercise or for none. Raise `Refused` if the set-up fails."""
    run = _Run(_steps(submission, seed), allowed.cell_seconds)
    while run.steps_left() and run.has_time():
        async with open_sandbox(allowed) as sandbox:
            await _prepare(sandbox, submission.assignment)
            await run.attempt(sandbox)
    problems = [run.problems[step] for step in run.steps if step in run.problems]
    if run.steps_left():
        detail = "The notebook as a whole ran out of time, so it was not marked."
        return Outcome(problems=[Problem(Status.TIMED_OUT, detail), *problems])
    return Outcome(run.verdicts, problems)


def _steps(submission: Submission, seed: int) -> list[Step]:
    steps = []
    for statement in submission.program:
        place = f"Cell {statement.cell}" if statement.cell else "A restored cell"
        first_line = statement.code.partition("\n")[0][:80]
        steps.append(Step(statement.code, f"{place}, at `{first_line}`,", statement.cell))
    for exercise in assignments()[submission.assignment].exercises:
        code = f"{EXAMINER}.mark({exercise.name!r}, {submission.student_id!r}, {seed})"
        steps.append(Step(code, f"When checked, `{exercise.name}`", exercise.name, exercise.name))
    return steps


async def _prepare(sandbox: Sandbox, assignment: str) -> None:
    imports = [s.code for s in blank_homework(assignment).statements if s.is_import]
    code = f"{EXAMINER}.prepare({assignment!r}, {imports!r})"
    try:
        reply = await sandbox.run(code, limits.START_SECONDS)
    except Stopped as stop:
        raise Refused(Status.GRADER_ERROR, f"Before any student code, the set-up {stop}.") from None
    if reply["status"] != "ok":
        raise Refused(Status.GRADER_ERROR, f"The set-up raised {_error(reply)}")


class _Run:
    """What is known of one submission, across the kernels that it goes through."""

    def __init__(self, steps: list[Step], cell_seconds: int) -> None:
        self.steps = steps
        self.verdicts: dict[str, Verdict] = {}
        self.problems: dict[Step, Problem] = {}
        self._struck_out: set[Step] = set()
        self._cell_seconds = cell_seconds
        self._seconds_used = 0.0

    def steps_left(self) -> list[Step]:
        """The student's statements and the checks still to do; none once all are marked."""
        left = [
            s for s in self.steps if s not in self._struck_out and s.exercise not in self.verdicts
        ]
        return left if any(step.exercise for step in left) else []

    async def attempt(self, sandbox: Sandbox) -> None:
        """Go through the steps until one stops the kernel."""
        clocks: dict[int | str, float] = defaultdict(float)
        for step in self.steps_left():
            if not self.has_time():
                return
            started = time.monotonic()
            try:
                reply = await sandbox.run(step.code, self._cell_seconds - clocks[step.clock])
            except Stopped as stop:
                self._struck_out.add(step)
                self._fail(step, stop.status, f"{stop}.")
                # Charging a whole cell's time for any stop bounds the number of restarts.
                self._seconds_used += self._cell_seconds
                return
            elapsed = time.monotonic() - started
            clocks[step.clock] += elapsed
            self._seconds_used += elapsed
            self._record(step, reply)

    def has_time(self) -> bool:
        return self._seconds_used < self._cell_seconds * limits.SUBMISSION_TIME_IN_CELLS

    def _record(self, step: Step, reply: dict[str, Any]) -> None:
        if reply["status"] != "ok":
            # A check catches the errors of the student's function, so one that escapes is its own.
            status = Status.GRADER_ERROR if step.exercise else _error_status(reply)
            self._fail(step, status, f"raised {_error(reply)}")
        elif step.exercise:
            (payload,) = (p for p in reply["payload"] if p["source"] == "verdict")
            self.verdicts[step.exercise] = Verdict(**json.loads(payload["json"]))

    def _fail(self, step: Step, status: Status, reason: str) -> None:
        detail = f"{step.label} {reason}"
        self.problems[step] = Problem(status, detail)
        if step.exercise:
            self.verdicts[step.exercise] = Verdict("failed", str(status), detail, "")


def _error_status(reply: dict[str, Any]) -> Status:
    """Some limits are enforced by the system, which makes Python raise an error."""
    if reply["ename"].endswith("MemoryError"):
        return Status.OUT_OF_MEMORY
    if reply["ename"] == "OSError" and "File too large" in reply["evalue"]:
        return Status.TOO_MUCH_DISK
    return Status.CELL_ERROR


def _error(reply: dict[str, Any]) -> str:
    message = f"{reply['ename']}: {reply['evalue'][: limits.MESSAGE_CHARACTERS]}"
    return shorten(message, 300).removesuffix(":")
