"""The training rows of a tree, lined up leaf by leaf."""

import numpy as np

from gbcourse.arrays import Floats, Indices, Weights


class Leaves:
    """Leaf i is the tree's node `nodes[i]`, and holds `sizes[i]` of `rows` from `starts[i]` on."""

    def __init__(self, rows_in_leaf: dict[int, Indices]) -> None:
        groups = list(rows_in_leaf.values())
        self.nodes = np.array(list(rows_in_leaf))
        self.rows = np.concatenate(groups)
        self.sizes = np.array(list(map(len, groups)))
        self.starts = np.add.accumulate(self.sizes) - self.sizes

    def sums(self, per_row: Weights) -> Floats:
        """Add up one number a row within each leaf; None counts the rows."""
        if per_row is None:
            return self.sizes.astype(float)
        return np.add.reduceat(per_row.take(self.rows), self.starts)

    def spread(self, per_node: Floats) -> Floats:
        """Give each row its leaf's value. The tree must have been grown on all the rows."""
        per_row = np.empty(len(self.rows))
        per_row[self.rows] = per_node[self.nodes].repeat(self.sizes)
        return per_row
