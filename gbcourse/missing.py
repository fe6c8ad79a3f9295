"""Let each split choose a side for NaN, without the grower knowing about it (lesson 13).

A feature with missing values is offered to the grower as two columns: with NaN as +inf, so that it
goes right at every split, and as -inf, so that it goes left. Choosing a column is choosing a side.
"""

import numpy as np

from gbcourse._numerics.arrays import Floats, Indices
from gbcourse.tree import Tree


class MissingValues:
    """Where a training table has NaN, and how its features map to the grower's columns."""

    def __init__(self, X: Floats) -> None:
        self.rows, self.features = np.isnan(X).nonzero()
        copies = 1 + (np.bincount(self.features, minlength=X.shape[1]) > 0)
        self.first_column = np.append(0, copies.cumsum())
        self.feature_of = np.arange(X.shape[1]).repeat(copies)
        self.sends_left = np.append(False, self.feature_of[1:] == self.feature_of[:-1])

    def columns(self, X: Floats) -> Floats:
        """The table that the grower sees, transposed: a row for each of its columns."""
        columns = np.ascontiguousarray(X.T[self.feature_of])
        columns[self.first_column[self.features], self.rows] = np.inf
        columns[self.first_column[self.features] + 1, self.rows] = -np.inf
        return columns

    def restore(self, tree: Tree, leaf_of_row: Indices) -> None:
        """Rewrite a tree that was grown on the columns as a tree on the features."""
        column, feature, missing_left = tree.feature.copy(), tree.feature, tree.missing_left
        feature[:] = self.feature_of[column]
        at_leaves = np.zeros((len(tree.left) + 1, tree.n_features))  # the last row is for leaf -1
        at_leaves[leaf_of_row[self.rows], self.features] = 1
        met_nan = tree.summed_upwards(at_leaves)
        for node in tree.left.nonzero()[0].tolist():
            if met_nan[node, feature[node]]:
                side = bool(self.sends_left[column[node]])
                missing_left[node] = tree.learned_sides[node] = side
