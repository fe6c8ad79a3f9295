"""Checks for homework 11."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from gbcourse.checks import Dice, Function, Mistake, Pencil, record_step, samples
from gbcourse.checks.drawing import bars
from gbcourse.checks.learners import Model, Split, fit_tree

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
            "You give the four kinds of flat equal weight. Average over the ten flats, so that "
            "each kind counts as often as it occurs.",
            lambda flats, rent: fair_shares(np.ones(4), rent),
        ),
        Mistake(
            "only matching rows averaged",
            "For the value of knowing only the lift, you average the flats that already have one. "
            "Instead, give a lift to all ten flats, and let each keep its own view.",
            partial(fair_shares, alike_only=True),
        ),
        Mistake(
            "each feature joins first",
            "That is what each feature adds when it is revealed first. Average it with what the "
            "feature adds when it is revealed second.",
            partial(each_joining, first=True),
        ),
        Mistake(
            "each feature joins last",
            "That is what each feature adds when it is revealed second. Average it with what the "
            "feature adds when it is revealed first.",
            partial(each_joining, first=False),
        ),
        Mistake(
            "one order only",
            "Your shares add up, but they depend on the lift coming first. Average both orders.",
            partial(fair_shares, lift_first=1),
        ),
    ],
    further_mistakes=[
        Mistake(
            "baseline from the plainest flat",
            "Knowing nothing is not the same as having neither feature. Average the rent over all "
            "ten flats.",
            lambda flats, rent: fair_shares(np.array([1, 0, 0, 0]), rent),
        ),
        Mistake(
            "the other order only",
            "Your shares add up, but they depend on the view coming first. Average both orders.",
            partial(fair_shares, lift_first=0),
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


def set_to(X: np.ndarray, row: np.ndarray, features: Sequence[int]) -> np.ndarray:
    """A copy of X in which every row has `row`'s values for these features."""
    return np.where(np.isin(np.arange(X.shape[1]), features), row, X)


def average_row(X: np.ndarray) -> np.ndarray:
    return X.mean(axis=0, keepdims=True)


def interaction_share(
    model: Model,
    X: np.ndarray,
    a: int,
    b: int,
    level: Callable[[np.ndarray], float] = np.mean,
    background: Callable[[np.ndarray], np.ndarray] = np.asarray,
    of_model: bool = False,
) -> float:
    def dependence(name: str, *features: int) -> np.ndarray:
        tables = [set_to(background(X), row, features) for row in X]
        predictions = [model(table) for table in tables]
        values = np.array([each.mean() for each in predictions])
        centred = values - level(values)
        record_step(
            name,
            {
                "table for row 0": tables[0],
                "predictions for that table": predictions[0],
                "mean prediction for each row's table": values,
                "centred": centred,
            },
        )
        return centred

    only_a, only_b = dependence("P_a", a), dependence("P_b", b)
    joint = dependence("P_ab", *(range(X.shape[1]) if of_model else (a, b)))
    left_over = joint - only_a - only_b
    top, bottom = np.sum(left_over**2), np.sum(joint**2)
    record_step("H²", {"left over": left_over, "numerator": top, "denominator": bottom})
    return top / bottom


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
            "You have not centred the partial dependences. Subtract each list's own mean from it "
            "before you use the formula.",
            partial(interaction_share, level=lambda values: 0),
        ),
        Mistake(
            "average row for average prediction",
            "You set the other features to their means. Instead, let every row keep its own "
            "values for them, and average the predictions.",
            partial(interaction_share, background=average_row),
        ),
        Mistake(
            "prediction for joint dependence",
            "For P_ab you use the model's prediction for row i itself. Instead, give every row "
            "the values of a and b from row i, and average the predictions.",
            partial(interaction_share, of_model=True),
        ),
        Mistake(
            "root taken",
            "That is H. We asked for its square, the ratio itself.",
            lambda *given: np.sqrt(interaction_share(*given)),
        ),
        Mistake(
            "centred on the mean prediction",
            "You subtract the model's mean prediction from all three lists. Subtract each list's "
            "own mean instead.",
            lambda model, X, a, b: interaction_share(
                model, X, a, b, lambda values: model(X).mean()
            ),
        ),
    ],
)


def path_inputs(rng: np.random.Generator, size: int) -> dict[str, Any] | None:
    X = rng.integers(0, 5, (size + 1, 2 if size <= 8 else 3)).astype(float)
    tree = fit_tree(X, 6 * samples.targets(rng, len(X)), 2 if size <= 6 else 3)
    if not isinstance(tree, Split):
        return None
    row = rng.integers(0, 5, X.shape[1]).astype(float)
    if size == 6:
        row[tree.feature] = tree.cut
    if size in (5, 6):  # a row of X lies on the first cut
        X = np.vstack([X, np.where(np.arange(len(row)) == tree.feature, tree.cut, row)])
    return {"tree": tree, "X": X, "row": row}


def mean_of_children(node: Model, X: np.ndarray) -> float:
    if not isinstance(node, Split):
        return node(X)[0]
    return (mean_of_children(node.left, X) + mean_of_children(node.right, X)) / 2


def path_shares(
    tree: Model,
    X: np.ndarray,
    row: np.ndarray,
    node_value: Callable[[Model, np.ndarray], float] = lambda node, rows: node(rows).mean(),
    narrow: bool = True,
    credit: Callable[[list[float]], np.ndarray] = np.diff,
    overwrite: bool = False,
) -> np.ndarray:
    asked, values = [], [node_value(tree, X)]
    record_step("Root", {"predictions for its rows": tree(X), "value": values[0]})
    while isinstance(tree, Split):
        goes_left = row[tree.feature] <= tree.cut
        if narrow:
            X = X[(X[:, tree.feature] <= tree.cut) == goes_left]
        asked.append(tree.feature)
        tree = tree.left if goes_left else tree.right
        values.append(node_value(tree, X))
        record_step(
            f"Question {len(asked)} sends the row {'left' if goes_left else 'right'}",
            {
                "rows of X that reach the node": X,
                "value of the node": values[-1],
                f"credit to feature {asked[-1]}": values[-1] - values[-2],
            },
        )
    shares = np.zeros(len(row))
    for feature, change in zip(asked, credit(values), strict=True):
        shares[feature] = change + (0 if overwrite else shares[feature])
    return shares


PATH_SHARES = Function(
    name="path_shares",
    reference=path_shares,
    inputs=path_inputs,
    drawing=bars("feature", "share"),
    mistakes=[
        Mistake(
            "rows not narrowed",
            "You average each node's predictions over the whole table. Only the rows that reach "
            "the node count.",
            partial(path_shares, narrow=False),
        ),
        Mistake(
            "children not weighted",
            "You take a node's value to be halfway between those of its children. But the "
            "children may have different numbers of rows, so average over the rows.",
            partial(path_shares, node_value=mean_of_children),
        ),
        Mistake(
            "measured from the root",
            "You measure every change from the root. Measure each split's change from the node "
            "just above it.",
            partial(path_shares, credit=lambda values: np.subtract(values[1:], values[0])),
        ),
        Mistake(
            "share overwritten",
            "When the path uses a feature twice, you keep only the second change. Add the changes "
            "up.",
            partial(path_shares, overwrite=True),
        ),
        Mistake(
            "on the cut goes right",
            "Your answer is wrong only when the row's value equals a cut. A row with `x <= cut` "
            "goes left.",
            lambda tree, X, row: path_shares(tree, X, np.nextafter(row, np.inf)),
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
    record_step("Nothing shuffled", {"MSE": before})
    for group in groups:
        table = set_to(X if restore else table, X[shuffle], group)
        targets, predictions = y[shuffle] if move_y else y, model(table)
        error = np.mean((targets - predictions) ** 2)
        rises.append(error - before)
        record_step(
            f"Columns {group} shuffled",
            {"table": table, "predictions": predictions, "compared with": targets, "MSE": error},
        )
    return rises


def one_at_a_time(
    model: Model, X: np.ndarray, y: np.ndarray, groups: list[list[int]], shuffle: np.ndarray
) -> list[float]:
    return [sum(group_importance(model, X, y, [[j] for j in group], shuffle)) for group in groups]


GROUP_IMPORTANCE = Function(
    name="group_importance",
    reference=group_importance,
    inputs=group_inputs,
    planted=partial(group_importance, restore=False, move_y=True),
    mistakes=[
        Mistake(
            "shuffles pile up",
            "You have fixed one bug. The first group is right, but its columns are still shuffled "
            "when the next group is measured. Start each group from a fresh copy of X.",
            partial(group_importance, restore=False),
        ),
        Mistake(
            "targets shuffled too",
            "You have fixed one bug. You still shuffle y along with the columns, so their link to "
            "y is not broken. Leave y in its own order.",
            partial(group_importance, move_y=True),
        ),
        Mistake(
            "last column only",
            "Only the last column of each group ends up shuffled. Make one copy of X for the "
            "group, and shuffle all the group's columns together in that copy.",
            lambda model, X, y, groups, shuffle: group_importance(
                model, X, y, [group[-1:] for group in groups], shuffle
            ),
        ),
        Mistake(
            "columns shuffled one at a time",
            "You shuffle a group's columns one at a time, and add up the rises. Shuffle all the "
            "columns of the group together, in one copy of the table, and measure the error once.",
            one_at_a_time,
        ),
    ],
)

EXERCISES = [FAIR_SHARES, INTERACTION_SHARE, PATH_SHARES, GROUP_IMPORTANCE]
