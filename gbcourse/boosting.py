"""The boosting loop that every estimator in the course runs, and the trees that it adds up."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol

import numpy as np

from gbcourse._numerics.arrays import Floats, Mask, Weights, by_class, stack_columns, weighted
from gbcourse._numerics.safeguards import limit_leaves, positive_hessian, without_overshoot
from gbcourse._numerics.tree_fitter import TreeFitter, apply_unchecked
from gbcourse.losses import Loss
from gbcourse.tree import Tree


@dataclass(frozen=True)
class Sample:
    """The training rows or the validation rows, and the loss that measures their scores F."""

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
        """Return round m's models, one for each column of r, and their move in F."""


def boost(
    train: Sample, F: Floats, learner: Learner, rate: float, rounds: range
) -> Iterator[tuple[Any, Floats]]:
    """Start from the scores F, and yield each round's learner with the new F."""
    for m in rounds:
        r = -train.gradient(F)  # the pseudo-residuals
        fitted, move = learner.fit(r, F, m)  # fit h_m and search: move = γ_m h_m(x)
        F = F + rate * move  # F_m = F_{m-1} + ν γ_m h_m(x)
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
    newton: bool  # True: curvature chooses the splits too (lesson 13). Lesson 08 uses False
    rate: float
    subsample: float
    seed: int

    def fit(self, r: Floats, F: Floats, m: int) -> tuple[list[Tree], Floats]:
        loss = self.train.loss_at(F)
        hessian = positive_hessian(loss, self.train.y, F) if self.newton else None
        grow_round = partial(self.grow_trees, r, F, m, loss)
        if self.newton or loss.leaf_rule == "newton":  # a Newton step can go much too far
            return without_overshoot(grow_round, hessian, loss, self, F)
        return grow_round(hessian)

    def grow_trees(
        self, r: Floats, F: Floats, m: int, loss: Loss, hessian: Floats | None
    ) -> tuple[list[Tree], Floats]:
        """A tree for each column of r, and the move that they make on the training rows."""
        y, weight = self.train.y, self.train.weight
        keep = draw_rows(len(y), self.subsample, self.seed, m)
        trees, leaves = [], []
        for k, g in enumerate(by_class(weighted(-r, weight))):  # once, unless 3 or more classes
            h = weight if hessian is None else weighted(by_class(hessian)[k], weight)
            # This calls `grow` in growing.py. An h of None means 1 for every row.
            tree, leaf_of_row = self.fitter.fit(g, h, keep, seed=[self.seed, m, k + 1])
            trees.append(tree)
            leaves.append(leaf_of_row)
        values = [tree.value for tree in trees]
        if not self.newton:  # the search: it overwrites each leaf with its step γ
            loss.fill_leaves(values, leaves, y, F, weight)
        limit_leaves(values, loss, self.rate, is_subsample=keep is not None)
        if keep is not None:  # the rows that were left out move too
            leaves = [apply_unchecked(tree, self.train.X) for tree in trees]
        return trees, stack_columns([value.take(leaves[k]) for k, value in enumerate(values)])
