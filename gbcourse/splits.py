"""Score every cut of a node at once, and choose the best."""

from collections.abc import Callable
from dataclasses import dataclass
from math import inf
from typing import Protocol

import numpy as np

from gbcourse.arrays import Floats, Indices, Mask, Weights

TIE = 1e-10  # gains this close, relatively, count as equal: rounding must not pick the cut
SUSPICIOUSLY_SMALL = 1e-12  # with |g| at most 1, a gain under this may be mere rounding


@dataclass(frozen=True)
class Limits:
    """What holds a tree back."""

    max_depth: float = inf
    min_samples_split: int = 2
    min_samples_leaf: int = 1
    l2: float = 0.0
    hide_features: Callable[[Mask], Mask] | None = None  # given who can be cut, says who may not


class Node(Protocol):
    """The rows that reached one node, lined up in increasing order of each feature.

    A place in a line is a *slot*. It holds one row (`SortedNode`) or one bin of rows
    (`HistogramNode`). The cut at position i sends slots 0 to i left. A node depends on X alone,
    so one that turns up again in a later tree can be used again.
    """

    size: int
    rows: Indices

    @property
    def n_features(self) -> int: ...

    def running_sums(self, g: Floats, h: Weights) -> tuple[Floats, Weights, float, float]:
        """The surplus and H_L of each cut, as (features, slots) tables; then the node's G and H.

        The surplus is G_L - H_L·G/H: how far the left side's G exceeds its fair share. H_L is
        None if it simply counts 1, 2, 3, ...
        """

    def cut_factors(self, min_samples_leaf: int) -> Floats:
        """n / (n_L·n_R) for each cut; 0 if it parts equal values or leaves a side too small."""

    def split(self, feature: int, position: int, last: bool) -> "Split":
        """Make a cut. If it is the `last`, both children will be leaves."""


Split = tuple[float, float, Node, Node]  # the values on each side of a cut, and the children


def cut_gains(node: Node, g: Floats, h: Weights, limits: Limits) -> Floats:
    """The gain of every cut, G_L²/(H_L + λ) + G_R²/(H_R + λ) - G²/(H + λ); 0 if not allowed.

    As written, that subtracts large, nearly equal numbers. With λ = 0 it rearranges to the safer
    surplus² · H / (H_L·H_R). With a penalty, the first two terms are those of an unpenalised cut
    whose sides weigh H_L + λ and H_R + λ. So use that form, with a total of H + 2λ, and then
    take off the difference between the parents' terms, G²/(H + λ) - G²/(H + 2λ).
    """
    surplus, H_left, G, H = node.running_sums(g, h)
    factors, l2 = node.cut_factors(limits.min_samples_leaf), limits.l2
    if h is None and not l2:  # a plain tree: H counts rows, so the node knows the factor already
        surplus *= surplus
        surplus *= factors
        return surplus

    H_left = np.arange(1.0, H + 1) if H_left is None else H_left
    if l2:
        surplus += G / H * H_left - G / (H + 2 * l2) * (H_left + l2)
        H_left = H_left + l2
    gain = np.square(surplus, surplus)
    gain *= imbalance(H_left, H + 2 * l2)
    if l2:
        gain -= G / (H + l2) * G / (H + 2 * l2) * l2
    gain *= factors > 0
    return gain


def imbalance(H_left: Floats, H: float) -> Floats:
    """H / (H_L·H_R), kept finite where a side is empty."""
    product = H - H_left
    product *= H_left
    return np.divide(H, np.maximum(product, 1e-15 * H * H, out=product), out=product)


def best_cut(node: Node, g: Floats, h: Weights, limits: Limits) -> tuple[int, int, float] | None:
    """The feature, position and gain of the node's best cut, or None if it should be a leaf."""
    gain = cut_gains(node, g, h, limits)
    if limits.hide_features:
        can_be_cut = node.cut_factors(limits.min_samples_leaf).max(axis=1) > 0
        gain[limits.hide_features(can_be_cut)] = -inf

    best = gain.item(gain.argmax())
    margin = TIE * best
    if best < SUSPICIOUSLY_SMALL:
        # A mixed node takes even a zero gain, since XOR pays off only at the second cut.
        np.copyto(gain, -inf, where=node.cut_factors(limits.min_samples_leaf) == 0)
        best = gain.item(gain.argmax())
        rounding = 0.0 if best == -inf else TIE**2 * _spread(node.rows, g, h)
        if rounding == 0 or best < -rounding:
            return None
        margin = max(TIE * best, rounding)
    # Among equals, argmax finds the first feature and then its lowest cut.
    feature, position = divmod(int((gain >= best - margin).argmax()), gain.shape[1])
    return feature, position, best


def _spread(rows: Indices, g: Floats, h: Weights) -> float:
    """A bound on the squared error of these rows; exactly 0 if they all have one target."""
    targets = g[rows] if h is None else g[rows] / h[rows]
    low, high = targets.item(targets.argmin()), targets.item(targets.argmax())
    if high - low <= 1e-15 * abs(high):  # dividing by h may have moved the last digit
        return 0.0
    return (high - low) * (high - low) * (len(rows) if h is None else float(h[rows].sum()))


def threshold_between(below: float, above: float) -> float:
    """The midpoint, unless rounding would put `above` on the left of it."""
    middle = below / 2 + above / 2  # (below + above) / 2 can overflow
    return middle if below <= middle < above or above == inf else below
