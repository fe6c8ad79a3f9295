"""The words that a lesson's metadata puts on its slides cannot go stale."""

import re

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook, new_output
from prose_numbers import NOT_RESULTS, literals_in, numbers_in

from gbteach.course import authors_folder
from gbteach.files import lessons


def own_words(cell):
    for slide in cell.metadata.get("slides", []):
        yield slide.get("headline", "")
        yield from (request for request in slide["show"] if request.startswith("say:"))
    for poll in cell.metadata.get("polls", {}).values():
        yield from poll["choices"]


def typed_results(notebook):
    """Every number but a single digit, a lesson's number or a literal in the code."""
    code = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
    literals = set().union(*map(literals_in, code))
    for index, cell in enumerate(notebook.cells):
        for words in own_words(cell):
            for number in numbers_in(NOT_RESULTS.sub(" ", words)):
                if not re.fullmatch(r"-?\d", number.text) and abs(number.value) not in literals:
                    yield f"cell {index}: {number.text}"


@pytest.mark.parametrize("lesson", lessons(authors_folder()), ids=lambda lesson: lesson.stem)
def test_no_computed_number_is_typed_on_a_slide(lesson):
    assert list(typed_results(nbformat.read(lesson, as_version=4))) == []


def test_a_typed_result_is_caught_even_while_it_is_true():
    metadata = {
        "slides": [{"headline": "Rate 0.1 scores 5.72", "show": ["say: 37 rounds, in lesson 12"]}],
        "polls": {"How many": {"choices": ["2", "16"], "right": "16"}},
    }
    printed = new_output("stream", text="5.72 37 16")
    notebook = new_notebook(cells=[new_code_cell("fit(0.1)", outputs=[printed], metadata=metadata)])
    assert list(typed_results(notebook)) == ["cell 0: 5.72", "cell 0: 37", "cell 0: 16"]
