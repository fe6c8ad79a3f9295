"""A regression tree, and the one function that grows it."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from gbcourse.arrays import Floats, Indices, Mask, Weights
from gbcourse.leaves import Leaves
from gbcourse.routing import find_leaves
from gbcourse.splits import Limits, Node, Split, best_cut, threshold_between


@dataclass(eq=False, repr=False)
class Tree:
    """A fitted tree, as arrays with one entry a node. Node 0 is the root.

    Attributes
    ----------
    feature, threshold : ndarray
        A node's question: a row goes left if ``x[feature] <= threshold``.
    clearance : ndarray
        How far the threshold is from the nearest training value.
    left : ndarray
        The left child; the right child is ``left + 1``. A leaf has 0.
    gain : ndarray
        How much the node's cut lowered the summed squared error.
    value : ndarray
        What a leaf predicts, before any learning rate. 0 at other nodes.
    weight : ndarray
        The number of training rows in a leaf (their summed h, if weighted). 0 at other nodes.
    n_features : int
        How many columns the tree expects.
    learned_sides : dict
        For each node that met NaN in training, whether NaN goes left.
    """

    feature: Indices
    threshold: Floats
    clearance: Floats
    left: Indices
    gain: Floats
    value: Floats
    weight: Floats
    n_features: int
    learned_sides: dict[int, bool] = field(default_factory=dict)

    def apply(self, X: ArrayLike) -> Indices:
        """The leaf that each row of X ends in."""
        X = np.asarray(X, dtype=float)
        if X.ndim != 2 or X.shape[1] != self.n_features:
            raise ValueError(f"X must have shape (rows, {self.n_features}). Got {X.shape}.")
        return find_leaves(self, X, np.isnan(X).any()).astype(np.intp)

    def predict(self, X: ArrayLike) -> Floats:
        """The value of the leaf that each row of X ends in."""
        return self.value[self.apply(X)]

    def summed_upwards(self, at_leaves: Floats) -> Floats:
        """Give every node the total of the leaves below it."""
        totals = at_leaves.copy()
        for node in self.left.nonzero()[0][::-1]:  # children come after their parents
            totals[node] = totals[self.left[node]] + totals[self.left[node] + 1]
        return totals

    def missing_goes_left(self) -> Mask:
        """Where NaN goes at each node: the side it learned, or else the heavier side."""
        weight = np.append(self.summed_upwards(self.weight), 0)
        goes_left = weight[self.left] >= weight[self.left + 1]
        goes_left[list(self.learned_sides)] = list(self.learned_sides.values())
        return goes_left | (self.left == 0)

    def __repr__(self) -> str:
        return f"<Tree with {np.count_nonzero(self.left == 0)} leaves>"


LEAF = (0, np.inf, 0.0, 0, 0.0)  # feature, threshold, clearance, left, gain


def grow_tree(
    root: Node, g: Floats, h: Weights, limits: Limits, split: Callable[..., Split]
) -> tuple[Tree, Leaves]:
    """Grow a tree greedily; return it, and the rows that ended in each leaf.

    For a plain tree fitted to targets r with weights w, pass g = -w·r and h = w (None for all
    ones). A leaf predicts -G / (H + λ), with G and H the sums of g and h over its rows: that is
    the mean of r. `split(node, ...)` does `node.split(...)`, or recalls it from an earlier tree.
    """
    scale = max(g.item(g.argmax()), -g.item(g.argmin())) or 1.0  # the largest |g|
    scaled_g = g / scale  # so that squares neither overflow nor vanish

    nodes, rows_in_leaf = [LEAF], {}
    pending = [(0, limits.max_depth, root)]
    while pending:
        index, depth_left, node = pending.pop()
        may_split = depth_left and node.size >= limits.min_samples_split
        cut = best_cut(node, scaled_g, h, limits) if may_split else None
        if cut is None:
            rows_in_leaf[index] = node.rows
            continue
        feature, position, gain = cut
        below, above, left, right = split(node, feature, position, depth_left == 1)
        threshold, child = threshold_between(below, above), len(nodes)
        nodes[index] = (feature, threshold, threshold - below, child, gain * scale * scale)
        nodes += (LEAF, LEAF)
        pending += ((child + 1, depth_left - 1, right), (child, depth_left - 1, left))

    features, thresholds, clearances, lefts, gains = map(np.array, zip(*nodes, strict=True))
    values, weights = np.zeros(len(nodes)), np.zeros(len(nodes))
    leaves = Leaves(rows_in_leaf)
    G, H = leaves.sums(g), leaves.sums(h)
    values[leaves.nodes], weights[leaves.nodes] = -G / (H + limits.l2), H
    tree = Tree(features, thresholds, clearances, lefts, gains, values, weights, root.n_features)
    return tree, leaves
