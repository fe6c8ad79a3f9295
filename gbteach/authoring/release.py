"""Making the students' copies from the solution notebooks, with nbgrader."""

import copy
import dataclasses
import importlib.util
import re
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from gbteach.checks.guide import marking_guide
from gbteach.course import CourseError, current_course

# nbgrader's own stub raises wherever it stands, which would stop a blank notebook at the first
# pencil exercise. Ours goes only inside functions; other cells already show what to edit.
FUNCTION_STUB = "# YOUR CODE HERE\nraise NotImplementedError"
INDENTED_SOLUTION = re.compile(r"^ +### BEGIN SOLUTION", re.MULTILINE)
# The title, the kind of exercise and the rest of "## 3. How long? (code, 2 points)\n...".
HEADING = re.compile(r"\A(.*?)(?: \(([^()\n]*?)(?:,? ?\d+ points?)?\))? *((?:\n[\s\S]*)?)\Z")


def release(notebooks: Path) -> list[Path]:
    """Write `notebooks/homework` from `notebooks/assignments`, and return the files written."""
    folders = sorted((notebooks / "assignments").glob("*/"))
    sources = [path for folder in folders for path in folder.glob(f"{folder.name}.ipynb")]
    if not sources:
        raise CourseError(f"There are no solution notebooks in {notebooks / 'assignments'}.")
    if not importlib.util.find_spec("nbgrader"):
        raise CourseError("The copies are made by nbgrader. Install it: pip install nbgrader")
    solutions = {source: with_points(source) for source in sources}
    copies = {notebooks / "homework" / s.name: student_copy(solutions[s]) for s in sources}
    for target in copies:
        if target.exists() and _has_answers(nbformat.read(target, as_version=4)):
            raise CourseError(f"{target} has answers in it. Move it away, then release again.")
    changed = {s: new for s, new in solutions.items() if new != nbformat.read(s, as_version=4)}
    for target, notebook in (changed | copies).items():
        target.parent.mkdir(exist_ok=True)
        target.write_text(nbformat.writes(notebook) + "\n", encoding="utf-8", newline="\n")
    return list(copies)


def with_points(source: Path) -> NotebookNode:
    """The solution, with the points of the checks and the guide in its headings and metadata."""
    notebook = nbformat.read(source, as_version=4)
    course = dataclasses.replace(current_course(), notebooks=source.resolve().parents[2])
    if source.stem not in course.assignment_names:
        raise CourseError(f"{source.name} needs its checks, in a checks.py beside it.")
    points = {f"check_{e.name}": e.points for e in course.assignment(source.stem).exercises}
    by_id = {c.metadata.get("nbgrader", {}).get("grade_id"): c.source for c in notebook.cells}
    points["written"] = sum(worth for worth, _ in marking_guide(by_id.get("written", "")).points)
    heading = None
    for cell in notebook.cells:
        grading = cell.metadata.get("nbgrader", {})
        if cell.cell_type == "markdown" and cell.source.startswith("## "):
            heading = cell
        elif heading and grading.get("grade"):
            if not (worth := points.get(grading["grade_id"])):
                raise CourseError(
                    f"{source.name}: {grading['grade_id']} has no points. An exercise has them in "
                    'its check, and the written question in lines such as "- 1 point: ...".'
                )
            grading["points"], stated = worth, "1 point" if worth == 1 else f"{worth} points"
            title, kind, rest = HEADING.findall(heading.source)[0]
            heading.source = f"{title} ({', '.join(filter(None, [kind, stated]))}){rest}"
    return notebook


def student_copy(solution: NotebookNode) -> NotebookNode:
    """The steps of `nbgrader generate_assignment` that need no course database."""
    from nbgrader import preprocessors as steps  # students do not have nbgrader

    notebook = copy.deepcopy(solution)
    steps.CheckCellMetadata().preprocess(notebook, {})
    for index, cell in enumerate(notebook.cells):
        stub = FUNCTION_STUB if INDENTED_SOLUTION.search(cell.source) else ""
        clear = steps.ClearSolutions(code_stub={"python": stub})
        clear.preprocess_cell(cell, {"language": "python"}, index)
        cell.source = cell.source.rstrip().replace("](../../", "](../")  # it lies one folder higher
    for step in (
        steps.LockCells,
        steps.ClearOutput,
        steps.ClearHiddenTests,
        steps.ClearMarkScheme,
        steps.ComputeChecksums,
    ):
        notebook, _ = step().preprocess(notebook, {})
    return notebook


def _has_answers(notebook: NotebookNode) -> bool:
    from nbgrader.utils import compute_checksum, is_solution

    return any(
        is_solution(cell) and cell.metadata.nbgrader.get("checksum") != compute_checksum(cell)
        for cell in notebook.cells
    )
