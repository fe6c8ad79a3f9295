"""Drawings of a failing example, for an exercise's `drawing`."""

from typing import TYPE_CHECKING, Any

import numpy as np

from gbteach.checks.picture import Drawing, Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes

DATA: dict[str, Any] = {"color": "#555555", "zorder": 3}
EXPECTED: dict[str, Any] = {"color": "#0072B2", "linewidth": 3.5, "label": "expected"}
YOURS: dict[str, Any] = {"color": "#D55E00", "linewidth": 2, "linestyle": "--", "label": "yours"}


def model_curves(axes: "Axes", inputs: dict[str, Any], expected: Result, got: Result) -> None:
    """Both models over the training data, for inputs `X`, `y` and `X_new` with one feature."""
    if inputs["X"].shape[1] > 1:
        return
    x = inputs["X"][:, 0]
    x_new = inputs["X_new"][:, 0]
    grid = np.linspace(min(*x, *x_new) - 1, max(*x, *x_new) + 1, 400)[:, None]
    axes.scatter(x, inputs["y"], label="training rows", **DATA)
    axes.plot(grid, expected(X_new=grid), **EXPECTED)
    axes.plot(grid, got(X_new=grid), **YOURS)
    # The curves alone would hide a difference at a single point, such as a row on a cut.
    wrong = ~np.isclose(got(), expected())
    axes.plot(x_new[wrong], got()[wrong], "x", color=YOURS["color"], ms=9, label="wrong in X_new")
    axes.set(xlabel="x", ylabel="y")


def sequences(xlabel: str, ylabel: str, first: int = 1) -> Drawing:
    """Both answers entry by entry, counting from `first`."""

    def draw(axes: "Axes", inputs: dict[str, Any], expected: Result, got: Result) -> None:
        for values, style in ((expected(), EXPECTED), (got(), YOURS)):
            axes.plot(first + np.arange(len(values)), values, marker="o", **style)
        axes.locator_params(axis="x", integer=True)
        axes.set(xlabel=xlabel, ylabel=ylabel)

    return draw


def chosen_round(axes: "Axes", inputs: dict[str, Any], expected: Result, got: Result) -> None:
    """The input `errors` as a curve, with a line at the round that each answer names."""
    errors = inputs["errors"]
    axes.plot(np.arange(1, len(errors) + 1), errors, marker="o", label="errors", **DATA)
    axes.axvline(expected().item(), **EXPECTED)
    axes.axvline(got().item(), **YOURS)
    axes.locator_params(axis="x", integer=True)
    axes.set(xlabel="round", ylabel="validation error")


def bars(xlabel: str, ylabel: str) -> Drawing:
    """Both answers side by side, entry by entry, counting from 0."""

    def draw(axes: "Axes", inputs: dict[str, Any], expected: Result, got: Result) -> None:
        for values, style, shift in ((expected(), EXPECTED, -0.18), (got(), YOURS, 0.18)):
            places = np.arange(len(values))
            axes.bar(places + shift, values, 0.36, color=style["color"], label=style["label"])
        axes.axhline(0, color="black", linewidth=0.8)
        axes.set(xlabel=xlabel, ylabel=ylabel, xticks=places)

    return draw
