"""A Newton step never blows a model up."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.datasets import load_digits, load_wine, make_classification
from tables import class_table

from gbcourse import BoostedClassifier, BoostedRanker, BoostedRegressor, datasets, losses
from gbcourse._numerics import safeguards

pytestmark = pytest.mark.filterwarnings("error")


class LogCosh(losses.Loss):
    def value(self, y, F):
        return np.logaddexp(F - y, y - F) - np.log(2)

    def gradient(self, y, F):
        return np.tanh(F - y)

    def hessian(self, y, F):
        return 1 - np.tanh(F - y) ** 2


def rare_class(seed=1):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(5000, 2)).round(1), rng.random(5000) < 0.002


@pytest.mark.parametrize(
    "settings",
    [{}, {"newton": True}, {"learning_rate": 1.0}, {"subsample": 0.5}, {"max_bins": 32}],
)
@pytest.mark.parametrize("seed", range(1, 4))
def test_a_rare_class_keeps_a_low_loss(settings, seed):
    model = BoostedClassifier(random_state=0, **settings).fit(*rare_class(seed))
    assert model.train_score_.max() < 0.02


@pytest.mark.parametrize(
    "settings", [{"learning_rate": 1}, {"learning_rate": 0.5, "subsample": 0.5}]
)
@pytest.mark.parametrize("newton", [False, True])
def test_unequal_classes_keep_a_moderate_loss_on_new_rows(settings, newton):
    shape = {"n_informative": 6, "n_classes": 5, "weights": [0.8, 0.1, 0.06, 0.03], "flip_y": 0.03}
    X, y = make_classification(3000, 10, **shape, random_state=0)
    model = BoostedClassifier(**settings, newton=newton, random_state=0)
    assert model.fit(X[::2], y[::2], X_val=X[1::2], y_val=y[1::2]).validation_score_.max() < 5


def test_bins_cope_with_hessians_that_have_all_but_vanished():
    X, y = load_wine(return_X_y=True)
    assert BoostedClassifier(newton=True, max_bins=255, max_depth=6).fit(X, y).score(X, y) == 1


class HuberWithHessian(losses.Huber):
    def hessian(self, y, F):
        return 1.0 * (np.abs(y - F) <= self.delta)


@pytest.mark.parametrize("max_bins", [None, 20])
@pytest.mark.parametrize("order", [1, -1])
def test_one_flat_row_does_not_make_all_splits_tie(max_bins, order):
    X, y = np.arange(20.0)[:, None], np.append(-5, np.repeat([-0.5, 0.5], [9, 10]))
    model = BoostedRegressor(loss=HuberWithHessian(), newton=True, l2_regularization=1, init="zero")
    model.set_params(n_estimators=1, max_depth=1, max_bins=max_bins).fit(X[::order], y[::order])
    assert model.estimators_[0, 0].threshold[0] == 9.5


@pytest.mark.parametrize("hessian", [1.0, np.ones(1), np.full(9, np.nan)], ids=str)
def test_a_malformed_hessian_is_named(hessian):
    loss = type("Own", (LogCosh,), {"hessian": lambda *_: hessian})()
    with pytest.raises(ValueError, match="loss.hessian.*finite numbers of shape"):
        BoostedRegressor(loss=loss, newton=True).fit(np.eye(9), np.arange(9))


def test_poisson_predicts_no_more_than_about_the_largest_count():
    rng = np.random.default_rng(1)
    X = rng.normal(size=(2000, 4))
    y = rng.poisson(np.exp(2 * X[:, 0] - 1))
    largest = BoostedRegressor(loss="poisson", newton=True).fit(X, y).predict(X).max()
    assert largest == pytest.approx(y.max(), rel=0.1)


def test_a_loss_that_is_flat_far_out_does_as_well_with_newton_as_without():
    X_new, y_new = datasets.make_ice_cream(3000, seed=9)
    errors = {False: 0, True: 0}
    for seed in range(3):
        for newton in errors:
            model = BoostedRegressor(loss=LogCosh(), newton=newton)
            model.fit(*datasets.make_ice_cream(400, seed=seed))
            errors[newton] += np.abs(model.predict(X_new) - y_new).mean()
    assert errors[True] < 1.05 * errors[False]


def test_an_unsound_step_is_halved_just_enough_and_the_stored_leaves_show_it():
    X, y = np.arange(1000.0)[:, None] < 2, np.arange(1000) == 0  # one leaf is half ones
    model = BoostedClassifier(n_estimators=1).fit(X, y)
    start, loss, leaf = model.ensemble_.start, losses.LogLoss(), model.estimators_[0, 0].predict(X)
    p = y.mean()
    newton = np.where(X[:, 0], 0.5 - p, -p) / (p * (1 - p))
    before = loss.score(y, np.full(1000, start))
    share = next(s for s in 0.5 ** np.arange(9) if loss.score(y, start + 0.1 * s * newton) < before)
    assert share < 1
    assert_allclose(leaf, share * newton)
    assert_allclose(model.decision_function(X), start + 0.1 * leaf)


@pytest.mark.parametrize("newton", [False, True])
def test_each_of_several_classes_takes_its_share_of_the_newton_step(newton):
    X, y = class_table(90, 3)
    tree = BoostedClassifier(n_estimators=1, max_depth=1, newton=newton).fit(X, y).estimators_[0, 0]
    rows, p = tree.apply(X) == 1, np.mean(y == 0)
    assert tree.value[1] == pytest.approx(2 / 3 * np.mean((y[rows] == 0) - p) / (p * (1 - p)))


def awkward_problem(loss, rng):
    """Few distinct rows, with a rare class or heavy tails."""
    X = rng.normal(size=(200, 2)).round(rng.integers(0, 2))
    if loss in ("log_loss", "exponential", "three classes"):
        y = rng.choice(3 if loss == "three classes" else 2, 200) * (rng.random(200) < 0.05)
        y[:3] = [0, 1, y.max()]
        return BoostedClassifier(loss=loss.replace("three classes", "log_loss")), X, y
    y = rng.poisson(np.exp(3 * X[:, 0])) * 1.0
    return BoostedRegressor(loss=LogCosh() if loss == "log-cosh" else loss), X, y


WITH_HESSIAN = ["log_loss", "exponential", "three classes", "poisson", "log-cosh", "squared_error"]


@pytest.mark.parametrize("loss", [*WITH_HESSIAN, "absolute_error", "quantile", "huber"])
@settings(derandomize=True, deadline=None, max_examples=25, database=None)
@given(
    seed=st.integers(0, 10**6),
    rate=st.sampled_from([0.1, 0.5, 1.0]),
    depth=st.integers(1, 4),
    newton=st.booleans(),
    has_weights=st.booleans(),
    subsample=st.sampled_from([1.0, 1.0, 0.5]),
)
def test_no_round_raises_the_loss_that_it_was_fitted_to(
    loss, seed, rate, depth, newton, has_weights, subsample
):
    rng = np.random.default_rng(seed)
    model, X, y = awkward_problem(loss, rng)
    weight = rng.uniform(0.1, 3, len(y)) if has_weights else None
    newton = newton and loss in WITH_HESSIAN
    if not newton and isinstance(model, BoostedRegressor):
        subsample = 1.0  # the best step for some rows need not suit the others
    model.set_params(n_estimators=15, learning_rate=rate, max_depth=depth, newton=newton)
    model.set_params(subsample=subsample, random_state=0).fit(X, y, weight)

    stages = [model.ensemble_.starting_scores(len(X)), *model.ensemble_.staged_scores(X)]
    target = y if stages[0].ndim == 1 else np.eye(3)[y]
    for before, after in zip(stages, stages[1:], strict=False):
        fitted_to = model.loss_.for_round(target, before, weight)
        was, now = (fitted_to.score(target, F, weight) for F in (before, after))
        assert now <= was + 1e-12 * abs(was)


@pytest.mark.parametrize("newton", [False, True])
@pytest.mark.parametrize("subsample", [1.0, 0.3])
@pytest.mark.parametrize("normalize", [False, True])
def test_a_ranker_stays_sane_at_full_rate(newton, subsample, normalize):
    X, y, qid = datasets.make_search_results(40, 10)
    model = BoostedRanker(learning_rate=1.0, newton=newton, subsample=subsample, random_state=0)
    model.set_params(normalize=normalize).fit(X, y, qid=qid)
    assert model.train_score_[-1] < model.train_score_[0]
    assert np.abs(model.predict(X)).max() < 1e3


def test_subsampled_digits_keep_a_low_loss_on_new_rows_at_a_high_rate():
    X, y = load_digits(return_X_y=True)
    scores = []
    for seed in range(3):
        model = BoostedClassifier(
            n_estimators=40, learning_rate=0.5, subsample=0.5, random_state=seed
        )
        scores.append(model.fit(X[::2], y[::2], X_val=X[1::2], y_val=y[1::2]).validation_score_[-1])
    assert np.mean(scores) < 0.31


def test_a_subclass_can_judge_steps():
    class Cautious(losses.LogLoss):
        def step_increases_loss(self, step, y, F, weight=None):
            return super().step_increases_loss(step, y, F, weight) or np.abs(step).max() > 0.01

    X, y = np.arange(4.0)[:, np.newaxis], [0, 0, 1, 1]
    F = BoostedClassifier(loss=Cautious(), n_estimators=1).fit(X, y).decision_function(X)
    assert 0.005 < np.abs(F).max() <= 0.01
    assert losses.LogLoss.step_limit == 75


@pytest.mark.parametrize("loss", ["squared_error", "poisson", "log_loss", "exponential"])
@pytest.mark.parametrize("rate", [0.1, 0.7, 1.5, 1.99])
def test_a_step_that_goes_unchecked_would_have_passed_the_check(loss, rate, monkeypatch):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300, 2))
    counts = rng.poisson(np.exp(2 * X[:, 0] - 3))
    is_regression = loss in ("squared_error", "poisson")
    kind, y = (BoostedRegressor, counts) if is_regression else (BoostedClassifier, counts > 0)
    model = kind(loss=loss, learning_rate=rate, newton=True, n_estimators=30)
    scores = model.fit(X, y).train_score_
    monkeypatch.setattr(safeguards, "CURVATURE_GROWTH", {})
    assert model.fit(X, y).train_score_.tolist() == scores.tolist()
