"""Several markers: `gbcourse share` and `gbcourse merge`."""

import shutil

import pytest
from platforms import ANN, CANVAS, CY, PLAIN, Instructor, work

from gbcourse.cli import main
from gbteach.grading.cells import read_guides
from gbteach.grading.store import STATE_FOLDER

JOSE = "nunezjose_503_9003_hw.ipynb"


@pytest.fixture
def markers(instructor, tmp_path):
    """Two assistants, each with their share in a folder of their own."""
    files = {CY: work("0073"), ANN: work("0074", held=True), JOSE: work("0073", "Mine.")}
    instructor.grade(files, CANVAS)
    assert main(["share", str(instructor.out), "al", "bo"]) == 0
    for name in "al", "bo":
        shutil.copytree(instructor.out / "shares" / name, tmp_path / name / "marks")
    return [Instructor(tmp_path / name) for name in ("al", "bo")]


def merge(instructor, *paths, status=0):
    assert main(["merge", str(instructor.out), *map(str, paths)]) == status


def test_each_student_is_in_one_share_with_the_guide_and_without_secrets(instructor, markers):
    assert [m.column("marking.csv", "student") for m in markers] == [["501", "503"], ["502"]]
    seed = (instructor.out / STATE_FOLDER / "state.json").read_text().split('"seed": ')[1][:10]
    content = b"".join(p.read_bytes() for p in markers[1].out.rglob("*") if p.is_file())
    for secret in seed, "Roe", "roecy":
        assert secret.encode() not in content
    assert b"Marking guide" in content and read_guides("02_learning_rate", markers[1].out)


def test_their_marks_come_together_and_merging_twice_changes_nothing(instructor, markers, capsys):
    al, bo = markers
    al.enter("501", written="2", ticks="AB", comment="Good.")
    bo.enter("502", written="1", pass_exercises="add_up_leaves")
    for _ in range(2):
        merge(instructor, al.out / "marking.csv", bo.out)
        assert "1 of 2 marked. Disagreements: 0." in capsys.readouterr().out
        assert instructor.totals() == {"501": "11", "502": "10", "503": ""}
        assert instructor.sent("Homework 02 (12)") == {"Roe, Cy": "11", "Lee, Ann": "10"}
    assert instructor.column("marking.csv", "give_to") == [""] * 3
    assert (
        "Good." in instructor.told()["roecy"] and "the cost is more" in instructor.told()["roecy"]
    )


def test_a_disagreement_is_listed_and_holds_the_student_back(instructor, markers):
    al, bo = markers
    instructor.enter("501", written="3")
    instructor.enter("502", written="1", fail_exercises="add_up_leaves")
    instructor.enter("503", written="1.5", ticks="A")
    al.enter("501", written="2", ticks="AB")
    al.enter("503", written="1,5", ticks="B")
    bo.enter("502", written="1", pass_exercises="add_up_leaves")
    merge(instructor, al.out, bo.out)
    listed = [
        (row["student"], row["column"].split(",")[0], row["in use"], row["not used"])
        for row in instructor.rows("conflicts.csv")
    ]
    assert listed == [
        ("501", "written", "3", "2"),
        ("502", "pass_exercises", "", "add_up_leaves"),
        ("502", "fail_exercises", "add_up_leaves", ""),
    ]
    assert instructor.sent("Homework 02 (12)") == {"Núñez, José": "10.5"}


def test_work_that_is_begun_stays_and_no_share_is_overwritten(instructor, markers, capsys):
    instructor.enter("501", comment="Mine to mark.")
    assert main(["share", str(instructor.out), "cat", "al"]) == 1
    assert "may hold marks" in capsys.readouterr().err
    assert main(["share", str(instructor.out), "../out"]) == 1
    assert main(["share", str(instructor.out), "cat"]) == 0
    assert [row["student"] for row in instructor.rows("shares/cat/marking.csv")] == ["502", "503"]


def test_rows_of_other_work_are_named_and_a_missing_file_merges_nothing(
    instructor, markers, capsys
):
    al, bo = markers
    al.enter("501", written="2")
    merge(instructor, al.out, al.out / "none.csv", status=1)
    assert instructor.totals()["501"] == ""
    bo.enter("502", written="2")
    bo.save([row | {"attempt": "x0000000000"} for row in bo.rows("marking.csv")])
    merge(instructor, bo.out / "marking.csv")
    assert "has no such work: 502" in capsys.readouterr().out


def test_a_settled_disagreement_stays_settled_until_the_marker_says_more(instructor, markers):
    al, _ = markers
    instructor.enter("501", written="3")
    al.enter("501", written="2", override="1")
    merge(instructor, al.out)
    (instructor.out / "conflicts.csv").unlink()
    instructor.enter("501", override="")
    merge(instructor, al.out / "marking.csv")
    assert instructor.sent("Homework 02 (12)") == {"Roe, Cy": "12"}
    al.enter("501", written="1")
    merge(instructor, al.out)
    assert instructor.column("conflicts.csv", "not used") == ["1"]


def test_a_markers_give_to_and_own_columns_are_merged_and_a_choice_is_listed(instructor):
    instructor.grade({"a.ipynb": work("0037"), "b.ipynb": work("0074")}, PLAIN)
    assert main(["share", str(instructor.out), "al"]) == 0
    al = Instructor(instructor.folder)
    al.out = instructor.out / "shares/al"
    al.enter("unknown: 0037", give_to="0073", remark="Digits swapped.")
    al.enter("0074", written="1", choose="x")
    instructor.enter("0074", give_to="0075")  # the share still has the owner that it was given
    merge(instructor, al.out)
    rows = [row for row in instructor.rows("marking.csv") if row["file"]]
    assert [(row["student"], row["remark"], row["choose"]) for row in rows] == [
        ("0073", "Digits swapped.", ""),
        ("0075", "", ""),
    ]
    assert [title[:6] for title in instructor.column("conflicts.csv", "column")] == ["choose"]


def test_a_disagreement_holds_the_student_to_whom_the_file_is_given(instructor):
    instructor.grade({"a.ipynb": work("0037")}, PLAIN)
    theirs = instructor.folder / "theirs.csv"
    instructor.enter("unknown: 0037", written="1", give_to="0073")
    shutil.copy(instructor.out / "marking.csv", theirs)
    instructor.enter("unknown: 0037", written="3", give_to="")
    merge(instructor, theirs)
    assert "Cy Roe" in instructor.listed("Held back")


def test_work_that_is_shared_again_can_come_back_with_the_same_mark(instructor, markers):
    al, _ = markers
    al.enter("501", written="2")
    merge(instructor, al.out)
    instructor.enter("501", written="")
    assert main(["share", str(instructor.out), "cat"]) == 0
    al.out = instructor.out / "shares/cat"
    al.enter("501", written="2")
    merge(instructor, al.out)
    assert instructor.totals()["501"] == "11"


def test_an_id_that_a_spreadsheet_has_shortened_gives_the_work_to_nobody_else(instructor, markers):
    al, _ = markers
    garbled = {"student": "5.01E+02", "give_to": "5.01E+02", "written": "2"}
    al.save([al.rows("marking.csv")[0] | garbled])
    merge(instructor, al.out / "marking.csv")
    assert instructor.totals()["501"] == "11"
