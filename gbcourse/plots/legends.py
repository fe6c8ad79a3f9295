"""Place legends between the title and the axes, where they cannot hide any data."""

from collections import defaultdict
from typing import Any

from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.figure import Figure

POINTS_PER_INCH = 72


def put_legends_above(figure: Figure) -> None:
    """Give each panel with labelled artists a legend, and make the figure taller to hold them."""
    if not any(ax.get_legend() or ax.get_legend_handles_labels()[0] for ax in figure.axes):
        return
    figure.draw_without_rendering()  # computes how wide each panel is
    rows = defaultdict(list)
    for ax in figure.axes:
        if place := ax.get_subplotspec():  # a colour bar has none
            rows[place.rowspan].append(ax)
    for row in rows.values():
        inches = max(map(_add_legend, row)) / figure.dpi
        figure.set_figheight(figure.get_figheight() + inches)
        for ax in row:
            ax.set_title(ax.get_title("left"), loc="left", pad=6 + inches * POINTS_PER_INCH)


def _add_legend(ax: Axes) -> float:
    """Use as few lines as fit the panel's width, and return their height in pixels."""
    handles, labels = ax.get_legend_handles_labels()
    if existing := ax.get_legend():
        handles, labels = existing.legend_handles, [text.get_text() for text in existing.texts]  # type: ignore[assignment]
    only_points = all(isinstance(handle, PathCollection) for handle in handles)
    kwargs: Any = {"loc": "lower left", "handlelength": 0.8 if only_points else 2}
    for columns in range(len(labels), 0, -1):
        legend = ax.legend(handles, labels, bbox_to_anchor=(0, 1), ncols=columns, **kwargs)
        if legend.get_window_extent().width <= ax.bbox.width or columns == 1:
            return legend.get_window_extent().height
    return 0
