"""The estimators agree with scikit-learn, XGBoost and LightGBM."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import ensemble, metrics
from sklearn.datasets import load_breast_cancer, load_diabetes
from sklearn.model_selection import train_test_split
from sklearn.tree import DecisionTreeRegressor
from tables import class_table, regression_table

from gbcourse import BoostedClassifier, BoostedRanker, BoostedRegressor, RegressionTree, datasets
from gbcourse.ranking import ndcg


def assert_equal_where_settled(ours, theirs_by_seed):
    """scikit-learn breaks ties at random, so compare the rows on which its seeds agree."""
    settled = np.ptp(theirs_by_seed, axis=0) < 1e-10
    assert settled.mean() > 0.5
    assert_allclose(ours[settled], theirs_by_seed[0][settled], atol=1e-8, rtol=0)


def library(name):
    try:
        return __import__(name)
    except Exception as error:  # on macOS both need Homebrew's OpenMP library
        if "libomp" not in str(error):
            raise
        pytest.skip(f"{name} needs `brew install libomp`")


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(("rows", "levels"), [(300, None), (300, 12), (1500, 12), (300, 2)])
@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"max_depth": 1, "learning_rate": 1.0},
        {"max_depth": 5, "min_samples_leaf": 7},
        {"min_samples_split": 0.2, "min_samples_leaf": 0.03, "init": "zero"},
    ],
)
def test_the_regressor_equals_scikit_learns(settings, rows, levels, weighted):
    X, y = regression_table(rows, levels=levels)
    X_all = np.vstack([X, regression_table(rows, seed=1, levels=levels)[0] + 1 / 256])
    weight = np.random.default_rng(0).uniform(0.2, 3, rows) if weighted else None
    settings = {"n_estimators": 15, **settings}
    ours = BoostedRegressor(**settings).fit(X, y, weight)
    theirs = [
        ensemble.GradientBoostingRegressor(**settings, random_state=seed).fit(X, y, weight)
        for seed in range(8)
    ]
    assert_equal_where_settled(ours.predict(X_all), [model.predict(X_all) for model in theirs])
    assert_allclose(list(ours.staged_predict(X)), list(theirs[0].staged_predict(X)), atol=1e-8)
    assert_allclose(ours.train_score_, theirs[0].train_score_)


def test_importances_and_stored_leaves_equal_scikit_learns():
    X, y = regression_table()
    settings = {"n_estimators": 10, "min_samples_leaf": 20}
    ours = BoostedRegressor(**settings).fit(X, y)
    theirs = ensemble.GradientBoostingRegressor(**settings).fit(X, y)
    assert_allclose(ours.feature_importances_, theirs.feature_importances_)
    assert_allclose(ours.estimators_[4, 0].predict(X), theirs.estimators_[4, 0].predict(X))


@pytest.mark.parametrize("depth", [1, 4, None])
def test_the_tree_equals_scikit_learns(depth):
    X, y = regression_table(features=1)
    X_new = regression_table(features=1, seed=1)[0]
    theirs = DecisionTreeRegressor(max_depth=depth).fit(X, y)
    assert_allclose(RegressionTree(max_depth=depth).fit(X, y).predict(X_new), theirs.predict(X_new))


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(
    ("loss", "classes"), [("log_loss", 2), ("log_loss", 3), ("log_loss", 5), ("exponential", 2)]
)
def test_the_classifier_equals_scikit_learns(loss, classes, weighted):
    X, y = class_table(classes=classes)
    X_all = np.vstack([X, class_table(seed=1)[0]])
    weight = np.random.default_rng(0).uniform(0.2, 3, len(y)) if weighted else None
    # In round 1 gradients take two values, so small nodes tie; weights and big leaves part them.
    settings = {"n_estimators": 10, "loss": loss, "max_depth": 2, "min_samples_leaf": 15}
    ours = BoostedClassifier(**settings).fit(X, y, weight)
    theirs = [
        ensemble.GradientBoostingClassifier(**settings, random_state=seed).fit(X, y, weight)
        for seed in range(8)
    ]
    for method in ("predict_proba", "decision_function"):
        expected = [getattr(model, method)(X_all) for model in theirs]
        assert_equal_where_settled(getattr(ours, method)(X_all), expected)


def ames_numbers():
    houses = datasets.load_ames().select_dtypes("number")
    return houses.drop(columns="price").to_numpy(float), houses["price"].to_numpy(float) / 1000


def with_outliers():
    X, y = regression_table(1500)
    return X, y + np.random.default_rng(1).standard_t(2, len(y)) * 0.3


@pytest.mark.parametrize("table", [ames_numbers, with_outliers])
@pytest.mark.parametrize("loss", ["absolute_error", "huber", "quantile"])
def test_robust_losses_do_as_well_as_scikit_learns(table, loss):
    X, y = table()
    held_out = {"ours": [], "theirs": []}
    for seed in range(5):
        X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.6, random_state=seed)
        delta = np.quantile(np.abs(y - np.median(y)), 0.5)
        for name, kind in (
            ("ours", BoostedRegressor),
            ("theirs", ensemble.GradientBoostingRegressor),
        ):
            guess = kind(loss=loss, random_state=seed).fit(X_train, y_train).predict(X_test)
            size = np.abs(y_test - guess)
            held_out[name].append(
                {
                    "absolute_error": size.mean(),
                    "huber": np.where(size < delta, size**2 / 2, delta * (size - delta / 2)).mean(),
                    "quantile": metrics.mean_pinball_loss(y_test, guess, alpha=0.9),
                }[loss]
            )
    assert np.mean(held_out["ours"]) <= 1.02 * np.mean(held_out["theirs"])


def test_poisson_does_as_well_as_scikit_learns_histogram_booster():
    X, log_mean = regression_table(4000)
    y = np.random.default_rng(0).poisson(np.exp(log_mean))
    ours = BoostedRegressor(loss="poisson", min_samples_leaf=20)
    theirs = ensemble.HistGradientBoostingRegressor(loss="poisson", max_depth=3)
    deviances = [
        metrics.mean_poisson_deviance(y[2000:], model.fit(X[:2000], y[:2000]).predict(X[2000:]))
        for model in (ours, theirs)
    ]
    assert deviances[0] <= 1.02 * deviances[1]


def gappy_table():
    X, y = regression_table(400, levels=200)
    X[(np.random.default_rng(0).random(X.shape) < 0.2) & (y[:, np.newaxis] > 0)] = np.nan
    return X, y


@pytest.mark.parametrize("l2", [0.0, 1.0, 25.0])
@pytest.mark.parametrize(
    "table",
    [
        regression_table,
        class_table,
        gappy_table,
        lambda: load_diabetes(return_X_y=True),
        lambda: load_breast_cancer(return_X_y=True),
        ames_numbers,
    ],
    ids=["simulated", "classes", "gaps", "diabetes", "breast cancer", "ames"],
)
def test_newton_boosting_equals_xgboost(table, l2):
    xgboost = library("xgboost")
    X, y = table()
    X = X.astype(np.float32)
    binary = len(np.unique(y)) == 2
    # With classes, first-round gradients take two values and deep nodes tie; weights part them.
    weight = np.random.default_rng(0).uniform(0.5, 2, len(y)).astype(np.float32) if binary else None
    shared = {"n_estimators": 20, "max_depth": 3, "learning_rate": 0.2}
    ours = (BoostedClassifier if binary else BoostedRegressor)(
        **shared, newton=True, l2_regularization=l2
    ).fit(X, y, weight)
    theirs = xgboost.XGBRegressor(
        **shared,
        objective="binary:logistic" if binary else "reg:squarederror",
        tree_method="exact",
        min_child_weight=0,
        reg_lambda=l2,
        base_score=np.average(y, weights=weight),
    ).fit(X, y, sample_weight=weight)
    predicted = ours.predict_proba(X)[:, 1] if binary else ours.predict(X)
    assert_allclose(predicted, theirs.predict(X), rtol=0, atol=2e-6 * np.abs(y).max())


@pytest.mark.parametrize("table", [ames_numbers, lambda: regression_table(6000)])
def test_255_bins_do_as_well_as_scikit_learns_histogram_booster(table):
    X, y = table()
    errors = np.zeros(2)
    for seed in range(3):
        X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.4, random_state=seed)
        shared = {"max_depth": 4, "min_samples_leaf": 20, "max_bins": 255}
        for i, kind in enumerate([BoostedRegressor, ensemble.HistGradientBoostingRegressor]):
            guess = kind(**shared).fit(X_train, y_train).predict(X_test)
            errors[i] += metrics.mean_squared_error(y_test, guess)
    assert errors[0] <= 1.02 * errors[1]


def test_with_a_bin_for_each_value_gaps_go_where_scikit_learn_sends_them():
    X, y = gappy_table()
    shared = {"max_depth": 3, "min_samples_leaf": 20, "l2_regularization": 2.0, "max_bins": 255}
    theirs = ensemble.HistGradientBoostingRegressor(**shared).fit(X, y)
    ours = BoostedRegressor(**shared, newton=True).fit(X, y)
    assert_allclose(ours.predict(X), theirs.predict(X), atol=1e-6)  # its gradients are float32


def graded_by_a_product(queries, results, seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(queries * results, 6))
    merit = X[:, 0] + X[:, 1] * X[:, 2] + rng.normal(0, 0.5, len(X))
    return X, np.digitize(merit, [0.5, 1.5, 2.5, 3.5]), np.arange(len(X)) // results


@pytest.mark.parametrize("simulate", [datasets.make_search_results, graded_by_a_product])
@pytest.mark.parametrize("results", [12, 60])
def test_the_ranker_does_as_well_as_lightgbm(simulate, results):
    lightgbm = library("lightgbm")
    X, y, qid = simulate(3600 // results, results, seed=0)
    X_test, y_test, qid_test = simulate(400, results, seed=1)
    shared = {"n_estimators": 100, "max_depth": 3}
    ours = BoostedRanker(**shared, min_samples_leaf=20).fit(X, y, qid=qid)
    theirs = lightgbm.LGBMRanker(**shared, min_child_samples=20, verbose=-1, n_jobs=1)
    theirs.fit(X, y, group=np.bincount(qid))
    their_ndcg = ndcg(y_test, theirs.predict(X_test), qid_test)
    assert ours.score(X_test, y_test, qid_test) >= their_ndcg - 0.01
