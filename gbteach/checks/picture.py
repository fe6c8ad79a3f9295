"""A picture of a failing example: the expected answer beside the student's."""

import io
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# `expected()` and `got()` give the first part of each answer. Keywords replace inputs.
Result = Callable[..., np.ndarray]
Drawing = Callable[["Axes", dict[str, Any], Result, Result], None]


def render(drawing: Drawing, inputs: dict[str, Any], expected: Result, got: Result) -> bytes | None:
    """A PNG, or None if there is nothing to draw or the student's answer has no drawable shape."""
    from matplotlib.figure import Figure  # slow to import, and only a failure needs it

    figure = Figure(figsize=(6.5, 2.8), layout="constrained")
    axes = figure.subplots()
    try:
        drawing(axes, inputs, expected, got)
    except (ValueError, TypeError):
        return None
    if not axes.has_data():
        return None
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside right upper", frameon=False)
    png = io.BytesIO()
    figure.savefig(png, format="png", dpi=100)
    return png.getvalue()
