"""Sliders on any estimator's parameters."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from numpy.typing import ArrayLike
from sklearn.base import clone, is_classifier
from sklearn.dummy import DummyClassifier, DummyRegressor

from gbcourse import plots
from gbcourse.arrays import Floats
from gbcourse.explorers.explorer import Explorer, slider, value_of
from gbcourse.explorers.views import choose_view
from gbcourse.plots import style
from gbcourse.plots.charts import use_log_scale


@dataclass
class Fitted:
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
    **sliders: Iterable[Any],
) -> Explorer:
    """Refit an estimator as you move its parameters, and watch its predictions and errors.

    With one feature you see the fitted curve; with more, predictions against the truth; for a
    classifier, which must have two features, a map. A booster also shows its learning curves,
    and its `n_estimators` slider needs no refit.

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
    samples = {"training": (X, np.asarray(y))}
    if X_val is not None:
        samples["validation"] = (X_val, np.asarray(y_val))

    classifies = is_classifier(estimator)
    method = "predict_proba" if classifies else "predict"
    view = choose_view(X, np.asarray(y), X_val, y_val, classifies, ylabel)
    usual = "log loss" if classifies else "mean squared error"
    name = metric_name or (usual if metric is None else metric.__name__.replace("_", " "))
    measure = metric or (_log_loss(np.unique(np.asarray(y))) if classifies else _squared_error)
    staged = hasattr(estimator, f"staged_{method}") and "n_estimators" in settings
    most_rounds = {"n_estimators": max(sliders.get("n_estimators", [1]))}
    fixed = most_rounds if staged and "n_estimators" in sliders else {}
    refitting = [name for name in sliders if name not in fixed]
    # Predict for the samples and the picture in one pass: each pass has a cost for every round.
    tables = [*(rows for rows, _ in samples.values()), view.points]
    named = all(isinstance(table, pd.DataFrame) for table in tables)
    all_rows = pd.concat(tables) if named else np.concatenate(tables)
    ends = np.cumsum([len(truth) for _, truth in samples.values()])

    @lru_cache(maxsize=8)
    def fit(_positions: tuple[int, ...]) -> Fitted:
        chosen = {name: value_of(controls[name]) for name in refitting}
        fitted = clone(estimator).set_params(**chosen, **fixed).fit(X, y)

        stages = getattr(fitted, f"staged_{method}" if staged else method)(all_rows)
        *of_samples, of_points = np.split(np.array([*stages] if staged else [stages]), ends, axis=1)
        errors = {
            sample: [measure(truth, stage) for stage in own]
            for (sample, (_, truth)), own in zip(samples.items(), of_samples, strict=True)
        }
        return Fitted(of_points, errors)

    def current() -> Fitted:
        return fit(tuple(controls[name].index for name in refitting))

    def draw(left: Axes, right: Axes | None = None, **values: Any) -> str:
        fitted = current()
        shown = len(fitted.predictions)
        shown = min(shown, values["n_estimators"]) if fixed else shown
        view.draw(left, fitted.predictions[shown - 1])
        if right:
            for index, errors in enumerate(fitted.errors.values()):
                right.plot(range(1, len(errors) + 1), errors, lw=1.5, **style.series(index))
                _mark(right, shown, errors[shown - 1], style.SERIES[index])
        scores = [f"{sample} {errors[shown - 1]:.4g}" for sample, errors in fitted.errors.items()]
        return f"{name[0].upper()}{name[1:]}: {', '.join(scores)}"

    backdrop = view.backdrop
    if staged:
        no_model = (DummyClassifier if classifies else DummyRegressor)().fit(X, y)
        worst = measure(np.asarray(y), getattr(no_model, method)(X))
        backdrop = plots.grid(backdrop, _empty_curves(current(), worst, name), share=False)
    return Explorer(backdrop, draw, controls, f"the predictions and {name} of the fitted model")


def _mark(ax: Axes, round_shown: int, error: float, colour: str) -> None:
    """A dot on a learning curve; if that is off the scale, an arrowhead that points to it."""
    low, high = ax.get_ylim()
    marker = "^" if error > high else "v" if error < low else "o"
    height = (
        error
        if marker == "o"
        else np.clip(error, low * (high / low) ** 0.03, high * (low / high) ** 0.03)
    )
    ax.plot(round_shown, height, marker, color=colour, markersize=6 if marker == "o" else 9)


def _empty_curves(opening: Fitted, worst: float, name: str) -> plots.Picture:
    """Axes for learning curves, from above a constant's error to below the opening fit's."""
    errors = np.array(list(opening.errors.values()))
    high = 1.3 * max(errors.max(), worst) or 1.0
    low = np.clip(0.25 * errors.min(), high / 1000, high / 5)
    blank = {sample: np.full(errors.shape[1], np.nan) for sample in opening.errors}
    picture = plots.curves(
        None, blank, xlabel="round", ylabel=f"{name} (log scale)", ylim=(low, high)
    )

    def frame(ax: Axes) -> None:
        picture.panels[0](ax)
        ax.set_xlim(0, 1.03 * errors.shape[1] + 0.3)
        use_log_scale(ax, "y")

    return plots.Picture([frame], picture.alt)


def _squared_error(y: np.ndarray, predictions: Floats) -> float:
    return float(np.square(y - predictions).sum() / len(y))


def _log_loss(classes: np.ndarray) -> Callable[[np.ndarray, Floats], float]:
    # scikit-learn's metrics check their input on each call, which is slow over hundreds of stages.
    def log_loss(y: np.ndarray, probabilities: Floats) -> float:
        of_truth = probabilities[np.arange(len(y)), classes.searchsorted(y)]
        return float(-np.log(np.maximum(of_truth, 1e-15)).mean())

    return log_loss
