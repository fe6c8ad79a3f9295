"""The page. It holds every answer from the start, so that none has to be waited for."""

from pathlib import Path
from typing import Any

import nbformat

from gbcourse.checks.guide import marking_guide
from gbcourse.gradebook.book import Gradebook
from gbcourse.gradebook.entries import DECIDED
from gbcourse.gradebook.pages import templates_of
from gbcourse.gradebook.standing import Attempt, Standing, written_points
from gbcourse.grading.cells import blank_homework
from gbcourse.marking.rendering import rendered


def screen(
    book: Gradebook, homework: str, homeworks: list[str], solutions: Path, nonce: str
) -> bytes:
    path = solutions / f"{homework}.ipynb"
    guide = marking_guide(nbformat.read(path, as_version=4)) if path.exists() else None
    # In the order of their tokens, since the alphabet would give names away.
    standings = [standing for standing in book.of(homework) if standing.handed_in]
    standings.sort(key=lambda standing: standing.attempts[-1].entry["attempt"])
    page = templates_of("gbcourse.marking").get_template("screen.html")
    return page.render(
        nonce=nonce,
        homework=homework,
        homeworks=homeworks,
        question=rendered(blank_homework(homework).question.source),
        guide=guide,
        rendered=rendered,
        written_points=written_points(homework),
        files=sum(bool(a.files) for s in book.standings for a in s.attempts)
        + sum(bool(entry["file"]) for entry in book.strays),
        students=[_student(standing) for standing in standings],
    ).encode(errors="backslashreplace")


def _student(standing: Standing) -> dict[str, Any]:
    return {
        "name": f"{standing.student.name} {standing.student.key}".strip(),
        "unordered": bool(standing.rivals),
        "attempts": [_attempt(attempt) for attempt in standing.attempts if attempt.files],
    }


def _attempt(attempt: Attempt) -> dict[str, Any]:
    file = attempt.files[-1]
    return {
        "token": attempt.entry["attempt"],
        "cells": {title: attempt.entry[title] for title in DECIDED},
        "file": file.label,
        "status": f"{'late; ' * attempt.late}{file.status}",
        "score": attempt.score,
        "maximum": attempt.maximum,
        "answer": rendered(file.written_answer),
        "elsewhere": rendered(file.other_text),
        "pictures": file.written_images,
    }
