"""Any sheet is a roster. These have the shapes that Blackboard and Brightspace document."""

import pytest
from handed_in import solved
from platforms import PLAIN, work

HOMEWORK_2 = "Homework 2 [Total Pts: 24 Score] |102"
BLACKBOARD = f"""\ufeff\
"Last Name","First Name","Username","Student ID","Last Access","Availability",\
"Total [Total Pts: up to 134 Score] |100","{HOMEWORK_2}","Homework 21 [Total Pts: 10 Score] |121",\
"Essay [Total Pts: 100 Letter] |103"
"Roe","Cy","cr3","0073","2027-05-03 09:00:00","Yes","9.00","Needs Grading","9.00","B"
"Lee","Ann","al1","","2027-05-03 09:00:00","Yes","","","",""
"Núñez","José","jn8","0075","2027-05-03 09:00:00","Yes","","In Progress","",""
"""
POINTS = "Homework 2 Points Grade <Numeric MaxPoints:6 Weight:10 Category:Work CategoryWeight:50>"
BRIGHTSPACE = f"""\
OrgDefinedId,Username,Last Name,First Name,Email,Tournament Points Grade <Numeric MaxPoints:5>,\
{POINTS},Calculated Final Grade Numerator,End-of-Line Indicator
#0073,#cr3,Roe,Cy,cy@example.org,4,,4,#
#0074,#al1,Lee,Ann,ann@example.org,5,,5,#
"""
CY = "Homework 2_cr3_attempt_2027-05-03-09-00-00_hw.ipynb"


def upload(instructor):
    return (instructor.out / "upload/sheet.csv").read_text(encoding="utf-8-sig").splitlines()


def test_blackboard_gets_its_own_column_scaled_and_nothing_that_could_undo_a_mark(instructor):
    options = "--id-column", "username", "--mark-column", "Homework 2"
    instructor.grade(
        {CY: work("0073"), CY.replace("hw.ipynb", "x.txt"): b"Receipt"}, BLACKBOARD, *options
    )
    instructor.enter("cr3", written="2")
    instructor.grade()
    assert upload(instructor) == [f'"Username","{HOMEWORK_2}"', '"cr3","22"']
    assert instructor.column("gradebook.csv", "name") == ["Lee Ann", "Roe Cy", "Núñez José"]

    instructor.grade(None, BLACKBOARD.replace('"Needs Grading"', '"20.00"'))  # the ID is remembered
    assert "Roe Cy" in instructor.listed("The sheet&#39;s mark stands")
    assert not (instructor.out / "upload/sheet.csv").exists()


def owners(instructor):
    return {row["file"]: row["student"] for row in instructor.rows("grades.csv") if row["file"]}


def test_blackboards_name_for_a_file_says_whose_it_is_whatever_id_is_typed(instructor):
    ann, stranger = CY.replace("2_cr3", "2_b_a_lee"), CY.replace("cr3", "zz9")
    files = {CY: work("jn8"), ann: work(""), stranger: work("jn8", "Other words.")}
    instructor.grade(files, BLACKBOARD.replace("al1", "a_lee"), "--id-column", "Username")
    assert owners(instructor) == {CY: "cr3", ann: "a_lee", stranger: "jn8"}
    assert "says zz9" in instructor.listed("Held back")
    assert "Lee Ann" in instructor.listed("No ID typed")
    assert "Lee Ann" not in instructor.listed("ID differs from the roster")


def test_a_list_without_user_names_still_goes_by_the_typed_id(instructor):
    instructor.grade({CY: work("0073")}, PLAIN)
    assert "Cy Roe" in instructor.listed("Still to mark")


def test_a_receipt_is_skipped_unless_it_is_all_that_came(instructor):
    receipt = CY.replace("_hw.ipynb", ".txt")
    alone = receipt.replace("cr3", "al1")
    files = {CY: work("0073"), receipt: b"Name: Cy Roe", alone: b"Submission Field: my answer"}
    instructor.grade(files, BLACKBOARD, "--id-column", "Username")
    assert owners(instructor) == {CY: "cr3", alone: "al1"}
    assert len(list((instructor.out / "feedback").iterdir())) == 2
    assert "Lee Ann" in instructor.listed("Held back")


def test_brightspaces_name_for_a_folder_says_whose_it_is(instructor):
    file = "31415-27182 - Cy Roe - May 3, 2027 900 AM/hw.ipynb"
    instructor.grade({file: work("")}, BRIGHTSPACE, "--id-column", "Username")
    assert owners(instructor) == {file: "cr3"}


@pytest.mark.parametrize("id_column, key", [("OrgDefinedId", "0073"), ("Username", "cr3")])
def test_brightspace_keeps_its_hashes_and_its_last_column(instructor, capsys, id_column, key):
    file = "31415-27182 - Cy Roe - May 3, 2027 900 AM - hw.ipynb"
    instructor.grade({file: work("73")}, BRIGHTSPACE, "--id-column", id_column)
    said = capsys.readouterr().out
    assert "again with --mark-column" in said and "columns take points: Tournament" in said
    instructor.enter(key, written="2")
    instructor.grade(None, None, "--mark-column", "homework 2")
    header = f"OrgDefinedId,Username,{POINTS},End-of-Line Indicator"
    assert upload(instructor) == [header, "#0073,#cr3,5.5,#"]


def test_any_other_sheet_comes_back_whole_with_each_homework_in_its_column(instructor, capsys):
    sheet = "SID;Name;Week 2;Week 3\n0073;Cy Roe;;\n0074;Ann Lee;5;\n"
    instructor.grade(
        {"a.ipynb": work("0073")}, sheet, "--id-column", "SID", "--mark-column", "Week 2"
    )
    instructor.enter("0073", written="1.5")
    instructor.grade(
        {"b.ipynb": solved("03_staged_predict", "0073")}, None, "--mark-column", "Week 3"
    )
    instructor.enter("0073", "03_staged_predict", written="3")
    instructor.grade()
    assert upload(instructor) == [
        "SID;Name;Week 2;Week 3",
        "0073;Cy Roe;10,5;12",
        "0074;Ann Lee;5;",
    ]
    assert 'in the column "Week 3", out of 12' in capsys.readouterr().out


@pytest.mark.parametrize(
    ("sheet", "options", "message"),
    [
        (BRIGHTSPACE, [], "name the column of IDs with --id-column"),
        (BLACKBOARD, [], "row 3: it has no ID under Student ID"),
        (BLACKBOARD, ["--id-column", "SID"], "--id-column must name one column"),
        (BLACKBOARD, ["--id-column", "Username", "--mark-column", "Homework"], "must name one"),
        (BLACKBOARD, ["--id-column", "Username", "--mark-column", "Essay"], "does not take points"),
        ("SID,Name\n0073,Cy\n", ["--id-column", "SID", "--mark-column", "SID"], "does not take"),
        ("id,Name\n0073,Cy\n", ["--mark-column", "id"], "does not take points"),
    ],
)
def test_a_column_that_is_missing_or_unfit_is_refused(instructor, capsys, sheet, options, message):
    instructor.grade({CY: work("0073")}, sheet, *options, status=1)
    assert message in capsys.readouterr().err
