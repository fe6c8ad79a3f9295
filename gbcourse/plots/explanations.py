"""Pictures of how much each feature contributes to a model's predictions."""

from dataclasses import replace

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from numpy.typing import ArrayLike

from gbcourse.plots import style
from gbcourse.plots.picture import Picture, panel

LOW_TO_HIGH = LinearSegmentedColormap.from_list("", [style.ENSEMBLE, "#CCCCCC", style.VALIDATION])


def shap_summary(values: ArrayLike, X: pd.DataFrame, *, xlabel: str = "SHAP value") -> Picture:
    """A line of dots for each feature: one for each row, at its SHAP value.

    `values` has the shape of X. A dot's colour is the row's own value of the feature, or grey for
    a category. The features with the largest values come first.
    """
    shap_values = np.array(values, dtype=float)
    if shap_values.shape != X.shape:
        raise ValueError(f"values must have X's shape, {X.shape}. Got {shap_values.shape}.")
    order = np.argsort(-np.abs(shap_values).mean(axis=0))
    ranks = X.select_dtypes("number").rank(pct=True)
    jitter = np.random.default_rng(0).uniform(-0.3, 0.3, len(X))

    def draw(ax: Axes) -> None:
        ax.axvline(0, color=style.INK, linewidth=0.6)
        for line, column in enumerate(order):
            rank = ranks.get(X.columns[column])
            colours = style.DATA if rank is None else LOW_TO_HIGH(rank.fillna(0.5).to_numpy())
            ax.scatter(shap_values[:, column], line + jitter, s=7, color=colours, linewidths=0)
        ax.scatter([], [], color=style.ENSEMBLE, label="the feature is low")
        ax.scatter([], [], color=style.VALIDATION, label="the feature is high")
        ax.set_yticks(range(len(order)), [style.escape(name) for name in X.columns[order]])
        ax.invert_yaxis()

    what = f"each row's SHAP value for {', '.join(map(str, X.columns[order]))}"
    return replace(panel(draw, what, "", xlabel, ""), size=(6.4, 1.2 + 0.42 * len(order)))
