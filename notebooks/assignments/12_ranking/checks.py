"""Checks for homework 12."""

import itertools
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from gbcourse.checks import Dice, Function, Mistake, Pencil, record_step, slip
from gbcourse.checks.drawing import bars

TITLE = "Ranking"

Metric = Callable[[np.ndarray], float]  # takes the grades in the order that they are shown
Curve = Callable[[np.ndarray], np.ndarray]


def gain(grades: np.ndarray) -> np.ndarray:
    return 2.0**grades - 1


def dcg(gains: np.ndarray, k: int | None = None, log: Curve = np.log2) -> float:
    top = gains[:k]
    return np.sum(top / log(np.arange(len(top)) + 2))


def best_dcg(gains: np.ndarray, k: int | None = None, log: Curve = np.log2) -> float:
    return dcg(np.sort(gains)[::-1], k, log)


def ndcg(ranked: np.ndarray) -> float:
    gains = gain(np.asarray(ranked))
    return dcg(gains) / best_dcg(gains) if gains.any() else 0.0


def reciprocal_rank(ranked: np.ndarray) -> float:
    """One over the position of the first result with a grade above 0, or 0 if there is none."""
    relevant = np.flatnonzero(ranked)
    return 1 / (relevant[0] + 1) if len(relevant) else 0.0


def deal_results(dice: Dice) -> dict[str, Any] | None:
    grades, scores = dice.integers(0, 4, 6), dice.distinct(1, 30, 6) / 10
    if np.count_nonzero(grades) < 4 or not grades[np.argsort(-scores)[:3]].any():
        return None
    return {"grades": grades, "scores": scores}


def swap_choices(gains: np.ndarray, log: Curve = np.log2) -> list[float]:
    """DCG@3 after each possible swap of two results."""
    pairs = itertools.combinations(range(len(gains)), 2)
    return [dcg(swapped(gains, i, j), 3, log) for i, j in pairs]


def swapped(values: np.ndarray, i: int, j: int) -> np.ndarray:
    changed = values.copy()
    changed[[i, j]] = values[[j, i]]
    return changed


def top_three(
    grades: np.ndarray,
    scores: np.ndarray,
    gain: Curve = gain,
    log: Curve = np.log2,
    ideal_from: int | None = None,
) -> dict[str, Any]:
    gains = gain(grades[np.argsort(-scores)])
    ideal = best_dcg(gains[:ideal_from], 3, log)
    return {
        "DCG": dcg(gains, 3, log),
        "NDCG": dcg(gains, 3, log) / ideal,
        "NDCG after the best swap": max(swap_choices(gains, log)) / ideal,
    }


TOP_THREE = Pencil(
    name="top_three",
    deal=deal_results,
    reference=top_three,
    mistakes=[
        Mistake(
            "not sorted by score",
            "You took the results in the order in which they are listed. Sort them by score "
            "first, from highest to lowest.",
            lambda grades, scores: top_three(grades, -np.arange(len(grades))),
        ),
        Mistake(
            "lowest score first",
            "You put the lowest score at the top of the page.",
            lambda grades, scores: top_three(grades, -scores),
        ),
        Mistake(
            "grade for gain",
            "You add up the grades themselves. Use the gains instead: a grade of 3 has a gain of "
            "7.",
            partial(top_three, gain=np.asarray),
        ),
        Mistake(
            "natural logarithm",
            "The first position should have a discount of exactly 1. Check your logarithm's base.",
            partial(top_three, log=np.log),
        ),
        Mistake(
            "ideal from the top three",
            "Your ideal order only rearranges the three results that are shown. It should choose "
            "the best three of all six.",
            partial(top_three, ideal_from=3),
        ),
        Mistake(
            "change for new value",
            "That is how much the best swap adds. Give the NDCG that it leads to.",
            slip(
                top_three,
                "NDCG after the best swap",
                lambda **n: top_three(**n)["NDCG after the best swap"] - top_three(**n)["NDCG"],
            ),
        ),
    ],
    further_mistakes=[
        Mistake(
            "cut-off ignored",
            "You add up all six positions. Only the first three count.",
            slip(top_three, "DCG", lambda grades, scores: dcg(gain(grades[np.argsort(-scores)]))),
        ),
        Mistake(
            "ideal not cut off",
            "Your ideal DCG adds up six positions. It too should count only the first three.",
            slip(
                top_three,
                "NDCG",
                lambda grades, scores: top_three(grades, scores)["DCG"] / best_dcg(gain(grades)),
            ),
        ),
        Mistake(
            "minus one forgotten",
            "A result's gain is 2 to the power of its grade, minus 1. You left out the minus 1.",
            partial(top_three, gain=np.exp2),
        ),
        Mistake(
            "one swap taken for a full sort",
            "One swap is not enough to reach the ideal order here. Try each swap that could help, "
            "and keep the best.",
            slip(top_three, "NDCG after the best swap", lambda **n: 1),
        ),
    ],
)


def tied_inputs(rng: np.random.Generator, size: int) -> dict[str, Any] | None:
    size = min(size, 7)  # few enough for an answer that tries every order
    grades, scores = rng.integers(0, 4, size), rng.integers(1, 4, size) / 2
    if np.ptp(grades) == 0:
        return None
    return {"grades": grades, "scores": scores, "k": int(rng.integers(2, size))}


def share_among_ties(values: np.ndarray, scores: np.ndarray) -> np.ndarray:
    return np.array([values[scores == score].mean() for score in scores])


def tied_ndcg(
    grades: np.ndarray,
    scores: np.ndarray,
    k: int,
    expected_gain: Callable[..., np.ndarray] = lambda g, scores: share_among_ties(gain(g), scores),
) -> float:
    """Each tied result is equally likely at each of the group's positions."""
    order = np.argsort(-scores, kind="stable")
    expected = expected_gain(grades, scores)[order]
    shown, ideal = dcg(expected, k), best_dcg(gain(grades), k)
    record_step("Highest score first", {"scores": scores[order], "gains": gain(grades)[order]})
    record_step(
        "Each position",
        {
            "gain to expect there, over all orders of the ties": expected,
            f"discounts of the first {k}": 1 / np.log2(np.arange(k) + 2),
        },
    )
    record_step("Ideal order", {"gains": np.sort(gain(grades))[::-1]})
    record_step(f"DCG@{k}", {"expected": shown, "of the ideal order": ideal})
    return shown / ideal


def untied(grades: np.ndarray, scores: np.ndarray, k: int, tie_break: np.ndarray) -> float:
    return tied_ndcg(grades, scores + 1e-6 * tie_break, k)


def shared_in_top(grades: np.ndarray, scores: np.ndarray, k: int) -> float:
    top = np.argsort(-scores, kind="stable")[:k]
    return dcg(share_among_ties(gain(grades[top]), scores[top])) / best_dcg(gain(grades), k)


TIED_NDCG = Function(
    name="tied_ndcg",
    reference=tied_ndcg,
    inputs=tied_inputs,
    mistakes=[
        Mistake(
            "ties left in listed order",
            "Among equal scores, the result listed first always wins. Every order of them "
            "should count equally.",
            lambda grades, scores, k: untied(grades, scores, k, -np.arange(len(grades))),
        ),
        Mistake(
            "ties left in reverse order",
            "Among equal scores, the result listed last always wins. Reversing a sort does not "
            "make it fair: average over the orders.",
            lambda grades, scores, k: untied(grades, scores, k, np.arange(len(grades))),
        ),
        Mistake(
            "ties broken by grade",
            "You put the better result first in a tie, which the model could not have done. "
            "A constant score would get a perfect 1.",
            lambda grades, scores, k: untied(grades, scores, k, grades),
        ),
        Mistake(
            "grades averaged",
            "You average the grades of tied results, and then compute the gain. Compute each "
            "result's gain first, and then average the gains.",
            partial(tied_ndcg, expected_gain=lambda g, scores: gain(share_among_ties(g, scores))),
        ),
        Mistake(
            "ideal from averaged gains",
            "Your DCG is right, but your ideal DCG uses the averaged gains. The ideal order has "
            "no ties to break, so use each result's own gain there.",
            lambda grades, scores, k: tied_ndcg(
                np.log2(share_among_ties(gain(grades), scores) + 1), scores, k
            ),
        ),
        Mistake(
            "cut-off ignored",
            "You score the whole list. Only the first k positions count.",
            lambda grades, scores, k: tied_ndcg(grades, scores, len(grades)),
        ),
        Mistake(
            "cut off before averaging",
            "You keep the top k results and then average their ties. Average first, because a "
            "tied result below position k could also have been shown.",
            shared_in_top,
        ),
    ],
)


def query_inputs(rng: np.random.Generator, size: int) -> dict[str, Any] | None:
    n_results = min(size - 1, 8)
    grades = rng.integers(0, 2 if size == 4 else 4, n_results)
    if size == 40:
        grades[:] = 1  # a query with nothing to teach
    elif np.ptp(grades) == 0:
        return None
    return {
        "metric": reciprocal_rank if size in (4, 8) else ndcg,
        "grades": grades,
        "scores": (rng.permutation(20)[:n_results] - 10) / 5,
    }


def any_lambdas(
    metric: Metric,
    grades: np.ndarray,
    scores: np.ndarray,
    doubt: Callable[[float], float] = lambda lead: 1 / (1 + np.exp(lead)),
    stake: Callable[[float], float] = abs,
    reaction: float = -1.0,
    place: Curve = np.argsort,
) -> np.ndarray:
    order = np.argsort(-scores)
    ranked, position, lambdas = grades[order], place(order), np.zeros(len(grades))
    now = metric(ranked)
    record_step("Current ranking", {"results": order, "their grades": ranked, "metric": now})
    for i, j in np.argwhere(grades[:, None] > grades):
        after = metric(swapped(ranked, position[i], position[j]))
        pair_lambda = doubt(scores[i] - scores[j]) * stake(after - now)
        record_step(
            f"{i} up, {j} down",
            {
                "metric if swapped": after,
                "lead in score": scores[i] - scores[j],
                "lambda": pair_lambda,
            },
        )
        lambdas[i] += pair_lambda
        lambdas[j] += reaction * pair_lambda
    return lambdas


ANY_LAMBDAS = Function(
    name="any_lambdas",
    reference=any_lambdas,
    inputs=query_inputs,
    drawing=bars("result", "pseudo-residual"),
    points=3,
    mistakes=[
        Mistake(
            "metric ignored",
            "Your lambdas do not depend on the metric. Multiply each one by how much a swap would "
            "change the metric.",
            partial(any_lambdas, stake=lambda change: 1),
        ),
        Mistake(
            "signed change",
            "A pair that is already in the right order gets a negative lambda from you. Take the "
            "absolute value of the change in the metric.",
            partial(any_lambdas, stake=lambda change: change),
        ),
        Mistake(
            "sign of the exponent",
            "Your lambda grows as the better result gets further ahead, but it should shrink. "
            "Check the sign of the exponent.",
            partial(any_lambdas, doubt=lambda lead: 1 / (1 + np.exp(-lead))),
        ),
        Mistake(
            "worse result left out",
            "You add the lambda to the better result only. Subtract it from the worse result too.",
            partial(any_lambdas, reaction=0),
        ),
        Mistake(
            "order taken for position",
            "`np.argsort` says which result is at each position. You need the position of "
            "each result, which is another list.",
            partial(any_lambdas, place=np.asarray),
        ),
        Mistake(
            "row number taken for position",
            "You swap positions i and j of the ranking. But i and j are row numbers, so first "
            "find the positions of those two results.",
            partial(any_lambdas, place=np.sort),
        ),
        Mistake(
            "left in ranked order",
            "Your pseudo-residuals are right, but they are in the order of the ranking. Return "
            "them in the order of the rows.",
            lambda metric, grades, scores: any_lambdas(metric, grades, scores)[np.argsort(-scores)],
        ),
    ],
)


def table_inputs(rng: np.random.Generator, size: int) -> dict[str, Any]:
    queries = rng.choice(np.arange(1, 30), 2 if size <= 8 else 4, replace=False)
    n_rows = size + 1
    return {
        "metric": reciprocal_rank if size <= 6 else ndcg,
        "grades": rng.integers(0, 2 if size <= 6 else 4, n_rows),
        "scores": (rng.permutation(50)[:n_rows] + 1) / 10,
        "qid": rng.permutation(np.append(queries, rng.choice(queries, n_rows - len(queries)))),
    }


def mean_over_queries(
    metric: Metric,
    grades: np.ndarray,
    scores: np.ndarray,
    qid: np.ndarray,
    own_grades: bool = True,
    by_rows: bool = False,
) -> float:
    """`own_grades=False` and `by_rows` switch on the two planted bugs."""
    queries, sizes = np.unique(qid, return_counts=True)
    values = []
    for query in queries:
        rows = qid == query
        ranked = (grades[rows] if own_grades else grades)[np.argsort(-scores[rows])]
        values.append(metric(ranked))
        record_step(
            f"Query {query}",
            {"rows": np.flatnonzero(rows), "grades, top score first": ranked, "metric": values[-1]},
        )
    record_step("Each query counts once", {"values to average": values})
    return np.average(values, weights=sizes if by_rows else None)


MEAN_OVER_QUERIES = Function(
    name="mean_over_queries",
    reference=mean_over_queries,
    inputs=table_inputs,
    planted=partial(mean_over_queries, own_grades=False, by_rows=True),
    mistakes=[
        Mistake(
            "grades of other queries",
            "You have fixed one bug. `order` numbers the rows of one query, but you still use it "
            "to index the grades of the whole table.",
            partial(mean_over_queries, own_grades=False),
        ),
        Mistake(
            "queries weighted by size",
            "You have fixed one bug. Your loop still visits a query once for each of its rows, so "
            "large queries count for more. Visit each query once.",
            partial(mean_over_queries, by_rows=True),
        ),
        Mistake(
            "lowest score first",
            "You now rank the lowest score first. The minus sign was not a bug, because "
            "`np.argsort` puts the smallest value first.",
            lambda metric, grades, scores, qid: mean_over_queries(metric, grades, -scores, qid),
        ),
    ],
)

EXERCISES = [TOP_THREE, TIED_NDCG, ANY_LAMBDAS, MEAN_OVER_QUERIES]
