"""Take one notebook through Run All, and judge its answers wherever it would check them.

The process only reports what the answers return; the verdicts are made here. If a step
kills the process or breaks a limit, the notebook is run again in a new process without that step.
So the rest of the notebook can still earn its points.
"""

import pickle
import re
from collections import defaultdict
from functools import partial
from typing import Any

import numpy as np

from gbteach.checks import PRACTICE_SEED, Exercise, Pencil, Verdict, normalise_id
from gbteach.checks.running import Outcome, Question
from gbteach.checks.values import InvalidAnswer
from gbteach.course import assignments
from gbteach.grading import limits
from gbteach.grading.access import pickled_question
from gbteach.grading.launcher import Launcher
from gbteach.grading.problem_log import ProblemLog
from gbteach.grading.process import Process, ProcessStopped
from gbteach.grading.results import ExerciseResult, NotebookResult, Problem, Status, Submission
from gbteach.grading.statements import Program, Statement
from gbteach.releases import changes_since_handout

THE_END = Statement("", -1, set(), is_own=False)
SEEN_AT_ITS_CHECK = 2  # the rank of such a failure among the verdicts on one exercise
MAGIC_CALL = re.compile(r"^get_ipython\(\)\.run_\w+_magic\('(\w+)', .*")  # IPython's form of one

Step = Statement | tuple[Statement, str, int]  # or an exercise's check there, with a seed


class RestartNeeded(Exception):
    """The process has stopped. The notebook must be run again in a new one."""


class NotebookGrader:
    def __init__(self, submission: Submission, program: Program, seed: int, seconds: int) -> None:
        self._submission = submission
        self._statements = program.statements
        self._assignment = assignments()[submission.assignment]
        self._exercises = {exercise.name: exercise for exercise in self._assignment.exercises}
        self._seed = seed
        self._step_seconds = seconds
        self._seconds_left: float = seconds * limits.SUBMISSION_TIME_IN_CELLS
        self._problem_log = ProblemLog(submission.shown, program.broken_cells)
        self._verdicts: dict[str, tuple[int, Verdict]] = {}  # the best so far, and its rank
        self._skipped_steps: set[Step] = set()
        self._died: set[Step] = set()
        # Exercises whose failure here is no doubt the student's, whatever the notebook showed.
        self._reproduced: set[str] = set()
        self._diagnosed: dict[tuple[str, Verdict], Verdict] = {}
        self._last_id = ""  # the last that was not blank
        self._pencil_id: str | None = None  # the one on whose numbers a pencil answer passed

    def grade(self, launcher: Launcher) -> NotebookResult:
        while self._seconds_left > 0:
            with launcher.start(self._assignment) as process:
                try:
                    self._run_all(process)
                    return self._assessment()
                except RestartNeeded:
                    continue
        detail = "The notebook as a whole ran out of time, before this part was reached."
        self._problem_log.add(Problem(Status.TIMED_OUT, detail))
        for name in self._exercises:
            if self._verdicts.get(name, (0,))[0] < SEEN_AT_ITS_CHECK:
                self._record(name, Verdict("not marked", hint=detail), own_check=False)
        return self._assessment()

    def _run_all(self, process: Process) -> None:
        self._process = process
        self._id = self._submission.shown.student_id
        self._spent: dict[int | str, float] = defaultdict(float)  # by cell or exercise
        self._unchanged: set[tuple[str, str]] = set()  # checked since the student's code ran
        answered: set[str] = set()
        for statement in self._statements:
            self._statement = statement
            if statement.is_own:
                answered |= statement.binds
                self._unchanged.clear()
            else:  # a stub that was left below an answer is about to overwrite it
                self._check_answers(statement.binds & answered, self._last_id or self._id)
            if statement not in self._skipped_steps:
                self._run(statement)
        self._statement = THE_END
        self._check_answers(set(self._exercises), self._last_id or self._id)

    def _run(self, statement: Statement) -> None:
        first_line = MAGIC_CALL.sub(r"%\1", statement.code).partition("\n")[0][:80]
        place = f"Cell {statement.cell}, at `{first_line}`,"
        message = pickle.dumps(("run", statement.code, statement.output_number))
        try:
            match self._exchange(message, statement.cell):
                case {"kind": "done", "error": str(error)}:
                    error = error[: limits.MESSAGE_CHARACTERS]
                case _:
                    raise ProcessStopped
        except ProcessStopped as stop:
            if self._skip_from_now_on(statement, stop):
                self._problem_log.add(Problem(stop.status, f"{place} {stop}."), statement.binds)
            raise RestartNeeded from None
        # Jupyter has magics that plain IPython lacks, and an experiment may lack a helper.
        harmless = error.startswith("UsageError") or (
            statement.is_experiment and error.startswith("HiddenInGrading")
        )
        if error and not harmless:
            self._problem_log.add_error(error, f"{place} raised {error}", statement.binds)

    def _check_answers(self, names: set[str], student_id: str, own_check: bool = False) -> None:
        """Judge these answers, except those that have passed or have not changed."""
        for name, exercise in self._exercises.items():
            if name not in names or self._passed(name) or (name, student_id) in self._unchanged:
                continue
            if not self._statement.is_own:
                self._unchanged.add((name, student_id))
            verdict = self._check(exercise, student_id, self._seed, own_check)
            if self._is_unreproduced(name) and not isinstance(exercise, Pencil):
                practice = self._check(exercise, student_id, PRACTICE_SEED, own_check)
                if practice and practice.status == "passed":
                    self._reproduced.add(name)
            if verdict:
                self._record(name, self._diagnose(exercise, verdict), own_check)

    def _check(
        self, exercise: Exercise, student_id: str, seed: int, own_check: bool
    ) -> Verdict | None:
        """Judge an answer on one seed's inputs. None if that has stopped the process before."""
        name = exercise.name
        if (step := (self._statement, name, seed)) in self._skipped_steps:
            return None
        try:
            verdict = self._judge(exercise, student_id, seed)
        except ProcessStopped as stop:
            if self._skip_from_now_on(step, stop) and seed == self._seed:
                detail = f"When checked, `{name}` {stop}."
                self._problem_log.add(Problem(stop.status, detail))
                self._record(name, Verdict("failed", str(stop.status), detail), own_check)
            raise RestartNeeded from None
        if seed == self._seed:
            self._record(name, verdict, own_check)
        return verdict

    def _ask(self, name: str, question: Question) -> list[Outcome]:
        reply = self._exchange(pickled_question(question), name)
        self._outcomes = _read_outcomes(reply, len(question.cases))
        return self._outcomes

    def _diagnose(self, exercise: Exercise, verdict: Verdict) -> Verdict:
        """Search once for a better hint. It runs edited code, so a crash here costs no points."""
        key, seconds_left = (exercise.name, verdict), self._seconds_left
        is_new = verdict.status == "failed" and key not in self._diagnosed
        if is_new and len(self._diagnosed) < limits.DIAGNOSES:
            self._diagnosed[key], self._spent[exercise.name] = verdict, 0
            try:
                ask = partial(self._ask, exercise.name)
                self._diagnosed[key] = exercise.diagnose(ask, verdict, self._seed)
            except ProcessStopped:
                raise RestartNeeded from None
            except (RestartNeeded, InterruptedError):
                raise
            except Exception:  # the reply made no sense, so keep the plain hint
                pass
            finally:
                self._seconds_left = seconds_left
        return self._diagnosed.get(key, verdict)

    def _judge(self, exercise: Exercise, student_id: str, seed: int) -> Verdict:
        ask = partial(self._ask, exercise.name)
        self._spent[exercise.name] = 0
        try:
            verdict = exercise.judge(ask, student_id, seed)
            if isinstance(exercise, Pencil):
                # An ID that came from the student's computer, such as a user name, is another here.
                shown = self._submission.shown.student_id
                if verdict.status == "failed" and shown:
                    second = exercise.judge(ask, shown, seed)
                    if second.status == "passed":
                        verdict, student_id = second, shown
                if verdict.status == "passed":
                    self._pencil_id = student_id
                has_value = self._outcomes[0].parts and verdict.mistake != "incomplete"
                if has_value and exercise.name not in self._problem_log.lost:
                    self._reproduced.add(exercise.name)
            return verdict
        except (ProcessStopped, RestartNeeded, InterruptedError):
            raise
        except Exception as error:  # a fault in the check: the student's errors are caught earlier
            detail = f"The check of `{exercise.name}` raised {type(error).__name__}: {error}"
            self._problem_log.add(Problem(Status.GRADER_ERROR, detail))
            return Verdict("not marked", hint=detail)

    def _exchange(self, message: bytes, clock: int | str) -> Any:
        """Send `message`, and serve the notebook's uses of `check` until its own reply comes."""
        while True:
            if self._seconds_left <= 0:
                raise RestartNeeded
            before = self._process.seconds
            reply = self._process.exchange(message, self._step_seconds - self._spent[clock])
            self._charge(clock, self._process.seconds - before)
            match reply:
                case {"id": str(typed)}:
                    typed = typed.strip()[: limits.ID_CHARACTERS]
                    self._last_id = typed or self._last_id
                    self._id = typed if self._last_id else self._id
            match reply:
                case {"kind": str(kind), "names": [*names]}:
                    self._charge(clock, limits.REQUEST_SECONDS)
                    in_a_check = isinstance(clock, str)
                    answer = self._serve(kind, set(map(str, names)), in_a_check)
                    message = pickle.dumps(("reply", answer))
                case _:
                    return reply

    def _serve(self, kind: str, names: set[str], in_a_check: bool) -> Any:
        if kind == "numbers":
            exercise = self._exercises.get("".join(names))
            return exercise.numbers(self._id) if isinstance(exercise, Pencil) else None
        if not in_a_check:
            asked = set(self._exercises) if kind == "summary" else names
            self._check_answers(asked, self._id, own_check=kind == "check")
        # Code under `if check.ready(...)` must run here if it did for the student.
        return all(map(self._passed, names)) if kind == "ready" else None

    def _charge(self, clock: int | str, seconds: float) -> None:
        self._spent[clock] += seconds
        self._seconds_left -= seconds

    def _skip_from_now_on(self, step: Step, stop: ProcessStopped) -> bool:
        """Return False if the step gets another try: something else may have killed it."""
        if stop.status == Status.KERNEL_DIED and step not in self._died:
            self._died.add(step)
            return False
        self._skipped_steps.add(step)
        self._seconds_left -= self._step_seconds  # which bounds the number of restarts
        return True

    def _record(self, name: str, verdict: Verdict, own_check: bool) -> None:
        """Keep a pass. Otherwise prefer the failure that the exercise's own check showed."""
        ranks = {"not attempted": 0, "failed": SEEN_AT_ITS_CHECK if own_check else 1}
        rank = ranks.get(verdict.status, 3)
        if rank >= self._verdicts.get(name, (0,))[0]:
            self._verdicts[name] = rank, verdict

    def _passed(self, name: str) -> bool:
        return name in self._verdicts and self._verdicts[name][1].status == "passed"

    def _is_unreproduced(self, name: str) -> bool:
        """Whether the notebook showed a pass that this run has neither repeated nor refuted."""
        is_shown = name in self._submission.shown.passed
        return is_shown and not self._passed(name) and name not in self._reproduced

    def _assessment(self) -> NotebookResult:
        verdicts = {name: self._verdicts[name][1] for name in self._exercises}
        code = "\n".join(self._submission.code_cells.values())
        changes = changes_since_handout(self._assignment, code)
        verdicts |= self._problem_log.hold_changed(verdicts, changes)
        verdicts = self._problem_log.explain(verdicts, set(filter(self._is_unreproduced, verdicts)))
        marks = {
            name: ExerciseResult(verdicts[name], e.points) for name, e in self._exercises.items()
        }
        problems = self._problem_log.problems
        if all(map(self._passed, marks)):  # so no answer used the hidden checks
            problems = [problem for problem in problems if problem.status != Status.USES_THE_CHECKS]
        words = set(re.findall(r"\w+", code))
        for name in self._exercises:
            if name not in words and changes.get(name) != "replaced" and not self._passed(name):
                detail = f"`{name}` is not in this notebook."
                problems.append(Problem(Status.EXERCISE_MISSING, detail))

        # Points for pencil work go to the ID whose numbers it answers.
        last = self._last_id or self._submission.shown.student_id
        if not last:
            problems.append(Problem(Status.MISSING_ID, "`STUDENT_ID` was left blank."))
        elif self._pencil_id is not None and normalise_id(self._pencil_id) != normalise_id(last):
            first = f"`{self._pencil_id}`" if self._pencil_id else "a blank ID"
            detail = f"The pencil answer is for {first}, and the notebook's ID is `{last}`."
            problems.append(Problem(Status.SEVERAL_IDS, detail))
        return NotebookResult(self._pencil_id or last, marks, problems)


def _read_outcomes(reply: Any, count: int) -> list[Outcome]:
    """Take only numbers and short texts from a process that could have sent anything."""

    def text(value: object) -> str:
        return str(value)[: limits.MESSAGE_CHARACTERS]

    outcomes = []
    try:
        for result, changed, edited in reply["outcomes"]:
            if isinstance(result, dict):
                parts = {text(name): np.array(part, dtype=float) for name, part in result.items()}
                outcomes.append(Outcome(parts, None, text(changed), text(edited)))
            else:
                problem = InvalidAnswer(*map(text, result))
                outcomes.append(Outcome(problem=problem, edited=text(edited)))
    except (LookupError, TypeError, ValueError, OverflowError):
        raise ProcessStopped from None
    if len(outcomes) != count:
        raise ProcessStopped
    return outcomes
