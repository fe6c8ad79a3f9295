"""marking.csv in a spreadsheet."""

import csv
import io
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from handed_in import HOMEWORK, POINTS, as_bytes, blank, hand_in, page_text, solved
from hypothesis import given, settings
from hypothesis import strategies as st
from platforms import CANVAS, CY, PLAIN, rows_of, work

from gbteach.gradebook.marking_file import editing
from gbteach.marking.server import Session
from gbteach.sheets import escape_formula, unescape_formula


@pytest.fixture
def graded(instructor):
    instructor.grade({"cy.ipynb": work("0073"), "ann.ipynb": work("0074", wrong=True)}, PLAIN)
    return instructor


def test_marks_and_comments_reach_every_report(graded):
    graded.enter("0073", written="1.5", comment="- Say <b>why</b>.\nOtherwise good.")
    graded.enter("0074", written="3", override="4")
    graded.grade()
    assert graded.totals() == {"0073": "10.5", "0074": "4", "0075": ""}
    cy = graded.rows("grades.csv")[1]
    assert [cy[c] for c in ("score", "written", "total", "max_total")] == ["9", "1.5", "10.5", "12"]
    assert cy["comment"] == "'- Say <b>why</b>.\nOtherwise good."
    page = page_text(graded.out, "cy")
    assert all(text in page for text in ("10.5 of 12", "(1.5 of 3)", "\n- Say <b>why</b>."[1:]))
    assert "'-" not in page


def test_an_unmarked_answer_is_no_zero_even_if_it_is_empty(instructor):
    instructor.grade({"cy.ipynb": work("0073", written="")}, PLAIN)
    assert instructor.totals()["0073"] == ""
    instructor.enter("0073", written="0")
    instructor.grade()
    assert instructor.totals()["0073"] == "9"


def test_no_points_for_the_exercises_add_nothing_to_the_total(graded):
    graded.enter("0073", written="1", fail_exercises=" ".join(POINTS))
    graded.grade()
    assert graded.totals()["0073"] == "1"


def test_it_survives_a_european_excel(graded):
    graded.enter("0073", written="2,5", comment="Gut; weiter so")
    graded.enter("0075", override="0")
    rows = [list(row.values()) for row in reversed(graded.rows("marking.csv"))]
    text = io.StringIO()
    csv.writer(text, delimiter=";").writerows(
        [list(graded.rows("marking.csv")[0])] + [[row[0].lstrip("0"), *row[1:]] for row in rows]
    )
    (graded.out / "marking.csv").write_bytes(f"{text.getvalue()};;;\r\n".encode("utf-8-sig"))
    graded.grade()
    assert graded.totals() == {"0073": "11.5", "0074": "", "0075": "0"}
    assert rows_of(graded.out / "marking.csv", ";")[0]["written"] == "2,5"


def test_a_file_of_the_five_columns_alone_is_understood(graded):
    row = {"student": "73", "assignment": "2", "written": "2", "override": "", "comment": ""}
    graded.save([row])
    graded.grade()
    assert graded.totals()["0073"] == "11"


def test_no_entry_is_discarded(graded):
    rows = graded.rows("marking.csv")
    rows[0]["my column"] = "ask her"
    graded.save([*rows, {"student": "nobody", "assignment": HOMEWORK, "written": "1"}])
    graded.grade({"cy.ipynb": work("0073", "Again.")}, "id,name\n0074,Ann Lee\n")
    after = graded.rows("marking.csv")
    assert [row["my column"] for row in after].count("ask her") == 1
    assert (after[-1]["student"], after[-1]["written"]) == ("nobody", "1")
    assert "nobody" in (graded.out / "summary.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "cells", [{"written": "4"}, {"written": "01. Mai"}, {"override": "-1"}, {"override": "nan"}]
)
def test_a_value_that_is_no_mark_holds_its_student_back_and_is_named(graded, cells):
    graded.enter("0073", **{"written": "3"} | cells)
    graded.grade()
    assert graded.totals()["0073"] == ""
    ((title, value),) = cells.items()
    assert f"{title} is &#39;{value}&#39;" in graded.listed("Held back")


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text.encode("cp1252"), "CSV UTF-8"),
        (lambda text: text.replace("written", "points", 1).encode(), "columns written"),
        (lambda text: f"{text}{text.splitlines()[1]}\n".encode(), "row 2 marks the same work"),
        (lambda text: f'{text}a,"b\n'.encode(), "quotation mark"),
    ],
)
def test_a_damaged_file_is_named_and_left_as_it_is(graded, capsys, damage, message):
    graded.enter("0073", written="3")
    path = graded.out / "marking.csv"
    path.write_bytes(damaged := damage(path.read_text(encoding="utf-8")))
    graded.grade(status=1)
    assert message in capsys.readouterr().err
    assert path.read_bytes() == damaged


def conflicts(instructor):
    rows = instructor.rows("conflicts.csv") if (instructor.out / "conflicts.csv").exists() else []
    return [(row["student"], row["column"], row["in use"], row["not used"]) for row in rows]


def test_an_older_version_that_is_saved_over_newer_marks_loses_none(graded, capsys):
    graded.enter("0074", written="1", comment="Early.")
    graded.grade()
    left_open = graded.rows("marking.csv")
    graded.enter("0073", written="3")
    graded.enter("0074", written="2", comment="Later.")
    graded.enter("0075", override="5")
    graded.grade()
    assert conflicts(graded) == []

    left_open[1]["comment"] = "From the spreadsheet."
    graded.save(left_open)
    graded.grade()
    assert graded.totals() == {"0073": "12", "0074": "9", "0075": "5"}
    assert graded.column("marking.csv", "comment")[1] == "From the spreadsheet."
    listed = [
        ("0073", "written", "3", ""),
        ("0074", "written", "2", "1"),
        ("0074", "comment", "From the spreadsheet.", "Later."),
        ("0075", "override", "5", ""),
    ]
    assert conflicts(graded) == listed
    assert "conflicts.csv" in capsys.readouterr().out
    assert "conflicts.csv" in (graded.out / "summary.html").read_text(encoding="utf-8")
    graded.save(left_open)
    graded.grade()
    assert conflicts(graded) == listed
    assert not any(graded.sent(HOMEWORK).values()) and not graded.told()
    (graded.out / "conflicts.csv").unlink()
    graded.grade()
    assert list(graded.sent(HOMEWORK).values()) == ["12", "9", "5"]


def test_any_cell_can_be_changed_or_emptied_on_purpose(graded):
    filled = {"written": "1", "override": "2", "comment": "c", "choose": "x", "give_to": "0073"}
    filled |= {"ticks": "A", "pass_exercises": "small_step", "fail_exercises": "rounds_needed"}
    graded.enter("0073", **filled)
    for title in filled:
        graded.grade()
        graded.enter("0073", **{title: ""})
    graded.grade()
    assert not any(graded.rows("marking.csv")[0][title] for title in filled)
    assert conflicts(graded) == []


def test_a_version_from_before_a_file_came_loses_none_of_its_marks(graded):
    left_open = graded.rows("marking.csv")
    graded.grade({"late.ipynb": work("0057")})
    graded.enter("unknown: 0057", written="2", give_to="0075")
    graded.grade()
    graded.save(left_open)
    graded.grade()
    assert graded.totals()["0075"] == "11"


def test_absences_in_two_homeworks_are_not_confused(graded):
    graded.grade({"03.ipynb": solved("03_staged_predict", "0073")})
    left_open = graded.rows("marking.csv")
    graded.enter("0075", override="1")
    graded.enter("0075", "03_staged_predict", override="2")
    graded.grade()
    graded.save(left_open)
    graded.grade()
    assert (graded.totals()["0075"], graded.totals("03_staged_predict")["0075"]) == ("1", "2")


def test_the_screen_edits_the_row_of_its_own_attempt(graded):
    with editing(graded.out) as marking:
        marking.entry_for(marking.entries[1]["attempt"])["written"] = "3"
    graded.grade()
    assert graded.totals() == {"0073": "", "0074": "10", "0075": ""}


def test_the_titles_may_be_in_capitals(graded):
    graded.enter("0073", written="3")
    graded.save([{t.upper(): row[t] for t in row} for row in graded.rows("marking.csv")])
    graded.grade()
    assert graded.totals()["0073"] == "12"


def test_a_deleted_file_comes_back(graded):
    graded.enter("0073", written="2", comment="Good.")
    graded.enter("0075", override="0")
    graded.grade()
    before = graded.rows("marking.csv")
    (graded.out / "marking.csv").unlink()
    graded.grade()
    assert graded.rows("marking.csv") == before


def test_a_row_that_matches_nothing_can_be_deleted_and_is_listed_once_more(graded):
    rows = graded.rows("marking.csv")
    graded.save([*rows, {"student": "nobody", "assignment": HOMEWORK, "written": "1"}])
    graded.grade()
    graded.save(rows)
    graded.grade()
    assert graded.rows("marking.csv") == rows
    assert conflicts(graded) == [("nobody", "written", "", "1")]
    (graded.out / "conflicts.csv").unlink()
    graded.grade()
    assert conflicts(graded) == []


def test_two_commands_that_edit_at_once_take_turns(graded):
    def add_a_word(n):
        with editing(graded.out) as marking:
            marking.entries[0]["comment"] += f" {n}"
            time.sleep(0.01)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add_a_word, range(8)))
    assert sorted(graded.column("marking.csv", "comment")[0].split()) == list("01234567")


@pytest.mark.parametrize(
    ("cells", "points", "total", "told"),
    [
        ({}, "", "", "not marked yet"),
        ({"pass_exercises": "add_up_leaves"}, "2", "12", "passed\n(2 of 2)\nYour instructor gave"),
        ({"fail_exercises": "add_up_leaves"}, "0", "10", "refused these points. No file"),
        ({"fail_exercises": "add_up_leaves, small_step"}, "0", "8", "earned 5 of 9"),
        ({"override": "12"}, "", "12", "included in your instructor's total"),
        ({"pass_exercises": "add_up_leafs"}, "", "", "no total yet"),
        ({"pass_exercises": "add_up_leaves", "fail_exercises": "add_up_leaves"}, "0", "", "yet"),
    ],
)
def test_the_feedback_agrees_with_the_decision_on_a_held_exercise(
    instructor, cells, points, total, told
):
    instructor.grade({CY: work("0073", held=True)}, PLAIN)
    instructor.enter("0073", written="3", **cells)
    instructor.grade()
    row, page = instructor.rows("grades.csv")[0], page_text(instructor.out, "roecy")
    assert (row["add_up_leaves"], row["total"]) == (points, total)
    assert told in page
    assert bool(instructor.listed("Held back")) == ("yet" in page) == (not total)
    assert not total or f"{total} of 12 in all" in instructor.told()["0073"]
    assert "gbcourse" not in page.partition("The code as handed in")[0]
    assert "gbcourse mark" in (instructor.out / "summary.html").read_text(encoding="utf-8")


GUIDE = ["the small rate underfits", "training error rewards", "the cost is more learners"]


@pytest.mark.parametrize("roster", [PLAIN, CANVAS])
@pytest.mark.parametrize(
    ("answer", "written", "ticks", "missed"),
    [
        ("Mine.", "1", "B", [0, 2]),
        ("Mine.", "0", "", [0, 1, 2]),
        ("Mine.", "3", "ABC", []),
        ("Mine.", "1.5", "B", []),  # the points were typed afterwards
        ("", "0", "", []),
    ],
)
def test_ticks_tell_the_student_what_was_missed(instructor, roster, answer, written, ticks, missed):
    instructor.grade({CY: work("0073", answer)}, roster)
    instructor.enter("0073" if roster == PLAIN else "501", written=written, ticks=ticks)
    instructor.grade()
    (told,) = instructor.told().values()
    assert [n for n, point in enumerate(GUIDE) if point in told] == missed
    assert "Twenty rounds" not in told and "Withhold" not in told


def test_the_guide_that_the_screen_showed_is_remembered(graded, tmp_path):
    solution = as_bytes(blank(folder="solutions")).replace(GUIDE[0].encode(), b"my own point")
    hand_in(tmp_path, {f"guides/{HOMEWORK}.ipynb": solution})
    Session(graded.out, tmp_path / "guides").report()
    graded.enter("0073", written="2", ticks="BC")
    graded.grade()
    assert "my own point" in graded.told()["0073"]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has other permissions")
def test_only_the_instructor_can_read_the_folder_and_the_seed(instructor, jupyter_data):
    instructor.out.mkdir(0o701)
    instructor.grade({"cy.ipynb": work("0073")}, PLAIN)
    files = [path for path in instructor.out.rglob("*") if path.is_file() and path.stat().st_size]
    for path in instructor.out, *files, *jupyter_data.rglob("grading-seed.json"):
        assert not path.stat().st_mode & 0o077, path


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has other permissions")
def test_a_folder_that_all_users_share_is_refused_and_left_as_it_is(instructor, capsys):
    instructor.out.mkdir()
    instructor.out.chmod(0o1777)
    instructor.grade({"cy.ipynb": work("0073")}, PLAIN, status=1)
    assert "shared by all users" in capsys.readouterr().err
    assert instructor.out.stat().st_mode & 0o7777 == 0o1777
    assert not list(instructor.out.iterdir())


@settings(derandomize=True)
@given(st.text("'=+-@ \ta1"))
def test_guarding_a_cell_against_formulas_loses_nothing(text):
    assert unescape_formula(escape_formula(text)) == text
    assert not escape_formula(text).lstrip().startswith(tuple("=+-@"))
