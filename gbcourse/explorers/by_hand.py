"""Explorers in which you do the algorithm's job: choose a split, a step or when to stop."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from gbcourse import plots
from gbcourse.explorers.explorer import Explorer
from gbcourse.explorers.layout import side_by_side
from gbcourse.explorers.marks import mark_point
from gbcourse.explorers.sliders import slider
from gbcourse.explorers.trail import Trail
from gbcourse.losses import SquaredError
from gbcourse.plots import style
from gbcourse.plots.models import as_numeric, as_vector
from gbcourse.plots.trees import format_threshold
from gbcourse.plots.valley import valley_limits
from gbcourse.stopping import Stopping


def cut(X: ArrayLike, y: ArrayLike, *, ylabel: str = "y") -> Explorer:
    """Drag a stump's split along one feature. Each split that you try leaves a dot at its error."""
    x, target = as_numeric(X, 1)[0][:, 0], as_vector(y)
    values = np.unique(x)
    if len(values) < 3 or np.isnan(values).any():
        raise ValueError("X needs at least three different values, and no missing ones.")

    def draw(data: Axes, errors: Axes, cut: float) -> str:
        left = x <= cut
        means = target[left].mean(), target[~left].mean()
        fitted = np.where(left, *means)
        error = np.mean((target - fitted) ** 2)
        data.vlines(x, fitted, target, color=style.RESIDUAL, linewidth=1)
        data.plot([values[0], cut, cut, values[-1]], np.repeat(means, 2), color=style.LEARNER)
        trail.visit(cut, error)
        errors.plot(cut, error, "o", color=style.LEARNER, markersize=9)
        return f"Mean squared error {style.number(error)}{trail.caption_suffix}"

    no_cut = plots.curves(
        values[[0, -1]],
        {"no cut": [target.var()] * 2},
        xlabel="cut",
        ylabel="mean squared error",
        title="Cuts tried (line: no cut)",
        ylim=(0, 1.1 * target.var()),
    )
    backdrop = side_by_side(plots.fit(X, y, ylabel=ylabel), no_cut)
    backdrop.axes[1].lines[0].set(color=style.DATA, linewidth=1)
    trail = Trail(backdrop.axes[1])
    cuts = ((values[:-1] + values[1:]) / 2).tolist()
    middle = (values[0] + values[-1]) / 2
    labels = map(format_threshold, cuts, np.diff(values) / 2)
    controls = {"cut": slider("cut", dict(zip(labels, cuts, strict=True)), middle)}
    subject = "a stump on the data, and the error of each cut tried"
    return Explorer(backdrop, draw, controls, subject, trail)


def descent(y: ArrayLike, start: ArrayLike, loss: Any = None) -> Explorer:
    """Gradient descent on two rows' predictions, from `start` towards the targets `y`.

    `loss` needs ``value(y, F)`` and ``gradient(y, F)``; by default it is half the squared error.
    """
    loss = loss or SquaredError()
    target, first = as_vector(y), as_vector(start)
    max_steps = 20

    def draw(contours: Axes, losses: Axes, rate: float, steps: int) -> str:
        path = [first]
        for _ in range(steps):
            path.append(path[-1] - rate * loss.gradient(target, path[-1]))
        totals = [loss.value(target, F).sum() for F in path]
        kwargs: Any = {"marker": "o", "markersize": 4, "linewidth": 1.3, "color": style.ENSEMBLE}
        contours.plot(*np.transpose(path), **kwargs)
        losses.plot(totals, **kwargs)
        return f"Total loss after step {steps}: {style.number(totals[-1])}"

    at_start = loss.value(target, first).sum()
    progress = plots.curves(
        [0, max_steps],
        {"": [np.nan, np.nan]},
        xlabel="step",
        ylabel="total loss",
        ylim=(-0.03 * at_start, 1.5 * at_start),
    )
    backdrop = side_by_side(plots.descent(y, {"": [first]}, loss=loss), progress)
    backdrop.axes[1].set_xlim(-0.5, max_steps + 0.5)
    controls = {
        "rate": slider("rate", [tenths / 10 for tenths in range(1, 23)], 0.3),
        "steps": slider("steps", range(1, max_steps + 1), 3),
    }
    return Explorer(backdrop, draw, controls, "the path of two predictions, and their loss")


def patience(
    validation_scores: ArrayLike,
    *,
    patiences: Sequence[int] = range(1, 61),
    tols: Sequence[float] = (0, 0.0001, 0.001, 0.003, 0.01, 0.03, 0.1),
) -> Explorer:
    """Apply early stopping to a validation curve, such as a booster's `validation_score_`."""
    scores = as_vector(validation_scores)
    rounds = np.arange(1, len(scores) + 1)

    def draw(ax: Axes, patience: int, tol: float) -> str:
        rule = Stopping(None, patience, tol)
        for score in scores.tolist():
            rule.record(np.nan, score)
            if rule.should_stop():
                break
        seen, kept = len(rule.validation_scores), rule.rounds_to_keep()
        ax.plot(rounds[:seen], scores[:seen], color=style.VALIDATION)
        outcome = f"Does not halt in these {seen} rounds,"
        if rule.should_stop():
            outcome = f"Halts at round {seen} (dotted)"
            ax.axvline(seen, color=style.INK, linewidth=1, linestyle=":")
        mark_point(ax, kept, scores[kept - 1], style.INK)
        return (
            f"{outcome} and keeps round {kept} (dot), with loss "
            f"{scores[kept - 1]:.4g}. The curve's lowest is {np.nanmin(scores):.4g}."
        )

    increases = scores[1:][np.diff(scores) >= 0]
    limits = valley_limits([scores], increases[:1])  # a patience of 1 halts at the first increase
    curve = plots.curves(None, {"": scores}, xlabel="round", ylabel="validation loss", ylim=limits)
    backdrop = side_by_side(curve)
    backdrop.axes[0].lines[0].set(color="#BBBBBB", linewidth=1.2)
    controls = {"patience": slider("patience", patiences), "tol": slider("tol", tols)}
    return Explorer(backdrop, draw, controls, "the part of a validation curve that a rule sees")
