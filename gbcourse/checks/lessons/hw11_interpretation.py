"""Checks for homework 11."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from gbcourse.checks import Dice, Function, Mistake, Pencil
from gbcourse.checks.drawing import sequences
from gbcourse.checks.learners import Model

TITLE = "Interpretation"


def deal_flats(dice: Dice) -> dict[str, Any] | None:
    counts = dice.integers(1, 4, 4)
    if counts.sum() != 10:
        return None
    neither, lift, view = 10 * dice.integer(8, 15), 10 * dice.integer(1, 4), 10 * dice.integer(2, 6)
    both = neither + lift + view + 10 * dice.integer(3, 8)
    return {"flats": counts, "rent": np.array([neither, neither + lift, neither + view, both])}


def fair_shares(
    flats: np.ndarray, rent: np.ndarray, lift_first: float = 0.5, alike_only: bool = False
) -> dict[str, Any]:
    """The four kinds of flat are: neither, lift only, view only, both."""
    has_lift, has_view = np.array([0, 1, 0, 1]), np.array([0, 0, 1, 1])
    base = np.average(rent, weights=flats)
    with_lift = np.average(rent[1 + 2 * has_view], weights=flats * has_lift**alike_only)
    with_view = np.average(rent[2 + has_lift], weights=flats * has_view**alike_only)
    lift = lift_first * (with_lift - base) + (1 - lift_first) * (rent[3] - with_view)
    return {"baseline": base, "lift": lift, "view": rent[3] - base - lift}


def each_joining(flats: np.ndarray, rent: np.ndarray, first: bool) -> dict[str, Any]:
    """Both features credited as if they came first, or both as if they came last."""
    return fair_shares(flats, rent, first) | {"view": fair_shares(flats, rent, not first)["view"]}


FAIR_SHARES = Pencil(
    name="fair_shares",
    deal=deal_flats,
    reference=fair_shares,
    mistakes=[
        Mistake(
            "kinds not weighted",
            "You average over the four kinds of flat. Average over the ten flats.",
            lambda flats, rent: fair_shares(np.ones(4), rent),
        ),
        Mistake(
            "only matching rows averaged",
            "For the worth of the lift alone, you average the flats that have one. Give a lift "
            "to all ten, and let each keep its own view.",
            partial(fair_shares, alike_only=True),
        ),
        Mistake(
            "each feature joins first",
            "That is what each feature adds when it is the first to be known. It may also be "
            "the second.",
            partial(each_joining, first=True),
        ),
        Mistake(
            "each feature joins last",
            "That is what each feature adds when the other is known already. It may also come "
            "first.",
            partial(each_joining, first=False),
        ),
        Mistake(
            "one order only",
            "Your shares add up, but they depend on the lift coming first. Average both orders.",
            partial(fair_shares, lift_first=1),
        ),
    ],
)


@dataclass(frozen=True)
class Formula:
    """A model that prints as what it computes, so that an example can be followed by hand."""

    terms: Sequence[tuple[int, Sequence[int]]]  # a coefficient, and the features it multiplies

    def __call__(self, X: np.ndarray) -> np.ndarray:
        if (X := np.asarray(X)).ndim != 2:
            raise ValueError(f"a model takes a table of shape (rows, features), got {X.shape}")
        return np.sum([c * X[:, list(features)].prod(axis=1) for c, features in self.terms], axis=0)

    def __repr__(self) -> str:
        return " + ".join("*".join([str(c), *(f"x{j}" for j in js)]) for c, js in self.terms)


def model_and_table(rng: np.random.Generator, size: int) -> dict[str, Any]:
    terms = [(0,), (0, 1), (1, 2, 2)] + [(0, 1, 2), (2, 3), (0, 3, 3)] * (size > 8)
    X = rng.integers(0, 4, (size - 1, 3)) if size <= 8 else rng.normal(1, 1, (size // 2, 4))
    return {"model": Formula([(int(rng.integers(2, 6)), js) for js in terms]), "X": X.astype(float)}


def set_to(X: np.ndarray, row: np.ndarray, features: Sequence[int] | np.ndarray) -> np.ndarray:
    """A copy of X in which every row has `row`'s values for these features."""
    return np.where(np.isin(np.arange(X.shape[1]), features), row, X)


def average_row(X: np.ndarray) -> np.ndarray:
    return X.mean(axis=0, keepdims=True)


def interaction_share(
    model: Model,
    X: np.ndarray,
    a: int,
    b: int,
    centre: bool = True,
    background: Callable[[np.ndarray], np.ndarray] = np.asarray,
    of_model: bool = False,
) -> float:
    def dependence(*features: int) -> np.ndarray:
        values = np.array([model(set_to(background(X), row, features)).mean() for row in X])
        return values - centre * values.mean()

    joint = dependence(*range(X.shape[1])) if of_model else dependence(a, b)
    return np.sum((joint - dependence(a) - dependence(b)) ** 2) / np.sum(joint**2)


def pair_inputs(rng: np.random.Generator, size: int) -> dict[str, Any] | None:
    inputs = model_and_table(rng, size)
    X, model = inputs["X"], inputs["model"]
    a, b = (0, 1) if size == 4 else rng.choice(X.shape[1], 2, replace=False).tolist()
    # The share is 0 / 0 if the pair has no effect, and so is a mistake's version of it.
    effects = [
        [model(set_to(rows, row, [a, b])).mean() for row in X] for rows in (X, average_row(X))
    ]
    if min(*np.ptp(effects, axis=1), np.ptp(model(X)), *np.ptp(X, axis=0)) < 1e-6:
        return None
    return inputs | {"a": a, "b": b}


INTERACTION_SHARE = Function(
    name="interaction_share",
    reference=interaction_share,
    inputs=pair_inputs,
    points=3,
    mistakes=[
        Mistake(
            "not centred",
            "Each partial dependence carries the model's overall level, so you take that level "
            "away twice. Centre all three first.",
            partial(interaction_share, centre=False),
        ),
        Mistake(
            "average row for average prediction",
            "You hold the other features at their means. The prediction for the average row is "
            "not the average of the predictions.",
            partial(interaction_share, background=average_row),
        ),
        Mistake(
            "prediction for joint dependence",
            "You use the model's own predictions for the pair, which brings in every other "
            "feature. Average those out, as you do for a single feature.",
            partial(interaction_share, of_model=True),
        ),
        Mistake(
            "root taken",
            "That is H. We asked for its square, the ratio itself.",
            lambda *given: np.sqrt(interaction_share(*given)),
        ),
    ],
)


def order_inputs(rng: np.random.Generator, size: int) -> dict[str, Any]:
    inputs = model_and_table(rng, size)
    n_features = inputs["X"].shape[1]
    orders = [rng.permutation(n_features) for _ in range(2 if size <= 8 else 5)]
    return inputs | {
        "row": rng.integers(1, 5, n_features).astype(float),
        "orders": np.array(orders),
    }


def sampled_shapley(
    model: Model,
    X: np.ndarray,
    row: np.ndarray,
    orders: np.ndarray,
    by_feature: bool = True,
    credit: Callable[[np.ndarray], np.ndarray] = np.diff,
) -> np.ndarray:
    shares = []
    for order in orders:
        worth = np.array([model(set_to(X, row, order[:n])).mean() for n in range(len(order) + 1)])
        shares.append(credit(worth)[np.argsort(order)] if by_feature else credit(worth))
    return np.mean(shares, axis=0)


SAMPLED_SHAPLEY = Function(
    name="sampled_shapley",
    reference=sampled_shapley,
    inputs=order_inputs,
    drawing=sequences("feature", "share", first=0),
    mistakes=[
        Mistake(
            "credited by position",
            "The total is right, but the first change always goes to feature 0. It belongs to "
            "the feature that came first in that order.",
            partial(sampled_shapley, by_feature=False),
        ),
        Mistake(
            "measured from the baseline",
            "Each feature is also credited with all that came before it. Measure its change from "
            "the step before.",
            partial(sampled_shapley, credit=lambda worth: worth[1:] - worth[0]),
        ),
        Mistake(
            "each feature alone",
            "You reveal each feature by itself, so the order makes no difference. A feature "
            "stays known once it has been revealed.",
            lambda model, X, row, orders: [
                np.mean(model(set_to(X, row, [j])) - model(X)) for j in range(len(row))
            ],
        ),
        Mistake(
            "average row for average prediction",
            "You fill in the unknown features with their means. Let every row of X fill them "
            "in, and average the predictions.",
            lambda model, X, row, orders: sampled_shapley(model, average_row(X), row, orders),
        ),
        Mistake(
            "sum for mean",
            "Each order shares out the whole prediction, and you have added the orders up.",
            lambda model, X, row, orders: len(orders) * sampled_shapley(model, X, row, orders),
        ),
    ],
)


def group_inputs(rng: np.random.Generator, size: int) -> dict[str, Any]:
    inputs = model_and_table(rng, size)
    n_rows, n_features = inputs["X"].shape
    columns = rng.permutation(n_features).tolist()
    return inputs | {
        "y": inputs["model"](inputs["X"]) + rng.integers(-3, 4, n_rows),
        "groups": [sorted(columns[:2]), sorted(columns[2:])],
        "shuffle": np.roll(np.arange(n_rows), 1) if size <= 8 else rng.permutation(n_rows),
    }


def group_importance(
    model: Model,
    X: np.ndarray,
    y: np.ndarray,
    groups: list[list[int]],
    shuffle: np.ndarray,
    restore: bool = True,
    move_y: bool = False,
) -> list[float]:
    """`restore=False` and `move_y` switch on the two planted bugs."""
    before, rises, table = np.mean((y - model(X)) ** 2), [], X
    for group in groups:
        table = set_to(X if restore else table, X[shuffle], group)
        rises.append(np.mean(((y[shuffle] if move_y else y) - model(table)) ** 2) - before)
    return rises


GROUP_IMPORTANCE = Function(
    name="group_importance",
    reference=group_importance,
    inputs=group_inputs,
    planted=partial(group_importance, restore=False, move_y=True),
    mistakes=[
        Mistake(
            "shuffles pile up",
            "One bug down: the first group is right. What does the table look like when the "
            "second group's turn comes?",
            partial(group_importance, restore=False),
        ),
        Mistake(
            "targets shuffled too",
            "One bug down. Shuffling should break the link between these columns and y. Does "
            "yours?",
            partial(group_importance, move_y=True),
        ),
        Mistake(
            "last column only",
            "Only the last column of each group ends up shuffled. How often do you start from a "
            "fresh copy?",
            lambda model, X, y, groups, shuffle: group_importance(
                model, X, y, [group[-1:] for group in groups], shuffle
            ),
        ),
    ],
)

EXERCISES = [FAIR_SHARES, INTERACTION_SHARE, SAMPLED_SHAPLEY, GROUP_IMPORTANCE]
