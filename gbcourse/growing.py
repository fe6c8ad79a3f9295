"""Growing a tree: at each node try every split, keep the best, and go on with both children.

Each row brings g, the slope of its loss, and h, its curvature (not the learner h_m). G and H are
their sums over a node, and a leaf is -G / H, the Newton step of lesson 08. For a plain tree fitted
to targets r, g = -r and h = 1. Then a leaf is the mean of r, and the gain of a split is the
decrease in squared error (lesson 00). `@compiled` only makes a function faster.
"""

from typing import Any, NamedTuple

import numpy as np

from gbcourse._numerics import rounding
from gbcourse._numerics.arrays import Floats, Indices, Records
from gbcourse._numerics.compiled import compiled, compiled_method
from gbcourse._numerics.partition import partition, partition_columns
from gbcourse._numerics.tree_storage import blank_nodes, store_leaf, store_split


@compiled
def leaf_value(G: float, H: float, l2: float) -> float:
    return -G / (H + l2)


@compiled
def split_gain(G_L: float, H_L: float, G: float, H: float, l2: float) -> float:
    """How much better two leaves fit than one."""
    # keep_positive stops rounding errors from making H_R zero or negative.
    G_R, H_R = G - G_L, rounding.keep_positive(H - H_L, H)
    return G_L**2 / (H_L + l2) + G_R**2 / (H_R + l2) - G**2 / (H + l2)


class GrowerConfig(NamedTuple):
    columns: Floats  # the training table: columns[j] holds every row's value in column j
    first_column: Indices  # of each feature: one with missing values has two (see `missing.py`)
    max_depth: int
    min_samples_split: int
    min_samples_leaf: int
    max_features: int
    l2: float  # λ, which shrinks leaves towards 0 (lesson 13). It is 0 in a plain tree


class Node(NamedTuple):
    rows: Indices  # the training rows that reach this place in the tree
    G: float
    H: float
    precision: rounding.Precision  # only the helpers in `rounding` look inside this


class Split(NamedTuple):
    gain: float
    column: int
    below: float  # the highest value that goes left
    above: float  # the lowest value that goes right


NO_SPLIT = Split(-np.inf, 0, 0.0, 0.0)


class ExactSearch(NamedTuple):
    """Try every split of a node. `order[j, start:stop]` lists its rows as column j sorts them.

    Below, a `search` is one of these, or a `BinnedSearch` from `histograms.py`.
    """

    order: Indices
    start: int
    stop: int

    @compiled_method
    def best_split(
        self, column: int, node: Node, g: Floats, h: Floats, config: GrowerConfig, to_beat: float
    ) -> Split:
        """The column's best split, if its gain is above `to_beat`."""
        x, rows = config.columns[column], self.order[column, self.start : self.stop]
        # `center` saves digits and changes no gain. Read center(g, ...) as g.
        G, H = rounding.center(node.G, node.H, node.precision), node.H
        best_gain, at = -np.inf, 0
        G_L = H_L = 0.0
        for i in range(len(rows) - config.min_samples_leaf):  # move one row at a time to the left
            G_L += rounding.center(g[rows[i]], h[rows[i]], node.precision)
            H_L += h[rows[i]]
            gain = split_gain(G_L, H_L, G, H, config.l2)
            if gain > to_beat and i + 1 >= config.min_samples_leaf and x[rows[i]] < x[rows[i + 1]]:
                best_gain, at, to_beat = gain, i, rounding.gain_to_beat(gain, node.precision)
        return Split(best_gain, column, x[rows[at]], x[rows[at + 1]])

    @compiled_method
    def for_children(self, left: Node, right: Node, g: Floats, h: Floats) -> tuple[Any, Any]:
        """Both children's rows stay in order, so a fit sorts only once."""
        order, start, stop = self
        partition_columns(order, start, left.rows, right.rows, len(g))
        middle = start + len(left.rows)
        return ExactSearch(order, start, middle), ExactSearch(order, middle, stop)


@compiled
def choose_split(
    search: Any, node: Node, features: Indices, g: Floats, h: Floats, config: GrowerConfig
) -> Split:
    """The best split among the first `max_features` of `features` that can be split at all."""
    if rounding.is_pure(node.rows, g, h):
        return NO_SPLIT
    best, n_searched = NO_SPLIT, 0
    for feature in features:
        can_be_split = False
        for column in range(config.first_column[feature], config.first_column[feature + 1]):
            # Features drawn at random must each report a split, so that they can be counted.
            to_beat = -np.inf if config.max_features < len(features) else best.gain
            split = search.best_split(column, node, g, h, config, to_beat)
            can_be_split |= split.gain > -np.inf
            if rounding.is_better(split, best, node.precision):
                best = split
        n_searched += can_be_split
        if n_searched == config.max_features:
            break
    return best


@compiled
def grow(
    search: Any, rows: Indices, g: Floats, h: Floats, config: GrowerConfig, feature_orders: Indices
) -> tuple[Records, Indices]:
    """Return a tree's nodes, and each row's leaf (-1 if it is not among `rows`).

    A split with a gain of zero is taken, because the splits below it may gain.
    """
    tree, leaf_of_row = blank_nodes(len(rows), config), np.full(len(g), -1)
    n_nodes, n_searches = 1, 0
    pending = [(0, 0, make_node(rows.copy(), g, h, config.l2), search)]  # nodes still to visit
    while pending:
        index, depth, node, search = pending.pop()
        split = NO_SPLIT
        if may_split(node, depth, config):
            features = feature_orders[n_searches % len(feature_orders)]
            split, n_searches = choose_split(search, node, features, g, h, config), n_searches + 1

        if not rounding.is_zero_or_more(split.gain, node.precision):  # no split, or a harmful one
            store_leaf(tree[index], node, leaf_value(node.G, node.H, config.l2))
            for row in node.rows:
                leaf_of_row[row] = index
            continue

        left_rows, right_rows = partition(node.rows, config.columns[split.column], split.below)
        left, right = make_node(left_rows, g, h, config.l2), make_node(right_rows, g, h, config.l2)
        store_split(tree[index], split, left, right, n_nodes)
        is_needed = may_split(left, depth + 1, config) or may_split(right, depth + 1, config)
        searches = search.for_children(left, right, g, h) if is_needed else (search, search)
        pending.append((n_nodes + 1, depth + 1, right, searches[1]))
        pending.append((n_nodes, depth + 1, left, searches[0]))
        n_nodes += 2
    return tree[:n_nodes].copy(), leaf_of_row


@compiled
def grow_exactly(
    order: Indices,
    rows: Indices,
    g: Floats,
    h: Floats,
    config: GrowerConfig,
    feature_orders: Indices,
) -> tuple[Records, Indices]:
    return grow(ExactSearch(order, 0, len(rows)), rows, g, h, config, feature_orders)


@compiled
def may_split(node: Node, depth: int, config: GrowerConfig) -> bool:
    return depth < config.max_depth and len(node.rows) >= config.min_samples_split


@compiled
def make_node(rows: Indices, g: Floats, h: Floats, l2: float) -> Node:
    G = H = abs_G = 0.0
    for row in rows:
        G += g[row]
        H += h[row]
        abs_G += abs(g[row])
    return Node(rows, G, H, rounding.precision_of(G, H, abs_G, l2))
