"""A fitted ensemble: a starting score, plus each round's learners times that round's rate."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from gbcourse.arrays import Floats
from gbcourse.learners import side_by_side
from gbcourse.routing import MANY_ROWS, Forest, find_leaves
from gbcourse.tree import Tree

ROWS_AT_ONCE = 32_768  # a block of rows that stays in the processor's cache from tree to tree
CELLS_AT_ONCE = 16_384  # likewise for a (trees, rows) table


@dataclass(frozen=True, eq=False)
class Ensemble:
    """F(x) = start + Σ rates[m] · rounds[m](x). A round has one learner, or one for each class."""

    start: float | Floats
    rounds: list[list[Any]] = field(default_factory=list)
    rates: list[float] = field(default_factory=list)

    def scores(self, X: Floats) -> Floats:
        """F for each row of X, after the last round."""
        block = max(8, CELLS_AT_ONCE // len(self.rounds)) if self._walks(X) else ROWS_AT_ONCE
        parts = []
        for first in range(0, len(X), block):
            rows = X[first : first + block]
            F = self.starting_scores(len(rows))
            if self._walks(X):
                steps = self._all_steps(rows)
                steps[0] += (
                    F  # add in the order of the fit, so that a warm start repeats it exactly
                )
                F = steps.sum(axis=0) if F.size > 1 else steps.cumsum(axis=0)[-1]
            else:
                for step in self._steps(rows):
                    F += step
            parts.append(F)
        return np.concatenate(parts)

    def staged_scores(self, X: Floats) -> Iterator[Floats]:
        """F for each row of X after round 1, after round 2, and so on."""
        F = self.starting_scores(len(X))
        for step in self._all_steps(X) if self._walks(X) else self._steps(X):
            F = F + step
            yield F

    def starting_scores(self, n_rows: int) -> Floats:
        """F_0 for that many rows, stored class by class so that each column is contiguous."""
        return np.full((n_rows, *np.shape(self.start)), self.start, order="F")

    def _walks(self, X: Floats) -> bool:
        """Few rows go down all the trees at once; many rows go down one tree at a time."""
        return len(X) < MANY_ROWS and bool(self.rounds) and isinstance(self.rounds[0][0], Tree)

    def _steps(self, X: Floats) -> Iterator[Floats]:
        X, has_gaps = np.asfortranarray(X), bool(np.isnan(X).any())
        for models, rate in zip(self.rounds, self.rates, strict=True):
            yield round_step(models, rate, X, has_gaps)

    def _all_steps(self, X: Floats) -> Floats:
        forest, scaled_values = self._forest
        steps = scaled_values.take(forest.walk(X, np.isnan(X).any()))
        if np.ndim(self.start) == 0:
            return steps
        return steps.reshape(len(self.rounds), -1, len(X)).transpose(0, 2, 1)

    @cached_property
    def _forest(self) -> tuple[Forest, Floats]:
        forest = Forest([tree for trees in self.rounds for tree in trees])
        nodes_per_round = np.diff(forest.roots[:: len(self.rounds[0])], append=len(forest.value))
        return forest, np.repeat(self.rates, nodes_per_round) * forest.value


def round_step(models: list[Any], rate: float, X: Floats, has_gaps: bool) -> Floats:
    """What one round adds to F for each row of X."""
    return side_by_side(
        [
            (rate * model.value).take(find_leaves(model, X, has_gaps))
            if isinstance(model, Tree)
            else rate * model.predict(X)
            for model in models
        ]
    )
