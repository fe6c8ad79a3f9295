"""Each student's questions, with the right answers and the typical wrong ones."""

import hashlib
import itertools
import re
from dataclasses import dataclass

import numpy as np

from gbcourse.checks import Mistake, Pencil
from gbcourse.checks.catalogue import assignment
from gbcourse.checks.pencil import Numbers, Parts, solve
from gbcourse.course import CourseError
from gbcourse.gradebook.rosters import Student, plain_id
from gbcourse.grading.cells import blank_homework

# The homework's words, and the paper's.
ON_PAPER = r"Put (.*?) in place of the dots", r"Write \1 in the boxes"


@dataclass(frozen=True)
class Question:
    pencil: Pencil
    title: str
    text: str


@dataclass(frozen=True)
class Dealt:
    """A question with one student's numbers."""

    question: Question
    numbers: Numbers
    answer: Parts
    wrong: list[tuple[Mistake, Parts]]  # only the parts that each mistake changes


@dataclass(frozen=True)
class Paper:
    student: Student
    code: str  # printed on the paper and in the key
    dealt: list[Dealt]


def questions_of(homework: str) -> list[Question]:
    questions, cells = [], blank_homework(homework).cells
    for pencil in assignment(homework).exercises:
        if isinstance(pencil, Pencil):
            shown = next(n for n, c in enumerate(cells) if f'show("{pencil.name}")' in c.source)
            heading, _, text = cells[shown - 1].source.partition("\n")
            title = re.sub(r"^[#\d. ]+| \(.*", "", heading)
            questions.append(Question(pencil, title, re.sub(*ON_PAPER, text)))
    if not questions:
        raise CourseError(f"homework {homework} has no pencil exercise")
    return questions


def paper_for(student: Student, questions: list[Question], seed: str) -> Paper:
    """It depends on the seed and on this student alone, so enrolling another changes nothing."""
    secret = f"exam/{seed}/{plain_id(student.key)}"
    code = hashlib.sha256(secret.encode()).hexdigest()[:6].upper()
    return Paper(student, code, [_deal(question, student, secret) for question in questions])


def _deal(question: Question, student: Student, secret: str) -> Dealt:
    pencil = question.pencil
    ids = {"", student.key, *student.ids, *map(plain_id, student.ids)}
    at_home = [solve(pencil.reference, pencil.numbers(known)) for known in ids]
    for draw in itertools.count():
        numbers = pencil.numbers(f"{secret}/{draw}")
        answer = solve(pencil.reference, numbers)
        if all(_differing(pencil, earlier, answer) for earlier in at_home):
            break
    mistakes = (*pencil.mistakes, *pencil.further_mistakes)
    wrong = [(m, _differing(pencil, solve(m.variant, numbers), answer)) for m in mistakes]
    writable = [(m, p) for m, p in wrong if p and all(np.isfinite(v).all() for v in p.values())]
    return Dealt(question, numbers, answer, writable)


def _differing(pencil: Pencil, parts: Parts, answer: Parts) -> Parts:
    same = pencil.agreeing(parts, answer)
    return {part: value for part, value in parts.items() if part not in same}
