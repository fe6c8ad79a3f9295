"""Finding the faulty line, by trying small edits to the student's own code until one passes.

The edited code runs wherever the answer does, and only reports what it returns.
"""

import ast
import contextlib
import inspect
import itertools
import re
import textwrap
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from types import CodeType, FunctionType
from typing import Any

from gbteach.checks.running import Ask, Outcome, Question, run, silence
from gbteach.checks.trial import Results, Trial, failures
from gbteach.checks.values import InvalidAnswer
from gbteach.hints.edits import Edit, edits
from gbteach.hints.line_limit import LineLimited
from gbteach.hints.misplaced_names import own_functions

BATCHES, BATCH_SIZE = 4, 750
# The work on one question is counted in lines run, so that a slow computer gives the same hint.
BATCH_LINES, LINES_TO_COMPILE = 120_000, 100  # a batch takes about a quarter of a second
MAX_SECONDS = 5  # for code that waits
# An edit may only make up for a fault further up, so this never says that the line is wrong.
PLACE_TO_LOOK = (
    "\n\nA place to look is {}:\n    {}\n"
    "The mistake may be there, or in an earlier line that it depends on."
)


@dataclass(frozen=True, eq=False, kw_only=True)
class EditedQuestion(Question):
    """Each case is put to the answer as changed by the edit with the matching number."""

    edit_numbers: Sequence[int]
    max_lines: int

    def put_to(self, namespace: Mapping[str, Any]) -> list[Outcome]:
        answer, outcomes = namespace[self.name], list[Outcome]()
        known = list(itertools.islice(_edits_of(answer), max(self.edit_numbers) + 1))
        lines_left, deadline = self.max_lines, time.monotonic() + MAX_SECONDS
        usual_lines: dict[int, int] = {}  # for each input, with no edit
        with silence():
            for number, inputs in zip(self.edit_numbers, self.cases, strict=True):
                if number >= len(known) or lines_left < 0 or time.monotonic() > deadline:
                    outcomes.append(Outcome(problem=InvalidAnswer("not tried", "")))
                    continue
                if id(inputs) not in usual_lines:
                    run(unedited := LineLimited(self.probe), answer, inputs)
                    usual_lines[id(inputs)] = unedited.lines
                function, source, edit = known[number]
                probe = LineLimited(self.probe, 4 * usual_lines[id(inputs)] + 2_000)
                try:
                    with rewritten(function, edit.applied_to(source)):
                        outcome = run(probe, answer, inputs)
                except SyntaxError:
                    outcome = Outcome(problem=InvalidAnswer("not Python", ""))
                outcomes.append(replace(outcome, edited=_hint(source, edit)))
                lines_left -= probe.lines + LINES_TO_COMPILE
        return outcomes


def faulty_lines(ask: Ask, name: str, results: Results) -> str:
    """A paragraph that quotes where one edit makes the answer pass, or "" if none does."""
    wrong = [trial for trial, _ in failures(results)]
    trials = wrong + [trial for trial, _ in results if trial not in wrong]

    def attempt(numbers: Sequence[int], stage: list[Trial], lines: int) -> dict[int, Results]:
        cases = [trial.inputs for trial in stage] * len(numbers)
        each = [number for number in numbers for _ in stage]
        question = EditedQuestion(name, stage[0].probe, cases, edit_numbers=each, max_lines=lines)
        got = iter(ask(question))
        return {number: [(trial, next(got)) for trial in stage] for number in numbers}

    first = 0
    for _ in range(BATCHES):
        batch = attempt(range(first, first + BATCH_SIZE), trials[:1], BATCH_LINES)
        passing = _passing(batch)
        # Few edits get past the first trials, so those come in small stages.
        for stage in trials[1:3], trials[3:12], trials[12:]:
            passing = _passing(attempt(list(passing), stage, 2 * BATCH_LINES)) if passing else {}
        if passing:
            return passing[min(passing)]
        first += sum(bool(got.edited) for [(_, got)] in batch.values())  # the rest were not tried
    return ""


def source_of(function: FunctionType) -> str:
    """In the form that `edits` takes, or "" if the function is not one to edit."""
    try:
        source = plain_source(textwrap.dedent(inspect.getsource(function)))
    except (OSError, SyntaxError, ValueError):
        return ""
    # An `except` could swallow the error that stops an endless loop.
    if function.__closure__ or re.search(r"^ *try:$", source, re.MULTILINE):
        return ""
    # The source of a lambda may be that of the function which made it.
    return source if source.startswith(f"def {function.__code__.co_name}(") else ""


def plain_source(source: str) -> str:
    """The function that `source` begins with, without its decorators, docstring and comments."""
    definition = ast.parse(source).body[0]
    if not isinstance(definition, ast.FunctionDef):
        return ""
    definition.decorator_list = []
    if ast.get_docstring(definition):
        del definition.body[0]
    return ast.unparse(definition) if definition.body else ""


@contextlib.contextmanager
def rewritten(function: FunctionType, source: str) -> Iterator[None]:
    """Give `function` other code for a while, so that all who call it meet the change."""
    original, module = function.__code__, compile(source, "<edited>", "exec")
    function.__code__ = next(
        code
        for code in module.co_consts
        if isinstance(code, CodeType) and code.co_name == original.co_name
    )
    try:
        yield
    finally:
        function.__code__ = original


def _edits_of(answer: Callable[..., Any]) -> Iterator[tuple[FunctionType, str, Edit]]:
    """Taken from each function in turn, so that the likeliest edits of all come first."""
    sources = {function: source_of(function) for function in own_functions(answer)}
    attributes = re.findall(r"(self\.\w+) = ", "\n".join(sources.values()))
    each = [
        zip(itertools.repeat(function), itertools.repeat(source), edits(source, attributes))
        for function, source in sources.items()
        if source and function.__name__ != "__init__"
    ]
    return filter(None, itertools.chain.from_iterable(itertools.zip_longest(*each)))


def _hint(source: str, edit: Edit) -> str:
    line = source.split("\n")[edit.line].strip()
    return PLACE_TO_LOOK.format(edit.action, line[:200])


def _passing(tried: dict[int, Results]) -> dict[int, str]:
    return {
        number: results[0][1].edited
        for number, results in tried.items()
        if all(trial.accepts(got) and not got.changed_input for trial, got in results)
    }
