"""Each student's questions, with the right answers and the typical wrong ones."""

import hashlib
import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from gbteach.authoring.new import shared_paragraphs
from gbteach.checks import Mistake, Pencil
from gbteach.checks.pencil import Numbers, Parts, solve
from gbteach.course import Assignment, CourseError, current_course
from gbteach.gradebook.rosters import Student, plain_id
from gbteach.grading.cells import Cell, blank_homework, read_guides
from gbteach.grading.guide import Guide
from gbteach.grading.written import question_title

MOST_DRAWS = 100  # a class of thousands can use up a question's numbers
SHOWN_NUMBERS = re.compile(r"""check\.(?:show|numbers)\(["'](\w+)""")
# The homework's words, and the paper's.
ON_PAPER = r"Put (.*?) in place of the dots", r"Write \1 in the boxes"


@dataclass(frozen=True)
class ExamQuestion:
    title: str
    text: str
    points: float
    pencil: Pencil | None = None
    guide: Guide | None = None  # for a written question


@dataclass(frozen=True)
class PaperQuestion:
    """A question with one student's numbers."""

    question: ExamQuestion
    numbers: Numbers = field(default_factory=dict)
    answer: Parts = field(default_factory=dict)
    wrong: Sequence[tuple[Mistake, Parts]] = ()  # only the parts that each mistake changes


@dataclass(frozen=True)
class Paper:
    student: Student
    code: str  # printed on the paper and in the key
    dealt: list[PaperQuestion]


def questions_of(assignment: Assignment, wanted: str = "") -> dict[str, ExamQuestion]:
    """The question named `wanted`; or else all, which for a homework means its pencil work."""
    cells = blank_homework(assignment.name).cells
    is_homework = current_course().owns(assignment.folder)
    pencils = {e.name: e for e in assignment.exercises if isinstance(e, Pencil)}
    guides, found = iter(read_guides(assignment.name)), {}
    texts: list[Cell] = []  # those of the present question
    for cell in cells[1:]:
        shown = SHOWN_NUMBERS.findall(cell.source) if cell.is_code else []
        for name in [str(cell.grade_id)] if cell.is_written_answer else shown:
            has_heading = bool(texts) and texts[0].source.startswith("#")
            title = question_title(texts[0]) if has_heading else ""
            shared = shared_paragraphs(cells[0].source) if is_homework else []
            text = "\n\n".join(each.source for each in texts)
            text = "\n\n".join([*shared, text.partition("\n")[2] if has_heading else text])
            if cell.is_written_answer:
                found[name] = ExamQuestion(title, text, cell.points, guide=next(guides, None))
            elif name in pencils and name not in found:
                text = re.sub(*ON_PAPER, text)
                found[name] = ExamQuestion(title, text, pencils[name].points, pencils[name])
        if cell.grade_id or cell.source.startswith("##") and not cell.is_code:
            texts = []
        texts += [] if cell.is_code or cell.grade_id else [cell]

    if wanted and wanted not in found:
        known = ", ".join(found) or "none"
        raise CourseError(f"{assignment.name} has no {wanted!r} for a paper. It has: {known}.")
    names = [wanted] if wanted else [name for name in found if name in pencils or not is_homework]
    if not names:
        raise CourseError(f"{assignment.name} has no pencil exercise or written question")
    if not all(found[name].pencil or found[name].guide for name in names):
        raise CourseError("A written question needs the course's solutions, which a wheel lacks.")
    return {f"{assignment.name}:{name}": found[name] for name in names}


def papers_for(students: list[Student], questions: list[ExamQuestion], seed: str) -> list[Paper]:
    papers, used = [], set[str]()
    for student in students:
        secret = f"exam/{seed}/{plain_id(student.key)}"
        code = hashlib.sha256(secret.encode()).hexdigest()[:6].upper()
        dealt = [_with_new_numbers(question, student, secret, used) for question in questions]
        papers.append(Paper(student, code, dealt))
    return papers


def _with_new_numbers(
    question: ExamQuestion, student: Student, secret: str, used: set[str]
) -> PaperQuestion:
    """Numbers that no earlier paper has, with another answer than this student's homework."""
    if not (pencil := question.pencil):
        return PaperQuestion(question)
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
