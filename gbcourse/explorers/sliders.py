"""Sliders over any values, and what they are set to."""

from collections.abc import Iterable, Mapping
from itertools import islice, product
from numbers import Real
from typing import Any

import ipywidgets as widgets

NONE_OPTION = object()  # to a widget, None means "nothing selected", so this stands in for it
MAX_CORNERS = 8


def slider(name: str, options: Iterable[Any], start: Any = None) -> widgets.SelectionSlider:
    """A slider over a list, or a dict of label to value, set as near `start` as it goes."""
    choices = []
    if isinstance(options, Mapping):
        choices = [(str(label), value) for label, value in options.items()]
    elif isinstance(options, Iterable) and not isinstance(options, str):
        choices = [(f"{v:.6g}" if isinstance(v, float) else str(v), v) for v in options]
    if len(choices) < 2:
        raise ValueError(
            f"The slider for {name} needs a list of at least two values. Got {options!r}."
        )
    values = [value for _, value in choices]
    if all(isinstance(value, Real) for value in [start, *values]):
        start = min(values, key=lambda value: abs(value - start))
    return widgets.SelectionSlider(
        options=[(label, NONE_OPTION if value is None else value) for label, value in choices],
        index=values.index(start) if start in values else 0,
    )


def offered(control: widgets.SelectionSlider) -> list[Any]:
    """All of a slider's values."""
    return [None if value is NONE_OPTION else value for _, value in control.options]


def value_of(control: widgets.SelectionSlider) -> Any:
    """What a slider is set to. Its `value` confuses 1 with 1.0, which differ for `max_features`."""
    return offered(control)[control.index]


def trial_settings(controls: Mapping[str, widgets.SelectionSlider]) -> list[dict[str, Any]]:
    """A few settings that span what the sliders offer: combinations of ends, and some between."""
    choices = {name: offered(control) for name, control in controls.items()}
    corners = islice(product(*[(0, len(values) - 1) for values in choices.values()]), MAX_CORNERS)
    between = [tuple(len(values) * k // 4 for values in choices.values()) for k in (1, 2, 3)]
    return [
        {name: choices[name][index] for name, index in zip(choices, indices, strict=True)}
        for indices in {*corners, *between} - {()}
    ]
