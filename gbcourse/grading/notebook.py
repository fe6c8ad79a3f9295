"""Turn a file's bytes into cells. Stored outputs are never looked at.

nbformat's reader is not used: it rejects notebooks whose metadata was stripped, and grading
needs no more of a cell than its type and its text.
"""

import json
from dataclasses import dataclass
from functools import cache
from typing import Any

from gbcourse.course.files import course_folder
from gbcourse.grading import limits
from gbcourse.grading.results import Problem, Refused, Statement, Status
from gbcourse.grading.statements import split_cells

IMAGE_TYPES = ("image/png", "image/jpeg")
EXPORTS = (".pdf", ".html", ".py", ".md", ".docx")  # as in `hw.ipynb.pdf`


@dataclass(frozen=True)
class TextCell:
    text: str
    grade_id: object
    images: list[str]  # pasted pictures, as data URLs


@dataclass(frozen=True)
class Notebook:
    code_cells: dict[int, str]  # by position among all cells, from 1
    text_cells: list[TextCell]
    statements: list[Statement]
    problems: list[Problem]


def read_notebook(name: str, content: bytes) -> Notebook:
    """The content decides, so a notebook that a browser saved as `.txt` is still a notebook."""
    try:
        cells = dict(enumerate(json.loads(content)["cells"], start=1))
        code = {n: _source(cell) for n, cell in cells.items() if cell["cell_type"] == "code"}
        text = [_text_cell(cell) for cell in cells.values() if cell["cell_type"] != "code"]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        if ".ipynb" not in name.lower().rpartition("/")[2] or name.lower().endswith(EXPORTS):
            raise Refused(Status.NOT_HOMEWORK, "This is not a Jupyter notebook.") from None
        raise Refused(
            Status.UNREADABLE,
            f"The notebook is cut off or damaged ({type(error).__name__}: {error}).",
        ) from None
    if sum(map(len, code.values())) > limits.CODE_CHARACTERS:
        raise Refused(
            Status.TOO_LARGE, f"It has over {limits.CODE_CHARACTERS:,} characters of code."
        )
    code = {number: source for number, source in code.items() if source.strip()}
    return Notebook(code, text, *split_cells(code))


@cache
def blank_homework(assignment: str) -> Notebook:
    """The notebook as it was handed out."""
    path = course_folder() / "homework" / f"{assignment}.ipynb"
    return read_notebook(path.name, path.read_bytes())


def _source(cell: dict[str, Any]) -> str:
    return "".join(cell.get("source") or "").replace("\r\n", "\n")


def _text_cell(cell: dict[str, Any]) -> TextCell:
    if cell["cell_type"] not in ("markdown", "raw"):  # it may have been code, and held an answer
        raise ValueError(f"unknown cell type {cell['cell_type']!r:.40}")
    nbgrader = (cell.get("metadata") or {}).get("nbgrader") or {}
    images = [
        f"data:{kind};base64,{''.join(attachment[kind])}"
        for attachment in (cell.get("attachments") or {}).values()
        for kind in IMAGE_TYPES
        if kind in attachment
    ]
    return TextCell(_source(cell).strip(), nbgrader.get("grade_id"), images)
