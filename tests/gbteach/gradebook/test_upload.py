"""What goes back to the platform."""

import csv
import io
import json

import mistune
import pytest
from handed_in import RATE_FORGOTTEN, answered, page_text, solved, zipped
from platforms import (
    ANN,
    CANVAS,
    CY,
    CY_IN_MOODLE,
    MOODLE,
    PLAIN,
    Instructor,
    rows_of,
    work,
)

COLUMN, NEXT = "Homework 02 (12)", "03_staged_predict"


def cells(text, separator=","):
    return list(csv.reader(io.StringIO(text, newline=""), delimiter=separator))


def through_excel(text):
    """Semicolons, decimal commas, no leading zeros and a byte-order mark."""
    saved = io.StringIO()
    csv.writer(saved, delimiter=";").writerows(
        [c.lstrip("0").replace(".00", ",00") for c in row] for row in cells(text.lstrip("\ufeff"))
    )
    return saved.getvalue().encode("utf-8-sig")


def test_from_a_canvas_download_to_the_upload_with_the_real_grader(tmp_path):
    import nbformat  # it takes seconds, which every mutant would pay

    instructor = Instructor(tmp_path)
    # Cy's pencil answers are for the ID that he typed, which is not his.
    files = {CY: answered("0037", add_up_leaves=RATE_FORGOTTEN), ANN: answered("0074")}
    instructor.grade({"submissions.zip": zipped(files)}, CANVAS, name="2027 Grades.csv")
    assert not (instructor.out / "upload").exists()
    instructor.enter("501", written="2.5", comment="Good.")
    instructor.grade()
    assert instructor.sent(COLUMN, "2027 Grades.csv") == {"Roe, Cy": "9.5"}
    assert "Lee" in instructor.listed("Still to mark")
    ((name, content),) = instructor.feedback().items()
    notebook = nbformat.reads(content.decode(), as_version=4)
    nbformat.validate(notebook)
    text = "\n".join(cell.source for cell in notebook.cells)
    assert name == CY
    assert all(part in text for part in ("9.5 of 12", "Good.", "leaves in full", "(2.5 of 3)"))
    assert "scaled to" not in text


def test_a_first_upload_lists_no_change_and_no_mark_that_stands(uploaded):
    assert not uploaded.listed("The upload changes a mark")
    assert not uploaded.listed("The sheet&#39;s mark stands")


def test_canvas_is_sent_only_our_column_and_the_rows_that_we_mark(instructor):
    with_notes = CANVAS.replace("Quiz 2 (7)", "Notes").replace("Current Score", "Midterm (9)")
    instructor.grade({CY: work("0073"), ANN: work("0074")}, with_notes)
    instructor.enter("501", written="2")
    instructor.grade()
    assert cells((instructor.out / "upload/sheet.csv").read_text(encoding="utf-8")) == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", COLUMN],
        ["    Points Possible", "", "", "", "", "12.00"],
        ["Roe, Cy", "501", "0073", "cr3", "A", "11"],
    ]


@pytest.mark.parametrize(
    ("roster", "file", "cy", "title"),
    [
        (CANVAS, CY, "501", COLUMN),
        (MOODLE, CY_IN_MOODLE, "cy@example.org", "Grade"),
        (PLAIN, "hw.ipynb", "0073", "02_learning_rate"),
    ],
    ids=["Canvas", "Moodle", "plain"],
)
def test_an_override_of_zero_counts_and_is_uploaded(instructor, roster, file, cy, title):
    instructor.grade({file: work("0073")}, roster)
    instructor.enter(cy, written="3", override="0")
    instructor.grade()
    assert instructor.totals()[cy] == "0"
    assert [cell for cell in instructor.sent(title).values() if cell] == ["0"]
    (told,) = instructor.told().values()
    assert "0 of 12" in told and "has set this total" in told


def test_an_anonymous_assignment_must_be_posted_first(instructor, capsys):
    hidden = CANVAS.replace("4.00,,", "4.00,N/A,").replace("EX,,", "EX,N/A,")
    instructor.grade({"anon_Ab3xZ_9001_hw.ipynb": work("0073")}, hidden.replace("7.00", "N/A"))
    instructor.enter("501", written="2")
    instructor.grade()
    assert "post it and export again" in capsys.readouterr().out
    assert not (instructor.out / "upload").exists()
    assert not instructor.listed("The upload changes a mark")
    instructor.grade(None, CANVAS)
    assert instructor.sent(COLUMN) == {"Roe, Cy": "11"}


def test_a_student_to_whom_it_is_not_assigned_is_sent_nothing(instructor):
    instructor.grade({CY: work("0073"), ANN: work("0074")}, CANVAS.replace("4.00,,", "4.00,N/A,"))
    instructor.enter("501", written="2")
    instructor.enter("502", written="2")
    instructor.grade()
    assert (instructor.sent(COLUMN), list(instructor.told())) == ({"Lee, Ann": "11"}, ["leeann"])
    assert "N/A" in instructor.listed("The platform takes no mark")


def test_a_scaled_mark_is_the_same_in_the_sheet_and_in_the_feedback(instructor, capsys):
    instructor.grade({CY: work("0073")}, CANVAS.replace("5.00,12.00", "5.00,20.00"))
    instructor.enter("501", written="2")
    instructor.grade()
    assert instructor.sent(COLUMN) == {"Roe, Cy": "18.33"}
    assert "scaled to its maximum of 20" in capsys.readouterr().out
    for text in instructor.told()["roecy"], page_text(instructor.out, "roecy"):
        assert "11 of 12" in text and "scaled to 18.33 of 20" in text


@pytest.mark.parametrize(
    ("roster", "file", "cy", "separator", "title", "mark"),
    [
        (CANVAS, CY, "501", ";", COLUMN, "10,5"),
        (MOODLE, CY_IN_MOODLE, "cy@example.org", ",", "Grade", "87.5"),
        (PLAIN, "hw.ipynb", "73", ";", "02_learning_rate", "10,5"),
    ],
    ids=["Canvas", "Moodle", "plain"],
)
def test_a_sheet_survives_excel(instructor, roster, file, cy, separator, title, mark):
    instructor.grade({file: work("0073")}, through_excel(roster))
    instructor.enter(cy, written="1.5")
    instructor.grade()
    assert mark in [row[title] for row in rows_of(instructor.out / "upload/sheet.csv", separator)]
    assert not instructor.listed("ID differs from the roster")


@pytest.mark.parametrize(
    ("roster", "message"),
    [
        (CANVAS.encode("cp1252"), "CSV UTF-8"),
        (f"My class\n{CANVAS}", "first row"),
        (CANVAS.replace(",502,", ",501,"), "row 5: the ID 501 is in an earlier row"),
        (CANVAS.replace(",502,", ",5.02E+02,"), "row 5: '5.02E+02' is no Canvas ID"),
        (PLAIN.replace("0074", "1.23457E+11"), "row 3: the ID 1.23457E+11 was saved as a number"),
        (PLAIN.replace("0074", ""), "row 3: it has no ID"),
        (PLAIN.replace("Ann Lee", "Lee, Ann"), "row 3: there are more cells"),
        ("Cy Roe,0073\n", "one column named id"),
        ("id,name\n", "no students"),
        (MOODLE.replace("100.00", "Fail Pass"), "grade type Point"),
        (CANVAS.replace("Student,ID", "ID,Student"), "the first columns"),
    ],
)
def test_an_unusable_roster_is_refused_with_its_cause(instructor, capsys, roster, message):
    instructor.grade({CY: work("0073")}, roster, status=1)
    assert message in capsys.readouterr().err
    assert not instructor.out.exists()


def test_a_plain_list_may_have_canvas_titles(instructor):
    instructor.grade({"hw.ipynb": work("ab1")}, "Student,ID,Section\nCy Roe,AB1,A\n")
    assert instructor.column("gradebook.csv", "name") == ["Cy Roe"]


def test_canvas_column_is_never_guessed_from_the_instructors_own_numbering(instructor, capsys):
    sheet = CANVAS.replace("Homework 02", "Homework 2")
    instructor.grade({CY: work("0073")}, sheet)
    assert "--column" in capsys.readouterr().out
    assert not (instructor.out / "upload").exists()
    instructor.grade(None, None, "--column", "99", status=1)
    assert "Homework 2 (12)" in capsys.readouterr().err
    instructor.grade(None, None, "--column", "Homework 2")
    instructor.enter("501", written="3")
    instructor.grade()
    assert instructor.sent("Homework 2 (12)") == {"Roe, Cy": "12"}


@pytest.fixture
def uploaded(instructor):
    instructor.grade({CY: work("0073")}, CANVAS)
    instructor.enter("501", written="2")
    instructor.grade()
    return instructor


@pytest.mark.parametrize("cell", ["EX", "6.00"])
def test_what_was_decided_on_the_platform_stands(uploaded, cell):
    later = CANVAS.replace("A,4.00,,", f"A,4.00,{cell},")
    uploaded.grade(None, later)
    uploaded.enter("501", written="1")
    uploaded.grade()
    assert (uploaded.sent(COLUMN), uploaded.told()) == ({}, {})
    assert f"It has {cell}" in uploaded.listed("The sheet&#39;s mark stands")


def test_a_mark_deleted_on_the_platform_is_not_sent_again(uploaded):
    uploaded.grade(None, CANVAS.replace("A,4.00,,", "A,4.00,11,"))
    for _ in range(2):
        uploaded.grade(None, CANVAS, name="later.csv")
        assert uploaded.sent(COLUMN, "later.csv") == {}
    assert "It has been emptied" in uploaded.listed("The sheet&#39;s mark stands")


def test_emptying_a_mark_that_stood_sends_ours(uploaded):
    for cell in "11", "6":
        uploaded.grade(None, CANVAS.replace("A,4.00,,", f"A,4.00,{cell},"))
    uploaded.grade(None, CANVAS, name="later.csv")
    assert uploaded.sent(COLUMN, "later.csv") == {"Roe, Cy": "11"}


def test_a_sheet_that_has_been_replaced_is_refused(uploaded, capsys):
    uploaded.grade(None, CANVAS.replace("A,4.00,,", "A,4.00,5,"), name="newer.csv")
    uploaded.grade(None, CANVAS, status=1)
    assert "a newer sheet since, newer.csv" in capsys.readouterr().err
    assert not list(uploaded.out.glob("upload/*.csv"))


def test_feedback_is_sent_again_only_if_it_has_changed_or_its_mark_has_not_arrived(uploaded):
    uploaded.grade(None, CANVAS, name="not uploaded yet.csv")
    assert list(uploaded.told()) == ["roecy"]
    uploaded.grade(None, CANVAS.replace("A,4.00,,", "A,4.00,11,"))
    assert uploaded.told() == {}
    assert list(uploaded.feedback("earlier/feedback.zip")) == [CY]
    uploaded.enter("501", comment="One more thing.")
    for _ in range(2):
        uploaded.grade()
        assert "One more thing." in uploaded.told()["roecy"]
        assert uploaded.sent(COLUMN) == {}


def test_each_homework_keeps_the_column_that_it_was_given(uploaded):
    uploaded.grade(None, CANVAS.replace("A,4.00,", "A,,"), "--column", "7")
    uploaded.grade({"roecy_501_9100_hw.ipynb": solved(NEXT, "0073")}, None, "--column", "12")
    assert uploaded.sent("Quiz 2 (7)", "sheet-02.csv") == {"Roe, Cy": "4.58"}


def test_two_homeworks_never_share_a_column(uploaded, capsys):
    third = {"roecy_501_9100_hw.ipynb": solved(NEXT, "0073")}
    uploaded.grade(third, None, "--column", "12", status=1)
    assert "has the marks of 02_learning_rate" in capsys.readouterr().err
    uploaded.grade({CY: work("0073")}, None, "--column", "none")
    uploaded.grade(third, None, "--column", "12")
    uploaded.enter("501", NEXT, written="0")
    uploaded.grade()
    assert uploaded.sent(COLUMN) == {"Roe, Cy": "9"}


def test_a_return_to_our_earlier_mark_stands_and_a_withdrawn_one_is_listed(uploaded):
    uploaded.enter("501", written="3")
    for cell in "12", "11":
        uploaded.grade(None, CANVAS.replace("A,4.00,,", f"A,4.00,{cell},"))
        assert uploaded.sent(COLUMN) == {}
    uploaded.enter("501", written="")
    uploaded.grade()
    assert "no longer gives a total" in uploaded.listed("The sheet&#39;s mark stands")


def test_a_file_given_to_another_student_sends_no_feedback_to_its_uploader(uploaded):
    uploaded.grade({"roecy_501_9009_ann.ipynb": work("0074", "Ann's answer.")})
    uploaded.enter("501", give_to="0074", written="1")
    uploaded.grade()
    assert uploaded.totals() == {"501": "11", "502": "10", "503": ""}
    assert list(uploaded.feedback()) == [CY]
    assert "Lee" in uploaded.listed("Feedback is not in the zip")


def test_a_new_mark_replaces_the_platforms_and_says_so(uploaded):
    later = CANVAS.replace("A,4.00,,", "A,4.00,11.00,")
    uploaded.enter("501", written="3")
    uploaded.grade()
    uploaded.grade(None, later)
    assert uploaded.sent(COLUMN) == {"Roe, Cy": "12"}
    assert "From 11.00 to 12" in uploaded.listed("The upload changes a mark")
    uploaded.grade({"roecy_501_9050_hw.ipynb": work("0073", "Better.")})
    assert uploaded.sent(COLUMN) == {}  # or 11 would come back


def test_a_mark_that_is_changed_and_changed_back_is_sent_again(uploaded):
    uploaded.grade(None, CANVAS.replace("A,4.00,,", "A,4.00,11.00,"))
    assert uploaded.sent(COLUMN) == {}
    for written, mark in ("3", "12"), ("2", "11.00"):  # the 12 may have been uploaded
        uploaded.enter("501", written=written)
        uploaded.grade()
        assert uploaded.sent(COLUMN) == {"Roe, Cy": mark}


def test_an_old_export_does_not_erase_the_mark_of_a_student_who_hands_in_again(uploaded):
    uploaded.grade({"roecy_501_9050_hw.ipynb": work("0073", "Better.")})
    assert not list(uploaded.out.glob("upload/*"))
    uploaded.grade({"roecy_501_9100_hw.ipynb": solved(NEXT, "0073")})
    uploaded.enter("501", NEXT, written="0")
    uploaded.grade()
    assert uploaded.sent("HW 03 (13)") == {"Roe, Cy": "9"}
    assert COLUMN not in uploaded.rows("upload/sheet.csv")[0]


def test_feedback_on_a_chosen_attempt_goes_under_the_name_of_the_current_one(uploaded):
    uploaded.grade({"roecy_501_9050_hw.ipynb": work("0073", "Worse.")})
    uploaded.enter("501", attempt=0, choose="x")
    uploaded.grade()
    assert b"An answer." in uploaded.feedback()["roecy_501_9050_hw.ipynb"]


def test_student_text_stays_text_in_a_feedback_notebook(instructor):
    markup = "```\r<script>x</script>\n\n![a](http://example.org/a.png)\u2028<b>"
    instructor.grade({CY: work("0073", markup)}, CANVAS)
    instructor.enter("501", written="0", comment=markup)
    instructor.grade()
    notebook = json.loads(instructor.feedback()[CY])
    page = "".join(mistune.html(cell["source"]) for cell in notebook["cells"])
    assert page.count("&lt;script&gt;") == 2
    assert not any(tag in page for tag in ("<script", "<img", "<b>"))


def test_two_homeworks_on_canvas_each_get_their_part_of_the_newer_sheet(uploaded):
    uploaded.grade({"roecy_501_9100_hw.ipynb": solved(NEXT, "0073")}, CANVAS, name="newer.csv")
    uploaded.enter("501", NEXT, written="1")
    uploaded.grade()
    names = {path.name for path in (uploaded.out / "upload").iterdir()}
    assert names == {"newer.csv", "newer-02.csv", "feedback.zip", "feedback-02.zip"}
    assert uploaded.sent(COLUMN, "newer-02.csv") == {"Roe, Cy": "11"}
    assert uploaded.sent("HW 03 (13)", "newer.csv") == {"Roe, Cy": "10"}
    assert list(uploaded.feedback()) == ["roecy_501_9100_hw.ipynb"]


def test_two_homeworks_on_moodle_are_joined_by_email(instructor):
    instructor.grade({CY_IN_MOODLE: work("0073")}, MOODLE)
    renumbered = {CY_IN_MOODLE.replace("471", "581"): solved(NEXT, "0073")}
    instructor.grade(renumbered, MOODLE.replace("471", "581"))
    instructor.enter("cy@example.org", written="3")
    instructor.enter("cy@example.org", NEXT, written="0")
    instructor.grade()
    rows = instructor.rows("gradebook.csv")
    assert [list(row.values())[1:] for row in rows] == [
        ["Ann Lee", "", ""],
        ["Cy Roe", "12", "9"],
        ["José Núñez", "", ""],
    ]
    assert instructor.sent("Grade", "sheet-02.csv") == {"Participant 4711": "100"}
    assert instructor.sent("Grade") == {"Participant 5811": "75"}
