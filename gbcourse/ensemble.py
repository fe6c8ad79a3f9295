"""A fitted ensemble: a starting score, plus each round's learners times that round's rate."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

from gbcourse.arrays import Floats
from gbcourse.learners import side_by_side
from gbcourse.routing import Forest, asking_is_quicker, find_leaves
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
        parts = []
        for first in range(0, len(X), ROWS_AT_ONCE):
            rows = X[first : first + ROWS_AT_ONCE]
            F = self.starting_scores(len(rows))
            # Add in the order of the fit, so that a warm start repeats it exactly.
            for steps in self._batches_of_steps(rows):
                steps[0] += F
                if len(steps) == 1:
                    F = steps[0]
                else:  # `sum` would regroup the terms of a single row
                    F = steps.sum(axis=0) if F.size > 1 else steps.cumsum(axis=0)[-1]
            parts.append(F)
        return np.concatenate(parts)

    def staged_scores(self, X: Floats) -> Iterator[Floats]:
        """F for each row of X after round 1, after round 2, and so on."""
        F = self.starting_scores(len(X))
        for step in chain.from_iterable(self._batches_of_steps(X)):
            F = F + step
            yield F

    def starting_scores(self, n_rows: int) -> Floats:
        """F_0 for that many rows, stored class by class so that each column is contiguous."""
        return np.full((n_rows, *np.shape(self.start)), self.start, order="F")

    def _batches_of_steps(self, X: Floats) -> Iterator[Floats]:
        """What each round adds to F, a few rounds at a time: (rounds, rows) or (..., classes)."""
        has_gaps = bool(np.isnan(X).any())
        if not self.has_trees or asking_is_quicker(len(X), self._forest[0].most_nodes):
            X = np.asfortranarray(X)
            for models, rate in zip(self.rounds, self.rates, strict=True):
                yield round_step(models, rate, X, has_gaps)[np.newaxis]
            return
        X, (forest, scaled_values) = np.ascontiguousarray(X), self._forest
        per_round = len(self.rounds[0])
        batch = per_round * max(1, CELLS_AT_ONCE // (per_round * len(X)))
        for first in range(0, len(forest.trees), batch):
            steps = scaled_values.take(forest.walk(X, has_gaps, slice(first, first + batch)))
            yield steps if per_round == 1 else steps.reshape(-1, per_round, len(X)).swapaxes(1, 2)

    @property
    def has_trees(self) -> bool:
        """Whether the learners are the built-in trees."""
        return bool(self.rounds) and isinstance(self.rounds[0][0], Tree)

    @cached_property
    def table_of_learners(self) -> np.ndarray:
        """`rounds` as an array, with a row for each round."""
        return np.array(self.rounds, dtype=object)

    def __reduce__(self) -> tuple[Any, ...]:
        return Ensemble, (self.start, self.rounds, self.rates)  # leave the caches out of pickles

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
