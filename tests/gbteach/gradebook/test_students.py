"""Whose mark it is, and which attempt counts."""

import shutil

import pytest
from handed_in import HOMEWORK, exit_status, solved, zipped
from platforms import ANN, ANN_IN_MOODLE, CANVAS, CY, CY_IN_MOODLE, MOODLE, PLAIN, work

from gbteach.gradebook.origins import origin_of


@pytest.mark.parametrize(
    ("file", "expected"),
    [
        ("roecy_501_9001_02_learning_rate.ipynb", ("Canvas", "501", 9001, False)),
        ("roecy_501_9001_10_12_hw-1.ipynb", ("Canvas", "501", 9001, False)),
        ("in.zip/roecy_LATE_501_9001_work.zip/hw.ipynb", ("Canvas", "501", 9001, True)),
        ("शर्मा_501_9001_hw.ipynb", ("Canvas", "501", 9001, False)),
        ("roecy_501_text.html", ("Canvas", "501", 0, False)),
        ("LATE_anon_Ab3xZ_9001_hw.ipynb", ("Canvas", "Ab3xZ", 9001, True)),
        ("Cy Roe_4711_assignsubmission_file/a_1_2_b.ipynb", ("Moodle", "4711", 0, False)),
        ("Cy Roe_4711_assignsubmission_file_/hw.ipynb", ("Moodle", "4711", 0, False)),
        ("Cy Roe_4711_assignsubmission_file_02_hw.ipynb", ("Moodle", "4711", 0, False)),
        ("Ann_1234_02_learning_rate.ipynb", ("", "", 0, False)),
        ("term_2027_1_spring/hw.ipynb", ("", "", 0, False)),
    ],
)
def test_what_a_files_name_says(file, expected):
    origin = origin_of(file)
    assert (origin.platform, origin.number, origin.upload, origin.late) == expected


def test_the_platform_decides_whose_mark_it_is_whatever_id_is_typed(instructor):
    stranger = "doejo_999_9003_hw.ipynb"
    instructor.grade(
        {CY: work("0073"), ANN: work("0073", wrong=True), stranger: work("75")}, CANVAS
    )
    rows = instructor.rows("grades.csv")
    assert [(r["student"], r["score"], r["status"], r["late"]) for r in rows] == [
        ("999", "9", "graded", ""),
        ("502", "7", "repeated ID", "late"),
        ("501", "9", "repeated ID", ""),
        ("503", "", "not handed in", ""),
    ]
    assert all(name in instructor.listed("Shared ID") for name in ("Roe, Cy", "Lee, Ann"))
    assert "Typed 0073; the roster has 0074" in instructor.listed("ID differs from the roster")
    assert "Roe" not in instructor.listed("ID differs from the roster")
    assert "doejo" in instructor.listed("Not on the roster")
    assert "José" in instructor.listed("Handed in nothing")


@pytest.mark.parametrize("file", ["by email.ipynb", "anon_Ab3xZ_9001_hw.ipynb"])
def test_a_file_that_the_platform_does_not_name_goes_by_its_id(instructor, file):
    instructor.grade({file: work("73")}, CANVAS)
    assert instructor.rows("grades.csv")[0]["student"] == "501"
    assert "Roe" in instructor.listed("Not named by the platform")


def test_with_a_plain_list_the_name_in_the_download_decides(instructor):
    instructor.grade({CY: work("0074"), ANN_IN_MOODLE: work("")}, PLAIN)
    assert instructor.column("grades.csv", "student") == ["0074", "0073", "0075"]


def test_a_mistyped_id_is_put_right_in_marking_csv(instructor):
    instructor.grade({"hw.ipynb": work("0037")}, PLAIN)
    rows = instructor.rows("marking.csv")
    rows[-1] |= {"give_to": "73", "written": "1"}
    instructor.save(rows)
    instructor.grade(None, "id,name\n0037,Somebody in another section\n")
    instructor.grade(None, PLAIN)
    assert instructor.totals() == {"0073": "10", "0074": "", "0075": ""}


def test_entries_outlast_a_change_of_roster(instructor):
    instructor.grade({CY: work("0073")}, PLAIN)
    instructor.enter("0073", written="1")
    instructor.enter("0074", override="11")
    instructor.grade(None, CANVAS)
    assert instructor.totals() == {"501": "10", "502": "11", "503": ""}
    instructor.grade(None, CANVAS.replace('"Roe, Cy",501', '"New, Di",504'))
    assert list(instructor.rows("gradebook.csv")[0].values()) == ["501", "Roe, Cy", "10"]


def test_with_a_plain_list_a_stranger_does_not_pass_unnoticed(instructor):
    instructor.grade({"leenan_7_8_a.ipynb": work("1"), "new_9_10_a.ipynb": work("0073")}, PLAIN)
    assert "Typed 1." in instructor.listed("Not on the roster")
    assert "Cy Roe" in instructor.listed("Not named by the platform")


def test_with_no_roster_the_typed_id_decides_unless_accounts_share_it(instructor):
    files = {f"hw_2_{n}_x.ipynb": work(f"{n}") for n in (11, 12)}
    instructor.grade(files | {CY: work("0073"), ANN: work("0073", wrong=True)})
    assert list(instructor.totals()) == ["11", "12", "leeann_502", "roecy_501"]


def test_a_wrong_homework_number_is_refused_before_it_changes_anything(instructor, capsys):
    instructor.grade({CY_IN_MOODLE: work("0073")}, MOODLE)
    before = instructor.rows("marking.csv")
    next_week = {CY_IN_MOODLE.replace("471", "581"): solved("03_staged_predict", "0073")}
    instructor.grade(next_week, MOODLE.replace("471", "581"), "--homework", "2", status=1)
    assert "worksheet of another assignment" in capsys.readouterr().err
    files = {f"x_{n}_9_hw.ipynb": work(f"{n}") for n in (501, 502, 503)}
    instructor.grade(files, CANVAS, "--homework", "3", status=1)
    assert "Most are 02_learning_rate" in capsys.readouterr().err
    assert instructor.rows("marking.csv") == before


def test_a_groups_number_is_not_taken_for_a_participants(instructor):
    team = "Team Red_4713_assignsubmission_file/hw.ipynb"
    hidden = "Participant_4712_assignsubmission_file/hw.ipynb"
    instructor.grade({team: work("x"), hidden: work("y")}, MOODLE)
    assert instructor.column("grades.csv", "student")[:2] == [
        "ann@example.org",
        "unknown: Team Red_4713",
    ]


def test_last_weeks_worksheet_is_refused(instructor, capsys):
    instructor.grade({CY_IN_MOODLE: work("0073")}, MOODLE.replace("471", "371"), status=1)
    assert "worksheet of its own" in capsys.readouterr().err


def test_moodles_status_says_who_is_late(instructor):
    extended = MOODLE.replace("grading -  - ", "grading - Extension granted until: 3 May, 5:00")
    instructor.grade({CY_IN_MOODLE: work("0073"), ANN_IN_MOODLE: work("0074")}, extended)
    assert instructor.column("grades.csv", "late") == ["late", "", ""]


def test_the_instructor_can_label_files_as_late_and_take_it_back(instructor):
    instructor.grade({"cy.ipynb": work("0073")}, PLAIN)
    instructor.grade({"ann.ipynb": work("0074")}, None, "--late")
    instructor.grade()
    assert instructor.column("grades.csv", "late") == ["late", "", ""]
    instructor.grade(None, None, "--no-late")
    assert instructor.column("grades.csv", "late") == ["", "", ""]


RESUBMISSIONS = {
    "Canvas": (CANVAS, "501", CY, "roecy_501_9050_hw-1.ipynb"),
    "Moodle": (MOODLE, "cy@example.org", CY_IN_MOODLE, CY_IN_MOODLE),
    "plain": (PLAIN, "0073", CY, "roecy_501_9050_hw-1.ipynb"),
    "no roster": (None, "0073", CY_IN_MOODLE, CY_IN_MOODLE),
}


@pytest.mark.parametrize(
    ("roster", "cy", "first", "second"), RESUBMISSIONS.values(), ids=RESUBMISSIONS
)
def test_the_latest_attempt_counts_unless_another_is_chosen(instructor, roster, cy, first, second):
    instructor.grade({first: work("0073", wrong=True)}, roster)
    instructor.enter(cy, written="2", comment="First.")
    instructor.grade({second: work("0073")})
    assert instructor.totals()[cy] == ""  # the mark was for another answer
    assert instructor.listed("Marked, then replaced")
    assert "Handed in: 1.\nAuto-marked: 1, with a mean of 9.0" in (
        instructor.out / "summary.html"
    ).read_text(encoding="utf-8")

    instructor.enter(cy, written="3")
    instructor.grade()
    assert instructor.totals()[cy] == "12"
    assert [total for total in instructor.column("grades.csv", "total") if total] == ["12"]

    instructor.enter(cy, attempt=0, choose="x")
    instructor.grade()
    assert instructor.totals()[cy] == "9"


def test_canvas_gives_the_order_whichever_download_is_graded_first(instructor):
    instructor.grade({"roecy_501_9050_hw.ipynb": work("0073", wrong=True)}, CANVAS)
    instructor.grade({CY: work("0073")})
    counted = [row for row in instructor.rows("grades.csv") if row["counts"] == "yes"]
    assert counted[0]["score"] == "7"


@pytest.mark.parametrize(
    ("roster", "downloads"),
    [
        (CANVAS, [{CY: False, "roecy_501_9002_copy.ipynb": True}]),
        (CANVAS, [{CY: False}, {"by email.ipynb": True}]),
        (MOODLE, [{CY_IN_MOODLE: False}, {CY_IN_MOODLE: True}, {CY_IN_MOODLE: False}]),
        (MOODLE, [{CY_IN_MOODLE: False}, {CY_IN_MOODLE: True}, {f"d/{CY_IN_MOODLE}": False}]),
        (None, [{"a.ipynb": False, "b.ipynb": True}]),
        (PLAIN, [{"a.ipynb": False}, {CY: True}]),
    ],
)
def test_where_the_order_cannot_be_known_the_instructor_must_choose(instructor, roster, downloads):
    for files in downloads:
        instructor.grade({name: work("0073", wrong=w) for name, w in files.items()}, roster)
    rows = instructor.rows("marking.csv")
    instructor.save([row | {"written": "3"} if row["file"] else row for row in rows])
    instructor.grade()
    assert not any(instructor.totals().values())
    assert "Choose" in instructor.listed("Held back")
    cy = next(row["student"] for row in rows if row["file"])
    rows = instructor.rows("marking.csv")
    instructor.save([row | {"choose": "x" * (row["score"] == "9")} for row in rows])
    instructor.grade()
    assert instructor.totals()[cy] == "12"


@pytest.mark.parametrize(
    ("downloads", "total"),
    [
        (["a", "b"], "10"),
        (["a", "b", "ab"], "10"),
        (["ab"], ""),
        (["ab", "b"], ""),
        (["a", "b", "a"], ""),
    ],
)
def test_on_moodle_the_order_of_downloads_orders_files_of_two_names(instructor, downloads, total):
    for run, names in enumerate(downloads):
        folder = f"{run}/Cy Roe_4711_assignsubmission_file"
        instructor.grade({f"{folder}/{n}.ipynb": work("73", wrong=n == "b") for n in names}, MOODLE)
    instructor.save([row | {"written": "3"} for row in instructor.rows("marking.csv")])
    instructor.grade()
    assert instructor.totals()["cy@example.org"] == total


def test_two_chosen_attempts_give_no_total(instructor):
    instructor.grade({"a.ipynb": work("73"), "b.ipynb": work("73", wrong=True)})
    instructor.save(
        [row | {"written": "3", "choose": "x"} for row in instructor.rows("marking.csv")]
    )
    instructor.grade()
    assert instructor.totals() == {"73": ""}


def test_a_file_that_you_give_to_a_marked_student_needs_a_choice(instructor):
    instructor.grade({"a.ipynb": work("0073"), "b.ipynb": work("37", wrong=True)}, PLAIN)
    instructor.enter("0073", written="3")
    instructor.grade()
    instructor.enter("unknown: 37", give_to="0073")
    instructor.grade()
    assert instructor.totals()["0073"] == ""


@pytest.mark.parametrize(
    ("roster", "first", "second", "content"),
    [
        (MOODLE, CY_IN_MOODLE, CY_IN_MOODLE, b'{"cells": ['),
        (CANVAS, CY, "roecy_501_9050_hw.pdf", b"%PDF"),
    ],
)
def test_a_resubmission_that_cannot_be_graded_is_held_back(
    instructor, roster, first, second, content
):
    instructor.grade({first: work("0073")}, roster)
    instructor.save([row | {"written": "3"} for row in instructor.rows("marking.csv")])
    instructor.grade({second: content}, status=1)  # nothing says which homework it is
    instructor.grade(None, None, "--homework", "2")
    assert not any(instructor.totals().values())


def test_a_mark_for_an_absence_stays_apart_from_every_later_attempt(instructor):
    instructor.grade({CY: work("0073")}, CANVAS)
    instructor.enter("502", override="0")
    for upload in "9002", "9003":
        instructor.grade({f"leeann_502_{upload}_hw.ipynb": work("0074", upload)})
    rows = [row for row in instructor.rows("marking.csv") if row["student"] == "502"]
    assert [(row["override"], row["file"][11:15]) for row in rows] == [
        ("0", ""),
        ("", "9002"),
        ("", "9003"),
    ]
    assert "Handed in: 2." in (instructor.out / "summary.html").read_text(encoding="utf-8")
    instructor.save([*rows, rows[0]])
    instructor.grade(status=1)  # two rows for one absence


def test_the_same_work_under_another_name_keeps_its_mark(instructor):
    instructor.grade({CY: work("0073")})
    instructor.enter("0073", written="2")
    instructor.grade({"all.zip": zipped({CY: work("0073"), "roecy_501_9002_a.pdf": b"%"})}, CANVAS)
    assert instructor.totals()["501"] == "11"
    assert instructor.column("grades.csv", "counts")[:3] == ["yes", "no", "no"]


@pytest.mark.parametrize("instead", [b'{"cells": [', solved("01_residual_fitting_by_hand", "73")])
def test_a_damaged_or_other_homework_is_held_back_and_is_no_zero(instructor, instead):
    files = {CY: instead, ANN: work("0074"), "nunez_503_9003_hw.ipynb": work("0075")}
    instructor.grade(files, CANVAS)
    instructor.enter("501", written="3")
    instructor.grade()
    assert instructor.rows("gradebook.csv")[0] == {
        "student": "501",
        "name": "Roe, Cy",
        HOMEWORK: "",
    }
    assert "Give it an override" in instructor.listed("Held back")


def test_a_student_who_was_marked_absent_and_then_hands_in_is_marked_afresh(instructor):
    instructor.grade({CY: work("0073")}, CANVAS)
    instructor.enter("502", override="0", comment="Nothing came.")
    instructor.grade()
    assert instructor.totals()["502"] == "0"
    instructor.grade({ANN: work("0074")})
    assert instructor.totals()["502"] == ""
    assert "Nothing came." in instructor.column("marking.csv", "comment")
    assert "Lee" in instructor.listed("Marked, then replaced")


def test_on_moodle_a_pdf_that_is_added_later_displaces_nothing(instructor):
    instructor.grade({CY_IN_MOODLE: work("0073")}, MOODLE)
    instructor.enter("cy@example.org", written="3")
    instructor.grade({CY_IN_MOODLE: work("0073"), CY_IN_MOODLE.replace("ipynb", "pdf"): b"%PDF"})
    assert instructor.totals()["cy@example.org"] == "12"


@pytest.mark.parametrize("roster", [PLAIN, None])
@pytest.mark.parametrize("second", ["hw.ipynb", "late.ipynb"])
def test_a_typed_id_alone_never_replaces_a_marked_attempt(instructor, roster, second):
    instructor.grade({"hw.ipynb": work("0074", "Ann's words.")}, roster)
    instructor.enter("0074", written="3")
    instructor.grade({second: work("0074", "José's words.", wrong=True)})
    instructor.enter("0074", written="0")
    instructor.grade()
    assert (instructor.totals()["0074"], instructor.told()) == ("", {})
    assert all(text in instructor.listed("Held back") for text in ("typed ID", second))

    instructor.enter("0074", give_to="0075")
    instructor.grade()
    assert (instructor.totals()["0074"], instructor.totals()["0075"]) == ("12", "7")
    assert "José's words" not in instructor.told().get("0074", "")


def test_a_true_resubmission_takes_one_choice_which_lasts_until_the_next(instructor):
    instructor.grade({"hw.ipynb": work("0074", "First.")}, PLAIN)
    for answer, written, total in ("Second.", "2", "11"), ("Third.", "3", "12"):
        instructor.grade({"hw.ipynb": work("0074", answer)})
        assert instructor.totals()["0074"] == ""
        instructor.enter("0074", written=written, choose="x")
        instructor.grade()
        assert instructor.totals()["0074"] == total
        assert answer in instructor.told()["0074"]


def test_an_older_download_does_not_end_a_choice_and_a_rival_does(instructor):
    for upload, written in ("9050", "1"), ("9060", "2"):
        instructor.grade({f"roecy_501_{upload}_hw.ipynb": work("0073", upload)}, CANVAS)
        instructor.enter("501", written=written)
    instructor.enter("501", attempt=0, choose="x")
    instructor.grade({CY: work("0073")})
    assert instructor.totals()["501"] == "10"
    instructor.grade({"by email.ipynb": work("0073", "By email.")})
    assert instructor.totals()["501"] == ""


def test_a_typed_id_does_not_replace_a_mark_for_work_on_paper(instructor):
    instructor.grade({"hw.ipynb": work("0073")}, PLAIN)
    instructor.enter("0074", override="11")
    instructor.grade({"late.ipynb": work("0074", wrong=True)})
    instructor.enter("0074", written="0")
    instructor.grade()
    assert instructor.totals()["0074"] == ""


@pytest.mark.parametrize(
    ("roster", "file", "ann", "reason"),
    [
        (PLAIN, "José hw2.ipynb", "0074", "name suggests José Núñez"),
        (PLAIN, "0075/hw.ipynb", "0074", "name suggests José Núñez"),
        (PLAIN, "doejo_999_9003_hw.ipynb", "0074", "says doejo"),
        (CANVAS, "by email.ipynb", "502", "Canvas does not say"),
        (MOODLE, "by email.ipynb", "ann@example.org", "Moodle does not say"),
    ],
)
def test_doubt_about_an_only_file_holds_it_until_it_is_chosen(
    instructor, roster, file, ann, reason
):
    instructor.grade({file: work("0074"), CY_IN_MOODLE: work("0073")}, roster)
    instructor.enter(ann, written="3")
    instructor.grade()
    assert (instructor.totals()[ann], instructor.told()) == ("", {})
    assert reason in instructor.listed("Held back")
    instructor.enter(ann, choose="x")
    instructor.grade()
    assert instructor.totals()[ann] == "12"


@pytest.mark.parametrize(
    ("roster", "files"),
    [
        (PLAIN, ["hw.ipynb", "Ann, with help from José.ipynb", "0075.ipynb"]),
        (PLAIN, [f"for Lee/{n}.ipynb" for n in "abc"]),
        (PLAIN, [f"anon_Ab3x{n}_900{n}_hw.ipynb" for n in "123"]),
        ("id,email\n0073,a\n0074,b\n0075,c\n", [f"x_50{n}_900{n}_hw.ipynb" for n in "123"]),
    ],
)
def test_a_typed_id_is_enough_where_nothing_speaks_against_it(instructor, roster, files):
    ids = ["0073", "0074", "0075"]
    instructor.grade(dict(zip(files, map(work, ids), strict=True)), roster)
    instructor.save([row | {"written": "3"} for row in instructor.rows("marking.csv")])
    instructor.grade()
    assert instructor.totals() == dict.fromkeys(ids, "12")


def test_feedback_quotes_the_work_only_if_more_than_a_typed_id_says_whose_it_is(instructor):
    instructor.grade({"hw.ipynb": work("0074", "José's words."), CY: work("0073", "Mine.")}, PLAIN)
    instructor.enter("0073", written="3")
    instructor.enter("0074", written="3")
    instructor.grade()
    told = instructor.told()
    assert "12 of 12" in told["0074"]
    assert "José's words." not in told["0074"] and "def add_up_leaves" not in told["0074"]
    assert "Mine." in told["0073"] and "def add_up_leaves" in told["0073"]


def test_the_same_cells_uploaded_again_after_the_deadline_are_on_time(instructor):
    instructor.grade({CY: work("0073"), ANN: work("0074")}, CANVAS)
    instructor.grade({"roecy_LATE_501_9050_hw.ipynb": work("0073")})
    assert "Roe" not in instructor.listed("Late") and "Lee" in instructor.listed("Late")
    instructor.grade({"roecy_LATE_501_9060_hw.ipynb": work("0073", "Changed.")})
    assert "Roe" in instructor.listed("Late")


def test_on_moodle_another_homework_that_is_added_later_displaces_nothing(instructor):
    instructor.grade({CY_IN_MOODLE: work("0073")}, MOODLE)
    instructor.enter("cy@example.org", written="3")
    other = {CY_IN_MOODLE.replace("hw", "03"): solved("03_staged_predict", "0073")}
    instructor.grade({CY_IN_MOODLE: work("0073")} | other)
    assert instructor.totals()["cy@example.org"] == "12"


def test_files_with_no_id_are_not_one_students(instructor):
    instructor.grade({"a.ipynb": work(""), "b.ipynb": work("", wrong=True)}, PLAIN)
    assert instructor.column("grades.csv", "student")[:2] == [
        "unknown: a.ipynb",
        "unknown: b.ipynb",
    ]


def test_a_name_on_its_owners_file_too_still_raises_doubt(instructor):
    instructor.grade({"José.ipynb": work("0075"), "José again.ipynb": work("0074")}, PLAIN)
    assert "suggests José" in instructor.listed("Held back")


def test_a_student_who_has_left_moodle_keeps_their_mark(instructor):
    instructor.grade({CY_IN_MOODLE: work("0073"), ANN_IN_MOODLE: work("0074")}, MOODLE)
    instructor.enter("cy@example.org", written="3")
    instructor.grade(None, "".join(row for row in MOODLE.splitlines(True) if "Cy" not in row))
    assert instructor.totals()["cy@example.org"] == "12"


def test_a_moved_folder_still_knows_its_roster(instructor, tmp_path):
    instructor.grade({CY: work("0073")}, CANVAS)
    (tmp_path / "sheet.csv").unlink()
    instructor.out = shutil.move(instructor.out, tmp_path / "elsewhere")
    assert exit_status(tmp_path / "download 1", instructor.out) == 0
    assert list(instructor.totals()) == ["501", "502", "503"]
