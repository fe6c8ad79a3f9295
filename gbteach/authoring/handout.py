"""Make the students' notebook from a source notebook. The source is never changed.

A cell's part is known by what it holds, so an author needs no cell metadata. The students' copy
gets nbgrader's, from which the grader knows the set-up and the written questions.
"""

import copy
import re
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from gbteach.course import Assignment, CourseError
from gbteach.grading.guide import SOLUTION, marking_guide
from gbteach.grading.statements import defined_names
from gbteach.grading.written import ANSWER_HEADING, PLACEHOLDER

HIDDEN = re.compile(
    r"(?ims)^([ \t]*)[#=]+ *BEGIN (SOLUTION|HIDDEN TESTS|MARK SCHEME)\b.*?"
    r"^[ \t]*[#=]+ *END \2[^\n]*\n?"
)
LEFT_OVER = re.compile(r"(?i)(BEGIN|END)[ _]*SOL|\*\*Marking guide")
CHECK = re.compile(r"""^check\(\s*["'](\w+)["']\s*\)""", re.MULTILINE)
SETUP = re.compile(r"""^check *= *homework\(\s*["'](.*?)["']""", re.MULTILINE)
STUDENT_ID = re.compile(r"^STUDENT_ID *=.*", re.MULTILINE)
STATED_POINTS = re.compile(r"(?i)(?<![\d.])(\d+(?:\.\d+)?) ?(?:point|pt|mark)s?(?=[)\]]? *$)")


def read_source(path: Path) -> NotebookNode:
    try:
        notebook = nbformat.reads(path.read_text(encoding="utf-8-sig"), as_version=4)
    except (ValueError, AttributeError, nbformat.ValidationError) as error:
        raise CourseError(f"{path.name} is not a notebook: {error}") from error
    for cell in notebook.cells:
        cell.source = cell.source.replace("\r\n", "\n")
    return notebook


def as_bytes(notebook: NotebookNode) -> bytes:
    return (nbformat.writes(notebook) + "\n").encode()


def cell_error(number: int, cell: NotebookNode, cause: str) -> CourseError:
    start = cell.source.strip().partition("\n")[0][:60]
    return CourseError(f"cell {number}, which starts with `{start}`: {cause}")


def is_written_answer(cell: NotebookNode) -> bool:
    return cell.cell_type != "code" and bool(SOLUTION.search(cell.source))


def with_points(source: NotebookNode, assignment: Assignment) -> NotebookNode:
    """The source with no outputs, with each cell's metadata, and with points in its headings."""
    notebook, points = copy.deepcopy(source), {e.name: e.points for e in assignment.exercises}
    notebook.metadata.pop("widgets", None)
    notebook.metadata["gbcourse"] = {"assignment": assignment.name, "format": 1}
    by_heading: dict[int, float] = {}  # by the number of its cell
    above: dict[int, int] = {}  # the headings over the present cell, by level
    n_written = 0
    for number, cell in enumerate(notebook.cells, 1):
        is_code, cell.metadata, worth = cell.cell_type == "code", {}, 0.0
        if is_code:
            cell.outputs, cell.execution_count = [], None
            cell.source = STUDENT_ID.sub('STUDENT_ID = ""', cell.source)
        answered = sorted(defined_names(cell.source) & points.keys())
        if is_written_answer(cell):
            n_written += 1
            worth = _guide_points(number, cell)
            _label(cell, f"written{n_written if n_written > 1 else ''}", True, worth)
        elif not is_code:
            if (level := len(cell.source) - len(cell.source.lstrip("#"))) > 1:
                above = {higher: n for higher, n in above.items() if higher < level}
                above[level], by_heading[number] = number, 0
        elif SETUP.search(cell.source):
            _label(cell, "setup", False)
        else:
            checked = [name for name in CHECK.findall(cell.source) if name in points]
            worth = sum(map(points.pop, dict.fromkeys(checked)))
            if answered and SOLUTION.search(cell.source):
                _label(cell, answered[0], True)
            elif checked:
                _label(cell, f"check_{checked[0]}", False, worth)
        for heading in above.values():
            by_heading[heading] += worth
    _state_points(notebook, by_heading)
    return notebook


def student_copy(solution: NotebookNode) -> NotebookNode:
    """The result of `with_points`, without the solutions."""
    notebook = copy.deepcopy(solution)
    for number, cell in enumerate(notebook.cells, 1):
        if is_written_answer(cell):
            outside = HIDDEN.sub("", cell.source).replace(ANSWER_HEADING, "")
            if outside.strip() or notebook.cells[number - 2].cell_type != "markdown":
                cause = (
                    f"a written answer's cell holds only {ANSWER_HEADING} and the solution. "
                    "Put the question in a text cell just above it."
                )
                raise cell_error(number, cell, cause)
            cell.source = f"{ANSWER_HEADING}\n\n{PLACEHOLDER}"
            cell.pop("attachments", None)
        # A course's homework lies one folder higher than its source.
        cell.source = HIDDEN.sub(_stub, cell.source).rstrip().replace("](../../", "](../")
        if LEFT_OVER.search(cell.source):
            cause = (
                "students would see a solution or a marking guide. Put it between the two "
                "lines ### BEGIN SOLUTION and ### END SOLUTION."
            )
            raise cell_error(number, cell, cause)
    return notebook


def _guide_points(number: int, answer: NotebookNode) -> float:
    guide = marking_guide(answer.source)
    if guide.unread:
        cause = (
            "these lines of its marking guide cannot be read. Write each at the left margin as "
            "`- 2 points: what earns them`, or as a paragraph if it is advice for markers."
        )
        raise cell_error(number, answer, "\n".join([cause, *guide.unread]))
    if not guide.total:
        cause = (
            "this written question has no points. After its model answer, write "
            "**Marking guide**, and under that, lines such as `- 1 point: what earns it`."
        )
        raise cell_error(number, answer, cause)
    return guide.total


def _stub(region: re.Match[str]) -> str:
    """Only a function gets a stub. Anywhere else, it would stop a blank notebook from running."""
    if (indent := region[1]) and region[2].upper() == "SOLUTION":
        return f"{indent}# YOUR CODE HERE\n{indent}raise NotImplementedError\n"
    return ""


def _label(cell: NotebookNode, grade_id: str, is_answer: bool, points: float = 0) -> None:
    labels = {"grade": bool(points), "grade_id": grade_id, "locked": not is_answer}
    labels |= {"schema_version": 3, "solution": is_answer, "task": False}
    cell.metadata.update(deletable=False, nbgrader=labels | ({"points": points} if points else {}))
    if not is_answer:
        cell.metadata.editable = False


def _state_points(notebook: NotebookNode, by_heading: dict[int, float]) -> None:
    """Add the points to each heading that has none, and refuse those that state others."""
    wrong = []
    for number, total in by_heading.items():
        heading, worth = notebook.cells[number - 1], round(total, 6)
        title, newline, text = heading.source.partition("\n")
        stated = "1 point" if worth == 1 else f"{worth:g} points"
        if (found := STATED_POINTS.search(title)) and float(found[1]) != worth:
            has = stated if worth else "no cell that checks an exercise, and no written answer"
            wrong.append(f"- `{title}` in cell {number} says {found[0]}, but has {has}.")
        elif worth and not found:
            has_kind = re.search(r" \([^()]+\)$", title := title.rstrip())
            title = f"{title[:-1]}, {stated})" if has_kind else f"{title} ({stated})"
            heading.source = title + newline + text
    if wrong:
        advice = (
            "An exercise's points are set in checks.py, and a written question's in its marking "
            "guide. Change them there. A heading with no points gets the right ones in the handout."
        )
        raise CourseError("\n".join(["these headings state the wrong points.", *wrong, advice]))
