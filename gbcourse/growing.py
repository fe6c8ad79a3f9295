"""Growing a tree: at each node try every split, keep the best, and go on with both children.

Each row brings two numbers, g and h, and G and H are their sums over a node (lesson 13). For a
plain tree fitted to targets r, g = -r and h = 1. Then a leaf, -G / H, is the mean of r, and the
gain of a split is the fall in squared error (lesson 00).
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from gbcourse._numerics.arrays import Floats, Indices, Mask
from gbcourse._numerics.compiled import compiled, compiled_inline

TIE = 1e-10  # gains this close, relatively, count as equal: rounding must not pick the split
Search = Callable[..., tuple[float, float, float]]  # such as `best_exact_split`


class GrowerConfig(NamedTuple):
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
    offset: float  # their mean g / h. Taking it off changes no gain, and saves digits; 0 with λ
    rounding: float  # gains that differ by less than this differ by rounding alone


class Entry(NamedTuple):
    """One node of a finished tree. `Tree` says what each number means."""

    feature: float
    threshold: float
    left: float
    missing_left: float
    value: float
    weight: float
    n_rows: float
    gain: float
    clearance: float


@compiled
def make_leaf(G: float, H: float, l2: float, n_rows: float) -> Entry:
    value = -G / (H + l2)
    return Entry(0.0, np.inf, 0.0, 1.0, value, weight=H, n_rows=n_rows, gain=0.0, clearance=0.0)


@compiled
def split_gain(G_L: float, H_L: float, G: float, H: float, l2: float) -> float:
    """How much better two leaves fit than one."""
    G_R, H_R = G - G_L, max(H - H_L, 1e-15 * H)  # rounding must not leave a side weightless
    return G_L**2 / (H_L + l2) + G_R**2 / (H_R + l2) - G**2 / (H + l2)


@compiled
def tie_limit(gain: float, rounding: float) -> float:
    """What it takes to beat `gain`. Among equals the first feature wins, at its lowest split."""
    return gain + max(TIE * gain, rounding)


@compiled_inline
def best_exact_split(
    config: GrowerConfig,
    order: Indices,
    column: int,
    node: Node,
    g: Floats,
    h: Floats,
    to_beat: float,
) -> tuple[float, float, float]:
    """A column's best gain over `to_beat`, and the values just below and above that split."""
    x, rows = config.columns[column], order[column]
    G, H = node.G - node.offset * node.H, node.H
    best, at = -np.inf, 0
    G_L = H_L = 0.0
    for i in range(len(rows) - config.min_samples_leaf):  # move one row at a time to the left
        G_L += g[rows[i]] - node.offset * h[rows[i]]
        H_L += h[rows[i]]
        gain = split_gain(G_L, H_L, G, H, config.l2)
        if gain > to_beat and i + 1 >= config.min_samples_leaf and x[rows[i]] < x[rows[i + 1]]:
            best, to_beat, at = gain, tie_limit(gain, node.rounding), i
    return best, x[rows[at]], x[rows[at + 1]]


@compiled_inline
def choose_split(
    search: Search,
    summary: Any,
    config: GrowerConfig,
    features: Indices,
    node: Node,
    g: Floats,
    h: Floats,
) -> tuple[float, int, float, float]:
    """Search the first `max_features` features that can be split; return the best, and where."""
    best, best_column, best_below, best_above = -np.inf, 0, 0.0, 0.0
    n_searched = 0
    for feature in features:
        can_be_split = False
        for column in range(config.first_column[feature], config.first_column[feature + 1]):
            # Drawn features come in any order, and each has to show whether it can be split.
            to_beat = -np.inf if config.max_features < len(features) else best
            gain, below, above = search(config, summary, column, node, g, h, to_beat)
            can_be_split |= gain > -np.inf
            wins_tie = column < best_column and tie_limit(gain, node.rounding) >= best
            if gain > tie_limit(best, node.rounding) or wins_tie:
                best, best_column, best_below, best_above = gain, column, below, above
        n_searched += can_be_split
        if n_searched == config.max_features:
            break
    return best, best_column, best_below, best_above


@compiled
def grow_exactly(
    order: Indices,
    config: GrowerConfig,
    rows: Indices,
    g: Floats,
    h: Floats,
    feature_orders: Indices,
) -> tuple[Floats, Indices]:
    """`order` lists the rows from low to high in each column."""
    root = order[:, 0:]  # a slice, as the children's will be
    return grow(best_exact_split, divide_order, root, config, rows, g, h, feature_orders)


@compiled_inline
def grow(
    search: Search,
    divide: Callable[..., tuple[Any, Any]],
    summary: Any,
    config: GrowerConfig,
    rows: Indices,
    g: Floats,
    h: Floats,
    feature_orders: Indices,
) -> tuple[Floats, Indices]:
    """Return a table of entries, and each row's leaf (-1 if not among `rows`).

    `search` looks through a node's `summary`, and `divide` makes its children's. Here the summary
    is the node's part of `order`; in `histograms.py` it is a histogram.
    """
    blank = make_leaf(0.0, 1.0, 0.0, 0.0)  # holds a node's place until its turn comes
    entries, n_searches = [blank], 0
    leaf_of_row, goes_left = np.full(len(g), -1), np.empty(len(g), np.bool_)
    pending = [(0, 0, make_node(rows, g, h, config.l2), summary)]
    while pending:
        index, depth, node, summary = pending.pop()

        gain, column, below, above = -np.inf, 0, 0.0, 0.0  # no split, unless one is found
        if depth < config.max_depth and len(node.rows) >= config.min_samples_split:
            features = feature_orders[n_searches % len(feature_orders)]
            n_searches += 1
            if targets_differ(node.rows, g, h):
                gain, column, below, above = choose_split(
                    search, summary, config, features, node, g, h
                )

        if not gain + node.rounding >= 0:  # a gain of zero will do, as XOR needs one; NaN will not
            entries[index] = make_leaf(node.G, node.H, config.l2, float(len(node.rows)))
            for row in node.rows:
                leaf_of_row[row] = index
            continue

        parted, n_left = np.empty_like(node.rows), 0
        for row in node.rows:
            goes_left[row] = config.columns[column, row] <= below
            n_left += int(goes_left[row])
        partition(node.rows, goes_left, n_left, parted)
        left = make_node(parted[:n_left], g, h, config.l2)
        right = make_node(parted[n_left:], g, h, config.l2)
        of_left = of_right = summary
        if depth + 1 < config.max_depth:
            of_left, of_right = divide(summary, goes_left, left.rows, right.rows, g, h)

        child, threshold = len(entries), midpoint(below, above)
        entries[index] = Entry(
            feature=float(column),
            threshold=threshold,
            left=float(child),
            missing_left=1.0 * (left.H * (1 + TIE) >= right.H),
            value=0.0,
            weight=0.0,
            n_rows=float(len(node.rows)),
            gain=gain,
            clearance=threshold - below,
        )
        entries += [blank, blank]
        pending += [(child + 1, depth + 1, right, of_right), (child, depth + 1, left, of_left)]
    return np.array(entries), leaf_of_row


@compiled
def make_node(rows: Indices, g: Floats, h: Floats, l2: float) -> Node:
    G = H = size = 0.0
    for row in rows:
        G += g[row]
        H += h[row]
        size += abs(g[row])
    return Node(rows, G, H, 0.0 if l2 else G / H, (1e-14 * size) ** 2 / (H + l2))


@compiled
def targets_differ(rows: Indices, g: Floats, h: Floats) -> bool:
    """By more than the last digit, which dividing can move."""
    first = g[rows[0]] / h[rows[0]]
    for row in rows:  # noqa: SIM110 (Numba has no `any` for this)
        if abs(g[row] / h[row] - first) > 1e-15 * abs(first):
            return True
    return False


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


@compiled_inline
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
