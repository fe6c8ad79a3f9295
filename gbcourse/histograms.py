"""Splits between bins: add up g and h in each bin, and search the bins, not the rows (lesson 13).

A feature with no more distinct values than bins gets one bin a value, and its splits are exact.
"""

from typing import Any, NamedTuple

import numpy as np

from gbcourse.arrays import Floats, Indices, Mask
from gbcourse.compiled import compiled, compiled_into_callers
from gbcourse.growing import Node, Recipe, grow, split_gain, tie_limit


class Bins(NamedTuple):
    """The training table with each value replaced by its bin. All bins are numbered in one run."""

    of_row: Indices  # (rows, columns)
    first: Indices  # each column's first bin
    lowest: Floats  # the extreme training values of each bin
    highest: Floats


Summary = tuple[Bins, Floats]  # with a node's histogram


@compiled
def histogram(bins: Bins, rows: Indices, g: Floats, h: Floats) -> Floats:
    """G, H and the number of rows in each bin."""
    sums, of_row = np.zeros((len(bins.lowest), 3)), bins.of_row
    for row in rows:
        g_row, h_row = g[row], h[row]
        for column in range(of_row.shape[1]):
            b = of_row[row, column]
            sums[b, 0] += g_row
            sums[b, 1] += h_row
            sums[b, 2] += 1
    return sums


@compiled_into_callers
def best_binned_split(
    recipe: Recipe, summary: Summary, column: int, node: Node, g: Floats, h: Floats, to_beat: float
) -> tuple[float, float, float]:
    """As `best_exact_split`, but moving a whole bin at a time to the left."""
    bins, first = summary[0], summary[0].first[column]
    sums = summary[1][first : bins.first[column + 1]]
    G, H = node.G - node.offset * node.H, node.H
    gains, best = np.full(len(sums), -np.inf), -np.inf
    G_L = H_L = n_left = 0.0
    for b in range(len(sums)):
        G_L += sums[b, 0] - node.offset * sums[b, 1]
        H_L += sums[b, 1]
        n_left += sums[b, 2]
        if min(n_left, len(node.rows) - n_left) >= recipe.min_samples_leaf:
            gain = split_gain(G_L, max(H_L, 1e-15 * H), G, H, recipe.l2)
            # An empty bin is no place to split, though subtraction may have left a trace in it.
            gains[b] = gain if sums[b, 2] else -np.inf
            best = max(best, gains[b])

    below = 0
    while best > to_beat and tie_limit(gains[below], node.rounding) < best:
        below += 1
    above = min(below + 1, len(sums) - 1)  # the next bin that has rows in this node
    while above + 1 < len(sums) and not sums[above, 2]:
        above += 1
    return best, bins.highest[first + below], bins.lowest[first + above]


@compiled
def divide_histogram(
    summary: Summary, goes_left: Mask, left: Indices, right: Indices, g: Floats, h: Floats
) -> tuple[Summary, Summary]:
    """Add up only the smaller child. The other's histogram is the parent's minus that."""
    bins, parent = summary
    smaller = histogram(bins, left if len(left) <= len(right) else right, g, h)
    larger = (parent.ravel() - smaller.ravel()).reshape(parent.shape)
    if len(left) <= len(right):
        return (bins, smaller), (bins, larger)
    return (bins, larger), (bins, smaller)


@compiled
def grow_on_bins(
    bins: Bins, recipe: Recipe, rows: Indices, g: Floats, h: Floats, feature_orders: Indices
) -> tuple[Floats, Indices]:
    root = bins, histogram(bins, rows, g, h)
    return grow(best_binned_split, divide_histogram, root, recipe, rows, g, h, feature_orders)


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
    return Bins(of_row, np.array(first), np.concatenate(lowest), np.concatenate(highest))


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
