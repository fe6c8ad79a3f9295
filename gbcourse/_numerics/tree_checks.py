"""Check trees and lay them end to end, as the compiled code that predicts wants them.

Anyone may edit a fitted tree, and compiled code does not check its indices. So every prediction
works on a fresh, checked copy.
"""

from collections.abc import Sequence
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from gbcourse._numerics.arrays import Floats, Indices, Mask
from gbcourse._numerics.compiled import compiled

DTYPES = {"feature": int, "threshold": float, "left": int, "missing_left": bool, "value": float}


class TreeArrays(NamedTuple):
    """Tree t has the nodes from `roots[t]` up to `roots[t + 1]`. `Tree` explains the rest."""

    roots: Indices
    depths: Indices
    feature: Indices
    threshold: Floats
    left: Indices
    missing_left: Mask
    value: Floats


def checked_arrays(trees: Sequence[Any], n_features: int) -> TreeArrays:
    """The arrays of some trees, or an error that says which edit has broken one."""
    sizes = [len(tree.left) for tree in trees]
    feature, threshold, left, missing_left, value = (_join(trees, name, sizes) for name in DTYPES)
    roots, depths = np.array([0, *sizes]).cumsum(), np.empty(len(sizes), int)
    t, node = _prepare(roots, depths, feature, threshold, left, missing_left, n_features)
    if t >= 0:
        at = roots[t] + node
        raise ValueError(
            f"Node {node} of {f'tree {t}' if len(trees) > 1 else 'the tree'} has left={left[at]}, "
            f"feature={feature[at]} and threshold={threshold[at]:g}. Set left to 0 to make it a "
            f"leaf. Otherwise left and left + 1 must be later nodes, up to {sizes[t] - 1}; feature "
            f"must be from 0 to {n_features - 1}; and threshold must not be NaN."
        )
    # Numba indexes faster with numbers that cannot be negative.
    feature, left = feature.astype(np.uint32), left.astype(np.uint32)
    return TreeArrays(roots, depths, feature, threshold, left, missing_left, value)


def _join(trees: Sequence[Any], name: str, sizes: list[int]) -> np.ndarray:
    parts = list(map(attrgetter(name), trees))
    try:
        joined: np.ndarray = np.concatenate(parts, dtype=DTYPES[name])
        if joined.ndim == 1 and list(map(len, parts)) == sizes and 0 not in sizes:
            return np.asarray(joined)
    except (TypeError, ValueError):
        pass
    raise ValueError(
        f"A tree's `{name}` must be an array of {DTYPES[name].__name__} with one entry for each "
        "node, as many as `left` has."
    )


@compiled
def _prepare(
    roots: Indices,
    depths: Indices,
    feature: Indices,
    threshold: Floats,
    left: Indices,
    missing_left: Mask,
    n_features: int,
) -> tuple[int, int]:
    """Fill in `depths`, and let no row go right at a leaf. Return the first bad tree and node."""
    for t in range(len(depths)):
        root, size = roots[t], roots[t + 1] - roots[t]
        for node in range(size):
            at = root + node
            can_be_asked = 0 <= feature[at] < n_features and not np.isnan(threshold[at])
            if left[at] == 0:
                feature[at], threshold[at], missing_left[at] = 0, np.inf, True
            elif not (can_be_asked and node < left[at] < size - 1):
                return t, node
        depths[t] = depth_of(left[root : root + size])
    return -1, -1


@compiled
def depth_of(left: Indices) -> int:
    """The most questions from the root to a leaf, in a tree that is not broken."""
    below = np.zeros(len(left), np.intp)
    for node in range(len(left) - 1, -1, -1):  # children come after their parents
        if left[node]:
            below[node] = 1 + max(below[left[node]], below[left[node] + 1])
    return below[0]
