"""An edit to a fitted tree works or raises. It is never ignored, and never crashes Python."""

import copy
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.tree import DecisionTreeRegressor
from tables import regression_table

from gbcourse import BoostedRegressor, RegressionTree
from gbcourse.ranking import LambdaRank, Queries

X, y = regression_table(100)
X[::9, 0] = np.nan


def walk(tree, row, node=0):
    while tree.left[node]:
        x = row[tree.feature[node]]
        goes_left = tree.missing_left[node] if np.isnan(x) else x <= tree.threshold[node]
        node = tree.left[node] + (not goes_left)
    return tree.value[node]


@pytest.fixture(params=["tree", "booster"])
def fitted(request):
    """A model that has predicted once, one of its trees, and its predictions by hand."""
    if request.param == "tree":
        model = RegressionTree(max_depth=2).fit(X, y)
        trees, start = [model.tree_], 0
    else:
        model = BoostedRegressor(n_estimators=3, max_depth=2, learning_rate=1).fit(X, y)
        trees, start = model.estimators_[:, 0], y.mean()
    model.predict(X)
    return model, trees[0], lambda: [start + sum(walk(t, row) for t in trees) for row in X]


@pytest.mark.parametrize(
    "edit",
    [
        "tree.value[3] = 7",
        "tree.value = list(2 * tree.value)",
        "tree.threshold[0] = 200",
        "tree.threshold = tree.threshold.astype(np.float32)",
        "tree.feature[0] = 2",
        "tree.missing_left[:] = False",
        "tree.left[1], tree.value[1] = 0, 7",
        "tree.left[0] = 0",
        "tree.left[3], tree.threshold[3] = 5, 100",  # a level deeper than it was grown
        "tree.threshold[tree.left == 0] = 0",
        "tree.feature[tree.left == 0] = 10**9",
        "tree.left = tree.left.astype(np.int8)",
    ],
)
def test_predictions_follow_an_edit(fitted, edit):
    model, tree, by_hand = fitted
    exec(edit, {"tree": tree, "np": np})
    assert_allclose(model.predict(X), by_hand())


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        ("tree.left[1] = 6", "Node 1 of .* has left=6"),
        ("tree.left[1] = 2**32 + 3", "Node 1 of .* has left=4294967299"),
        ("tree.left[2] = 1", "Node 2 of .* has left=1"),
        ("tree.left[2] = 2", "Node 2 of .* has left=2"),
        ("tree.left[0] = -1", "Node 0 of .* has left=-1"),
        ("tree.feature[0] = 4", "feature=4.*from 0 to 3"),
        ("tree.feature[0] = -1", "feature=-1.*from 0 to 3"),
        ("tree.threshold[0] = np.nan", "threshold=nan"),
        ("tree.value = tree.value[:2]", "`value` must be an array of float"),
        ("tree.value = tree.value[:, None]", "`value` must be an array of float"),
        ("tree.threshold = 0.5", "`threshold` must be an array of float"),
        ("tree.feature = tree.feature + 0.5", "`feature` must be an array of int"),
        ("tree.left = tree.left[:3]", "as many as `left` has"),
        ("tree.n_features = 9", r"shape \(rows, 9\)"),
    ],
)
def test_an_edit_that_breaks_a_tree_is_named(fitted, edit, message):
    model, tree, _ = fitted
    exec(edit, {"tree": tree, "np": np})
    with pytest.raises(ValueError, match=message):
        model.predict(X)


def test_the_depth_follows_the_nodes_and_cannot_be_set():
    tree = RegressionTree(max_depth=2).fit(X, y).tree_
    assert tree.depth == 2
    tree.left[1:3] = 0
    assert tree.depth == 1
    with pytest.raises(AttributeError, match="depth"):
        tree.depth = 5


@pytest.mark.parametrize("is_ours", [True, False])
def test_a_boosters_learner_can_be_replaced(is_ours):
    model = BoostedRegressor(n_estimators=2).fit(X, y)
    other = RegressionTree().fit(X, y).tree_ if is_ours else DecisionTreeRegressor().fit(X, y)
    model.estimators_[1, 0] = other
    assert_allclose(model.predict(X), next(model.staged_predict(X)) + 0.1 * y)


@pytest.mark.parametrize(("name", "value"), [("start", np.zeros(3)), ("rates", [0.1])])
def test_an_ensemble_whose_parts_do_not_match_is_refused(name, value):
    model = BoostedRegressor(n_estimators=2).fit(X, y)
    setattr(model.ensemble_, name, value)
    with pytest.raises(ValueError, match="needs a rate for each row and a start for each column"):
        model.predict(X)


def test_queries_refuse_scores_for_other_rows():
    grades = np.arange(50.0) % 3
    with pytest.raises(ValueError, match="The queries have 50 rows"):
        LambdaRank(Queries(grades, np.arange(50) // 5)).gradient(grades[:9], grades[:9])


def test_targets_that_overflow_are_refused_and_do_not_grow_a_tree_without_end():
    with pytest.raises(ValueError, match="y is too large"):
        RegressionTree().fit([[1], [2], [3]], [1e308, -1e308, 0], [10, 10, 10])


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda m: pickle.loads(pickle.dumps(m))])
def test_a_copy_follows_its_own_edits_and_leaves_the_original_alone(duplicate):
    model = BoostedRegressor(n_estimators=1, max_depth=2, learning_rate=1).fit(X, y)
    before, other = model.predict(X), duplicate(model)
    other.estimators_[0, 0].value[:] += 7
    assert_allclose(other.predict(X), before + 7)
    assert_allclose(model.predict(X), before)
