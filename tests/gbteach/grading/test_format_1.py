"""`format_1/` holds answered homework, and the folder that version 0.1 graded it into."""

import shutil
from pathlib import Path

import handed_in
import pytest
from handed_in import answered, hand_in, page_text, read_grades

from gbteach.gradebook.tables import MARKING
from gbteach.grading.store import Store

STORED = Path(__file__).parent / "format_1"
EARLIER = read_grades(STORED / "out")


def grade(source, out):
    """The rows, in the columns that the format had."""
    rows = handed_in.grade(source, out)
    return {file: {c: row[c] for c in row if c not in MARKING} for file, row in rows.items()}


@pytest.fixture
def out(tmp_path):
    return shutil.copytree(STORED / "out", tmp_path / "out")


@pytest.fixture
def late(tmp_path, instructor):
    """`instructor` stands in for the running of this file."""
    return hand_in(tmp_path / "late", {"di.ipynb": answered("di")})


def test_the_real_grader_gives_the_same_files_the_same_rows(out):
    assert grade(STORED / "in", out) == EARLIER
    assert Store(out, None).seed == 123456789
    assert {p.name for p in out.glob("feedback/*")} == {
        p.name for p in STORED.glob("out/feedback/*")
    }


def test_late_work_alone_keeps_every_row_hint_and_written_answer(out, late):
    rows = grade(late, out)
    assert rows.pop("di.ipynb")["score"] == "9"
    assert rows == EARLIER
    assert "Rates & rounds <b>go</b> together." in page_text(out, "ada")
    assert "data:image/png;base64,AAAA" in next(out.glob("feedback/ada*")).read_text("utf-8")
    assert all(text in page_text(out, "bob") for text in ("leaves are unscaled", "Got:", "1 / 0"))
    assert "rate forgotten" in (out / "summary.html").read_text(encoding="utf-8")


def test_a_file_is_known_again_and_gets_no_second_row(out, instructor):
    assert list(grade(STORED / "in", out)) == list(EARLIER)


def test_the_earlier_reports_are_kept_as_they_were(out, late):
    grade(late, out)
    for path in [STORED / "out/grades.csv", *STORED.glob("out/**/*.html")]:
        kept = out / "before-upgrade" / path.relative_to(STORED / "out")
        assert kept.read_bytes() == path.read_bytes()


def test_for_the_real_grader_marks_outlast_pages_that_were_moved_away(out, tmp_path):
    late = hand_in(tmp_path / "late", {"di.ipynb": answered("di")})
    shutil.rmtree(out / "feedback")
    rows = grade(late, out)
    assert EARLIER.items() < rows.items()
    assert "Rates & rounds <b>go</b> together." in page_text(out, "ada")
    assert grade(STORED / "in", out) == rows


def test_marks_outlast_a_table_that_a_spreadsheet_rewrote(out, late):
    hand_in(out, {"grades.csv": b"file;my marks\r\nada.txt;12"})
    assert EARLIER.items() < grade(late, out).items()
    assert (out / "grades-kept-1.csv").read_bytes().endswith(b"12")


@pytest.mark.parametrize("with_pages", [True, False])
@pytest.mark.parametrize("change", [(b"Ada <7>", b"di"), (b"together", b"apart"), (b"{", b"")])
def test_another_file_under_an_earlier_name_replaces_no_mark(
    out, tmp_path, instructor, change, with_pages
):
    if not with_pages:
        shutil.rmtree(out / "feedback")
    other = (STORED / "in/ada.txt").read_bytes().replace(*change)
    rows = grade(hand_in(tmp_path / "late", {"ada.txt": other}), out)
    assert [rows["ada.txt (earlier file 1)"][c] for c in ("student_id", "score")] == [
        "Ada <7>",
        "9",
    ]
    assert "together" in (out / "written.html").read_text(encoding="utf-8")
