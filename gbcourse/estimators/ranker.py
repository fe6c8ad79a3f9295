"""LambdaMART: gradient boosting that puts each query's rows in order."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin

from gbcourse._numerics.arrays import Floats
from gbcourse.boosting import Sample
from gbcourse.estimators import inputs
from gbcourse.estimators.booster import Booster
from gbcourse.ranking import LambdaRank, Queries, check_queries, ndcg


@dataclass(kw_only=True, repr=False, eq=False)
class BoostedRanker(RegressorMixin, Booster):
    """Learn scores that rank the better rows of each query first (LambdaMART).

    The parameters and attributes are those of `BoostedRegressor`, without `loss`, `loss_`,
    `alpha`, `init` and `weak_learner`. `train_score_` and `validation_score_` hold 1 - NDCG@10,
    and `validation_fraction` is a share of the queries, which are held out whole.

    Parameters
    ----------
    newton : bool, default=True
        Unlike the other estimators, the ranker chooses its splits by the second-order gain, since
        the Hessians of its rows differ enormously.
    normalize : bool, default=True
        Favour pairs with close scores, and damp queries with many pairs, as LightGBM does.
    """

    # With scikit-learn's metadata routing switched on, pipelines and searches pass qid along.
    __metadata_request__fit: ClassVar = {"qid": True}
    __metadata_request__score: ClassVar = {"qid": True}

    newton: bool = True
    normalize: bool = True

    def fit(  # type: ignore[override]
        self,
        X: ArrayLike,
        y: ArrayLike,
        *,
        qid: ArrayLike,
        X_val: ArrayLike | None = None,
        y_val: ArrayLike | None = None,
        qid_val: ArrayLike | None = None,
    ) -> Self:
        """Fit the ensemble. If this fails, the model stays as it was.

        Parameters
        ----------
        X : array-like of shape (rows, features)
            One row for each result of each query, in any order.
        y : array-like of shape (rows,)
            Grades from 0 to 31; higher is better.
        qid : array-like of shape (rows,)
            Each row's query. A query whose grades are all equal teaches nothing, and is left out.
        X_val, y_val, qid_val : array-like, optional
            Queries to score after each round, for early stopping.
        """
        with inputs.restore_on_failure(self):
            self._begin_fit()
            table = inputs.check_features(self, X, reset=not self._resuming)
            rows = _rankable(table, *check_queries(inputs.check_target(y, len(table), True), qid))

            validation = None
            given = inputs.check_validation(self, X_val, y_val, numeric=True)
            if (given is None) != (qid_val is None):
                raise ValueError("X_val, y_val and qid_val must be given together.")
            if given and qid_val is not None:
                validation = self._sample(given[0], *check_queries(given[1], qid_val, "qid_val"))
                if not validation.loss.queries.rankable.any():  # type: ignore[attr-defined]
                    raise ValueError(
                        "No query has two different grades in y_val, so there is nothing to score."
                    )
            names, query = np.unique(rows[2], return_inverse=True)
            held = self._hold_out(rows[0], np.zeros(len(names)), bool(given), "query")
            if held is not None:
                out = held[query]
                validation = self._sample(*(array[out] for array in rows))
                rows = tuple(array[~out] for array in rows)
            self._boost(self._sample(*rows), validation)
        return self

    def predict(self, X: ArrayLike) -> Floats:
        """A score for each row. Only their order within a query means anything."""
        return self._scores(X)

    def staged_predict(self, X: ArrayLike) -> Iterator[Floats]:
        """The scores after round 1, after round 2, and so on, in one pass."""
        return self._staged_scores(X)

    def score(
        self, X: ArrayLike, y: ArrayLike, qid: ArrayLike | None = None, sample_weight: None = None
    ) -> float:
        """Mean NDCG@10 over the queries in `qid`. A `Pipeline` passes `sample_weight=None`."""
        if sample_weight is not None:
            raise ValueError("NDCG has no row weights, so sample_weight must be None.")
        if qid is None:
            raise ValueError(
                "score needs qid, the query of each row. In a search, switch on "
                "sklearn.set_config(enable_metadata_routing=True) and pass qid to fit. For "
                "permutation_importance, use scoring=lambda model, X, y: model.score(X, y, qid)."
            )
        return ndcg(y, self.predict(X), qid)

    def _sample(self, X: Floats, y: Floats, qid: np.ndarray) -> Sample:
        return Sample(X, y, None, LambdaRank(Queries(y, qid), self.normalize))


def _rankable(X: Floats, y: Floats, qid: np.ndarray) -> tuple[np.ndarray, ...]:
    """The rows of queries that have an order to learn, sorted by their contents.

    Rows with equal scores are ranked as they stand, so sorting them first makes the model
    independent of the order in which they were given.
    """
    queries = Queries(y, qid)
    if not queries.rankable.any():
        raise ValueError(
            f"No query has two different grades in y (n_samples={len(y)}), so there is nothing "
            "to learn."
        )
    order = np.lexsort((*X.T, y, queries.of_row))
    order = order[queries.rankable[queries.of_row[order]]]
    return X[order], y[order], qid[order]
