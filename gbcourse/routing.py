"""Send rows down fitted trees. Two ways give the same leaves; which is quicker depends on size."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from gbcourse.arrays import Floats, Indices, Mask

if TYPE_CHECKING:
    from gbcourse.tree import Tree

SMALL_TREE = 255  # nodes; up to here a leaf's number fits in one byte


def asking_is_quicker(n_rows: int, n_nodes: int) -> bool:
    """Whether `ask_every_question`, with its few NumPy calls a node, beats walking many trees."""
    return n_nodes <= SMALL_TREE and n_rows >= 2000 + 100 * n_nodes


def find_leaves(tree: "Tree", X: Floats, has_gaps: bool | np.bool_) -> Indices:
    """The leaf of each row of X in one tree."""
    if len(tree.left) <= SMALL_TREE:
        return ask_every_question(tree, X, has_gaps)
    return Forest([tree]).walk(X, has_gaps)[0]


def goes_right(x: Floats, threshold: Any, missing_goes_left: Any = None) -> Mask:
    """Answer a node's question. Leave `missing_goes_left` out when x has no NaN."""
    answer = x > threshold
    return answer if missing_goes_left is None else answer | (np.isnan(x) & ~missing_goes_left)


def ask_every_question(tree: "Tree", X: Floats, has_gaps: bool | np.bool_) -> Indices:
    """For a small tree: from the bottom up, find the leaf that a row would reach from each node.

    That asks each row questions it would never meet, but whole columns compare very quickly.
    """
    if len(tree.left) == 1:
        return np.zeros(len(X), np.uint8)
    sides = tree.missing_goes_left() if has_gaps else [None] * len(tree.left)
    reached: list[Any] = list(np.arange(len(tree.left), dtype=np.uint8))
    for node in tree.left.nonzero()[0][::-1].tolist():
        child = tree.left.item(node)
        right = goes_right(X[:, tree.feature.item(node)], tree.threshold.item(node), sides[node])
        a, b, right = reached[child], reached[child + 1], right.view(np.uint8)
        # np.where(right, b, a), as sums on bytes, which need no branch. Two leaves have b = a + 1.
        reached[node] = a + right if a.ndim == b.ndim == 0 else a ^ (right * (a ^ b))
        reached[child] = reached[child + 1] = None
    return reached[0]


class Forest:
    """Trees laid end to end in one set of arrays, so that all take a step at once."""

    def __init__(self, trees: Sequence["Tree"]) -> None:
        self.trees = trees
        sizes = np.array([len(tree.left) for tree in trees])
        self.most_nodes = int(sizes.max())
        self.roots = sizes.cumsum() - sizes
        self.feature = np.concatenate([tree.feature for tree in trees])
        self.threshold = np.concatenate([tree.threshold for tree in trees])
        self.value = np.concatenate([tree.value for tree in trees])
        left = np.concatenate([tree.left for tree in trees])
        # A leaf leads to itself: its threshold is infinite, so every row "goes left" and stays.
        self.left = np.where(left == 0, np.arange(len(left)), left + self.roots.repeat(sizes))
        self.depth, level = 0, self.roots
        while len(level := self.left[level[left[level] > 0]]):
            self.depth, level = self.depth + 1, np.append(level, level + 1)

    @cached_property
    def missing_goes_left(self) -> Mask:
        return np.concatenate([tree.missing_goes_left() for tree in self.trees])

    def walk(self, X: Floats, has_gaps: bool | np.bool_, trees: slice = slice(None)) -> Indices:
        """Move every row down these trees a level at a time; return (trees, rows) of leaves."""
        roots = self.roots[trees]
        node = roots[:, np.newaxis]
        flat, row_starts = X.ravel(), np.arange(0, X.size, X.shape[1])
        for level in range(max(self.depth, 1)):
            if level == 0:  # all rows share the root's feature: read whole columns
                x = X.T[self.feature[roots]]
            else:
                x = flat.take(self.feature.take(node) + row_starts)
            sides = self.missing_goes_left.take(node) if has_gaps else None
            node = self.left.take(node) + goes_right(x, self.threshold.take(node), sides)
        return node
