"""Checks for homework 01."""

import itertools
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from gbcourse.checks import Dice, Function, Mistake, Pencil, record_step, samples, slip
from gbcourse.checks.drawing import model_curves, sequences
from gbcourse.checks.learners import (
    Constant,
    Fit,
    Model,
    Split,
    WeightedSum,
    boost,
    fit_stump,
    record_round,
)
from gbcourse.checks.running import model_predictions, returned_parts

TITLE = "Fitting residuals"

Target = Callable[[np.ndarray, np.ndarray], np.ndarray]


def deal_rows(dice: Dice) -> dict[str, Any] | None:
    y = dice.distinct(1, 30, 4)
    if y.sum() % 4 or y[:2].sum() % 2:
        return None
    return {"x": np.arange(1, 5), "y": y, "second_cut": dice.choice([1.5, 3.5])}


def leaf_means(x: np.ndarray, targets: np.ndarray, cut: float) -> np.ndarray:
    return np.array([targets[x <= cut].mean(), targets[x > cut].mean()])


def two_stumps(
    x: np.ndarray,
    y: np.ndarray,
    second_cut: float,
    first_target: Target = np.subtract,
    second_target: Target = np.subtract,
    share: float = 1,
) -> dict[str, Any]:
    F_0 = np.full(4, y.mean())
    h_1 = leaf_means(x, first_target(y, F_0), 2.5)
    F_1 = F_0 + np.where(x <= 2.5, *h_1)
    h_2 = leaf_means(x, second_target(y, F_1), second_cut)
    F_2 = F_1 + np.where(x <= second_cut, *h_2)
    return {"h_1": h_1, "h_2": h_2, "F_2": F_0 + share * (F_2 - F_0)}


def without_first_stump(x: np.ndarray, y: np.ndarray, second_cut: float) -> np.ndarray:
    return y.mean() + np.where(x <= second_cut, *two_stumps(x, y, second_cut)["h_2"])


TWO_STUMPS = Pencil(
    name="two_stumps",
    deal=deal_rows,
    reference=two_stumps,
    mistakes=[
        Mistake(
            "fitted to y",
            "Your leaves are means of y. They should be means of the residuals, y - F_0.",
            partial(two_stumps, first_target=lambda y, F: y),
        ),
        Mistake(
            "flipped sign",
            "Your leaves have the wrong sign. A residual is y - F, so it is positive where the "
            "prediction is too low.",
            partial(two_stumps, first_target=lambda y, F: F - y),
        ),
        Mistake(
            "residuals never updated",
            "Your second stump is fitted to y - F_0, as if the first had never been added.",
            partial(two_stumps, second_target=lambda y, F: y - y.mean()),
        ),
        Mistake(
            "residual of the last learner",
            "Your second stump is fitted to y - h_1. It should be fitted to y - F_1, and F_1 "
            "includes the starting mean.",
            partial(two_stumps, second_target=lambda y, F: y - F + y.mean()),
        ),
        Mistake(
            "learners averaged",
            "You averaged the two stumps. Each stump is a correction, so add both in full.",
            partial(two_stumps, share=0.5),
        ),
        Mistake(
            "start left out",
            "Your F_2 is only the sum of the two stumps. Add the starting value F_0 as well.",
            slip(two_stumps, "F_2", lambda **n: two_stumps(**n)["F_2"] - n["y"].mean()),
        ),
    ],
    further_mistakes=[
        Mistake(
            "second stump fitted to y",
            "Your second stump's leaves are means of y. It should learn what F_1 still gets wrong.",
            partial(two_stumps, second_target=lambda y, F: y),
        ),
        Mistake(
            "first stump left out",
            "Your F_2 adds only the second stump to F_0. Add both stumps.",
            slip(two_stumps, "F_2", without_first_stump),
        ),
    ],
)


def improve_inputs(rng: np.random.Generator, size: int) -> dict[str, Any]:
    model = Split(0, 6.5, *map(Constant, samples.targets(rng, 2)))
    problem = samples.boosting_problem(rng, size)
    return {"model": model, **problem, "n_rounds": size // 2, "X_new": samples.new_rows(rng, size)}


def improve(
    model: Model,
    X: np.ndarray,
    y: np.ndarray,
    fit_learner: Fit,
    n_rounds: int,
    target: Target = np.subtract,
    share: float = 1,
) -> Model:
    old, added, learners = model(X), np.zeros(len(y)), []
    record_step("Start", {"F, from the old model": old})
    for m in range(1, n_rounds + 1):
        targets = target(y, old + added)
        learners.append(fit_learner(X, targets))
        answers = learners[-1](X)
        added = added + answers
        record_round(f"Round {m}", targets, answers, old + added)
    corrections = WeightedSum(0, learners, [1] * n_rounds)
    record_step("Kept for new rows", {"old model": model, "learners": learners})
    return lambda X_new: model(X_new) + share * corrections(X_new)


def with_last_learner(model: Model, X: np.ndarray, y: np.ndarray, fit: Fit, n_rounds: int) -> Model:
    last = boost(X, y - model(X), fit, [1] * n_rounds, start=0).learners[-1]
    return lambda X_new: model(X_new) + last(X_new)


IMPROVE = Function(
    name="improve",
    reference=improve,
    inputs=improve_inputs,
    probe=model_predictions,
    drawing=model_curves,
    points=3,
    mistakes=[
        Mistake(
            "fitted to y",
            "Each of your learners is fitted to y itself. Fit it to the residuals, y - F.",
            partial(improve, target=lambda y, F: y),
        ),
        Mistake(
            "flipped sign",
            "Each round moves your predictions away from the targets. A residual is y - F, and "
            "not F - y.",
            partial(improve, target=lambda y, F: F - y),
        ),
        Mistake(
            "residuals never updated",
            "Every learner is fitted to the old model's residuals, so you make the same "
            "correction many times. Update the predictions and the residuals after each round.",
            lambda model, X, y, fit, n: improve(model, X, y, fit, n, lambda y, F: y - model(X)),
        ),
        Mistake(
            "old model left out",
            "Your model returns only the sum of the learners. Add the predictions of `model` to "
            "it.",
            lambda model, X, y, *rest: improve(Constant(0), X, y - model(X), *rest),
        ),
        Mistake(
            "old model ignored",
            "You start from the mean of y, and ignore `model`. Start from the predictions of "
            "`model`.",
            lambda model, X, y, fit, n_rounds: boost(X, y, fit, [1] * n_rounds),
        ),
        Mistake(
            "learners averaged",
            "You average the learners. Each learner is a correction, so add them all in full.",
            lambda model, X, y, fit, n: improve(model, X, y, fit, n, share=1 / n),
        ),
        Mistake(
            "one round too few",
            "Your model is right for one round fewer. How many times does your loop run?",
            lambda model, X, y, fit, n: improve(model, X, y, fit, n - 1),
        ),
        Mistake(
            "only the last learner kept",
            "Training is right, but your model adds only the last learner. Store every round's "
            "learner in a list.",
            with_last_learner,
        ),
    ],
)

Stumps = list[tuple[float, float, float]]


def staircase_inputs(rng: np.random.Generator, size: int) -> dict[str, Any]:
    # A set of numbers below 8 happens to be in order, which would hide a missing sort.
    cuts = rng.integers(5, 12, size // 2) + 0.5
    if size == 20:  # close together, and below zero
        cuts = -cuts / 1000
    stumps = [(cut.item(), *(rng.integers(-18, 19, 2) / 2).tolist()) for cut in cuts]
    return {"start": int(rng.integers(10, 30)) + (0 if size == 6 else 0.5), "stumps": stumps}


def staircase(start: float, stumps: Stumps, repeats: bool = False) -> tuple[Any, Any]:
    cuts = [cut for cut, _, _ in stumps]
    edges = sorted(cuts if repeats else set(cuts))
    heights = []
    for low, high in itertools.pairwise([-np.inf, *edges, np.inf]):
        answers = [left if high <= cut else right for cut, left, right in stumps]
        heights.append(start + sum(answers))
        record_step(
            f"x from {low:g} to {high:g}", {"each stump's answer": answers, "height": heights[-1]}
        )
    return edges, heights


STAIRCASE = Function(
    name="staircase",
    reference=staircase,
    inputs=staircase_inputs,
    probe=returned_parts("edges", "heights"),
    mistakes=[
        Mistake(
            "start left out",
            "All your heights are wrong by the same amount. Add `start` to each of them.",
            lambda start, stumps: staircase(0, stumps),
        ),
        Mistake(
            "repeated edge",
            "Two stumps with the same cut make one edge, not two.",
            partial(staircase, repeats=True),
        ),
        Mistake(
            "last step missing",
            "Your last height is missing. There is one more flat part, to the right of the last "
            "edge.",
            lambda start, stumps: (staircase(start, stumps)[0], staircase(start, stumps)[1][:-1]),
        ),
        Mistake(
            "learners averaged",
            "You average the stumps. The ensemble adds them.",
            lambda start, stumps: staircase(
                start, [(cut, a / len(stumps), b / len(stumps)) for cut, a, b in stumps]
            ),
        ),
    ],
)


def training_curve(
    X: np.ndarray,
    y: np.ndarray,
    fit_learner: Fit,
    n_rounds: int,
    forgets: bool = False,
    late: bool = False,
) -> list[float]:
    """`forgets` and `late` switch on the two planted bugs."""
    F = np.full(len(y), y.mean())
    r = y - F
    errors = [np.mean(r**2)]
    record_step("Start", {"F": F})
    for m in range(1, n_rounds + 1):
        h = fit_learner(X, r)(X)
        F = F + h
        record_round(f"Round {m}", r, h, F)
        r = y - (h if forgets else F)
        errors.append(np.mean((y - F) ** 2))
        record_step(f"After round {m}", {"mean squared error": errors[-1]})
    return errors[:-1] if late else errors[1:]


def fit_half_a_stump(X: np.ndarray, y: np.ndarray) -> Model:
    """Unlike a whole one, it cannot make up in one round for a wrong start."""
    return fit_stump(X, y / 2)


def curve_inputs(rng: np.random.Generator, size: int) -> dict[str, Any]:
    inputs = samples.boosting_problem(rng, size) | {"n_rounds": size // 2 + 1}
    return inputs | {"fit_learner": fit_half_a_stump} if size == 12 else inputs


TRAINING_CURVE = Function(
    name="training_curve",
    reference=training_curve,
    inputs=curve_inputs,
    planted=partial(training_curve, forgets=True, late=True),
    drawing=sequences("round", "training error"),
    mistakes=[
        Mistake(
            "residual of the last learner",
            "You have fixed one bug. From the second round on, your residuals subtract only the "
            "last learner from y. They should subtract the whole ensemble.",
            partial(training_curve, forgets=True),
        ),
        Mistake(
            "errors one round late",
            "You have fixed one bug. The error now falls, but you record it before each learner "
            "is added. Record it after.",
            partial(training_curve, late=True),
        ),
    ],
)

EXERCISES = [TWO_STUMPS, IMPROVE, STAIRCASE, TRAINING_CURVE]
