"""Exact cuts: sort each feature once per fit, and keep that order all the way down every tree."""

import numpy as np

from gbcourse.arrays import Floats, Indices, Mask, Weights


class SortedColumns:
    """The training table, with each feature's row numbers in increasing order of its values."""

    def __init__(self, X: Floats) -> None:
        self.values = np.ascontiguousarray(X.T)  # (features, rows)
        self.order = np.ascontiguousarray(self.values.argsort(axis=1))
        self.offsets = np.arange(0, X.size, len(X))[:, np.newaxis]  # where each feature starts
        in_order = self.in_order(self.order)
        rises = np.count_nonzero(in_order[:, 1:] != in_order[:, :-1], axis=1)
        self.n_distinct = rises + 1
        self.has_ties = bool(self.n_distinct.min() < len(X))

    def in_order(self, order: Indices) -> Floats:
        """Each feature's values at that feature's row numbers."""
        return self.values.ravel()[order if len(order) == 1 else order + self.offsets]

    def root(self, keep: Mask | None) -> "SortedNode":
        """A node with all the rows, or with those marked in `keep`."""
        return SortedNode(self, self.order if keep is None else _only(self.order, keep[self.order]))


class SortedNode:
    """A node whose slots are single rows. See `splits.Node` for what each method does."""

    __slots__ = ("columns", "order", "size")

    def __init__(self, columns: SortedColumns, order: Indices) -> None:
        self.columns = columns
        self.order = order  # (features, rows in this node)
        self.size = order.shape[1]

    @property
    def n_features(self) -> int:
        return len(self.columns.values)

    def rows(self) -> Indices:
        return self.order[0]

    def running_sums(self, g: Floats, h: Weights) -> tuple[Floats, Weights, float, float]:
        g = g[self.order]
        G = float(np.add.reduce(g[0]))
        if h is None:
            g -= G / self.size
            return np.add.accumulate(g, 1, None, g), None, G, self.size
        h = h[self.order]
        H_left = np.add.accumulate(h, 1)
        H = H_left.item(-1)
        g -= G / H * h
        return np.add.accumulate(g, 1, None, g), H_left, G, H

    def forbid_cuts(self, gain: Floats, min_samples_leaf: int) -> None:
        if self.columns.has_ties:
            x = self.columns.in_order(self.order).ravel()
            np.putmask(gain.ravel()[:-1], x[:-1] == x[1:], -np.inf)
        if min_samples_leaf > 1:
            gain[:, : min_samples_leaf - 1] = gain[:, -min_samples_leaf:] = -np.inf

    def split(
        self, feature: int, position: int, last: bool
    ) -> tuple[float, float, "SortedNode", "SortedNode"]:
        columns, order = self.columns, self.order
        below = columns.values.item(feature, order.item(feature, position))
        above = columns.values.item(feature, order.item(feature, position + 1))
        if last or len(order) == 1:  # no other feature's order is needed again
            left = order[feature : feature + 1, : position + 1]
            right = order[feature : feature + 1, position + 1 :]
        else:
            goes_left = columns.values[feature][order] <= below
            left, right = _only(order, goes_left), _only(order, ~goes_left)
        return below, above, SortedNode(columns, left), SortedNode(columns, right)


def _only(order: Indices, keep: Mask) -> Indices:
    """Drop the same rows from every feature's line; what remains is still sorted."""
    return order.compress(keep.ravel()).reshape(len(order), -1)
