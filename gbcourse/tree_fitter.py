"""Prepare a training table once, so that many trees can be grown on it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from gbcourse.arrays import Floats, Mask, Weights
from gbcourse.histograms import BinnedColumns
from gbcourse.leaves import Leaves
from gbcourse.missing import Gaps
from gbcourse.sorted_columns import SortedColumns
from gbcourse.splits import Limits
from gbcourse.tree import Tree, grow_tree


class TreeFitter:
    """Sorts or bins X, looks after its gaps, and draws `max_features` features at each node."""

    def __init__(self, X: Floats, limits: Limits, max_features: int, max_bins: int | None) -> None:
        self.limits = limits
        self.max_features = max_features if max_features < X.shape[1] else None
        self.gaps = Gaps(X) if np.isnan(X).any() else None
        self.source = self.gaps.source if self.gaps else np.arange(X.shape[1])
        self.columns = _arrange(self.gaps.filled(X) if self.gaps else X, max_bins)

    def grow(
        self, g: Floats, h: Weights, keep: Mask | None, make_rng: Callable[[], np.random.Generator]
    ) -> tuple[Tree, Leaves]:
        """Grow a tree on the rows marked in `keep`, or on all; see `grow_tree`."""
        limits = self.limits
        if self.max_features:
            limits = replace(limits, hide_features=partial(self._hide_features, make_rng()))
        tree, leaves = grow_tree(self.columns.root(keep), g, h, limits)
        return self.gaps.restore(tree, leaves) if self.gaps else tree, leaves

    def _hide_features(self, rng: np.random.Generator, gain: Floats) -> None:
        """Leave `max_features` features in play, drawn from those that can be cut at all."""
        ticket = rng.random(self.source[-1] + 1)[self.source]
        ticket[gain.max(axis=1) == -np.inf] = np.inf
        gain[ticket > np.unique(ticket)[: self.max_features][-1]] = -np.inf


def _arrange(X: Floats, max_bins: int | None) -> SortedColumns | BinnedColumns:
    if max_bins is not None:
        return BinnedColumns(X, max_bins)
    columns = SortedColumns(X)
    # When values repeat a lot, one bin a value finds the same exact cuts with less work.
    most_distinct = int(columns.n_distinct.max())
    if X.size >= 4000 and 20 * most_distinct <= len(X):
        return BinnedColumns(X, most_distinct)
    return columns
