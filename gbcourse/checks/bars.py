"""A drawing for answers whose entries have no order, such as one number for each feature."""

from typing import TYPE_CHECKING, Any

import numpy as np

from gbcourse.checks.drawing import EXPECTED, YOURS, Drawing, Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def bars(xlabel: str, ylabel: str) -> Drawing:
    """Both answers side by side, entry by entry, counting from 0."""

    def draw(axes: "Axes", inputs: dict[str, Any], expected: Result, got: Result) -> None:
        for values, style, shift in ((expected(), EXPECTED, -0.18), (got(), YOURS, 0.18)):
            places = np.arange(len(values))
            axes.bar(places + shift, values, 0.36, color=style["color"], label=style["label"])
        axes.axhline(0, color="black", linewidth=0.8)
        axes.set(xlabel=xlabel, ylabel=ylabel, xticks=places)

    return draw
