"""Checks for homework 05."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from gbcourse.checks import Dice, Function, Mistake, Pencil, record_step, samples
from gbcourse.checks.drawing import DATA, EXPECTED, YOURS, Result, sequences
from gbcourse.checks.learners import Fit, boost

if TYPE_CHECKING:
    from matplotlib.axes import Axes

TITLE = "Residuals are gradients"


def deal_rows(dice: Dice) -> dict[str, Any] | None:
    y, F = dice.distinct(5, 25, 4), dice.integer(10, 20) + dice.integers(-2, 2, 4)
    if np.any(y == F) or np.sum(y > F) != 2:
        return None
    return {"y": y, "F": F, "k": dice.integer(2, 5)}


def four_gradients(y: np.ndarray, F: np.ndarray, k: int) -> dict[str, Any]:
    r = y - F
    return {"A": r, "B": 2 * r / len(r), "C": np.sign(r), "D": np.where(r > 0, k * r, r)}


FOUR_GRADIENTS = Pencil(
    name="four_gradients",
    deal=deal_rows,
    reference=four_gradients,
    mistakes=[
        Mistake(
            "flipped sign",
            "That is the gradient, which points uphill. We asked for its negative.",
            lambda y, F, k: {part: -r for part, r in four_gradients(y, F, k).items()},
        ),
        Mistake(
            "factor 2 lost",
            "Differentiating a square gives a factor of 2. Loss B has no one-half to cancel it.",
            lambda y, F, k: four_gradients(y, F, k) | {"B": (y - F) / len(y)},
        ),
        Mistake(
            "1/n lost",
            "Loss B is a mean, so its gradient keeps the factor 1/n.",
            lambda y, F, k: four_gradients(y, F, k) | {"B": 2 * (y - F)},
        ),
        Mistake(
            "residual for gradient",
            "For loss C you gave the residuals. Sketch |y - F| against F: its slope has the same "
            "size however far F is from y.",
            lambda y, F, k: four_gradients(y, F, k) | {"C": y - F},
        ),
        Mistake(
            "wrong side weighted",
            "You multiply the wrong rows by k. A prediction is too low when y - F is positive.",
            lambda y, F, k: four_gradients(y, F, k) | {"D": np.where(y < F, k, 1) * (y - F)},
        ),
    ],
    further_mistakes=[
        Mistake(
            "every row weighted",
            "You multiply every row by k. Only those whose prediction is too low are charged "
            "extra.",
            lambda y, F, k: four_gradients(y, F, k) | {"D": k * (y - F)},
        ),
    ],
)


def smooth_inputs(rng: np.random.Generator, size: int) -> dict[str, Any]:
    y, F = samples.targets(rng, size), samples.targets(rng, size)
    return {"y": y, "F": F, "delta": float(rng.integers(2, 6))}


def smooth_residuals(y: np.ndarray, F: np.ndarray, delta: float) -> np.ndarray:
    # The working measures the slope, because the steps of the derivative are the exercise.
    before, after = (delta**2 * (np.hypot(1, (y - at) / delta) - 1) for at in (F, F + 0.001))
    decrease = before - after
    record_step(
        "Each row",
        {"residual": y - F, "square root in the loss": before / delta**2 + 1, "loss": before},
    )
    record_step(
        "If F rises by 0.001",
        {"the loss decreases by": decrease, "for each unit of F": decrease / 0.001},
    )
    return (y - F) / np.sqrt(1 + ((y - F) / delta) ** 2)


def draw_pseudo_residuals(
    axes: "Axes", inputs: dict[str, Any], expected: Result, got: Result
) -> None:
    residual = np.linspace(-4, 4, 200) * inputs["delta"]
    axes.plot(residual, expected(y=residual, F=0 * residual), **EXPECTED)
    axes.plot(residual, got(y=residual, F=0 * residual), **YOURS)
    axes.set(xlabel="y - F", ylabel="pseudo-residual")


SMOOTH_RESIDUALS = Function(
    name="smooth_residuals",
    reference=smooth_residuals,
    inputs=smooth_inputs,
    drawing=draw_pseudo_residuals,
    tolerance=1e-5,  # finite differences are a fair way to get there
    mistakes=[
        Mistake(
            "flipped sign",
            "Your answer has the wrong sign. There are two minus signs to track: one from "
            "differentiating y - F, and one from taking the negative gradient.",
            lambda y, F, delta: -smooth_residuals(y, F, delta),
        ),
        Mistake(
            "residual for gradient",
            "The plain residual is the answer for half the squared error only.",
            lambda y, F, delta: y - F,
        ),
        Mistake(
            "factor 2 left in",
            "Your answer is twice the right one. Differentiating a square root gives a factor of "
            "one half.",
            lambda y, F, delta: 2 * smooth_residuals(y, F, delta),
        ),
        Mistake(
            "chain rule cut short",
            "Your answer is delta times the right one. By the chain rule, you also need the "
            "derivative of (y - F) / delta.",
            lambda y, F, delta: delta * smooth_residuals(y, F, delta),
        ),
        Mistake(
            "loss for gradient",
            "That is the loss itself. We asked how it changes as F moves.",
            lambda y, F, delta: delta**2 * (np.sqrt(1 + ((y - F) / delta) ** 2) - 1),
        ),
    ],
)


def step_inputs(rng: np.random.Generator, size: int) -> dict[str, Any]:
    y, F = samples.targets(rng, size), samples.targets(rng, size)
    h = rng.integers(-3, 4, size).astype(float) * (size != 12)
    return {"y": y, "F": F, "h": h}


def best_step(y: np.ndarray, F: np.ndarray, h: np.ndarray) -> float:
    r = y - F
    record_step("Each row", {"residual": r, "slope of its loss in γ, at γ = 0": -r * h})
    record_step(
        "The summed loss is a parabola in γ",
        {"its value at 0": r @ r / 2, "its slope at 0": -r @ h, "its second derivative": h @ h},
    )
    step = r @ h / (h @ h) if h.any() else 0.0
    record_step("At the best γ", {"residuals": r - step * h, "slope of the loss": 0})
    return step


def draw_line_search(axes: "Axes", inputs: dict[str, Any], expected: Result, got: Result) -> None:
    y, F, h = inputs.values()
    best, yours = expected().item(), got().item()
    steps = best + np.linspace(-1.3, 1.3, 200) * abs(yours - best)
    axes.plot(steps, [np.sum((y - F - s * h) ** 2) / 2 for s in steps], label="loss", **DATA)
    axes.axvline(best, **EXPECTED)
    axes.axvline(yours, **YOURS)
    axes.set(xlabel="step γ", ylabel="loss of F + γh")


BEST_STEP = Function(
    name="best_step",
    reference=best_step,
    inputs=step_inputs,
    drawing=draw_line_search,
    tolerance=1e-5,  # so is a numerical search
    mistakes=[
        Mistake(
            "step always 1",
            "You always return 1. That is the best step for a tree fitted to these residuals, but "
            "here h can be any array.",
            lambda y, F, h: 1.0,
        ),
        Mistake(
            "flipped sign",
            "You step as far as you should, in the wrong direction.",
            lambda y, F, h: -best_step(y, F, h),
        ),
        Mistake(
            "fitted to y",
            "That step brings γh closest to y. It is F + γh that should be close to y.",
            lambda y, F, h: best_step(y, 0 * F, h),
        ),
        Mistake(
            "zero learner not handled",
            "Your answer is right, except when h is zero everywhere. Then you divide by zero, and "
            "should return 0.",
            lambda y, F, h: (y - F) @ h / (h @ h),
        ),
        Mistake(
            "zero sum taken for zero",
            "You return 0 whenever the entries of h add up to zero. Return 0 only when every "
            "entry is zero.",
            lambda y, F, h: best_step(y, F, h) if h.sum() else 0.0,
        ),
        Mistake(
            "steps of the rows averaged",
            "You average each row's own best step, (y - F) / h. But a row with a large h affects "
            "the loss more than a row with a small h. Differentiate the whole sum with respect to "
            "γ, and set the result to zero.",
            lambda y, F, h: np.mean((y - F)[h != 0] / h[h != 0]) if h.any() else 0.0,
        ),
    ],
)

Gradient = Callable[[np.ndarray, np.ndarray], np.ndarray]


def squared_error_gradient(y: np.ndarray, F: np.ndarray) -> np.ndarray:
    return F - y


def smooth_loss_gradient(y: np.ndarray, F: np.ndarray) -> np.ndarray:
    # Written out, because a submission is handed this function with all that it calls.
    return (F - y) / np.sqrt(1 + ((y - F) / 3) ** 2)


def lopsided_gradient(y: np.ndarray, F: np.ndarray) -> np.ndarray:
    """Swapping y and F does more to this than change its sign."""
    return np.where(y > F, 1.5, 0.5) * (F - y)


def descent_inputs(rng: np.random.Generator, size: int) -> dict[str, Any]:
    gradients = {4: squared_error_gradient, 6: lopsided_gradient, 20: lopsided_gradient}
    return samples.boosting_problem(rng, size) | {
        "gradient": gradients.get(size, smooth_loss_gradient),
        "start": float(rng.integers(10, 20)),
        "rate": rng.choice([0.2, 0.5]),
        "n_rounds": size // 2,
    }


def descend(
    X: np.ndarray,
    y: np.ndarray,
    fit_learner: Fit,
    gradient: Gradient,
    start: float,
    rate: float,
    n_rounds: int,
    direction: int = -1,
    stale: bool = False,
) -> np.ndarray:
    """`direction=1` and `stale` switch on the two planted bugs."""

    def target(y: np.ndarray, F: np.ndarray) -> np.ndarray:
        return direction * gradient(y, np.full(len(y), start) if stale else F)

    return boost(X, y, fit_learner, [rate] * n_rounds, start=start, target=target)(X)


DESCEND = Function(
    name="descend",
    reference=descend,
    inputs=descent_inputs,
    planted=partial(descend, direction=1, stale=True),
    drawing=sequences("training row", "prediction", first=0),
    points=3,
    mistakes=[
        Mistake(
            "flipped sign",
            "You have fixed one bug. Each round still raises the loss. Count the minus signs "
            "between the gradient and the update: there should be exactly one.",
            partial(descend, direction=1),
        ),
        Mistake(
            "gradient never updated",
            "You have fixed one bug. The first round is right, but later rounds reuse its "
            "gradient. Compute the gradient again from the current F in every round.",
            partial(descend, stale=True),
        ),
        Mistake(
            "residual for gradient",
            "You fit the residuals y - F, which is right only for squared error. Use the "
            "`gradient` function that you are given.",
            lambda X, y, fit, gradient, *rest: descend(X, y, fit, squared_error_gradient, *rest),
        ),
        Mistake(
            "arguments swapped",
            "`gradient(F, y)` is minus `gradient(y, F)` only if the loss treats too high and too "
            "low alike. Keep the order, and write the minus sign.",
            lambda X, y, fit, gradient, *rest: descend(
                X, y, fit, lambda y, F: -gradient(F, y), *rest
            ),
        ),
    ],
)

EXERCISES = [FOUR_GRADIENTS, SMOOTH_RESIDUALS, BEST_STEP, DESCEND]
