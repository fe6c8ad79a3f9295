"""Grade a class: read every file, run those not yet graded, and write the reports."""

import contextlib
import re
import warnings
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import Path

from tqdm import tqdm

from gbcourse.checks import Verdict, assignments
from gbcourse.gradebook.enrolling import choose_column, enrol
from gbcourse.gradebook.entries import Marking
from gbcourse.gradebook.reports import write_reports
from gbcourse.gradebook.rosters import read_roster
from gbcourse.gradebook.sheets import read_sheet
from gbcourse.grading.access import python_environment
from gbcourse.grading.examiner import Examiner
from gbcourse.grading.finding import find_files
from gbcourse.grading.launcher import WARM_UP, Launcher
from gbcourse.grading.limits import Limits
from gbcourse.grading.proof import prove_confinement
from gbcourse.grading.reading import read_submission
from gbcourse.grading.results import (
    GRADERS_SIDE,
    Assessment,
    GradingError,
    Mark,
    Problem,
    Status,
    Submission,
)
from gbcourse.grading.statements import Program, read_program
from gbcourse.grading.store import Store, data_folder

# Slow imports, each made once for the whole class if any notebook's code matches its pattern.
LIBRARIES = {
    r"matplotlib|pylab|\bplots\b": "matplotlib.pyplot",
    r"pandas": "pandas",
    r"sklearn": "sklearn.ensemble",
    r"gbcourse(?!\.checks|\.losses)": WARM_UP,
}


@dataclass(frozen=True)
class Labels:
    """What the instructor says of the files in one run."""

    homework: str = ""
    roster: Path | None = None
    column: str = ""
    late: bool | None = None


def grade_class(
    source: Path, out: Path, allowed: Limits, jobs: int, seed: int | None, labels: Labels
) -> None:
    if out.resolve() == source.resolve():
        raise GradingError(f"--out needs a folder of its own, such as {source / 'graded'}.")
    if out.exists() and not out.is_dir():
        raise GradingError(f"--out needs a folder, and {out} is a file.")
    roster = read_roster(read_sheet(labels.roster)) if labels.roster else None
    Marking(out)  # if it is damaged, say so now
    submissions = read_class(source)
    programs = {
        s.file: read_program(s.assignment, s.code_cells, s.shown.execution_counts)
        for s in submissions
        if s.assignment
    }
    access = python_environment(private=[source, out, data_folder()])
    with contextlib.closing(Launcher(allowed, access, _libraries(programs))) as launcher:
        if allowed.confined:
            prove_confinement(launcher)
        store = Store(out, seed)
        for submission in submissions:
            submission.expected, submission.late = labels.homework, labels.late
        enrol(store.platform, roster, submissions, store.submissions)
        if labels.column:
            choose_column(store.platform, labels.column)
        store.save_platform()
        try:
            for submission in submissions:
                store.admit(submission)
            _run_all(submissions, programs, store, launcher, jobs)
        finally:
            print(write_reports(store))
    for problem in (problem for submission in submissions for problem in submission.problems):
        if problem.status == Status.GRADER_ERROR:
            raise GradingError(f"Some files were not fully graded. {problem.detail}")


def read_class(source: Path) -> list[Submission]:
    submissions = []
    seen: Counter[str] = Counter()
    for name, content in find_files(source):
        seen[name] += 1  # a zip can hold two files of one name
        unique_name = name if seen[name] == 1 else f"{name} ({seen[name]})"
        submissions.append(read_submission(unique_name, content))
    if not submissions:
        raise GradingError(f"There are no files in {source}.")
    return submissions


def _libraries(programs: dict[str, Program]) -> list[str]:
    code = "\n".join({s.code for program in programs.values() for s in program.statements})
    return ["gbcourse.losses", *(name for use, name in LIBRARIES.items() if re.search(use, code))]


def _run_all(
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
                if not (unmarked and any(p.status in GRADERS_SIDE for p in outcome.problems)):
                    outcome.settings = settings[runs[run].file]  # or else it is tried again
                store.record(runs[run], outcome)
                progress.update()
        finally:
            launcher.interrupt()


def run_submission(
    submission: Submission, program: Program, seed: int, launcher: Launcher
) -> Assessment:
    try:
        return Examiner(submission, program, seed, launcher.allowed.cell_seconds).examine(launcher)
    except Exception as error:  # whatever one notebook does, the batch goes on
        problem = Problem(Status.GRADER_ERROR, f"{type(error).__name__}: {error}")
        exercises = assignments()[submission.assignment].exercises
        marks = {e.name: Mark(Verdict("not marked"), e.points) for e in exercises}
        return Assessment(marks=marks, problems=[problem])
