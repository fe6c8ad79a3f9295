"""The marking screen's page. It holds every answer, so that moving between them is instant."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from gbteach.gradebook.book import Gradebook
from gbteach.gradebook.marking_file import DECIDED
from gbteach.gradebook.notices import NOT_ON_THE_ROSTER
from gbteach.gradebook.pages import templates_of
from gbteach.gradebook.student_results import Attempt, StudentResult, written_points
from gbteach.grading.cells import blank_homework, read_guides
from gbteach.grading.results import ADVICE_ON_HOLDS
from gbteach.marking.rendering import rendered


def screen(
    book: Gradebook, homework: str, homeworks: list[str], solutions: Path | None, nonce: str
) -> bytes:
    # In the order of their tokens, since the alphabet would give names away.
    results = [result for result in book.of(homework) if result.handed_in]
    results.sort(key=lambda result: result.attempts[-1].entry["attempt"])
    page = templates_of("gbteach.marking").get_template("screen.html")
    return page.render(
        nonce=nonce,
        homework=homework,
        homeworks=homeworks,
        questions=[question for question, _ in blank_homework(homework).written_questions],
        guides=read_guides(homework, solutions),
        rendered=rendered,
        written_points=written_points(homework),
        files=sum(bool(a.files) for s in book.results for a in s.attempts)
        + sum(bool(entry["file"]) for entry in book.unmatched_rows),
        students=[_student(result, homework in book.rosters) for result in results],
    ).encode(errors="backslashreplace")


def _student(result: StudentResult, has_roster: bool) -> dict[str, Any]:
    is_unknown = has_roster and result.student.row is None
    return {
        "name": f"{result.student.name} {result.student.key}".strip(),
        "question": result.why_choice_needed,
        "warning": f"This student is not on the roster. {NOT_ON_THE_ROSTER}" if is_unknown else "",
        "attempts": [_attempt(attempt) for attempt in result.attempts if attempt.files],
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
        "status": f"late; {file.status}" if attempt.late else file.status,
        "marks": {name: [mark.points, mark.worth] for name, mark in attempt.marks.items()},
        "held": held,
        "code": list(file.code_cells.items()) if held else [],
        "problems": [
            f"{p.detail} {ADVICE_ON_HOLDS.get(p.status, '')}" for p in file.problems if held
        ],
        "has_score": attempt.score is not None,
        "maximum": attempt.maximum,
        "answer": rendered(file.written_answer),
        "elsewhere": rendered(file.other_text),
        "pictures": file.written_images,
    }
