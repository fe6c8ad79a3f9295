"""Students still hold the blanks of earlier releases, and none of their text is the student's.

`released_blanks.json` lists each such blank as the digests of its cells, in order. The cells
themselves must be in today's blank, or among the earlier cells of the homework's `released.json`.
"""

import hashlib
import json
from pathlib import Path

import pytest
from handed_in import as_bytes
from homework_kit import ASSIGNMENTS, read

from gbteach.grading.reading import read_submission
from gbteach.grading.statements import read_program
from gbteach.releases import read_record

RELEASED = json.loads(Path(__file__).with_name("released_blanks.json").read_bytes())


def rebuilt(name, digests):
    cells = read("homework", name).cells + read_record(ASSIGNMENTS[name].folder)["earlier_cells"]
    known = {hashlib.sha256(cell["source"].encode()).hexdigest()[:6]: cell for cell in cells}
    assert set(digests) <= known.keys(), "released.json has lost cells that students were given"
    return {"cells": [known[digest] for digest in digests]}


@pytest.mark.parametrize("name", RELEASED)
def test_an_untouched_blank_of_any_release_holds_no_work_of_the_students(name):
    for digests in RELEASED[name]:
        submission = read_submission("hw.ipynb", as_bytes(rebuilt(name, digests.split())))
        assert submission.assignment == name
        assert (submission.written_answer, submission.other_text) == ("", "")
        statements = read_program(name, submission.code_cells).statements
        assert [statement.code for statement in statements if statement.is_own] == []
