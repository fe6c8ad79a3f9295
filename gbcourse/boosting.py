"""The boosting loop that every estimator in the course runs, and the trees that it adds up."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from gbcourse.arrays import Floats, Mask, Weights, by_class, side_by_side, weighted
from gbcourse.losses import Loss
from gbcourse.tree import Tree
from gbcourse.tree_fitter import TreeFitter

MOST_HALVINGS = 1100  # enough to bring the largest number there is down to nothing


@dataclass(frozen=True)
class Sample:
    """Some rows, and the loss by which scores F for them are judged."""

    X: Floats
    y: Floats
    weight: Weights
    loss: Loss

    def loss_at(self, F: Floats) -> Loss:
        return self.loss.for_round(self.y, F, self.weight)

    def gradient(self, F: Floats) -> Floats:
        return self.loss_at(F).gradient(self.y, F)

    def score(self, F: Floats) -> float:
        return self.loss.score(self.y, F, self.weight)


class Learner(Protocol):
    """Trees, or any scikit-learn regressor (see `weak_learner.py`)."""

    def fit(self, r: Floats, F: Floats, m: int) -> tuple[list[Any], Floats]:
        """Return round m's models, one for each column of r, and their γ·h on the training rows."""


def boost(
    train: Sample, F: Floats, learner: Learner, rate: float, rounds: range
) -> Iterator[tuple[Any, Floats]]:
    for m in rounds:
        r = -train.gradient(F)  # the pseudo-residuals
        fitted, step = learner.fit(r, F, m)  # fit h_m and search: step = γ_m h_m(x)
        F = F + rate * step  # F_m = F_{m-1} + ν γ_m h_m(x)
        yield fitted, F


def draw_rows(n_rows: int, share: float, seed: int, m: int) -> Mask | None:
    """The rows that round m learns from; None for all. A warm start draws them as one fit would."""
    if share == 1:
        return None
    return np.random.default_rng([seed, m, 0]).permutation(n_rows) < max(1, int(share * n_rows))


@dataclass
class TreeLearner:
    """Let a tree group the rows by their pseudo-residuals, and the loss fill in its leaves."""

    train: Sample
    fitter: TreeFitter
    newton: bool  # whether the Hessian helps to choose the splits (lesson 13)
    rate: float
    subsample: float
    seed: int

    def fit(self, r: Floats, F: Floats, m: int) -> tuple[list[Tree], Floats]:
        y, weight, loss = self.train.y, self.train.weight, self.train.loss_at(F)
        # h is divided by, and it underflows to 0 where the model is certain.
        h = np.maximum(loss.curvature(y, F), 1e-16) if self.newton else None
        trees, step = self._grow(-r, h, loss, F, m)
        if h is None and loss.leaf_rule != "newton":
            return trees, step

        # Newton's parabola can be far flatter than the loss. Then its bottom is much too far away,
        # and the step is unsound: it raises the loss. Halve it until it does not.
        for attempt in range(MOST_HALVINGS):
            if not loss.is_raised_by(self.rate * step, y, F, weight):
                break
            if h is not None and attempt == 0:
                # The flat rows have chosen the splits too. Doubling the mean h ends their hold.
                trees, step = self._grow(-r, h + np.average(h, 0, weight), loss, F, m)
            else:
                for array in [step, *(tree.value for tree in trees)]:
                    array /= 2
        return trees, step

    def _grow(
        self, g: Floats, h: Floats | None, loss: Loss, F: Floats, m: int
    ) -> tuple[list[Tree], Floats]:
        """A tree for each column of g, and the step that they take together."""
        y, weight = self.train.y, self.train.weight
        keep = draw_rows(len(y), self.subsample, self.seed, m)
        trees, leaves = [], []
        for k, g_k in enumerate(by_class(g)):
            h_k = weight if h is None else weighted(by_class(h)[k], weight)
            tree, leaf = self.fitter.fit(weighted(g_k, weight), h_k, keep, [self.seed, m, k + 1])
            trees.append(tree)
            leaves.append(leaf)
        if h is None:
            loss.fill_leaves([tree.value for tree in trees], leaves, y, F, weight)
        if keep is not None:  # the rows that were left out move too
            leaves = [tree.apply(self.train.X) for tree in trees]
        steps = [tree.value[leaf] for tree, leaf in zip(trees, leaves, strict=True)]
        return trees, side_by_side(steps)
