"""Sort or bin a training table once, so that many trees can be grown on it."""

from collections.abc import Sequence

import numpy as np

from gbcourse._numerics.arrays import Floats, Indices, Mask, Records, Weights, as_table
from gbcourse._numerics.compiled import compiled
from gbcourse._numerics.tree_storage import depth_of
from gbcourse.growing import GrowerConfig, grow_exactly
from gbcourse.histograms import grow_on_bins, make_bins
from gbcourse.missing import MissingValues
from gbcourse.tree import Tree, find_leaves


class TreeFitter:
    def __init__(self, X: Floats, max_bins: int | None, **limits: float) -> None:
        """`limits` are those of a `GrowerConfig`."""
        self.missing = MissingValues(X)
        self.config = GrowerConfig(self.missing.columns(X), self.missing.first_column, **limits)  # type: ignore[arg-type]
        self.bins = make_bins(self.config.columns, max_bins) if max_bins else None
        if not max_bins:
            self.order = self.config.columns.argsort(axis=1).astype(np.uint32)
        self.all_rows, self.ones = np.arange(len(X), dtype=np.uint32), np.ones(len(X))
        self.all_features = np.arange(X.shape[1])[np.newaxis]

    def fit(
        self, g: Floats, h: Weights, keep: Mask | None, seed: Sequence[int]
    ) -> tuple[Tree, Indices]:
        """Grow a tree on the rows marked in `keep`, or on all. Return it, and each row's leaf."""
        rows = self.all_rows if keep is None else self.all_rows[keep]
        h = self.ones if h is None else np.ascontiguousarray(h)
        if not g.shape == h.shape == self.ones.shape:  # compiled code does not check its indices
            raise ValueError(
                f"A loss's gradient and hessian must have one number a row, shape "
                f"{self.ones.shape}. Got {g.shape} and {h.shape}."
            )
        scale = float(np.abs(g).max()) or 1.0  # so that squared sums cannot overflow or underflow
        arguments = rows, g / scale, h, self.config, self._feature_orders(seed)
        if self.bins:
            nodes, leaf_of_row = grow_on_bins(self.bins, *arguments)
        else:
            order: Indices = self.order  # the grower rearranges it, so each tree gets a copy
            order = order.copy() if keep is None else _keep_rows(order, keep)
            nodes, leaf_of_row = grow_exactly(order, *arguments)
        _undo_scaling(nodes, scale)
        tree = Tree(nodes, self.all_features.size)
        if len(self.missing.rows):
            self.missing.restore(tree, leaf_of_row)
        return tree, leaf_of_row

    def _feature_orders(self, seed: Sequence[int]) -> Indices:
        """The order in which each node tries the features, until it has searched `max_features`."""
        if self.config.max_features >= self.all_features.size:
            return self.all_features
        n_searches = min(2 ** min(self.config.max_depth, 32), len(self.all_rows))  # at most
        return np.random.default_rng(seed).random((n_searches, self.all_features.size)).argsort()


def apply_unchecked(tree: Tree, X: Floats) -> Indices:
    """`tree.apply(X)` without its checks, for use during a fit, when nobody has edited the tree."""
    return find_leaves(as_table(X), tree._nodes, depth_of(tree._nodes)).astype(np.intp)


@compiled
def _undo_scaling(nodes: Records, scale: float) -> None:
    for node in nodes:
        node["value"] *= scale
        node["gain"] *= scale * scale


def _keep_rows(order: Indices, keep: Mask) -> Indices:
    """Drop the same rows from the order of every column. What remains is still sorted."""
    return order.compress(keep[order].ravel()).reshape(len(order), -1)
