"""Choosing leaf values: a tree groups the rows, and the loss says how far each group moves."""

from typing import Any, Literal

import numpy as np

from gbcourse._numerics.arrays import Floats, Indices, Weights, by_class, weighted, weights_of
from gbcourse._numerics.loss_base import LossBase


class LeafRules(LossBase):
    """The part of `losses.Loss` that fills in a tree's leaves."""

    #: Whether a leaf gets the `best_step` for its rows, one Newton step, or the mean
    #: negative gradient that the tree put there.
    leaf_rule: Literal["best", "newton", "mean"] = "best"
    #: A factor on Newton steps: (K - 1) / K for K classes.
    damping = 1.0

    def fill_leaves(
        self, values: list[Floats], leaves: list[Indices], y: Floats, F: Floats, weight: Weights
    ) -> None:
        """Set the `values` of each class's tree, given each row's leaf (-1 for a row left out)."""
        loss: Any = self  # a subclass supplies the formulas
        if self.leaf_rule == "best":  # lesson 07
            for leaf, rows in rows_by_leaf(leaves[0]).items():
                values[0][leaf] = loss.best_step(y[rows], F[rows], weights_of(weight, rows))
        elif self.leaf_rule == "newton":  # lesson 08
            gradients = by_class(weighted(loss.gradient(y, F), weight))
            hessians = by_class(weighted(loss.hessian(y, F), weight))
            for k, value in enumerate(values):
                G = sum_by_leaf(gradients[k], leaves[k], len(value))
                H = sum_by_leaf(hessians[k], leaves[k], len(value))
                value[:] = -self.damping * G / np.where(H > 1e-150, H, np.inf)  # flat: no step


def rows_by_leaf(leaf_of_row: Indices) -> dict[int, Indices]:
    """The rows of each leaf. A row whose leaf is -1 is in none."""
    order = leaf_of_row.argsort(kind="stable")
    groups = np.split(order, np.flatnonzero(np.diff(leaf_of_row[order])) + 1)
    return {leaf_of_row[rows[0]]: rows for rows in groups if leaf_of_row[rows[0]] >= 0}


def sum_by_leaf(values: Floats, leaf_of_row: Indices, n_nodes: int) -> Floats:
    """Add up one number a row within each leaf."""
    return np.bincount(leaf_of_row + 1, values, n_nodes + 1)[1:].astype(float, copy=False)
