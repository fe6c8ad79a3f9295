"""Pencil exercises: each student has their own numbers, and types in the answers."""

import copy
import functools
import itertools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from gbteach.checks.dice import Dice, normalise_id
from gbteach.checks.exercise import Exercise, Mistake, Verdict
from gbteach.checks.running import NOT_WRITTEN, Ask, Question, run
from gbteach.checks.values import (
    InvalidAnswer,
    as_numbers,
    close,
    describe_shape,
    listing,
    quoted,
    show,
)
from gbteach.hints.line_limit import LineLimited
from gbteach.hints.patterns import Case, Symptom, argument_mixups, relation

Numbers = dict[str, Any]
Parts = dict[str, np.ndarray]

MAX_DRAWS = 5_000


@dataclass(frozen=True, kw_only=True, eq=False)
class Pencil(Exercise):
    """The answer is a dictionary of named parts, each a number or a list of numbers.

    `deal` draws the numbers, or returns None to draw again. The reference and each mistake take
    those numbers as keyword arguments and return the parts in the order they are worked out.
    `further_mistakes` take no part in dealing, so adding one changes nobody's numbers.
    `part_weights` says how an exam's key shares the points among the parts.
    """

    deal: Callable[[Dice], Numbers | None]
    further_mistakes: Sequence[Mistake] = ()
    decimals: int = 2
    part_weights: Mapping[str, float] | None = None

    @property
    def tolerance(self) -> float:
        """One unit in the last decimal asked for, so that rounding either way passes."""
        return 1.001 * 10.0**-self.decimals

    def numbers(self, student_id: object) -> Numbers:
        """This student's numbers. On them, the right answer and all the mistakes differ."""
        return copy.deepcopy(_deal(self, normalise_id(student_id)))

    def points_by_part(self, parts: list[str]) -> dict[str, float]:
        """Without weights, as evenly as half points allow. The later parts get what is left."""
        if weights := self.part_weights:
            if set(weights) != set(parts):
                raise ValueError(f"part_weights must have the keys {quoted(parts)}")
            return {part: self.points * weights[part] / sum(weights.values()) for part in parts}
        unit = 0.5 if self.points >= len(parts) / 2 else self.points / len(parts)
        each, extra = divmod(round(self.points / unit), len(parts))
        shares = [unit * (each + (n >= len(parts) - extra)) for n in range(len(parts) - 1)]
        return dict(zip(parts, [*shares, self.points - sum(shares)], strict=True))

    def judge(self, ask: Ask, student_id: str, seed: int) -> Verdict:
        numbers = self.numbers(student_id)
        expected = solve(self.reference, numbers)
        case = {"name": self.name, "parts": list(expected)}
        (got,) = ask(Question(self.name, _filled_in, [case], expects_function=False))
        if got.problem and got.problem.mistake == NOT_WRITTEN:
            return Verdict("not attempted", hint=got.problem.hint)
        if got.problem:
            return Verdict("failed", got.problem.mistake, got.problem.hint)

        given = {part: got.parts[part] for part in expected if part in got.parts}
        for part, value in given.items():
            if value.shape != expected[part].shape:
                hint = (
                    f'"{part}" should be {describe_shape(expected[part])}, but yours is '
                    f"{describe_shape(value)}. A number has no commas in it: 1234.5."
                )
                return Verdict("failed", "wrong shape", hint)

        right = self.agreeing(given, expected)
        if wrong := [part for part in given if part not in right]:
            return self._explain(given, wrong, numbers)
        if missing := [part for part in expected if part not in given]:
            hint = f"Right so far. Still to fill in: {quoted(missing)}."
            return Verdict("failed", "incomplete", hint)
        return Verdict("passed")

    def agreeing(self, given: Parts, other: Parts) -> list[str]:
        return [part for part in given if part in other and self._close(given[part], other[part])]

    def _close(self, one: np.ndarray, other: np.ndarray) -> bool:
        return close(one, other, atol=self.tolerance)

    def _explain(self, given: Parts, wrong: list[str], numbers: Numbers) -> Verdict:
        expected = solve(self.reference, numbers)
        where = f"Not right yet: {quoted(wrong)}."
        if len(self.agreeing(given, solve(self.reference, self.numbers("")))) == len(expected):
            hint = (
                "These are the answers for a blank STUDENT_ID. Your ID has other numbers: "
                "run the cell that shows them again."
            )
            return Verdict("failed", "numbers of a blank ID", hint)

        # Later parts build on earlier ones, so a mistake has to explain the first wrong part.
        explained = {
            mistake: self.agreeing(given, solve(mistake.variant, numbers))
            for mistake in (*self.mistakes, *self.further_mistakes)
        }
        if suspects := [mistake for mistake in explained if wrong[0] in explained[mistake]]:
            likeliest = max(suspects, key=lambda mistake: len(explained[mistake]))
            example = self._example(numbers, likeliest)
            return Verdict("failed", likeliest.label, f"{where} {likeliest.hint}", example)

        with np.errstate(all="ignore"):
            label, hint = self._describe(given, wrong, numbers)
        return Verdict("failed", label, f"{where} {hint}", self._example(numbers, None))

    def _describe(self, given: Parts, wrong: list[str], numbers: Numbers) -> Symptom:
        """What can be said of the first wrong part when no listed mistake gives it."""
        expected, part = solve(self.reference, numbers), wrong[0]
        got, right = given[part], expected[part]
        if close(got, right, atol=5 * self.tolerance):
            hint = f"You are close. Round only at the end, and keep {self.decimals} decimals."
            return Symptom("rounded too far", hint)
        for other in wrong[1:]:
            if self._close(got, expected[other]) and self._close(given[other], right):
                return Symptom("results swapped", f'You have swapped "{part}" and "{other}".')
        if found := relation(f'Your "{part}"', [Case(got, right, numbers)], self._close):
            return found
        by_name = LineLimited(lambda method, /, **changed: method(**changed))
        fitting = [
            symptom
            for symptom, changed in argument_mixups(numbers)
            if self.agreeing(given, run(by_name, self.reference, changed(numbers)).parts)
            == [*given]
        ]
        if len(fitting) == 1:
            return Symptom(fitting[0].label, f"You have worked as if {fitting[0].hint}.")

        places = np.flatnonzero(~np.isclose(got, right, rtol=0, atol=self.tolerance)) + 1
        if len(places) < right.size:
            hint = f'In "{part}", counting from 1, only these entries are wrong: {show(places)}.'
            return Symptom("some entries wrong", hint)
        hint = f'Try your method for "{part}" on the example below.'
        if len(wrong) == len(given) > 1:
            hint += " No part is right: have the numbers changed with a new STUDENT_ID?"
        return Symptom("wrong value", hint)

    def _example(self, own_numbers: Numbers, mistake: Mistake | None) -> str:
        """The same question on other numbers: the student's own would give the answer away."""
        own = solve(self.reference, own_numbers)
        for attempt in itertools.count():
            numbers = self.numbers(f"example {attempt}")
            expected = solve(self.reference, numbers)
            if len(self.agreeing(expected, own)) < len(own):
                break
        sections = {"With other numbers": numbers, "Expected": self._rounded(expected)}
        if mistake:
            sections["This mistake gives"] = self._rounded(solve(mistake.variant, numbers))
        return "\n".join(f"{title}:\n{listing(values)}" for title, values in sections.items())

    def _rounded(self, parts: Parts) -> Parts:
        return {part: value.round(self.decimals) for part, value in parts.items()}


def slip(
    method: Callable[..., Numbers], part: str, value: Callable[..., Any]
) -> Callable[..., Numbers]:
    """A mistake that agrees with `method` except in one part, which `value` works out instead."""
    return lambda **numbers: method(**numbers) | {part: value(**numbers)}


@functools.lru_cache(maxsize=256)
def _deal(pencil: Pencil, student_id: str) -> Numbers:
    dice = Dice(f"{pencil.name}/{student_id}")
    methods = [pencil.reference, *(mistake.variant for mistake in pencil.mistakes)]
    for _ in range(MAX_DRAWS):
        if (numbers := pencil.deal(dice)) is None:
            continue
        answers = [solve(method, numbers) for method in methods]
        if not any(
            all(close(one[part], other[part], atol=3 * pencil.tolerance) for part in one)
            for one, other in itertools.combinations(answers, 2)
        ):
            return numbers
    raise RuntimeError(f"No numbers for {pencil.name} tell all of its mistakes apart.")


def solve(method: Callable[..., Any], numbers: Numbers) -> Parts:
    with np.errstate(all="ignore"):  # a mistake may well divide by zero
        return {part: as_numbers(value) for part, value in method(**numbers).items()}


def _filled_in(answer: Any, /, name: str, parts: list[str]) -> Parts:
    """The probe of a pencil exercise: the parts that the student has filled in."""
    answer = {} if _is_blank(answer) else answer
    if not isinstance(answer, Mapping) or not set(answer) <= set(parts):
        hint = f"`{name}` should be a dictionary with the keys {quoted(parts)}."
        raise InvalidAnswer("wrong form", hint)
    given = {}
    for part in parts:
        if not _is_blank(answer.get(part)):
            try:
                given[part] = as_numbers(answer[part])
            except InvalidAnswer as problem:
                raise InvalidAnswer(problem.mistake, f'Look at "{part}". {problem.hint}') from None
    if not given:
        raise InvalidAnswer(NOT_WRITTEN, "Put your answers in place of the dots.")
    return given


def _is_blank(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return all(_is_blank(item) for item in value)
    return value is ... or value is None
