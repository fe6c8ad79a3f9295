"""Find the written answer: it is among the text that the blank homework does not have."""

import itertools
import re

from gbteach.grading.cells import Cell, Notebook
from gbteach.grading.statements import defined_names

ANSWER_HEADING = "**Your answer**"
PLACEHOLDER = "YOUR ANSWER HERE"
AFTER_A_SENTENCE = re.compile(r"(?<=[.?!\n])")
UNSPACED = "\u3040-\u9fff"  # Chinese and Japanese, whose words have no spaces between them
# A comment, a long string, or words in a row.
PROSE = re.compile(rf"#|\"\"\"|'''|\b[^\W\d]+(?:,? [^\W\d]+){{5}}|[{UNSPACED}]{{5}}")


def added_text(notebook: Notebook, blank: Notebook) -> tuple[str, str]:
    """The student's text from the written question on, and their text above it.

    With nothing in the first place, all of it is taken for the answer.
    """
    given = {_without_points(piece) for cell in blank.cells for piece in _pieces(cell)}
    given_names = defined_names("\n".join(blank.code_cells.values()))
    marks = _without_points(blank.question.source.partition("\n")[0]), ANSWER_HEADING

    def is_before_question(cell: Cell) -> bool:
        return cell.grade_id != "written" and not any(mark in cell.source for mark in marks)

    above = list(itertools.takewhile(is_before_question, notebook.cells))
    below = notebook.cells[len(above) :]
    above = [c for c in above if not (c.is_code and defined_names(c.source) & given_names)]
    answer, elsewhere = (
        "\n\n".join(filter(None, (_own_text(cell, given) for cell in cells)))
        for cells in (below, above)
    )
    return (answer, elsewhere) if answer else (elsewhere, "")


def _own_text(cell: Cell, given: set[str]) -> str:
    """The cell, less the handed-out text at either end."""
    pieces = _pieces(cell)
    own = [n for n, piece in enumerate(pieces) if _without_points(piece) not in given]
    if not own:
        return ""
    # A piece as short as `$$` may be the student's own, so do not cut there.
    cuts = [n for n, piece in enumerate(pieces) if len(piece.strip()) > 3]
    start = max((n + 1 for n in cuts if n < own[0]), default=0)
    end = min((n for n in cuts if n > own[-1]), default=len(pieces))
    text = "".join(pieces[start:end]).strip()
    return "" if cell.is_code and not PROSE.search(text) else text


def _without_points(piece: str) -> str:
    """Without a heading's points, which may have changed since the homework was handed out."""
    return re.sub(r"(?<!\d)\d+ points?\)$", "", piece.strip())


def _pieces(cell: Cell) -> list[str]:
    text = cell.source.replace(ANSWER_HEADING, "").replace(PLACEHOLDER, "")
    return AFTER_A_SENTENCE.split(text)
