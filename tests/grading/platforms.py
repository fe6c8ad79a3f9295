"""Made-up classes on Canvas and Moodle, and the instructor's side of the routine."""

import csv
import io
import zipfile

from handed_in import HOMEWORK, answered, exit_status, hand_in

from gbcourse.checks import Verdict, assignments
from gbcourse.grading.results import Assessment, Mark

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz 2 (7),Homework 02 (12),HW 03 (13),Current Score
,,,,,,Manual Posting,,
    Points Possible,,,,,5.00,12.00,12.00,(read only)
"Roe, Cy",501,0073,cr3,A,4.00,,,80.00
"Lee, Ann",502,0074,al1,A,EX,,,
"Núñez, José",503,0075,jn8,B,,7.00,,0.00
"""
MOODLE = """\
Identifier,Full name,ID number,Email address,Status,Grade,Maximum grade,Grade can be changed,\
Last modified (submission),Last modified (grade),Feedback comments
Participant 4711,Cy Roe,0073,cy@example.org,Submitted for grading -  - ,,100.00,Yes,"Mon, 1 May",-,
Participant 4712,Ann Lee,0074,ann@example.org,Submitted for grading - 2 days late -  - ,,100.00,\
Yes,"Wed, 3 May",-,<p>See me.</p>
Participant 4713,José Núñez,0075,jn@example.org,No submission - Assignment is overdue by: 3 days,\
35.00,100.00,Yes,-,"Tue, 2 May",By hand
"""
PLAIN = "Name,Student ID\nCy Roe,0073\nAnn Lee,0074\nJosé Núñez,0075\n"

CY, ANN = "roecy_501_9001_02_learning_rate.ipynb", "leeann_LATE_502_9002_hw.ipynb"
CY_IN_MOODLE = "Cy Roe_4711_assignsubmission_file/hw.ipynb"
ANN_IN_MOODLE = "Ann Lee_4712_assignsubmission_file/hw.ipynb"


def work(student_id, written="An answer.", wrong=False):
    return answered(student_id, *["# wrong"] * wrong, written=written)


def mark_without_running(submission, *_):
    """Stands in for the examiner: 9 points, or 7 for work that says that it is wrong."""
    code = "\n".join(submission.code_cells.values())
    *right, last = assignments()[submission.assignment].exercises
    marks = {exercise.name: Mark(Verdict("passed"), exercise.points) for exercise in right}
    verdict = Verdict("failed", "slip", "A hint.") if "# wrong" in code else Verdict("passed")
    typed = code.partition("STUDENT_ID = ")[2].partition("\n")[0][1:-1]
    return Assessment(typed, marks | {last.name: Mark(verdict, last.points)})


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

    def feedback(self, name="feedback.zip"):
        with zipfile.ZipFile(self.out / "upload" / name) as archive:
            return {member: archive.read(member) for member in archive.namelist()}

    def listed(self, kind):
        """The summary's table under this heading."""
        summary = (self.out / "summary.html").read_text(encoding="utf-8")
        return summary.partition(f"<summary>{kind}: ")[2].partition("</details>")[0]
