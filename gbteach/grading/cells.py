"""Turn a file's bytes into cells.

nbformat's reader is not used: it rejects notebooks whose metadata was stripped, and grading
needs little more of a cell than its type and its text.
"""

import json
import re
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any

from gbteach.course import Assignment, assignments
from gbteach.grading import limits
from gbteach.grading.guide import SOLUTION, Guide, marking_guide
from gbteach.grading.results import FileRefused, SavedOutputs, Status
from gbteach.releases import read_record

IMAGE_TYPES = ("image/png", "image/jpeg", "image/gif")
EXPORTS = (".pdf", ".html", ".py", ".md", ".docx")  # as in `hw.ipynb.pdf`
MALFORMED = (ValueError, LookupError, TypeError, AttributeError, RecursionError)
MAGIC = re.compile(r"(?:^|=)[ \t]*[!%?/,;]|\?$", re.MULTILINE)
# How Colab stores a pasted picture: in the text itself.
INLINE_IMAGE = re.compile(rf"data:(?:{'|'.join(IMAGE_TYPES)});base64,[A-Za-z0-9+/=]+")


@dataclass(frozen=True)
class Cell:
    is_code: bool
    source: str
    grade_id: object
    images: list[str]  # pasted pictures, as data URLs
    points: Any = 0  # nbgrader's; to be trusted only in a blank

    @property
    def is_written_answer(self) -> bool:
        return not self.is_code and bool(re.fullmatch(r"written\d*", str(self.grade_id)))


@dataclass(frozen=True)
class Notebook:
    cells: list[Cell]
    shown: SavedOutputs
    assignment: str = ""  # as its metadata says
    earlier_cells: list[Cell] = field(default_factory=list)  # of a blank, in earlier releases

    @property
    def code_cells(self) -> dict[int, str]:
        """By position among all cells, from 1."""
        numbered = enumerate(self.cells, start=1)
        return {n: cell.source for n, cell in numbered if cell.is_code and cell.source.strip()}

    @cached_property
    def written_questions(self) -> list[tuple[Cell, Cell]]:
        """In a blank: each question, and the cell for its answer."""
        return [(a, b) for a, b in pairwise(self.cells) if b.is_written_answer]

    @property
    def setup(self) -> str:
        return "\n".join(cell.source for cell in self.cells if cell.grade_id == "setup")


def read_notebook(name: str, content: bytes) -> Notebook:
    """The content decides, so a notebook that a browser saved as `.txt` is still a notebook."""
    try:
        stored = json.loads(content)
        cells = stored.get("worksheets", [stored])[0]["cells"]  # format 3 has a worksheet
        name_in_metadata = ((stored.get("metadata") or {}).get("gbcourse") or {}).get("assignment")
        notebook = Notebook(
            [*map(_cell, cells)], _shown(stored, cells), str(name_in_metadata or "")
        )
        counts = (cells[n - 1].get("execution_count") for n in notebook.code_cells)
        notebook.shown.execution_counts = [n if isinstance(n, int) else 0 for n in counts]
    except MALFORMED as error:
        if ".ipynb" not in name.lower().rpartition("/")[2] or name.lower().endswith(EXPORTS):
            raise FileRefused(Status.NOT_HOMEWORK, "This is not a Jupyter notebook.") from None
        raise FileRefused(
            Status.UNREADABLE,
            f"The notebook is cut off or damaged ({type(error).__name__}: {error}).",
        ) from None
    code = notebook.code_cells.values()
    if sum(map(len, code)) > (most := limits.CODE_CHARACTERS):
        raise FileRefused(Status.TOO_LARGE, f"It has over {most:,} characters of code.")
    if sum(len(cell.source) for cell in notebook.cells) > (most := limits.TEXT_CHARACTERS):
        raise FileRefused(Status.TOO_LARGE, f"It has over {most:,} characters of text.")
    if sum(len(source) * len(MAGIC.findall(source)) for source in code) > limits.MAGIC_WORK:
        raise FileRefused(Status.TOO_LARGE, "Its long cells have too many `%` and `!` lines.")
    return notebook


def blank_homework(name: str) -> Notebook:
    """The notebook as it is handed out."""
    return _blank(assignments()[name])


@cache
def _blank(assignment: Assignment) -> Notebook:
    earlier = read_record(assignment.folder).get("earlier_cells", [])
    blank = read_notebook(assignment.blank.name, assignment.blank.read_bytes())
    return replace(blank, earlier_cells=[*map(_cell, earlier)])


def find_solution(name: str, solutions: Path | None = None) -> Path | None:
    """Anywhere in `solutions`, or else beside its checks. A wheel has none."""
    paths = sorted(solutions.rglob(f"{name}.ipynb")) if solutions else []
    paths += assignments()[name].folder.glob(f"{name}.ipynb") if name in assignments() else []
    return next((p for p in paths if re.search(b"(?i)BEGIN SOLUTION", p.read_bytes())), None)


def read_solution(name: str, solutions: Path | None = None) -> list[Cell]:
    path = find_solution(name, solutions)
    return read_notebook(path.name, path.read_bytes()).cells if path else []


def read_guides(name: str, solutions: Path | None = None) -> list[Guide]:
    """One for each written question, or none if the solution is not at hand."""
    texts = (cell.source for cell in read_solution(name, solutions) if not cell.is_code)
    return [marking_guide(text) for text in texts if SOLUTION.search(text)]


def _cell(cell: dict[str, Any]) -> Cell:
    source = "".join(cell.get("source") or cell.get("input") or "").replace("\r\n", "\n")
    nbgrader = (cell.get("metadata") or {}).get("nbgrader") or {}
    grade_id = nbgrader.get("grade_id")
    if cell["cell_type"] == "code":
        return Cell(True, source, grade_id, [])
    if cell["cell_type"] not in ("markdown", "raw", "heading"):  # it may have held an answer
        raise ValueError(f"unknown cell type {cell['cell_type']!r:.40}")
    if cell["cell_type"] == "heading":  # format 3
        source = f"{'#' * min(cell['level'], 6)} {source}"
    images = INLINE_IMAGE.findall(source) + [
        f"data:{kind};base64,{''.join(attachment[kind])}"
        for attachment in (cell.get("attachments") or {}).values()
        for kind in IMAGE_TYPES
        if kind in attachment
    ]
    text = INLINE_IMAGE.sub("picture below", source).strip()
    return Cell(False, text, grade_id, images, nbgrader.get("points", 0))


def _shown(notebook: dict[str, Any], cells: list[dict[str, Any]]) -> SavedOutputs:
    try:
        outputs = [output for cell in cells for output in cell.get("outputs") or []]
        printed = "\n".join("".join(output.get("text", "")) for output in outputs)
        version = notebook.get("metadata", {}).get("language_info", {}).get("version", "")
        return SavedOutputs(
            python=[int(number) for number in re.findall(r"\d{1,3}", version)[:2]],
            student_id="".join(re.findall(r"^Numbers for (.{1,200}):\r?$", printed, re.M)[:1]),
            passed=sorted(set(re.findall(r"^(\w+):? +passed\r?$", printed, re.M))),
            errors=[f"{o['ename']}: {o.get('evalue')}"[:200] for o in outputs if "ename" in o][:50],
        )
    except MALFORMED:  # the work can be graded without
        return SavedOutputs()
