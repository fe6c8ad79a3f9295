"""The HTML pages: feedback for each file, the summary, the written answers, and the review."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cache
from statistics import mean
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from gbcourse.checks import assignments
from gbcourse.grading.results import Submission
from gbcourse.grading.review import Finding


@dataclass(frozen=True)
class ExerciseSummary:
    name: str
    statuses: Counter[str]
    mistakes: list[tuple[str, int, Submission]]  # label, how many made it, and one who did


def html_pages(submissions: list[Submission], findings: list[Finding]) -> dict[str, bytes]:
    """Every page, by its path inside the output folder."""
    templates = Environment(
        loader=PackageLoader("gbcourse.grading"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    lexer, formatter = PythonLexer(), HtmlFormatter()
    templates.filters.update(
        with_code=_with_code,
        highlighted=cache(lambda source: Markup(highlight(source, lexer, formatter))),
    )
    templates.globals.update(
        code_style=Markup(formatter.get_style_defs(".highlight")),
        titles={name: assignment.title for name, assignment in assignments().items()},
        findings=findings,
    )

    def render(template: str, **values: Any) -> bytes:
        # JSON and file names can hold lone surrogates, which UTF-8 cannot.
        return templates.get_template(template).render(values).encode(errors="backslashreplace")

    names = sorted({submission.assignment for submission in submissions} - {""})
    homeworks = [_summary([s for s in submissions if s.assignment == name]) for name in names]
    return {
        "summary.html": render("summary.html", homeworks=homeworks, submissions=submissions),
        "written.html": render("written.html", homeworks=homeworks),
        "review.html": render("review.html"),
        **{s.page: render("feedback.html", submission=s) for s in submissions},
    }


def _summary(submissions: list[Submission]) -> dict[str, Any]:
    marked = [s for s in submissions if s.score is not None and not s.replaced]
    exercises = dict.fromkeys(name for submission in marked for name in submission.points)
    return {
        "name": submissions[0].assignment,
        "submissions": submissions,
        "marked": marked,
        "mean": mean(s.score or 0 for s in marked) if marked else None,
        "exercises": [_exercise_summary(name, marked) for name in exercises],
    }


def _exercise_summary(name: str, marked: list[Submission]) -> ExerciseSummary:
    verdicts = [(s.outcome.marks[name].verdict, s) for s in marked if name in s.outcome.marks]
    failures = [(verdict.mistake, s) for verdict, s in verdicts if verdict.status == "failed"]
    made_by = dict(reversed(failures))
    counts = Counter(mistake for mistake, _ in failures)
    return ExerciseSummary(
        name,
        Counter(verdict.status for verdict, _ in verdicts),
        [(mistake, count, made_by[mistake]) for mistake, count in counts.most_common()],
    )


def _with_code(text: str) -> Markup:
    """Escape `text`, and set what stands between backticks as code."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))
