"""Made-up classes on Canvas and Moodle, and the instructor's side of the routine."""

import csv
import html
import io
import re
import zipfile

from handed_in import HOMEWORK, RATE_FORGOTTEN, answered, exit_status, hand_in

from gbteach.checks import Verdict
from gbteach.course import assignments
from gbteach.grading.results import ExerciseResult, NotebookResult, Problem, Status

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz 2 (7),Homework 02 (12),HW 03 (13),Current Score
,,,,,,Manual Posting,,
    Points Possible,,,,,5.00,12.00,12.00,(read only)
"Roe, Cy",501,0073,cr3,A,4.00,,,80.00
"Lee, Ann",502,0074,al1,A,EX,,,
"Núñez, José",503,0075,jn8,B,,7.00,,0.00
"""
# As Moodle 4.5 writes it: a byte-order mark, quotes round any space, and comments as plain text.
MOODLE = """\ufeff\
Identifier,"Full name","ID number","Email address",Status,Grade,"Maximum grade",\
"Grade can be changed","Last modified (submission)","Last modified (grade)","Feedback comments"
"Participant 4711","Cy Roe",0073,cy@example.org,"Submitted for grading -  - ",,100.00,Yes,\
"Monday, 3 May 2027, 9:00 AM",-,
"Participant 4712","Ann Lee",0074,ann@example.org,"Submitted for grading - 2 days late -  - ",,\
100.00,Yes,"Thursday, 6 May 2027, 9:00 AM",-,"See me.   "
"Participant 4713","José Núñez",0075,jn@example.org,\
"No submission - Assignment is overdue by: 3 days -  - ",35.00,100.00,Yes,-,\
"Tuesday, 4 May 2027, 9:00 AM","By hand   "
"""
PLAIN = "Name,Student ID\nCy Roe,0073\nAnn Lee,0074\nJosé Núñez,0075\n"

CY, ANN = "roecy_501_9001_02_learning_rate.ipynb", "leeann_LATE_502_9002_hw.ipynb"
CY_IN_MOODLE = "Cy Roe_4711_assignsubmission_file/hw.ipynb"
ANN_IN_MOODLE = "Ann Lee_4712_assignsubmission_file/hw.ipynb"


def work(student_id, written="An answer.", wrong=False, held=False):
    return answered(student_id, *["# wrong"] * wrong, *["# held"] * held, written=written)


def mark_without_running(submission, *_):
    """Stands in for the grader: 9 points, unless the work says that it is wrong or held."""
    code = "\n".join(submission.code_cells.values())
    *right, last = assignments()[submission.assignment].exercises
    marks = {
        exercise.name: ExerciseResult(Verdict("passed"), exercise.points) for exercise in right
    }
    is_wrong = "# wrong" in code or RATE_FORGOTTEN in code
    verdict = Verdict("failed", "slip", "A hint.") if is_wrong else Verdict("passed")
    problems = []
    if "# held" in code:
        verdict = Verdict("not marked", hint="No file my_tools.py.")
        problems.append(Problem(Status.FAILS_HERE, "It passed in the notebook."))
    typed = code.partition("STUDENT_ID = ")[2].partition("\n")[0][1:-1]
    return NotebookResult(
        typed, marks | {last.name: ExerciseResult(verdict, last.points)}, problems
    )


def rows_of(path, separator=","):
    text = path.read_bytes().decode("utf-8-sig")
    return list(csv.DictReader(io.StringIO(text, newline=""), delimiter=separator))


class Instructor:
    def __init__(self, folder):
        self.folder, self.out, self.runs = folder, folder / "marks", 0

    def grade(self, files=None, roster=None, *options, name="sheet.csv", status=0):
        """Grade a new download, or with no `files` the last one again."""
        if files:
            self.runs += 1
            hand_in(self.folder / f"download {self.runs}", files)
        if roster:
            content = roster if isinstance(roster, bytes) else roster.encode()
            options = [*options, "--roster", str(hand_in(self.folder, {name: content}) / name)]
        assert exit_status(self.folder / f"download {self.runs}", self.out, *options) == status

    def enter(self, student, homework=HOMEWORK, attempt=-1, **cells):
        """Edit marking.csv as a spreadsheet would."""
        rows = self.rows("marking.csv")
        theirs = [r for r in rows if (r["student"], r["assignment"]) == (student, homework)]
        theirs[attempt].update(cells)
        self.save(rows)

    def save(self, rows):
        with (self.out / "marking.csv").open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, list(dict.fromkeys(key for row in rows for key in row)))
            writer.writeheader()
            writer.writerows(rows)

    def rows(self, name):
        return rows_of(self.out / name)

    def column(self, name, title):
        return [row[title] for row in self.rows(name)]

    def totals(self, homework=HOMEWORK):
        return {row["student"]: row[homework] for row in self.rows("gradebook.csv")}

    def sent(self, title, name="sheet.csv"):
        """The upload's cells under `title`, by the student's name or Moodle's identifier."""
        rows = self.rows(f"upload/{name}") if (self.out / "upload" / name).exists() else []
        cells = {next(iter(row.values())): row[title] for row in rows}
        return {who: cell for who, cell in cells.items() if "Points Possible" not in who}

    def told(self):
        """The text of each file in feedback.zip, by its name up to a space or underscore."""
        files = self.feedback() if (self.out / "upload/feedback.zip").exists() else {}
        return {
            re.split("[ _]", name)[0]: html.unescape(re.sub(r"<[^>]*>", "", content.decode()))
            for name, content in files.items()
        }

    def feedback(self, name="feedback.zip"):
        with zipfile.ZipFile(self.out / "upload" / name) as archive:
            return {member: archive.read(member) for member in archive.namelist()}

    def listed(self, kind):
        """The summary's table under this heading."""
        summary = (self.out / "summary.html").read_text(encoding="utf-8")
        return summary.partition(f"<summary>{kind}: ")[2].partition("</details>")[0]
