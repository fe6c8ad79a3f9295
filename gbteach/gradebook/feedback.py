"""What a student is told about one file. The HTML page and Canvas's notebook both show this."""

import json
import string
import textwrap
from dataclasses import dataclass, field

from gbteach.course import assignments, short_name
from gbteach.gradebook.marking_file import OUTDATED
from gbteach.gradebook.student_results import Attempt, StudentResult, written_points
from gbteach.grading.results import ADVICE_ON_HOLDS, ExerciseResult, Problem, Status, Submission

FOR_THE_INSTRUCTOR = {Status.REPEATED_ID, Status.REPLACED, Status.MARK_CHANGED, *ADVICE_ON_HOLDS}
TICKS = string.ascii_uppercase


@dataclass(frozen=True)
class ExerciseFeedback:
    name: str
    status: str
    points: str = ""
    hint: str = ""
    example: str = ""


@dataclass
class Feedback:
    file: Submission
    problems: list[Problem]
    exercises: list[ExerciseFeedback]
    total: str = ""
    remarks: list[str] = field(default_factory=list)
    comment: str = ""
    written: str = "marked by your instructor"
    missed: list[str] = field(default_factory=list)  # the guide's points that were not ticked
    quotes_the_work: bool = True

    @property
    def has_written_question(self) -> bool:
        homework = self.file.assignment
        return bool(written_points(homework) if homework in assignments() else homework)


def feedback_on_file(file: Submission) -> Feedback:
    """For a file that is nobody's attempt."""
    problems = [problem for problem in file.problems if problem.status not in FOR_THE_INSTRUCTOR]
    return Feedback(file, problems, [_exercise(*pair) for pair in file.outcome.marks.items()])


def feedback_on(
    result: StudentResult, attempt: Attempt, out_of: float | None, guide: list[tuple[float, str]]
) -> Feedback:
    """`out_of` is the maximum on the platform, and `guide` has the written question's points."""
    feedback = feedback_on_file(attempt.files[-1])
    feedback.comment = attempt.entry["comment"]
    feedback.exercises = [
        _exercise(name, mark, attempt.decisions.get(name), attempt.override is not None)
        for name, mark in feedback.file.outcome.marks.items()
    ]
    if result.counts(attempt) == "no":
        feedback.remarks.append("Another attempt counts in place of this one.")
    elif (total := result.total) is None:
        feedback.remarks.append("There is no total yet: your instructor has more to mark.")
    else:
        feedback.total = f"{total:g} of {attempt.maximum:g}"
        if out_of and out_of != attempt.maximum:
            scaled = f"{result.scaled_to(out_of):g} of {out_of:g}"
            feedback.remarks.append(f"In the gradebook this is scaled to {scaled}.")
        if attempt.override is not None:
            feedback.remarks.append("Your instructor has set this total, in place of any below.")
        if result.student.is_group:
            feedback.remarks.append(
                "This is the mark of your group, unless you were given your own."
            )
    if attempt.late:
        feedback.remarks.append("It was handed in late.")
    if attempt.score is not None and attempt.marks:
        feedback.remarks.append(
            f"The exercises earned {attempt.score:g} of {feedback.file.max_score:g}. Your answers "
            "were run on other inputs than those in your notebook, and judged outside it."
        )
    if attempt.written is not None:
        feedback.written = f"{attempt.written:g} of {written_points(attempt.homework):g}"
        feedback.missed = _missed(attempt, guide)
    return feedback


def _exercise(
    name: str, mark: ExerciseResult, passes: bool | None = None, has_override: bool = False
) -> ExerciseFeedback:
    """`passes` is the instructor's decision on this exercise, if there is one."""
    verdict = mark.verdict
    if passes:
        points = f"{mark.worth:g} of {mark.worth:g}"
        return ExerciseFeedback(name, "passed", points, "Your instructor gave these points.")
    if passes is not None:
        hint = f"Your instructor refused these points. {verdict.hint}"
        return ExerciseFeedback(name, "failed", f"0 of {mark.worth:g}", hint, verdict.example)
    if mark.points is not None:
        points = f"{mark.points:g} of {mark.worth:g}"
        return ExerciseFeedback(name, verdict.status, points, verdict.hint, verdict.example)
    if has_override:
        return ExerciseFeedback(name, "included in your instructor's total")
    return ExerciseFeedback(name, "not marked yet", "", verdict.hint, verdict.example)


def _missed(attempt: Attempt, guide: list[tuple[float, str]]) -> list[str]:
    """Nothing if the points were typed in place of the ticks, or if there is no answer."""
    file, ticks = attempt.files[-1], attempt.entry["ticks"].upper()
    if attempt.entry["ticks"].startswith(OUTDATED):
        return []
    points = dict(zip(TICKS, guide, strict=False))
    ticked = sum(worth for letter, (worth, _) in points.items() if letter in ticks)
    if round(ticked, 6) != attempt.written or not (file.written_answer or file.written_images):
        return []
    return [text for letter, (_, text) in points.items() if letter not in ticks]


def feedback_notebook(feedback: Feedback) -> bytes:
    file = feedback.file
    cells = [f"# Feedback on homework {short_name(file.submitted_for)}"]
    cells.append(" ".join([f"**{feedback.total}** in all.", *feedback.remarks]))
    if feedback.comment:
        cells.append(f"## Your instructor's comment\n\n{_verbatim(feedback.comment)}")
    for problem in feedback.problems:
        cells.append(f"## {problem.status.capitalize()}\n\n{_verbatim(problem.detail)}")
    for exercise in feedback.exercises:
        points = f" ({exercise.points})" if exercise.points else ""
        said = _verbatim(f"{exercise.hint}\n\n{exercise.example}")
        cells.append(f"## `{exercise.name}`: {exercise.status}{points}\n\n{said}")
    if feedback.has_written_question:
        answer = file.written_answer if feedback.quotes_the_work else ""
        cells.append(f"## Written answer ({feedback.written})\n\n{_verbatim(answer)}")
    if feedback.missed:
        cells.append("\n- ".join(["Your answer did not earn these points:\n", *feedback.missed]))
    stored = [{"cell_type": "markdown", "metadata": {}, "source": cell.strip()} for cell in cells]
    notebook = {"cells": stored, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
    return json.dumps(notebook, indent=1).encode()


def _verbatim(text: str) -> str:
    """An indented block, in which Markdown and HTML stay text."""
    lines = (textwrap.fill(line, 88) for line in text.strip().splitlines())
    return textwrap.indent("\n".join(lines), "    ")
