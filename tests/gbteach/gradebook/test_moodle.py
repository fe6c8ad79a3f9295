"""Moodle's worksheets and downloads, in the shapes that version 4.5 gives them."""

import html
import re

import pytest
from handed_in import HOMEWORK, solved
from platforms import ANN_IN_MOODLE, CY_IN_MOODLE, MOODLE, work

CY, ANN, COMMENTS = "Participant 4711", "Participant 4712", "Feedback comments"
BOTH = {CY_IN_MOODLE: work("0073"), ANN_IN_MOODLE: work("0074", wrong=True)}
DATE = '"Monday, 3 May 2027, 9:00 AM"'
SUBMITTED = '"Submitted for grading -  - "'
TAIL = '"Last modified (submission)","Last modified (grade)","Feedback comments"'
GERMAN = (
    "ID,Vollständiger Name,Status,Gruppe,Bewertung,Bestwertung,Bewertung kann geändert werden,"
    "Zuletzt geändert (Abgabe),Zuletzt geändert (Bewertung),Feedback als Kommentar\n"
    'Teilnehmer/in4711,Cy Roe,Zur Bewertung abgegeben - 1 Tag zu spät,1,,"12,00",Ja,-,-,\n'
    'Teilnehmer/in4712,Ann Lee,Zur Bewertung abgegeben,1,,"12,00",Ja,-,-,\n'
    'Teilnehmer/in4713,Di Wu,Entwurf (nicht abgegeben),1,,"12,00",Ja,-,-,\n'
)
# The groups' numbers, 1 and 2, are also those of participants in the other group.
GROUPS = f"""\
Identifier,"Full name","Email address",Status,Group,Grade,"Maximum grade","Grade can be changed",\
{TAIL}
"Participant 2","Cy Roe",cy@example.org,{SUBMITTED},"Lee's lab - 1",,24.00,Yes,{DATE},-,
"Participant 3","Di Wu",di@example.org,{SUBMITTED},"Lee's lab - 1",,24.00,Yes,{DATE},-,
"Participant 1","Ann Lee",ann@example.org,{SUBMITTED},Roe_team,,24.00,Yes,{DATE},-,
"Participant 4","Jo Doe",jo@example.org,"No submission -  - ","Default group",,24.00,Yes,-,-,
"""
LAB, TEAM = "Lees lab - 1_1_assignsubmission_file/", "Roe team_2_assignsubmission_file/"
BY_GROUPS = {f"{LAB}hw.ipynb": work("cy", "The lab's."), f"{TEAM}hw.ipynb": work("ann", wrong=True)}


def exported(comment):
    """What Moodle puts in the worksheet for a comment that it was given as HTML."""
    return html.unescape(re.sub(r"<[^>]*>?", "", comment.replace("</p>", "   ")))


def with_cys(sheet, grade, comment):
    cells = f'{grade},100.00,Yes,{DATE},{DATE},"{comment}"'
    return sheet.replace(f",100.00,Yes,{DATE},-,", cells)


def mark_all(instructor, **cells):
    rows = instructor.rows("marking.csv")
    instructor.save([row | cells if row["file"] else row for row in rows])
    instructor.grade()


def test_it_is_sent_scaled_marks_and_comments_for_the_finished_alone(instructor, capsys):
    instructor.grade(BOTH, MOODLE)
    instructor.enter("cy@example.org", written="2", comment="=1 < 2")
    instructor.enter("ann@example.org", written="2", comment="Fine.")
    instructor.grade()
    assert instructor.sent("Grade") == {CY: "91.67", ANN: "75"}
    assert instructor.sent(COMMENTS) == {CY: "<p>=1 &lt; 2</p>", ANN: "<p>See me.</p><p>Fine.</p>"}
    assert sorted(instructor.feedback()) == [
        "Ann Lee_4712_assignsubmission_file/feedback.html",
        "Cy Roe_4711_assignsubmission_file/feedback.html",
    ]
    for text in capsys.readouterr().out, (instructor.out / "summary.html").read_text("utf-8"):
        assert "Upload the sheet first" in text and "tick the box" not in text


def test_with_no_comment_of_ours_the_comments_are_not_touched(instructor):
    instructor.grade(BOTH, MOODLE)
    mark_all(instructor, written="2")
    assert list(instructor.rows("upload/sheet.csv")[0])[-1] == "Last modified (grade)"
    assert instructor.sent("Grade") == {CY: "91.67", ANN: "75"}


def test_a_comment_survives_a_second_upload_from_a_fresh_sheet(instructor):
    instructor.grade(BOTH, MOODLE)
    instructor.enter("cy@example.org", written="2", comment="Stop when loss<best,   not after.\nOK")
    instructor.grade()
    comment = instructor.sent(COMMENTS)[CY]
    assert exported(comment) == "Stop when loss<best, not after.   OK   "

    instructor.grade(None, with_cys(MOODLE, "91.67", exported(comment)))
    assert instructor.sent(COMMENTS) == {}
    instructor.grade(None, with_cys(MOODLE, "91.67", f"If a<b   {exported(comment)}OK, see me.   "))
    assert instructor.sent(COMMENTS) == {}

    theirs = "<p>If a&lt;b</p><p>OK, see me.</p>"
    instructor.enter("cy@example.org", written="3")
    instructor.grade()
    assert instructor.sent(COMMENTS) == {CY: theirs + comment}


@pytest.mark.parametrize(("comment", "sent"), [("Better.", "<p>Better.</p>"), ("", "")])
def test_a_changed_comment_replaces_our_earlier_one(instructor, comment, sent):
    instructor.grade(BOTH, MOODLE)
    instructor.enter("cy@example.org", written="3", comment="Fine.")
    instructor.grade()
    instructor.grade(None, with_cys(MOODLE, "100.00", "Fine.   "))
    instructor.enter("cy@example.org", comment=comment)
    instructor.grade()
    assert (instructor.sent("Grade"), instructor.sent(COMMENTS)) == ({CY: "100.00"}, {CY: sent})


def test_a_worksheet_in_another_language_is_filled_in_its_own_way(instructor, capsys):
    draft = {"Di Wu_4713_assignsubmission_file/hw.ipynb": work("di")}
    instructor.grade(BOTH | draft, GERMAN)
    instructor.enter("Cy Roe", written="1.5", comment="Schön")
    instructor.grade()
    assert instructor.sent("Bewertung") == {"Teilnehmer/in4711": "10,5"}
    assert instructor.sent("Feedback als Kommentar") == {"Teilnehmer/in4711": "<p>Schön</p>"}
    assert "Cy Roe" in instructor.listed("Late")
    assert instructor.listed("Draft or withdrawn").startswith("1")
    assert "Entwurf" in instructor.listed("Draft or withdrawn")
    assert "tick the box" not in capsys.readouterr().out

    marked = '"10,50","12,00",Ja,-,"Montag, 3. Mai 2027, 09:00",Schön'
    instructor.enter("Cy Roe", written="3")
    instructor.grade(None, GERMAN.replace(',"12,00",Ja,-,-,', marked, 1))
    assert instructor.sent("Bewertung") == {"Teilnehmer/in4711": "12"}
    assert "tick the box" in capsys.readouterr().out


SHAPES = {
    "anonymous": (
        f'Identifier,Status,Grade,"Maximum grade","Grade can be changed",{TAIL}\n'
        f'"Participant 7",{SUBMITTED},,24.00,Yes,{DATE},-,\n'
        f'"Participant 8","Submitted for grading - 5 hours late -  - ",,24.00,Yes,{DATE},-,\n',
        "Participant_{}_assignsubmission_file/hw.ipynb",
    ),
    "workflow, namesakes, no folders": (
        'Identifier,"Full name","Email address",Status,Marker,Grade,"Maximum grade",'
        '"Marking workflow state","Grade can be changed","Last modified (submission)",'
        '"Online text","Last modified (grade)","Feedback comments"\n'
        '"Participant 7","Jo_e D\'Arc",a@example.org,"Submitted for grading - Not marked -  - ",'
        f',,24.00,"Not marked",Yes,{DATE},,-,\n'
        '"Participant 8","Jo_e D\'Arc",b@example.org,"Submitted for grading - 5 hours late - Not '
        f'marked -  - ",,,24.00,"Not marked",Yes,{DATE},,-,\n',
        "Jo e DArc_{}_assignsubmission_file_hw.ipynb",
    ),
    "own deadlines": (
        'Identifier,"Full name","Email address",Status,"Allow submissions from","Due date",'
        f'"Cut-off date",Grade,"Maximum grade","Grade can be changed",{TAIL}\n'
        '"Participant 7","伟 李",a@example.org,"Submitted for grading - Extension granted until: '
        f'Friday, 7 May 2027, 9:00 AM -  - ",,{DATE},,,24.00,Yes,{DATE},-,\n'
        '"Participant 8","芳 李",b@example.org,"Submitted for grading - 5 hours late -  - ",'
        f",{DATE},,,24.00,Yes,{DATE},-,\n",
        "李_{}_assignsubmission_file/hw.ipynb",
    ),
}


@pytest.mark.parametrize(("sheet", "path"), SHAPES.values(), ids=SHAPES)
def test_each_kind_of_worksheet_gets_each_students_own_mark(instructor, sheet, path):
    instructor.grade({path.format(7): work("a"), path.format(8): work("b", wrong=True)}, sheet)
    mark_all(instructor, written="3")
    assert instructor.sent("Grade") == {"Participant 7": "24", "Participant 8": "20"}
    assert instructor.column("grades.csv", "late") == ["", "late"]
    assert not instructor.listed("Draft or withdrawn")
    pages = {name.split("_")[1]: page for name, page in instructor.feedback().items()}
    assert b"24 of 24" in pages["7"] and b"20 of 24" in pages["8"]


@pytest.mark.parametrize("status", ["Draft (not submitted)", "No submission"])
def test_a_draft_or_withdrawn_work_is_pointed_out(instructor, status):
    instructor.grade({CY_IN_MOODLE: work("0073")}, MOODLE)
    assert not instructor.listed("Draft or withdrawn")
    instructor.grade(None, MOODLE.replace("Submitted for grading -  -", f"{status} -  -"))
    assert all(text in instructor.listed("Draft or withdrawn") for text in ("Cy Roe", status))


def test_a_locked_mark_is_listed_and_its_feedback_is_not_sent(instructor):
    instructor.grade(BOTH, MOODLE.replace("Yes", "No", 1))
    mark_all(instructor, written="2")
    assert (list(instructor.sent("Grade")), list(instructor.told())) == ([ANN], ["Ann"])
    assert "Cy Roe" in instructor.listed("The platform takes no mark")


def test_the_same_cells_uploaded_again_after_the_deadline_are_on_time(instructor):
    late = MOODLE.replace("grading -  - ", "grading - 1 day late -  - ")
    instructor.grade(BOTH, MOODLE)
    instructor.grade(BOTH, late)
    assert "Cy" not in instructor.listed("Late") and "Ann" in instructor.listed("Late")


def test_a_worksheet_from_before_a_file_came_does_not_make_it_on_time(instructor):
    instructor.grade(BOTH, MOODLE)
    later = {CY_IN_MOODLE: work("0073", "Later."), "José_4713_assignsubmission_file/a": work("75")}
    instructor.grade(later, MOODLE)
    instructor.grade(
        later, MOODLE.replace("By hand", "Late").replace(SUBMITTED, '"Sub - 1 day late"')
    )
    instructor.grade(later, re.sub('"(Submitted|No s)[^"]*"', '"Submitted - 2 days late"', MOODLE))
    assert "Cy" in instructor.listed("Late") and "José" in instructor.listed("Late")


def test_each_member_gets_the_groups_mark_and_only_the_group_its_feedback(instructor, capsys):
    instructor.grade(BY_GROUPS, GROUPS)
    mark_all(instructor, written="3", comment="Good.")
    assert "Students for 02_learning_rate: 4. Finished: 3." in capsys.readouterr().out
    totals = {"ann": "10", "cy": "12", "di": "12", "jo": ""}
    assert instructor.totals() == {f"{name}@example.org": totals[name] for name in totals}
    marks = {"Participant 2": "24", "Participant 3": "24", "Participant 1": "20"}
    assert instructor.sent("Grade") == marks
    assert set(instructor.sent(COMMENTS).values()) == {"<p>Good.</p>"}
    pages = {name.split("_")[1]: page for name, page in instructor.feedback().items()}
    assert {number: b"The lab" in page for number, page in pages.items()} == {"1": True, "2": False}
    assert b"mark of your group" in pages["1"]
    assert instructor.listed("Handed in nothing").startswith("1")
    assert not instructor.listed("Late") + instructor.listed("Not on the roster")


def test_a_members_own_mark_stands_and_sends_no_feedback_to_a_group(instructor):
    instructor.grade(BY_GROUPS | {"by email.ipynb": work("cy@example.org", "Alone.")}, GROUPS)
    instructor.enter("cy@example.org", choose="x", written="0")
    instructor.enter("di@example.org", override="6")
    instructor.enter("Lee's lab - 1", written="3")
    instructor.grade()
    assert instructor.sent("Grade") == {"Participant 2": "18", "Participant 3": "12"}
    assert instructor.told() == {}
    assert "Cy Roe" in instructor.listed("Feedback is not in the zip")


def test_a_member_can_have_a_comment_and_no_written_points_of_their_own(instructor):
    instructor.grade(BY_GROUPS, GROUPS)
    instructor.enter("Lee's lab - 1", written="3", comment="All.")
    instructor.enter("cy@example.org", comment="You.")
    instructor.enter("di@example.org", written="1")
    instructor.grade()
    assert instructor.sent(COMMENTS) == {"Participant 2": "<p>All.</p><p>You.</p>"}
    assert "give an override" in instructor.listed("Held back")


def test_a_marked_group_keeps_its_members(instructor):
    instructor.grade(BY_GROUPS, GROUPS)
    mark_all(instructor, written="3")
    before = instructor.totals()
    moved = GROUPS.replace('"Lee\'s lab - 1"', "Roe_team", 1).replace("Default group", "Roe_team")
    instructor.grade(None, moved)
    assert instructor.totals() == before
    assert all(name in instructor.listed("Has changed group") for name in ("Cy Roe", "Jo Doe"))
    assert list(instructor.told()) == ["Lee"]  # the other's would reach its new members


def test_a_group_that_is_not_marked_yet_takes_a_correction_of_its_members(instructor):
    instructor.grade(BY_GROUPS, GROUPS)
    instructor.grade(None, GROUPS.replace("Default group", "Roe_team"))
    mark_all(instructor, written="3")
    assert instructor.totals()["jo@example.org"] == "10"
    assert not instructor.listed("Has changed group")


def test_a_submission_that_is_not_in_the_download_is_no_absence(instructor):
    instructor.grade({CY_IN_MOODLE: work("0073")}, MOODLE)
    assert "not in your download" in instructor.listed("Held back").partition("Ann Lee")[2]
    assert instructor.listed("Handed in nothing").startswith("1")


def test_revealing_the_participants_forgets_nothing(instructor):
    anonymous = re.sub(r'(?m)^([^,]*),"[^"]*",[^,]*,[^,]*,', r"\1,", MOODLE)
    instructor.grade({"Participant_4711_assignsubmission_file/hw.ipynb": work("x")}, anonymous)
    instructor.enter(CY, written="2", comment="Fine.")
    instructor.enter("Participant 4713", override="0")
    instructor.grade()
    instructor.grade(None, with_cys(MOODLE, "95.00", "Fine.   "))
    assert instructor.totals()["jn@example.org"] == "0"
    assert "It has 95.00" in instructor.listed("The sheet&#39;s mark stands")
    instructor.enter("cy@example.org", comment="Better.")
    instructor.grade(None, with_cys(MOODLE, "91.67", "Fine.   "))
    assert instructor.sent(COMMENTS)[CY] == "<p>Better.</p>"


def test_groups_whose_folders_cannot_be_told_apart_get_no_mark(instructor):
    instructor.grade(BY_GROUPS, GROUPS.replace("Default group", "Roe team"))
    mark_all(instructor, written="3")
    assert list(instructor.sent("Grade")) == ["Participant 2", "Participant 3"]
    assert "Roe team" in instructor.listed("Not on the roster")


def test_a_groups_worksheet_that_comes_with_an_emailed_file_is_for_the_latest_homework(instructor):
    last_week = {f"{folder}3.ipynb": solved("03_staged_predict", folder) for folder in (LAB, TEAM)}
    instructor.grade(last_week, GROUPS.replace("Participant ", "Participant 9"))
    instructor.grade({f"{LAB}hw.ipynb": work("cy")}, GROUPS)
    instructor.enter("Lee's lab - 1", written="3")
    instructor.grade({"by email.ipynb": work("jo@example.org")}, GROUPS.replace("24.00", "48.00"))
    assert instructor.sent("Grade") == {"Participant 2": "48", "Participant 3": "48"}


def test_last_weeks_worksheet_is_refused_though_the_groups_are_the_same(instructor, capsys):
    instructor.grade(BY_GROUPS, GROUPS, "--homework", "3")
    instructor.grade(None, GROUPS, "--homework", "2")
    instructor.grade({f"{LAB}hw.ipynb": solved("03_staged_predict", "cy")}, GROUPS, status=1)
    assert f"the worksheet of {HOMEWORK}" in capsys.readouterr().err
