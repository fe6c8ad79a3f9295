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
    nudge = 1e-4 * np.sign(loss.gradient(y, F))
    rise = loss.value(y, F + nudge) - loss.value(y, F - nudge)
    if rise.sum() < 0:
        raise ValueError(
            "loss.gradient points downhill on loss.value. It must return the derivative with "
            "respect to F, not its negative: check the sign."
        )
    return loss
