"""Calling a student's function and recording what happened, whatever it does.

In grading, this is the part of a check that runs in the student's process. It knows no answers.
"""

import contextlib
import copy
import os
import textwrap
import traceback
import warnings
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from gbteach.checks.values import InvalidAnswer, as_numbers

Inputs = dict[str, Any]
Probe = Callable[..., Any]

RESULT = "result"  # the name of an answer that has only one part
NOT_WRITTEN = "not written"
NOT_A_FUNCTION = "not a function"


@dataclass(frozen=True)
class Outcome:
    """The named numbers that a call gave, or the reason why it gave none."""

    parts: dict[str, np.ndarray] = field(default_factory=dict)
    problem: InvalidAnswer | None = None
    changed_input: str = ""
    edited: str = ""  # says where the code was changed, if it was


@dataclass(frozen=True, eq=False)
class Question:
    """What a check wants to know of a notebook: the outcome of `probe` on each case."""

    name: str
    probe: Probe
    cases: list[Inputs]
    expects_function: bool = True

    def put_to(self, namespace: Mapping[str, Any]) -> list[Outcome]:
        if self.name not in namespace:
            hint = (
                f"Nothing is called `{self.name}` yet. Run the cell that defines it, "
                "and keep that name."
            )
            return [Outcome(problem=InvalidAnswer(NOT_WRITTEN, hint))] * len(self.cases)
        answer = namespace[self.name]
        if self.expects_function and not callable(answer):
            hint = f"`{self.name}` is no longer a function. Has a variable taken its name?"
            return [Outcome(problem=InvalidAnswer(NOT_A_FUNCTION, hint))] * len(self.cases)
        with silence():
            return [run(self.probe, answer, inputs) for inputs in self.cases]


Ask = Callable[[Question], list[Outcome]]


def returned_value(function: Callable[..., Any], /, **inputs: Any) -> Any:
    """The default probe. Arguments go by position, so a student may rename them."""
    value = function(*inputs.values())
    if value is None:
        raise InvalidAnswer("returns None", "Your function gave back None. Is a `return` missing?")
    return value


def returned_parts(*names: str) -> Probe:
    """A probe for a function that returns several things."""

    def probe(function: Callable[..., Any], /, **inputs: Any) -> dict[str, Any]:
        values = returned_value(function, **inputs)
        if not isinstance(values, tuple | list) or len(values) != len(names):
            hint = f"Return {len(names)} things, in this order: {', '.join(names)}."
            raise InvalidAnswer("wrong form", hint)
        return dict(zip(names, values, strict=True))

    return probe


def run(probe: Probe, function: Callable[..., Any], inputs: Inputs) -> Outcome:
    """Try `function` on a copy of `inputs`."""
    copied = copy.deepcopy(inputs)
    try:
        value = probe(function, **copied)
        named = value if isinstance(value, dict) and value else {RESULT: value}
        parts = {str(name): as_numbers(part) for name, part in named.items()}
        changed = [name for name in inputs if not same_data(inputs[name], copied[name])]
    except InvalidAnswer as problem:
        return Outcome(problem=problem)
    except NotImplementedError:
        hint = "Write your code in place of the line `raise NotImplementedError`."
        return Outcome(problem=InvalidAnswer(NOT_WRITTEN, hint))
    except (Exception, SystemExit) as error:
        return Outcome(problem=_explain(error, function))
    return Outcome(parts, changed_input=changed[0] if changed else "")


@contextlib.contextmanager
def silence() -> Iterator[None]:
    """Drop prints and warnings. nbgrader takes anything on stderr for a failure."""
    with (
        open(os.devnull, "w", encoding="utf-8") as nowhere,
        contextlib.redirect_stdout(nowhere),
        contextlib.redirect_stderr(nowhere),
        warnings.catch_warnings(action="ignore"),
    ):
        yield


def _explain(error: BaseException, function: Callable[..., Any]) -> InvalidAnswer:
    """Name the error, and the last line of the student's own that led to it."""
    kind = type(error).__name__
    hint = f"Your code raised {kind}: {textwrap.shorten(str(error), 200)}"
    if isinstance(error, AttributeError) and error.name == "predict" and callable(error.obj):
        hint = "In the homework a model is a function: write `h(X)` for a lesson's `h.predict(X)`."
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        if frame.filename in _source_files(function) and frame.line:
            hint += f"\nThe line was: {frame.line[:200]}"
            break
    return InvalidAnswer(f"raises {kind}", hint)


def _source_files(function: Callable[..., Any]) -> set[str]:
    functions = vars(function).values() if isinstance(function, type) else [function]
    return {each.__code__.co_filename for each in functions if hasattr(each, "__code__")}


def same_data(before: Any, after: Any) -> bool:
    if isinstance(before, np.ndarray):
        return np.array_equal(before, after, equal_nan=before.dtype.kind == "f")
    if isinstance(before, list | tuple):
        return len(before) == len(after) and all(map(same_data, before, after))
    return not isinstance(before, int | float) or np.array_equal(before, after, equal_nan=True)
