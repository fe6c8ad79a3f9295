"""Splits between bins: add up g and h in each bin, and search the bins, not the rows (lesson 13).

A feature with no more distinct values than bins gets one bin a value, and its splits are exact.
"""

from typing import Any, NamedTuple

import numpy as np

from gbcourse._numerics import rounding
from gbcourse._numerics.arrays import Floats, Indices, Records
from gbcourse._numerics.compiled import compiled, compiled_method
from gbcourse.growing import NO_SPLIT, GrowerConfig, Node, Split, grow, split_gain

BAR = np.dtype([("G", float), ("H", float), ("n_rows", int), ("bin", np.uintp)], align=True)


class Bins(NamedTuple):
    """The training table with each value replaced by its bin. Bin numbers run across columns."""

    of_row: Indices  # (rows, columns)
    first: Indices  # each column's first bin
    lowest: Floats  # the extreme training values of each bin
    highest: Floats


class BinnedSearch(NamedTuple):
    """Try a node's splits between bins. Its histogram leaves out the bins that have no rows."""

    bins: Bins
    bars: Records  # the histogram: the sums of each bin, one column after another
    first_bar: Indices  # of each column
    scratch: Records  # a bar of zeros for every bin, to add up in

    @compiled_method
    def best_split(
        self, column: int, node: Node, g: Floats, h: Floats, config: GrowerConfig, to_beat: float
    ) -> Split:
        """As `ExactSearch.best_split`, but moving a whole bin at a time to the left."""
        bars = self.bars[self.first_bar[column] : self.first_bar[column + 1]]
        G, H = rounding.center(node.G, node.H, node.precision), node.H
        best_gain, at = -np.inf, 0
        G_L, H_L, n_left = 0.0, 0.0, 0
        for i in range(len(bars) - 1):
            G_L += rounding.center(bars[i]["G"], bars[i]["H"], node.precision)
            H_L += bars[i]["H"]
            n_left += bars[i]["n_rows"]
            gain = split_gain(G_L, rounding.keep_positive(H_L, H), G, H, config.l2)
            if gain > to_beat and min(n_left, len(node.rows) - n_left) >= config.min_samples_leaf:
                best_gain, at, to_beat = gain, i, rounding.gain_to_beat(gain, node.precision)
        if best_gain == -np.inf:
            return NO_SPLIT
        below, above = bars[at]["bin"], bars[at + 1]["bin"]
        return Split(best_gain, column, self.bins.highest[below], self.bins.lowest[above])

    @compiled_method
    def for_children(self, left: Node, right: Node, g: Floats, h: Floats) -> tuple[Any, Any]:
        """Add up only the smaller child. The rest of the parent's sums are the larger child's."""
        bins, rest, first_bar, scratch = self
        is_left_smaller = len(left.rows) <= len(right.rows)
        add_rows(bins.of_row, left.rows if is_left_smaller else right.rows, g, h, scratch)
        taken = np.empty_like(rest)
        for i, bar in enumerate(rest):
            part = scratch[bar["bin"]]
            taken[i] = part
            bar["G"] -= part["G"]
            bar["H"] -= part["H"]
            bar["n_rows"] -= part["n_rows"]
            part["G"] = part["H"] = part["n_rows"] = 0
        smaller = BinnedSearch(bins, *drop_empty_bars(taken, first_bar), scratch)
        larger = BinnedSearch(bins, *drop_empty_bars(rest, first_bar), scratch)
        return (smaller, larger) if is_left_smaller else (larger, smaller)


@compiled
def add_rows(bin_of_row: Indices, rows: Indices, g: Floats, h: Floats, bars: Records) -> None:
    """Add each row to its bin in each column."""
    for row in rows:
        g_row, h_row = g[row], h[row]
        for column in range(bin_of_row.shape[1]):
            bar = bars[bin_of_row[row, column]]
            bar["G"] += g_row
            bar["H"] += h_row
            bar["n_rows"] += 1


@compiled
def drop_empty_bars(bars: Records, first_bar: Indices) -> tuple[Records, Indices]:
    """Move the bars that have rows to the front, so that a small node is little work to search."""
    first_kept, n_kept = np.zeros_like(first_bar), 0
    for column in range(len(first_bar) - 1):
        for i in range(first_bar[column], first_bar[column + 1]):
            has_rows = int(bars[i]["n_rows"] > 0)
            bars[n_kept] = bars[i]
            n_kept += has_rows  # otherwise the next bar overwrites this one
        first_kept[column + 1] = n_kept
    return bars[:n_kept], first_kept


@compiled
def grow_on_bins(
    bins: Bins, rows: Indices, g: Floats, h: Floats, config: GrowerConfig, features: Indices
) -> tuple[Records, Indices]:
    scratch = np.zeros(len(bins.lowest), BAR)
    for b, bar in enumerate(scratch):
        bar["bin"] = b
    bars = scratch.copy()
    add_rows(bins.of_row, rows, g, h, bars)
    search = BinnedSearch(bins, *drop_empty_bars(bars, bins.first), scratch)
    return grow(search, rows, g, h, config, features)


def make_bins(columns: Floats, max_bins: int) -> Bins:
    of_row, first, lowest, highest = np.empty(columns.shape, np.uint32), [0], [], []
    for column, x in enumerate(columns):
        order = x.argsort()
        starts = bin_starts(x[order], max_bins)
        ends = np.append(starts[1:], len(x))
        of_row[column, order] = first[-1] + np.arange(len(starts)).repeat(ends - starts)
        first.append(first[-1] + len(starts))
        lowest.append(x[order[starts]])
        highest.append(x[order[ends - 1]])
    of_row = of_row.T.astype(np.uint16 if first[-1] <= 2**16 else np.uint32, order="C")
    return Bins(of_row, np.array(first, np.uint32), np.concatenate(lowest), np.concatenate(highest))


def bin_starts(in_order: Floats, max_bins: int) -> Indices:
    """Where each bin begins in a sorted column. Bins hold about equally many rows."""
    starts = np.append(0, np.flatnonzero(in_order[1:] != in_order[:-1]) + 1)
    # Infinities stand for missing values (see `missing.py`), which get a bin of their own.
    low = int(in_order.searchsorted(-np.inf, side="right"))
    high = int(in_order.searchsorted(np.inf))
    of_numbers = (low <= starts) & (starts < high)
    if np.count_nonzero(of_numbers) <= max_bins:
        return starts
    # Limit the count of very common values, or a column of mostly 0s would waste bins on them.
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
