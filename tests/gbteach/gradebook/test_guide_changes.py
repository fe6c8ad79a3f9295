"""A mark counts only under the marking guide with which it was given."""

import pytest
from handed_in import page_text
from lecturer import Unit, written_question
from platforms import PLAIN, Instructor

from gbcourse.cli import main
from gbteach.authoring import verify

FIRST, SECOND = "- 1 point: names the cause.", "- 1 point: gives an example from the data."
SKETCH = "- 3 points: draws a sketch."


@pytest.fixture
def unit(instructor, tmp_path, monkeypatch):
    """5 points for exercises, and 2 for each of two written questions."""
    monkeypatch.setattr(verify, "verify_marks", lambda *_: None)
    unit = Unit(tmp_path)
    unit.insert(written_question("Bias", 2), before="## How far off")
    unit.reword("- 2 points: Bias is worth 2.", f"{FIRST}\n{SECOND}")
    assert unit.release() == 0
    (tmp_path / "sheet.csv").write_text(PLAIN, encoding="utf-8")
    files = {f"{key}.ipynb": unit.answered(key, written="On bias.") for key in ("0073", "0074")}
    unit.grade(files, "--roster", str(tmp_path / "sheet.csv"))
    return unit


def regrade(unit, *options):
    assert unit.release(*options) == 0
    unit.grade({})


def marks(instructor):
    return [(r["written"], r["ticks"], r["override"]) for r in instructor.rows("marking.csv")]


def replace_the_question(unit):
    unit.delete("Bias")
    unit.insert(written_question("Variance", 1, 1), before="## How far off")


@pytest.mark.parametrize(
    "change",
    [
        lambda unit: unit.reword(FIRST, f"{SKETCH}\n{FIRST}"),
        lambda unit: unit.reword(f"{FIRST}\n{SECOND}", f"{SECOND}\n- 1 point: names its cause."),
        lambda unit: unit.delete("Bias"),
        replace_the_question,
    ],
    ids=["new line", "lines swapped", "question dropped", "question replaced"],
)
def test_marks_from_an_earlier_guide_are_kept_and_not_used(unit, instructor, change):
    instructor.enter("0073", "my_unit", written="1", ticks="A")
    instructor.enter("0074", "my_unit", override="6")
    instructor.enter("0075", "my_unit", override="0")
    change(unit)
    regrade(unit, "--replace")
    assert marks(instructor) == [("was 1", "was A", ""), ("", "", "was 6"), ("", "", "0")]
    assert instructor.sent("my_unit") == {"Cy Roe": "", "Ann Lee": "", "José Núñez": "0"}
    assert "Cy Roe" in instructor.listed("To mark again, because the marking guide has changed")
    assert "did not earn" not in page_text(instructor.out, "0073")

    instructor.enter("0073", "my_unit", written="1")  # the old ticks say nothing of this mark
    unit.grade({})
    assert instructor.totals("my_unit") == {"0073": "6", "0074": "", "0075": "0"}
    assert "did not earn" not in page_text(instructor.out, "0073")


def test_rewording_holds_nobody_and_feedback_has_the_new_words(unit, instructor):
    instructor.enter("0073", "my_unit", written="1", ticks="A")
    unit.reword(SECOND, "- 1 point: names the cure.")
    unit.reword("## Bias", "## Underfitting")
    regrade(unit)
    assert instructor.totals("my_unit")["0073"] == "6"
    page = page_text(instructor.out, "0073")
    assert "Underfitting — names the cure." in page and "Mean or median? — " in page


def test_a_share_that_was_dealt_under_the_earlier_guide_is_held(unit, instructor):
    assert main(["share", str(instructor.out), "al"]) == 0
    unit.reword(FIRST, f"{SKETCH}\n{FIRST}")
    regrade(unit)
    assert main(["share", str(instructor.out), "bo"]) == 0
    for name, student in ("al", "0073"), ("bo", "0074"):
        marker = Instructor(instructor.folder)
        marker.out = instructor.out / "shares" / name
        version = f"{marker.column('marking.csv', 'guide_version')[0]}.0"  # as pandas saves it
        marker.enter(student, "my_unit", written="2", guide_version=version)
        assert main(["merge", str(instructor.out), str(marker.out)]) == 0
    assert instructor.column("marking.csv", "written") == ["was 2", "2", ""]


def test_a_spreadsheet_from_before_the_change_holds_only_its_own_marks(unit, instructor):
    opened = instructor.rows("marking.csv")
    unit.reword(FIRST, f"{SKETCH}\n{FIRST}")
    regrade(unit)
    instructor.enter("0074", "my_unit", written="7")
    unit.grade({})
    opened[0]["written"] = "4"
    instructor.save(opened)
    unit.grade({})
    assert instructor.column("marking.csv", "written") == ["was 4", "7", ""]


def test_ticks_without_points_are_answered_with_what_to_do(unit, instructor):
    instructor.enter("0073", "my_unit", ticks="AB")
    unit.grade({})
    assert "Put their sum under written" in instructor.listed("Held back")
