"""Trees that choose their splits and leave the leaf values to the booster, for homework 07 and 08.

`leaf_of = two_leaves(X, targets)` fits a tree, and `leaf_of(X_new)` gives the number of the leaf
that each row reaches. Leaves count from 0, and each holds at least one training row.
"""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from gbcourse.checks.learners import Constant, Fit, Model, Split, WeightedSum, fit_tree
from gbteach.hints.working import record_step


def two_leaves(X: np.ndarray, targets: np.ndarray) -> Model:
    """The leaves of a stump."""
    return _leaf_numbers(fit_tree(X, targets, 1))


def four_leaves(X: np.ndarray, targets: np.ndarray) -> Model:
    """The leaves of a tree of depth 2: four at most."""
    return _leaf_numbers(fit_tree(X, targets, 2))


@dataclass(frozen=True)
class Filled:
    """A tree with a value in each leaf."""

    leaf_of: Model
    values: np.ndarray

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return self.values[self.leaf_of(X)]


def fill_leaves(
    leaf_of: Model, X: np.ndarray, value: Callable[..., float], *columns: np.ndarray
) -> Filled:
    """Give each leaf `value(*columns)`, with the columns cut down to that leaf's rows."""
    leaf = leaf_of(X)
    values = [value(*(column[leaf == j] for column in columns)) for j in range(leaf.max() + 1)]
    return Filled(leaf_of, np.array(values))


def boost_leaves(
    X: np.ndarray,
    y: np.ndarray,
    fit_leaves: Fit,
    rates: list[float],
    start: float,
    target: Callable[[np.ndarray, np.ndarray], np.ndarray],
    leaf_value: Callable[[np.ndarray, np.ndarray], float],
) -> WeightedSum:
    """`target(y, F)` chooses each tree's cuts, and `leaf_value(y, F)` fills each leaf."""
    F = Constant(start)(X)
    record_step("Start", {"best constant": start})
    trees = []
    for m, rate in enumerate(rates, start=1):
        targets = target(y, F)
        leaf_of = fit_leaves(X, targets)
        record_step(f"Round {m}", {"negative gradients": targets, "each row's leaf": leaf_of(X)})
        trees.append(tree := fill_leaves(leaf_of, X, leaf_value, y, F))
        F = F + rate * tree(X)
        record_step(f"End of round {m}", {"leaf values, before the rate": tree.values, "F": F})
    record_step("Kept for new rows", {"start": start, "each tree's rate": rates})
    return WeightedSum(start, trees, rates)


def _leaf_numbers(tree: Model) -> Model:
    def renumber(node: Model, numbers: Iterator[int]) -> Model:
        if not isinstance(node, Split):
            return Constant(next(numbers))
        children = (renumber(child, numbers) for child in (node.left, node.right))
        return Split(node.feature, node.cut, *children)

    numbered = renumber(tree, itertools.count())
    return lambda X: numbered(X).astype(int)
