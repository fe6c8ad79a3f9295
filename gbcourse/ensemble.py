"""A fitted ensemble: a starting score, plus each round's learners times that round's rate."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from gbcourse._numerics.arrays import Floats, as_table, stack_columns
from gbcourse._numerics.compiled import compiled
from gbcourse._numerics.tree_storage import checked_nodes
from gbcourse.tree import Tree, find_leaves

BATCH_SIZE = 1024  # rows: few enough to stay in the processor's cache from one tree to the next


class Ensemble:
    """F(x) = start + Σ rates[m] · rounds[m](x). A round has one learner, or one for each class."""

    def __init__(self, start: float | Floats, rounds: list[list[Any]], rates: list[float]) -> None:
        self.start, self.rates = start, rates
        self.rounds = np.array(rounds, dtype=object).reshape(len(rounds), np.size(start))

    @property
    def has_trees(self) -> bool:
        return set(map(type, self.rounds.flat)) == {Tree}

    def scores(self, X: Floats) -> Floats:
        """F for each row of X, after the last round."""
        return next(self._scores_after(X, [range(len(self.rounds))]))

    def staged_scores(self, X: Floats) -> Iterator[Floats]:
        """F for each row of X after round 1, after round 2, and so on."""
        one_by_one = [range(m, m + 1) for m in range(len(self.rounds))]
        return (F.copy(order="F") for F in self._scores_after(X, one_by_one))

    def starting_scores(self, n_rows: int) -> Floats:
        """F_0 for that many rows, stored class by class so that each column is contiguous."""
        return np.full((n_rows, *np.shape(self.start)), self.start, float, order="F")

    def _scores_after(self, X: Floats, stages: list[range]) -> Iterator[Floats]:
        """Add each stage's rounds to one array of scores, and yield that array."""
        X, F = as_table(X), self.starting_scores(len(X))
        if self.rounds.shape != (len(self.rates), np.size(self.start)):
            raise ValueError(
                f"An ensemble with learners of shape {self.rounds.shape} needs a rate for each row "
                f"and a start for each column. Got {len(self.rates)} and {np.size(self.start)}."
            )
        if self.has_trees:  # one compiled call can add them all up
            self.rounds[0, 0].check_shape(X)
            trees = checked_nodes(self.rounds.ravel().tolist(), X.shape[1])
            by_class, rates = F.T.reshape(-1, len(X)), np.fromiter(self.rates, float)
            for stage in stages:
                add_trees(by_class, X, (stage.start, stage.stop), rates, trees)
                yield F
        else:
            for stage in stages:
                for m in stage:
                    F += self.rates[m] * stack_columns([h.predict(X) for h in self.rounds[m]])
                yield F


@compiled
def add_trees(
    F: Floats, X: Floats, stage: tuple[int, int], rates: Floats, trees: tuple[Any, ...]
) -> None:
    """Add the rounds in `range(*stage)` to F, which has a row for each class."""
    nodes, roots, depths = trees
    for first in range(0, len(X), BATCH_SIZE):
        rows = X[first : first + BATCH_SIZE]
        for t in range(stage[0] * len(F), stage[1] * len(F)):
            tree, scores, rate = nodes[roots[t] :], F[t % len(F), first:], rates[t // len(F)]
            leaves = find_leaves(rows, tree, depths[t])
            for row in range(len(rows)):
                scores[row] += rate * tree[leaves[row]]["value"]


def gain_importances(trees: Iterable[Tree]) -> Floats:
    """Each feature's share of all the gain in some trees."""
    gains = np.sum([np.bincount(t.feature, t.gain, t.n_features) for t in trees], axis=0)
    return gains / (gains.sum() or 1.0)
