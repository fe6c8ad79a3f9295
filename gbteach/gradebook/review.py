"""Things for the instructor to look at, each with its evidence. None of them changes a mark."""

import ast
import contextlib
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from gbteach.course import assignments
from gbteach.grading.cells import blank_homework, read_solution
from gbteach.grading.results import Submission
from gbteach.grading.statements import UNPARSABLE, body_of, parse
from gbteach.grading.written import UNSPACED
from gbteach.releases import course_checks_used

# Anything shorter can be the same by chance, or because there is one natural way to put it.
LONG_ANSWER_WORDS = 12
LONG_FUNCTION_LINES = 7  # not counting those that were handed out
MARKER = re.compile(r"^.*### (?:BEGIN|END) SOLUTION.*|^\*\*Marking guide\*\*", re.MULTILINE)

Evidence = list[tuple[Submission | str, str]]  # whose it is, and their text


@dataclass(frozen=True)
class Finding:
    title: str
    evidence: Evidence


def review(submissions: list[Submission]) -> list[Finding]:
    findings: list[Finding] = []
    for submission in submissions:
        for name in submission.shown.passed:
            if submission.points.get(name) == 0:
                hint = submission.outcome.marks[name].verdict.hint
                evidence: Evidence = [(submission, f"{name}: passed"), ("The grader", hint)]
                findings.append(Finding(f"`{name}` passed in the notebook only", evidence))
    for name in assignments():
        if group := [submission for submission in submissions if submission.assignment == name]:
            findings += _same_answers(name, group)
            findings += _same_functions(name, group)
    for submission in submissions:
        texts = [*submission.code_cells.values(), submission.written_answer]
        if marked := next(filter(MARKER.search, texts), None):
            findings.append(Finding("Solution markers left in", [(submission, marked)]))
    return findings


def _same_answers(assignment: str, group: list[Submission]) -> Iterator[Finding]:
    model = {_words(text): text for text in _solutions(assignment, code=False) if _is_long(text)}
    alike: dict[str, Evidence] = defaultdict(list)
    for words, text in model.items():
        alike[words].append(("The course's answer", text))
    for submission in group:
        answer = submission.written_answer
        passages = [_words(text) for text in [answer, *answer.split("\n\n")] if _is_long(text)]
        whole = _words(answer)
        passages += [words for words in model if words in whole]
        for words in dict.fromkeys(passages):
            alike[words].append((submission, answer))
    by_authors = {
        tuple(who if isinstance(who, str) else who.page for who, _ in evidence): evidence
        for evidence in filter(_has_two_authors, alike.values())
    }
    for evidence in by_authors.values():
        yield Finding("The same written answer", evidence)


def _same_functions(assignment: str, group: list[Submission]) -> Iterator[Finding]:
    blank = blank_homework(assignment)
    handed_out = (cell.source for cell in blank.cells + blank.earlier_cells if cell.is_code)
    given = {line for source in handed_out for lines, _ in _functions(source) for line in lines}
    known = assignments()[assignment]
    files = [known.folder / "checks.py", *course_checks_used(known).values()]
    references = [file.read_text(encoding="utf-8-sig") for file in files]
    authors: list[tuple[Submission | str, list[str]]] = [
        ("The course's solution", _solutions(assignment, code=True)),
        ("The course's checks", references),
        *((submission, list(submission.code_cells.values())) for submission in group),
    ]
    alike: dict[tuple[str, ...], Evidence] = defaultdict(list)
    for author, sources in authors:
        for lines, text in dict(pair for source in sources for pair in _functions(source)).items():
            if sum(line not in given for line in lines) >= LONG_FUNCTION_LINES:
                alike[lines].append((author, text))
    for evidence in filter(_has_two_authors, alike.values()):
        yield Finding("The same function", evidence)


@lru_cache(maxsize=256)  # most cells are the same throughout a class
def _functions(source: str) -> list[tuple[tuple[str, ...], str]]:
    """Each function or class: its body's lines without comments or spacing, and its text."""
    found, typed_lines = [], source.split("\n")
    with contextlib.suppress(*UNPARSABLE):
        for node in parse(source).body:
            if isinstance(node, ast.FunctionDef | ast.ClassDef):
                lines = "\n".join(body_of(node)).splitlines()
                typed = typed_lines[node.lineno - 1 : node.end_lineno]
                found.append((tuple(filter(None, map(str.strip, lines))), "\n".join(typed)))
    return found


def _solutions(assignment: str, code: bool) -> list[str]:
    """The solution's code cells, or its model answer's paragraphs. A wheel has neither."""
    texts = [cell.source for cell in read_solution(assignment) if cell.is_code == code]
    return texts if code else "\n\n".join(filter(MARKER.search, texts)).split("\n\n")


def _has_two_authors(evidence: Evidence) -> bool:
    """One student's two attempts do not count, and nor does the course beside itself."""
    students = {who.owner for who, _ in evidence if not isinstance(who, str)}
    return len(students) + any(isinstance(who, str) for who, _ in evidence) > 1


def _is_long(text: str) -> bool:
    return len(re.findall(rf"[{UNSPACED}]{{2}}|[^\s{UNSPACED}]+", text)) >= LONG_ANSWER_WORDS


def _words(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.casefold()))
