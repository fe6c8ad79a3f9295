"""marking.csv in a spreadsheet."""

import csv
import io

import pytest
from handed_in import HOMEWORK, page_text
from hypothesis import given, settings
from hypothesis import strategies as st
from platforms import PLAIN, rows_of, work

from gbcourse.gradebook.sheets import as_text, as_typed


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


@settings(derandomize=True)
@given(st.text("'=+-@ \ta1"))
def test_guarding_a_cell_against_formulas_loses_nothing(text):
    assert as_typed(as_text(text)) == text
    assert not as_text(text).lstrip().startswith(tuple("=+-@"))
