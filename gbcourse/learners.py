"""Weak learners: fit one round's pseudo-residuals, and find the step that suits the loss."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone

from gbcourse.arrays import Floats, Mask, Weights, pick, weighted
from gbcourse.boosting import Sample
from gbcourse.leaves import Leaves
from gbcourse.losses import Loss
from gbcourse.tree_fitter import TreeFitter


@dataclass(frozen=True)
class Chance:
    """The fit's randomness. A round's draws depend only on its number, so warm starts repeat."""

    seed: int
    subsample: float

    def generator(self, m: int, purpose: int) -> np.random.Generator:
        return np.random.default_rng([self.seed, m, purpose])

    def rows(self, m: int, n_rows: int) -> Mask | None:
        """Which rows round m learns from; None for all."""
        if self.subsample == 1:
            return None
        return self.generator(m, 0).permutation(n_rows) < max(1, int(self.subsample * n_rows))


def columns_of(scores: Floats) -> Floats:
    """One vector for each class, or just the one."""
    return scores.reshape(len(scores), -1).T


def side_by_side(columns: list[Floats]) -> Floats:
    """The inverse of `columns_of`."""
    return columns[0] if len(columns) == 1 else np.array(columns).T


@dataclass
class TreeLearner:
    """Fit a tree to the pseudo-residuals, then give each leaf the step that suits the loss."""

    train: Sample
    fitter: TreeFitter
    chance: Chance
    newton: bool

    def fit(self, r: Floats, loss: Loss, F: Floats, m: int) -> tuple[list[Any], Floats]:
        X, y, weight = self.train.X, self.train.y, self.train.weight
        keep = self.chance.rows(m, len(r))
        gradients = columns_of(weighted(-r, weight))
        if self.newton or loss.leaf_rule == "newton":
            hessians = columns_of(loss.hessian(y, F)) / loss.damping  # type: ignore[attr-defined]

        trees, steps = [], []
        for k, g in enumerate(gradients):
            # A Newton tree divides by h, which underflows to 0 where the model is certain.
            h = weighted(np.maximum(hessians[k], 1e-16), weight) if self.newton else weight
            tree, leaves = self.fitter.grow(g, h, keep, partial(self.chance.generator, m, k + 1))
            if not self.newton and loss.leaf_rule == "newton":
                G, H = leaves.sums(g), leaves.sums(weighted(hessians[k], weight))
                tree.value[leaves.nodes] = -G / np.where(H > 1e-150, H, np.inf)  # flat: no step
            elif not self.newton and loss.leaf_rule == "best":
                tree.value[leaves.nodes] = self._best_steps(leaves, loss, F)
            if keep is not None:
                # A leaf of rare rows takes a huge Newton step. A row that was left out may land
                # in it and become surely wrong, which makes the next step larger still.
                np.clip(tree.value, -loss.step_limit, loss.step_limit, out=tree.value)
            trees.append(tree)
            steps.append(leaves.spread(tree.value) if keep is None else tree.predict(X))
        return trees, side_by_side(steps)

    def _best_steps(self, leaves: Leaves, loss: Loss, F: Floats) -> list[float]:
        rows = leaves.rows
        y, F, weight = self.train.y[rows], F[rows], pick(self.train.weight, rows)
        parts = map(slice, leaves.starts.tolist(), (leaves.starts + leaves.sizes).tolist())
        return [loss.best_step(y[part], F[part], pick(weight, part)) for part in parts]


@dataclass(frozen=True)
class Scaled:
    """A fitted scikit-learn regressor, and the step γ that multiplies its predictions."""

    model: Any
    step: float = 1.0

    def predict(self, X: ArrayLike) -> Floats:
        return self.step * np.ravel(self.model.predict(X)).astype(float)


@dataclass
class AnyLearner:
    """Fit any scikit-learn regressor to the pseudo-residuals, then search for one step."""

    train: Sample
    template: Any
    chance: Chance

    def fit(self, r: Floats, loss: Loss, F: Floats, m: int) -> tuple[list[Any], Floats]:
        X, y = self.train.X, self.train.y
        keep = self.chance.rows(m, len(r))
        rows = slice(None) if keep is None else keep
        weight = pick(self.train.weight, rows)
        own_X = self._private_X[rows]
        models = [
            self._fit_one(own_X, target[rows], weight, self.chance.generator(m, k + 1))
            for k, target in enumerate(columns_of(r))
        ]
        h = side_by_side([model.predict(X) for model in models])
        step = loss.step_along(h[rows], y[rows], F[rows], weight)
        return [replace(model, step=step) for model in models], step * h

    @cached_property
    def _private_X(self) -> Floats:
        return self.train.X.copy()  # some learners keep their X, and the user may change theirs

    def _fit_one(self, X: Floats, r: Floats, weight: Weights, rng: np.random.Generator) -> Scaled:
        model = clone(self.template)
        for name, value in model.get_params().items():
            if name.endswith("random_state") and value is None:
                model.set_params(**{name: int(rng.integers(2**31))})
        model.fit(X, r, **({} if weight is None else {"sample_weight": weight}))
        return Scaled(model)
