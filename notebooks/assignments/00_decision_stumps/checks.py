"""Checks for homework 00."""

import sys
from collections.abc import Callable
from functools import partial
from types import FrameType
from typing import TYPE_CHECKING, Any

import numpy as np

from gbcourse.checks import Dice, Function, InvalidAnswer, Mistake, Pencil, record_step, samples
from gbcourse.checks.drawing import DATA, EXPECTED, YOURS, Result, model_curves
from gbcourse.checks.learners import (
    Constant,
    Fit,
    Split,
    candidate_cuts,
    find_cut,
    on_the_cut_goes_right,
    squared_error,
)
from gbcourse.checks.running import model_predictions

if TYPE_CHECKING:
    from matplotlib.axes import Axes

TITLE = "Decision stumps"

Cost = Callable[[np.ndarray], float]


def cut_costs(
    x: np.ndarray, y: np.ndarray, min_leaf: int = 1, cost: Cost = squared_error
) -> dict[float, float]:
    """The cost of both leaves, for each cut that leaves enough rows on either side."""
    return {
        cut: cost(y[x <= cut]) + cost(y[x > cut])
        for cut in candidate_cuts(x)
        if min_leaf <= np.sum(x <= cut) <= len(x) - min_leaf
    }


def best_cut(x: np.ndarray, y: np.ndarray, min_leaf: int = 1, cost: Cost = squared_error) -> float:
    costs = cut_costs(x, y, min_leaf, cost)
    for cut in candidate_cuts(x):
        sides = {"y on the left": y[x <= cut], "y on the right": y[x > cut]}
        error = {"summed squared error": costs[cut]} if cut in costs else {"allowed": "no"}
        record_step(f"Cut {cut:g}", sides | error)
    return min(costs, key=costs.__getitem__)


def has_clear_winner(x: np.ndarray, y: np.ndarray, min_leaf: int = 1) -> bool:
    costs = sorted(cut_costs(x, y, min_leaf).values())
    return len(costs) > 1 and costs[1] - costs[0] > 0.1


def deal_rows(dice: Dice) -> dict[str, Any] | None:
    x, y = dice.distinct(1, 12, 4), dice.distinct(1, 15, 4)
    whole_means = all(y[side].mean() % 0.5 == 0 for c in x for side in (x <= c, x >= c))
    return {"x": x, "y": y} if whole_means and has_clear_winner(x, y) else None


def stump_by_hand(x: np.ndarray, y: np.ndarray, cost: Cost = squared_error) -> dict[str, Any]:
    cut = best_cut(x, y)
    return {
        "errors": list(cut_costs(x, y, cost=cost).values()),
        "cut": cut,
        "leaves": [y[x <= cut].mean(), y[x > cut].mean()],
    }


STUMP_BY_HAND = Pencil(
    name="stump_by_hand",
    deal=deal_rows,
    reference=stump_by_hand,
    mistakes=[
        Mistake(
            "rows not sorted",
            "You cut the table in the order in which it was printed. Sort the rows by x first, "
            "because a cut separates small x from large x.",
            lambda x, y: stump_by_hand(np.sort(x), y),
        ),
        Mistake(
            "leaf sizes ignored",
            "You averaged the squared errors within each leaf, so a leaf of one row counts as "
            "much as a leaf of three. Add up the squared errors of all four rows instead.",
            partial(stump_by_hand, cost=np.var),
        ),
        Mistake(
            "mean for sum",
            "Those are mean squared errors. They pick the same cut, but we asked for the sums.",
            partial(stump_by_hand, cost=lambda leaf: squared_error(leaf) / 4),
        ),
        Mistake(
            "absolute for squared",
            "You added up the absolute residuals. Square each residual before you add them up.",
            partial(stump_by_hand, cost=lambda leaf: np.abs(leaf - leaf.mean()).sum()),
        ),
        Mistake(
            "cut on a data point",
            "You divide the rows correctly, but your cut lies on a value of x. Put it halfway "
            "between two neighbouring values.",
            lambda x, y: stump_by_hand(x, y) | {"cut": x[x <= best_cut(x, y)].max()},
        ),
    ],
)


def cut_inputs(rng: np.random.Generator, size: int) -> dict[str, Any] | None:
    x = rng.integers(1, 13, size + 2).astype(float)
    y, min_leaf = samples.targets(rng, size + 2), int(rng.integers(1, size // 2 + 1))
    return {"x": x, "y": y, "min_leaf": min_leaf} if has_clear_winner(x, y, min_leaf) else None


def draw_cuts(axes: "Axes", inputs: dict[str, Any], expected: Result, got: Result) -> None:
    axes.scatter(inputs["x"], inputs["y"], label="rows", **DATA)
    axes.axvline(expected().item(), **EXPECTED)
    axes.axvline(got().item(), **YOURS)
    axes.set(xlabel="x", ylabel="y")


def strictly_larger_leaves(x: np.ndarray, y: np.ndarray, min_leaf: int) -> float | None:
    return best_cut(x, y, min_leaf + 1) if cut_costs(x, y, min_leaf + 1) else None


def cut_between_any_rows(x: np.ndarray, y: np.ndarray, min_leaf: int) -> float:
    order = np.argsort(x)
    position = best_cut(np.arange(len(x)), y[order], min_leaf)
    return np.interp(position, np.arange(len(x)), x[order])


BEST_CUT = Function(
    name="best_cut",
    reference=best_cut,
    inputs=cut_inputs,
    drawing=draw_cuts,
    points=3,
    mistakes=[
        Mistake(
            "min_leaf ignored",
            "That cut has the least error, but it leaves fewer than `min_leaf` rows on one side. "
            "Skip such cuts.",
            lambda x, y, min_leaf: best_cut(x, y),
        ),
        Mistake(
            "min_leaf off by one",
            "A leaf with exactly `min_leaf` rows is allowed.",
            strictly_larger_leaves,
        ),
        Mistake(
            "leaf sizes ignored",
            "You add the two leaves' mean squared errors, so a tiny leaf counts as much as a "
            "large one. Add up the squared errors of all the rows instead.",
            partial(best_cut, cost=np.var),
        ),
        Mistake(
            "cut on a data point",
            "You divide the rows correctly, but your cut lies on a value of x. Put it halfway "
            "between two neighbouring values.",
            lambda x, y, min_leaf: x[x <= best_cut(x, y, min_leaf)].max(),
        ),
        Mistake(
            "cut between equal values",
            "You try a cut between every two sorted rows. But no cut can separate two rows that "
            "have the same x, so cut only between different values.",
            cut_between_any_rows,
        ),
        Mistake(
            "x sorted without y",
            "You sorted x and left y as it was, so each x is now paired with the wrong y.",
            lambda x, y, min_leaf: best_cut(np.sort(x), y, min_leaf),
        ),
        Mistake(
            "worst cut",
            "You keep the cut with the most error. Check the direction of your comparison.",
            partial(best_cut, cost=lambda leaf: -squared_error(leaf)),
        ),
    ],
)


def stump_inputs(rng: np.random.Generator, size: int) -> dict[str, Any] | None:
    X = samples.rows(rng, size) if size == 4 else rng.integers(1, 13, (size, 2)).astype(float)
    if size == 20:
        X = np.column_stack([np.ones(size), X])
    y = samples.targets(rng, size)
    errors = sorted(min(cut_costs(x, y).values()) for x in X.T if np.ptp(x) > 0)
    if not errors or np.any(np.diff(errors) < 0.1):
        return None
    # One new row lies exactly on the cut, which is sometimes moved to zero.
    X_new = rng.integers(1, 13, (size + 1, X.shape[1])).astype(float)
    stump = my_stump(X, y, find_cut)
    X_new[0] = stump.cut
    shift = stump.cut * (np.arange(X.shape[1]) == stump.feature) * (size == 6)
    return {"X": X - shift, "y": y, "find_cut": find_cut, "X_new": X_new - shift}


def my_stump(
    X: np.ndarray,
    y: np.ndarray,
    find_cut: Callable[[np.ndarray, np.ndarray], float | None],
    cost: Cost = squared_error,
    leaf: Cost = np.mean,
    choose: Callable[[list[float]], Any] = np.argmin,
) -> Split:
    stumps, errors = [], []
    for feature, x in enumerate(X.T):
        if (cut := find_cut(x, y)) is not None:
            left, right = y[x <= cut], y[x > cut]
            stumps.append(Split(feature, cut, Constant(leaf(left)), Constant(leaf(right))))
            errors.append(cost(left) + cost(right))
            record_step(
                f"Feature {feature}",
                {
                    "cut": cut,
                    "y on the left": left,
                    "y on the right": right,
                    "summed squared error": errors[-1],
                },
            )
    best = stumps[choose(errors)]
    record_step("Least error", {"stump": best})
    return best


def own_stumps_predictions(function: Callable[..., Any], /, **inputs: Any) -> Any:
    """A probe that refuses the `fit_tree` which the set-up cell imports for the experiment."""

    def watch(frame: FrameType, event: str, argument: Any) -> None:
        called = frame.f_globals.get("__name__"), frame.f_code.co_name
        if called == (Split.__module__, "fit_tree"):
            hint = "`fit_tree` is there for the experiment. Here, choose the feature yourself."
            raise InvalidAnswer("uses the checks", hint)

    profiler = sys.getprofile()
    sys.setprofile(watch)
    try:
        return model_predictions(function, **inputs)
    finally:
        sys.setprofile(profiler)


MY_STUMP = Function(
    name="my_stump",
    reference=my_stump,
    inputs=stump_inputs,
    probe=own_stumps_predictions,
    drawing=model_curves,
    points=3,
    mistakes=[
        Mistake(
            "median for mean",
            "Your cut is right, but your leaves predict the median. Which single number has the "
            "least squared error in a leaf?",
            partial(my_stump, leaf=np.median),
        ),
        Mistake(
            "row on the cut goes right",
            "Your stump is wrong only for a row that lies exactly on the cut. Rows with `x <= "
            "cut` should go left.",
            lambda *arguments: on_the_cut_goes_right(my_stump(*arguments)),
        ),
        Mistake(
            "first feature always",
            "You always use the first feature that can be cut. Compare the errors of all the "
            "features.",
            partial(my_stump, choose=lambda errors: 0),
        ),
        Mistake(
            "last feature always",
            "Your stump always uses the last feature. `predict` reads its variables when it is "
            "called, after the loop has ended: keep the best values under names of their own.",
            partial(my_stump, choose=lambda errors: -1),
        ),
        Mistake(
            "leaf sizes ignored",
            "You compare features by adding their leaves' mean squared errors, which ignores how "
            "many rows each leaf holds.",
            partial(my_stump, cost=np.var),
        ),
        Mistake(
            "zero taken for None",
            "You skip a feature whose cut is 0, as `if cut:` would. Test for None with `is None`.",
            lambda X, y, find_cut: my_stump(X, y, lambda x, y: find_cut(x, y) or None),
        ),
    ],
)


def held_out_inputs(rng: np.random.Generator, size: int) -> dict[str, Any]:
    held_out = rng.permutation(size + 1) < (size + 1) // 2
    return samples.boosting_problem(rng, size + 1) | {"held_out": held_out}


def held_out_error(
    X: np.ndarray,
    y: np.ndarray,
    fit_learner: Fit,
    held_out: np.ndarray,
    leak: bool = False,
    score: Cost = lambda residuals: np.mean(residuals**2),
) -> float:
    train = ~held_out | leak
    model = fit_learner(X[train], y[train])
    record_step("Training", {"rows": np.flatnonzero(train), "model": model})
    predictions = model(X[held_out])
    residuals = y[held_out] - predictions
    record_step(
        "Held-out rows",
        {"predictions": predictions, "residuals": residuals, "squared": residuals**2},
    )
    return score(residuals)


def squared_mean(residuals: np.ndarray) -> float:
    return residuals.mean() ** 2


HELD_OUT_ERROR = Function(
    name="held_out_error",
    reference=held_out_error,
    inputs=held_out_inputs,
    planted=partial(held_out_error, leak=True, score=squared_mean),
    mistakes=[
        Mistake(
            "held-out rows used in training",
            "You have fixed one bug. The model is still fitted to the held-out rows as well. It "
            "must not see the rows that it is scored on.",
            partial(held_out_error, leak=True),
        ),
        Mistake(
            "residuals cancel",
            "You have fixed one bug. Residuals of +5 and -5 still cancel in your function, and "
            "give an error of 0. Look at when you square them.",
            partial(held_out_error, score=squared_mean),
        ),
        Mistake(
            "sum for mean",
            "You add up the squared residuals of the held-out rows. Take their mean instead.",
            partial(held_out_error, score=lambda residuals: np.sum(residuals**2)),
        ),
    ],
)

EXERCISES = [STUMP_BY_HAND, BEST_CUT, MY_STUMP, HELD_OUT_ERROR]
