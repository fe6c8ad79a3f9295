"""Explorers that inspect a model which is already fitted."""

from collections.abc import Iterable
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from gbcourse._numerics.arrays import Floats
from gbcourse.explorers.explorer import Explorer
from gbcourse.explorers.layout import side_by_side
from gbcourse.explorers.sliders import slider, trial_settings
from gbcourse.plots import style
from gbcourse.plots.models import as_columns, as_vector, predict
from gbcourse.plots.picture import panel
from gbcourse.ranking import ndcg

MAX_CATEGORIES = 12


def what_if(
    model: Any,
    X: pd.DataFrame,
    along: str,
    *,
    row: int = 0,
    ylabel: str | None = None,
    **sliders: Iterable[Any],
) -> Explorer:
    """Change one row's features, and watch its predictions across the range of another.

    Parameters
    ----------
    model : fitted estimator or pipeline, or a function of X
        A classifier shows its probabilities; with two classes, that of the second.
    X : DataFrame
        The data; it sets the range of `along` and the vertical limits.
    along : str
        The column on the horizontal axis. Of a text column, the 12 commonest values are shown.
    row : int
        The position in X of the row to start from. Its own curve stays in grey.
    ylabel : str, optional
    **sliders : list, range, or dict of label to value
        The values to offer for each column, such as ``bathrooms=[1, 2, 3]``.
    """
    if not isinstance(X, pd.DataFrame):
        raise ValueError(f"X must be a DataFrame, so that its columns have names. Got {type(X)}.")
    if not sliders or along in sliders or not {along, *sliders} <= set(X.columns):
        raise ValueError(
            f"`along` and at least one slider must name different columns of X: {list(X.columns)}. "
            f"Got {[along, *sliders]}."
        )
    own = X.iloc[[row]].dropna(axis="columns")
    starts = {name: own[name].iloc[0] for name in own}
    controls = {name: slider(name, values, starts.get(name)) for name, values in sliders.items()}
    has_order = X[along].dtype.kind in "iufM"
    xs = _axis_values(X[along], has_order)
    copies = X.iloc[[row] * len(xs)].copy()
    copies[along] = xs.array
    places = xs.to_numpy() if has_order else [style.escape(value) for value in xs]
    marker = "" if has_order else "o"

    def curves(values: dict[str, Any]) -> dict[str, Floats]:
        categories = {name: X[name].dtype for name in values if X[name].dtype == "category"}
        return _model_outputs(model, copies.assign(**values).astype(categories))

    def draw(ax: Axes, /, **values: Any) -> str:
        ranges = []
        for index, (name, curve) in enumerate(curves(values).items()):
            ax.plot(places, curve, marker=marker, **style.series(index))
            low, high = style.number(curve.min()), style.number(curve.max())
            ranges.append(f"the {name} runs from {low} to {high}")
        return f"Across {along}, {'; '.join(ranges)}"

    original = curves({})
    outputs = [_model_outputs(model, X), original, *map(curves, trial_settings(controls))]
    heights = np.concatenate([curve for output in outputs for curve in output.values()])
    low, high = min(0, 1.1 * heights.min()), heights.max() + 0.1 * np.ptp(heights) or 1.0

    def draw_fixed(ax: Axes) -> None:
        grey = ax.plot(places, np.transpose([*original.values()]), marker=marker, color="#BBBBBB")
        grey[0].set_label("the row as it is")
        for index, name in enumerate(original if len(grey) > 1 else ["with the sliders' values"]):
            ax.plot([], [], label=style.escape(name), **style.series(index))
        ax.set_ylim(low, high)
        if X[along].dtype.kind not in "iuf":
            for label in ax.get_xticklabels():
                label.set(rotation=30, ha="right")

    ylabel = ylabel or (next(iter(original)) if len(original) == 1 else "probability")
    backdrop = side_by_side(panel(draw_fixed, "curves", "", along, ylabel))
    return Explorer(backdrop, draw, controls, f"one row's prediction as {along} varies")


def _axis_values(column: pd.Series, has_order: bool) -> pd.Series:
    """Values that the column really takes, from low to high."""
    if has_order:
        values = column.dropna().quantile(np.linspace(0, 0.99, 100), "nearest")
    else:
        values = column.value_counts().index[:MAX_CATEGORIES].to_series()
    return values.drop_duplicates().sort_values().astype(column.dtype)


def _model_outputs(model: Any, X: pd.DataFrame) -> dict[str, Floats]:
    """The numbers that a model gives for these rows, by name."""
    if hasattr(model, "predict_proba"):
        pairs = list(zip(model.classes_, model.predict_proba(X).T, strict=True))
        shown = pairs[1:] if len(pairs) == 2 else pairs
        return {f"probability of {label}": probability for label, probability in shown}
    predictions = predict(model, X)
    if predictions.dtype.kind not in "biuf":
        raise ValueError("what_if draws numbers. Use a classifier that has predict_proba.")
    return {"prediction": predictions.astype(float)}


def ranking(model: Any, X: Any, y: ArrayLike, qid: ArrayLike) -> Explorer:
    """Watch a fitted booster put one query's results in order, round by round.

    Round 0 shows the results as given. Queries whose grades are all equal are not offered.
    """
    grades, queries = as_vector(y), as_vector(qid, None)
    by_query = pd.Series(grades).groupby(queries)
    mixed = [name for name, distinct in by_query.nunique().items() if distinct > 1]
    query_slider, table = slider("query", mixed), as_columns(X)

    @cache
    def stages(query: Any) -> list[Floats]:
        rows = by_query.indices[query]
        return [-np.arange(len(rows), dtype=float), *model.staged_predict(table.take(rows, axis=0))]

    def draw(ax: Axes, rounds: int, query: Any) -> str:
        scores, own = stages(query)[rounds], grades[by_query.indices[query]]
        places, ranked = np.arange(1, len(own) + 1), own[np.argsort(-scores, kind="stable")]
        ax.step(places, np.sort(own)[::-1], where="mid", color=style.DATA, linewidth=1.2)
        ax.vlines(places, 0, ranked, color=style.ENSEMBLE, linewidth=1.2)
        ax.plot(places, ranked, "o", color=style.ENSEMBLE, markersize=8)
        return f"NDCG@10 of this query: {ndcg(own, scores, np.zeros(len(own))):.3f}"

    def draw_fixed(ax: Axes) -> None:
        longest = int(by_query.size().max())
        ax.plot([], [], "o", color=style.ENSEMBLE, label="the model's order")
        ax.plot([], [], color=style.DATA, linewidth=1.2, label="the ideal order")
        ax.axvspan(0.5, 10.5, color="#F1F1F1", zorder=0)
        ax.set(xlim=(0.5, longest + 0.5), ylim=(-0.2, grades.max() + 0.3))
        ax.set_xticks(range(1, longest + 1, 1 + longest // 13))
        ax.set_yticks(range(int(grades.max()) + 1))

    xlabel = "position (the top ten shaded)"
    backdrop = side_by_side(panel(draw_fixed, "grades", "", xlabel, "true grade"))
    controls = {"rounds": slider("rounds", range(len(stages(mixed[0])))), "query": query_slider}
    return Explorer(backdrop, draw, controls, "one query's results in the model's order")
