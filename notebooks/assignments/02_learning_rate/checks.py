"""Checks for homework 02."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from gbcourse.checks import Dice, Function, Mistake, Pencil, record_step, samples
from gbcourse.checks.drawing import model_curves
from gbcourse.checks.learners import Fit, Model, WeightedSum, boost
from gbcourse.checks.running import model_predictions

TITLE = "The learning rate"


def deal_houses(dice: Dice) -> dict[str, Any] | None:
    price = 10 * np.sort(dice.distinct(12, 45, 3))
    if price.sum() % 3:
        return None
    # An imperfect learner: it points the right way, and falls short.
    h_1 = np.round((price - price.mean()) * dice.integers(5, 9, 3) / 100) * 10
    return {"price": price, "h_1": h_1, "rate": dice.choice([0.1, 0.2, 0.3, 0.4])}


def small_step(
    price: np.ndarray, h_1: np.ndarray, rate: float, start: float | None = None
) -> dict[str, Any]:
    start = price.mean() if start is None else start
    F_1 = start + rate * h_1
    return {"F_0": start, "F_1": F_1, "next targets": price - F_1}


SMALL_STEP = Pencil(
    name="small_step",
    deal=deal_houses,
    reference=small_step,
    mistakes=[
        Mistake(
            "rate forgotten",
            "You added the learner's answers in full. Multiply them by the rate first.",
            lambda price, h_1, rate: small_step(price, h_1, 1),
        ),
        Mistake(
            "median for mean",
            "Your F_0 is the middle price, which is the median. The constant with the least "
            "squared error is the mean.",
            lambda price, h_1, rate: small_step(price, h_1, rate, np.median(price)),
        ),
        Mistake(
            "learner taken for the residual",
            "You added the rate times the true residuals. Add the rate times the learner's "
            "answers, h_1, instead.",
            lambda price, h_1, rate: small_step(price, price - price.mean(), rate),
        ),
        Mistake(
            "flipped sign",
            "Your next targets have the wrong sign. A residual is the price minus the prediction.",
            lambda price, h_1, rate: (
                small_step(price, h_1, rate) | {"next targets": price.mean() + rate * h_1 - price}
            ),
        ),
        Mistake(
            "residual of the unscaled learner",
            "Your next targets subtract the whole of h_1, but only a part of it was added. "
            "Subtract F_1 from the prices.",
            lambda price, h_1, rate: (
                small_step(price, h_1, rate) | {"next targets": price - price.mean() - h_1}
            ),
        ),
    ],
    further_mistakes=[
        Mistake(
            "starts from zero",
            "F_0 is not zero. Which constant has the least squared error?",
            partial(small_step, start=0),
        ),
        Mistake(
            "residuals never updated",
            "Those are the first learner's targets. The second learner's targets are the "
            "residuals of F_1.",
            lambda price, h_1, rate: (
                small_step(price, h_1, rate) | {"next targets": price - price.mean()}
            ),
        ),
        Mistake(
            "ensemble shrunk",
            "You shrink F_0 as well. The rate applies to the learner alone.",
            lambda price, h_1, rate: (
                small_step(price, h_1, rate) | {"F_1": (1 - rate) * price.mean() + rate * h_1}
            ),
        ),
    ],
)


def cap_inputs(rng: np.random.Generator, size: int) -> dict[str, Any] | None:
    problem = samples.boosting_problem(rng, size)
    if np.ptp(problem["y"]) == 0:  # the learners would all be zero
        return None
    return problem | {
        "rate": float(rng.choice([0.2, 0.5, 0.8])),
        "cap": np.inf if size == 12 else float(rng.integers(1, 6)),
        "n_rounds": size // 2,
        "X_new": samples.new_rows(rng, size),
    }


def capped_rate(answers: np.ndarray, rate: float, cap: float) -> float:
    return min(rate, cap / np.abs(answers).max())


def boost_with_cap(
    X: np.ndarray,
    y: np.ndarray,
    fit_learner: Fit,
    rate: float,
    cap: float,
    n_rounds: int,
    choose: Callable[[np.ndarray, float, float], float] = capped_rate,
    target: Callable[[np.ndarray, np.ndarray], np.ndarray] = np.subtract,
    from_zero: bool = False,
) -> WeightedSum:
    start = 0.0 if from_zero else y.mean()
    F, learners, rates = np.full(len(y), start), [], []
    record_step("Start", {"F": F})
    for m in range(1, n_rounds + 1):
        targets = target(y, F)
        learners.append(fit_learner(X, targets))
        answers = learners[-1](X)
        rates.append(choose(answers, rate, cap))
        F = F + rates[-1] * answers
        record_step(
            f"Round {m}",
            {
                "learner's targets": targets,
                "learner's answers": answers,
                "largest move at the full rate": rate * np.abs(answers).max(),
                "this round's rate": rates[-1],
                "largest move at that rate": rates[-1] * np.abs(answers).max(),
                "F after the round": F,
            },
        )
    record_step("Kept for new rows", {"start": start, "learners": learners, "rates": rates})
    return WeightedSum(start, learners, rates)


def with_clipped_steps(
    X: np.ndarray, y: np.ndarray, fit_learner: Fit, rate: float, cap: float, n_rounds: int
) -> Model:
    def fit_step(X: np.ndarray, r: np.ndarray) -> Model:
        h = fit_learner(X, r)
        return lambda X_new: np.clip(rate * h(X_new), -cap, cap)

    return boost(X, y, fit_step, [1] * n_rounds)


def predicting_with(rates: Callable[[WeightedSum, float], list[float]]) -> Callable[..., Model]:
    """A booster that trains as it should, and then predicts with `rates(model, rate)`."""

    def flawed(X: np.ndarray, y: np.ndarray, fit: Fit, rate: float, cap: float, n: int) -> Model:
        model = boost_with_cap(X, y, fit, rate, cap, n)
        return replace(model, rates=rates(model, rate))

    return flawed


def capped_on_new_rows(
    X: np.ndarray, y: np.ndarray, fit: Fit, rate: float, cap: float, n_rounds: int
) -> Model:
    model = boost_with_cap(X, y, fit, rate, cap, n_rounds)

    def predict(X_new: np.ndarray) -> np.ndarray:
        rates = [capped_rate(h(X_new), rate, cap) for h in model.learners]
        return replace(model, rates=rates)(X_new)

    return predict


BOOST_WITH_CAP = Function(
    name="boost_with_cap",
    reference=boost_with_cap,
    inputs=cap_inputs,
    probe=model_predictions,
    drawing=model_curves,
    points=3,
    mistakes=[
        Mistake(
            "rate forgotten",
            "You obey the cap, but otherwise you add every learner in full. No round's rate may "
            "be larger than `rate`.",
            lambda X, y, fit, rate, cap, n: boost_with_cap(X, y, fit, 1, cap, n),
        ),
        Mistake(
            "cap ignored",
            "Every round uses `rate`, even when that moves a row by more than `cap`.",
            lambda X, y, fit, rate, cap, n: boost(X, y, fit, [rate] * n),
        ),
        Mistake(
            "rows clipped one by one",
            "You shorten the step only for the rows that move too far. Lower the round's rate "
            "instead, so that all the rows' steps shrink together.",
            with_clipped_steps,
        ),
        Mistake(
            "downward steps not capped",
            "You limit only the upward steps. A row can also move too far downwards, so use "
            "absolute values.",
            partial(boost_with_cap, choose=lambda h, rate, cap: min(rate, cap / h.max())),
        ),
        Mistake(
            "learner capped before the rate",
            "You limit h to the cap, and then multiply by the rate. The cap applies to the whole "
            "step, which is the rate times h.",
            partial(boost_with_cap, choose=lambda h, rate, cap: rate * capped_rate(h, 1, cap)),
        ),
        Mistake(
            "cap missing in prediction",
            "Training obeys the cap, but your model then gives every learner the full `rate`. "
            "Store each round's rate with its learner.",
            predicting_with(lambda model, rate: [rate] * len(model.rates)),
        ),
        Mistake(
            "last rate used for all",
            "Your model multiplies every learner by the last round's rate. After a loop, a "
            "variable keeps its last value: pair each learner with its own rate.",
            predicting_with(lambda model, rate: [model.rates[-1]] * len(model.rates)),
        ),
        Mistake(
            "rate chosen on the new rows",
            "You work the rates out again from `X_new`, so a row's prediction depends on the "
            "other new rows. Use the rates that were chosen in training.",
            capped_on_new_rows,
        ),
        Mistake(
            "fitted to y",
            "Each of your learners is fitted to y itself. Fit it to the residuals, y - F.",
            partial(boost_with_cap, target=lambda y, F: y),
        ),
        Mistake(
            "residuals never updated",
            "Every learner is fitted to the first round's residuals. Update F and the residuals "
            "after each round.",
            partial(boost_with_cap, target=lambda y, F: y - y.mean()),
        ),
        Mistake(
            "flipped sign",
            "Each round moves your predictions away from the targets. A residual is y - F, and "
            "not F - y.",
            partial(boost_with_cap, target=lambda y, F: F - y),
        ),
        Mistake(
            "starts from zero",
            "You start from zero. Start from the mean of y.",
            partial(boost_with_cap, from_zero=True),
        ),
        Mistake(
            "start left out",
            "All your predictions are wrong by the same amount. `predict` must add the starting "
            "mean too.",
            lambda *given: replace(boost_with_cap(*given), start=0),
        ),
    ],
)


def rounds_to_shrink(factor: float, fraction: float) -> float:
    """How often, as a real number, the error must be multiplied by `factor`."""
    if factor >= 1:
        return math.inf
    return math.log(fraction) / math.log(factor) if factor > 0 else 1


def rounds_needed(rate: float, fraction: float) -> float:
    left = 1 - rate
    rounds = np.ceil(rounds_to_shrink(left**2, fraction))
    for m in sorted({1, 2, rounds - 1, rounds} - {0, np.inf}):
        record_step(
            f"After round {m:g}",
            {"a residual that began as 1": left**m, "share of the error left": left ** (2 * m)},
        )
    return rounds


def rate_inputs(rng: np.random.Generator, size: int) -> dict[str, Any] | None:
    if size == 6:  # lands exactly on the target, in numbers that a computer holds exactly
        return {"rate": 0.5 + int(rng.integers(2)), "fraction": 0.25 ** int(rng.integers(1, 3))}
    # Every run meets the two rates at which the behaviour changes, and one beyond.
    special = {12: 1.0, 20: 2.0, 40: round(rng.uniform(2.1, 3), 1)}
    rate = special.get(size, round(rng.uniform(0.05, 0.6 if size == 4 else 1.95), 2))
    fraction = round(rng.uniform(0.01, 0.3), 2)
    # Rounding would decide any other case that lands exactly on the target.
    if len({rounds_needed(rate, fraction * nudge) for nudge in (0.9999, 1.0001)}) > 1:
        return None
    return {"rate": rate, "fraction": fraction}


ROUNDS_NEEDED = Function(
    name="rounds_needed",
    reference=rounds_needed,
    inputs=rate_inputs,
    mistakes=[
        Mistake(
            "residual for squared error",
            "You count the rounds until the residuals have shrunk to `fraction`. We asked about "
            "the squared residuals.",
            lambda rate, fraction: np.ceil(rounds_to_shrink(abs(1 - rate), fraction)),
        ),
        Mistake(
            "rounded down",
            "You stop one round early, while the error is still above the target.",
            lambda rate, fraction: np.floor(rounds_to_shrink((1 - rate) ** 2, fraction)),
        ),
        Mistake(
            "not a whole number",
            "Your formula is right, but the answer must be a whole number of rounds. Round it up.",
            lambda rate, fraction: rounds_to_shrink((1 - rate) ** 2, fraction),
        ),
        Mistake(
            "overshoot taken for divergence",
            "You return infinity for every rate above 1. But at a rate of 1.5 a residual changes "
            "its sign and still gets smaller.",
            lambda rate, fraction: math.inf if rate > 1 else rounds_needed(rate, fraction),
        ),
        Mistake(
            "no rounds at rate 1",
            "Your answer is right except at rate 1, where one round removes the whole error. "
            "Treat that case separately, because log(0) is not finite.",
            lambda rate, fraction: 0 if rate == 1 else rounds_needed(rate, fraction),
        ),
    ],
)


def leaf_inputs(rng: np.random.Generator, size: int) -> dict[str, Any]:
    return {
        "start": float(rng.integers(10, 30)),
        "leaves": rng.integers(-9, 10, (size - 1, size // 2)).astype(float),
        "rate": rng.choice([0.1, 0.2, 0.5]),
    }


def add_up_leaves(start: float, leaves: np.ndarray, rate: float) -> np.ndarray:
    for m, h in enumerate(leaves):
        F = start + rate * leaves[: m + 1].sum(axis=0)
        record_step(f"Tree {m}", {"adds": rate * h, "prediction so far": F})
    return start + rate * leaves.sum(axis=0)


def blend_leaves(start: float, leaves: np.ndarray, rate: float) -> np.ndarray:
    F = np.full(leaves.shape[1], start)
    for h in leaves:
        F = (1 - rate) * F + rate * h
    return F


ADD_UP_LEAVES = Function(
    name="add_up_leaves",
    reference=add_up_leaves,
    inputs=leaf_inputs,
    planted=lambda start, leaves, rate: blend_leaves(start + leaves[0], leaves[1:], rate),
    mistakes=[
        Mistake(
            "first tree unscaled",
            "You have fixed one bug. The first tree is still added in full. It must be multiplied "
            "by the rate, like the others.",
            lambda start, leaves, rate: add_up_leaves(start + leaves[0], leaves[1:], rate),
        ),
        Mistake(
            "ensemble shrunk",
            "You have fixed one bug. Your loop still shrinks the prediction so far. The rate "
            "should multiply only the new tree.",
            blend_leaves,
        ),
        Mistake(
            "first tree dropped",
            "You now leave the first tree out. Your loop should visit every tree.",
            lambda start, leaves, rate: add_up_leaves(start, leaves[1:], rate),
        ),
        Mistake(
            "rate forgotten",
            "You add the leaves in full. They are stored without the learning rate, so multiply "
            "each one by `rate`.",
            lambda start, leaves, rate: add_up_leaves(start, leaves, 1),
        ),
        Mistake(
            "first tree scaled, ensemble shrunk",
            "You have fixed one bug. The first line is now right, but your loop still shrinks the "
            "prediction so far. The rate should multiply only the new tree.",
            lambda start, leaves, rate: blend_leaves(start + rate * leaves[0], leaves[1:], rate),
        ),
    ],
)

EXERCISES = [SMALL_STEP, BOOST_WITH_CAP, ROUNDS_NEEDED, ADD_UP_LEAVES]
