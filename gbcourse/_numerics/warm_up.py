"""Compile the booster ahead of its first use, so that no lesson has to wait for that."""

from collections.abc import Callable

import numpy as np
from numba.core import event

from gbcourse._numerics.tree_fitter import TreeFitter, apply_unchecked
from gbcourse.ensemble import Ensemble
from gbcourse.ranking import LambdaRank, Queries


class _FirstCompilation(event.Listener):
    def __init__(self, announce: Callable[[], object]) -> None:
        self._announce = announce

    def on_start(self, event: event.Event) -> None:
        self._announce()
        self._announce = lambda: None

    def on_end(self, event: event.Event) -> None:
        pass


def compile_booster(announce: Callable[[], object] = lambda: None) -> None:
    """Use each compiled function once. Calls `announce` if any is not on disk already."""
    X, y = np.eye(2), np.arange(2.0)
    limits = {"max_depth": 1, "min_samples_split": 2, "min_samples_leaf": 1, "max_features": 2}
    with event.install_listener("numba:compile", _FirstCompilation(announce)):
        for max_bins in None, 2:
            tree, _ = TreeFitter(X, max_bins, **limits, l2=0.0).fit(y, None, None, [0])
        tree.predict(X)
        apply_unchecked(tree, X)
        Ensemble(0.0, [[tree]], [1.0]).scores(X)
        LambdaRank(Queries(y, [0, 0])).gradient(y, y)
