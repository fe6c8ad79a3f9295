"""Hints from tracing how a student's code calls the function that it is given."""

import contextlib
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from gbcourse.checks.given_code import differs_from_handout
from gbcourse.checks.learners import Split
from gbteach.checks.function import Function
from gbteach.checks.running import Ask, Outcome, Probe, Question, run
from gbteach.checks.trial import Trial
from gbteach.checks.values import show
from gbteach.hints.patterns import Symptom, factor_between

MAX_CALLS = 100
USED = "used"
WRONG_TARGETS = "learner fitted wrongly"


class BoostingFunction(Function):
    """A code exercise whose hints follow the student's boosting loop."""

    def trace_calls(self, ask: Ask, trial: Trial) -> Symptom | None:
        return first_wrong_call(ask, self.name, trial)

    def is_edited(self, ask: Ask) -> bool:
        return differs_from_handout(self, ask)


class Record(NamedTuple):
    calls: list[np.ndarray]  # a fit's rows are sorted, and have their targets as the last column
    used: list[int]  # the learners that were asked about X_new, counting from 1


def first_wrong_call(ask: Ask, name: str, trial: Trial) -> Symptom | None:
    """Where the calls first differ from the reference's, on the example that is shown.

    If none differs, nothing is said: the answer may still make too many, or misuse their results.
    """
    inputs = trial.inputs
    handed = [key for key in inputs if callable(inputs[key]) and not isinstance(inputs[key], Split)]
    if not handed:
        return None
    watched = next((key for key in handed if key.startswith("fit_")), handed[0])
    probe = partial(recorded_calls, trial.probe, watched)
    (outcome,) = ask(Question(name, probe, [inputs]))
    got, right = _record(outcome), _record(run(probe, trial.reference, inputs))
    if not got.calls or not right.calls:
        return None
    if watched.startswith("fit_") and not np.isin(right.calls[0][:, -1], inputs.get("y", [])).all():
        symptom = _in_rounds(got, right, trial)
    else:  # these calls do not build on each other
        symptom = _in_any_order(got, right, trial, watched)
    return symptom and Symptom(symptom.label, f"In the example below, {symptom.hint}")


def recorded_calls(
    probe: Probe, watched: str, function: Callable[..., Any], /, **inputs: Any
) -> dict[str, Any]:
    """A probe that runs `probe`, and reports the calls that were made on the way."""
    handed, calls, used = inputs[watched], list[np.ndarray](), set[int]()

    def recording(*arguments: Any) -> Any:
        result = handed(*arguments)
        if len(arguments) == 1:
            calls.append(np.array(arguments[0]))
        else:
            table = np.column_stack(arguments)
            calls.append(table[np.lexsort(table.T[::-1])])
        return partial(learner, result, len(calls)) if callable(result) else result

    def learner(h: Callable[..., Any], number: int, rows: np.ndarray) -> Any:
        if np.array_equal(rows, inputs.get("X_new", ())):
            used.add(number)
        return h(rows)

    with contextlib.suppress(Exception):  # the calls so far are still of use
        probe(function, **inputs | {watched: recording})
    return {USED: sorted(used)} | {str(i): call for i, call in enumerate(calls[:MAX_CALLS])}


def _record(outcome: Outcome) -> Record:
    calls = [part for name, part in outcome.parts.items() if name != USED]
    return Record(calls, list(outcome.parts.get(USED, [])))


def _in_any_order(got: Record, right: Record, trial: Trial, watched: str) -> Symptom | None:
    stray = [a for a in got.calls if not any(trial.close(a, b) for b in right.calls)]
    missing = [b for b in right.calls if not any(trial.close(a, b) for a in got.calls)]
    if not missing:
        return None
    words = partial(_rows, trial=trial) if watched.startswith("fit_") else show
    if words is show:  # the call that was meant for it is likely to be the nearest
        alike = [call for call in stray if call.shape == missing[0].shape]
        stray = sorted(alike, key=lambda call: np.abs(call - missing[0]).sum())
    if not stray or len(got.calls) == MAX_CALLS:
        return None  # it may have another method, so nothing can be said
    made, wanted = words(stray[0]), words(missing[0])
    fault = "with the wrong targets" if made == wanted else f"but it should be called on {wanted}"
    return Symptom(f"{watched} called wrongly", f"you call `{watched}` on {made}, {fault}.")


def _in_rounds(got: Record, right: Record, trial: Trial) -> Symptom | None:
    first, wanted = got.calls[0], right.calls
    # A learner may be fitted to a multiple of the targets, if its answers are scaled back.
    if first.shape == wanted[0].shape and (scale := factor_between(first[:, -1], wanted[0][:, -1])):
        scaled = [np.column_stack([call[:, :-1], scale * call[:, -1]]) for call in wanted]
        if len(got.calls) > 1 and all(map(trial.close, got.calls[:2], scaled)):
            wanted = scaled

    for m, (call, right_call) in enumerate(zip(got.calls, wanted, strict=False)):
        if trial.close(call, right_call):
            continue
        if trial.close(call[:, :-1], right_call[:, :-1]):
            what = _targets(call[:, -1], wanted[: m + 1], trial)
        else:
            what = f"{_rows(call, trial)}, not to {_rows(right_call, trial)}."
        earlier = "learner 1 has" if m == 1 else f"learners 1 to {m} have"
        so_far = f"{earlier} the right targets, but " if m else ""
        return Symptom(WRONG_TARGETS, f"{so_far}learner {m + 1} is fitted to {what}")
    if len(got.calls) != len(wanted):
        hint = (
            f"your targets are right, but your loop ends after round {len(got.calls)}. It "
            f"should end after round {len(wanted)}. Look at the condition that ends the loop."
        )
        return Symptom("wrong number of rounds", hint)
    if got.used != right.used:
        hint = (
            f"training is right, but your model predicts with the learners {show(got.used)}. It "
            f"should use the learners {show(right.used)}. Check which learners you store, and "
            "which of those `predict` adds up."
        )
        return Symptom("wrong learners kept", hint)
    return None


def _rows(call: np.ndarray, trial: Trial) -> str:
    """The rows of a fit: by their numbers in X, if each is there exactly once."""
    X, rows = trial.inputs["X"].tolist(), call[:, :-1].tolist()
    if all(X.count(row) == 1 for row in rows):
        return f"rows {sorted(map(X.index, rows))} of `X` (counting from 0)"
    return f"the table {show(call[:, :-1])}"


def _targets(got: np.ndarray, right: list[np.ndarray], trial: Trial) -> str:
    """Words for targets that should have been those of the last call in `right`."""
    *earlier, call = right
    X, wanted, inputs = call[:, :-1], call[:, -1], trial.inputs
    y_by_row = dict(zip(map(tuple, inputs["X"]), inputs.get("y", ()), strict=False))
    y = np.array([y_by_row.get(tuple(row), np.nan) for row in X])
    guesses = {"the right targets with the wrong sign": -wanted, "y itself": y}
    if same_rows := bool(earlier) and trial.close(earlier[-1][:, :-1], X):
        before = earlier[-1][:, -1]
        guesses["the same targets again, as if F had not been updated"] = before
        if "fit_learner" in inputs and "gradient" not in inputs:  # so the targets are y - F
            h, move = inputs["fit_learner"](X, before)(X), before - wanted
            guesses |= {
                "y - h, not y - F: subtract the whole ensemble, not just the last learner": y - h,
                "y minus the last step alone, not y - F": y - move,
                "the residuals that remain if the learner before it is added in full": before - h,
                "the residuals that remain if the learner before it is subtracted": before + move,
            }
    if "y" in inputs and "gradient" not in inputs and "loss" not in inputs:
        guesses["y minus its mean, not y - F"] = y - inputs["y"].mean()
    for words, guess in guesses.items():
        if trial.close(got, guess):
            return f"{words}."

    numbers = f"{show(got.round(3))}, not to {show(wanted.round(3))}."
    if "F" in inputs:  # the answer neither starts F nor carries it from round to round
        return f"{numbers} Look at how you compute the targets from `F`."
    if not earlier:
        return f"{numbers} Look at where F starts, and at how you compute the targets from it."
    if same_rows:
        factor = factor_between(before - got, before - wanted)
        if trial.close(before - got, factor * (before - wanted)):
            return f"{numbers} The step before it was {factor:.3g} times the right one."
    leaves = "the values in the leaves, and at " if "fit_leaves" in inputs else ""
    return f"{numbers} Look at {leaves}how you update F and the targets between rounds."
