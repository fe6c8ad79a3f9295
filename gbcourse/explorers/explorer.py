"""Sliders joined to a picture. Axes and data are drawn once; a move redraws only what changes."""

from collections.abc import Callable, Iterable, Mapping
from io import BytesIO
from numbers import Real
from typing import Any, cast

import ipywidgets as widgets
import numpy as np
from matplotlib import rc_context
from matplotlib.artist import Artist
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image

from gbcourse.plots import style
from gbcourse.plots.picture import Picture, bundle

NONE = object()  # to a widget, None means "nothing selected", so this stands in for it


class Explorer:
    """Sliders above a picture.

    Parameters
    ----------
    backdrop : Picture
        What never changes. Its axis limits stay fixed, so that one move can be compared with
        the next.
    draw : callable
        ``draw(*axes, **values)`` adds whatever depends on the sliders, and returns a caption.
    controls : dict of name to widget
        The value of each is passed to `draw` under its name.
    subject : str
        What the picture shows, for its alt text.

    Attributes
    ----------
    caption : str
        The line of text above the current picture.
    drawn : list of lists of artists
        What `draw` last added to each panel.
    image : ipywidgets.Image
        The current picture.
    """

    def __init__(
        self,
        backdrop: Picture,
        draw: Callable[..., str],
        controls: dict[str, widgets.ValueWidget],
        subject: str,
    ) -> None:
        self.backdrop, self.controls, self._draw = backdrop, controls, draw
        self.alt = f"Explorer with sliders for {', '.join(controls)}: {subject}."
        self.caption = ""
        self.drawn: list[list[Artist]] = [[] for _ in backdrop.axes]

        figure = backdrop.figure
        self._canvas = cast(FigureCanvasAgg, figure.canvas)
        self._caption = figure.suptitle(" ", x=0.01, ha="left", fontsize=10.5)
        self._canvas.draw()
        figure.set_layout_engine("none")
        for ax in backdrop.axes:
            ax.set_autoscale_on(False)
            if legend := ax.get_legend():  # pin it, or it would dodge each new line
                corner = legend.get_window_extent().transformed(ax.transAxes.inverted()).min
                legend.set_loc((corner[0], corner[1]))
        self._background = self._canvas.copy_from_bbox(figure.bbox)

        self.image = widgets.Image(format="png", layout={"max_width": "100%"})
        self._problem = widgets.Label()
        self._redraw()  # a mistake in the arguments surfaces here, as an ordinary error
        for control in controls.values():
            control.observe(self._on_move, "value")
        layout = {"align_items": "flex-start"}
        self.widget = widgets.VBox([*controls.values(), self.image, self._problem], layout=layout)

    def _on_move(self, _change: Any) -> None:
        # Jupyter hides errors raised in a callback, which would leave a stale picture unexplained.
        try:
            self._redraw()
        except Exception as error:
            self._problem.value = f"The picture is out of date. {error}"
            raise
        self._problem.value = ""

    def _redraw(self) -> None:
        axes = self.backdrop.axes
        fixed = [set(ax.get_children()) for ax in axes]
        try:
            with rc_context(style.SETTINGS):
                values = {name: value_of(control) for name, control in self.controls.items()}
                self.caption = self._draw(*axes, **values)
            self._canvas.restore_region(self._background)
            for ax, old in zip(axes, fixed, strict=True):
                for artist in ax.get_children():
                    if artist not in old or artist is ax.get_legend():
                        ax.draw_artist(artist)
        finally:
            pairs = zip(axes, fixed, strict=True)
            self.drawn = [[a for a in ax.get_children() if a not in old] for ax, old in pairs]
            for artist in sum(self.drawn, []):
                artist.remove()
        self._caption.set_text(style.plain(self.caption))
        self.backdrop.figure.draw_artist(self._caption)
        png = BytesIO()
        pixels = Image.fromarray(np.asarray(self._canvas.buffer_rgba())).convert("RGB")
        pixels.save(png, "png", compress_level=1)
        self.image.value = png.getvalue()

    def __repr__(self) -> str:
        return self.alt

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        # The live view, and a plain picture for wherever there is no kernel.
        width = round(self.backdrop.figure.bbox.width)
        data, metadata = bundle(bytes(self.image.value), self.alt, width)
        return {**self.widget._repr_mimebundle_(), **data}, metadata


def value_of(control: widgets.ValueWidget) -> Any:
    """What a control is set to."""
    return None if control.value is NONE else control.value


def slider(name: str, options: Iterable[Any], start: Any = None) -> widgets.SelectionSlider:
    """A slider over a list, or a dict of label to value, set as near `start` as it goes."""
    if isinstance(options, Mapping):
        choices = list(options.items())
    else:
        choices = [(f"{v:.6g}" if isinstance(v, float) else str(v), v) for v in options]
    if len(choices) < 2:
        raise ValueError(f"The slider for {name} needs at least two values. Got {options!r}.")
    values = [value for _, value in choices]
    if all(isinstance(value, Real) for value in [start, *values]):
        start = min(values, key=lambda value: abs(value - start))
    index = values.index(start) if start in values else 0
    return widgets.SelectionSlider(
        options=[(label, NONE if value is None else value) for label, value in choices],
        index=index,
        description=name,
        style={"description_width": "140px"},
        layout={"width": "600px", "max_width": "100%"},
    )
