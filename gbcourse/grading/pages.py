"""The HTML pages: feedback for each file, the class summary, and all written answers."""

import hashlib
import re
from collections import Counter
from dataclasses import dataclass
from statistics import mean
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape
from nbconvert.filters.highlight import Highlight2HTML
from pygments.formatters import HtmlFormatter

from gbcourse.checks import Assignment, assignments
from gbcourse.grading.results import Submission


@dataclass(frozen=True)
class ExerciseSummary:
    name: str
    statuses: Counter[str]
    mistakes: list[tuple[str, int, Submission]]  # label, how many made it, and one who did


def html_pages(submissions: list[Submission]) -> dict[str, bytes]:
    """Every page, by its path inside the output folder."""
    templates = Environment(
        loader=PackageLoader("gbcourse.grading"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    highlight = Highlight2HTML(pygments_lexer="python")
    templates.filters.update(
        feedback_path=feedback_path,
        with_code=_with_code,
        highlighted=lambda source: Markup(highlight(source)),
    )
    code_style = Markup(HtmlFormatter().get_style_defs(".highlight"))

    def render(template: str, **values: Any) -> bytes:
        # JSON and file names can hold lone surrogates, which UTF-8 cannot.
        return templates.get_template(template).render(values).encode(errors="backslashreplace")

    by_assignment = {
        name: group
        for name in assignments()
        if (group := [s for s in submissions if s.assignment == name])
    }
    homeworks = [_summary(assignments()[name], group) for name, group in by_assignment.items()]
    pages = {
        "summary.html": render("summary.html", homeworks=homeworks, submissions=submissions),
        "written.html": render("written.html", homeworks=homeworks),
    }
    for submission in submissions:
        pages[feedback_path(submission)] = render(
            "feedback.html",
            submission=submission,
            assignment=assignments().get(submission.assignment),
            code_style=code_style,
        )
    return pages


def feedback_path(submission: Submission) -> str:
    """A name that is recognisable, legal on every system, and different for every file."""
    readable = re.sub(r"[^\w-]+", "_", submission.file.replace(".ipynb", ""))
    short = readable.encode()[:120].decode(errors="ignore").strip("_")
    digest = hashlib.sha256(ascii(submission.file).encode()).hexdigest()[:8]
    return f"feedback/{short}-{digest}.html"


def _summary(assignment: Assignment, submissions: list[Submission]) -> dict[str, Any]:
    marked = [s for s in submissions if s.outcome.verdicts]
    scores = [s.score for s in marked if s.score is not None]
    return {
        "assignment": assignment,
        "submissions": submissions,
        "marked": len(marked),
        "mean": mean(scores) if scores else None,
        "exercises": [_exercise_summary(e.name, marked) for e in assignment.exercises],
    }


def _exercise_summary(name: str, marked: list[Submission]) -> ExerciseSummary:
    verdicts = [(s.outcome.verdicts[name], s) for s in marked]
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
