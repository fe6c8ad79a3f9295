"""A fitted regression tree, and how a row finds its leaf. `growing.py` makes one."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from gbcourse._numerics.arrays import Floats, Indices, Mask, as_table
from gbcourse._numerics.compiled import compiled
from gbcourse._numerics.tree_checks import checked_arrays


@dataclass(eq=False, repr=False)
class Tree:
    """A fitted tree, as arrays with one entry a node. Node 0 is the root.

    The arrays may be edited. Predictions follow the edit, or raise if it has broken the tree.

    Attributes
    ----------
    feature, threshold : ndarray
        A node's question: a row goes left if ``x[feature] <= threshold``.
    left : ndarray
        The left child; the right child is ``left + 1``. A leaf has 0.
    missing_left : ndarray
        Whether NaN goes left.
    value : ndarray
        What a leaf predicts, before any learning rate. 0 at other nodes.
    weight : ndarray
        H, which is the number of training rows in a leaf of a plain tree. 0 at other nodes.
    n_rows : ndarray
        How many training rows reached the node, whatever their weights.
    gain : ndarray
        How much the node's split lowered the summed squared error.
    clearance : ndarray
        How far the threshold is from the nearest training value.
    n_features : int
        The number of columns that a row must have.
    learned_sides : dict
        `missing_left` at the nodes that met NaN in training. Elsewhere it is the heavier side.
    """

    feature: Indices
    threshold: Floats
    left: Indices
    missing_left: Mask
    value: Floats
    weight: Floats
    n_rows: Indices
    gain: Floats
    clearance: Floats
    n_features: int
    learned_sides: dict[int, bool] = field(default_factory=dict)

    @property
    def depth(self) -> int:
        """The most questions that a row is asked."""
        return int(checked_arrays([self], self.n_features).depths[0])

    def apply(self, X: ArrayLike) -> Indices:
        """The leaf that each row of X ends in."""
        X = as_table(X)
        self.check_shape(X)
        _, (depth,), feature, threshold, left, missing_left, _ = checked_arrays([self], X.shape[1])
        return find_leaves(X, feature, threshold, left, missing_left, depth).astype(np.intp)

    def predict(self, X: ArrayLike) -> Floats:
        """The value of the leaf that each row of X ends in."""
        return np.take(self.value, self.apply(X))

    def check_shape(self, X: Floats) -> None:
        if X.ndim != 2 or X.shape[1] != self.n_features:
            raise ValueError(f"X must have shape (rows, {self.n_features}). Got {X.shape}.")

    def summed_upwards(self, at_leaves: Floats) -> Floats:
        """Give every node the total of the leaves below it."""
        totals = at_leaves.copy()
        for node in self.left.nonzero()[0][::-1]:  # children come after their parents
            totals[node] = totals[self.left[node]] + totals[self.left[node] + 1]
        return totals

    def __repr__(self) -> str:
        return f"<Tree with {np.count_nonzero(self.left == 0)} leaves>"


@compiled
def find_leaves(
    X: Floats, feature: Indices, threshold: Floats, left: Indices, missing_left: Mask, depth: int
) -> Indices:
    """Start every row at the root, and move them all down one level at a time.

    The processor can then work on several rows at once, as none waits for another.
    """
    at = np.zeros(len(X), np.uint32)
    for _ in range(depth):
        for row in range(len(X)):
            node = at[row]
            x = X[row, feature[node]]
            goes_right = (not missing_left[node]) if np.isnan(x) else x > threshold[node]
            # A row stays in its leaf: there `left` is 0, and nothing goes right.
            at[row] = max(left[node], node) + goes_right
    return at


def gain_importances(trees: Iterable[Tree]) -> Floats:
    """Each feature's share of all the gain in some trees."""
    gains = np.sum([np.bincount(t.feature, t.gain, t.n_features) for t in trees], axis=0)
    return gains / (gains.sum() or 1.0)
