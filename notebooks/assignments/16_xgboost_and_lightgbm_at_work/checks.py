"""Checks for homework 16. None of them needs XGBoost or LightGBM."""

import itertools
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from gbcourse.checks import Dice, Function, Mistake, Pencil, record_step
from gbcourse.checks.drawing import bars
from gbcourse.checks.running import returned_parts

TITLE = "XGBoost and LightGBM at work"

Node = dict[str, Any]


def deal_tree(dice: Dice) -> dict[str, Any] | None:
    leaves, covers = dice.distinct(-20, 40, 4), 5 * dice.integers(1, 9, 4)
    large_houses_have_more_bedrooms = covers[0] > covers[1] and covers[2] < covers[3]
    if covers.sum() != 100 or not large_houses_have_more_bedrooms:
        return None
    return {"leaves": leaves, "covers": covers}


def shap_by_hand(
    leaves: np.ndarray,
    covers: np.ndarray,
    bedroom_shares: Callable[[np.ndarray], np.ndarray] = lambda cover: cover[1],
    area_shares: Callable[[np.ndarray], np.ndarray] = lambda cover: cover.sum(axis=1),
    area_first: float = 0.5,
) -> dict[str, Any]:
    """`area_first` is the weight of the order in which the area is learnt first."""
    value, cover = leaves.reshape(2, 2), covers.reshape(2, 2)  # indexed by area, then bedrooms
    nothing, both = np.average(leaves, weights=covers), value[1, 0]
    area = np.average(value[1], weights=bedroom_shares(cover))
    bedrooms = np.average(value[:, 0], weights=area_shares(cover))
    for_area = area_first * (area - nothing) + (1 - area_first) * (both - bedrooms)
    return {
        "knowing nothing": nothing,
        "knowing area": area,
        "knowing bedrooms": bedrooms,
        "SHAP values": [for_area, both - nothing - for_area],
    }


SHAP_BY_HAND = Pencil(
    name="shap_by_hand",
    deal=deal_tree,
    reference=shap_by_hand,
    mistakes=[
        Mistake(
            "covers ignored",
            "You give both branches of a split equal weight. Weight each branch by its cover.",
            lambda leaves, covers: shap_by_hand(leaves, np.ones(4)),
        ),
        Mistake(
            "interventional",
            "For a large house, you weight few and many bedrooms as in the whole table, which is "
            "lesson 11's method. Use only the covers of the two leaves for large houses.",
            partial(shap_by_hand, bedroom_shares=lambda cover: cover.sum(axis=0)),
        ),
        Mistake(
            "root shared by two leaves' covers",
            "When the area is unknown, you weight the root's branches by the houses with few "
            "bedrooms only. Weight each branch by all the houses that took it.",
            partial(shap_by_hand, area_shares=lambda cover: cover[:, 0]),
        ),
        Mistake(
            "area always first",
            "You reveal the area first and then the bedrooms. A SHAP value averages that order "
            "with the opposite one.",
            partial(shap_by_hand, area_first=1),
        ),
        Mistake(
            "bedrooms always first",
            "You reveal the bedrooms first and then the area. A SHAP value averages that order "
            "with the opposite one.",
            partial(shap_by_hand, area_first=0),
        ),
    ],
)


def random_tree(
    rng: np.random.Generator, depth: int, columns: list[int], number: int, unused: Iterator[int]
) -> Node:
    """A tree in the form of XGBoost's dump. `unused` supplies the numbers of its lower nodes."""
    if depth == 0:
        return {"nodeid": number, "leaf": int(rng.integers(-40, 41)) / 4}
    yes, no = next(unused), next(unused)
    depths = rng.permutation([depth - 1, int(rng.integers(depth))])
    return {
        "nodeid": number,
        "split": f"f{rng.choice(columns)}",
        "split_condition": int(rng.integers(1, 5)),
        "yes": yes,
        "no": no,
        "missing": int(rng.choice([yes, no])),
        "children": [
            random_tree(rng, depths[0], columns, yes, unused),
            random_tree(rng, depths[1], columns, no, unused),
        ],
    }


def dumped_model(rng: np.random.Generator, size: int) -> dict[str, Any]:
    if size <= 8:  # few and shallow, since an example prints every node
        columns, depths = [0, 1], [1 + (size == 8), *rng.integers(2, size=1 + (size > 4))]
    else:
        columns, depths = [0, 1, 10, 11], [4, 3, 0, 3, 2]
    trees = [random_tree(rng, depth, columns, 0, itertools.count(1)) for depth in depths]
    X = rng.choice([0, 1, 2, 3, 4, np.nan], (size - 1, max(columns) + 1))
    return {
        "trees": trees,
        "base_score": float(rng.integers(10, 30)),
        "best_iteration": int(rng.integers(len(trees))) if size <= 8 else 3,
        "X": X,
    }


def predict_from_dump(
    trees: list[Node],
    base_score: float,
    best_iteration: int,
    X: np.ndarray,
    says_yes: Callable[[float, float], bool] = np.less,
    if_missing: str = "missing",
    n_used: Callable[[int], int | None] = lambda best_iteration: best_iteration + 1,
    digits: slice = slice(1, None),
    starts: Callable[[int], int] = lambda n_trees: 1,
) -> np.ndarray:
    def path(node: Node, row: np.ndarray) -> list[Node]:
        if "leaf" in node:
            return [node]
        x = row[int(node["split"][digits])]
        way = if_missing if np.isnan(x) else "yes" if says_yes(x, node["split_condition"]) else "no"
        return [node, *path(node["children"][node[way] == node["no"]], row)]

    used, totals = trees[: n_used(best_iteration)], np.zeros(len(X))
    record_step("Start", {"prediction": base_score, "trees used": list(range(len(used)))})
    for i, row in enumerate(X):
        paths = [path(tree, row) for tree in used]
        leaves = [nodes[-1]["leaf"] for nodes in paths]
        visited = [[node["nodeid"] for node in nodes] for nodes in paths]
        record_step(f"Row {i}", {"nodes visited in each tree": visited, "leaves to add": leaves})
        totals[i] = sum(leaves)
    return starts(len(used)) * base_score + totals


PREDICT_FROM_DUMP = Function(
    name="predict_from_dump",
    reference=predict_from_dump,
    inputs=dumped_model,
    drawing=bars("row", "prediction"),
    points=3,
    mistakes=[
        Mistake(
            "on the cut says yes",
            "Your answer is wrong where a value equals `split_condition`. XGBoost takes the yes "
            "branch only if the value is strictly less.",
            partial(predict_from_dump, says_yes=np.less_equal),
        ),
        Mistake(
            "branches swapped",
            "You have swapped the yes and no branches. Take the yes branch when the value is less "
            "than `split_condition`.",
            partial(predict_from_dump, says_yes=np.greater_equal),
        ),
        Mistake(
            "missing values always say no",
            "Your missing values all take the no branch. Any comparison with NaN is false, even "
            "`x == np.nan`, so test for it with `np.isnan`.",
            partial(predict_from_dump, if_missing="no"),
        ),
        Mistake(
            "missing values always say yes",
            "Your missing values all take the yes branch. Each node's `missing` entry says which "
            "child they go to.",
            partial(predict_from_dump, if_missing="yes"),
        ),
        Mistake(
            "every tree used",
            "You add all the trees. `XGBRegressor.predict` leaves out those after the best round.",
            partial(predict_from_dump, n_used=lambda best_iteration: None),
        ),
        Mistake(
            "one tree too few",
            "You use one tree too few. In XGBoost, `best_iteration` is the position of the last "
            "tree to use, counted from 0. It is not a number of trees, as it is in LightGBM.",
            partial(predict_from_dump, n_used=lambda best_iteration: best_iteration),
        ),
        Mistake(
            "base score left out",
            "Your sum of the trees is right. Add the starting constant, `base_score`, to it.",
            partial(predict_from_dump, starts=lambda n_trees: 0),
        ),
        Mistake(
            "base score in every tree",
            "You add `base_score` once for every tree. Add it only once in all.",
            partial(predict_from_dump, starts=lambda n_trees: n_trees),
        ),
        Mistake(
            "one digit of the column read",
            'You read only one digit of the column number, so "f10" becomes column 1. Read all '
            "the digits.",
            partial(predict_from_dump, digits=slice(1, 2)),
        ),
    ],
)


def leaf_objective(G: float, H: float, l2: float, value: float) -> float:
    return G * value + (H + l2) * value**2 / 2


def rising_split(
    G: np.ndarray,
    H: np.ndarray,
    l2: float,
    low: float,
    high: float,
    allowed: Callable[[float, float], bool] = np.less,
    judged_unbounded: bool = False,
    split_forced: bool = False,
    checked_afterwards: bool = False,
    whole_bounded: bool = True,
) -> np.ndarray:
    def leaf(bins: slice, bounded: bool = True) -> tuple[float, float]:
        g, h = G[bins].sum(), H[bins].sum()
        free = -g / (h + l2)
        value = np.clip(free, low, high) if bounded else free
        objective = leaf_objective(g, h, l2, free if judged_unbounded else value)
        record_step(
            f"Bins {list(range(len(G)))[bins]}",
            {"value with no bounds": free, "bounded": value, "objective": objective},
        )
        return value, objective

    value, least = leaf(slice(None))
    whole = best = np.full(len(G), value if whole_bounded else leaf(slice(None), False)[0])
    least = np.inf if split_forced else least
    for cut in range(1, len(G)):
        (left, on_left), (right, on_right) = leaf(slice(cut)), leaf(slice(cut, None))
        verdict = (
            {"sum of the objectives": on_left + on_right}
            if allowed(left, right)
            else {"allowed": "no"}
        )
        record_step(f"Cut after bin {cut - 1}", verdict)
        if (checked_afterwards or allowed(left, right)) and on_left + on_right < least:
            least, best = on_left + on_right, np.repeat([left, right], [cut, len(G) - cut])
    return whole if checked_afterwards and best[0] > best[-1] else best


def bounded_node(rng: np.random.Generator, size: int) -> dict[str, Any] | None:
    n_bins, l2 = min(size, 16), float(rng.integers(1, 4))
    G, H = rng.integers(-90, 91, n_bins) / 10, rng.integers(1, 5, n_bins).astype(float)
    low, high = np.sort(
        rng.choice([-np.inf, -1.5, -0.5, -0.25, 0.25, 0.5, 1.5, np.inf], 2, replace=False)
    )

    def value(bins: slice) -> float:
        return np.clip(-G[bins].sum() / (H[bins].sum() + l2), low, high)

    def objective(bins: slice) -> float:
        return leaf_objective(G[bins].sum(), H[bins].sum(), l2, value(bins))

    # No cut may tie with another, or with the whole node, unless both its sides get one value.
    totals = [objective(slice(None))] + [
        objective(slice(cut)) + objective(slice(cut, None))
        for cut in range(1, n_bins)
        if value(slice(cut)) != value(slice(cut, None))
    ]
    if np.any(np.diff(np.sort(totals)) < 1e-6):
        return None
    return {"G": G, "H": H, "l2": l2, "low": low, "high": high}


RISING_SPLIT = Function(
    name="rising_split",
    reference=rising_split,
    inputs=bounded_node,
    drawing=bars("bin", "leaf value"),
    mistakes=[
        Mistake(
            "rule ignored",
            "Your values sometimes fall from left to right, which is what the rule forbids.",
            partial(rising_split, allowed=lambda left, right: True),
        ),
        Mistake(
            "rule reversed",
            "You allow only the splits whose values fall. Compare the leaf values, which have the "
            "opposite sign to G / H.",
            partial(rising_split, allowed=np.greater),
        ),
        Mistake(
            "gives up on a forbidden cut",
            "When the best cut breaks the constraint, you make no split. Choose the best among "
            "the allowed cuts instead.",
            partial(rising_split, checked_afterwards=True),
        ),
        Mistake(
            "bounds ignored",
            "Some of your values lie outside `low` and `high`.",
            lambda G, H, l2, low, high: rising_split(G, H, l2, -np.inf, np.inf),
        ),
        Mistake(
            "judged without the bounds",
            "You choose the cut by lesson 13's gain, which assumes that the leaves have no "
            "bounds. Limit each leaf's value to the bounds first, and compute its objective from "
            "that value.",
            partial(rising_split, judged_unbounded=True),
        ),
        Mistake(
            "split forced",
            "You split whenever some cut is allowed. With a penalty, one leaf may have a lower "
            "objective than two, so compare with not splitting.",
            partial(rising_split, split_forced=True),
        ),
        Mistake(
            "whole node not bounded",
            "Your splits are right. But when the node is not split, its one value must also lie "
            "within the bounds.",
            partial(rising_split, whole_bounded=False),
        ),
        Mistake(
            "penalty ignored",
            "`l2` makes no difference to your answer. It is in each leaf's value and objective.",
            lambda G, H, l2, low, high: rising_split(G, H, 0, low, high),
        ),
    ],
)


def scored_rows(rng: np.random.Generator, size: int) -> dict[str, Any]:
    return {
        "y": (rng.permutation(size) % 2).astype(float),
        "F": rng.uniform(-3, 3, size).round(1),
        "weight": float(rng.choice([0.5, 2, 5, 9])),
    }


def weighted_objective(
    y: np.ndarray,
    F: np.ndarray,
    weight: float,
    g_sign: int = 1,
    h_sign: int = 1,
    h_weight: Callable[[np.ndarray, float], Any] = lambda y, weight: np.where(y == 1, weight, 1),
) -> tuple[np.ndarray, np.ndarray]:
    p, nudged = (1 / (1 + np.exp(-at)) for at in (F, F + 0.001))
    counts = np.where(y == 1, weight, 1)
    g = counts * (p - y)
    # The working measures both slopes, as the exercise suggests.
    before, after = (-counts * np.log(np.where(y == 1, q, 1 - q)) for q in (p, nudged))
    record_step("Each row", {"p": p, "times that it counts": counts, "loss": before})
    record_step(
        "If F rises by 0.001",
        {"the loss rises by": after - before, "g rises by": counts * (nudged - p)},
    )
    return g_sign * g, h_sign * h_weight(y, weight) * p * (1 - p)


def with_weighted_label(y: np.ndarray, F: np.ndarray, weight: float) -> tuple[np.ndarray, ...]:
    return 1 / (1 + np.exp(-F)) - weight * y, weighted_objective(y, F, weight)[1]


WEIGHTED_OBJECTIVE = Function(
    name="weighted_objective",
    reference=weighted_objective,
    inputs=scored_rows,
    probe=returned_parts("g", "h"),
    planted=partial(weighted_objective, g_sign=-1, h_weight=lambda y, weight: 1),
    mistakes=[
        Mistake(
            "pseudo-residual for gradient",
            "You have fixed one bug. Your g is still the pseudo-residual, which is the negative "
            "gradient. The libraries want the gradient itself.",
            partial(weighted_objective, g_sign=-1),
        ),
        Mistake(
            "Hessian not weighted",
            "You have fixed one bug. Your h still ignores `weight`. The weight multiplies the "
            "loss of a row in class 1, so it multiplies both derivatives.",
            partial(weighted_objective, h_weight=lambda y, weight: 1),
        ),
        Mistake(
            "every Hessian weighted",
            "Your g is right, but you multiply every row's h by `weight`. Only the rows of class "
            "1 are weighted.",
            partial(weighted_objective, h_weight=lambda y, weight: weight),
        ),
        Mistake(
            "negative Hessian",
            "Your g is right, but your h has the wrong sign. The loss curves upwards everywhere, "
            "so h must be positive.",
            partial(weighted_objective, h_sign=-1),
        ),
        Mistake(
            "label weighted",
            "Your g is p - weight * y, which multiplies only the label by the weight. The weight "
            "multiplies the whole loss of a row in class 1, so it multiplies that row's whole "
            "gradient.",
            with_weighted_label,
        ),
    ],
)

EXERCISES = [SHAP_BY_HAND, PREDICT_FROM_DUMP, RISING_SPLIT, WEIGHTED_OBJECTIVE]
