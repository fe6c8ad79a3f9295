"""Ranking: NDCG, and the LambdaRank gradients that improve it (lesson 12)."""

from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import expit

from gbcourse.arrays import Floats, Indices, Weights
from gbcourse.losses import Loss

TOP = 30  # a pair counts if either row is among its query's first 30; work stays linear in rows


class Queries:
    """Rows grouped into queries. Sorted by query, place i is at position `rank[i]` (from 0)."""

    def __init__(self, grades: Floats, qid: ArrayLike) -> None:
        self.of_row = np.unique(np.asarray(qid), return_inverse=True)[1]
        self.sizes = np.bincount(self.of_row)
        self.starts = self.sizes.cumsum() - self.sizes
        self.of_place = np.arange(len(self.sizes)).repeat(self.sizes)
        self.rank = np.arange(len(grades)) - self.starts[self.of_place]
        self.discount = 1 / np.log2(self.rank + 2)
        self.gain = 2.0**grades - 1
        self.latest: tuple[Floats, Indices] | None = None  # scores, and their order
        self.ideal_gain = self.gain[self.ranked(grades)]
        # Where all grades are equal, every order is as good as any other.
        self.rankable = self.ideal_gain[self.starts] > self.ideal_gain[self.starts + self.sizes - 1]

    def ranked(self, scores: Floats) -> Indices:
        """Row numbers query by query, highest score first."""
        if self.latest is None or self.latest[0] is not scores:  # a round needs the order twice
            self.latest = scores, np.lexsort((-scores, self.of_row))
        return self.latest[1]

    def dcg(self, gain_at_place: Floats, k: float) -> Floats:
        """Each query's discounted gain over its first k places."""
        return np.add.reduceat(gain_at_place * self.discount * (self.rank < k), self.starts)

    def ndcg(self, scores: Floats, k: int) -> float:
        """Mean NDCG@k of the rankable queries. Rows with equal scores share their gains."""
        if not self.rankable.any():
            raise ValueError("No query has two different grades in y, so there is nothing to rank.")
        order = self.ranked(scores)
        tie = np.cumsum((self.rank == 0) | np.append(True, np.diff(scores[order]) != 0)) - 1
        shared_gain = (np.bincount(tie, self.gain[order]) / np.bincount(tie))[tie]
        achieved, ideal = self.dcg(shared_gain, k), self.dcg(self.ideal_gain, k)
        return float(np.mean(achieved[self.rankable] / ideal[self.rankable]))


def check_queries(y: ArrayLike, qid: ArrayLike, name: str = "qid") -> tuple[Floats, np.ndarray]:
    """Grades and query labels as arrays, or an error that says what is wrong with them."""
    grades, labels = np.asarray(y, dtype=float), np.asarray(qid)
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
    if k < 1:
        raise ValueError(f"k must be a whole number, 1 or more. Got {k!r}.")
    return Queries(grades, labels).ndcg(values, k)


class LambdaRank(Loss):
    """Log loss on pairs of rows, each weighted by how much swapping the two would change NDCG.

    `normalize` adds LightGBM's two refinements: pairs with close scores, which a small step can
    put right, count for more; and a query with many pairs counts only a little more than others.
    """

    leaf_rule = "newton"
    step_limit = 10.0

    def __init__(self, queries: Queries, normalize: bool = False) -> None:
        self.queries, self.normalize = queries, normalize
        self.latest: tuple[Floats, Floats, Floats] | None = None  # F, gradient, Hessian

    def best_constant(self, y: Floats, weight: Weights = None) -> float:
        return 0.0  # adding a constant to every score changes no ranking

    def score(self, y: Floats, F: Floats, weight: Weights = None) -> float:
        """1 - NDCG@10, so that lower is better as for any loss."""
        return 1 - self.queries.ndcg(F, 10) if np.isfinite(F).all() else np.nan

    def gradient(self, y: Floats, F: Floats) -> Floats:
        return self._derivatives(F)[1]

    def hessian(self, y: Floats, F: Floats) -> Floats:
        return self._derivatives(F)[2]

    @cached_property
    def _pairs(self) -> tuple[Indices, Indices, Floats]:
        """Pairs of places (upper, lower) in a query, and what a unit of gain is worth in a swap."""
        queries = self.queries
        n_below = queries.sizes[queries.of_place] - 1 - queries.rank
        n_below *= (queries.rank < TOP) & queries.rankable[queries.of_place]
        upper = np.arange(len(n_below)).repeat(n_below)
        lower = upper + 1 + np.arange(len(upper)) - (n_below.cumsum() - n_below)[upper]
        ideal = queries.dcg(queries.ideal_gain, TOP)[queries.of_place[upper]]
        return upper, lower, (queries.discount[upper] - queries.discount[lower]) / ideal

    def _derivatives(self, F: Floats) -> tuple[Floats, Floats, Floats]:
        if self.latest is not None and self.latest[0] is F:
            return self.latest
        upper, lower, worth = self._pairs
        order = self.queries.ranked(F)
        gain, score = self.queries.gain[order], F[order]
        swap = (gain[upper] - gain[lower]) * worth  # positive if the upper row deserves its place
        lead = score[upper] - score[lower]
        wrong = expit(-np.sign(swap) * lead)  # the chance of the wrong order
        pull = swap * wrong
        if self.normalize and F.any():
            pull /= 0.01 + lead
        curvature = np.abs(pull) * (1 - wrong)

        n, query = len(F), self.queries.of_place
        scale: Floats | float = 1.0
        if self.normalize:
            total = 2 * np.bincount(query, np.bincount(upper, np.abs(pull), n)) + 1e-300
            scale = (np.log1p(total) / np.log(2) / total)[query]
        gradient, hessian = np.empty(n), np.empty(n)
        gradient[order] = scale * (np.bincount(lower, pull, n) - np.bincount(upper, pull, n))
        hessian[order] = scale * (
            np.bincount(lower, curvature, n) + np.bincount(upper, curvature, n)
        )
        self.latest = (F, gradient, hessian)
        return self.latest
