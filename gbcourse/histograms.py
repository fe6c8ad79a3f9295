"""Splits between bins: add up g and h in each bin, and search the bins, not the rows (lesson 13).

A feature with no more distinct values than bins gets one bin a value, and its splits are exact.
"""

from typing import Any, NamedTuple

import numpy as np

from gbcourse._numerics.arrays import Floats, Indices, Mask
from gbcourse._numerics.compiled import compiled, compiled_inline
from gbcourse.growing import GrowerConfig, Node, grow, split_gain, tie_limit


class Bins(NamedTuple):
    """The training table with each value replaced by its bin. All bins are numbered in one run."""

    of_row: Indices  # (rows, columns)
    first: Indices  # each column's first bin
    lowest: Floats  # the extreme training values of each bin
    highest: Floats


class Histogram(NamedTuple):
    """A line for each bin that holds some of a node's rows, so that a small node is little work."""

    first: Indices  # each column's first line
    bin: Indices
    sums: Floats  # G, H and the number of rows


Summary = tuple[Bins, Floats, Histogram]  # the floats are room to add up in: zeros for every bin


@compiled
def add_rows(bins: Bins, rows: Indices, g: Floats, h: Floats, sums: Floats) -> None:
    """Add each row to its bin in each column."""
    of_row = bins.of_row
    for row in rows:
        g_row, h_row = g[row], h[row]
        for column in range(of_row.shape[1]):
            b = of_row[row, column]
            sums[b, 0] += g_row
            sums[b, 1] += h_row
            sums[b, 2] += 1


@compiled
def without_empty_bins(old_first: Indices, old_bin: Indices, sums: Floats) -> Histogram:
    """Move the lines that have rows to the front of `sums`."""
    first, kept_bin, n_kept = np.zeros_like(old_first), np.empty_like(old_bin), 0
    for column in range(len(first) - 1):
        for line in range(old_first[column], old_first[column + 1]):
            kept_bin[n_kept] = old_bin[line]
            for i in range(3):
                sums[n_kept, i] = sums[line, i]
            n_kept += int(sums[line, 2] > 0)  # otherwise the next line overwrites this one
        first[column + 1] = n_kept
    return Histogram(first, kept_bin[:n_kept], sums[:n_kept])


@compiled_inline
def best_binned_split(
    config: GrowerConfig,
    summary: Summary,
    column: int,
    node: Node,
    g: Floats,
    h: Floats,
    to_beat: float,
) -> tuple[float, float, float]:
    """As `best_exact_split`, but moving a whole bin at a time to the left."""
    bins, _, (first, bin_of, sums) = summary
    G, H = node.G - node.offset * node.H, node.H
    best, below, above = -np.inf, 0, 0
    G_L = H_L = n_left = 0.0
    for line in range(first[column], first[column + 1] - 1):
        G_L += sums[line, 0] - node.offset * sums[line, 1]
        H_L += sums[line, 1]
        n_left += sums[line, 2]
        gain = split_gain(G_L, max(H_L, 1e-15 * H), G, H, config.l2)
        if gain > to_beat and min(n_left, len(node.rows) - n_left) >= config.min_samples_leaf:
            best, to_beat = gain, tie_limit(gain, node.rounding)
            below, above = bin_of[line], bin_of[line + 1]
    return best, bins.highest[below], bins.lowest[above]


@compiled
def divide_histogram(
    summary: Summary, goes_left: Mask, left: Indices, right: Indices, g: Floats, h: Floats
) -> tuple[Summary, Summary]:
    """Add up only the smaller child. What is left of the parent's sums is the other child's."""
    bins, room, (first, bin_of, rest) = summary
    add_rows(bins, left if len(left) <= len(right) else right, g, h, room)
    taken = np.empty_like(rest)
    for line, b in enumerate(bin_of):
        for i in range(3):
            taken[line, i], room[b, i] = room[b, i], 0.0
            rest[line, i] -= taken[line, i]
    smaller = bins, room, without_empty_bins(first, bin_of, taken)
    larger = bins, room, without_empty_bins(first, bin_of, rest)
    return (smaller, larger) if len(left) <= len(right) else (larger, smaller)


@compiled
def grow_on_bins(
    bins: Bins, config: GrowerConfig, rows: Indices, g: Floats, h: Floats, feature_orders: Indices
) -> tuple[Floats, Indices]:
    sums = np.zeros((len(bins.lowest), 3))
    add_rows(bins, rows, g, h, sums)
    every_bin = np.arange(len(sums), dtype=np.uint32)
    root = bins, np.zeros_like(sums), without_empty_bins(bins.first, every_bin, sums)
    return grow(best_binned_split, divide_histogram, root, config, rows, g, h, feature_orders)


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
