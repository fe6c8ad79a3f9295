"""Store a tree as one array with a record for each node, and check it before each prediction.

Anyone may edit a fitted tree, and compiled code does not check its indices. So every prediction
works on a fresh, checked copy.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from gbcourse._numerics.arrays import Floats, Indices, Records
from gbcourse._numerics.compiled import compiled
from gbcourse._numerics.rounding import TIE_TOLERANCE, midpoint

FOR_PREDICTING = dict(feature=int, threshold=float, left=int, missing_left=bool, value=float)
FIELDS = FOR_PREDICTING | dict(weight=float, n_rows=int, gain=float, clearance=float)
NODE = np.dtype(list(FIELDS.items()), align=True)


class _Field:
    """Makes `tree.left` a view of that field of the records, until it is assigned another array."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, tree: Any, owner: type) -> np.ndarray:
        return self if tree is None else tree._nodes[self.name]  # type: ignore[return-value]


class StoredTree:
    feature, threshold, left, missing_left, value = (_Field() for _ in range(5))
    weight, n_rows, gain, clearance = (_Field() for _ in range(4))

    def __init__(self, nodes: Records, n_features: int) -> None:
        self._nodes, self.n_features = nodes, n_features
        self.learned_sides: dict[int, bool] = {}

    def __repr__(self) -> str:
        return f"<Tree with {np.count_nonzero(self.left == 0)} leaves>"

    def check_shape(self, X: Floats) -> None:
        if X.ndim != 2 or X.shape[1] != self.n_features:
            raise ValueError(f"X must have shape (rows, {self.n_features}). Got {X.shape}.")

    def summed_upwards(self, at_leaves: Floats) -> Floats:
        """Give every node the total of the leaves below it."""
        totals, left = at_leaves.copy(), self.left
        for node in left.nonzero()[0][::-1]:  # children come after their parents
            totals[node] = totals[left[node]] + totals[left[node] + 1]
        return totals


@compiled
def blank_nodes(n_rows: int, config: Any) -> Records:
    """Room for the largest tree that a `GrowerConfig` allows."""
    max_leaves = min(1 << min(config.max_depth, 32), n_rows // config.min_samples_leaf + 1)
    return np.zeros(2 * max_leaves, NODE)


@compiled
def store_leaf(record: Any, node: Any, value: float) -> None:
    record["value"], record["weight"], record["n_rows"] = value, node.H, len(node.rows)
    record["threshold"], record["missing_left"] = np.inf, True  # no row goes right


@compiled
def store_split(record: Any, split: Any, left: Any, right: Any, left_index: int) -> None:
    record["feature"], record["threshold"] = split.column, midpoint(split.below, split.above)
    record["left"], record["n_rows"] = left_index, len(left.rows) + len(right.rows)
    record["missing_left"] = left.H * (1 + TIE_TOLERANCE) >= right.H  # the heavier side
    record["gain"], record["clearance"] = split.gain, record["threshold"] - split.below


def checked_nodes(trees: Sequence[Any], n_features: int) -> tuple[Records, Indices, Indices]:
    """All the trees' nodes in one array, then the index of each root, then each tree's depth."""
    is_intact = set(FOR_PREDICTING).isdisjoint  # a replaced array appears in the tree's `__dict__`
    parts: Any = [t._nodes if is_intact(t.__dict__) else _rebuild_nodes(t) for t in trees]
    nodes = np.frombuffer(bytearray().join(parts), NODE)  # np.concatenate is slow on records
    roots, depths = np.array([0, *map(len, parts)]).cumsum(), np.empty(len(parts), int)
    t, index = _find_broken_node(nodes, roots, depths, n_features)
    if t >= 0:
        node = parts[t][index]
        raise ValueError(
            f"Node {index} of {f'tree {t}' if len(trees) > 1 else 'the tree'} has "
            f"left={node['left']}, feature={node['feature']} and threshold={node['threshold']:g}. "
            "Set left to 0 to make it a leaf. Otherwise left and left + 1 must be later nodes, up "
            f"to {len(parts[t]) - 1}; feature must be from 0 to {n_features - 1}; and threshold "
            "must not be NaN."
        )
    return nodes, roots, depths


def _rebuild_nodes(tree: StoredTree) -> Records:
    """The records of a tree in which an array has been replaced."""
    nodes = np.zeros(max(np.size(tree.left), 1), NODE)
    for name, kind in FOR_PREDICTING.items():
        values = np.asarray(getattr(tree, name))
        if values.shape != nodes.shape or not np.can_cast(values.dtype, kind, "same_kind"):
            raise ValueError(
                f"A tree's `{name}` must be an array of {kind.__name__} with one entry for each "
                "node, as many as `left` has."
            )
        nodes[name] = values
    return nodes


@compiled
def _find_broken_node(
    nodes: Records, roots: Indices, depths: Indices, n_features: int
) -> tuple[int, int]:
    """Return the first broken tree and node, or -1. Also fill in `depths`, and reset the leaves."""
    for t in range(len(depths)):
        tree = nodes[roots[t] : roots[t + 1]]
        for index, node in enumerate(tree):
            is_valid = 0 <= node["feature"] < n_features and not np.isnan(node["threshold"])
            if node["left"] == 0:
                node["feature"], node["threshold"], node["missing_left"] = 0, np.inf, True
            elif not (is_valid and index < node["left"] < len(tree) - 1):
                return t, index
        depths[t] = depth_of(tree)
    return -1, -1


@compiled
def depth_of(nodes: Records) -> int:
    """The most splits between the root and a leaf, in a tree that is not broken."""
    height = np.zeros(len(nodes), np.intp)
    for index in range(len(nodes) - 1, -1, -1):  # children come after their parents
        left = nodes[index]["left"]
        if left != 0:
            height[index] = 1 + max(height[left], height[left + 1])
    return height[0]
