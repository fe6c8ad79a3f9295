"""Models drawn over the data that they were fitted to."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from numpy.typing import ArrayLike

from gbcourse._numerics.arrays import Floats
from gbcourse.plots import style
from gbcourse.plots.models import as_numeric, as_vector, frame_like, mesh_grid, predict, x_grid
from gbcourse.plots.picture import Picture, grid, panel

SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def fit(
    X: ArrayLike,
    y: ArrayLike,
    model: Any = None,
    *,
    title: str = "",
    xlabel: str = "",
    ylabel: str = "y",
    show_residuals: bool = False,
    learner: bool = False,
    band: tuple[Any, Any] | None = None,
    truth: Any = None,
    others: Sequence[Any] = (),
    span: tuple[float, float] | None = None,
) -> Picture:
    """Data with one feature, and a model's predictions across it.

    Parameters
    ----------
    X, y : array-like
        X has one column.
    model : model, or dict of label to model, optional
        What to draw as lines.
    title, xlabel, ylabel : str
        By default the horizontal axis takes its label from X's column.
    show_residuals : bool
        Join each point to the first model's prediction.
    learner : bool
        Use the colours of a learner on residuals, not of an ensemble on data.
    band : (model, model), optional
        Shade between two models' predictions.
    truth : model, optional
        The true curve of simulated data, drawn dashed.
    others : list of models
        Draw these faintly behind, such as refits on other samples.
    span : (float, float), optional
        The range of x to predict over. By default, that of the data.
    """
    table, (column,) = as_numeric(X, 1)
    xlabel = xlabel or column
    x, target, xs = table[:, 0], as_vector(y), x_grid(table, span)
    models = model if isinstance(model, Mapping) else {} if model is None else {"": model}
    if show_residuals and not models:
        raise ValueError("show_residuals needs a model, to measure the residuals from.")
    points = frame_like(X, xs)
    lines = {str(label): predict(each, points) for label, each in models.items()}
    faint = [predict(each, points) for each in others]
    true_curve = None if truth is None else predict(truth, points)
    edges = [predict(each, points) for each in band or ()]
    fitted = predict(next(iter(models.values())), frame_like(X, table)) if show_residuals else None

    def draw(ax: Axes) -> None:
        if learner:
            ax.axhline(0, color=style.INK, linewidth=0.6)
        if fitted is not None:
            ax.vlines(x, fitted, target, color=style.RESIDUAL, linewidth=1.2)
        colour = style.RESIDUAL if learner else style.DATA
        size, alpha = 30 if len(x) < 30 else 11, 0.8 if len(x) < 1000 else 0.25
        ax.scatter(x, target, s=size, color=colour, alpha=alpha, linewidths=0)
        if edges:
            low, high = edges
            ax.fill_between(xs[:, 0], low, high, color=style.ENSEMBLE, alpha=0.2, linewidth=0)
        for line in faint:
            ax.plot(xs, line, color=style.ENSEMBLE, linewidth=0.7, alpha=0.3)
        for index, (label, line) in enumerate(lines.items()):
            kwargs: Any = {"color": style.LEARNER} if learner else style.series(index)
            ax.plot(xs, line, label=style.escape(label), **kwargs)
        if true_curve is not None:
            ax.plot(xs, true_curve, color=style.INK, linewidth=1.2, linestyle="--")

    what = f"{ylabel} against {xlabel} as points"
    if lines:
        what += f", with {' and '.join(filter(None, lines)) or 'the predictions'} drawn over them"
    if faint and not len(x):
        what = f"{len(faint)} fitted curves of {ylabel} against {xlabel}"
    return panel(draw, what, title, xlabel, ylabel)


def rounds(
    X: ArrayLike,
    y: ArrayLike,
    learners: Sequence[Any],
    *,
    start: float = 0.0,
    rate: float = 1.0,
    xlabel: str = "",
    ylabel: str = "y",
) -> Picture:
    """Two panels for each round: the learner on its residuals, and the ensemble on the data.

    Parameters
    ----------
    X, y : array-like
        X has one column.
    learners : list of models
        h_1, h_2, ... For a fitted booster, ``model.estimators_[:4, 0]``.
    start, rate : float
        F_0 and the learning rate.
    xlabel, ylabel : str
        What to call the feature and the target.
    """

    def ensemble_after(m: int) -> Any:
        return lambda X: start + rate * sum(predict(h, X) for h in learners[:m])

    scale = "" if rate == 1 else f"{rate:g} "
    rows, pictures = frame_like(X, as_numeric(X, 1)[0]), []
    for m, h in enumerate(learners, 1):
        residuals = as_vector(y) - predict(ensemble_after(m - 1), rows)
        title = f"h{m} is fitted to y − F{m - 1}".translate(SUBSCRIPTS)
        pictures.append(
            fit(X, residuals, h, learner=True, title=title, xlabel=xlabel, ylabel="residual")
        )
        title = f"F{m} = F{m - 1} + {{}}h{m}".translate(SUBSCRIPTS).format(scale)
        pictures.append(fit(X, y, ensemble_after(m), title=title, xlabel=xlabel, ylabel=ylabel))
    return grid(*pictures, columns=2, share="col")


def regions(X: ArrayLike, y: ArrayLike, model: Any, *, title: str = "") -> Picture:
    """Data with two features, over a map of the model's predictions.

    A classifier is shaded in each class's colour, more deeply where it is more confident.
    Any other model is shaded from orange (lowest y) to blue (highest y).
    """
    table, names = as_numeric(X, 2)
    points, extent = mesh_grid(table, 160)
    mesh, labels = frame_like(X, points), as_vector(y, None)
    classes = getattr(model, "classes_", None)
    if hasattr(model, "predict_proba"):
        surface = model.predict_proba(mesh)
    else:
        surface = predict(model, mesh)
        if classes is not None:  # a classifier without probabilities is always certain
            surface = 1.0 * (surface[:, np.newaxis] == classes)

    def draw(ax: Axes) -> None:
        ax.locator_params(nbins=5)
        if surface.ndim == 2:
            shade_classes(ax, surface, extent)
            scatter_classes(ax, table, labels, classes)
            return
        target = labels.astype(float)

        def shares(values: Floats) -> Floats:
            high = np.clip((values - target.min()) / (np.ptp(target) or 1), 0, 1)
            return np.column_stack([high, 1 - high])

        shade_classes(ax, shares(surface), extent)
        colours = _class_colours(shares(target), depth=1)
        ax.scatter(table[:, 0], table[:, 1], c=colours, s=14, edgecolors=style.INK, linewidths=0.3)

    what = f"points by {names[0]} and {names[1]}, over a map shaded by the model's prediction"
    return panel(draw, what, title, *names)


def _class_colours(probabilities: Floats, depth: float) -> Floats:
    """The likeliest class's colour, fading to white where all classes are equally likely."""
    n_classes = probabilities.shape[1]
    palette = np.array([to_rgb(style.series(k)["color"]) for k in range(n_classes)])
    confidence = (probabilities.max(axis=1) * n_classes - 1) / (n_classes - 1)
    strength = depth * confidence.clip(0, 1)[:, np.newaxis]
    return 1 - strength * (1 - palette[probabilities.argmax(axis=1)])


def shade_classes(ax: Axes, probabilities: Floats, extent: Any) -> None:
    """Paint class probabilities for the points of `mesh_grid`."""
    side = round(len(probabilities) ** 0.5)
    image = _class_colours(probabilities, depth=0.5).reshape(side, side, 3)
    ax.imshow(image, extent=extent, origin="lower", aspect="auto", interpolation="nearest")


def scatter_classes(ax: Axes, table: Floats, labels: np.ndarray, classes: Any = None) -> None:
    """Draw each class with its own colour and marker, in the order of a model's `classes`."""
    known = [] if classes is None else list(classes)
    for k, label in enumerate(dict.fromkeys([*known, *np.unique(labels)])):
        xs, ys = table[labels == label].T
        colour, marker = style.series(k)["color"], style.MARKERS[k % len(style.MARKERS)]
        outline: Any = {"edgecolors": "white", "linewidths": 0.4}
        ax.scatter(xs, ys, s=16, color=colour, marker=marker, label=style.escape(label), **outline)
