"""A fitted ensemble: a starting score, plus each round's learners times that round's rate."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from gbcourse.arrays import Floats, Indices, Mask, as_table, side_by_side
from gbcourse.compiled import compiled
from gbcourse.tree import Tree, find_leaves

ROWS_AT_ONCE = 1024  # few enough to stay in the processor's cache from one tree to the next


class Ensemble:
    """F(x) = start + Σ rates[m] · rounds[m](x). A round has one learner, or one for each class."""

    def __init__(self, start: float | Floats, rounds: list[list[Any]], rates: list[float]) -> None:
        self.start, self.rounds, self.rates = start, rounds, rates
        self.table_of_learners = np.array(rounds, dtype=object)
        self.has_trees = bool(rounds) and isinstance(rounds[0][0], Tree)
        if self.has_trees:  # lay them end to end, so that one compiled call can add them all up
            trees = self.table_of_learners.ravel()
            feature, threshold, left, missing_left, value = (
                np.concatenate([getattr(tree, name) for tree in trees])
                for name in ("feature", "threshold", "left", "missing_left", "value")
            )
            roots = np.cumsum([0] + [len(tree.left) for tree in trees])
            depths = np.array([tree.depth for tree in trees])
            rate_of_tree = np.repeat(rates, np.size(start))
            # Numba indexes faster with numbers that cannot be negative.
            questions = feature.astype(np.uint32), threshold, left.astype(np.uint32), missing_left
            self._trees = roots, depths, rate_of_tree, *questions, value

    def __reduce__(self) -> tuple[Any, ...]:
        return Ensemble, (self.start, self.rounds, self.rates)  # a pickle needs each tree only once

    def scores(self, X: Floats) -> Floats:
        """F for each row of X, after the last round."""
        X, F = self._table(X), self.starting_scores(len(X))
        return self._add(F, X, range(len(self.rounds)))

    def staged_scores(self, X: Floats) -> Iterator[Floats]:
        """F for each row of X after round 1, after round 2, and so on."""
        X, F = self._table(X), self.starting_scores(len(X))
        for m in range(len(self.rounds)):
            yield self._add(F, X, range(m, m + 1)).copy(order="F")

    def starting_scores(self, n_rows: int) -> Floats:
        """F_0 for that many rows, stored class by class so that each column is contiguous."""
        return np.full((n_rows, *np.shape(self.start)), self.start, order="F")

    def _table(self, X: Floats) -> Floats:
        X = as_table(X)
        if self.has_trees:
            self.rounds[0][0].check_shape(X)
        return X

    def _add(self, F: Floats, X: Floats, rounds: range) -> Floats:
        """Add some rounds to F, in place."""
        if self.has_trees:
            add_trees(F.T.reshape(-1, len(X)), X, rounds.start, rounds.stop, *self._trees)
        else:
            for m in rounds:
                F += self.rates[m] * side_by_side([model.predict(X) for model in self.rounds[m]])
        return F


@compiled
def add_trees(
    F: Floats,
    X: Floats,
    first_round: int,
    last_round: int,
    roots: Indices,
    depths: Indices,
    rates: Floats,
    feature: Indices,
    threshold: Floats,
    left: Indices,
    missing_left: Mask,
    value: Floats,
) -> None:
    for first in range(0, len(X), ROWS_AT_ONCE):
        rows = X[first : first + ROWS_AT_ONCE]
        for t in range(first_round * len(F), last_round * len(F)):
            a, scores, rate = roots[t], F[t % len(F), first:], rates[t]
            leaves = find_leaves(
                rows, feature[a:], threshold[a:], left[a:], missing_left[a:], depths[t]
            )
            values = value[a:]
            for row in range(len(rows)):
                scores[row] += rate * values[leaves[row]]
