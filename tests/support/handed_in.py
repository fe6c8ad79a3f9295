"""Notebooks as students hand them in, made from homework 02, and a way to grade them."""

import csv
import html
import io
import json
import re
import sys
import time
import zipfile

import psutil

from gbcourse.cli import main
from gbteach.course import assignments, course_folder
from gbteach.grading.batch import run_submission
from gbteach.grading.reading import read_submission
from gbteach.grading.statements import read_program

# Windows has no confinement, so there the tests count as trusted work.
TRUST = ["--unconfined"] * (sys.platform == "win32")

HOMEWORK = "02_learning_rate"
POINTS = {exercise.name: exercise.points for exercise in assignments()[HOMEWORK].exercises}
FULL_MARKS = sum(POINTS.values())

RIGHT = {
    "boost_with_cap": """\
def boost_with_cap(X, y, fit_learner, rate, cap, n_rounds):
    steps = []

    def predict(rows):
        return np.full(len(rows), y.mean()) + sum(nu * h(rows) for nu, h in steps)

    for _ in range(n_rounds):
        h = fit_learner(X, y - predict(X))
        steps.append((min(rate, cap / abs(h(X)).max()), h))
    return predict""",
    "rounds_needed": """\
def rounds_needed(rate, fraction):
    if rate >= 2:
        return np.inf
    rounds = 1
    while (1 - rate) ** (2 * rounds) > fraction:
        rounds += 1
    return rounds""",
    "add_up_leaves": """\
def add_up_leaves(start, leaves, rate):
    return start + rate * leaves.sum(axis=0)""",
}
RATE_FORGOTTEN = RIGHT["add_up_leaves"].replace("rate * ", "")


def pencil_answer(student_id):
    given = assignments()[HOMEWORK].exercise("small_step").numbers(student_id)
    start = given["price"].mean()
    after = start + given["rate"] * given["h_1"]
    parts = {"F_0": start, "F_1": after, "next targets": given["price"] - after}
    return f"small_step = { {name: part.round(2).tolist() for name, part in parts.items()} }"


def blank(name=HOMEWORK, folder="homework"):
    folder = folder if folder == "homework" else f"assignments/{name}"
    return json.loads((course_folder() / folder / f"{name}.ipynb").read_bytes())


def answered(student_id, *extra_code, **answers):
    """Homework 02, right but for `answers` (by grade ID), with `extra_code` as cells at the end."""
    notebook = blank()
    answers = RIGHT | {"small_step": pencil_answer(student_id)} | answers
    for cell in notebook["cells"]:
        if "".join(cell["source"]).startswith("STUDENT_ID"):
            cell["source"] = f"STUDENT_ID = {student_id!r}"
        elif grade_id(cell) in answers:
            cell["source"] = answers[grade_id(cell)]
    notebook["cells"] += map(code_cell, extra_code)
    return notebook


def solved(name, student_id):
    """Any homework, with the solutions' code in its answer cells."""
    notebook = blank(name)
    for cell, solution in zip(notebook["cells"], blank(name, "solutions")["cells"], strict=True):
        source = "".join(solution["source"] if cell["cell_type"] == "code" else cell["source"])
        source = re.sub(r"(?m)^ *### (BEGIN|END) SOLUTION\n?", "", source)
        cell["source"] = source.replace('STUDENT_ID = ""', f"STUDENT_ID = {student_id!r}")
    return notebook


def full_marks(name):
    return sum(exercise.points for exercise in assignments()[name].exercises)


def text_cell(source):
    return {"cell_type": "markdown", "source": source, "metadata": {}}


def place(notebook, wanted):
    """The position of the cell with this grade ID."""
    return next(n for n, cell in enumerate(notebook["cells"]) if grade_id(cell) == wanted)


def code_cell(source):
    return {"cell_type": "code", "source": source, "metadata": {}, "outputs": []}


def grade_id(cell):
    return cell["metadata"].get("nbgrader", {}).get("grade_id")


def stripped(notebook):
    return {"cells": [{k: cell[k] for k in ("cell_type", "source")} for cell in notebook["cells"]]}


def as_bytes(content):
    if isinstance(content, bytes):
        return content
    return json.dumps(content, indent=1, ensure_ascii=False).encode()


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, as_bytes(content))
    return buffer.getvalue()


def hand_in(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(as_bytes(content))
    return folder


def grade(source, out, *options):
    """Run the command, and return the rows of grades.csv by file."""
    assert exit_status(source, out, *options) == 0
    return read_grades(out)


def graded(notebook, launcher):
    """One notebook's result, without the command around it."""
    submission = read_submission("hw.ipynb", as_bytes(notebook))
    program = read_program(
        submission.assignment, submission.code_cells, submission.shown.execution_counts
    )
    submission.outcome = run_submission(submission, program, 2**31 + 5, launcher)
    return submission


def exit_status(source, out, *options):
    return main(["grade", str(source), "--out", str(out), *TRUST, *options])


def page_text(out, start):
    """The text of the one feedback page whose name begins with `start`."""
    (path,) = (out / "feedback").glob(f"{start}*")
    return html.unescape(re.sub(r"<[^>]*>", "", path.read_text(encoding="utf-8")))


def read_grades(out):
    with (out / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["file"]: row for row in csv.DictReader(file)}


def lost(row):
    """The exercises of homework 02 that did not get their points."""
    return {name for name, points in POINTS.items() if row[name] != str(points)}


def has_ended(pid):
    """A kill takes effect soon, but not at once."""
    deadline = time.monotonic() + 30
    while time.monotonic() < deadline:
        try:
            if psutil.Process(pid).status() == psutil.STATUS_ZOMBIE:
                return True
        except psutil.NoSuchProcess:
            return True
        time.sleep(0.05)
    return False
