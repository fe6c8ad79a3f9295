"""grades.csv, with a row for each file, and gradebook.csv, with one for each student."""

from gbteach.gradebook.book import Gradebook
from gbteach.gradebook.student_results import Attempt, StudentResult
from gbteach.grading.results import Status, sum_if_marked
from gbteach.sheets import one_line, to_csv

COLUMNS = ["file", "student_id", "assignment", "status", "score", "max_score"]
MARKING = ["student", "name", "counts", "late", "written", "total", "max_total", "comment"]


def grades_csv(book: Gradebook) -> bytes:
    by_homework = sorted(book.submissions, key=lambda submission: submission.assignment)
    exercises = list(dict.fromkeys(name for file in by_homework for name in file.points))
    attempts = book.by_page()
    rows: list[list[object]] = [[*COLUMNS, *exercises, *MARKING]]
    for file in book.submissions:
        labels = [one_line(file.label), one_line(file.student_id), file.assignment, file.status]
        marking: list[object] = [file.owner, "", "no", *[None] * 5]
        points = file.points
        if (found := attempts.get(file.page)) and file is found[1].file:
            marking, points = _marking(*found), points | found[1].points
        scores = [sum_if_marked(points), file.max_score, *map(points.get, exercises)]
        rows.append([*labels, *scores, *marking])
    for result in book.results:
        if not result.counted.file:
            status = Status.IN_GROUP if result.group else Status.ABSENT
            labels = ["", "", result.homework, status, *[""] * (2 + len(exercises))]
            rows.append([*labels, *_marking(result, result.counted)])
    return to_csv(rows)


def gradebook_csv(book: Gradebook) -> bytes:
    homeworks = book.homeworks
    results = [result for homework in homeworks for result in book.students_of(homework)]
    names = {s.student.key: one_line(s.student.name) for s in results}
    totals = {(s.student.key, s.homework): s.total for s in results}
    rows = [[key, names[key], *(totals.get((key, h)) for h in homeworks)] for key in sorted(names)]
    return to_csv([["student", "name", *homeworks], *rows])


def _marking(result: StudentResult, attempt: Attempt) -> list[object]:
    student, counts = result.student, result.counts(attempt)
    total = result.total if counts == "yes" else None  # so that the column can be added up
    marks = [attempt.written, total, attempt.maximum, attempt.entry["comment"]]
    return [student.key, one_line(student.name), counts, "late" if attempt.late else "", *marks]
