"""What students' copies depend on, and the changes that would give those copies wrong marks."""

import ast
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from nbformat import NotebookNode

from gbteach.authoring.handout import SETUP, is_written_answer
from gbteach.authoring.verify import TRIAL_STUDENTS
from gbteach.checks import PRACTICE_SEED, Exercise, Function, Pencil
from gbteach.checks.pencil import solve
from gbteach.checks.running import silence
from gbteach.checks.values import listing, quoted
from gbteach.course import Assignment, current_course
from gbteach.grading.statements import parse
from gbteach.releases import fingerprint, same_questions
from gbteach.writing import digest_of

# Answers are compared in steps of this size. It is not round, so that few lie just between two.
ANSWER_STEP = np.pi / 100_000


def dependencies_of(source: NotebookNode, assignment: Assignment) -> dict[str, Any]:
    """In a form that the record of a release can keep."""
    code = [cell.source for cell in source.cells if cell.cell_type == "code"]
    return {
        "exercises": {exercise.name: _describe(exercise) for exercise in assignment.exercises},
        "answers": {exercise.name: _answers(exercise) for exercise in assignment.exercises},
        "written": [
            _describe_written(question, answer)
            for question, answer in pairwise(source.cells)
            if is_written_answer(answer)
        ],
        "data": {file: fingerprint(assignment.folder / file) for file in assignment.data},
        "helpers": [
            f"{node.module}.{alias.name}"
            for node in parse(next(filter(SETUP.search, code))).body
            if isinstance(node, ast.ImportFrom)
            and str(node.module).startswith(f"{current_course().checks_package}.")
            for alias in node.names
        ],
    }


def breaking_changes(before: dict[str, Any], now: dict[str, Any]) -> Iterator[str]:
    """A sentence for each. Both arguments come from `dependencies_of`."""
    for name, exercise in now["exercises"].items():
        if name in before["exercises"]:
            yield from _exercise_changes(name, before["exercises"][name], exercise)
        else:
            yield f"`{name}` is new or renamed, so the earlier handout has no such exercise."
    if not same_questions(before["written"], now["written"]):
        old, new = (quoted([q["title"] for q in each["written"]]) for each in (before, now))
        yield (
            "Written questions have been added, dropped, replaced or reordered. "
            f"The earlier handout has {old or 'none'}, and this one has {new or 'none'}."
        )
    for file, content in before["data"].items():
        if now["data"].get(file) != content:
            yield f"The data file {file} has changed, or is no longer in DATA_FILES."
    for helper in before["helpers"]:
        if helper not in now["helpers"]:
            yield f"The set-up cell no longer imports `{helper}`, which answers may use."


def earlier_handouts(record: dict[str, Any], now: dict[str, Any]) -> list[dict[str, Any]]:
    """Each earlier version of the handout, with the exercises that have changed since."""
    versions = [earlier["depends_on"] for earlier in record.get("earlier_handouts", [])]
    if _changed_exercises(record.get("depends_on", now), now):
        versions.append(record["depends_on"])
    return [{"depends_on": old, "changes": _changed_exercises(old, now)} for old in versions]


def _changed_exercises(before: dict[str, Any], now: dict[str, Any]) -> dict[str, str]:
    changes = {}
    for name, exercise in now["exercises"].items():
        alone = now | {"exercises": {name: exercise}, "written": before["written"]}
        if any(breaking_changes(before, alone)):
            changes[name] = "replaced"
        elif before.get("answers", {}).get(name) != now["answers"][name]:
            changes[name] = "corrected"
    return changes


def _answers(exercise: Exercise) -> str:
    """A digest of the right answers to many questions."""
    answers = []
    if isinstance(exercise, Function):
        with silence():
            answers = [trial.expected.parts for trial in exercise.further_trials(PRACTICE_SEED)]
    elif isinstance(exercise, Pencil):
        answers = [solve(exercise.reference, exercise.numbers(n)) for n in range(TRIAL_STUDENTS)]
    steps = [np.rint(parts[name] / ANSWER_STEP) for parts in answers for name in sorted(parts)]
    return digest_of(ascii([(part + 0.0).tolist() for part in steps]).encode())  # -0 becomes 0


def _describe(exercise: Exercise) -> dict[str, Any]:
    if isinstance(exercise, Function):
        with silence():
            trial = exercise.trials(PRACTICE_SEED)[0]
        return {"inputs": list(trial.inputs), "parts": list(trial.expected.parts)}
    if not isinstance(exercise, Pencil):
        return {}
    dealt = [exercise.numbers(student) for student in range(TRIAL_STUDENTS)]
    shown = "".join(listing(dict(sorted(numbers.items()))) for numbers in dealt)
    return {
        "parts": sorted(exercise.reference(**dealt[0])),
        "numbers": digest_of(shown.encode()),
        "decimals": exercise.decimals,
    }


def _describe_written(question: NotebookNode, answer: NotebookNode) -> dict[str, Any]:
    title, _, text = question.source.partition("\n")
    digest = digest_of((text or title).encode())
    return {"title": title.lstrip("# "), "text": digest, "cell": answer.get("id")}


def _exercise_changes(name: str, old: dict[str, Any], new: dict[str, Any]) -> Iterator[str]:
    if old.keys() != new.keys():
        yield f"`{name}` has changed between a code exercise and a pencil exercise."
        return
    for key in "inputs", "parts":
        if old.get(key) != new.get(key):
            yield f"`{name}` had the {key} {quoted(old[key])}, and now has {quoted(new[key])}."
    if old.get("decimals", 0) < new.get("decimals", 0):
        yield f"`{name}` now needs more than the {old['decimals']} decimals that it asked for."
    if old.get("numbers") != new.get("numbers"):
        yield (
            f"`{name}` gives students other numbers. They come from `deal`, which is drawn again "
            "until `reference` and all `mistakes` differ. A new mistake can go in "
            "`further_mistakes`."
        )
