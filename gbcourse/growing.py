"""Growing a tree: at each node try every split, keep the best, and go on with both children.

Each row brings two numbers, g and h, and G and H are their sums over a node (lesson 13). For a
plain tree fitted to targets r, g = -r and h = 1. Then a leaf, -G / H, is the mean of r, and the
gain of a split is the fall in squared error (lesson 00).
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from gbcourse.arrays import Floats, Indices, Mask
from gbcourse.compiled import compiled, compiled_into_callers

TIE = 1e-10  # gains this close, relatively, count as equal: rounding must not pick the split
BLANK = (0.0,) * 8  # a line of the table of nodes, whose entries are the arrays of a `Tree`


class Recipe(NamedTuple):
    """What every tree of a fit is grown from, and what holds it back."""

    columns: Floats  # the training table, with a line for each column
    first_column: Indices  # of each feature: one with missing values has two (see `missing.py`)
    max_depth: int
    min_samples_split: int
    min_samples_leaf: int
    max_features: int
    l2: float  # λ


class Node(NamedTuple):
    """The rows that reach one place in the tree."""

    rows: Indices
    G: float
    H: float
    offset: float  # taken off every target. Without λ that changes no gain, and it saves digits
    rounding: float  # gains closer than this are equal; 0 if all the rows have one target


@compiled
def split_gain(G_L: float, H_L: float, G: float, H: float, l2: float) -> float:
    """How much better two leaves fit than one."""
    G_R, H_R = G - G_L, max(H - H_L, 1e-15 * H)  # rounding must not leave a side weightless
    return G_L**2 / (H_L + l2) + G_R**2 / (H_R + l2) - G**2 / (H + l2)


@compiled
def tie_limit(gain: float, rounding: float) -> float:
    """What it takes to beat `gain`. Among equals the first feature wins, at its lowest split."""
    return gain + max(TIE * gain, rounding)


@compiled_into_callers
def best_exact_split(
    recipe: Recipe, order: Indices, column: int, node: Node, g: Floats, h: Floats
) -> tuple[float, float, float]:
    """The best gain in one column, and the values just below and just above that split."""
    x, rows = recipe.columns[column], order[column]
    G, H = node.G - node.offset * node.H, node.H
    best, to_beat, at = -np.inf, -np.inf, 0
    G_L = H_L = 0.0
    for i in range(len(rows) - recipe.min_samples_leaf):  # move one row at a time to the left
        G_L += g[rows[i]] - node.offset * h[rows[i]]
        H_L += h[rows[i]]
        gain = split_gain(G_L, H_L, G, H, recipe.l2)
        if gain > to_beat and i + 1 >= recipe.min_samples_leaf and x[rows[i]] < x[rows[i + 1]]:
            best, to_beat, at = gain, tie_limit(gain, node.rounding), i
    return best, x[rows[at]], x[rows[at + 1]]


@compiled_into_callers
def grow(
    best_split: Callable[..., tuple[float, float, float]],
    divide: Callable[..., tuple[Any, Any]],
    summary: Any,
    recipe: Recipe,
    rows: Indices,
    g: Floats,
    h: Floats,
    feature_orders: Indices,
) -> tuple[Floats, int, Indices]:
    """Return a table of nodes, the tree's depth, and each row's leaf (-1 if not among `rows`).

    `best_split` searches a node's `summary`, and `divide` makes its children's. For exact splits
    the summary is the rows in order of each column; `histograms.py` has the other kind.
    """
    table, tree_depth, n_searches = [BLANK], 0, 0
    leaf_of_row, goes_left = np.full(len(g), -1), np.empty(len(g), np.bool_)
    pending = [(0, 0, add_up(rows, g, h, recipe.l2), summary)]
    while pending:
        index, depth, node, summary = pending.pop()

        gain, column, below, above = -np.inf, 0, 0.0, 0.0
        if depth < recipe.max_depth and len(node.rows) >= recipe.min_samples_split:
            n_tried = 0
            for feature in feature_orders[n_searches % len(feature_orders)]:
                if n_tried == recipe.max_features or not node.rounding:
                    break
                for c in range(recipe.first_column[feature], recipe.first_column[feature + 1]):
                    found, low, high = best_split(recipe, summary, c, node, g, h)
                    ties = gain <= tie_limit(found, node.rounding) and c < column
                    if found > tie_limit(gain, node.rounding) or ties:
                        gain, column, below, above = found, c, low, high
                n_tried += found > -np.inf  # a feature that cannot be split does not count
            n_searches += 1

        if gain < -node.rounding:  # a leaf. A gain of zero is taken, as XOR needs
            table[index] = (0.0, np.inf, 0.0, 1.0, -node.G / (node.H + recipe.l2), node.H, 0.0, 0.0)
            tree_depth = max(tree_depth, depth)
            for row in node.rows:
                leaf_of_row[row] = index
            continue

        rows, n_left = np.empty_like(node.rows), 0
        for row in node.rows:
            goes_left[row] = recipe.columns[column, row] <= below
            n_left += int(goes_left[row])
        partition(node.rows, goes_left, n_left, rows)
        left, right = add_up(rows[:n_left], g, h, recipe.l2), add_up(rows[n_left:], g, h, recipe.l2)
        of_left = of_right = summary
        if depth + 1 < recipe.max_depth:
            of_left, of_right = divide(summary, goes_left, left.rows, right.rows, g, h)

        child, threshold = len(table), midpoint(below, above)
        question = float(column), threshold, float(child), 1.0 * (left.H >= right.H)
        table[index] = (*question, 0.0, 0.0, gain, threshold - below)
        table += [BLANK, BLANK]
        pending += [(child + 1, depth + 1, right, of_right), (child, depth + 1, left, of_left)]
    return np.array(table), tree_depth, leaf_of_row


@compiled
def grow_exactly(
    order: Indices, recipe: Recipe, rows: Indices, g: Floats, h: Floats, feature_orders: Indices
) -> tuple[Floats, int, Indices]:
    root = order[:, 0:]  # a slice, as the children's will be
    return grow(best_exact_split, divide_order, root, recipe, rows, g, h, feature_orders)


@compiled
def add_up(rows: Indices, g: Floats, h: Floats, l2: float) -> Node:
    G = H = difference = 0.0
    for row in rows:
        G += g[row]
        H += h[row]
    first_target = g[rows[0]] / h[rows[0]]
    for row in rows:  # dividing can move the last digit, so look for more than that
        if abs(g[row] / h[row] - first_target) > 1e-15 * abs(first_target):
            difference = g[row] / h[row] - first_target
            break
    return Node(rows, G, H, 0.0 if l2 else G / H, (TIE * difference) ** 2 * H)


@compiled
def divide_order(
    order: Indices, goes_left: Mask, left: Indices, right: Indices, g: Floats, h: Floats
) -> tuple[Indices, Indices]:
    """Part each column's rows in place. Both sides stay in order, so a fit sorts only once."""
    parted = np.empty(order.shape[1], order.dtype)
    for column in range(len(order)):
        partition(order[column], goes_left, len(left), parted)
        for i, row in enumerate(parted):
            order[column, i] = row
    return order[:, : len(left)], order[:, len(left) :]


@compiled_into_callers
def partition(rows: Indices, goes_left: Mask, n_left: int, out: Indices) -> None:
    """Put the rows that go left first, and keep the order within each side."""
    next_left, next_right = 0, n_left
    for row in rows:
        out[next_left if goes_left[row] else next_right] = row
        next_left += int(goes_left[row])
        next_right += int(not goes_left[row])


@compiled
def midpoint(below: float, above: float) -> float:
    """Halfway, unless rounding would put `above` on the left of that."""
    middle = below / 2 + above / 2  # (below + above) / 2 can overflow
    return middle if below <= middle < above or above == np.inf else below
