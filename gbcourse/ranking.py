"""Ranking: NDCG, and the LambdaRank gradients that improve it (lesson 12)."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from gbcourse._numerics.arrays import Floats, Indices, Weights, as_labels
from gbcourse._numerics.compiled import compiled
from gbcourse._numerics.loss_base import MAX_LOG_ODDS_STEP
from gbcourse.losses import Loss

TRUNCATION = 30  # a pair counts if either row is in its query's top 30, which keeps the work linear


class Queries:
    """Rows grouped into queries: query q has `rows[starts[q] : starts[q + 1]]`."""

    def __init__(self, grades: Floats, qid: ArrayLike) -> None:
        self.of_row = np.unique(np.asarray(qid), return_inverse=True)[1]
        self.rows = self.of_row.argsort(kind="stable")
        self.starts = np.append(0, np.bincount(self.of_row).cumsum())
        self.gain = 2.0**grades - 1
        self.ideal = self.ranked(self.gain)
        # Where all grades are equal, every order is as good as any other.
        best, worst = self.ideal[self.starts[:-1]], self.ideal[self.starts[1:] - 1]
        self.rankable = self.gain[best] > self.gain[worst]

    def ranked(self, scores: Floats) -> Indices:
        """Row numbers query by query, highest score first."""
        if np.shape(scores) != self.rows.shape:  # compiled code does not check its indices
            raise ValueError(
                f"The queries have {len(self.rows)} rows. Got an array of shape {np.shape(scores)}."
            )
        return _ranked(self.rows, self.starts, np.array(scores, dtype=float))

    def ideal_dcg(self, k: int) -> Floats:
        return _dcg(self.gain[self.ideal], self.gain[self.ideal], self.starts, k)

    def ndcg(self, scores: Floats, k: int) -> float:
        """Mean NDCG@k of the rankable queries."""
        if not self.rankable.any():
            raise ValueError("No query has two different grades in y, so there is nothing to rank.")
        order = self.ranked(scores)
        achieved = _dcg(self.gain[order], scores[order], self.starts, k)
        return float(np.mean(achieved[self.rankable] / self.ideal_dcg(k)[self.rankable]))


@compiled
def _ranked(rows: Indices, starts: Indices, scores: Floats) -> Indices:
    ranked = np.empty_like(rows)
    for q in range(len(starts) - 1):
        own = rows[starts[q] : starts[q + 1]]
        for place, i in enumerate(np.argsort(-scores[own], kind="mergesort")):
            ranked[starts[q] + place] = own[i]
    return ranked


@compiled
def _dcg(gain: Floats, score: Floats, starts: Indices, k: int) -> Floats:
    """Each query's DCG@k, from rows in ranked order. Rows with equal scores share their gains."""
    dcg = np.zeros(len(starts) - 1)
    for q in range(len(dcg)):
        first = starts[q]
        while first < min(starts[q + 1], starts[q] + k):
            last, total = first, 0.0
            while last < starts[q + 1] and score[last] == score[first]:
                last, total = last + 1, total + gain[last]
            for place in range(first - starts[q], min(last - starts[q], k)):
                dcg[q] += total / (last - first) / np.log2(place + 2)
            first = last
    return dcg


def check_queries(y: ArrayLike, qid: ArrayLike, name: str = "qid") -> tuple[Floats, np.ndarray]:
    """Grades and query labels as arrays, or an error that says what is wrong with them."""
    if np.ma.is_masked(y) or np.ma.is_masked(qid):
        raise ValueError(f"{name} or its grades have masked entries. Drop those rows.")
    grades, labels = np.asarray(y, dtype=float), as_labels(qid)
    grades = grades[:, 0] if grades.shape[1:] == (1,) else grades
    if grades.ndim != 1 or labels.shape != grades.shape:
        raise ValueError(
            f"{name} must name the query of each row, shape {grades.shape}. Got {labels.shape}."
        )
    if pd.isna(labels).any():
        raise ValueError(f"{name} has missing values; every row must belong to a query.")
    if labels.dtype == object and len({isinstance(label, str) for label in labels}) > 1:
        raise ValueError(f"{name} mixes text and numbers; name all the queries in one way.")
    if not (grades.min() >= 0 and grades.max() <= 31):
        raise ValueError(
            f"{name.replace('qid', 'y')} must hold grades from 0 to 31. "
            f"Got {grades.min():g} to {grades.max():g}."
        )
    return grades, labels


def ndcg(y: ArrayLike, scores: ArrayLike, qid: ArrayLike, k: int = 10) -> float:
    """Mean NDCG@k: 1 when every query's rows are scored in order of their grades.

    Parameters
    ----------
    y : array-like of shape (rows,)
        Grades from 0 to 31. A row is worth ``2**grade - 1``.
    scores : array-like of shape (rows,)
        Higher scores rank first. Ties count as the average over their possible orders.
    qid : array-like of shape (rows,)
        Each row's query, in any order. Queries whose grades are all equal are left out.
    k : int
        How many places of each query count.
    """
    grades, labels = check_queries(y, qid)
    values = np.asarray(scores, dtype=float)
    if values.shape != grades.shape or not np.isfinite(values).all():
        raise ValueError(f"scores must be finite, of shape {grades.shape}. Got {values.shape}.")
    if not k >= 1:
        raise ValueError(f"k must be a whole number, 1 or more. Got {k!r}.")
    return Queries(grades, labels).ndcg(values, int(np.ceil(min(k, len(values)))))


class LambdaRank(Loss):
    """Log loss on pairs of rows, each weighted by how much swapping the two would change NDCG.

    `normalize` adds LightGBM's two refinements: pairs with close scores, which a small step can
    reorder, count for more; and a query with many pairs counts only a little more than others.
    """

    leaf_rule = "newton"
    step_limit = MAX_LOG_ODDS_STEP

    def __init__(self, queries: Queries, normalize: bool = False) -> None:
        self.queries, self.normalize = queries, normalize
        self._arrays = queries.gain, queries.starts, queries.ideal_dcg(TRUNCATION)
        self._latest_F: Floats = np.empty(0)

    def best_constant(self, y: Floats, weight: Weights = None) -> float:
        return 0.0  # adding a constant to every score changes no ranking

    def score(self, y: Floats, F: Floats, weight: Weights = None) -> float:
        """1 - NDCG@10, so that lower is better as for any loss."""
        return 1 - self.queries.ndcg(F, 10) if np.isfinite(F).all() else np.nan

    def gradient(self, y: Floats, F: Floats) -> Floats:
        return self._derivatives(F)[0].copy()

    def hessian(self, y: Floats, F: Floats) -> Floats:
        return self._derivatives(F)[1].copy()

    def step_increases_loss(
        self, step: Floats, y: Floats, F: Floats, weight: Weights = None
    ) -> bool:
        """Compare the pairs' log loss before and after, with the weights that they have at F."""
        if np.ptp(step) <= 1:  # for such a short step, Newton's parabola is close to that loss
            return False
        order = self.queries.ranked(F)
        _, _, before = _lambdas(order, F, F, self._arrays, self.normalize, True)
        _, _, after = _lambdas(order, F, F + step, self._arrays, self.normalize, True)
        return not after <= before

    def _derivatives(self, F: Floats) -> tuple[Floats, Floats, float]:
        """One pass over the pairs gives both, and a round asks for them one after the other."""
        if not np.array_equal(F, self._latest_F):
            self._latest_F = F = np.array(F, dtype=float)
            order = self.queries.ranked(F)
            self._latest = _lambdas(order, F, F, self._arrays, self.normalize, False)
        return self._latest


@compiled
def _lambdas(
    order: Indices, F: Floats, at: Floats, queries: tuple, normalize: bool, with_loss: bool
) -> tuple[Floats, Floats, float]:
    """The gradients and Hessians at F; and the loss of the scores `at`, with F's weights."""
    gain, starts, ideal_dcg = queries
    g, h, loss = np.zeros(len(F)), np.zeros(len(F)), 0.0
    scales_by_distance = normalize and F.any()
    for q in range(len(starts) - 1):
        rows, lambda_sum, query_loss = order[starts[q] : starts[q + 1]], 1e-300, 0.0
        discount = 1 / np.log2(np.arange(len(rows)) + 2)
        for upper in range(min(TRUNCATION, len(rows))):
            for lower in range(upper + 1, len(rows)):
                i, j = rows[upper], rows[lower]
                if gain[i] == gain[j]:
                    continue
                # How much a swap would lower NDCG. Positive if the upper row has the higher grade.
                swap = (gain[i] - gain[j]) * (discount[upper] - discount[lower]) / ideal_dcg[q]
                if scales_by_distance:
                    swap /= 0.01 + F[i] - F[j]
                wrong = 1 / (1 + np.exp(np.sign(swap) * (F[i] - F[j])))  # chance of the wrong order
                g[i] -= swap * wrong
                g[j] += swap * wrong
                h[i] += abs(swap) * wrong * (1 - wrong)
                h[j] += abs(swap) * wrong * (1 - wrong)
                lambda_sum += 2 * abs(swap) * wrong
                if with_loss:
                    query_loss += abs(swap) * np.logaddexp(0, -np.sign(swap) * (at[i] - at[j]))
        damping = np.log1p(lambda_sum) / np.log(2) / lambda_sum if normalize else 1.0
        loss += damping * query_loss
        for i in rows:
            g[i] *= damping
            h[i] *= damping
    return g, h, loss
