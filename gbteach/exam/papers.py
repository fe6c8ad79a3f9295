"""Each student's questions, with the right answers and the typical wrong ones."""

import hashlib
import itertools
import re
from dataclasses import dataclass

import numpy as np

from gbteach.checks import Mistake, Pencil
from gbteach.checks.pencil import Numbers, Parts, solve
from gbteach.course import CourseError, assignments
from gbteach.gradebook.rosters import Student, plain_id
from gbteach.grading.cells import blank_homework

MOST_DRAWS = 100  # a class of thousands can use up a question's numbers
# The homework's words, and the paper's.
ON_PAPER = r"Put (.*?) in place of the dots", r"Write \1 in the boxes"


@dataclass(frozen=True)
class ExamQuestion:
    pencil: Pencil
    title: str
    text: str


@dataclass(frozen=True)
class PaperQuestion:
    """A question with one student's numbers."""

    question: ExamQuestion
    numbers: Numbers
    answer: Parts
    wrong: list[tuple[Mistake, Parts]]  # only the parts that each mistake changes


@dataclass(frozen=True)
class Paper:
    student: Student
    code: str  # printed on the paper and in the key
    dealt: list[PaperQuestion]


def questions_of(homework: str) -> list[ExamQuestion]:
    questions, cells = [], blank_homework(homework).cells
    for pencil in assignments()[homework].exercises:
        if isinstance(pencil, Pencil):
            shown = next(n for n, c in enumerate(cells) if f'show("{pencil.name}")' in c.source)
            heading, _, text = cells[shown - 1].source.partition("\n")
            # What the introduction says between its first and last paragraphs holds throughout.
            text = "\n\n".join([*cells[0].source.split("\n\n")[2:-1], text])
            title = re.sub(r"^[#\d. ]+| \(.*", "", heading)
            questions.append(ExamQuestion(pencil, title, re.sub(*ON_PAPER, text)))
    if not questions:
        raise CourseError(f"homework {homework} has no pencil exercise")
    return questions


def papers_for(students: list[Student], questions: list[ExamQuestion], seed: str) -> list[Paper]:
    papers, used = [], set[str]()
    for student in students:
        secret = f"exam/{seed}/{plain_id(student.key)}"
        code = hashlib.sha256(secret.encode()).hexdigest()[:6].upper()
        papers.append(
            Paper(student, code, [_with_new_numbers(q, student, secret, used) for q in questions])
        )
    return papers


def _with_new_numbers(
    question: ExamQuestion, student: Student, secret: str, used: set[str]
) -> PaperQuestion:
    """Numbers that no earlier paper has, with another answer than this student's homework."""
    pencil = question.pencil
    ids = {"", student.key, *student.ids, *map(plain_id, student.ids)}
    at_home = [solve(pencil.reference, pencil.numbers(known)) for known in ids]
    for draw in itertools.count():
        numbers = pencil.numbers(f"{secret}/{draw}")
        answer = solve(pencil.reference, numbers)
        is_new = repr(numbers) not in used or draw > MOST_DRAWS
        if is_new and all(_differing(pencil, earlier, answer) for earlier in at_home):
            break
    used.add(repr(numbers))
    mistakes = (*pencil.mistakes, *pencil.further_mistakes)
    wrong = [(m, _differing(pencil, solve(m.variant, numbers), answer)) for m in mistakes]
    writable = [(m, p) for m, p in wrong if p and all(np.isfinite(v).all() for v in p.values())]
    return PaperQuestion(question, numbers, answer, writable)


def _differing(pencil: Pencil, parts: Parts, answer: Parts) -> Parts:
    same = pencil.agreeing(parts, answer)
    return {part: value for part, value in parts.items() if part not in same}
