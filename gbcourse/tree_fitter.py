"""Prepare a training table once, so that many trees can be grown on it."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial

import numpy as np

from gbcourse.arrays import Floats, Mask, Weights
from gbcourse.histograms import BinnedColumns
from gbcourse.leaves import Leaves
from gbcourse.missing import Gaps
from gbcourse.sorted_columns import SortedColumns
from gbcourse.splits import Limits, Split
from gbcourse.tree import Tree, grow_tree

MEMORY_FOR_CUTS = 8 * 2**20  # bytes; with more, keeping old nodes costs more than it saves


class TreeFitter:
    """Sorts or bins X, looks after its gaps, and draws `max_features` features at each node."""

    def __init__(self, X: Floats, limits: Limits, max_features: int, max_bins: int | None) -> None:
        self.limits = limits
        self.max_features = max_features if max_features < X.shape[1] else None
        self.gaps = Gaps(X) if np.isnan(X).any() else None
        self.source = self.gaps.source if self.gaps else np.arange(X.shape[1])
        self.columns = _arrange(self.gaps.filled(X) if self.gaps else X, max_bins, limits.max_depth)
        self.root = self.columns.root(None)
        # Boosting makes the same cuts again and again, so remember the children of recent ones.
        remembered = min(1024, MEMORY_FOR_CUTS // self.columns.bytes_per_cut)
        self.split: Callable[..., Split] = lru_cache(remembered)(type(self.root).split)

    def grow(
        self, g: Floats, h: Weights, keep: Mask | None, make_rng: Callable[[], np.random.Generator]
    ) -> tuple[Tree, Leaves]:
        """Grow a tree on the rows marked in `keep`, or on all; see `grow_tree`."""
        limits, root, split = self.limits, self.root, self.split
        if self.max_features:
            limits = replace(limits, hide_features=partial(self._hide_features, make_rng()))
        if keep is not None:  # nodes of a fresh sample never come back
            root, split = self.columns.root(keep), type(root).split
        tree, leaves = grow_tree(root, g, h, limits, split)
        return self.gaps.restore(tree, leaves) if self.gaps else tree, leaves

    def _hide_features(self, rng: np.random.Generator, can_be_cut: Mask) -> Mask:
        """Leave `max_features` features in play, drawn from those that can be cut at all."""
        ticket = np.where(can_be_cut, rng.random(self.source[-1] + 1)[self.source], np.inf)
        return ticket > np.unique(ticket)[: self.max_features][-1]


def _arrange(X: Floats, max_bins: int | None, depth: float) -> SortedColumns | BinnedColumns:
    if max_bins is not None:
        return BinnedColumns(X, max_bins)
    if X.size < 4000:
        return SortedColumns(X)
    # When values repeat a lot, one bin a value finds the same exact cuts with less work, unless
    # the tree is so deep that its nodes have fewer rows than bins.
    most_leaves = min(2.0 ** min(depth, 60), len(X))
    few = int(len(X) / max(20, most_leaves / 4))
    X = np.asfortranarray(X)
    if all(len(np.unique(column)) <= few for column in X.T):
        return BinnedColumns(X, few)
    return SortedColumns(X)
