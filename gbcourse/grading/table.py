"""grades.csv."""

import csv
import io

from gbcourse.grading.results import Submission

COLUMNS = ["file", "student_id", "assignment", "status", "score", "max_score"]
FORMULA_STARTS = ("=", "+", "-", "@")


def grades_csv(submissions: list[Submission]) -> bytes:
    by_homework = sorted(submissions, key=lambda submission: submission.assignment)
    exercises = list(dict.fromkeys(name for row in by_homework for name in row.points))
    text = io.StringIO()
    # Quoting all text keeps it in one cell where the spreadsheet also splits at `;` or tabs.
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(COLUMNS + exercises)
    for row in submissions:
        labels = [as_text(row.label), as_text(row.student_id), row.assignment, row.status]
        writer.writerow([*labels, row.score, row.max_score, *map(row.points.get, exercises)])
    # Without the byte-order mark, Excel garbles every non-ASCII name.
    return text.getvalue().encode("utf-8-sig")


def as_text(value: str) -> str:
    """Make student text one line that no spreadsheet takes for a formula."""
    line = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in value)
    return "'" + line if line.lstrip().startswith(FORMULA_STARTS) else line
