"""Find the written answers: they are among the text that the blank homework does not have."""

import re
import textwrap
from collections import defaultdict

from gbteach.grading.cells import Cell, Notebook
from gbteach.grading.statements import defined_names

ANSWER_HEADING = "**Your answer**"
PLACEHOLDER = "YOUR ANSWER HERE"
AFTER_A_SENTENCE = re.compile(r"(?<=[.?!\n])")
UNSPACED = "\u3040-\u9fff"  # Chinese and Japanese, whose words have no spaces between them
# A comment, a long string, or words in a row.
PROSE = re.compile(rf"#|\"\"\"|'''|\b[^\W\d]+(?:,? [^\W\d]+){{5}}|[{UNSPACED}]{{5}}")


def added_text(notebook: Notebook, blank: Notebook) -> tuple[str, str]:
    """The student's text under the written questions, and their text elsewhere.

    With nothing in the first place, all of it is taken for the answer.
    """
    handed_out = blank.cells + blank.earlier_cells
    given = {_without_points(piece) for cell in handed_out for piece in _pieces(cell)}
    given_names = defined_names("\n".join(cell.source for cell in handed_out if cell.is_code))
    sections = _by_question(notebook, blank)

    def text_of(cells: list[Cell]) -> str:
        return "\n\n".join(filter(None, (_own_text(cell, given) for cell in cells)))

    others = [
        c for c in sections[None] if not (c.is_code and defined_names(c.source) & given_names)
    ]
    answers, questions = [], blank.written_questions
    for n, (question, _) in enumerate(questions):
        if text := text_of(sections[n]):
            title = textwrap.shorten(question_title(question), 45, placeholder=" ...")
            answers.append(f"[{n + 1}. {title}]\n\n{text}" if len(questions) > 1 else text)
    return ("\n\n".join(answers), text_of(others)) if answers else (text_of(others), "")


def question_title(question: Cell) -> str:
    """Its heading or first line, without its number, kind and points."""
    return re.sub(r"^#+[\d. ]*| \([^()]*\)$", "", question.source.partition("\n")[0])


def _by_question(notebook: Notebook, blank: Notebook) -> dict[int | None, list[Cell]]:
    """The cells from each written question up to the next one or an exercise. None has the rest."""

    def first_line(cell: Cell) -> str:
        return _without_points(cell.source.partition("\n")[0])

    ids = [answer.grade_id for _, answer in blank.written_questions]
    headings = [first_line(question) for question, _ in blank.written_questions]
    last_check = max((n for n, c in enumerate(blank.cells) if c.is_code and c.grade_id), default=0)
    exercises = {first_line(c) for c in blank.cells[:last_check] if c.source.startswith("##")}
    # The questions that have lost both their heading and their answer's ID.
    unlabelled = {
        n
        for n, heading in enumerate(headings)
        if not any(cell.grade_id == ids[n] or heading in cell.source for cell in notebook.cells)
    }
    sections: dict[int | None, list[Cell]] = defaultdict(list)
    current = None
    for cell in notebook.cells:
        unseen = [n for n in range(len(ids)) if n not in sections]
        if cell.grade_id in ids:
            current = ids.index(cell.grade_id)
        elif asked := [n for n, heading in enumerate(headings) if heading in cell.source]:
            current = max(asked, key=lambda n: (len(headings[n]), n in unseen))
        elif ANSWER_HEADING in cell.source and unseen:
            if current is None:
                current = unseen[0]
            elif current + 1 in unlabelled and _has_answer_cell(sections[current]):
                current += 1
        elif first_line(cell) in exercises:
            current = None
        sections[current].append(cell)
    return sections


def _has_answer_cell(section: list[Cell]) -> bool:
    """If its label was typed over, the answer lies between the question and the next heading."""
    is_closed = len(section) > 2 and section[-1].source.startswith("##")
    return is_closed or any(ANSWER_HEADING in cell.source for cell in section)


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
    return re.sub(r"(?<![\d.])[\d.]+ points?\)$", "", piece.strip())


def _pieces(cell: Cell) -> list[str]:
    text = cell.source.replace(ANSWER_HEADING, "").replace(PLACEHOLDER, "")
    return AFTER_A_SENTENCE.split(text)
