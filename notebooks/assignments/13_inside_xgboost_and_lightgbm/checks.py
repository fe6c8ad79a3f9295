"""Checks for homework 13."""

import itertools
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from gbcourse.checks import Dice, Function, Mistake, Pencil, record_step, slip
from gbcourse.checks.drawing import EXPECTED, YOURS, Result, bars

if TYPE_CHECKING:
    from matplotlib.axes import Axes

TITLE = "Inside XGBoost and LightGBM"


def deal_split(dice: Dice) -> dict[str, Any]:
    l1, sign = dice.integer(2, 5), dice.choice([-1, 1])
    # One leaf is weak enough for the penalty to silence it.
    strong, weak = sign * (2 * l1 + dice.integer(2, 12)), -sign * dice.integer(1, l1 - 1)
    return {
        "G": np.array([strong, weak][:: dice.choice([-1, 1])]),
        "H": dice.integers(2, 9, 2),
        "l2": dice.integer(1, 3),
        "l1": l1,
    }


def shrink(G: np.ndarray, l1: float) -> np.ndarray:
    return np.sign(G) * np.maximum(abs(G) - l1, 0)


def two_penalties(
    G: np.ndarray,
    H: np.ndarray,
    l2: float,
    l1: float,
    shrink: Callable[[np.ndarray, float], np.ndarray] = shrink,
) -> dict[str, Any]:
    def term(G: np.ndarray, H: np.ndarray) -> np.ndarray:
        return shrink(G, l1) ** 2 / (H + l2)

    return {
        "leaves": -shrink(G, l1) / (H + l2),
        "gain": term(G, H).sum() - term(G.sum(), H.sum()),
    }


TWO_PENALTIES = Pencil(
    name="two_penalties",
    deal=deal_split,
    reference=two_penalties,
    mistakes=[
        Mistake(
            "L1 penalty ignored",
            "Those are the leaves without the L1 penalty. That penalty adds l1 to the slope where "
            "γ > 0, and subtracts l1 where γ < 0.",
            partial(two_penalties, shrink=lambda G, l1: G),
        ),
        Mistake(
            "leaf pushed past zero",
            "For one leaf, you assumed that γ has one sign, and your result has the other sign. "
            "When neither sign works, the best value is γ = 0.",
            partial(two_penalties, shrink=lambda G, l1: G - np.sign(G) * l1),
        ),
        Mistake(
            "flipped sign",
            "Your leaves have the wrong sign. G is a sum of gradients, so a leaf's value has the "
            "opposite sign to G.",
            partial(two_penalties, shrink=lambda G, l1: -shrink(G, l1)),
        ),
        Mistake(
            "penalty always added",
            "You add l1 to G for both leaves. The slope of |γ| is 1 on one side of zero, and −1 on "
            "the other.",
            partial(two_penalties, shrink=np.add),
        ),
        Mistake(
            "L2 penalty ignored",
            "You left out the L2 penalty. Divide by H + l2, and not by H.",
            lambda G, H, l2, l1: two_penalties(G, H, 0, l1),
        ),
        Mistake(
            "gain halved",
            "That is the decrease in the objective. The gain, as in the lesson, is twice that.",
            slip(two_penalties, "gain", lambda **n: two_penalties(**n)["gain"] / 2),
        ),
        Mistake(
            "parent not subtracted",
            "You added up the terms of the two new leaves. Now subtract the term of the single "
            "leaf that they replace.",
            slip(two_penalties, "gain", lambda G, H, l2, l1: np.sum(shrink(G, l1) ** 2 / (H + l2))),
        ),
        Mistake(
            "parent not penalised",
            "You apply the L1 penalty to the two new leaves, but not to the single leaf that they "
            "replace. Apply it to all three.",
            slip(
                two_penalties,
                "gain",
                lambda G, H, l2, l1: (
                    np.sum(shrink(G, l1) ** 2 / (H + l2)) - G.sum() ** 2 / (H.sum() + l2)
                ),
            ),
        ),
        Mistake(
            "gain without the L1 penalty",
            "The leaves are right, but your gain is the lesson's. Put each best γ into the new "
            "objective.",
            slip(two_penalties, "gain", lambda G, H, l2, l1: two_penalties(G, H, l2, 0)["gain"]),
        ),
    ],
    further_mistakes=[
        Mistake(
            "parent from the shrunk leaves",
            "For the whole node, add up the two values of G first, and apply the penalty to that "
            "sum.",
            slip(
                two_penalties,
                "gain",
                lambda G, H, l2, l1: (
                    np.sum(shrink(G, l1) ** 2 / (H + l2))
                    - shrink(G, l1).sum() ** 2 / (H.sum() + l2)
                ),
            ),
        ),
    ],
)


def cut_gains(G: np.ndarray, H: np.ndarray, l2: float, parent: bool = True) -> np.ndarray:
    """The gain of cutting after each bin but the last."""
    G_left, H_left = np.cumsum(G)[:-1], np.cumsum(H)[:-1]
    children = G_left**2 / (H_left + l2) + (G.sum() - G_left) ** 2 / (H.sum() - H_left + l2)
    return children - parent * G.sum() ** 2 / (H.sum() + l2)


def bin_sums(rng: np.random.Generator, n_bins: int) -> dict[str, Any]:
    G, H = rng.integers(-9, 10, n_bins), rng.integers(1, 9, n_bins)
    return {"G": G.astype(float), "H": H.astype(float), "l2": float(rng.integers(1, 4))}


def category_gain(
    G: np.ndarray,
    H: np.ndarray,
    l2: float,
    key: Callable[[np.ndarray, np.ndarray], np.ndarray] = np.divide,
    tried: slice = slice(None),
) -> float:
    order = np.argsort(key(G, H), kind="stable")
    gains = cut_gains(G[order], H[order], l2)
    record_step("Each category", {"its leaf value with no penalty": -G / H})
    record_step(
        "Unsplit node",
        {"G": G.sum(), "H": H.sum(), "its term in the gain": G.sum() ** 2 / (H.sum() + l2)},
    )
    for cut, gain in enumerate(gains, start=1):
        left, right = order[:cut], order[cut:]
        record_step(
            f"{left.tolist()} against {right.tolist()}",
            {
                "G": [G[left].sum(), G[right].sum()],
                "H": [H[left].sum(), H[right].sum()],
                "gain": gain,
            },
        )
    return gains[tried].max()


def one_against_the_rest(G: np.ndarray, H: np.ndarray, l2: float) -> float:
    return max(cut_gains(np.roll(G, -k), np.roll(H, -k), l2)[0] for k in range(len(G)))


def category_inputs(rng: np.random.Generator, size: int) -> dict[str, Any] | None:
    # Ten are few enough to try every subset. Among a handful, the best cut is often at an end.
    inputs = bin_sums(rng, 10 if size > 8 else int(rng.integers(4, max(size - 1, 5))))
    G, H, l2 = inputs.values()
    G += rng.uniform(-0.5, 0.5, len(G)) * (size > 8)
    if size == 8 and rng.random() < 0.5:  # where `l2` in the sorting key most often does harm
        G[:] = abs(G)
    # Sorting is only sure to find the best split if that has a positive gain. And under a wrong
    # order, ties would make the hint depend on the sorting algorithm.
    has_ties = any(len(set(key)) < len(G) for key in (G, G / H, G / (H + l2)))
    return None if has_ties or category_gain(G, H, l2) < 0.01 else inputs


CATEGORY_GAIN = Function(
    name="category_gain",
    reference=category_gain,
    inputs=category_inputs,
    mistakes=[
        Mistake(
            "codes taken as ordered",
            "You only try cuts in the order in which the categories are listed. That order means "
            "nothing, so sort the categories first.",
            lambda G, H, l2: cut_gains(G, H, l2).max(),
        ),
        Mistake(
            "one against the rest",
            "You only separate one category at a time from the rest. The best split may have "
            "several categories on each side.",
            one_against_the_rest,
        ),
        Mistake(
            "sorted by G",
            "You sort by G, but a category can have a large G just because it has many rows. Sort "
            "by the value that it would have as a leaf of its own, with no penalty.",
            partial(category_gain, key=lambda G, H: G),
        ),
        Mistake(
            "parent not subtracted",
            "You have the right split, but you left out the last term of the gain. Subtract the "
            "term of the unsplit node.",
            lambda G, H, l2: category_gain(G, H, l2) + G.sum() ** 2 / (H.sum() + l2),
        ),
        Mistake(
            "lowest category never alone",
            "You never try the cut that separates the category with the lowest G / H. "
            "Between n categories there are n - 1 cuts.",
            partial(category_gain, tried=slice(1, None)),
        ),
        Mistake(
            "highest category never alone",
            "You never try the cut that separates the category with the highest G / H. "
            "Between n categories there are n - 1 cuts.",
            partial(category_gain, tried=slice(-1)),
        ),
        Mistake(
            "gain halved",
            "You have the right split. Some books put a half in the gain, and we do not.",
            lambda G, H, l2: category_gain(G, H, l2) / 2,
        ),
        Mistake(
            "penalty ignored",
            "`l2` makes no difference to your answer. It belongs in all three terms of the gain.",
            lambda G, H, l2: category_gain(G, H, 0),
        ),
        Mistake(
            "penalty in the sorting key",
            "You sort by G / (H + l2), which does not always find the best split. A leaf is "
            "charged `l2` once, however many categories it holds, so leave `l2` out of the "
            "sorting.",
            lambda G, H, l2: category_gain(G, H, l2, key=lambda G, H: G / (H + l2)),
        ),
    ],
)


class Offer(NamedTuple):
    """The best split of one leaf."""

    gain: float
    cut: int  # the first bin on the right
    depth: int


def leaf_by_leaf(
    G: np.ndarray,
    H: np.ndarray,
    l2: float,
    max_leaves: int,
    urgency: Callable[[Offer], Any] = lambda offer: offer.gain,
    least_gain: float = 0.0,
    forced_splits: int = 0,
    parent: bool = True,
    value: Callable[[float, float, float], float] = lambda G, H, l2: -G / (H + l2),
) -> np.ndarray:
    edges, depth = [0, len(G)], np.zeros(len(G), dtype=int)
    while len(edges) - 1 < max_leaves:
        offers = {}
        for low, high in itertools.pairwise(edges):
            gains = cut_gains(G[low:high], H[low:high], l2, parent)
            record_step(f"Leaf of bins {list(range(low, high))}", {"gain of each cut": gains})
            if len(gains) and (gains.max() > least_gain or len(edges) - 2 < forced_splits):
                offers[Offer(gains.max(), low + int(gains.argmax()) + 1, depth[low])] = low, high
        if not offers:
            break
        best = max(offers, key=urgency)
        depth[slice(*offers[best])] += 1
        edges = sorted([*edges, best.cut])
        record_step(f"Split {len(edges) - 2}", {"after bin": best.cut - 1, "gain": best.gain})
    sums = [np.add.reduceat(column, edges[:-1]) for column in (G, H)]
    record_step("Final leaves", {"first bins": edges[:-1], "G": sums[0], "H": sums[1]})
    return np.repeat([value(g, h, l2) for g, h in zip(*sums, strict=True)], np.diff(edges))


def growth_inputs(rng: np.random.Generator, size: int) -> dict[str, Any] | None:
    inputs = bin_sums(rng, min(size + 1, 16))
    G, H, l2 = inputs.values()
    max_leaves = len(G) if size == 12 else int(rng.integers(3, 3 + size // 2))
    if size == 20:  # every bin wants much the same value, so not even the first split pays
        G[:] = 3 * H
    if size == 5 and rng.random() < 0.5:  # the bins may run out before the leaves do
        G[:], max_leaves = rng.integers(5, 15, len(G)) * (-1) ** np.arange(len(G)), len(G) + 1
    # No two splits of any stretch of bins may tie, with each other or with not splitting.
    G += rng.uniform(-0.5, 0.5, len(G)) * (size > 8)
    stretches = itertools.combinations(range(len(G) + 1), 2)
    gains = np.concatenate([[0], *(cut_gains(G[a:b], H[a:b], l2) for a, b in stretches)])
    return inputs | {"max_leaves": max_leaves} if np.diff(np.sort(gains)).min() > 1e-9 else None


def draw_bins(axes: "Axes", inputs: dict[str, Any], expected: Result, got: Result) -> None:
    edges = np.arange(len(inputs["G"]) + 1) - 0.5
    axes.stairs(expected(), edges, baseline=None, **EXPECTED)
    axes.stairs(got(), edges, baseline=None, **YOURS)
    axes.locator_params(axis="x", integer=True)
    axes.set(xlabel="bin", ylabel="leaf value")


LEAF_BY_LEAF = Function(
    name="leaf_by_leaf",
    reference=leaf_by_leaf,
    inputs=growth_inputs,
    drawing=draw_bins,
    points=3,
    mistakes=[
        Mistake(
            "grown level by level",
            "You split the leaves in the order in which they were made, which is depth-wise "
            "growth. Always split the leaf with the largest gain, however deep it is.",
            partial(leaf_by_leaf, urgency=lambda offer: -offer.depth),
        ),
        Mistake(
            "negative gain accepted",
            "You go on splitting even when the best gain is negative, which can happen with a "
            "penalty. Stop when no gain is positive.",
            partial(leaf_by_leaf, least_gain=-np.inf),
        ),
        Mistake(
            "first split forced",
            "You make the first split without looking at its gain. A tree may stay one leaf.",
            partial(leaf_by_leaf, forced_splits=1),
        ),
        Mistake(
            "parent not subtracted",
            "You left the term of the unsplit leaf out of the gain. That term differs from leaf "
            "to leaf, so you need it to compare the cuts of different leaves.",
            partial(leaf_by_leaf, parent=False),
        ),
        Mistake(
            "one leaf too many",
            "You make `max_leaves` splits, which gives one leaf too many. The tree already has "
            "one leaf before its first split.",
            lambda G, H, l2, max_leaves: leaf_by_leaf(G, H, l2, max_leaves + 1),
        ),
        Mistake(
            "flipped sign",
            "Your cuts are right, but every leaf has the wrong sign. A leaf's value is -G / (H + "
            "l2).",
            partial(leaf_by_leaf, value=lambda G, H, l2: G / (H + l2)),
        ),
        Mistake(
            "penalty missing in the leaves",
            "The cuts are right, but the values are too large: the penalty shrinks them as well.",
            partial(leaf_by_leaf, value=lambda G, H, l2: -G / H),
        ),
    ],
)


def column_inputs(rng: np.random.Generator, size: int) -> dict[str, Any]:
    x = rng.integers(1, 9, size + 1).astype(float)
    x[rng.choice(len(x), size // 4 * (size != 12), replace=False)] = np.nan
    cuts = np.sort(rng.choice(np.arange(2.0, 8), 2 if size <= 8 else 4, replace=False))
    return {"x": x, "g": rng.choice([-5.0, -3.0, -2.0, 1.0, 4.0, 6.0], len(x)), "cuts": cuts}


def gradient_histogram(
    x: np.ndarray,
    g: np.ndarray,
    cuts: np.ndarray,
    own_bin: bool = True,
    accumulate: bool = True,
) -> np.ndarray:
    """`own_bin=False` and `accumulate=False` switch on the two planted bugs."""
    bins = np.searchsorted(cuts, x) + (np.isnan(x) & own_bin)
    G = np.zeros(len(cuts) + 2)
    for b in range(len(G)):
        record_step(f"Bin {b}", {"x of its rows": x[bins == b], "their g": g[bins == b]})
    if accumulate:
        np.add.at(G, bins, g)
    else:
        G[bins] += g
    return G


GRADIENT_HISTOGRAM = Function(
    name="gradient_histogram",
    reference=gradient_histogram,
    inputs=column_inputs,
    planted=partial(gradient_histogram, own_bin=False, accumulate=False),
    drawing=bars("bin (the last is for missing values)", "sum of g"),
    mistakes=[
        Mistake(
            "missing values in the top bin",
            "You have fixed one bug. Your last bin is still empty, because `np.searchsorted` puts "
            "NaN in the same bin as the largest values. Move those rows to the last bin yourself.",
            partial(gradient_histogram, own_bin=False),
        ),
        Mistake(
            "one row a bin",
            "You have fixed one bug. When several rows have the same bin, `G[bins] += g` adds "
            "only the last of them. Use a loop, or another way that adds every row.",
            partial(gradient_histogram, accumulate=False),
        ),
        Mistake(
            "on the cut goes right",
            "A value that equals a cut has moved up a bin. `x <= cut` goes left.",
            lambda x, g, cuts: gradient_histogram(x, g, np.nextafter(cuts, -np.inf)),
        ),
        Mistake(
            "missing values dropped",
            "The other bins are right, but the missing rows' gradients have vanished. A split "
            "needs them, to choose their side.",
            lambda x, g, cuts: gradient_histogram(x, g * ~np.isnan(x), cuts),
        ),
    ],
)

EXERCISES = [TWO_PENALTIES, CATEGORY_GAIN, LEAF_BY_LEAF, GRADIENT_HISTOGRAM]
