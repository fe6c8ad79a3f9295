"""A failing example ends with the steps that the reference records, whatever form it has."""

import threading

import numpy as np
import pytest

from gbcourse.checks import Function, Mistake, record_step
from gbteach.hints.working import MAX_LINES, WIDTH


def loop(x):
    totals = []
    for row, value in enumerate(x):
        totals.append(value + sum(totals[-1:]))
        record_step(f"Row {row}", {"total": totals[-1], "so far": totals})
    return totals


def generator(x):
    yield from loop(x)


class Totals:
    def __init__(self, x):
        self.x = x

    def compute(self):
        return loop(self.x)


def asked_twice(answer, /, x):
    return answer(x).compute() and answer(x).compute()


def verdict_on(answer, reference, **fields):
    exercise = Function(
        name="totals",
        reference=reference,
        inputs=lambda rng, size: {"x": np.arange(1.0, size + 1)},
        **fields,
    )
    return exercise.check_in({"totals": answer}, "s1", 0)


def steps(answer, reference, **fields):
    return verdict_on(answer, reference, **fields).example.partition("differs:\n")[2].splitlines()


STEPS = [
    "  Row 0: total = 1; so far = [1]",
    "  Row 1: total = 3; so far = [1, 3]",
    "  Row 2: total = 6; so far = [1, 3, 6]",
    "  Row 3: total = 10; so far = [1, 3, 6, 10]",
]


@pytest.mark.parametrize("reference", [loop, generator])
def test_each_step_of_the_smallest_failure_is_shown_as_it_stood_at_the_time(reference):
    assert steps(np.sin, reference) == STEPS


def test_a_class_that_is_asked_twice_shows_its_steps_once():
    assert steps(lambda x: Totals(np.sin(x)), Totals, probe=asked_twice) == STEPS


def test_a_listed_mistake_is_shown_the_references_steps_and_not_its_own():
    doubled = Mistake("doubled", "Too much.", lambda x: loop(2 * x))
    assert steps(doubled.variant, loop, mistakes=[doubled]) == STEPS


def test_a_reference_that_records_nothing_promises_no_working():
    verdict = verdict_on(np.sin, lambda x: np.cumsum(x))
    assert verdict.example.splitlines()[-1].startswith("Got:")
    assert "working" not in verdict.hint + verdict.example


def test_an_error_gets_the_working_unless_it_explains_itself():
    assert steps(lambda x: x[99], loop) == STEPS
    assert steps(lambda x: x.misspelt, loop) == []


def test_a_long_working_is_wrapped_and_cut_short():
    def wordy(x):
        for m in range(30):
            record_step(f"Round {m}", {"F": np.arange(16) / 7})
        return x

    lines = steps(np.sin, wordy)
    assert (len(lines), lines[0], lines[-1]) == (MAX_LINES, "  Round 0:", "  ... and 51 more lines")
    assert max(map(len, lines)) <= WIDTH


def test_rounding_noise_is_shown_as_zero():
    def noisy(x):
        noise = 0.1 + 0.2 - 0.3
        record_step("Left", {"one": noise, "list": [-noise], "array": np.array([noise])})
        return x

    assert steps(np.sin, noisy) == ["  Left: one = 0; list = [0]; array = [0]"]


def test_another_threads_steps_stay_out():
    def beside_another_thread(x):
        other = threading.Thread(target=loop, args=[-x])
        other.start()
        other.join()
        return loop(x)

    assert steps(np.sin, beside_another_thread) == STEPS
