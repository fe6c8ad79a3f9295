"""Cuts between bins: add up g and h per bin, and search the bins instead of the rows (lesson 13).

A feature with no more distinct values than bins gets one bin a value, and its cuts are exact.
"""

from typing import Any

import numpy as np
from scipy.sparse import csc_array

from gbcourse.arrays import Floats, Indices, Mask, Weights
from gbcourse.splits import Split, imbalance

CELLS_AT_ONCE = 32_768  # a block of the table that fits in the processor's cache
NOT_YET: Floats = np.empty(0)


def bin_starts(in_order: Floats, max_bins: int) -> Indices:
    """Where each bin begins in a sorted column. Bins hold about equally many rows."""
    starts = np.append(0, np.flatnonzero(in_order[1:] != in_order[:-1]) + 1)
    # Infinities stand for missing values (see `missing.py`), which get a bin of their own.
    low = int(in_order.searchsorted(-np.inf, side="right"))
    high = int(in_order.searchsorted(np.inf))
    of_numbers = (low <= starts) & (starts < high)
    if np.count_nonzero(of_numbers) <= max_bins:
        return starts
    # Thin out very common values, or a column that is mostly 0 would spend its bins on the 0s.
    counts = np.diff(starts, append=len(in_order))[of_numbers]
    while counts.max() > (two_bins := 2 * counts.sum() // max_bins + 2):
        counts = np.minimum(counts, two_bins)
    thinned = in_order[starts[of_numbers]].repeat(counts)
    quantiles = thinned[np.arange(max_bins) * len(thinned) // max_bins]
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
        bins = []
        self.lowest, self.highest = [], []  # the extreme training values of each bin
        for column in np.ascontiguousarray(X.T):
            order = column.argsort()
            in_order = column[order]
            starts = bin_starts(in_order, max_bins)
            ends = np.append(starts[1:], n_rows)
            numbers = np.arange(len(starts), dtype=np.min_scalar_type(len(starts) - 1))
            bins.append(np.empty(n_rows, numbers.dtype))
            bins[-1][order] = numbers.repeat(ends - starts)
            self.lowest.append(in_order[starts])
            self.highest.append(in_order[ends - 1])
        self.bins = np.array(bins)  # (features, rows)
        self.n_bins = max(2, *map(len, self.lowest))
        # Number the bins of all features in one sequence, so that one pass fills every histogram.
        cell_type = np.min_scalar_type(n_features * self.n_bins)
        first_cells = (np.arange(n_features) * self.n_bins).astype(cell_type)
        self.cells = np.add(self.bins.T, first_cells, order="C")  # (rows, features)
        self.n_cells = n_features * self.n_bins
        self.bytes_per_cut = 16 * n_rows + 64 * self.n_cells  # at most, for the two children
        # Every tree starts by adding up all the rows. That is quickest as a product with a sparse
        # table, which has a 1 for each bin that a row is in.
        starts = np.arange(0, X.size + 1, n_features, dtype=np.int32 if X.size < 2**31 else int)
        entries = (np.ones(X.size), self.cells.ravel(), starts)
        self.membership = csc_array(entries, (self.n_cells, n_rows))
        self.counts = self.membership @ np.ones(n_rows)

    def root(self, keep: Mask | None) -> "HistogramNode":
        """A node with all the rows, or with those marked in `keep`."""
        return HistogramNode(
            self, np.arange(len(self.cells)) if keep is None else keep.nonzero()[0]
        )

    def left_of_cuts(self, rows: Indices, g: Floats, h: Weights) -> Floats:
        """G, the number of rows and (if there is an h) H, each as a (features, bins) table."""
        if len(rows) == len(self.cells):
            in_bins = [self.membership @ g, self.counts]
            in_bins += [] if h is None else [self.membership @ h]
        else:
            pairs = self._add_up(rows, g.take(rows) + 1j)  # a complex number carries two sums
            in_bins = [pairs.real, pairs.imag]
            in_bins += [] if h is None else [self._add_up(rows, h.take(rows))]
        return np.add.accumulate(np.array(in_bins).reshape(len(in_bins), -1, self.n_bins), 2)

    def _add_up(self, rows: Indices, values: np.ndarray) -> np.ndarray:
        n_features, in_bins = len(self.bins), np.zeros(self.n_cells, values.dtype)
        block = max(1, CELLS_AT_ONCE // n_features)
        for start in range(0, len(rows), block):
            part = slice(start, start + block)
            cells = self.cells.take(rows[part], 0).ravel().astype(np.intp)
            np.add.at(in_bins, cells, values[part].repeat(n_features))
        return in_bins


class HistogramNode:
    """A node whose slots are bins. See `splits.Node` for what each method does."""

    def __init__(self, columns: BinnedColumns, rows: Indices) -> None:
        self.columns, self.rows, self.size = columns, rows, len(rows)
        self.relatives: tuple[HistogramNode, HistogramNode] | None = None  # parent, smaller twin
        self.summed_g = self.left_of_cuts = NOT_YET
        self.factors: Floats | None = None

    @property
    def n_features(self) -> int:
        return len(self.columns.bins)

    def totals(self, g: Floats, h: Weights) -> Floats:
        """This node's `BinnedColumns.left_of_cuts`, worked out once for each tree."""
        if self.summed_g is not g:
            self.summed_g = g
            if self.relatives:  # the larger child is its parent less its twin: no pass over rows
                parent, twin = self.relatives
                self.left_of_cuts = parent.totals(g, h) - twin.totals(g, h)
            else:
                self.left_of_cuts = self.columns.left_of_cuts(self.rows, g, h)
        return self.left_of_cuts

    def running_sums(self, g: Floats, h: Weights) -> tuple[Floats, Weights, float, float]:
        totals = self.totals(g, h)
        if totals.item(-1) <= 0:  # subtraction has rounded away rows of negligible weight
            totals = self.left_of_cuts = self.columns.left_of_cuts(self.rows, g, h)
        G_left, H_left = totals[0], totals[-1]
        G, H = G_left.item(-1), H_left.item(-1)
        return G_left - G / H * H_left, H_left, G, H

    def cut_factors(self, min_samples_leaf: int) -> Floats:
        if self.factors is None:
            n_left = self.left_of_cuts[1]
            self.factors = imbalance(n_left, self.size)
            self.factors *= (n_left >= min_samples_leaf) & (n_left <= self.size - min_samples_leaf)
        return self.factors

    def split(self, feature: int, position: int, last: bool) -> Split:
        columns, rows = self.columns, self.rows
        goes_left = columns.bins[feature].take(rows) <= position
        left = HistogramNode(columns, rows.compress(goes_left))
        right = HistogramNode(columns, rows.compress(~goes_left))
        smaller, larger = (left, right) if left.size <= right.size else (right, left)
        larger.relatives = (self, smaller)

        # Bins may be empty in this node: find those of the rows on each side of the cut.
        n_left = self.left_of_cuts[1, feature]
        below = columns.highest[feature].item(n_left.searchsorted(left.size))
        above = columns.lowest[feature].item(n_left.searchsorted(left.size + 1))
        return below, above, left, right
