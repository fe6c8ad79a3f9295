"""Cuts between bins: add up g and h per bin, and search the bins instead of the rows (lesson 13).

A feature with no more distinct values than bins gets one bin a value, and its cuts are exact.
"""

from typing import Any

import numpy as np

from gbcourse.arrays import Floats, Indices, Mask, Weights

CELLS_AT_ONCE = 32_768  # a block of the table that fits in the processor's cache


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

    def histogram(self, rows: Indices, values: np.ndarray) -> np.ndarray:
        """Add up one value a row in each bin of each feature: a (features, bins) table."""
        n_features = len(self.bins)
        totals = np.zeros(n_features * self.n_bins, values.dtype)
        block = max(1, CELLS_AT_ONCE // n_features)
        for start in range(0, len(rows), block):
            cells = self.cells.take(rows[start : start + block], axis=0).astype(np.intp)
            np.add.at(totals, cells.ravel(), values[start : start + block].repeat(n_features))
        return totals.reshape(n_features, -1)


class HistogramNode:
    """A node whose slots are bins. See `splits.Node` for what each method does."""

    def __init__(self, columns: BinnedColumns, rows: Indices) -> None:
        self.columns = columns
        self.members = rows
        self.size = len(rows)
        self.tables: list[np.ndarray] = []
        self.relatives: tuple[HistogramNode, HistogramNode] | None = None  # parent, smaller twin

    @property
    def n_features(self) -> int:
        return len(self.columns.bins)

    def rows(self) -> Indices:
        return self.members

    def histograms(self, g: Floats, h: Weights) -> list[np.ndarray]:
        """Per bin: G + i·count (a complex number carries two sums in one pass), then H if any."""
        if self.relatives:  # the larger child is its parent less its twin: no pass over its rows
            parent, twin = self.relatives
            pairs = zip(parent.tables, twin.histograms(g, h), strict=True)
            self.tables, self.relatives = [whole - part for whole, part in pairs], None
        elif not self.tables:
            per_row = [g[self.members] + 1j] + ([] if h is None else [h[self.members]])
            self.tables = [self.columns.histogram(self.members, values) for values in per_row]
        return self.tables

    def slots(self, g: Floats, h: Weights) -> tuple[Floats, Weights]:
        tables = self.histograms(g, h)
        return tables[0].real, tables[0].imag if h is None else tables[1]

    def forbid_cuts(self, gain: Floats, min_samples_leaf: int) -> None:
        counts = self.tables[0].imag[:, :-1].astype(np.intp)
        n_left = np.add.accumulate(counts, axis=1)
        smaller_side = np.minimum(n_left, self.size - n_left)
        np.putmask(gain, (smaller_side < min_samples_leaf) | (counts == 0), -np.inf)

    def split(
        self, feature: int, position: int, last: bool
    ) -> tuple[float, float, "HistogramNode", "HistogramNode"]:
        columns, rows = self.columns, self.members
        goes_left = columns.bins[feature].take(rows) <= position
        left = HistogramNode(columns, rows.compress(goes_left))
        right = HistogramNode(columns, rows.compress(~goes_left))
        smaller, larger = (left, right) if left.size <= right.size else (right, left)
        larger.relatives = (self, smaller)

        empty_bins = self.tables[0].imag[feature, position + 1 :].nonzero()[0].item(0)
        below = columns.highest[feature].item(position)
        above = columns.lowest[feature].item(position + 1 + empty_bins)
        return below, above, left, right
