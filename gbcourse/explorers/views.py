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
from gbcourse.plots.models import mesh_grid, numeric_table, with_columns_of, x_grid
from gbcourse.plots.picture import Picture, panel


@dataclass
class View:
    """A backdrop, the points to predict at, and how to draw those predictions on it."""

    backdrop: Picture
    points: Any
    draw: Callable[[Axes, Floats], Any]


def choose_view(
    X: Any, y: np.ndarray, X_val: Any, y_val: Any, is_classification: bool, ylabel: str
) -> View:
    """The most direct picture that these data allow."""
    n_features = np.shape(X)[1]
    if is_classification:
        return _class_map(X, y)
    if n_features == 1:
        xs = x_grid(numeric_table(X, 1)[0])
        return View(
            plots.fit(X, y, ylabel=ylabel),
            with_columns_of(X, xs),
            # A model that has blown up runs along the edge, and does not vanish.
            lambda ax, line: ax.plot(xs, line.clip(*ax.get_ylim()), color=style.ENSEMBLE),
        )
    if len(y) <= 30:
        return _row_by_row(X, y, ylabel)
    rows, truth = (X, y) if X_val is None else (X_val, y_val)
    return _against_truth(rows, truth, ylabel)


def _class_map(X: Any, y: np.ndarray) -> View:
    table, names = numeric_table(X, 2)
    points, extent = mesh_grid(table, 64)

    def draw_backdrop(ax: Axes) -> None:
        scatter_classes(ax, table, y)
        ax.axis(extent)

    def draw(ax: Axes, probabilities: Floats) -> None:
        shade_classes(ax, probabilities, extent)
        scatter_classes(ax, table, y)  # the shading has covered the backdrop's points

    return View(panel(draw_backdrop, "the classes", "", *names), with_columns_of(X, points), draw)


def _row_by_row(X: Any, y: np.ndarray, ylabel: str) -> View:
    rows = np.arange(len(y))

    def draw_backdrop(ax: Axes) -> None:
        ax.plot(rows, y, "o", color=style.DATA, label="truth")
        ax.plot([], [], "_", color=style.ENSEMBLE, markersize=14, mew=2.5, label="prediction")
        ax.set_xticks(rows[:: 1 + len(rows) // 11])

    def draw(ax: Axes, predictions: Floats) -> None:
        ax.vlines(rows, predictions, y, color=style.RESIDUAL, linewidth=1.2)
        ax.plot(rows, predictions, "_", color=style.ENSEMBLE, markersize=14, mew=2.5)

    return View(panel(draw_backdrop, "each row's target", "", "row", ylabel), X, draw)


def _against_truth(X: Any, y: np.ndarray, ylabel: str) -> View:
    def draw_backdrop(ax: Axes) -> None:
        ax.plot([y.min(), y.max()], [y.min(), y.max()], color=style.INK, linewidth=0.8)

    def draw(ax: Axes, predictions: Floats) -> None:
        ax.plot(y, predictions, ".", color=style.ENSEMBLE, markersize=4, alpha=0.5)

    return View(
        panel(draw_backdrop, "a diagonal", "", f"true {ylabel}", f"predicted {ylabel}"), X, draw
    )
