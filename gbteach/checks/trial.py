"""One input to a code exercise, with what the reference makes of it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from gbteach.checks.running import Inputs, Outcome, Probe, run
from gbteach.checks.values import close

# At this size, these inputs are as a student would type them: without decimal points.
INTEGER_SIZE, INTEGER_INPUTS = 5, ("X", "X_new", "X_val", "y", "y_val")


@dataclass(frozen=True, eq=False)
class Trial:
    size: int
    inputs: Inputs
    probe: Probe
    reference: Callable[..., Any]
    tolerance: float
    _known: dict[Callable[..., Any], Outcome] = field(default_factory=dict)

    @property
    def expected(self) -> Outcome:
        return self.outcome_of(self.reference)

    def outcome_of(self, answer: Callable[..., Any]) -> Outcome:
        """What one of the exercise's own answers gives. It is worked out once."""
        if answer not in self._known:
            with np.errstate(all="ignore"):  # a mistake may well divide by zero
                self._known[answer] = run(self.probe, answer, self.inputs)
        return self._known[answer]

    def close(self, one: np.ndarray, other: np.ndarray) -> bool:
        return close(one, other, atol=self.tolerance, rtol=self.tolerance)

    def agree(self, one: Outcome, other: Outcome) -> bool:
        if one.problem and other.problem:
            return one.problem.mistake == other.problem.mistake
        return one.parts.keys() == other.parts.keys() and all(
            self.close(one.parts[name], part) for name, part in other.parts.items()
        )

    def accepts(self, outcome: Outcome) -> bool:
        return self.agree(outcome, self.expected)


Results = list[tuple[Trial, Outcome]]  # what the student's answer gave on each trial


def failures(results: Results) -> Results:
    return [(trial, got) for trial, got in results if not trial.accepts(got)]
