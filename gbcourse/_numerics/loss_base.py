"""What every loss inherits or calls: line searches, limits on steps, and allowance for rounding."""

from collections.abc import Callable
from typing import Any

import numpy as np

from gbcourse._numerics.arrays import Floats, Weights, weighted
from gbcourse._numerics.line_search import find_root, line_search

# This far in log-odds takes a probability from 0 to 1 in every digit, so no step need be longer.
MAX_LOG_ODDS_STEP = 75.0


class LossBase:
    """The parts of `losses.Loss` that are the same for almost every loss."""

    #: The furthest that one round may move a score, after the learning rate.
    step_limit = np.inf
    #: The largest leaf, before the learning rate, in a tree that saw only some of the rows.
    subsample_leaf_limit = np.inf

    def step_along(self: Any, h: Floats, y: Floats, F: Floats, weight: Weights = None) -> float:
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

    def step_increases_loss(
        self: Any, step: Floats, y: Floats, F: Floats, weight: Weights = None
    ) -> bool:
        """Whether adding `step` to F would make the loss worse, by more than rounding."""
        before = self.score(y, F, weight)
        return not self.score(y, F + step, weight) <= before + 1e-13 * abs(before)

    def __repr__(self) -> str:
        settings = ", ".join(f"{name}={value!r}" for name, value in vars(self).items())
        return f"{type(self).__name__}({settings})"


class LogOddsLimits(LossBase):
    """The limits for scores that are log-odds. `safeguards.limit_leaves` gives the reasons."""

    step_limit = MAX_LOG_ODDS_STEP
    subsample_leaf_limit = 4.0


def average(values: Floats, weight: Weights = None) -> float:
    total = values.sum() / len(values) if weight is None else np.average(values, weights=weight)
    return float(total)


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


def huber_center(residual: Floats, gradient: Callable, delta: float, weight: Weights) -> float:
    """The constant at which the Huber gradients of some residuals add up to zero."""
    mean = average(residual, weight)
    if np.abs(residual - mean).max() <= delta:  # every row is on the squared part
        return mean
    median = quantile(residual, 0.5, weight)  # the answer lies within delta of this
    centered = residual - median

    def slope(step: float) -> float:
        return float(weighted(gradient(centered, step), weight).sum())

    at_median = slope(0.0)
    if abs(at_median) < 1e-12 * delta * (1 if weight is None else weight.max()):
        return median
    return median + find_root(slope, 0.0, -2 * delta * np.sign(at_median))


def huber_delta(residual: Floats, alpha: float, weight: Weights) -> float:
    """The `alpha` quantile of the residuals' sizes, but never 0, which would stop all learning."""
    size = np.abs(residual)
    return quantile(size, alpha, weight) or float(size.max()) or 1.0
