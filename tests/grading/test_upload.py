"""What goes back to the platform."""

import csv
import io
import json

import mistune
import nbformat
import pytest
from handed_in import RATE_FORGOTTEN, answered, solved, zipped
from platforms import (
    ANN,
    ANN_IN_MOODLE,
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
GERMAN = (
    "ID,Vollständiger Name,Status,Gruppe,Bewertung,Bestwertung,Bewertung kann geändert werden,"
    "Zuletzt geändert (Abgabe),Zuletzt geändert (Bewertung),Feedback als Kommentar\n"
    'Teilnehmer/in4711,Cy Roe,Zur Bewertung abgegeben - 1 Tag zu spät,1,,"12,00",Ja,-,-,\n'
    'Teilnehmer/in4712,Ann Lee,Keine Abgabe,1,,"12,00",Ja,-,-,\n'
)


def cells(text, separator=","):
    return list(csv.reader(io.StringIO(text, newline=""), delimiter=separator))


def changes(instructor, before, name="sheet.csv"):
    after = cells((instructor.out / "upload" / name).read_bytes().decode("utf-8-sig"))
    pairs = zip(sum(cells(before), []), sum(after, []), strict=True)
    return [(old, new) for old, new in pairs if old != new]


def through_excel(text):
    """Semicolons, decimal commas, no leading zeros and a byte-order mark."""
    saved = io.StringIO()
    csv.writer(saved, delimiter=";").writerows(
        [c.lstrip("0").replace(".00", ",00") for c in row] for row in cells(text)
    )
    return saved.getvalue().encode("utf-8-sig")


def test_from_a_canvas_download_to_the_upload_with_the_real_grader(tmp_path):
    instructor = Instructor(tmp_path)
    # Cy's pencil answers are for the ID that he typed, which is not his.
    files = {CY: answered("0037", add_up_leaves=RATE_FORGOTTEN), ANN: answered("0074")}
    instructor.grade({"submissions.zip": zipped(files)}, CANVAS, name="2027 Grades.csv")
    assert changes(instructor, CANVAS, "2027 Grades.csv") == []
    instructor.enter("501", written="2.5", comment="Good.")
    instructor.grade()
    assert changes(instructor, CANVAS, "2027 Grades.csv") == [("", "9.5")]
    assert instructor.rows("upload/2027 Grades.csv")[2][COLUMN] == "9.5"
    assert "Lee" in instructor.listed("Held back")
    ((name, content),) = instructor.feedback().items()
    notebook = nbformat.reads(content.decode(), as_version=4)
    nbformat.validate(notebook)
    text = "\n".join(cell.source for cell in notebook.cells)
    assert name == CY
    assert all(part in text for part in ("9.5 of 12", "Good.", "unscaled", "(2.5 of 3)"))


def test_moodles_worksheet_gets_scaled_marks_and_keeps_its_comments(instructor):
    instructor.grade({CY_IN_MOODLE: work("0073"), ANN_IN_MOODLE: work("0074", wrong=True)}, MOODLE)
    instructor.enter("cy@example.org", written="2", comment="=1 < 2")
    instructor.enter("ann@example.org", written="2", comment="Fine.")
    instructor.grade()
    assert changes(instructor, MOODLE) == [
        ("", "91.67"),
        ("", "<p>=1 &lt; 2</p>"),
        ("", "75"),
        ("<p>See me.</p>", "<p>See me.</p><p>Fine.</p>"),
    ]
    assert sorted(instructor.feedback()) == [
        "Ann Lee_4712_assignsubmission_file/feedback.html",
        "Cy Roe_4711_assignsubmission_file/feedback.html",
    ]
    uploaded = (instructor.out / "upload/sheet.csv").read_bytes().decode()
    instructor.grade(None, uploaded)
    assert changes(instructor, uploaded) == []
    as_text = uploaded.replace("<p>", "").replace("</p>", " ").replace("&lt;", "<")
    instructor.grade(None, as_text)
    assert changes(instructor, as_text) == []
    instructor.enter("ann@example.org", comment="Better.")
    instructor.grade()
    assert changes(instructor, as_text)[0][1].replace(" <", "<") == "See me.<p>Better.</p>"
    instructor.enter("ann@example.org", comment="See")
    instructor.grade(None, uploaded)
    assert changes(instructor, uploaded)[0][1] == "<p>See me.</p><p>See</p>"


def test_a_worksheet_in_another_language_is_filled_in_its_own_way(instructor):
    instructor.grade({CY_IN_MOODLE: work("0073")}, GERMAN)
    instructor.enter("Cy Roe", written="1.5", comment="Schön")
    instructor.grade()
    assert changes(instructor, GERMAN) == [("", "10,5"), ("", "<p>Schön</p>")]
    assert "Cy Roe" in instructor.listed("Late")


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
    assert instructor.rows("upload/sheet.csv")[2]["Homework 2 (12)"] == "12"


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
    assert changes(uploaded, later) == []
    assert f"It has {cell}" in uploaded.listed("The sheet&#39;s mark stands")


def test_two_homeworks_never_share_a_column(uploaded, capsys):
    third = {"roecy_501_9100_hw.ipynb": solved(NEXT, "0073")}
    uploaded.grade(third, None, "--column", "12", status=1)
    assert "has the marks of 02_learning_rate" in capsys.readouterr().err
    uploaded.grade({CY: work("0073")}, None, "--column", "none")
    uploaded.grade(third, None, "--column", "12")
    uploaded.enter("501", NEXT, written="0")
    uploaded.grade()
    assert changes(uploaded, CANVAS) == [("", "9")]


def test_a_return_to_our_earlier_mark_stands_and_a_withdrawn_one_is_listed(uploaded):
    uploaded.enter("501", written="3")
    for cell in "12", "11":
        uploaded.grade(None, later := CANVAS.replace("A,4.00,,", f"A,4.00,{cell},"))
        assert changes(uploaded, later) == []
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
    assert changes(uploaded, later) == [("11.00", "12")]
    assert "From 11.00 to 12" in uploaded.listed("The upload changes a mark")
    uploaded.grade({"roecy_501_9050_hw.ipynb": work("0073", "Better.")})
    assert "501" not in uploaded.column("upload/sheet.csv", "ID")  # or 11 would come back


def test_an_old_export_does_not_erase_the_mark_of_a_student_who_hands_in_again(uploaded):
    uploaded.grade({"roecy_501_9050_hw.ipynb": work("0073", "Better.")})
    assert uploaded.column("upload/sheet.csv", "ID") == ["", "", "502", "503"]
    assert not list(uploaded.out.glob("upload/*.zip"))
    uploaded.grade({"roecy_501_9100_hw.ipynb": solved(NEXT, "0073")})
    uploaded.enter("501", NEXT, written="0")
    uploaded.grade()
    assert "fresh export" in uploaded.listed("Held back")
    uploaded.grade(None, CANVAS, name="fresh.csv")
    assert changes(uploaded, CANVAS, "fresh.csv") == [("", "9")]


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


def test_two_homeworks_on_canvas_share_the_newer_sheet(uploaded):
    uploaded.grade({"roecy_501_9100_hw.ipynb": solved(NEXT, "0073")}, CANVAS, name="newer.csv")
    uploaded.enter("501", NEXT, written="1")
    uploaded.grade()
    names = {path.name for path in (uploaded.out / "upload").iterdir()}
    assert names == {"newer.csv", "feedback.zip", "feedback-02.zip"}
    assert changes(uploaded, CANVAS, "newer.csv") == [("", "11"), ("", "10")]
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
    assert changes(instructor, MOODLE, "sheet-02.csv") == [("", "100")]
    assert changes(instructor, MOODLE.replace("471", "581")) == [("", "75")]
