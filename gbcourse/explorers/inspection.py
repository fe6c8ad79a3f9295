"""Explorers that question a model which is already fitted."""

from collections.abc import Iterable
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from gbcourse import plots
from gbcourse.arrays import Floats
from gbcourse.explorers.explorer import Explorer, slider
from gbcourse.plots import style
from gbcourse.plots.models import predict
from gbcourse.plots.picture import panel
from gbcourse.ranking import ndcg


def what_if(
    model: Any,
    X: pd.DataFrame,
    along: str,
    *,
    row: int = 0,
    ylabel: str = "prediction",
    **sliders: Iterable[Any],
) -> Explorer:
    """Change one row's features, and watch its predictions across the range of another.

    Parameters
    ----------
    model : fitted regressor or pipeline, or a function of X
    X : DataFrame
        The data; it sets the range of `along` and the vertical limits.
    along : str
        The numeric column on the horizontal axis.
    row : int
        The position in X of the row to start from. Its own curve stays in grey.
    ylabel : str
    **sliders : list or range
        The values to offer for each column, such as ``bathrooms=[1, 2, 3]``.
    """
    if not isinstance(X, pd.DataFrame):
        raise ValueError(f"X must be a DataFrame, so that its columns have names. Got {type(X)}.")
    if not sliders or not {along, *sliders} <= set(X.columns):
        raise ValueError(
            f"`along` and at least one slider must name columns of X: {list(X.columns)}. "
            f"Got {[along, *sliders]}."
        )
    across = np.unique(X[along].dropna().quantile(np.linspace(0, 0.99, 100), "nearest"))
    copies = X.iloc[[row] * len(across)].assign(**{along: across})

    def draw(ax: Axes, /, **values: Any) -> str:
        curve = predict(model, copies.assign(**values))
        ax.plot(across, curve, color=style.ENSEMBLE)
        low, high = style.number(curve.min()), style.number(curve.max())
        return f"Across {along}, the prediction runs from {low} to {high}"

    low, high = np.quantile(predict(model, X), [0, 1])
    limits = (min(0, 1.1 * low), high + 0.1 * (high - low) or 1.0)
    as_it_is = {"": predict(model, copies)}
    backdrop = plots.grid(plots.curves(across, as_it_is, xlabel=along, ylabel=ylabel, ylim=limits))
    backdrop.axes[0].lines[0].set(color="#BBBBBB", label="the row as it is")
    backdrop.axes[0].plot([], [], color=style.ENSEMBLE, label="with the sliders' values")
    backdrop.axes[0].legend(loc="upper left", edgecolor="none")
    controls = {name: slider(name, values, X[name].iloc[row]) for name, values in sliders.items()}
    return Explorer(backdrop, draw, controls, f"one row's prediction as {along} varies")


def ranking(model: Any, X: Any, y: ArrayLike, qid: ArrayLike) -> Explorer:
    """Watch a fitted booster put one query's results in order, round by round.

    Round 0 shows the results as given. Queries whose grades are all equal are not offered.
    """
    grades, queries = np.asarray(y, dtype=float), np.asarray(qid)
    by_query = pd.Series(grades).groupby(queries)
    mixed = [name for name, distinct in by_query.nunique().items() if distinct > 1]
    table = X.iloc if isinstance(X, pd.DataFrame) else np.asarray(X)

    @cache
    def stages(query: Any) -> list[Floats]:
        rows = by_query.indices[query]
        return [-np.arange(len(rows), dtype=float), *model.staged_predict(table[rows])]

    def draw(ax: Axes, rounds: int, query: Any) -> str:
        scores, own = stages(query)[rounds], grades[by_query.indices[query]]
        places, ranked = np.arange(1, len(own) + 1), own[np.argsort(-scores, kind="stable")]
        ax.step(places, np.sort(own)[::-1], where="mid", color=style.DATA, linewidth=1.2)
        ax.vlines(places, 0, ranked, color=style.ENSEMBLE, linewidth=1.2)
        ax.plot(places, ranked, "o", color=style.ENSEMBLE, markersize=8)
        return f"NDCG@10 of this query: {ndcg(own, scores, np.zeros(len(own))):.3f}"

    def frame(ax: Axes) -> None:
        longest = int(by_query.size().max())
        ax.plot([], [], "o", color=style.ENSEMBLE, label="the model's order")
        ax.plot([], [], color=style.DATA, linewidth=1.2, label="the ideal order")
        ax.axvspan(0.5, 10.5, color="#F1F1F1", zorder=0)
        ax.set(xlim=(0.5, longest + 0.5), ylim=(-0.2, grades.max() + 1.2))
        ax.set_xticks(range(1, longest + 1, 1 + longest // 25))
        ax.set_yticks(range(int(grades.max()) + 1))
        ax.legend(loc="upper right", ncols=2)

    backdrop = plots.grid(panel(frame, "grades", "", "position (the top ten shaded)", "true grade"))
    controls = {"rounds": slider("rounds", range(len(stages(mixed[0]))))}
    controls["query"] = slider("query", mixed)
    return Explorer(backdrop, draw, controls, "one query's results in the model's order")
