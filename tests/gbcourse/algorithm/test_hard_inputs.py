"""Inputs on which tree and boosting libraries have gone wrong, with the right answers."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import DataConversionWarning
from tables import column, regression_table

from gbcourse import BoostedClassifier, BoostedRegressor, RegressionTree, losses

pytestmark = pytest.mark.filterwarnings("error")

D_X, D_Y = column(0, 1, 2, 3), np.array([0.0, 0, 1, 1])
ONE_STUMP = {"n_estimators": 1, "learning_rate": 1.0, "max_depth": 1}


@pytest.fixture(
    params=[
        lambda: RegressionTree(max_depth=1),
        lambda: BoostedRegressor(**ONE_STUMP),
        lambda: BoostedRegressor(**ONE_STUMP, init="zero"),
        lambda: BoostedRegressor(**ONE_STUMP, max_bins=255),
        lambda: BoostedRegressor(**ONE_STUMP, newton=True),
    ],
    ids=["tree", "booster", "from zero", "binned", "newton"],
)
def stump(request):
    return request.param()


def cut(model):
    return (model.tree_ if hasattr(model, "tree_") else model.estimators_[0, 0]).threshold[0]


@pytest.mark.parametrize(
    "x",
    [
        (1 + 2.0**-52, 1 + 2.0**-51),
        (1e308, 1.7e308),
        (-1.7e308, 1.7e308),
        (2.0**24, 2.0**24 + 1),
        (1e-9, 3e-9),
        (5e-324, 1e-323),
    ],
)
def test_any_two_different_values_can_be_parted(stump, x):
    stump.fit(column(*x), [0, 1])
    assert x[0] <= cut(stump) < x[1]
    assert_array_equal(stump.predict(column(*x)), [0, 1])


@pytest.mark.parametrize("y", [D_Y * 1e-12, D_Y * 1e-200, D_Y * 1e150, D_Y + 1e9, D_Y + 1e12])
def test_the_scale_and_offset_of_y_do_not_move_the_cut(stump, y):
    assert cut(stump.fit(D_X, y)) == 1.5
    assert_allclose(stump.predict(D_X), y, rtol=1e-14)


def test_a_huge_offset_in_one_branch_does_not_blur_the_cuts_below():
    X, y = regression_table(features=1)
    X_both = np.column_stack([np.repeat([0, 1], len(X)), np.tile(X[:, 0], 2)])
    both = RegressionTree(max_depth=3).fit(X_both, np.concatenate([y, y + 1e9]))
    alone = RegressionTree(max_depth=2).fit(X, y).predict(X)
    assert_allclose(both.predict(X_both)[len(X) :] - 1e9, alone, atol=1e-5)


def test_with_nothing_to_split_on_the_mean_is_predicted(stump):
    stump.fit(column(5, 5, 5), [1, 2, 6])
    assert_allclose(stump.predict(column(0, 5)), [3, 3])
    assert_array_equal(stump.feature_importances_, [0])


def test_one_row_is_enough(stump):
    assert_array_equal(stump.fit([[1.0]], [7.0]).predict([[0.0], [2.0]]), [7, 7])


def test_a_row_of_zero_weight_is_absent(stump):
    assert cut(stump.fit(column(0, 1, 10), [0, 99, 1], sample_weight=[1, 0, 1])) == 5


@pytest.mark.parametrize("scale", [1e-30, 1e30])
def test_the_scale_of_the_weights_does_not_matter(stump, scale):
    stump.fit(D_X, D_Y, sample_weight=np.full(4, scale))
    assert_allclose(stump.predict(D_X), D_Y, atol=1e-12)


def test_a_column_shaped_y_gives_the_same_model(stump):
    with pytest.warns(DataConversionWarning):
        stump.fit(D_X, D_Y[:, np.newaxis])
    assert_array_equal(stump.predict(D_X), D_Y, strict=True)


def test_reordered_columns_are_refused(stump):
    table = pd.DataFrame({"a": [0, 1, 2, 3], "b": [5, 5, 6, 5]})
    with pytest.raises(ValueError, match="same order"):
        stump.fit(table, D_Y).predict(table[["b", "a"]])


@pytest.mark.parametrize("rows", [60, 1500])
@pytest.mark.parametrize(
    "settings",
    [{}, {"max_features": 2}, {"loss": "huber"}, {"n_iter_no_change": 2}, {"max_bins": 8}],
)
def test_a_warm_start_equals_one_fit(rows, settings):
    X, y = regression_table(rows)
    settings = {"subsample": 0.5, "random_state": 0, **settings}
    in_two = BoostedRegressor(n_estimators=3, warm_start=True, **settings).fit(X, y)
    in_two.set_params(n_estimators=5).fit(X, y)
    at_once = BoostedRegressor(n_estimators=5, **settings).fit(X, y)
    assert_array_equal(in_two.predict(X), at_once.predict(X))
    assert_array_equal(in_two.train_score_, at_once.train_score_)


def test_settings_changed_after_fit_do_not_reach_the_model():
    X, y = regression_table()
    loss = losses.Quantile(0.3)
    model = BoostedRegressor(n_estimators=5, loss=loss).fit(X, y)
    before = model.predict(X)
    loss.alpha = 0.9
    model.set_params(learning_rate=5.0, loss="poisson", init="zero", n_estimators=1)
    assert_array_equal(model.predict(X), before)
    assert model.loss_.alpha == 0.3


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("loss", ["absolute_error", "huber"])
def test_zero_residuals_do_not_stall_a_robust_loss(sign, loss):
    X, y = column(0, 1, 2, 3, 4), sign * np.array([0, 0, 0, 10, 10])
    assert_allclose(BoostedRegressor(loss=loss).fit(X, y).predict(X), y, atol=1e-3)


def test_huber_learns_when_nearly_every_residual_is_zero():
    X, y = column(*range(40)), np.append(np.zeros(38), [10, 10])
    assert_allclose(BoostedRegressor(loss="huber").fit(X, y).predict(X), y, atol=0.01)


def test_a_high_quantile_charges_more_for_guessing_low():
    assert_allclose(losses.Quantile(0.9).value(np.array([-2.0, 2.0]), np.zeros(2)), [0.2, 1.8])


@pytest.mark.parametrize("settings", [{}, {"newton": True}, {"loss": "exponential"}])
def test_saturated_probabilities_stay_finite(settings):
    X = column(0, 0, 0, 1)
    model = BoostedClassifier(learning_rate=10, n_estimators=20, max_depth=1, **settings)
    assert np.isfinite(model.fit(X, [0, 0, 1, 1]).decision_function(X)).all()
    assert_allclose(model.predict_proba(X).sum(axis=1), 1)


@pytest.mark.parametrize("seed", range(10))
def test_the_validation_split_leaves_every_class_in_training(seed):
    X = column(*range(10))
    model = BoostedClassifier(n_iter_no_change=3, random_state=seed).fit(X, [0] * 9 + [1])
    assert_allclose(model.ensemble_.start, np.log(1 / 8))


def test_text_labels_behave_as_numbers_do():
    X, y = np.tile(D_X, (10, 1)), np.tile([0, 0, 1, 1], 10)
    words = np.array(["no", "yes"])[y]
    with_words = BoostedClassifier(n_iter_no_change=3, random_state=0).fit(X, words)
    with_numbers = BoostedClassifier(n_iter_no_change=3, random_state=0).fit(X, y)
    assert_array_equal(with_words.predict_proba(X), with_numbers.predict_proba(X))
    assert_array_equal(with_words.predict(X), words)


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        (column(0, np.inf), [0, 1], "X contains infinity"),
        (column(0, 1), [0, -np.inf], "y contains infinity"),
        (column(0, 1), [0, np.nan], "y contains NaN"),
        (column(0, 1), [0, None], "y contains NaN"),
    ],
)
def test_values_that_are_not_finite_are_refused_by_name(stump, X, y, message):
    with pytest.raises(ValueError, match=message):
        stump.fit(X, y)


def test_divergence_names_the_learning_rate():
    with pytest.raises(ValueError, match="learning_rate"):
        BoostedRegressor(learning_rate=3, n_estimators=2000, max_depth=1).fit(D_X, D_Y)
