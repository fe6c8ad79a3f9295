"""The HTML pages: feedback for each file, the summary, the written answers, and the review."""

import re
from collections import Counter
from functools import cache
from statistics import mean
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from gbteach.course import assignments, short_name
from gbteach.gradebook.book import Gradebook
from gbteach.gradebook.feedback import Feedback, feedback_on, feedback_on_file
from gbteach.gradebook.notices import Notice
from gbteach.gradebook.review import Finding
from gbteach.grading.results import ADVICE_ON_HOLDS, Submission

LEXER, FORMATTER = PythonLexer(), HtmlFormatter()
CODE_STYLE = Markup(FORMATTER.get_style_defs(".highlight"))


@cache
def templates_of(package: str) -> Environment:
    templates = Environment(
        loader=PackageLoader(package),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(short_name=short_name, with_code=_with_code, highlighted=_highlighted)
    templates.globals.update(code_style=CODE_STYLE, advice=ADVICE_ON_HOLDS)
    return templates


def class_pages(
    book: Gradebook, findings: list[Finding], notices: list[Notice], uploads: dict[str, str]
) -> dict[str, bytes]:
    """The instructor's pages, by their paths inside the output folder."""
    homeworks = [_summary(book, name, notices) for name in book.homeworks]
    values = {"book": book, "homeworks": homeworks, "findings": findings, "uploads": uploads}
    return {name: _render(name, values) for name in ("summary.html", "written.html", "review.html")}


def feedback_pages(
    book: Gradebook, out_of: dict[str, float | None], guides: dict[str, list[tuple[float, str]]]
) -> dict[str, bytes]:
    """A page for each file. `out_of` and `guides` are by homework."""
    attempts, pages = book.by_page(), {}
    for file in book.submissions:
        if found := attempts.get(file.page):
            homework = file.submitted_for
            feedback = feedback_on(*found, out_of.get(homework), guides.get(homework, []))
        else:
            feedback = feedback_on_file(file)
        pages[file.page] = feedback_page(feedback)
    return pages


def feedback_page(feedback: Feedback) -> bytes:
    return _render("feedback.html", {"feedback": feedback, "submission": feedback.file})


def _render(template: str, values: dict[str, Any]) -> bytes:
    values |= {"titles": {name: assignment.title for name, assignment in assignments().items()}}
    page = templates_of("gbteach.gradebook").get_template(template).render(values)
    # JSON and file names can hold lone surrogates, which UTF-8 cannot.
    return page.encode(errors="backslashreplace")


def _summary(book: Gradebook, name: str, notices: list[Notice]) -> dict[str, Any]:
    results = book.students_of(name)
    scored = [s.counted for s in book.of(name) if s.counted.marks and s.counted.score is not None]
    marked = [attempt.files[-1] for attempt in scored]
    totals = [result.total for result in results if result.total is not None]
    exercises = dict.fromkeys(name for submission in marked for name in submission.points)
    return {
        "name": name,
        "results": results,
        "handed_in": sum(result.source.handed_in for result in results),
        "notices": [notice for notice in notices if notice.result.homework == name],
        "marked": marked,
        "mean": mean(attempt.score or 0 for attempt in scored) if marked else None,
        "totals": totals,
        "exercises": [_exercise_summary(name, marked) for name in exercises],
    }


def _exercise_summary(name: str, marked: list[Submission]) -> dict[str, Any]:
    """Each mistake comes with its label, how many made it, and one who did."""
    verdicts = [(s.outcome.marks[name].verdict, s) for s in marked if name in s.outcome.marks]
    failures = [(verdict.mistake, s) for verdict, s in verdicts if verdict.status == "failed"]
    made_by = dict(reversed(failures))
    counts = Counter(mistake for mistake, _ in failures)
    mistakes = [(mistake, count, made_by[mistake]) for mistake, count in counts.most_common()]
    statuses = Counter(verdict.status for verdict, _ in verdicts)
    return {"name": name, "statuses": statuses, "mistakes": mistakes}


@cache  # most cells are the same for the whole class
def _highlighted(source: str) -> Markup:
    return Markup(highlight(source, LEXER, FORMATTER))


def _with_code(text: str) -> Markup:
    """Escape `text`, and set what stands between backticks as code."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))
