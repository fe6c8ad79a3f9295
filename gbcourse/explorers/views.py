"""Ways to show a model's predictions, one for each shape of problem."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from gbcourse import plots
from gbcourse._numerics.arrays import Floats
from gbcourse.plots import style
from gbcourse.plots.fits import scatter_classes, shade_classes
from gbcourse.plots.models import as_numeric, frame_like, mesh_grid, x_grid
from gbcourse.plots.picture import Picture, panel


@dataclass
class View:
    """A backdrop, the points to predict at, and how to draw those predictions on it."""

    backdrop: Picture
    points: Any
    draw: Callable[[Axes, Floats], Any]


def choose_view(
    X: Any, y: np.ndarray, X_val: Any, y_val: Any, has_classes: bool, ylabel: str
) -> View:
    """Choose by the task, the number of features and the number of rows."""
    n_features = np.shape(X)[1]
    if has_classes:
        return _class_map(X, y)
    if n_features == 1:
        xs = x_grid(as_numeric(X, 1)[0])
        return View(
            plots.fit(X, y, ylabel=ylabel),
            frame_like(X, xs),
            # A model that has blown up runs along the edge, and does not vanish.
            lambda ax, line: ax.plot(xs, line.clip(*ax.get_ylim()), color=style.ENSEMBLE),
        )
    if len(y) <= 30:
        return _row_by_row(X, y, ylabel)
    rows, truth = (X, y) if X_val is None else (X_val, y_val)
    return _against_truth(rows, truth, ylabel)


def _class_map(X: Any, y: np.ndarray) -> View:
    table, names = as_numeric(X, 2)
    points, extent = mesh_grid(table, 64)

    def draw_fixed(ax: Axes) -> None:
        scatter_classes(ax, table, y)
        ax.axis(extent)

    def draw(ax: Axes, probabilities: Floats) -> None:
        shade_classes(ax, probabilities, extent)
        scatter_classes(ax, table, y)  # the shading has covered the backdrop's points

    return View(panel(draw_fixed, "the classes", "", *names), frame_like(X, points), draw)


def _row_by_row(X: Any, y: np.ndarray, ylabel: str) -> View:
    rows = np.arange(len(y))

    def draw_fixed(ax: Axes) -> None:
        ax.plot(rows, y, "o", color=style.DATA, label="truth")
        ax.plot([], [], "_", color=style.ENSEMBLE, markersize=14, mew=2.5, label="prediction")
        ax.set_xticks(rows[:: 1 + len(rows) // 11])

    def draw(ax: Axes, predictions: Floats) -> None:
        ax.vlines(rows, predictions, y, color=style.RESIDUAL, linewidth=1.2)
        ax.plot(rows, predictions, "_", color=style.ENSEMBLE, markersize=14, mew=2.5)

    return View(panel(draw_fixed, "each row's target", "", "row", ylabel), X, draw)


def _against_truth(X: Any, y: np.ndarray, ylabel: str) -> View:
    def draw_fixed(ax: Axes) -> None:
        ax.plot([y.min(), y.max()], [y.min(), y.max()], color=style.INK, linewidth=0.8)

    def draw(ax: Axes, predictions: Floats) -> None:
        ax.plot(y, predictions, ".", color=style.ENSEMBLE, markersize=4, alpha=0.5)

    backdrop = panel(draw_fixed, "a diagonal", "", f"true {ylabel}", f"predicted {ylabel}")
    return View(backdrop, X, draw)
