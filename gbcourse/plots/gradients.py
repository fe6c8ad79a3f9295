"""Pictures of a loss and its slope."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from gbcourse.losses import SquaredError
from gbcourse.plots import style
from gbcourse.plots.models import as_vector
from gbcourse.plots.picture import Picture, grid, panel


def descent(
    y: ArrayLike, paths: Mapping[Any, ArrayLike], *, loss: Any = None, title: str = ""
) -> Picture:
    """The total loss of two rows as contours, and paths that their predictions take across it.

    Parameters
    ----------
    y : array-like of shape (2,)
        The two targets.
    paths : dict of label to array-like of shape (steps, 2)
        The pair of predictions at each step.
    loss : object with ``value(y, F)``, optional
        By default, half the squared error.
    title : str
    """
    target = as_vector(y)
    if target.shape != (2,):
        raise ValueError(f"y must hold the targets of exactly two rows. Got shape {target.shape}.")
    arrays = {label: np.array(path, dtype=float) for label, path in paths.items()}
    radius = 1.2 * max([np.abs(path - target).max() for path in arrays.values()], default=1) or 1
    first, second = np.meshgrid(*np.linspace(target - radius, target + radius, 121).T)
    value = (loss or SquaredError()).value
    total = sum(
        value(np.full_like(F, goal), F) for goal, F in zip(target, (first, second), strict=True)
    )

    def draw(ax: Axes) -> None:
        ax.contour(first, second, total, 12, colors="#C4C4C4", linewidths=0.8)
        ax.plot(*target, "*", color=style.INK, markersize=13, zorder=3)
        ax.annotate("y", (target[0], target[1]), xytext=(8, 6), textcoords="offset points")
        for index, (label, path) in enumerate(arrays.items()):
            name = style.escape(label)
            ax.plot(*path.T, marker="o", markersize=4, lw=1.3, label=name, **style.series(index))
        for start in {tuple(path[0]) for path in arrays.values()}:
            ax.annotate("start", start, xytext=(6, -12), textcoords="offset points")
        ax.set_aspect("equal")

    what = "contours of the loss around the two targets, and the path of the two predictions"
    picture = panel(draw, what, title, "prediction for row 1", "prediction for row 2")
    return replace(picture, size=(5, 4.4))


def tangents(y: ArrayLike, F: ArrayLike, loss: Any = None) -> Picture:
    """A panel for each row: its loss against its prediction, with the tangent at the current F.

    `loss` needs ``value(y, F)`` and ``gradient(y, F)``; by default it is half the squared error.
    """
    loss = loss or SquaredError()
    targets, scores = as_vector(y), as_vector(F)
    heights, slopes = loss.value(targets, scores), loss.gradient(targets, scores)
    radius = 1.4 * np.abs(targets - scores).max() or 1.0
    both = np.append(targets, scores)
    xs = np.linspace(both.min() - 0.3 * radius, both.max() + 0.3 * radius, 201)

    def one_row(row: int) -> Picture:
        curve = loss.value(np.full_like(xs, targets[row]), xs)
        near = np.array([-0.25, 0.25]) * radius

        def draw(ax: Axes) -> None:
            ax.plot(xs, curve, color=style.DATA)
            ax.plot(scores[row] + near, heights[row] + slopes[row] * near, color=style.RESIDUAL)
            ax.plot(scores[row], heights[row], "o", color=style.ENSEMBLE)

        numbers = [style.number(values[row]) for values in (targets, scores, slopes)]
        title = "y = {}, F = {}: slope {}".format(*numbers)
        return panel(draw, "the row's loss with its tangent", title, "prediction F", "loss")

    return grid(*map(one_row, range(len(targets))), columns=min(len(targets), 3))
