"""Vertical limits that zoom on the low part of some loss curves."""

from collections.abc import Iterable

import numpy as np

from gbcourse._numerics.arrays import Floats


def valley_limits(
    lines: Iterable[Floats], marked: Iterable[float], *, log: bool = False
) -> tuple[float, float]:
    """Limits that hold the low part of each line and the `marked` heights, with a margin."""
    finite = [line[np.isfinite(line)] for line in lines if np.isfinite(line).any()]
    # A line that blows up has no valley, and would only flatten those of the others.
    stable = [line for line in finite if line[-1] <= 10 * abs(line[0])]
    shown = np.concatenate([*map(_valley, stable or finite), list(marked)])
    shown = np.log(shown[shown > 0]) if log else shown
    shown = shown[np.isfinite(shown)]
    low, high = (shown.min(), shown.max()) if len(shown) else (0, 1)
    depth = high - low or abs(low) or 1.0
    bottom, top = low - 0.08 * depth, high + 0.25 * depth
    return (np.exp(bottom), np.exp(top)) if log else (bottom, top)


def _valley(line: Floats) -> Floats:
    """A line without its steep first quarter, and clipped where it diverges."""
    ceiling = max(line[0], line.min() + abs(line.min())) or np.inf  # its start, or twice its best
    return line[min(len(line) // 4, line.argmin()) :].clip(max=ceiling)
