"""Submissions a minute: `gbcourse grade` against `nbgrader autograde` + `generate_feedback`.

Both grade the same simulated class from a cold start, with their default settings, and must give
the same scores. The class has no broken files, because nbgrader would stop at them.
"""

import csv
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import nbformat
from nbgrader.api import Gradebook
from timing import print_row, start_table

from gbcourse.course import COURSE

STUDENTS = 20
ANSWERED_SHARE = 0.75
SLIP_SHARE = 0.25  # of those; a slip that no check lists sets off the search for a hint


def simulate_class(course: Path, homework: str, seed: int) -> None:
    """Lay out an nbgrader course in which each student answers most of the exercises."""
    source = course / "source" / homework / f"{homework}.ipynb"
    source.parent.mkdir(parents=True)
    shutil.copy(COURSE.notebooks / "assignments" / homework / source.name, source)
    run(course, "nbgrader", "generate_assignment", homework)

    solution = nbformat.read(source, as_version=4)
    rng = random.Random(seed)
    for number in range(STUDENTS):
        student = f"s{number:04}"
        notebook = nbformat.read(COURSE.notebooks / "homework" / source.name, as_version=4)
        for cell, solved in zip(notebook.cells, solution.cells, strict=True):
            if cell.source.startswith("STUDENT_ID"):
                cell.source = f'STUDENT_ID = "{student}"'
            elif cell.source != solved.source and rng.random() < ANSWERED_SHARE:
                slips = rng.random() < SLIP_SHARE
                cell.source = solved.source.replace(" * ", " / ", 1) if slips else solved.source
        folder = course / "submitted" / student / homework
        folder.mkdir(parents=True)
        nbformat.write(notebook, folder / source.name)


def run(course: Path, *command: str) -> float:
    """Run `python -m COMMAND` in the course's folder, and return the seconds it took."""
    # nbgrader's kernel is whichever `python` comes first on the PATH.
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    started = time.perf_counter()
    finished = subprocess.run(
        [sys.executable, "-m", *command],
        cwd=course,
        env=os.environ | {"PATH": path},
        capture_output=True,
        text=True,
    )
    if finished.returncode:
        sys.exit(f"{' '.join(command)} failed:\n{finished.stderr}")
    return time.perf_counter() - started


def our_scores(course: Path) -> dict[str, float]:
    with (course / "graded" / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["student_id"]: float(row["score"]) for row in csv.DictReader(file)}


def nbgrader_scores(course: Path, homework: str) -> dict[str, float]:
    with Gradebook(f"sqlite:///{course / 'gradebook.db'}") as gradebook:
        return {s.student.id: s.code_score for s in gradebook.assignment_submissions(homework)}


def grade_a_class(seed: int) -> None:
    title = f"Grading {STUDENTS} submissions on {os.cpu_count()} cores: submissions a minute"
    start_table(title, "Homework", "`gbcourse grade`", "nbgrader", "Times as fast")
    for homework in ("02_learning_rate", "08_classification"):
        with tempfile.TemporaryDirectory() as folder:
            course = Path(folder)
            simulate_class(course, homework, seed)
            ours = run(course, "gbcourse", "grade", "submitted", "--out", "graded", "--seed", "1")
            theirs = run(course, "nbgrader", "autograde", homework)
            theirs += run(course, "nbgrader", "generate_feedback", homework)
            if our_scores(course) != nbgrader_scores(course, homework):
                sys.exit("The two graders gave different scores.")
        print_row([homework[:2], 60 * STUDENTS / ours, 60 * STUDENTS / theirs, theirs / ours])
