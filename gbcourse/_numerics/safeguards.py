"""Keep Newton steps from doing harm: halve those that overshoot, and limit the longest."""

from collections.abc import Callable
from typing import Any

import numpy as np

from gbcourse._numerics.arrays import Floats
from gbcourse._numerics.loss_checks import checked_hessian
from gbcourse.losses import Exponential, LogLoss, Loss, Poisson, SquaredError

MAX_HALVINGS = 1100  # enough to bring the largest float down to zero
# When a score moves by d, the curvature of these losses grows by a factor of exp(k·|d|) at most.
CURVATURE_GROWTH = {SquaredError: 0, LogLoss: 1, Poisson: 1, Exponential: 1}


def positive_hessian(loss: Loss, y: Floats, F: Floats) -> Floats:
    """A leaf divides by the Hessian, which underflows to 0 where the model is certain."""
    hessian = checked_hessian(loss, y, F) / loss.damping
    return np.maximum(hessian, 1e-16, out=hessian)


def without_overshoot(
    grow: Callable, hessian: Any, loss: Loss, learner: Any, F: Floats
) -> tuple[list[Any], Floats]:
    """Return the trees and move of `grow(hessian)`, halved until the loss does not increase.

    Newton's parabola can be far flatter than the loss. Then its minimum is much too far away.
    """
    y, weight, rate = learner.train.y, learner.train.weight, learner.rate
    trees, move = grow(hessian)
    if learner.subsample == 1 and _is_safe(trees[0].value, loss, rate):
        return trees, move  # that saves computing the loss twice
    for attempt in range(MAX_HALVINGS):
        if not loss.step_increases_loss(rate * move, y, F, weight):
            break
        if hessian is not None and attempt == 0:
            # The same parabolas chose the splits, so halve by growing again with steeper ones.
            trees, move = grow(hessian + np.average(hessian, axis=0, weights=weight))
        else:
            move = move / 2
            for tree in trees:
                tree.value[:] /= 2
    return trees, move


def _is_safe(newton_steps: Floats, loss: Loss, rate: float) -> bool:
    """A Newton step lowers the loss if the rate, times the growth in curvature, stays under 2."""
    k = CURVATURE_GROWTH.get(type(loss), np.inf)
    return bool(rate * np.exp(k * rate * np.abs(newton_steps).max()) < 2)


def limit_leaves(values: list[Floats], loss: Loss, rate: float, is_subsample: bool) -> None:
    """Clip each tree's leaf values, in place."""
    # A leaf of rows that were all confidently wrong lowers the loss however far it goes.
    limit = loss.step_limit / rate if rate > 0 else np.inf
    if is_subsample:
        # The leaf also moves rows that were not drawn. A long step makes those confidently wrong,
        # and then the next step is even longer.
        limit = min(limit, loss.subsample_leaf_limit)
    if limit < np.inf:
        for value in values:
            value.clip(-limit, limit, out=value)
