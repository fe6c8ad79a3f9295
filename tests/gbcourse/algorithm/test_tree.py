"""The grower against a slow, obvious one, and the promises of bins, missing values and routing."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from tables import column, regression_table

from gbcourse import BoostedClassifier, BoostedRegressor, RegressionTree
from gbcourse.histograms import bin_starts, make_bins

seeded = settings(derandomize=True, max_examples=120, deadline=None, database=None)


def slow_tree(X, y, w, depth, min_leaf):
    """Training predictions from trying each cut, and each side for NaN, one at a time."""

    def error(rows):
        return np.sum(w[rows] * (y[rows] - np.average(y[rows], weights=w[rows])) ** 2)

    best, best_error = None, np.inf
    for x in X.T if depth and np.ptp(y) else []:
        for nan_left in (False, True):
            for value in np.unique(x[~np.isnan(x)]):
                left = (x <= value) | (nan_left & np.isnan(x))
                big_enough = min(left.sum(), (~left).sum()) >= min_leaf
                if big_enough and error(left) + error(~left) < best_error - 1e-9:
                    best, best_error = left, error(left) + error(~left)
    predictions = np.full(len(y), np.average(y, weights=w))
    for side in () if best is None else (best, ~best):
        predictions[side] = slow_tree(X[side], y[side], w[side], depth - 1, min_leaf)
    return predictions


@seeded
@given(
    seed=st.integers(0, 10**6),
    rows=st.integers(1, 25),
    depth=st.integers(1, 4),
    min_leaf=st.integers(1, 3),
    gaps=st.sampled_from([0, 0.3]),
    weighted=st.booleans(),
    max_bins=st.sampled_from([None, 5]),
)
def test_the_grower_finds_what_brute_force_finds(
    seed, rows, depth, min_leaf, gaps, weighted, max_bins
):
    rng = np.random.default_rng(seed)
    X = np.where(rng.random((rows, 3)) < gaps, np.nan, rng.integers(0, 5, (rows, 3)))
    y = rng.integers(0, 4, rows) / 10  # few values, so ties and pure nodes abound
    w = rng.integers(1, 4, rows) / 3 if weighted else np.ones(rows)
    tree = RegressionTree(max_depth=depth, min_samples_leaf=min_leaf, max_bins=max_bins)
    tree.fit(X, y, w if weighted else None)
    assert_allclose(tree.predict(X), slow_tree(X, y, w, depth, min_leaf), atol=1e-12)


@seeded
@given(seed=st.integers(0, 10**6), l2=st.sampled_from([0, 0.5, 20]), weighted=st.booleans())
def test_the_gain_is_the_textbook_gain(seed, l2, weighted):
    rng = np.random.default_rng(seed)
    g, h = rng.normal(1, 1, 9), rng.uniform(0.1, 2, 9) if weighted else np.ones(9)
    G_left, H_left, G, H = g.cumsum()[:-1], h.cumsum()[:-1], g.sum(), h.sum()
    textbook = G_left**2 / (H_left + l2) + (G - G_left) ** 2 / (H - H_left + l2) - G**2 / (H + l2)
    for max_bins in None, 9:
        model = BoostedRegressor(n_estimators=1, max_depth=1, init="zero", max_bins=max_bins)
        model.set_params(newton=True, l2_regularization=l2)
        for n_left, gain in enumerate(textbook, start=1):  # a column that allows only this split
            model.fit(column(*np.arange(9) >= n_left), -g / h, h if weighted else None)
            assert_allclose(model.estimators_[0, 0].gain[0], max(gain, 0), atol=1e-12)


def test_ties_go_to_the_first_feature_and_then_the_lowest_cut():
    x = np.arange(4.0)
    tree = RegressionTree(max_depth=1).fit(np.column_stack([x, -x]), [0.1, 0.7, 0.7, 0.1]).tree_
    assert (tree.feature[0], tree.threshold[0]) == (0, 0.5)


def test_a_zero_gain_is_taken_so_xor_is_learned():
    X, y = [[0, 0], [0, 1], [1, 0], [1, 1]], [0.1, 0.3, 0.3, 0.1]
    assert_allclose(RegressionTree(max_depth=2).fit(X, y).predict(X), y)


def test_a_pure_node_is_a_leaf():
    tree = RegressionTree().fit(column(*range(2000)), np.repeat([0.1, 0.7], 1000)).tree_
    assert len(tree.left) == 3


def test_a_negative_gain_is_refused():
    model = BoostedRegressor(n_estimators=1, init="zero", newton=True, l2_regularization=10)
    assert len(model.fit(column(0, 1), [10, 11]).estimators_[0, 0].left) == 1


def test_a_tree_deeper_than_pythons_recursion_limit_grows_and_predicts():
    X, y = column(*range(1500)), np.arange(1500) % 2
    assert_array_equal(RegressionTree().fit(X, y).predict(X), y)


def test_max_features_draws_only_among_features_that_can_be_cut():
    X, y = regression_table(features=3)
    X[:, 1] = 0
    stumps = [RegressionTree(max_depth=1, max_features=1, random_state=s) for s in range(20)]
    trees = [stump.fit(X, y).tree_ for stump in stumps]
    assert {(int(tree.feature[0]), len(tree.left)) for tree in trees} == {(0, 3), (2, 3)}


@pytest.mark.parametrize("settings", [{}, {"subsample": 0.6}, {"newton": True}])
def test_enough_bins_give_the_exact_model(settings):
    X, y = regression_table(levels=100)
    X[::7, 1] = np.nan
    exact, binned = (
        BoostedClassifier(n_estimators=15, max_bins=bins, random_state=0, **settings).fit(X, y > 1)
        for bins in (None, 100)
    )
    assert_allclose(binned.predict_proba(X + 0.01), exact.predict_proba(X + 0.01), atol=1e-12)


@seeded
@given(seed=st.integers(0, 10**6), max_bins=st.integers(2, 20), zeros=st.sampled_from([0, 0.7]))
def test_bins_respect_the_limit_and_never_part_equal_values(seed, max_bins, zeros):
    rng = np.random.default_rng(seed)
    x = np.sort(rng.integers(-30, 30, 200) * (rng.random(200) >= zeros)).astype(float)
    starts = bin_starts(x, max_bins)
    assert 2 <= len(starts) <= max_bins
    assert np.all(x[starts[1:]] > x[starts[1:] - 1])


def test_a_column_of_mostly_zeros_spends_its_bins_on_the_other_values():
    starts = bin_starts(np.append(np.zeros(9800), np.arange(1.0, 201)), 32)
    assert starts[1] == 9800
    assert 30 <= len(starts) <= 32


def test_255_bins_and_gaps_do_not_overflow_a_byte():
    x = np.append(np.arange(256.0), np.inf)[np.newaxis]
    assert_array_equal(make_bins(x, 256).of_row[:, 0], np.arange(257))


@pytest.mark.parametrize("max_bins", [None, 4])
@pytest.mark.parametrize(("y_of_gaps", "expected"), [(0, [0, 9, 0]), (9, [0, 9, 9])])
def test_a_split_learns_the_side_for_nan(max_bins, y_of_gaps, expected):
    X, y = column(0, 1, 2, 3, np.nan), [0, 0, 9, 9, y_of_gaps]
    tree = RegressionTree(max_depth=1, max_bins=max_bins).fit(X, y)
    assert_array_equal(tree.predict(column(0, 3, np.nan)), expected)


@pytest.mark.parametrize("max_bins", [None, 2])
def test_being_missing_can_itself_be_the_signal(max_bins):
    tree = RegressionTree(max_depth=1, max_bins=max_bins).fit(column(0, 1, 2, np.nan), [0, 0, 0, 9])
    assert_array_equal(tree.predict(column(-1e300, 1e300, np.nan)), [0, 0, 9])


@pytest.mark.parametrize(("y", "expected"), [([0, 9, 9], 9), ([0, 0, 9], 0), ([0, 0, 9, 9], 0)])
def test_nan_first_met_at_prediction_takes_the_heavier_side(y, expected):
    tree = RegressionTree().fit(column(*range(len(y))), y)
    assert tree.predict(column(np.nan)) == [expected]


def test_a_node_that_met_no_nan_takes_the_heavier_side_though_others_did():
    X = [[0, 1], [0, 2], [0, 3], [1, np.nan], [1, np.nan]]
    assert RegressionTree().fit(X, [0, 0, 1, 50, 50]).predict([[0, np.nan]]) == [0]


def test_a_column_of_nothing_but_nan_is_ignored():
    X = np.column_stack([np.full(4, np.nan), range(4)])
    assert_array_equal(RegressionTree().fit(X, [0, 0, 1, 1]).feature_importances_, [0, 1])


def test_rows_end_in_the_leaves_that_a_walk_by_hand_finds():
    X, y = regression_table()
    X[::5, 0] = np.nan
    tree = RegressionTree(max_depth=6).fit(X, y).tree_
    X[::3, 1:] = np.nan
    for row, leaf in zip(X, tree.apply(X), strict=True):
        node = 0
        while tree.left[node]:
            x = row[tree.feature[node]]
            goes_left = tree.missing_left[node] if np.isnan(x) else x <= tree.threshold[node]
            node = tree.left[node] + (not goes_left)
        assert node == leaf


@pytest.mark.parametrize("classes", [2, 3])
def test_a_rows_score_does_not_depend_on_how_many_rows_come_with_it(classes):
    X, y = regression_table(200)
    model = BoostedClassifier(n_estimators=40).fit(X, (y * 3).astype(int) % classes)
    scores = model.decision_function(X)
    assert_array_equal(model.decision_function(X[:1]), scores[:1])
    assert_array_equal(model.decision_function(np.tile(X, (200, 1)))[-200:], scores)
    assert_array_equal(list(model.staged_decision_function(X))[-1], scores)


def test_a_feature_counts_towards_max_features_if_nan_can_go_to_one_side_only():
    X = np.column_stack([[0, 0, 1, np.nan], [0, 1, 0, 1]])  # the first splits only with NaN right
    stump = RegressionTree(max_depth=1, max_features=1, min_samples_leaf=2)
    asked = {
        stump.set_params(random_state=s).fit(X, [0, 9, 1, 9]).tree_.feature[0] for s in range(9)
    }
    assert asked == {0, 1}


def test_an_ensemble_refuses_a_table_that_is_too_narrow():
    X, y = regression_table()
    with pytest.raises(ValueError, match=r"shape \(rows, 4\)"):
        BoostedRegressor(n_estimators=2).fit(X, y).ensemble_.scores(X[:, :2])


@pytest.mark.parametrize("min_leaf", [1, 4])
def test_a_deep_tree_on_enough_bins_is_the_exact_tree(min_leaf):
    X, y = regression_table(600, features=12, levels=255)
    exact, binned = (
        RegressionTree(max_bins=bins, min_samples_leaf=min_leaf).fit(X, y).tree_
        for bins in (None, 255)
    )
    assert_array_equal(binned.feature, exact.feature)
    assert_array_equal(binned.threshold, exact.threshold)
