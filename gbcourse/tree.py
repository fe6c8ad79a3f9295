"""A fitted regression tree, and how a row finds its leaf. `growing.py` makes one."""

import numpy as np
from numpy.typing import ArrayLike

from gbcourse._numerics.arrays import Floats, Indices, Records, as_table
from gbcourse._numerics.compiled import compiled
from gbcourse._numerics.tree_storage import StoredTree, checked_nodes


@compiled
def find_leaves(X: Floats, nodes: Records, depth: int) -> Indices:
    """Start every row at the root, and move them all down one level at a time.

    No row waits for another, so the processor can work on several at once.
    """
    at = np.zeros(len(X), np.uint32)
    for _ in range(depth):
        for row in range(len(X)):
            node = nodes[at[row]]
            x = X[row, np.uintp(node["feature"])]  # an index that cannot be negative is faster
            goes_right = (not node["missing_left"]) if np.isnan(x) else x > node["threshold"]
            # Children have higher numbers, so max picks the left child; add 1 for the right.
            # A row stays in its leaf: there `left` is 0, and nothing goes right.
            at[row] = max(node["left"], at[row]) + goes_right
    return at


class Tree(StoredTree):
    """A fitted tree, as arrays with one entry a node. Node 0 is the root.

    The arrays may be edited. Predictions follow the edit, or raise if it has broken the tree.

    Attributes
    ----------
    feature, threshold : ndarray
        A node's split: a row goes left if ``x[feature] <= threshold``.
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

    def predict(self, X: ArrayLike) -> Floats:
        """The value of the leaf that each row of X ends in."""
        return np.take(self.value, self.apply(X))

    def apply(self, X: ArrayLike) -> Indices:
        """The leaf that each row of X ends in."""
        X = as_table(X)
        self.check_shape(X)
        nodes, _, depths = checked_nodes([self], self.n_features)
        return find_leaves(X, nodes, depths[0]).astype(np.intp)

    @property
    def depth(self) -> int:
        """The most splits between the root and a leaf."""
        _, _, depths = checked_nodes([self], self.n_features)
        return int(depths[0])
