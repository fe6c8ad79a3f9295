"""Losses: what counts as a good prediction. Each is a small object with the same few methods.

In every formula y is the target and F the ensemble's raw score, one entry a row.
"""

from typing import Any, Literal

import numpy as np
from scipy.special import log_softmax, logit, softmax

from gbcourse._numerics.arrays import (
    Floats,
    Indices,
    Weights,
    by_class,
    rows_by_leaf,
    sum_by_leaf,
    weighted,
    weights_of,
)
from gbcourse._numerics.line_search import find_root, line_search

# This far in log-odds takes a probability from 0 to 1 in every digit, so no step need be longer.
MAX_LOG_ODDS_STEP = NO_TO_YES = 75.0
MAX_SUBSAMPLE_LEAF = 4.0  # in log-odds; `_numerics/safeguards.py` says why


class Loss:
    """The base of all losses. Give it `value` and `gradient`, and the rest is found by search.

    A subclass that knows a formula overrides the method concerned. One that defines
    ``hessian(y, F)``, the second derivative, can be used with ``newton=True``. If a subclass
    overrides `value` or `gradient`, a fit ignores the formulas that it inherits.
    """

    #: Whether a leaf gets the `best_step` for its rows, one Newton step, or the mean
    #: negative gradient that the tree put there.
    leaf_rule: Literal["best", "newton", "mean"] = "best"
    #: A factor on Newton steps: (K - 1) / K for K classes.
    damping = 1.0
    #: The furthest that one round may move a score, after the learning rate.
    step_limit = np.inf
    #: The largest leaf, before the learning rate, in a tree that saw only some of the rows.
    subsample_leaf_limit = np.inf

    def value(self, y: Floats, F: Floats) -> Floats:
        """The loss of each row."""
        raise NotImplementedError(f"{type(self).__name__} must define value(y, F).")

    def gradient(self, y: Floats, F: Floats) -> Floats:
        """The derivative of each row's loss with respect to its F."""
        raise NotImplementedError(f"{type(self).__name__} must define gradient(y, F).")

    def best_constant(self, y: Floats, weight: Weights = None) -> Any:
        """F_0: the one score that suits all rows best."""
        return self.best_step(y, np.zeros(len(y)), weight)

    def best_step(self, y: Floats, F: Floats, weight: Weights = None) -> float:
        """The best number to add to every F: a leaf's value, given the leaf's rows."""
        return self.step_along(np.ones_like(F), y, F, weight)

    def fill_leaves(
        self, values: list[Floats], leaves: list[Indices], y: Floats, F: Floats, weight: Weights
    ) -> None:
        """Set the `values` of each class's tree, given each row's leaf (-1 for a row left out)."""
        if self.leaf_rule == "best":  # lesson 07
            for leaf, rows in rows_by_leaf(leaves[0]).items():
                values[0][leaf] = self.best_step(y[rows], F[rows], weights_of(weight, rows))
        elif self.leaf_rule == "newton":  # lesson 08
            gradients = by_class(weighted(self.gradient(y, F), weight))
            hessians = by_class(weighted(self.hessian(y, F), weight))  # type: ignore[attr-defined]
            for k, value in enumerate(values):
                G = sum_by_leaf(gradients[k], leaves[k], len(value))
                H = sum_by_leaf(hessians[k], leaves[k], len(value))
                value[:] = -self.damping * G / np.where(H > 1e-150, H, np.inf)  # flat: no step

    def step_increases_loss(
        self, step: Floats, y: Floats, F: Floats, weight: Weights = None
    ) -> bool:
        """Whether adding `step` to F would make the loss worse, by more than rounding."""
        before = self.score(y, F, weight)
        return not self.score(y, F + step, weight) <= before + 1e-13 * abs(before)

    def is_raised_by(self, step: Floats, y: Floats, F: Floats, weight: Weights = None) -> bool:
        """The earlier name of `step_increases_loss`."""
        return self.step_increases_loss(step, y, F, weight)

    def step_along(self, h: Floats, y: Floats, F: Floats, weight: Weights = None) -> float:
        """γ: the multiple of a learner's predictions h that is best to add to F."""
        size = float(np.abs(h).max()) or 1.0
        unit = h / size
        weighted_unit = weighted(unit, weight)
        with np.errstate(over="ignore"):
            step = line_search(
                lambda step: average(self.value(y, F + step * unit), weight),
                lambda step: float((self.gradient(y, F + step * unit) * weighted_unit).sum()),
            )
        return step / size

    def score(self, y: Floats, F: Floats, weight: Weights = None) -> float:
        """The one number that `train_score_` and `validation_score_` report: the mean loss."""
        return average(self.value(y, F), weight)

    def prediction(self, F: Floats) -> Floats:
        """Turn raw scores into predictions (for a classifier, probabilities)."""
        return F

    def for_round(self, y: Floats, F: Floats, weight: Weights = None) -> "Loss":
        """The loss to use in the next round. Only `AdaptiveHuber` changes as the fit improves."""
        return self

    def __repr__(self) -> str:
        settings = ", ".join(f"{name}={value!r}" for name, value in vars(self).items())
        return f"{type(self).__name__}({settings})"


class SquaredError(Loss):
    """½(y - F)². The negative gradient is the residual, and the best constant the mean."""

    leaf_rule = "mean"

    def value(self, y: Floats, F: Floats) -> Floats:
        return 0.5 * (y - F) ** 2

    def gradient(self, y: Floats, F: Floats) -> Floats:
        return F - y

    def hessian(self, y: Floats, F: Floats) -> Floats:
        return np.ones_like(F)

    def best_step(self, y: Floats, F: Floats, weight: Weights = None) -> float:
        return average(y - F, weight)

    def score(self, y: Floats, F: Floats, weight: Weights = None) -> float:
        """The mean squared error, without the half."""
        return average((y - F) ** 2, weight)


class AbsoluteError(Loss):
    """The size of y - F. The negative gradient is its sign, and the best constant the median."""

    def value(self, y: Floats, F: Floats) -> Floats:
        return np.abs(y - F)

    def gradient(self, y: Floats, F: Floats) -> Floats:
        return np.sign(F - y)  # 0 at the kink: a row that is exactly right pulls neither way

    def best_step(self, y: Floats, F: Floats, weight: Weights = None) -> float:
        return quantile(y - F, 0.5, weight)


class Quantile(Loss):
    """Charge `alpha` a unit for guessing too low and 1 - `alpha` for guessing too high."""

    def __init__(self, alpha: float = 0.9) -> None:
        if not 0 < alpha < 1:
            raise ValueError(f"alpha must be a number strictly between 0 and 1. Got {alpha!r}.")
        self.alpha = alpha

    def value(self, y: Floats, F: Floats) -> Floats:
        residual = y - F
        return np.maximum(self.alpha * residual, (self.alpha - 1) * residual)

    def gradient(self, y: Floats, F: Floats) -> Floats:
        return (1 - self.alpha) * (y < F) - self.alpha * (y > F)

    def best_step(self, y: Floats, F: Floats, weight: Weights = None) -> float:
        return quantile(y - F, self.alpha, weight)


class Huber(Loss):
    """Squared error for residuals up to `delta`, and a straight line beyond."""

    def __init__(self, delta: float = 1.0) -> None:
        if not delta > 0:
            raise ValueError(f"delta must be a number above 0. Got {delta!r}.")
        self.delta = delta

    def value(self, y: Floats, F: Floats) -> Floats:
        size = np.abs(y - F)
        capped = np.minimum(size, self.delta)
        return capped * (size - 0.5 * capped)

    def gradient(self, y: Floats, F: Floats) -> Floats:
        return np.clip(F - y, -self.delta, self.delta)

    def best_step(self, y: Floats, F: Floats, weight: Weights = None) -> float:
        residual = y - F
        mean = average(residual, weight)
        if np.abs(residual - mean).max() <= self.delta:  # all on the squared part
            return mean
        median = quantile(residual, 0.5, weight)  # the answer lies within delta of this
        residual -= median

        def slope(step: float) -> float:
            return float(weighted(self.gradient(residual, step), weight).sum())  # type: ignore[arg-type]

        at_median = slope(0.0)
        if abs(at_median) < 1e-12 * self.delta * (1 if weight is None else weight.max()):
            return median
        return median + find_root(slope, 0.0, -2 * self.delta * np.sign(at_median))


class AdaptiveHuber(Huber):
    """Huber loss whose delta is, in each round, the `alpha` quantile of the residuals' sizes.

    Scores use the first delta throughout. A loss that changed from round to round could fall
    while the predictions got no better, which would fool early stopping.
    """

    def __init__(self, alpha: float, y: Floats, weight: Weights = None) -> None:
        self.alpha = alpha
        super().__init__(self._delta(y - quantile(y, 0.5, weight), weight))

    def for_round(self, y: Floats, F: Floats, weight: Weights = None) -> Loss:
        return Huber(self._delta(y - F, weight))

    def _delta(self, residual: Floats, weight: Weights) -> float:
        size = np.abs(residual)
        # With most rows exactly right the quantile is 0, and a delta of 0 would learn nothing.
        return quantile(size, self.alpha, weight) or float(size.max()) or 1.0


class Poisson(Loss):
    """For counts: exp(F) - y·F, where F is the logarithm of the expected count."""

    def value(self, y: Floats, F: Floats) -> Floats:
        return np.exp(F) - y * F

    def gradient(self, y: Floats, F: Floats) -> Floats:
        return np.exp(F) - y

    def hessian(self, y: Floats, F: Floats) -> Floats:
        return np.exp(F)

    def best_step(self, y: Floats, F: Floats, weight: Weights = None) -> float:
        seen, expected = weighted(y, weight).sum(), weighted(np.exp(F), weight).sum()
        # With no counts at all the best step is -inf. Take one Newton step, which is -1.
        return float(np.log(seen / expected)) if seen > 0 else -1.0

    def prediction(self, F: Floats) -> Floats:
        return np.exp(F)


class LogLoss(Loss):
    """For y of 0 or 1: minus the log of the probability given to the truth. F is the log-odds."""

    leaf_rule = "newton"
    step_limit = MAX_LOG_ODDS_STEP
    subsample_leaf_limit = MAX_SUBSAMPLE_LEAF

    def value(self, y: Floats, F: Floats) -> Floats:
        return np.log1p(np.exp(-np.abs(F))) + np.maximum(F, 0) - y * F  # log(1 + e^F) - y·F

    def gradient(self, y: Floats, F: Floats) -> Floats:
        return sigmoid(F) - y

    def hessian(self, y: Floats, F: Floats) -> Floats:
        odds = np.exp(-np.abs(F))
        return odds / np.square(1 + odds)  # p(1 - p), still accurate when p rounds to 1

    def best_constant(self, y: Floats, weight: Weights = None) -> float:
        return float(logit(average(y, weight)))

    def prediction(self, F: Floats) -> Floats:
        return sigmoid(F)


class Exponential(Loss):
    """AdaBoost's loss, exp(-s·F), where s = 2y - 1 is the class as -1 or +1."""

    leaf_rule = "newton"

    def value(self, y: Floats, F: Floats) -> Floats:
        return np.exp((1 - 2 * y) * F)

    def gradient(self, y: Floats, F: Floats) -> Floats:
        return (1 - 2 * y) * self.value(y, F)

    def hessian(self, y: Floats, F: Floats) -> Floats:
        return self.value(y, F)

    def best_constant(self, y: Floats, weight: Weights = None) -> float:
        return float(logit(average(y, weight)) / 2)

    def prediction(self, F: Floats) -> Floats:
        return sigmoid(2 * F)


class MulticlassLogLoss(Loss):
    """Log loss with a column of F for each class; y is a table with a 1 in each row's class."""

    leaf_rule = "newton"
    step_limit = MAX_LOG_ODDS_STEP
    subsample_leaf_limit = MAX_SUBSAMPLE_LEAF

    def __init__(self, n_classes: int) -> None:
        self.damping = (n_classes - 1) / n_classes  # the classes all step at once (Friedman, 2001)

    def value(self, y: Floats, F: Floats) -> Floats:
        return -(y * log_softmax(F, axis=1)).sum(axis=1)

    def gradient(self, y: Floats, F: Floats) -> Floats:
        return self.prediction(F) - y

    def hessian(self, y: Floats, F: Floats) -> Floats:
        """The second derivative in each class's own score."""
        p = self.prediction(F)
        return p * (1 - p)

    def best_constant(self, y: Floats, weight: Weights = None) -> Floats:
        log_shares = np.log(np.average(y, axis=0, weights=weight))
        return log_shares - log_shares.mean()

    def prediction(self, F: Floats) -> Floats:
        return softmax(F, axis=1)


def sigmoid(F: Floats) -> Floats:
    """The probability that log-odds F stand for."""
    with np.errstate(over="ignore"):  # 1 / (1 + inf) is the right answer
        return 1 / (1 + np.exp(np.negative(F)))


def average(values: Floats, weight: Weights = None) -> float:
    return float(
        values.sum() / len(values) if weight is None else np.average(values, weights=weight)
    )


def quantile(values: Floats, alpha: float, weight: Weights = None) -> float:
    """The value with a share `alpha` of the weight below it; midway, if that falls between two."""
    if weight is None:
        in_order, share = np.sort(values), alpha * len(values)
        low, high = int(share * (1 - 1e-12)), int(share * (1 + 1e-12))
    else:
        order = values.argsort()
        in_order, below = values[order], weight[order].cumsum()
        share = alpha * below[-1]
        low, high = below.searchsorted([share * (1 - 1e-12), share * (1 + 1e-12)])
    return in_order.item(low) / 2 + in_order.item(min(high, len(values) - 1)) / 2
