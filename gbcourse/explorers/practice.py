"""Explorers for two practical choices: the decision threshold, and how to encode a column."""

from collections.abc import Callable, Mapping

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike
from scipy.stats import rankdata

from gbcourse import plots
from gbcourse.explorers.explorer import Explorer
from gbcourse.explorers.layout import side_by_side
from gbcourse.explorers.marks import mark_point
from gbcourse.explorers.sliders import slider
from gbcourse.plots import style
from gbcourse.plots.models import as_vector
from gbcourse.plots.picture import panel

COSTS = (1, 4, 9, 19)


def threshold(y: ArrayLike, p: ArrayLike) -> Explorer:
    """Raise the alarm above a threshold on the probabilities `p` of y = 1, and count the cost.

    A false alarm costs 1, and a slider sets the cost of a miss.
    """
    truth, probabilities = as_vector(y), as_vector(p)
    if set(truth.tolist()) != {0, 1} or probabilities.shape != truth.shape:
        raise ValueError("y must hold both 0 and 1, and p one probability of 1 for each row.")
    thresholds = np.arange(51 if probabilities.max() < 0.6 else 101) / 100
    alarms = probabilities > thresholds[:, np.newaxis]
    misses, false_alarms = (~alarms) @ truth, alarms @ (1 - truth)

    def classes(ax: Axes) -> None:
        for label, name in enumerate(["negatives (y = 0)", "positives (y = 1)"]):
            counts, edges = np.histogram(probabilities[truth == label], thresholds)
            ax.stairs(counts / np.sum(truth == label), edges, label=name, **style.series(label))

    def draw(left: Axes, right: Axes, threshold: float, cost_of_a_miss: float) -> str:
        costs, at = cost_of_a_miss * misses + false_alarms, round(100 * threshold)
        shares = costs / (cost_of_a_miss * truth.sum())
        left.axvspan(threshold, thresholds[-1], color=style.INK, alpha=0.12, linewidth=0)
        right.plot(thresholds, shares, color=style.DATA)
        mark_point(right, threshold, shares[at], style.INK)
        return f"Misses {misses[at]:.0f}, false alarms {false_alarms[at]:.0f}: cost {costs[at]:.0f}"

    lowest = (misses + false_alarms / COSTS[-1]).min() / truth.sum()
    no_alarms = {"": np.ones(len(thresholds))}
    backdrop = side_by_side(
        panel(classes, "probabilities", "", "probability (shaded: alarm)", "share of the class"),
        plots.curves(
            thresholds,
            no_alarms,
            xlabel="threshold",
            ylabel="cost (no alarms = 1)",
            ylim=(lowest - 0.1, 1.4),
        ),
    )
    backdrop.axes[1].lines[0].set(color="#BBBBBB", linewidth=1)
    controls = {
        "threshold": slider("threshold", thresholds.tolist(), 0.3),
        "cost_of_a_miss": slider("cost_of_a_miss", COSTS, 9),
    }
    return Explorer(backdrop, draw, controls, "each class's probabilities, and a threshold's cost")


def encoding(y: ArrayLike, encoders: Mapping[str, Callable[..., ArrayLike]]) -> Explorer:
    """Encode a column of random categories, and see how much of the target leaks into it.

    Each encoder is called as ``encoder(categories, y, smoothing)``, and gives each row a number.
    """
    target = as_vector(y)
    draws = np.random.default_rng(0).random(len(target))

    def draw(ax: Axes, encoder: Callable[..., ArrayLike], categories: int, smoothing: int) -> str:
        encoded = as_vector(encoder((draws * categories).astype(int), target, smoothing))
        codes = rankdata(encoded) / len(target)  # a tree sees only their order
        ax.plot(codes, target, ".", color=style.ENSEMBLE, markersize=3, alpha=0.5)
        return f"Correlation of the code with the target: {np.corrcoef(codes, target)[0, 1]:z.2f}"

    def draw_fixed(ax: Axes) -> None:
        ax.update_datalim([[0, target.min()], [1, target.max()]])
        ax.autoscale_view()

    xlabel = "codes, from lowest to highest"
    backdrop = side_by_side(panel(draw_fixed, "codes", "", xlabel, "target"))
    controls = {
        "encoder": slider("encoder", encoders),
        "categories": slider("categories", [5, 20, 100, 500, 2000], 2000),
        "smoothing": slider("smoothing", [1, 10, 100]),
    }
    return Explorer(backdrop, draw, controls, "each training row's target against its code")
