"""Let each split choose a side for NaN, without the grower knowing about it (lesson 13).

A column with gaps is offered to the grower twice: once with NaN as +inf, so that it goes right at
every cut, and once as -inf, so that it goes left. Choosing a copy is choosing a side.
"""

from dataclasses import replace

import numpy as np

from gbcourse.arrays import Floats
from gbcourse.leaves import Leaves
from gbcourse.tree import Tree


class Gaps:
    """Where a training table has NaN, and how its columns map to the grower's."""

    def __init__(self, X: Floats) -> None:
        self.is_missing = np.isnan(X)
        copies = 1 + self.is_missing.any(axis=0)
        self.source = np.arange(X.shape[1]).repeat(copies)  # the feature behind each column
        self.sends_left = np.append(False, self.source[1:] == self.source[:-1])

    def filled(self, X: Floats) -> Floats:
        """The table that the grower sees."""
        stand_in = np.where(self.sends_left, -np.inf, np.inf)
        return np.where(self.is_missing[:, self.source], stand_in, X[:, self.source])

    def restore(self, tree: Tree, leaves: Leaves) -> Tree:
        """Rewrite a tree grown on `filled(X)` as a tree on X."""
        feature, sides = self.source[tree.feature], {}
        gaps_in_leaf = np.zeros((len(tree.left), self.is_missing.shape[1]))
        in_order = self.is_missing.take(leaves.rows, axis=0)
        gaps_in_leaf[leaves.nodes] = np.logical_or.reduceat(in_order, leaves.starts)
        met_gaps = tree.summed_upwards(gaps_in_leaf)  # (nodes, features)
        for node in tree.left.nonzero()[0].tolist():
            if met_gaps[node, feature[node]]:
                sides[node] = bool(self.sends_left[tree.feature[node]])
        n_features = self.is_missing.shape[1]
        return replace(tree, feature=feature, n_features=n_features, learned_sides=sides)
