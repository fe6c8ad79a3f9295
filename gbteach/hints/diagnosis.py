"""What can be said of a wrong function that behaves like none of the listed mistakes."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from gbteach.checks.exercise import Mistake
from gbteach.checks.running import RESULT, run
from gbteach.checks.trial import Results, Trial, failures
from gbteach.checks.values import quoted
from gbteach.hints.line_limit import LineLimited
from gbteach.hints.patterns import (
    PARTIAL_LABELS,
    Case,
    Change,
    Symptom,
    argument_mixups,
    input_properties,
    relation,
)


def behaviour(results: Results, mistakes: Sequence[Mistake]) -> Symptom | None:
    """A description that holds on every trial. `results` begins with a failure."""
    names = results[0][0].expected.parts.keys()
    if any(not names == got.parts.keys() == t.expected.parts.keys() for t, got in results):
        return None
    return next(filter(None, _descriptions(results, mistakes)), None)


def right_parts(results: Results) -> Symptom | None:
    """Of an answer in several parts, those that are never wrong."""
    right = [
        name
        for name in results[0][0].expected.parts
        if all(_has_right(name, trial, got.parts) for trial, got in results)
    ]
    wrong = [name for name in results[0][0].expected.parts if name not in right]
    hint = f"Always right: {quoted(right)}. Look at how you work out {quoted(wrong)}."
    return Symptom("one part wrong", hint) if right else None


def troublesome_inputs(results: Results) -> Symptom | None:
    """A property of the inputs that all the failures share, and that is rare in other trials."""
    found = {
        trial: list(input_properties(trial.inputs)) + _answer_properties(trial)
        for trial, _ in results
    }
    wrong = [trial for trial, _ in failures(results)]
    counts = {
        trait: sum(trait in each for each in found.values())
        for trait in found[wrong[0]]
        if all(trait in found[trial] for trial in wrong)
    }
    for trait in sorted(counts, key=counts.__getitem__):
        chance = np.prod([(counts[trait] - i) / (len(results) - i) for i in range(len(wrong))])
        is_rare = counts[trait] <= max(len(wrong), len(results) / 2)
        if is_rare and chance < (0.02 if counts[trait] == len(wrong) else 1e-4):
            return Symptom("special case", f"On our inputs, yours goes wrong only when {trait}.")
    return None


def _descriptions(results: Results, mistakes: Sequence[Mistake]) -> Iterator[Symptom | None]:
    trial, first = results[0]
    if all(trial.agree(got, first) for _, got in results):
        yield Symptom("constant answer", "You give the same answer whatever the arguments.")
    for one, other in itertools.combinations(first.parts, 2):
        if all(
            _has_right(one, t, {one: got.parts[other]})
            and _has_right(other, t, {other: got.parts[one]})
            for t, got in results
        ):
            yield Symptom("results swapped", f'You have swapped "{one}" and "{other}".')

    def behaves_like(answer: Callable[..., Any], change: Change = dict) -> bool:
        return all(
            t.agree(got, run(LineLimited(t.probe), answer, change(t.inputs))) for t, got in results
        )

    relations = []
    for name in first.parts:
        cases = [Case(got.parts[name], t.expected.parts[name], t.inputs) for t, got in results]
        cases.sort(key=lambda case: trial.close(case.got, case.right))
        if not trial.close(cases[0].got, cases[0].right):
            subject = "Your answer" if len(first.parts) == 1 else f'Your "{name}"'
            relations.append(relation(subject, cases, trial.close))
    yield from (found for found in relations if found and found.label not in PARTIAL_LABELS)
    fitting = [
        symptom
        for symptom, change in argument_mixups(trial.inputs)
        if behaves_like(trial.reference, change)
    ]
    if len({symptom.label for symptom in fitting}) == 1:  # or it could be either argument
        yield Symptom(fitting[0].label, f"Yours works as if {fitting[0].hint}.")

    # The mistakes' own hints may say that all else is right, so a pair is named by its labels.
    for a, b in itertools.combinations(mistakes, 2):
        if (both := _combined(a.variant, b.variant)) and behaves_like(both):
            yield Symptom("two mistakes", f"There are two mistakes: {a.label}, and {b.label}.")
    yield from relations


def _combined(one: Callable[..., Any], other: Callable[..., Any]) -> Callable[..., Any] | None:
    """Two mistakes at once, if they are switches of the same function."""
    if isinstance(one, partial) and isinstance(other, partial) and one.func is other.func:
        return partial(one, **other.keywords)
    return None


def _has_right(name: str, trial: Trial, parts: dict[str, np.ndarray]) -> bool:
    right = trial.expected.parts
    return name in parts and name in right and trial.close(parts[name], right[name])


def _answer_properties(trial: Trial) -> list[str]:
    right = trial.expected.parts.get(RESULT, np.array([]))
    special = {"holds NaN": np.isnan(right).any()}
    if right.ndim == 0:
        special |= {f"is {right:g}": right in (0, 1, np.inf), "is negative": right < 0}
    return [f"the right answer {words}" for words, holds in special.items() if holds]
