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

BATCH, MAX_EDITS = 500, 6_000
MAX_LINES = 1_500_000  # for one question: a second or two
MAX_SECONDS = 10  # the same, for code that waits


@dataclass(frozen=True, eq=False, kw_only=True)
class EditedQuestion(Question):
    """Each case is put to the answer as changed by the edit with the matching number."""

    edit_numbers: Sequence[int]

    def put_to(self, namespace: Mapping[str, Any]) -> list[Outcome]:
        answer, outcomes = namespace[self.name], list[Outcome]()
        known = list(itertools.islice(_edits_of(answer), max(self.edit_numbers) + 1))
        lines_left, deadline = MAX_LINES, time.monotonic() + MAX_SECONDS
        usual_lines: dict[int, int] = {}  # for each input, with no edit
        with silence():
            for number, inputs in zip(self.edit_numbers, self.cases, strict=True):
                if number >= len(known) or lines_left < 0 or time.monotonic() > deadline:
                    outcomes.append(Outcome(problem=InvalidAnswer("not tried", "")))
                    continue
                if id(inputs) not in usual_lines:
                    run(unedited := LineLimited(self.probe, MAX_LINES), answer, inputs)
                    usual_lines[id(inputs)] = unedited.lines
                function, source, edit = known[number]
                probe = LineLimited(self.probe, 4 * usual_lines[id(inputs)] + 2_000)
                try:
                    with rewritten(function, edit.applied_to(source)):
                        outcome = run(probe, answer, inputs)
                except SyntaxError:
                    outcome = Outcome(problem=InvalidAnswer("not Python", ""))
                outcomes.append(replace(outcome, edited=_hint(source, edit)))
                lines_left -= probe.lines
        return outcomes


def faulty_lines(ask: Ask, name: str, results: Results) -> str:
    """A hint that quotes where one edit makes the answer pass every trial, or "" if none does."""
    wrong = [trial for trial, _ in failures(results)]
    trials = wrong + [trial for trial, _ in results if trial not in wrong]

    def outcomes(numbers: Sequence[int], stage: list[Trial]) -> Iterator[tuple[int, Results]]:
        pairs = list(itertools.product(numbers, stage))
        cases, edit_numbers = [trial.inputs for _, trial in pairs], [n for n, _ in pairs]
        got = iter(ask(EditedQuestion(name, stage[0].probe, cases, edit_numbers=edit_numbers)))
        return ((number, [(trial, next(got)) for trial in stage]) for number in numbers)

    for first in range(0, MAX_EDITS, BATCH):
        tried = dict(outcomes(range(first, first + BATCH), trials[:1]))
        passing = _passing(tried)
        # Few edits get past the first trials, so those come in small stages.
        for stage in trials[1:3], trials[3:12], trials[12:]:
            passing = _passing(dict(outcomes(list(passing), stage))) if passing else {}
        if passing:
            return _likeliest(list(passing.values()))
        if not tried[first + BATCH - 1][0][1].edited:  # it ran out of edits, or of time
            break
    return ""


def source_of(function: FunctionType) -> str:
    """In the form that `edits` takes, or "" if the function is not one to edit."""
    try:
        (definition,) = ast.parse(textwrap.dedent(inspect.getsource(function))).body
    except (OSError, SyntaxError, ValueError):
        return ""
    # An `except` could swallow the error that stops an endless loop.
    catches = any(isinstance(node, ast.Try) for node in ast.walk(definition))
    if catches or function.__closure__ or not isinstance(definition, ast.FunctionDef):
        return ""
    if definition.name != function.__code__.co_name:  # a lambda, made by that function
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
    return f"{edit.action} would make your answer pass:\n    {line[:200]}"


def _passing(tried: dict[int, Results]) -> dict[int, str]:
    return {
        number: results[0][1].edited
        for number, results in tried.items()
        if all(trial.accepts(got) and not got.changed_input for trial, got in results)
    }


def _likeliest(hints: list[str]) -> str:
    """The first, and one on another line if there is one: two edits can have the same effect."""
    first_line = hints[0].partition("\n")[2]
    lines = (hint.partition("\n")[2] for hint in hints)
    other = next((line for line in lines if line != first_line), "")
    return (
        f"{hints[0]}\nSo would changing or moving this one instead:\n{other}" if other else hints[0]
    )
