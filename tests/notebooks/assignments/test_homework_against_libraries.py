"""The solutions to homework 07 to 16 give the answers of independent libraries."""

import json

import lightgbm
import numpy as np
import pytest
import xgboost
from homework_kit import NUMBERED, answer, solution
from numpy.testing import assert_allclose
from sklearn import ensemble, metrics
from sklearn.inspection import partial_dependence
from sklearn.model_selection import GroupKFold
from sklearn.preprocessing import TargetEncoder
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from gbcourse import losses
from gbcourse.checks.learners import fit_tree
from gbcourse.checks.leaves import four_leaves, two_leaves

SETTINGS = {"max_depth": 2, "n_estimators": 15, "learning_rate": 0.3, "random_state": 0}


def solved(exercise):
    (name,) = (n for n, a in NUMBERED.items() if exercise in [e.name for e in a.exercises])
    return answer(name, solution(name, exercise))[exercise]


@pytest.fixture
def table():
    """Features that float32 holds exactly, a target, and new rows."""
    rng = np.random.RandomState(0)
    X, X_new = rng.randint(-64, 65, (2, 300, 3)) / 32
    return X, X[:, 0] * X[:, 1] + X[:, 0] + rng.normal(size=300), X_new


def test_leaves_are_numbered_from_zero_with_none_empty(table):
    X, y, _ = table
    assert set(two_leaves(X, y)(X)) == {0, 1}
    assert set(four_leaves(X, y)(X)) == {0, 1, 2, 3}
    assert set(four_leaves(X[:2], y[:2])(X)) == {0, 1}
    assert set(four_leaves(0 * X, y)(X)) == {0}


def test_the_booster_for_any_loss_matches_scikit_learn_under_squared_error(table):
    X, y, X_new = table
    mine = solved("boost_any_loss")(X, y, losses.SquaredError(), four_leaves, 15, 0.3)
    theirs = ensemble.GradientBoostingRegressor(**SETTINGS).fit(X, y)
    assert_allclose(mine(X_new), theirs.predict(X_new), atol=1e-6)


@pytest.mark.parametrize(
    ("name", "loss"), [("log_loss", losses.LogLoss()), ("exponential", losses.Exponential())]
)
def test_the_students_classifier_matches_scikit_learn(table, name, loss):
    X, y, X_new = table
    labels = np.where(y > 0.5, "high", "low")
    mine = solved("MyClassifier")(loss, four_leaves, 15, 0.3).fit(X, labels)
    theirs = ensemble.GradientBoostingClassifier(loss=name, **SETTINGS).fit(X, labels)
    assert_allclose(mine.decision_function(X_new), theirs.decision_function(X_new), atol=1e-8)
    assert list(mine.predict(X_new)) == list(theirs.predict(X_new))


def test_softmax_rounds_match_scikit_learn(table):
    X, y, _ = table
    classes, F, one_round = np.digitize(y, [-1, 1]), np.zeros((300, 3)), solved("softmax_round")
    for _ in range(15):
        F = one_round(X, np.eye(3)[classes], F, four_leaves, 0.3)
    theirs = ensemble.GradientBoostingClassifier(init="zero", **SETTINGS).fit(X, classes)
    assert_allclose(F, theirs.decision_function(X), atol=1e-8)


def test_out_of_bag_predictions_match_scikit_learn(table):
    X, y, _ = table

    def fit(X, y):
        return DecisionTreeRegressor(max_depth=1).fit(X, y).predict

    stump = DecisionTreeRegressor(max_depth=1)
    theirs = ensemble.BaggingRegressor(stump, 30, oob_score=True, random_state=0).fit(X, y)
    mine = solved("out_of_bag")(X, y, fit, theirs.estimators_samples_)
    assert_allclose(mine, theirs.oob_prediction_)


def test_boosted_slopes_converge_to_least_squares(table):
    X, y, _ = table
    intercept, slopes = solved("boosted_slopes")(X, y, 60, 1.0)
    assert_allclose([intercept, *slopes], np.linalg.lstsq(np.c_[np.ones(300), X], y)[0], atol=1e-6)


def test_adaboost_votes_for_three_classes_match_scikit_learn(table):
    X, y, _ = table
    classes = np.digitize(y, [-1, 1])
    stump = DecisionTreeClassifier(max_depth=1)
    theirs = ensemble.AdaBoostClassifier(stump, n_estimators=8, random_state=0).fit(X, classes)
    votes, _ = solved("adaboost_votes")(classes, [h.predict(X) for h in theirs.estimators_], 3)
    assert_allclose(votes, theirs.estimator_weights_)


def test_the_interaction_share_follows_from_scikit_learns_partial_dependence(table):
    X, y, rows = *table[:2], table[2][:8]
    model = ensemble.GradientBoostingRegressor(**SETTINGS).fit(X, y)
    values = {j: rows[:, j] for j in (0, 1)}
    a, b, joint = (
        partial_dependence(model, rows, features, custom_values=values, method="brute").average[0]
        for features in ([0], [1], [0, 1])
    )
    expected = np.var(np.diag(joint) - a - b) / np.var(np.diag(joint))
    assert solved("interaction_share")(model.predict, rows, 0, 1) == pytest.approx(expected)


def test_path_shares_match_xgboosts_approximate_contributions(table):
    X, y, _ = table
    rows = xgboost.DMatrix(X, y)
    settings = {"tree_method": "exact", "max_depth": 3, "lambda": 0, "eta": 1, "nthread": 1}
    theirs = xgboost.train(settings, rows, 1).predict(
        rows, pred_contribs=True, approx_contribs=True
    )
    tree, path_shares = fit_tree(X, y, 3), solved("path_shares")
    assert_allclose([path_shares(tree, X, row) for row in X], theirs[:, :3], atol=1e-5)


def test_tied_ndcg_matches_scikit_learn():
    rng, tied_ndcg = np.random.default_rng(0), solved("tied_ndcg")
    for k in range(1, 20):
        grades, scores = rng.integers(0, 4, (2, 20))
        expected = metrics.ndcg_score([2**grades - 1], [scores], k=k)
        assert tied_ndcg(grades, scores, k) == pytest.approx(expected)


def test_the_two_penalties_give_xgboosts_leaves_and_gain():
    exercise = NUMBERED["13_inside_xgboost_and_lightgbm"].exercise("two_penalties")
    for student in range(10):
        G, H, l2, l1 = exercise.numbers(student).values()
        rows = xgboost.DMatrix(np.array([[0.0], [1.0]]))
        settings = {"lambda": l2, "alpha": l1, "eta": 1, "base_score": 0, "nthread": 1}
        tree = xgboost.train(settings, rows, 1, obj=lambda *_, G=G, H=H: (1.0 * G, 1.0 * H))
        expected = exercise.reference(G, H, l2, l1)
        assert_allclose(tree.predict(rows), expected["leaves"], atol=1e-5)
        assert tree.get_score(importance_type="gain")["f0"] == pytest.approx(expected["gain"], 1e-5)


@pytest.mark.parametrize("max_leaves", [2, 5, 9, 30])
def test_growing_leaf_by_leaf_matches_scikit_learn(table, max_leaves):
    X, y, _ = table
    bins = np.unique(np.round(4 * X[:, 0]), return_inverse=True)[1]
    theirs = ensemble.HistGradientBoostingRegressor(
        max_iter=1,
        learning_rate=1,
        max_leaf_nodes=max_leaves,
        l2_regularization=3,
        min_samples_leaf=1,
    ).fit(bins[:, None], y)
    G, H = np.bincount(bins, y.mean() - y), np.bincount(bins)
    mine = y.mean() + solved("leaf_by_leaf")(G, H, 3, max_leaves)[bins]
    assert_allclose(mine, theirs.predict(bins[:, None]), atol=1e-5)


@pytest.mark.parametrize("least", [0.25, 0.5, 0.625, 0.75, 1.0])
def test_the_money_caught_follows_from_scikit_learns_curves(table, least):
    X, y, _ = table
    fraud, p, amount = (y > 0.5).astype(int), (X[:, 0] + 2).round(1) / 4, np.abs(X[:, 2]) + 1
    precision = metrics.precision_recall_curve(fraud, p)[0]
    share = metrics.precision_recall_curve(fraud, p, sample_weight=amount)[1]
    expected = share[precision >= least].max()
    assert solved("money_caught")(fraud, p, amount, least) == pytest.approx(expected)


def scikit_learns_codes(new, known, y, m):
    encoder = TargetEncoder(smooth=m, target_type="continuous").fit(known[:, None], y)
    return encoder.transform(new[:, None]).ravel()


def test_codes_in_time_match_scikit_learns_encoder_fitted_to_the_past(table):
    _, y, _ = table
    category, day = np.random.RandomState(1).randint([40, 10], size=(300, 2)).T
    for today in range(2, 10):
        past, now = day <= today - 2, day == today
        mine = solved("codes_in_time")(category, day, y, 2, 3.0, y[past].mean())
        assert_allclose(mine[now], scikit_learns_codes(category[now], category[past], y[past], 3.0))


def test_out_of_fold_codes_match_scikit_learns_encoder_fitted_to_the_other_folds(table):
    _, y, _ = table
    category, fold = np.random.RandomState(1).randint([150, 3], size=(300, 2)).T
    mine = solved("out_of_fold_codes")(category, y, fold, 2.0)
    for held in fold == np.arange(3)[:, None]:
        theirs = scikit_learns_codes(category[held], category[~held], y[~held], 2.0)
        assert_allclose(mine[held], theirs)


def test_balanced_folds_match_scikit_learn_when_no_sizes_tie():
    rng = np.random.RandomState(0)
    group = rng.permutation(np.repeat(np.arange(20), rng.permutation(20) + 1))
    mine = solved("balanced_folds")(group, 3)
    for k, (_, held_out) in enumerate(GroupKFold(3).split(group, groups=group)):
        assert list(np.flatnonzero(mine == k)) == list(held_out)


def test_shap_values_by_hand_match_xgboosts():
    exercise = NUMBERED["16_xgboost_and_lightgbm_at_work"].exercise("shap_by_hand")
    houses = np.array([[0.0, 0], [0, 1], [1, 0], [1, 1]])
    settings = {"lambda": 0, "eta": 1, "base_score": 0, "nthread": 1}
    compared = 0
    for student in range(20):
        leaves, covers = exercise.numbers(student).values()
        rows = xgboost.DMatrix(houses.repeat(covers, axis=0), leaves.repeat(covers))
        tree = xgboost.train(settings, rows, 1)
        if tree.get_dump()[0].startswith("0:[f0"):  # it too asks about the area first
            theirs = tree.predict(xgboost.DMatrix(houses), pred_contribs=True)[2]
            mine = exercise.reference(leaves, covers)
            assert_allclose([*mine["SHAP values"], mine["knowing nothing"]], theirs, atol=1e-5)
            compared += 1
    assert compared >= 5


def test_predictions_from_a_dump_match_xgboosts(table):
    X, y, _ = table
    X = np.where(np.random.RandomState(1).rand(300, 3) < 0.2, np.nan, X)
    X = np.column_stack([np.zeros((300, 9)), X])  # so that columns have two digits
    model = xgboost.XGBRegressor(max_depth=4, base_score=0.25, early_stopping_rounds=5, n_jobs=1)
    model.fit(X[:200], y[:200], eval_set=[(X[200:], y[200:])], verbose=False)
    trees = [json.loads(text) for text in model.get_booster().get_dump(dump_format="json")]
    assert len(trees) > model.best_iteration + 1
    mine = solved("predict_from_dump")(trees, 0.25, model.best_iteration, X)
    assert_allclose(mine, model.predict(X), atol=1e-5)


@pytest.mark.parametrize("seed", range(20))
def test_two_levels_of_rising_splits_match_xgboost(seed):
    rng, rising_split = np.random.default_rng(seed), solved("rising_split")
    G, H = rng.normal(np.linspace(3, -3, 12), 5), rng.uniform(1, 4, 12)
    root = rising_split(G, H, 2.0, -np.inf, np.inf)
    cut, middle = np.argmax(root), (root[0] + root[-1]) / 2  # XGBoost's bound between the sides
    mine = root.copy()
    if cut:
        mine[:cut] = rising_split(G[:cut], H[:cut], 2.0, -np.inf, middle)
        mine[cut:] = rising_split(G[cut:], H[cut:], 2.0, middle, np.inf)
    rows = xgboost.DMatrix(np.arange(12.0)[:, None])
    settings = {"max_depth": 2, "lambda": 2, "eta": 1, "base_score": 0, "nthread": 1}
    tree = xgboost.train(settings | {"monotone_constraints": "(1)"}, rows, 1, obj=lambda *_: (G, H))
    assert_allclose(mine, tree.predict(rows), atol=1e-5)


def test_the_weighted_objective_matches_both_libraries_scale_pos_weight(table):
    X, y, X_new = table
    y, objective = (y > 1).astype(int), solved("weighted_objective")
    own = {"objective": lambda F, _: objective(y, F, 4.0)}

    rows, new = xgboost.DMatrix(X, y), xgboost.DMatrix(X_new)
    built_in = {"objective": "binary:logistic", "scale_pos_weight": 4, "base_score": 0.5}
    theirs = xgboost.train(built_in | {"max_depth": 2, "nthread": 1}, rows, 10)
    settings = {"base_score": 0, "max_depth": 2, "nthread": 1}
    mine = xgboost.train(settings, rows, 10, obj=own["objective"])
    assert_allclose(mine.predict(new), theirs.predict(new, output_margin=True), atol=1e-5)

    settings = {"num_leaves": 4, "num_threads": 1, "verbosity": -1}
    built_in = {"objective": "binary", "scale_pos_weight": 4, "boost_from_average": False}
    theirs = lightgbm.train(settings | built_in, lightgbm.Dataset(X, y), 10)
    mine = lightgbm.train(settings | own, lightgbm.Dataset(X, y), 10)
    assert_allclose(mine.predict(X_new), theirs.predict(X_new, raw_score=True), atol=1e-5)
