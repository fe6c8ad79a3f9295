"""Arrange an explorer's widgets to suit any window, with only what ipywidgets 7 and 8 share."""

from collections.abc import Mapping
from dataclasses import replace
from html import escape
from itertools import pairwise

import ipywidgets as widgets

from gbcourse.plots.picture import Picture, grid

DPI = 120  # small panels, drawn large: the lettering is still legible at half the size
WRAPPING = {"flex_flow": "row wrap", "align_items": "flex-start", "width": "100%"}


def side_by_side(*pictures: Picture) -> Picture:
    """A backdrop whose panels are each small enough for a narrow window."""
    width = 4.5 if len(pictures) == 1 else 3.8 * len(pictures)
    return replace(grid(*pictures, share=False), size=(width, 2.8))


def as_html(text: str) -> str:
    """Plain text that wraps, and that a screen reader announces."""
    return f'<div role="status" style="line-height: 1.4">{escape(text)}</div>'


def named_sliders(controls: Mapping[str, widgets.SelectionSlider]) -> list[widgets.Box]:
    """Each slider beside its name, or under it where that would leave the slider short."""
    rows = []
    for name, control in controls.items():
        control.layout = {"flex": "1 1 360px", "max_width": "600px", "min_width": "0"}
        label = widgets.HTML(escape(name), layout={"min_width": "130px", "margin": "0 2px"})
        rows.append(widgets.Box([label, control], layout=WRAPPING))
    return rows


def panel_edges(backdrop: Picture) -> list[tuple[int, int]]:
    """The left and right edge of each panel, in pixels."""
    later = backdrop.axes[1 : backdrop.columns]
    starts = [round(ax.get_tightbbox().x0) - 3 for ax in later]  # type: ignore[union-attr]
    return list(pairwise([0, *starts, round(backdrop.figure.bbox.width)]))


def wrapping_panels(image: widgets.Image, backdrop: Picture) -> widgets.Box:
    """Show each panel as its own crop of the image, so that a narrow window can stack them."""
    whole = backdrop.figure.bbox.width
    image.layout = {"width": "100%", "margin": "0"}
    windows = []
    for left, right in panel_edges(backdrop):
        width = right - left
        shifted = {"flex": f"0 0 {whole / width:.2%}", "margin": f"0 0 0 {-left / width:.2%}"}
        inside = widgets.Box([image], layout=shifted | {"align_items": "flex-start"})
        # A panel shrinks to 70% before it moves to a line of its own.
        size = {"flex": f"{width:.0f} 1 {0.7 * width:.0f}px", "max_width": f"{width:.0f}px"}
        windows.append(widgets.Box([inside], layout=size | {"overflow": "hidden"}))
    return widgets.Box(windows, layout=WRAPPING)
