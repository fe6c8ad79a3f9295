"""The values tried so far: the only state that an explorer keeps between slider moves."""

from dataclasses import dataclass, field

from matplotlib.axes import Axes

from gbcourse.plots import style


@dataclass
class Trail:
    """A dot on `ax` for each value tried, at its score. Lower is better."""

    ax: Axes
    scores: dict[float, float] = field(default_factory=dict)

    def visit(self, value: float, score: float) -> None:
        """Add a dot, and draw them all."""
        self.scores[value] = score
        self.ax.plot(list(self.scores), list(self.scores.values()), ".", color=style.DATA)

    @property
    def caption_suffix(self) -> str:
        """The end of the caption."""
        return f"; your best so far is {style.number(min(self.scores.values()))}"
