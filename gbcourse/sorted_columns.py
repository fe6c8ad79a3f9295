"""Exact cuts: sort each feature once per fit, and keep that order all the way down every tree."""

from functools import lru_cache

import numpy as np

from gbcourse.arrays import Floats, Indices, Mask, Weights
from gbcourse.splits import Split, imbalance

cumsum = np.add.accumulate  # what np.cumsum calls; going straight to it matters in small nodes


class SortedColumns:
    """The training table, with each feature's row numbers in increasing order of its values."""

    def __init__(self, X: Floats) -> None:
        self.values = np.ascontiguousarray(X.T)  # (features, rows)
        self.order = np.ascontiguousarray(self.values.argsort(axis=1))
        self.offsets = np.arange(0, X.size, len(X))[:, np.newaxis]  # where each feature starts
        self.bytes_per_cut = 16 * X.size  # at most, for the two children
        self.has_ties = not self.rises(self.order)[:, :-1].all()

    def rises(self, order: Indices) -> Mask:
        """For each feature and slot, whether the next slot holds a greater value."""
        x = self.values.take(order if len(order) == 1 else order + self.offsets).ravel()
        rises = np.zeros(order.shape, bool)
        np.less(x[:-1], x[1:], rises.ravel()[:-1])  # a line's last slot is never cut after
        return rises

    def root(self, keep: Mask | None) -> "SortedNode":
        """A node with all the rows, or with those marked in `keep`."""
        return SortedNode(self, self.order if keep is None else _only(self.order, keep[self.order]))


class SortedNode:
    """A node whose slots are single rows. See `splits.Node` for what each method does."""

    __slots__ = ("columns", "factors", "order", "rows", "size")

    def __init__(self, columns: SortedColumns, order: Indices) -> None:
        self.columns = columns
        self.order = order  # (features, rows in this node)
        self.rows = order[0]
        self.size = len(self.rows)
        self.factors: Floats | None = None

    @property
    def n_features(self) -> int:
        return len(self.columns.values)

    def running_sums(self, g: Floats, h: Weights) -> tuple[Floats, Weights, float, float]:
        g = g.take(self.order)
        G = float(np.add.reduce(g[0]))
        if h is None:
            g -= G / self.size
            return cumsum(g, axis=1, out=g), None, G, self.size
        h = h.take(self.order)
        H_left = cumsum(h, axis=1)
        H = H_left.item(-1)
        h *= G / H
        g -= h
        return cumsum(g, axis=1, out=g), H_left, G, H

    def cut_factors(self, min_samples_leaf: int) -> Floats:
        if self.factors is None:
            work_out = _remembered_factors if self.size <= 1024 else _factors
            self.factors = work_out(self.size, min_samples_leaf)
            if self.columns.has_ties:
                self.factors = self.factors * self.columns.rises(self.order)
        return self.factors

    def split(self, feature: int, position: int, last: bool) -> Split:
        columns, order = self.columns, self.order
        below = columns.values.item(feature, order.item(feature, position))
        above = columns.values.item(feature, order.item(feature, position + 1))
        if last or len(order) == 1:  # no other feature's order is needed again
            left = order[feature : feature + 1, : position + 1]
            right = order[feature : feature + 1, position + 1 :]
        else:
            goes_left = columns.values[feature].take(order) <= below
            left, right = _only(order, goes_left), _only(order, ~goes_left)
        return below, above, SortedNode(columns, left), SortedNode(columns, right)


def _factors(n_rows: int, min_samples_leaf: int) -> Floats:
    """`cut_factors` for a node whose values are all different: one line serves every feature."""
    factors = imbalance(np.arange(1.0, n_rows + 1), n_rows)
    factors[: min_samples_leaf - 1] = factors[-min_samples_leaf:] = 0
    return factors[np.newaxis]


_remembered_factors = lru_cache(maxsize=2048)(_factors)


def _only(order: Indices, keep: Mask) -> Indices:
    """Drop the same rows from every feature's line; what remains is still sorted."""
    return order.compress(keep.ravel()).reshape(len(order), -1)
