"""Mark a point on a curve, even if it is outside an explorer's fixed axis limits."""

from matplotlib.axes import Axes


def mark_point(ax: Axes, x: float, y: float, colour: str) -> None:
    """A dot; if that is off the scale, an arrowhead at the edge that points to it."""
    low, high = ax.get_ylim()
    if low <= y <= high:
        ax.plot(x, y, "o", color=colour, markersize=6)
        return
    just_inside = ax.transAxes.transform((0, 0.03 if y < low else 0.97))
    _, height = ax.transData.inverted().transform(just_inside)
    ax.plot(x, height, "v" if y < low else "^", color=colour, markersize=9)
