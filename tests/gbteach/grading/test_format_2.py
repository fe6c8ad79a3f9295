"""`format_2/` holds two folders that version 0.2 wrote, with their downloads and rosters.

Each has marks entered by hand and a resubmission. `canvas` also has a held exercise with an
override, and an absentee; `plain` has a mistyped ID.
"""

import json
import shutil
from pathlib import Path

import pytest
from handed_in import exit_status, page_text
from platforms import Instructor, rows_of, work

from gbteach.gradebook.reports import write_reports
from gbteach.grading.store import Store

STORED = Path(__file__).parent / "format_2"


def opened(kind, tmp_path):
    instructor = Instructor(tmp_path)
    shutil.copytree(STORED / kind / "out", instructor.out)
    return instructor


@pytest.mark.parametrize("regrade", [False, True], ids=["reports_only", "regrade_too"])
@pytest.mark.parametrize("kind", ["canvas", "plain"])
def test_every_mark_and_entry_is_as_it_was(tmp_path, kind, regrade):
    instructor = opened(kind, tmp_path)
    for download in "first", "second":
        if regrade:
            assert exit_status(STORED / kind / download, instructor.out) == 0
        else:
            write_reports(Store(instructor.out, None))
    for name in "gradebook.csv", "grades.csv", "marking.csv":
        earlier = rows_of(STORED / kind / "out" / name)
        titles = earlier[0].keys() - {"choose"}
        assert [{t: row[t] for t in titles} for row in instructor.rows(name)] == [
            {t: row[t] for t in titles} for row in earlier
        ]
    assert Store(instructor.out, None).seed == 123456789
    state = json.loads((instructor.out / ".gbcourse-grading/state.json").read_bytes())
    assert state["format"] > 2  # which version 0.2 refuses
    assert not [*instructor.out.rglob("*kept*"), *instructor.out.glob("conflicts.csv")]


def test_the_upload_has_the_same_marks_and_no_note_for_the_instructor(tmp_path):
    instructor = opened("canvas", tmp_path)
    assert "Instructor: mark it" in page_text(instructor.out, "leeann")
    write_reports(Store(instructor.out, None))
    marks = {"Roe, Cy": "11", "Lee, Ann": "11.5", "Núñez, José": "0"}
    assert instructor.sent("Homework 02 (12)") == marks
    assert "training error rewards" in page_text(instructor.out, "roecy_501_9050")

    instructor.enter("502", override="", written="3", fail_exercises="add_up_leaves")
    write_reports(Store(instructor.out, None))
    page = page_text(instructor.out, "leeann")
    assert "10 of 12" in page and "my answers.py" in page and "Instructor:" not in page


def test_a_file_that_comes_with_the_upgrade_replaces_no_mark(instructor):
    shutil.copytree(STORED / "plain/out", instructor.out)
    instructor.grade({"late.ipynb": work("0073", wrong=True)})
    assert instructor.totals() == {"0073": "", "0074": "11.5", "0075": ""}
