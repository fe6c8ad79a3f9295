"""The page. It holds every answer from the start, so that none has to be waited for."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from gbteach.gradebook.book import Gradebook
from gbteach.gradebook.entries import DECIDED
from gbteach.gradebook.notices import NOT_ON_THE_ROSTER
from gbteach.gradebook.pages import templates_of
from gbteach.gradebook.standing import Attempt, Standing, written_points
from gbteach.grading.cells import blank_homework, read_guide
from gbteach.grading.results import GRADERS_SIDE
from gbteach.marking.rendering import rendered


def screen(
    book: Gradebook, homework: str, homeworks: list[str], solutions: Path, nonce: str
) -> bytes:
    # In the order of their tokens, since the alphabet would give names away.
    standings = [standing for standing in book.of(homework) if standing.handed_in]
    standings.sort(key=lambda standing: standing.attempts[-1].entry["attempt"])
    page = templates_of("gbteach.marking").get_template("screen.html")
    return page.render(
        nonce=nonce,
        homework=homework,
        homeworks=homeworks,
        question=rendered(blank_homework(homework).question.source),
        guide=read_guide(solutions, homework),
        rendered=rendered,
        written_points=written_points(homework),
        files=sum(bool(a.files) for s in book.standings for a in s.attempts)
        + sum(bool(entry["file"]) for entry in book.strays),
        students=[_student(standing, homework in book.rosters) for standing in standings],
    ).encode(errors="backslashreplace")


def _student(standing: Standing, has_roster: bool) -> dict[str, Any]:
    is_unknown = has_roster and standing.student.row is None
    return {
        "name": f"{standing.student.name} {standing.student.key}".strip(),
        "question": standing.question,
        "warning": f"This student is not on the roster. {NOT_ON_THE_ROSTER}" if is_unknown else "",
        "attempts": [_attempt(attempt) for attempt in standing.attempts if attempt.files],
    }


def _attempt(attempt: Attempt) -> dict[str, Any]:
    file = attempt.files[-1]
    held = [
        {"name": name, "shown": name in file.shown.passed, "here": asdict(mark.verdict)}
        for name, mark in attempt.marks.items()
        if mark.points is None or name in attempt.decisions
    ]
    return {
        "token": attempt.entry["attempt"],
        "cells": {title: attempt.entry[title] for title in DECIDED},
        "file": file.label,
        "status": f"{'late; ' * attempt.late}{file.status}",
        "marks": {name: [mark.points, mark.worth] for name, mark in attempt.marks.items()},
        "held": held,
        "code": list(file.code_cells.items()) if held else [],
        "problems": [f"{p.detail} {GRADERS_SIDE.get(p.status, '')}" for p in file.problems if held],
        "maximum": attempt.maximum,
        "answer": rendered(file.written_answer),
        "elsewhere": rendered(file.other_text),
        "pictures": file.written_images,
    }
