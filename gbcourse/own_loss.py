"""Adopt a student's loss object: check it, and fill in whatever it leaves out."""

from copy import deepcopy
from typing import Any

import numpy as np

from gbcourse.arrays import Floats
from gbcourse.losses import Loss


class OwnLoss(Loss):
    """A `Loss` around any object with `value` and `gradient` (and `hessian`, `prediction`)."""

    def __init__(self, given: Any) -> None:
        self.given = given
        for name in ("hessian", "prediction"):
            if hasattr(given, name):
                setattr(self, name, getattr(given, name))

    def value(self, y: Floats, F: Floats) -> Floats:
        return np.asarray(self.given.value(y, F), dtype=float)

    def gradient(self, y: Floats, F: Floats) -> Floats:
        return np.asarray(self.given.gradient(y, F), dtype=float)


def adopt(given: Any, y: Floats) -> Loss:
    """A private copy of `given` as a `Loss`, after catching the slips that would fail silently."""
    loss = deepcopy(given) if isinstance(given, Loss) else OwnLoss(deepcopy(given))
    F = np.zeros_like(y)
    for name in ("value", "gradient"):
        result = getattr(loss, name)(y, F)
        shape = F.shape if name == "gradient" else (len(F),)
        if np.shape(result) != shape:
            raise ValueError(
                f"loss.{name}(y, F) must return one number a row, shape {shape}. "
                f"Got shape {np.shape(result)}."
            )
        if not np.isfinite(result).all():
            raise ValueError(f"loss.{name}(y, F) must be finite at F = 0, where the search starts.")
    if type(loss).__module__ != Loss.__module__ and y.ndim == 1:
        _check_gradient(loss, y)
    return loss


def _check_gradient(loss: Loss, y: Floats) -> None:
    """Compare it with finite differences. A constant factor does no harm, so that is let pass."""
    nudge = 1e-4 * min(np.abs(y).max(), 1) * np.sign(loss.gradient(y, np.zeros_like(y)))
    if np.sum(loss.value(y, nudge) - loss.value(y, -nudge)) < 0:
        raise ValueError(
            "loss.gradient points downhill on loss.value. It must return the derivative with "
            "respect to F, not its negative: check the sign."
        )
    start = loss.best_constant(y)
    size = 1e-5 * (abs(start) or 1.0)
    # Near 0 and near the best constant, and on neither, since a loss may have a kink there.
    places = [np.full(len(y), 123 * size), np.full(len(y), start + 123 * size)]
    low, middle, high = (
        np.concatenate([loss.value(y, F + d) for F in places]) for d in (-size, 0, size)
    )
    slope = (high - low) / (2 * size)
    gradient = np.concatenate([loss.gradient(y, F) for F in places])
    doubt = (np.abs(high - 2 * middle + low) + 1e-14 * np.abs(middle).max()) / size
    sure = (np.abs(slope) > 100 * doubt) & (gradient != 0)
    factor = np.median(slope[sure] / gradient[sure]) if sure.any() else 1.0
    excess = np.abs(slope - factor * gradient) - doubt - 0.02 * np.abs(slope)
    if sure.any() and excess[row := excess.argmax()] > 1e-3 * np.abs(slope).mean():
        raise ValueError(
            f"loss.gradient is not the derivative of loss.value: at y = {y[row % len(y)]:g} and "
            f"F = {np.ravel(places)[row]:g} it gives {gradient[row]:g}, and the slope is "
            f"{slope[row]:g}. Do they belong to the same loss?"
        )
