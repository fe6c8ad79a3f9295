"""Keep rounding errors from choosing a split, so that a lesson prints the same on every machine."""

from typing import Any, NamedTuple

import numpy as np

from gbcourse._numerics.arrays import Floats, Indices
from gbcourse._numerics.compiled import compiled

TIE_TOLERANCE = 1e-10  # two gains, or two weights, are equal if their relative difference is less


class Precision(NamedTuple):
    offset: float  # a node's mean g / h; or 0 with an L2 penalty, where centering changes the gain
    gain_error: float  # gains that differ by less than this differ by rounding alone


@compiled
def precision_of(G: float, H: float, abs_G: float, l2: float) -> Precision:
    return Precision(0.0 if l2 else G / H, (1e-14 * abs_G) ** 2 / (H + l2))


@compiled
def center(g: float, h: float, precision: Precision) -> float:
    """Subtract the node's mean. That changes no gain, and keeps the digits that a gain needs."""
    return g - precision.offset * h


@compiled
def keep_positive(H_side: float, H: float) -> float:
    """A subtraction must not leave one side of a split with a weight of zero."""
    return max(H_side, 1e-15 * H)


@compiled
def gain_to_beat(gain: float, precision: Precision) -> float:
    """A later split must exceed this to be better than `gain`, and not merely tied with it."""
    return gain + max(TIE_TOLERANCE * gain, precision.gain_error)


@compiled
def is_better(split: Any, best: Any, precision: Precision) -> bool:
    """Compare two splits. The first column wins a tie, whichever was searched first."""
    wins_tie = split.column < best.column and gain_to_beat(split.gain, precision) >= best.gain
    return split.gain > gain_to_beat(best.gain, precision) or wins_tie


@compiled
def is_zero_or_more(gain: float, precision: Precision) -> bool:
    return gain + precision.gain_error >= 0


@compiled
def is_pure(rows: Indices, g: Floats, h: Floats) -> bool:
    """Whether all targets are equal, apart from the last digit, which dividing can change."""
    first = g[rows[0]] / h[rows[0]]
    for row in rows:  # noqa: SIM110 (Numba has no `all` for this)
        if abs(g[row] / h[row] - first) > 1e-15 * abs(first):
            return False
    return True


@compiled
def midpoint(below: float, above: float) -> float:
    """Halfway, unless rounding would put `above` on the left of that."""
    middle = below / 2 + above / 2  # (below + above) / 2 can overflow
    return middle if below <= middle < above or above == np.inf else below
