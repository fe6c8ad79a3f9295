"""Checks for homework 09."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from gbcourse.checks import Dice, Function, Mistake, Pencil, record_step, samples
from gbcourse.checks.drawing import bars
from gbcourse.checks.learners import Fit
from gbcourse.checks.running import returned_parts

TITLE = "Ensembles and other learners"


def deal_forest(dice: Dice) -> dict[str, Any]:
    return {
        "noise": dice.integer(2, 9),
        "bias": dice.choice([-4, -3, -2, 2, 3, 4]),
        "variance": 10 * dice.integer(2, 9),
        "rho": dice.integer(1, 6) / 10,
        "B": dice.choice([4, 5, 8, 10]),
    }


def forest_error(
    noise: float,
    bias: float,
    variance: float,
    rho: float,
    B: int,
    share: Callable[[float, float], float] = lambda rho, B: rho + (1 - rho) / B,
) -> dict[str, Any]:
    """`share(rho, B)` is how much of one tree's variance is left in the average of B."""
    sizes = {"one tree": 1, "B trees": B, "endless trees": np.inf}
    return {part: noise + bias**2 + variance * share(rho, n) for part, n in sizes.items()}


FOREST_ERROR = Pencil(
    name="forest_error",
    deal=deal_forest,
    reference=forest_error,
    mistakes=[
        Mistake(
            "trees taken as independent",
            "You divide the variance by B, which holds when rho is 0. These trees share their "
            "training rows, and so some of their errors.",
            partial(forest_error, share=lambda rho, B: 1 / B),
        ),
        Mistake(
            "bias not squared",
            "You add the bias itself. The error is a squared error, so add the square of the bias.",
            lambda noise, bias, **rest: forest_error(noise + bias, 0, **rest),
        ),
        Mistake(
            "noise left out",
            "You left out the noise. Even a perfect model has that much error on a new y.",
            lambda noise, **rest: forest_error(0, **rest),
        ),
        Mistake(
            "noise squared",
            "`noise` is a variance, so it has been squared already.",
            lambda noise, **rest: forest_error(noise**2, **rest),
        ),
        Mistake(
            "pairs miscounted",
            "You have counted too many pairs. Of the B × B pairs, B are a tree with itself, and "
            "only the rest have the covariance rho times the variance.",
            partial(forest_error, share=lambda rho, B: 1 if B == 1 else rho + 1 / B),
        ),
        Mistake(
            "bias averaged away",
            "You let the bias shrink as trees are added. But all the trees have the same bias, so "
            "their average has that bias too.",
            lambda noise, bias, variance, rho, B: {
                part: error - bias**2 + bias**2 / n
                for (part, error), n in zip(
                    forest_error(noise, bias, variance, rho, B).items(), (1, B, np.inf), strict=True
                )
            },
        ),
    ],
    further_mistakes=[
        Mistake(
            "size of the bias for its square",
            "You add the size of the bias. The error is a squared error, so add the square of the "
            "bias.",
            lambda noise, bias, **rest: forest_error(noise + abs(bias), 0, **rest),
        ),
        Mistake(
            "bias left out",
            "Averaging does nothing to the bias. Its square is part of every error here.",
            lambda bias, **rest: forest_error(bias=0, **rest),
        ),
        Mistake(
            "own variances left out",
            "You count only the covariances between different trees. Each tree's own variance is "
            "among the B × B pairs too.",
            partial(forest_error, share=lambda rho, B: 1 if B == 1 else rho * (1 - 1 / B)),
        ),
    ],
)


def bag_inputs(rng: np.random.Generator, size: int) -> dict[str, Any] | None:
    bags = np.sort(rng.integers(0, size, (3 if size <= 8 else 5, size)))
    always_drawn = [all(row in bag for bag in bags) for row in range(size)]
    # The first cases are free of NaN, and one later case is sure to have it.
    if (size == 4 and any(always_drawn)) or (size == 8 and not any(always_drawn)):
        return None
    problem = samples.boosting_problem(rng, size)
    if size == 6:  # so that some predictions are exactly 0
        problem["y"][:4] = 0
    return problem | {"bags": bags}


def out_of_bag(
    X: np.ndarray,
    y: np.ndarray,
    fit_learner: Fit,
    bags: np.ndarray | list[np.ndarray],
    asked: Callable[[np.ndarray], np.ndarray] = np.logical_not,
    divisor: Callable[[np.ndarray], Any] = lambda counted: counted.sum(axis=0),
) -> np.ndarray:
    predictions = np.array([fit_learner(X[bag], y[bag])(X) for bag in bags])
    counted = asked(np.array([np.isin(np.arange(len(y)), bag) for bag in bags]))
    for b, answers in enumerate(predictions):
        record_step(f"Model {b}", {"predictions for all rows": answers})
    for row, unseen in enumerate(counted.T):
        record_step(
            f"Row {row}",
            {
                "models that never saw it": np.flatnonzero(unseen),
                "they say": predictions[unseen, row],
            },
        )
    with np.errstate(invalid="ignore"):  # 0 / 0 is the NaN that is asked for
        return (predictions * counted).sum(axis=0) / divisor(counted)


OUT_OF_BAG = Function(
    name="out_of_bag",
    reference=out_of_bag,
    inputs=bag_inputs,
    drawing=bars("row", "out-of-bag prediction"),
    mistakes=[
        Mistake(
            "every model asked",
            "You average the predictions of all the models. For each row, use only the models "
            "whose bags do not contain it.",
            partial(out_of_bag, asked=np.ones_like),
        ),
        Mistake(
            "in-bag models asked",
            "You average the models that were fitted to the row. Use those that were not.",
            partial(out_of_bag, asked=lambda in_bag: in_bag),
        ),
        Mistake(
            "divided by all the bags",
            "Your sums are right, but you divide by the number of bags. Divide each row's sum by "
            "the number of models that never saw that row.",
            partial(out_of_bag, divisor=len),
        ),
        Mistake(
            "repeats dropped",
            "A row that was drawn twice should count twice when that bag's model is fitted.",
            lambda X, y, fit, bags: out_of_bag(X, y, fit, [np.unique(bag) for bag in bags]),
        ),
        Mistake(
            "zero for no prediction",
            "You return 0 for a row that is in every bag. Return `np.nan` for such a row.",
            lambda *given: np.nan_to_num(out_of_bag(*given)),
        ),
    ],
)


def boosted_slopes(
    X: np.ndarray,
    y: np.ndarray,
    n_rounds: int,
    rate: float,
    merit: Callable[[np.ndarray, np.ndarray], np.ndarray] = lambda slope, spread: slope**2 * spread,
    centre: bool = True,
    overwrite: bool = False,
) -> tuple[float, np.ndarray]:
    """A line with this slope takes slope² × spread off the squared error: that is its merit."""
    means = X.mean(axis=0) * centre
    centred = X - means
    spread = np.sum(centred**2, axis=0)
    r, intercept, slopes = y - y.mean(), y.mean(), np.zeros(X.shape[1])
    record_step("Start", {"intercept": intercept, "slopes": slopes})
    for m in range(1, n_rounds + 1):
        slope = r @ centred / spread
        j = np.argmax(merit(slope, spread))
        record_step(
            f"Round {m}",
            {
                "residuals": r,
                "slope of each feature's line": slope,
                "intercept of each line": r.mean() - slope * means,
                "summed squared error that each leaves": r @ r - slope**2 * spread,
                "feature chosen": j,
            },
        )
        r = r - rate * slope[j] * centred[:, j]
        intercept -= rate * slope[j] * means[j]
        slopes[j] = rate * slope[j] + (0 if overwrite else slopes[j])
        record_step(f"After round {m}", {"intercept": intercept, "slopes": slopes})
    return intercept, slopes


def slope_inputs(rng: np.random.Generator, size: int) -> dict[str, Any] | None:
    scales = [1.0, 10.0] if size <= 8 else [1.0, 10.0, 0.1, 1.0]
    X, y = rng.integers(0, 6, (size, len(scales))) * scales, samples.targets(rng, size)
    if not np.ptp(X, axis=0).all():
        return None
    inputs: dict[str, Any] = {"X": X, "y": y, "n_rounds": size // 2, "rate": rng.choice([0.2, 0.5])}
    # If two features ever tie, a slight tilt towards one or the other changes the slopes.
    early, late = (boosted_slopes(**inputs, merit=partial(tilted, by))[1] for by in (-1e-6, 1e-6))
    return inputs if np.array_equal(early, late) else None


def tilted(by: float, slope: np.ndarray, spread: np.ndarray) -> np.ndarray:
    return slope**2 * spread * (1 + by * np.arange(len(slope)))


BOOSTED_SLOPES = Function(
    name="boosted_slopes",
    reference=boosted_slopes,
    inputs=slope_inputs,
    probe=returned_parts("intercept", "slopes"),
    points=3,
    mistakes=[
        Mistake(
            "steepest line chosen",
            "You take the feature with the steepest line. A slope depends on the feature's "
            "units: compare the errors that the lines leave.",
            partial(boosted_slopes, merit=lambda slope, spread: abs(slope)),
        ),
        Mistake(
            "worst line chosen",
            "You take the line that leaves the most error.",
            partial(boosted_slopes, merit=lambda slope, spread: -(slope**2) * spread),
        ),
        Mistake(
            "lines through the origin",
            "Your lines are forced through the origin. Each needs an intercept of its own.",
            partial(boosted_slopes, centre=False),
        ),
        Mistake(
            "intercepts not added",
            "Your slopes are right. Each round's line also has an intercept, so add `rate` times "
            "that to the ensemble's intercept.",
            lambda X, y, *rest: (y.mean(), boosted_slopes(X, y, *rest)[1]),
        ),
        Mistake(
            "slope overwritten",
            "When a feature is chosen again, you replace its slope. Add to the slope that it "
            "already has.",
            partial(boosted_slopes, overwrite=True),
        ),
        Mistake(
            "rate forgotten",
            "You add every line in full. Multiply its slope and its intercept by `rate`.",
            lambda X, y, n_rounds, rate: boosted_slopes(X, y, n_rounds, 1),
        ),
    ],
)


def answer_inputs(rng: np.random.Generator, size: int) -> dict[str, Any] | None:
    n_classes = 3 if size <= 8 else int(rng.integers(2, 7))
    y = rng.permutation(size) % n_classes
    wrong = rng.random((2 if size <= 8 else 4, size)) < 0.25
    if not (wrong.any(axis=1) & (wrong.mean(axis=1) < 0.5)).all():
        return None
    answers = (y + wrong * rng.integers(1, n_classes, wrong.shape)) % n_classes
    if adaboost_votes(y, answers, n_classes)[0].min() < 0.01:  # AdaBoost would stop there
        return None
    return {"y": y, "answers": answers, "K": n_classes}


def adaboost_votes(
    y: np.ndarray, answers: np.ndarray, K: float, weighted: bool = True, factor: float = 1.0
) -> tuple[np.ndarray, np.ndarray]:
    weights, votes = np.full(len(y), 1 / len(y)), []
    for m, h in enumerate(answers):
        error = np.average(h != y, weights=weights if weighted else None)
        votes.append(factor * np.log((K - 1) * (1 - error) / error))
        weights = weights * np.exp(votes[-1] * (h != y))
        weights /= weights.sum()
        record_step(
            f"Stump {m}",
            {
                "wrong rows": np.flatnonzero(h != y),
                "their share of the weight before": error,
                "factor that makes them heavier": np.exp(votes[-1]),
                "new weights": weights,
                "their share of the weight after": weights[h != y].sum(),
            },
        )
    return np.array(votes), weights


ADABOOST_VOTES = Function(
    name="adaboost_votes",
    reference=adaboost_votes,
    inputs=answer_inputs,
    probe=returned_parts("votes", "weights"),
    planted=lambda y, answers, K: adaboost_votes(y, answers, 2, weighted=False),
    mistakes=[
        Mistake(
            "error not weighted",
            "You have fixed one bug. The first vote weight is right, but later errors still count "
            "every row equally. A stump's error is the total weight of the rows that it gets "
            "wrong.",
            partial(adaboost_votes, weighted=False),
        ),
        Mistake(
            "vote for two classes",
            "You have fixed one bug. Your wrong rows end up with half of the weight, whatever K "
            "is. They should hold the share on which a random guess among K classes is wrong.",
            lambda y, answers, K: adaboost_votes(y, answers, 2),
        ),
        Mistake(
            "K for K - 1",
            "You multiply by K, which is slightly too much. With two classes the wrong rows "
            "should end up with half of the weight, but yours get two thirds.",
            lambda y, answers, K: adaboost_votes(y, answers, K + 1),
        ),
        Mistake(
            "half from the lesson",
            "You use the lesson's factor of one half. That factor belongs with an update that "
            "also makes the right rows lighter, but here only the wrong rows change.",
            lambda y, answers, K: adaboost_votes(y, answers, 2, factor=0.5),
        ),
        Mistake(
            "wrong rows hold 1 / K",
            "Your wrong rows end up with 1 / K of the weight. But 1 / K is how often a random "
            "guess is right. The wrong rows must hold the share on which a random guess is wrong.",
            lambda y, answers, K: adaboost_votes(y, answers, K / (K - 1)),
        ),
    ],
)

EXERCISES = [FOREST_ERROR, OUT_OF_BAG, BOOSTED_SLOPES, ADABOOST_VOTES]
