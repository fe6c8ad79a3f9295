"""Cuts between bins: add up g and h per bin, and search the bins instead of the rows (lesson 13).

A feature with no more distinct values than bins gets one bin a value, and its cuts are exact.
"""

from typing import Any

import numpy as np

from gbcourse.arrays import Floats, Indices, Mask, Weights

CELLS_AT_ONCE = 32_768  # a block of the table that fits in the processor's cache
NOT_YET: Floats = np.empty(0)


def bin_starts(in_order: Floats, max_bins: int) -> Indices:
    """Where each bin begins in a sorted column. Bins hold about equally many rows."""
    starts = np.append(0, np.flatnonzero(in_order[1:] != in_order[:-1]) + 1)
    # Infinities stand for missing values (see `missing.py`), which get a bin of their own.
    low = int(in_order.searchsorted(-np.inf, side="right"))
    high = int(in_order.searchsorted(np.inf))
    if np.count_nonzero((low <= starts) & (starts < high)) <= max_bins:
        return starts
    quantiles = in_order[low + np.arange(max_bins) * (high - low) // max_bins]
    # A value that fills several quantiles keeps a bin to itself, at the cost of the repeats.
    common = quantiles[1:][quantiles[1:] == quantiles[:-1]]
    edges: list[Any] = [
        [0, high],
        in_order.searchsorted(quantiles),
        in_order.searchsorted(common, "right"),
    ]
    starts = np.unique(np.concatenate(edges))
    return starts[starts < len(in_order)]


class BinnedColumns:
    """The training table with each value replaced by the number of its bin."""

    def __init__(self, X: Floats, max_bins: int) -> None:
        n_rows, n_features = X.shape
        self.bins = np.empty((n_features, n_rows), np.min_scalar_type(min(max_bins, n_rows)))
        self.lowest, self.highest = [], []  # the extreme training values of each bin
        for feature, column in enumerate(np.ascontiguousarray(X.T)):
            order = column.argsort()
            in_order = column[order]
            starts = bin_starts(in_order, max_bins)
            ends = np.append(starts[1:], n_rows)
            self.bins[feature, order] = np.arange(len(starts)).repeat(ends - starts)
            self.lowest.append(in_order[starts])
            self.highest.append(in_order[ends - 1])
        self.n_bins = max(2, *map(len, self.lowest))
        # Number the bins of all features in one sequence, so that one pass fills every histogram.
        cell_type = np.min_scalar_type(n_features * self.n_bins)
        first_cells = (np.arange(n_features) * self.n_bins).astype(cell_type)
        self.cells = np.ascontiguousarray(self.bins.T + first_cells)  # (rows, features)
        self.all_rows = np.arange(n_rows)

    def root(self, keep: Mask | None) -> "HistogramNode":
        """A node with all the rows, or with those marked in `keep`."""
        return HistogramNode(self, self.all_rows if keep is None else np.flatnonzero(keep))

    def running_totals(self, rows: Indices, values: np.ndarray) -> np.ndarray:
        """Add up one value a row in each bin, and then along the bins: (features, bins)."""
        n_features = len(self.bins)
        totals = np.zeros(n_features * self.n_bins, values.dtype)
        block = max(1, CELLS_AT_ONCE // n_features)
        for start in range(0, len(rows), block):
            part = slice(start, start + block)
            cells = self.cells[part] if rows is self.all_rows else self.cells.take(rows[part], 0)
            np.add.at(totals, cells.ravel().astype(np.intp), values[part].repeat(n_features))
        return np.add.accumulate(totals.reshape(n_features, -1), 1)


class HistogramNode:
    """A node whose slots are bins. See `splits.Node` for what each method does."""

    def __init__(self, columns: BinnedColumns, rows: Indices) -> None:
        self.columns = columns
        self.members = rows
        self.size = len(rows)
        self.left_of_cut = NOT_YET
        self.relatives: tuple[HistogramNode, HistogramNode] | None = None  # parent, smaller twin

    @property
    def n_features(self) -> int:
        return len(self.columns.bins)

    def rows(self) -> Indices:
        return self.members

    def totals(self, g: Floats, h: Weights) -> Floats:
        """Left of each cut: G, the number of rows and, if the rows have weights, H."""
        if self.relatives:  # the larger child is its parent less its twin: no pass over its rows
            parent, twin = self.relatives
            self.left_of_cut, self.relatives = parent.left_of_cut - twin.totals(g, h), None
        elif self.left_of_cut is NOT_YET:
            rows = self.members
            pairs = np.empty(self.size, complex)  # a complex number carries two sums in one pass
            pairs.real, pairs.imag = g if rows is self.columns.all_rows else g[rows], 1
            sums = self.columns.running_totals(rows, pairs)
            weights = [] if h is None else [self.columns.running_totals(rows, h[rows])]
            self.left_of_cut = np.array([sums.real, sums.imag, *weights])
        return self.left_of_cut

    def running_sums(self, g: Floats, h: Weights) -> tuple[Floats, Weights, float, float]:
        totals = self.totals(g, h)
        G_left, H_left = totals[0], totals[-1]
        G, H = G_left.item(-1), H_left.item(-1)
        if H <= 0:  # subtraction has rounded away rows of negligible weight: count them afresh
            self.left_of_cut = NOT_YET
            return self.running_sums(g, h)
        return G_left - G / H * H_left, H_left, G, H

    def forbid_cuts(self, gain: Floats, min_samples_leaf: int) -> None:
        n_left = self.left_of_cut[1]
        too_small = (n_left < min_samples_leaf) | (n_left > self.size - min_samples_leaf)
        np.putmask(gain, too_small, -np.inf)

    def split(
        self, feature: int, position: int, last: bool
    ) -> tuple[float, float, "HistogramNode", "HistogramNode"]:
        columns, rows = self.columns, self.members
        goes_left = columns.bins[feature].take(rows) <= position
        left = HistogramNode(columns, rows.compress(goes_left))
        right = HistogramNode(columns, rows.compress(~goes_left))
        smaller, larger = (left, right) if left.size <= right.size else (right, left)
        larger.relatives = (self, smaller)

        # Bins may be empty in this node: find those of the rows on each side of the cut.
        n_left = self.left_of_cut[1, feature]
        below = columns.highest[feature].item(n_left.searchsorted(left.size))
        above = columns.lowest[feature].item(n_left.searchsorted(left.size + 1))
        return below, above, left, right
