"""Checks for homework 10."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from gbcourse.checks import Dice, Function, Mistake, Pencil, record_step, samples, slip
from gbcourse.checks.drawing import sequences
from gbcourse.checks.learners import Fit, fit_tree
from gbcourse.checks.running import returned_parts

TITLE = "Overfitting and tuning"


def deal_prices(dice: Dice) -> dict[str, Any]:
    small, area, garage = (
        10 * dice.integer(12, 25),
        10 * dice.integer(6, 15),
        5 * dice.integer(3, 9),
    )
    return {
        "small": small,
        "large": small + area,
        "small_garage": small + garage,
        "large_garage": small + area + garage + 4 * dice.integer(3, 12),
    }


def missing_corner(small: int, large: int, small_garage: int, large_garage: int) -> dict[str, Any]:
    additive = large + small_garage - small
    return {
        "large, garage": additive,
        "huge, no garage": large,
        # The four residuals are equal in size, and share what the sum cannot explain.
        "least MSE": ((large_garage - additive) / 4) ** 2,
    }


MISSING_CORNER = Pencil(
    name="missing_corner",
    deal=deal_prices,
    reference=missing_corner,
    mistakes=[
        Mistake(
            "kept within the range of y",
            "One tree never predicts more than the highest price that it has seen, but a sum of "
            "trees can. This house gets the effect of a large area plus the effect of a garage.",
            slip(missing_corner, "large, garage", lambda large, **_: large),
        ),
        Mistake(
            "unseen price used",
            "That is what the house sold for. The model has seen only the other three.",
            slip(missing_corner, "large, garage", lambda large_garage, **_: large_garage),
        ),
        Mistake(
            "trend continued",
            "You continue the trend, as a line would. But no cut separates 300 m² from 200 m², so "
            "the stumps treat both areas alike.",
            slip(missing_corner, "huge, no garage", lambda small, large, **_: 2 * large - small),
        ),
        Mistake(
            "stumps taken to fit anything",
            "Stumps cannot fit these four prices exactly. A sum of stumps adds the same amount "
            "for a garage to every house, but here a garage adds more to the large house.",
            slip(missing_corner, "least MSE", lambda **_: 0),
        ),
        Mistake(
            "error left on one house",
            "Your MSE is four times too large. The best fit gives all four houses residuals of "
            "the same size, and the MSE is the mean of their squares.",
            slip(missing_corner, "least MSE", lambda **n: 4 * missing_corner(**n)["least MSE"]),
        ),
    ],
    further_mistakes=[
        Mistake(
            "effects multiplied",
            "You let the garage multiply the price. A sum of stumps adds the same amount to every "
            "house.",
            slip(
                missing_corner,
                "large, garage",
                lambda small, large, small_garage, **_: large * small_garage / small,
            ),
        ),
        Mistake(
            "whole gap squared",
            "You squared the whole gap between `large_garage` and your first answer. The best fit "
            "shares that gap equally among the four houses.",
            slip(missing_corner, "least MSE", lambda **n: 16 * missing_corner(**n)["least MSE"]),
        ),
    ],
)


def subsample_inputs(rng: np.random.Generator, size: int) -> dict[str, Any]:
    n_drawn = size * 3 // 4 if size <= 8 else size // 2
    subsamples = np.sort([rng.permutation(size)[:n_drawn] for _ in range(3 + (size > 8))])
    problem = samples.boosting_problem(rng, size)
    problem["y"] += 5 * problem["X"][:, 0]  # something to learn, so that gains can be positive
    return problem | {"subsamples": subsamples, "rate": rng.choice([0.2, 0.5])}


def left_out_gains(
    X: np.ndarray,
    y: np.ndarray,
    fit_learner: Fit,
    subsamples: np.ndarray,
    rate: float,
    fitted: str = "drawn",
    judged: str = "left out",
    moved: str = "all",
    total: Callable[[np.ndarray], float] = np.mean,
) -> list[float]:
    """`fitted`, `judged` and `moved` say which rows each part of a round uses."""
    F, gains = np.full(len(y), y.mean()), []
    record_step("Start", {"F": F})
    for m, subsample in enumerate(subsamples):
        drawn = np.isin(np.arange(len(y)), subsample)
        rows = {"drawn": drawn, "left out": ~drawn, "all": drawn | ~drawn}
        r = y - F
        step = rate * fit_learner(X[rows[fitted]], r[rows[fitted]])(X)
        gains.append(total((r**2 - (r - step) ** 2)[rows[judged]]))
        F = F + step * rows[moved]
        record_step(
            f"Round {m}",
            {
                "learner's targets": r[drawn],
                "added to each row": step,
                "F after the round": F,
                "rows left out": np.flatnonzero(~drawn),
                "their mean squared error before": np.mean(r[~drawn] ** 2),
                "the same rows' error after": np.mean((y - F)[~drawn] ** 2),
            },
        )
    return gains


LEFT_OUT_GAINS = Function(
    name="left_out_gains",
    reference=left_out_gains,
    inputs=subsample_inputs,
    drawing=sequences("round", "gain on left-out rows"),
    points=3,
    mistakes=[
        Mistake(
            "only the drawn rows updated",
            "The first round is right, but you update F only for the rows in the subsample. Add "
            "each learner to the predictions of all the rows.",
            partial(left_out_gains, moved="drawn"),
        ),
        Mistake(
            "left-out rows never updated",
            "Your gains are all zero: the left-out rows' predictions never move. A learner is "
            "fitted to some of the rows, and added for all of them.",
            partial(left_out_gains, total=lambda gains: 0),
        ),
        Mistake(
            "fitted to all rows",
            "Your learners see every row, so none is really left out.",
            partial(left_out_gains, fitted="all"),
        ),
        Mistake(
            "judged on the drawn rows",
            "Your gains are never negative, because each learner is judged on the rows that it "
            "was fitted to.",
            partial(left_out_gains, judged="drawn"),
        ),
        Mistake(
            "judged on all rows",
            "You measure the error on all the rows. Measure it only on the rows that the round "
            "left out.",
            partial(left_out_gains, judged="all"),
        ),
        Mistake(
            "flipped sign",
            "A round that lowers the error should have a positive gain.",
            partial(left_out_gains, total=lambda gains: -gains.mean()),
        ),
        Mistake(
            "sum for mean",
            "You add up the left-out rows' squared errors. Take their mean.",
            partial(left_out_gains, total=np.sum),
        ),
        Mistake(
            "rate forgotten",
            "Every learner is added in full. Subsampling does not take the place of the rate.",
            lambda X, y, fit, subsamples, rate: left_out_gains(X, y, fit, subsamples, 1),
        ),
    ],
)


def race_inputs(rng: np.random.Generator, size: int) -> dict[str, Any]:
    n_settings, first = (size - 1, 1) if size <= 5 else (size // 2 + 2, int(rng.integers(1, 4)))
    n_rounds = first * 2 ** int(np.ceil(np.log2(n_settings)))
    # All different, so that no tie decides who goes on.
    errors = 10.0 + rng.permutation(n_settings * n_rounds).reshape(n_settings, n_rounds)
    return {"errors": errors, "first": first}


def race(
    errors: np.ndarray,
    first: int,
    score: Callable[[np.ndarray, int], float] = lambda curve, rounds: curve[:rounds].min(),
    survivors: Callable[[int], int] = lambda n: (n + 1) // 2,
    warm: bool = True,
    renumbered: bool = False,
) -> tuple[int, int]:
    running, grown, rounds, trees = list(range(len(errors))), 0, first, 0
    while len(running) > 1:
        trees += len(running) * (rounds - grown * warm)
        scores = [score(errors[setting], rounds) for setting in running]
        places = np.argsort(scores)[: survivors(len(running))]
        record_step(
            f"Grown to size {rounds}",
            {
                "settings in the race": running,
                "lowest error of each so far": scores,
                "trees fitted in all": trees,
                "settings kept": [running[i] for i in places],
            },
        )
        running = [i if renumbered else running[i] for i in places]
        grown, rounds = rounds, 2 * rounds
    record_step("One is left, and grows no further", {"winner": running[0], "trees": trees})
    return running[0], trees


RACE = Function(
    name="race",
    reference=race,
    inputs=race_inputs,
    probe=returned_parts("winner", "trees"),
    mistakes=[
        Mistake(
            "last round instead of best",
            "You judge a setting by its latest error. Judge it by the lowest error that it has "
            "reached so far.",
            partial(race, score=lambda curve, rounds: curve[rounds - 1]),
        ),
        Mistake(
            "looks at trees not yet grown",
            "You judge a setting by its whole row of `errors`. Use only the columns for the trees "
            "that it has so far.",
            partial(race, score=lambda curve, rounds: curve.min()),
        ),
        Mistake(
            "one round too many",
            "You look one column too far. Column 0 is the error after one tree.",
            partial(race, score=lambda curve, rounds: curve[: rounds + 1].min()),
        ),
        Mistake(
            "half rounded down",
            "You round the half down. Round it up, so that two of three settings stay in the race.",
            partial(race, survivors=lambda n: n // 2),
        ),
        Mistake(
            "trees counted again",
            "Your winner is right, but you count some trees twice. A setting keeps its trees, so "
            "count only the new ones.",
            partial(race, warm=False),
        ),
        Mistake(
            "place taken for row",
            "`np.argsort` gives positions in the list of remaining settings. Once some settings "
            "have dropped out, you must turn those positions back into row numbers.",
            partial(race, renumbered=True),
        ),
    ],
)


def search_inputs(rng: np.random.Generator, size: int) -> dict[str, Any] | None:
    n_rows = size + 4
    X = rng.permutation(n_rows)[:, None] + 1.0
    y = np.round(20 * np.sin(X[:, 0] * 4 / n_rows) ** 2 + rng.uniform(0, 12, n_rows))
    role = np.array(["train", "train", "validation", "test"])[np.sort(np.arange(n_rows) % 4)]
    errors = np.sort(
        [split_error(X, y, d, role == "train", role == "validation") for d in range(3)]
    )
    if errors[1] - errors[0] < 1e-6:
        return None
    return {"X": X, "y": y, "role": role, "depths": rng.permutation(3).tolist()}


def split_error(
    X: np.ndarray, y: np.ndarray, depth: int, fit_on: np.ndarray, score_on: np.ndarray
) -> float:
    error = np.mean((y[score_on] - fit_tree(X[fit_on], y[fit_on], depth)(X[score_on])) ** 2)
    record_step(
        f"Depth {depth}",
        {
            "fitted to rows": np.flatnonzero(fit_on),
            "scored on rows": np.flatnonzero(score_on),
            "MSE": error,
        },
    )
    return error


def honest_score(
    X: np.ndarray,
    y: np.ndarray,
    role: np.ndarray,
    depths: list[int],
    search_on: tuple[str, ...] = ("train",),
    choose_on: str = "validation",
    refit_on: tuple[str, ...] = ("train", "validation"),
) -> tuple[int, float]:
    errors = [split_error(X, y, d, np.isin(role, search_on), role == choose_on) for d in depths]
    depth = depths[np.argmin(errors)]
    record_step("Chosen for the last fit", {"depth": depth})
    return depth, split_error(X, y, depth, np.isin(role, refit_on), role == "test")


NOT_TEST, NOT_VALIDATION = ("train", "validation"), ("train", "test")

HONEST_SCORE = Function(
    name="honest_score",
    reference=honest_score,
    inputs=search_inputs,
    probe=returned_parts("depth", "test error"),
    planted=partial(honest_score, search_on=NOT_VALIDATION, refit_on=(*NOT_TEST, "test")),
    mistakes=[
        Mistake(
            "test rows in the search",
            "You have fixed one bug. The models that choose the depth are still fitted to the "
            "test rows too. Fit them to the training rows alone.",
            partial(honest_score, search_on=NOT_VALIDATION),
        ),
        Mistake(
            "test rows in the last fit",
            "You have fixed one bug. The depth is right, but the final model is still fitted to "
            "the test rows that score it.",
            partial(honest_score, refit_on=(*NOT_TEST, "test")),
        ),
        Mistake(
            "validation rows in the search",
            "The models that choose the depth are fitted to the validation rows that score them. "
            "That favours deep trees.",
            partial(honest_score, search_on=NOT_TEST),
        ),
        Mistake(
            "validation rows wasted",
            "The test rows are now safe. But once the depth is chosen, the final model should "
            "learn from the validation rows as well as the training rows.",
            partial(honest_score, refit_on=("train",)),
        ),
        Mistake(
            "chosen on the test rows",
            "You choose the depth on the test rows, which makes their error too low. Choose it on "
            "the validation rows.",
            partial(honest_score, choose_on="test"),
        ),
    ],
)

EXERCISES = [MISSING_CORNER, LEFT_OUT_GAINS, RACE, HONEST_SCORE]
