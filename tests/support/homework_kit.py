"""Answering a homework in the tests, as a student would: by editing its cells.

`assignments/NAME/cases.py` holds, for each exercise of homework NAME:

    RIGHT[exercise]         the source of a right answer, written differently from the solution
    WRONG[exercise][label]  an (old, new) edit of the solution, or whole source, that earns `label`
"""

import functools
import linecache
import runpy
from pathlib import Path

import nbformat

from gbteach.authoring.thorough import case_source
from gbteach.course import assignments

NOTEBOOKS = Path(__file__).parents[2] / "notebooks"
ASSIGNMENTS = assignments()
# The tour's lab has no exercise of its own, and no written question.
NUMBERED = {name: homework for name, homework in ASSIGNMENTS.items() if name[0].isdigit()}
HOMEWORK_OF = {e.name: name for name, homework in NUMBERED.items() for e in homework.exercises}


@functools.cache
def cases(name):
    return runpy.run_path(str(NOTEBOOKS / "assignments" / name / "cases.py"))


def path_of(kind, name, notebooks=NOTEBOOKS):
    """`kind` is "homework" or "solutions"."""
    return notebooks / (kind if kind == "homework" else f"assignments/{name}") / f"{name}.ipynb"


def read(kind, name):
    return nbformat.read(path_of(kind, name), as_version=4)


def graded_cells(notebook):
    return {c.metadata.nbgrader.grade_id: c for c in notebook.cells if "nbgrader" in c.metadata}


@functools.cache
def sources(kind, name):
    return {key: c.source for key, c in graded_cells(read(kind, name)).items()}


def solution(name, exercise):
    return sources("solutions", name)[exercise]


def wrong_answer(name, exercise, label):
    return case_source(solution(name, exercise), cases(name)["WRONG"][exercise][label])


def cell(source):
    """Compiled as IPython compiles a cell, so that the source can be looked up later."""
    name = f"<cell {hash(source)}>"
    linecache.cache[name] = len(source), None, source.splitlines(keepends=True), name
    return compile(source, name, "exec")


def answer(name, source, student_id="s1"):
    """The variables of a notebook in which only the set-up cell and `source` have run."""
    namespace = {"STUDENT_ID": student_id}
    exec(sources("solutions", name)["setup"], namespace)
    exec(cell(source), namespace)
    return namespace
