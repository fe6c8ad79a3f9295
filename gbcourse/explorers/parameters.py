"""Sliders on any estimator's parameters."""

import warnings
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from textwrap import fill
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from numpy.typing import ArrayLike
from sklearn.base import clone, is_classifier
from sklearn.dummy import DummyClassifier, DummyRegressor

from gbcourse import plots
from gbcourse._numerics.arrays import Floats
from gbcourse.explorers.explorer import Explorer
from gbcourse.explorers.layout import side_by_side
from gbcourse.explorers.marks import mark_point
from gbcourse.explorers.sliders import offered, slider, trial_settings, value_of
from gbcourse.explorers.views import choose_view
from gbcourse.plots import style
from gbcourse.plots.charts import use_log_scale
from gbcourse.plots.models import as_columns, as_vector
from gbcourse.plots.valley import valley_limits


@dataclass
class StagedFit:
    """One fit, stage by stage: predictions at the view's points, and each sample's error."""

    predictions: Floats
    errors: dict[str, list[float]]


def model(
    estimator: Any,
    X: ArrayLike,
    y: ArrayLike,
    X_val: ArrayLike | None = None,
    y_val: ArrayLike | None = None,
    *,
    metric: Callable[[Any, Any], float] | None = None,
    metric_name: str | None = None,
    ylabel: str = "y",
    valley: bool = False,
    **sliders: Iterable[Any],
) -> Explorer:
    """Refit an estimator as you move its parameters, and watch its predictions and errors.

    With one feature you see the fitted curve; with more, predictions against the truth; for a
    classifier, which must have two features, a map. A booster also shows its learning curves,
    and its `n_estimators` slider needs no refit. A few trial fits across the other sliders set
    the scale of those curves; an arrowhead points to an error that is still off it.

    Parameters
    ----------
    estimator : scikit-learn estimator
        Ours or any other. It is copied, and the sliders start at its settings.
    X, y : array-like
        The training rows.
    X_val, y_val : array-like, optional
        Validation rows.
    metric : callable, optional
        ``metric(y, predictions)``, lower for better. By default the mean squared error, or for
        a classifier the log loss of its probabilities.
    metric_name, ylabel : str
        What to call the metric and the target.
    valley : bool
        Zoom the learning curves on the lowest validation errors.
    **sliders : list, range, or dict of label to value
        The values to offer for each parameter, such as ``max_depth=range(1, 7)``.
    """
    settings = estimator.get_params()
    if not sliders or not set(sliders) <= set(settings):
        raise ValueError(
            f"Give sliders for parameters of {type(estimator).__name__}: {', '.join(settings)}. "
            f"Got {list(sliders)}."
        )
    if (X_val is None) != (y_val is None):
        raise ValueError("X_val and y_val must be given together. Got only one of them.")
    controls = {name: slider(name, values, settings[name]) for name, values in sliders.items()}
    has_classes = is_classifier(estimator)
    X, y = as_columns(X), as_vector(y, None if has_classes else float)
    samples = {"training": (X, y)}
    if X_val is not None and y_val is not None:
        X_val, y_val = as_columns(X_val), as_vector(y_val, None if has_classes else float)
        samples["validation"] = (X_val, y_val)
        if has_classes and (unseen := set(y_val.tolist()) - set(y.tolist())):
            raise ValueError(f"y_val has classes that y lacks: {unseen}. Split with stratify=y.")

    method = "predict_proba" if has_classes else "predict"
    view = choose_view(X, y, X_val, y_val, has_classes, ylabel)
    usual = "log loss" if has_classes else "mean squared error"
    own_name = getattr(metric, "__name__", "error").replace("_", " ")
    name = metric_name or (usual if metric is None else own_name)
    measure = metric or (_log_loss(np.unique(y)) if has_classes else _squared_error)
    staged = hasattr(estimator, f"staged_{method}") and "n_estimators" in settings
    fixed = {}
    if staged and "n_estimators" in controls:
        counts = offered(controls["n_estimators"])
        if not all(isinstance(count, int | np.integer) and count >= 1 for count in counts):
            raise ValueError(f"n_estimators must offer whole numbers from 1 up. Got {counts}.")
        fixed = {"n_estimators": max(counts)}
    refitting = {name: control for name, control in controls.items() if name not in fixed}
    # Predict for the samples and the picture in one pass: each pass has a cost for every round.
    tables = [*(rows for rows, _ in samples.values()), view.points]
    named = all(isinstance(table, pd.DataFrame) for table in tables)
    all_rows = pd.concat(tables) if named else np.concatenate(tables)
    ends = np.cumsum([len(truth) for _, truth in samples.values()])

    def fit(chosen: dict[str, Any]) -> StagedFit:
        fitted = clone(estimator).set_params(**chosen, **fixed).fit(X, y)

        stages = getattr(fitted, f"staged_{method}" if staged else method)(all_rows)
        *of_samples, of_points = np.split(np.array([*stages] if staged else [stages]), ends, axis=1)
        errors = {
            sample: [measure(truth, stage) for stage in own]
            for (sample, (_, truth)), own in zip(samples.items(), of_samples, strict=True)
        }
        return StagedFit(of_points, errors)

    @lru_cache(maxsize=8)
    def cached_fit(_positions: tuple[int, ...]) -> StagedFit:
        return fit({name: value_of(control) for name, control in refitting.items()})

    def current() -> StagedFit:
        return cached_fit(tuple(control.index for control in refitting.values()))

    def draw(left: Axes, right: Axes | None = None, **values: Any) -> str:
        fitted = current()
        shown = len(fitted.predictions)
        shown = min(shown, values["n_estimators"]) if fixed else shown
        view.draw(left, fitted.predictions[shown - 1])
        blown_up = fitted.errors["training"][shown - 1] > 1000 * abs(constant_error) > 0
        if right:
            for index, errors in enumerate(fitted.errors.values()):
                rounds = range(1, len(errors) + 1)
                # A curve that has blown up runs along the top, and does not vanish.
                heights = np.minimum(errors, right.get_ylim()[1] if blown_up else np.inf)
                right.plot(rounds, heights, lw=1.5, zorder=2 - index / 10, **style.series(index))
                mark_point(right, shown, errors[shown - 1], style.SERIES[index])
        if blown_up:
            box = {"fc": "white", "ec": style.INK}
            left.text(0.5, 0.85, "Off the chart", ha="center", bbox=box, transform=left.transAxes)
            return f"The model has blown up: its {name} is over a thousand times a constant's."
        scores = [
            f"{sample} {_four_digits(own[shown - 1])}" for sample, own in fitted.errors.items()
        ]
        return f"{name[0].upper()}{name[1:]}: {', '.join(scores)}"

    baseline = (DummyClassifier if has_classes else DummyRegressor)().fit(X, y)
    constant_error = measure(y, getattr(baseline, method)(X))
    panels = [view.backdrop]
    if staged:
        fits = [current()]
        for chosen in trial_settings(refitting):
            # A setting that fails or warns will do so when the sliders reach it.
            with suppress(Exception), warnings.catch_warnings(action="ignore"):
                fits.append(fit(chosen))
        panels.append(_learning_curve_axes(fits, constant_error, name, valley))
    subject = f"the predictions and {name} of the fitted model"
    return Explorer(side_by_side(*panels), draw, controls, subject)


def _four_digits(error: float) -> str:
    return f"{error:,.0f}" if abs(error) >= 1000 else f"{error:.4g}"


def _learning_curve_axes(
    fits: list[StagedFit], constant_error: float, name: str, valley: bool
) -> plots.Picture:
    """Axes for these fits' learning curves. The first fit is the one that the explorer opens on."""
    curves = [np.array(curve) for fitted in fits for curve in fitted.errors.values()]
    log = constant_error > 0 and not valley and not any((curve < 0).any() for curve in curves)
    if valley:
        low, high = valley_limits([np.array([*each.errors.values()][-1]) for each in fits], [])
    elif log:
        # Ignore curves that diverge or fall almost to zero: they would flatten all the others.
        floor, ceiling = constant_error / 5000, 6 * constant_error
        moderate = [curve for curve in curves if floor < curve.min() and curve.max() < ceiling]
        errors = np.concatenate([*fits[0].errors.values(), *moderate]).clip(floor, ceiling)
        high = 1.3 * max(np.nanmax(errors), constant_error)
        low = min(0.7 * np.nanmin(errors), high / 5)
    else:
        low, high = valley_limits([], np.concatenate(curves))
    blank = {sample: [np.nan] for sample in fits[0].errors}
    ylabel = fill(f"{name} (log scale)" if log else name, width=31)
    picture = plots.curves(None, blank, xlabel="round", ylabel=ylabel, ylim=(low, high))

    def draw_fixed(ax: Axes) -> None:
        picture.panels[0](ax)
        ax.set_xlim(0, 1.03 * max(map(len, curves)) + 0.3)
        if log:
            use_log_scale(ax, "y")

    return plots.Picture([draw_fixed], picture.alt)


def _squared_error(y: np.ndarray, predictions: Floats) -> float:
    return float(np.square(y - predictions).sum() / len(y))


def _log_loss(classes: np.ndarray) -> Callable[[np.ndarray, Floats], float]:
    # scikit-learn's metrics check their input on each call, which is slow over hundreds of stages.
    def log_loss(y: np.ndarray, probabilities: Floats) -> float:
        of_truth = probabilities[np.arange(len(y)), classes.searchsorted(y)]
        return float(-np.log(np.maximum(of_truth, 1e-15)).mean())

    return log_loss
