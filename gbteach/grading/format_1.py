"""Read an output folder of format 1, which says whose marks are whose only in its reports."""

import csv
import html
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from gbteach.checks import Verdict
from gbteach.course import assignments
from gbteach.grading.results import ExerciseResult, NotebookResult, Problem, Status, Submission
from gbteach.grading.written import PLACEHOLDER
from gbteach.sheets import escape_formula, one_line, unescape_formula

COLUMNS = ["file", "student_id", "assignment", "status", "score", "max_score"]
EXERCISE = (
    r'<h3><code>(\w+)</code>: ([\w ]+)\s*<span class="quiet">\(\d+ of (\d+)\)</span></h3>\s*'
    r'(?:<p class="typed">(.*?)</p>)?\s*(?:<pre>(.*?)</pre>)?'
)
ESSAY = r'<a class="quiet" [^>]*>([^<]*)</a></h3>\s*<p class="typed">([^<]*)</p>'
# "repeated ID" is left out, since it is worked out afresh.
STATUSES = {status.lower(): status for status in Status if status != Status.REPEATED_ID}


def read_format_1(out: Path, reports: list[str], results: Iterable[Any]) -> Iterator[Submission]:
    """Each file from its feedback page or, if that was moved away, from its row of grades.csv."""
    verdicts = (verdict for result in results for verdict in result.get("verdicts", {}).values())
    mistakes = {verdict["hint"]: verdict["mistake"] for verdict in verdicts}
    found = set()
    for path in (out / name for name in reports if name.startswith("feedback/")):
        if submission := _from_page(_read(path), mistakes):
            found.add(escape_formula(one_line(submission.file)))
            yield submission
    essays = {
        _text(file): _text(text) for file, text in re.findall(ESSAY, _read(out / "written.html"))
    }
    for row in csv.DictReader(_read(out / "grades.csv").splitlines()):
        if all(row.get(name) is not None for name in COLUMNS) and row["file"] not in found:
            submission = _from_row(row)
            submission.written_answer = essays.get(submission.file, "")
            yield submission


def is_same_work(old: Submission, new: Submission) -> bool:
    """Whether `new` is the file that `old` was read back from, as far as can be told."""

    def squeezed(*texts: str) -> str:
        return "".join("".join(texts).replace(PLACEHOLDER, "").split())

    code = squeezed(*new.code_cells.values())
    if old.code_cells:
        same_code = squeezed(*old.code_cells.values()) == code
    else:  # all that is left is the ID, which in that format had to be typed out
        same_code = not old.student_id or any(
            f"{c}{squeezed(old.student_id)}" in code for c in "='\""
        )
    same_essay = squeezed(old.written_answer) in squeezed(new.other_text, new.written_answer)
    return old.assignment == new.assignment and same_code and same_essay


def _from_page(page: str, mistakes: dict[str, str]) -> Submission | None:
    def first(pattern: str) -> str:
        return _text("".join(re.findall(pattern, page, re.DOTALL)[:1]))

    if not (file := first(r"<title>Feedback on (.*?)</title>")):
        return None
    outcome = NotebookResult(first(r'</h1>\s*<p class="quiet">(.*?)</p>').removesuffix(file)[:-3])
    for status, detail in re.findall(r"<p><strong>([\w ]+)\.</strong> (.*?)</p>", page, re.DOTALL):
        if status.lower() in STATUSES:
            outcome.problems.append(Problem(STATUSES[status.lower()], _text(detail)))
    for name, status, worth, hint, example in re.findall(EXERCISE, page, re.DOTALL):
        verdict = Verdict(status, mistakes.get(_text(hint), ""), _text(hint), _text(example))
        outcome.marks[name] = ExerciseResult(verdict, int(worth))
    by_title = {assignment.title: name for name, assignment in assignments().items()}
    cells = re.findall(r'<p class="quiet">Cell (\d+)</p>.*?<pre>(.*?)</pre>', page, re.DOTALL)
    return Submission(
        file,
        outcome,
        assignment=by_title.get(first(r"<h1>(.*?)</h1>"), ""),
        code_cells={int(number): _text(source) for number, source in cells},
        written_answer=first(r'instructor\)</span></h2>\s*<p class="typed">(.*?)</p>'),
        written_images=[_text(source) for source in re.findall(r'<img src="(.*?)"', page)],
    )


def _from_row(row: dict[str, str]) -> Submission:
    statuses = [STATUSES.get(status.lower()) for status in row["status"].split("; ")]
    problems = [Problem(s, "See its earlier page.") for s in statuses if s and s != Status.GRADED]
    file, student_id = unescape_formula(row["file"]), unescape_formula(row["student_id"])
    outcome = NotebookResult(student_id, problems=problems)
    homework = assignments().get(row["assignment"])
    for exercise in homework.exercises if homework else ():
        if points := row.get(exercise.name):
            verdict = Verdict("passed" if points == str(exercise.points) else "failed")
            outcome.marks[exercise.name] = ExerciseResult(verdict, exercise.points)
    return Submission(file, outcome, assignment=row["assignment"])


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8-sig", errors="replace") if path.exists() else ""


def _text(markup: str) -> str:
    return html.unescape(re.sub(r"<[^>]*>", "", re.sub(r"</?code>", "`", markup)))
