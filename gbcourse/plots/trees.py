"""A tree as a diagram of splits and leaves."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from gbcourse._numerics.arrays import Floats
from gbcourse.plots import style
from gbcourse.plots.picture import Picture, panel
from gbcourse.tree import Tree

MAX_LEAVES = 16


def tree(model: Any, names: Sequence[str] | None = None, *, title: str = "") -> Picture:
    """Draw a tree, with the number of training rows at each node.

    Parameters
    ----------
    model : RegressionTree, or one of a booster's `estimators_`
        With at most 16 leaves. A RegressionTree shows each node's mean. A booster's tree shows each
        leaf's value before the learning rate, which the loss chose and which need not be a mean.
    names : list of str, optional
        The features' names, if the model does not know them.
    title : str
    """
    fitted = getattr(model, "tree_", model)
    if not isinstance(fitted, Tree):
        raise ValueError(
            "model must be a fitted RegressionTree, or one tree of a gbcourse booster such as "
            f"booster.estimators_[0, 0]. Got {type(model).__name__}."
        )
    n_leaves = np.count_nonzero(fitted.left == 0)
    if n_leaves > MAX_LEAVES:
        raise ValueError(f"A drawing has room for {MAX_LEAVES} leaves; this tree has {n_leaves}.")
    unnamed = ["x"] if fitted.n_features == 1 else [f"x{i}" for i in range(fitted.n_features)]
    labels = list(getattr(model, "feature_names_in_", unnamed) if names is None else names)
    value_labels = _leaf_values(fitted) if model is fitted else _means(fitted)
    positions = _node_positions(fitted)
    depth = -min(height for _, height in positions.values())

    def question(node: int) -> str:
        name, threshold = labels[fitted.feature[node]], fitted.threshold[node]
        if threshold == np.inf:
            return f"{name} is known?"
        side = " or missing" if fitted.learned_sides.get(node) else ""
        return f"{name} ≤ {format_threshold(threshold, fitted.clearance[node])}{side}?"

    def draw(ax: Axes) -> None:
        kwargs: Any = {"ha": "center", "va": "center", "fontsize": 9.5 if n_leaves <= 8 else 6.5}
        for node, place in positions.items():
            rows = f"{fitted.n_rows[node]:,} row{'' if fitted.n_rows[node] == 1 else 's'}"
            text, colour = f"{rows}\n{value_labels[node]}".strip(), "#FBE7B9"
            if child := int(fitted.left[node]):
                text, colour = f"{style.escape(question(node))}\n{text}", "#EFEFEF"
                for answer, end in ("true", positions[child]), ("false", positions[child + 1]):
                    ax.plot(*zip(place, end, strict=True), color=style.DATA, linewidth=1)
                    x, y = np.average([place, end], axis=0, weights=[0.47, 0.53])
                    ax.text(x, y, answer, bbox={"fc": "white", "ec": "none", "pad": 1}, **kwargs)
            box = {"boxstyle": "round", "fc": colour, "ec": style.DATA}
            ax.text(*place, text, bbox=box, **kwargs)
        ax.set(xlim=(-0.55, n_leaves - 0.45), ylim=(-depth - 0.3, 0.4))
        ax.set_axis_off()

    root_text = f" that first asks {question(0)[:-1]}" if depth else ""
    picture = panel(draw, f"a tree with {n_leaves} leaves{root_text}", title, "", "")
    width = min(9.2 + 3 * (n_leaves > 8), 2 + 1.3 * n_leaves)
    return replace(picture, size=(width, 1.4 + 1.2 * depth))


def _means(fitted: Tree) -> list[str]:
    """A label for each node of a tree whose leaves are means."""
    weight = fitted.summed_upwards(fitted.weight)
    means = fitted.summed_upwards(fitted.weight * fitted.value) / weight
    name = "mean" if np.array_equal(weight, fitted.n_rows) else "weighted\nmean"
    return [f"{name} {number}" for number in _without_rounding_error(means)]


def _leaf_values(fitted: Tree) -> list[str]:
    """A label for each leaf, and an empty one for each split."""
    numbers = _without_rounding_error(fitted.value)
    return ["" if child else f"value {n}" for child, n in zip(fitted.left, numbers, strict=True)]


def _without_rounding_error(values: Floats) -> list[str]:
    """Format the values, showing rounding errors such as 1e-16 as 0."""
    noise = 1e-12 * np.abs(values).max()
    return [style.number(value if abs(value) > noise else 0) for value in values]


def _node_positions(fitted: Tree) -> dict[int, tuple[float, float]]:
    """Leaves are side by side, and each split is midway above its children."""
    positions: dict[int, tuple[float, float]] = {}
    leaf_columns = iter(range(len(fitted.left)))

    def place(node: int, depth: int) -> float:
        child = int(fitted.left[node])
        if child:
            x = (place(child, depth + 1) + place(child + 1, depth + 1)) / 2
        else:
            x = next(leaf_columns)
        positions[node] = (x, -depth)
        return x

    place(0, 0)
    return positions


def format_threshold(threshold: float, clearance: float) -> str:
    """The threshold in as few digits as still split the training rows in the same way."""
    for digits in range(3, 18):
        rounded = float(f"{threshold:.{digits}g}")
        if abs(rounded - threshold) < clearance / 2:
            return repr(rounded).removesuffix(".0")
    return repr(float(threshold))
