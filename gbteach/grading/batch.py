"""Read a class's files, and run those that are not graded yet."""

import re
import warnings
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

from tqdm import tqdm

from gbteach.checks import Verdict
from gbteach.course import CourseError, assignments, current_course
from gbteach.grading.finding import find_files
from gbteach.grading.launcher import Launcher
from gbteach.grading.notebook_grader import NotebookGrader
from gbteach.grading.reading import UNKNOWN_ASSIGNMENT, read_submission
from gbteach.grading.results import (
    ADVICE_ON_HOLDS,
    ExerciseResult,
    NotebookResult,
    Problem,
    Status,
    Submission,
)
from gbteach.grading.statements import Program
from gbteach.grading.store import Store

BLACKBOARD_UPLOAD = re.compile(r"(.+?_attempt_[0-9-]{19})_")


def read_class(source: Path) -> list[Submission]:
    submissions = []
    seen: Counter[str] = Counter()
    for name, content in find_files(source):
        seen[name] += 1  # a zip can hold two files of one name
        unique_name = name if seen[name] == 1 else f"{name} ({seen[name]})"
        submissions.append(read_submission(unique_name, content))
    attempts = {found[1] for name in seen if (found := BLACKBOARD_UPLOAD.match(name))}
    # A receipt that came alone stays: it may hold an answer that was typed on the platform.
    receipts = {f"{attempt}.txt" for attempt in attempts}
    submissions = [submission for submission in submissions if submission.file not in receipts]
    if not submissions:
        raise CourseError(f"There are no files in {source}.")
    unknown = [p.detail for s in submissions for p in s.problems if UNKNOWN_ASSIGNMENT in p.detail]
    if len(unknown) > sum(bool(submission.assignment) for submission in submissions):
        name = Counter(unknown).most_common(1)[0][0].removeprefix(UNKNOWN_ASSIGNMENT)
        raise CourseError(f"These notebooks are for {name} Give its folder with --assignment.")
    return submissions


def preloads_for(programs: dict[str, Program]) -> list[str]:
    """The slow imports that some notebook needs, to be made once for the whole class."""
    code = "\n".join({s.code for program in programs.values() for s in program.statements})
    preloads = current_course().preloads
    return [name for use in preloads if re.search(use, code) for name in preloads[use]]


def run_all(
    submissions: list[Submission],
    programs: dict[str, Program],
    store: Store,
    launcher: Launcher,
    jobs: int,
) -> None:
    settings = {s.file: store.settings(s, launcher.allowed) for s in submissions if s.assignment}
    waiting = [s for s in submissions if s.assignment and s.outcome.settings != settings[s.file]]
    done = len(submissions) - len(waiting)
    with (
        warnings.catch_warnings(action="ignore"),  # the listed mistakes divide by zero, and more
        tqdm(total=len(submissions), initial=done, desc="Grading", unit="file") as progress,
        ThreadPoolExecutor(jobs) as pool,
    ):
        try:
            runs = {
                pool.submit(run_submission, s, programs[s.file], store.seed, launcher): s
                for s in waiting
            }
            for run in as_completed(runs):
                outcome = run.result()
                unmarked = any(mark.points is None for mark in outcome.marks.values())
                if not (unmarked and any(p.status in ADVICE_ON_HOLDS for p in outcome.problems)):
                    outcome.settings = settings[runs[run].file]  # or else the next run retries
                store.record(runs[run], outcome)
                progress.update()
        finally:
            launcher.interrupt()


def run_submission(
    submission: Submission, program: Program, seed: int, launcher: Launcher
) -> NotebookResult:
    try:
        grader = NotebookGrader(submission, program, seed, launcher.allowed.cell_seconds)
        return grader.grade(launcher)
    except Exception as error:  # whatever one notebook does, the batch goes on
        problem = Problem(Status.GRADER_ERROR, f"{type(error).__name__}: {error}")
        exercises = assignments()[submission.assignment].exercises
        marks = {e.name: ExerciseResult(Verdict("not marked"), e.points) for e in exercises}
        return NotebookResult(marks=marks, problems=[problem])
