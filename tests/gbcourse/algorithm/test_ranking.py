"""NDCG against scikit-learn's, lambdas against a double loop, and the ranker's promises."""

from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import config_context
from sklearn.inspection import partial_dependence, permutation_importance
from sklearn.metrics import ndcg_score
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from gbcourse import BoostedRanker, datasets
from gbcourse.ranking import LambdaRank, Queries, ndcg

table, y, qid = datasets.make_search_results(30, 12)
X = table.to_numpy()


@pytest.mark.parametrize("k", [1, 3, 10])
def test_ndcg_equals_scikit_learns_even_with_tied_scores(k):
    scores = X[:, 0].round()
    grades, by_query = y.reshape(30, 12), scores.reshape(30, 12)
    mixed = np.ptp(grades, axis=1) > 0
    expected = ndcg_score(2.0 ** grades[mixed] - 1, by_query[mixed], k=k)
    assert ndcg(y, scores, qid, k) == pytest.approx(expected)


def test_lambdas_are_the_derivatives_of_swap_weighted_pair_losses():
    rng = np.random.default_rng(0)
    grades, F, query = rng.integers(0, 4, 16) * 1.0, rng.normal(size=16), rng.integers(0, 2, 16)
    pairs = []
    for i, j in combinations(np.argsort(-grades), 2):
        if query[i] == query[j]:
            swapped, rows = F.copy(), query == query[i]
            swapped[[i, j]] = F[[j, i]]
            before, after = (ndcg_score([2 ** grades[rows] - 1], [s[rows]]) for s in (F, swapped))
            pairs.append((i, j, abs(after - before)))

    def total(scores):
        return sum(weight * np.log1p(np.exp(scores[j] - scores[i])) for i, j, weight in pairs)

    up, down = (np.array([total(F + sign * e) for e in 1e-4 * np.eye(16)]) for sign in (1, -1))
    loss = LambdaRank(Queries(grades, query))
    assert_allclose(loss.gradient(grades, F), (up - down) / 2e-4, atol=1e-7)
    assert_allclose(loss.hessian(grades, F), (up + down - 2 * total(F)) / 1e-8, atol=1e-6)


@pytest.mark.parametrize(
    "settings", [{}, {"newton": False, "subsample": 0.7, "n_iter_no_change": 3}]
)
def test_the_order_of_rows_does_not_matter(settings):
    order = np.random.default_rng(0).permutation(len(y))
    names = np.array([f"query {number:02}" for number in qid])
    settings = {"n_estimators": 10, "random_state": 0, **settings}
    shuffled = BoostedRanker(**settings).fit(X[order], y[order], qid=names[order])
    assert_array_equal(shuffled.predict(X), BoostedRanker(**settings).fit(X, y, qid=qid).predict(X))


@pytest.mark.filterwarnings("error")
def test_queries_with_one_row_or_equal_grades_change_nothing():
    more = (
        np.vstack([X, X[:5] + 1]),
        np.append(y, [3, 0, 0, 2, 2]),
        np.append(qid, [97, 98, 98, 99, 99]),
    )
    plain = BoostedRanker(n_estimators=10).fit(X, y, qid=qid)
    padded = BoostedRanker(n_estimators=10).fit(*more[:2], qid=more[2])
    assert_array_equal(padded.predict(X), plain.predict(X))
    assert plain.score(*more) == plain.score(X, y, qid) == pytest.approx(1 - plain.train_score_[-1])


@pytest.mark.parametrize("seed", range(4))
def test_the_validation_split_keeps_queries_whole(seed):
    four = [q for q in range(30) if np.ptp(y[qid == q])][:4]
    rows = np.isin(qid, four)
    model = BoostedRanker(n_estimators=1, newton=False, n_iter_no_change=1, random_state=seed)
    model.set_params(validation_fraction=0.25).fit(X[rows], y[rows], qid=qid[rows])
    of_each = [1 - model.score(X[qid == q], y[qid == q], qid[qid == q]) for q in four]
    assert model.estimators_[0, 0].weight.sum() == 3 * 12
    assert np.isclose(of_each, model.validation_score_[0]).any()


def test_only_pairs_with_a_row_in_the_top_30_count_so_work_is_linear():
    grades, F = np.append(np.ones(30), np.arange(19_970.0) % 2), -np.arange(20_000.0) / 1e4
    gradient = LambdaRank(Queries(grades, np.zeros(20_000))).gradient(grades, F)
    assert_array_equal(gradient[30:] != 0, grades[30:] == 0)


def test_a_search_over_a_pipeline_routes_qid_to_fit_and_score():
    folds = list(GroupKFold(2).split(X, y, qid))
    pipeline = make_pipeline(StandardScaler(), BoostedRanker(n_estimators=5))
    with config_context(enable_metadata_routing=True):
        search = GridSearchCV(pipeline, {"boostedranker__max_depth": [2]}, cv=GroupKFold(2))
        search.fit(X, y, qid=qid, groups=qid)
    model = BoostedRanker(n_estimators=5, max_depth=2)
    by_hand = [model.fit(X[a], y[a], qid=qid[a]).score(X[b], y[b], qid[b]) for a, b in folds]
    assert search.best_score_ == pytest.approx(np.mean(by_hand))


def test_the_inspection_tools_work_on_the_ranker():
    model = BoostedRanker(n_estimators=20).fit(table, y, qid=qid)
    curve = partial_dependence(model, table, ["text_match"])["average"][0]
    assert curve[-1] > curve[0]
    drops = permutation_importance(
        model, table, y, scoring=lambda model, X, y: model.score(X, y, qid), random_state=0
    )
    assert table.columns[drops.importances_mean.argmax()] == "text_match"


@pytest.mark.parametrize(
    ("grades", "queries", "message"),
    [
        (y, qid[:-1], r"qid must name the query of each row, shape \(360,\)"),
        (y, np.where(qid == 0, np.nan, qid), "qid has missing values"),
        (y, np.array([*qid[1:], "a"], object), "qid mixes text and numbers"),
        (y - 1, qid, "grades from 0 to 31"),
        (y * 0, qid, "No query has two different grades"),
    ],
)
def test_bad_queries_are_refused_with_the_reason(grades, queries, message):
    with pytest.raises(ValueError, match=message):
        BoostedRanker().fit(X, grades, qid=queries)


def test_the_gradient_follows_scores_that_are_changed_in_place():
    loss, F = LambdaRank(Queries(y, qid)), np.zeros(len(y))
    loss.gradient(y, F)[:] = 0
    assert loss.gradient(y, F).any()
    F += X[:, 0]
    assert_array_equal(loss.gradient(y, F), LambdaRank(Queries(y, qid)).gradient(y, F))


class OneQuery(BoostedRanker):
    """scikit-learn's checks know no `qid`, and their targets are no grades."""

    def fit(self, X, y):
        grades = y
        if y is not None and (values := np.asarray(y)).dtype.kind in "fi" and values.size:
            grades = np.tanh(values) + 1 + 0 * values
        return super().fit(X, grades, qid=np.zeros(len(np.atleast_1d(np.asarray(grades)))))

    def score(self, X, y):
        return super().score(X, np.tanh(np.asarray(y)) + 1, np.zeros(len(np.asarray(y))))


@pytest.mark.filterwarnings("ignore")
def test_check_estimator_passes():
    results = check_estimator(OneQuery(n_estimators=10), on_fail=None)
    assert len(results) > 40
    assert {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"} == {}
