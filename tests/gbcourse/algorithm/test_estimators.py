"""The estimators as scikit-learn citizens: checks, tools, stopping, weak learners and errors."""

import datetime
import doctest
import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import config_context
from sklearn.base import clone
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.inspection import partial_dependence, permutation_importance
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import log_loss, mean_squared_error
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeRegressor, ExtraTreeRegressor
from sklearn.utils.estimator_checks import check_estimator
from tables import class_table, regression_table

from gbcourse import BoostedClassifier, BoostedRanker, BoostedRegressor, RegressionTree, losses
from gbcourse.estimators import regressor
from gbcourse.stopping import hold_out_rows

X, y = regression_table(150)
X_val, y_val = regression_table(150, seed=1)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize(
    "estimator",
    [
        RegressionTree(),
        BoostedRegressor(),
        BoostedClassifier(),
        BoostedRegressor(n_estimators=20, newton=True, l2_regularization=1.0),
        BoostedClassifier(n_estimators=20, loss="exponential"),
    ],
    ids=repr,
)
def test_check_estimator_passes(estimator):
    results = check_estimator(estimator, on_fail=None)
    assert len(results) > 40
    assert {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"} == {}


def test_the_docstring_example_is_true():
    assert doctest.testmod(regressor) == (0, 2)


def test_a_search_over_a_pipeline_on_a_dataframe_chooses_as_it_does_for_scikit_learn():
    table = pd.DataFrame(X, columns=list("abcd"))
    scores = []
    for kind in BoostedRegressor, GradientBoostingRegressor:
        pipeline = make_pipeline(StandardScaler(), kind(max_depth=1, min_samples_leaf=5))
        grid = {f"{kind.__name__.lower()}__n_estimators": [2, 30]}
        scores.append(GridSearchCV(pipeline, grid, cv=3).fit(table, y).cv_results_)
    assert_allclose(scores[0]["mean_test_score"], scores[1]["mean_test_score"])


def test_a_pickled_model_predicts_the_same_and_holds_no_training_rows():
    big_X, big_y = regression_table(20_000)
    model = BoostedRegressor(n_estimators=3, loss="huber").fit(big_X, big_y)
    stored = pickle.dumps(model)
    assert_array_equal(pickle.loads(stored).predict(X), model.predict(X))
    assert len(stored) < 10_000


def test_scikit_learns_inspection_tools_give_what_they_give_for_its_own_booster():
    settings = {"n_estimators": 20, "max_depth": 1}
    models = [kind(**settings).fit(X, y) for kind in (BoostedRegressor, GradientBoostingRegressor)]
    curves = [partial_dependence(m, X, [0], method="brute")["average"] for m in models]
    assert_allclose(*curves)
    assert_allclose(*(permutation_importance(m, X, y, random_state=0).importances for m in models))


@pytest.mark.parametrize("patience", [1, 3, 10])
@pytest.mark.parametrize("limit", [12, 300])
def test_early_stopping_halts_patience_after_the_best_round_and_keeps_it(patience, limit):
    settings = {"n_estimators": limit, "learning_rate": 0.5}
    stages = list(BoostedRegressor(**settings).fit(X, y).staged_predict(X_val))
    errors = [mean_squared_error(y_val, stage) for stage in stages]
    tried = next((m for m in range(1, limit) if np.argmin(errors[:m]) + 1 + patience == m), limit)
    best = np.argmin(errors[:tried]) + 1

    model = BoostedRegressor(**settings, n_iter_no_change=patience, tol=0)
    model.fit(X, y, X_val=X_val, y_val=y_val)
    assert best < tried
    assert model.n_estimators_ == len(model.estimators_) == best
    assert_allclose(model.validation_score_, errors[:tried])
    assert_array_equal(model.predict(X_val), stages[best - 1])


def test_gains_under_tol_use_up_patience_but_the_best_round_is_still_kept():
    model = BoostedRegressor(n_iter_no_change=3, tol=100).fit(X, y, X_val=X_val, y_val=y_val)
    assert len(model.validation_score_) == model.n_estimators_ == 4


def test_validation_rows_without_patience_are_scored_but_decide_nothing():
    model = BoostedRegressor(learning_rate=1, n_estimators=40).fit(X, y, X_val=X_val, y_val=y_val)
    assert model.validation_score_.argmin() < 39
    assert model.n_estimators_ == len(model.validation_score_) == 40


def test_loss_threshold_stops_at_the_first_round_under_it_even_when_warm_started():
    model = BoostedRegressor(loss_threshold=0.2, warm_start=True).fit(X, y)
    assert model.train_score_[-1] < 0.2 <= model.train_score_[-2]
    assert model.n_estimators_ == clone(model).fit(X, y).fit(X, y).n_estimators_


def test_the_validation_split_is_stratified():
    labels = np.repeat(["a", "b", "c"], [100, 30, 1])
    held_out = labels[hold_out_rows(labels, 0.2, seed=0)]
    assert [np.sum(held_out == label) for label in "abc"] == [20, 6, 0]


def test_a_warm_start_on_rows_changed_in_place_boosts_their_own_residuals():
    rows = X.copy()
    model = BoostedRegressor(n_estimators=3, warm_start=True).fit(rows, y)
    rows[:] = rows[::-1].copy()
    so_far = model.predict(rows)
    fourth = RegressionTree(max_depth=3).fit(rows, y - so_far).predict(rows)
    model.set_params(n_estimators=4).fit(rows, y)
    assert_allclose(model.predict(rows), so_far + 0.1 * fourth)


def test_a_warm_start_after_early_stopping_carries_on_from_the_round_kept():
    settings = {"learning_rate": 1.0, "n_iter_no_change": 3, "warm_start": True}
    model = BoostedRegressor(**settings).fit(X[::2], y[::2], X_val=X[1::2], y_val=y[1::2])
    assert model.n_estimators_ < len(model.train_score_)
    rounds = model.n_estimators_ + 2
    model.set_params(n_iter_no_change=None, n_estimators=rounds).fit(X[::2], y[::2])
    at_once = BoostedRegressor(learning_rate=1.0, n_estimators=rounds).fit(X[::2], y[::2])
    assert_array_equal(model.predict(X), at_once.predict(X))


def test_a_warm_start_at_a_new_rate_leaves_the_old_rounds_alone():
    model = BoostedRegressor(n_estimators=3, warm_start=True).fit(X, y)
    before = model.predict(X)
    model.set_params(n_estimators=4, learning_rate=0.7).fit(X, y)
    assert_allclose(model.predict(X), before + 0.7 * model.estimators_[3, 0].predict(X))


def test_a_failed_fit_leaves_the_model_as_it_was():
    model = BoostedRegressor(n_estimators=3).fit(X, y)
    before = model.predict(X)
    with pytest.raises(ValueError, match="learning_rate"):
        model.set_params(learning_rate=1e200).fit(X[:, :2], y)
    assert_array_equal(model.predict(X), before)


def test_a_subsampled_tree_sees_its_share_of_rows_and_all_rows_are_updated():
    model = BoostedRegressor(n_estimators=5, subsample=0.4, random_state=0).fit(X, y)
    assert {tree.weight.sum() for tree in model.estimators_.ravel()} == {60}
    assert model.train_score_[-1] == pytest.approx(mean_squared_error(y, model.predict(X)))


@pytest.mark.parametrize("labels", [[False, True], [-3, 7, 9], ["b", "a", "c"], [2.0, 1.0]])
def test_labels_of_any_type_come_back_as_they_went_in(labels):
    X, codes = class_table(90, len(labels))
    target = pd.Series(np.array(labels)[codes], dtype="category")
    model = BoostedClassifier(n_estimators=30, learning_rate=0.5).fit(X, target)
    assert model.predict(X).tolist() == target.tolist()
    assert model.train_score_[-1] == pytest.approx(log_loss(target, model.predict_proba(X)))
    assert_array_equal(list(model.staged_predict(X))[-1], model.predict(X))
    assert_array_equal(list(model.staged_predict_proba(X))[-1], model.predict_proba(X))


def test_boosted_linear_regression_converges_to_least_squares():
    weight = np.linspace(0.5, 2, len(y))
    model = BoostedRegressor(weak_learner=LinearRegression(), n_estimators=60, learning_rate=0.4)
    expected = LinearRegression().fit(X, y, weight).predict(X_val)
    assert_allclose(model.fit(X, y, weight).predict(X_val), expected, atol=1e-9)


@pytest.mark.parametrize("classes", [2, 3])
def test_boosted_lines_on_log_loss_converge_to_logistic_regression(classes):
    X, labels = class_table(150, classes)
    X = StandardScaler().fit_transform(X)
    model = BoostedClassifier(weak_learner=LinearRegression(), n_estimators=60, learning_rate=0.9)
    expected = LogisticRegression(C=1e12, tol=1e-10).fit(X, labels).predict_proba(X)
    assert_allclose(model.fit(X, labels).predict_proba(X), expected, atol=1e-4)


def test_scikit_learns_tree_as_weak_learner_gives_the_built_in_model():
    model = BoostedRegressor(weak_learner=DecisionTreeRegressor(max_depth=1), n_estimators=10)
    built_in = BoostedRegressor(max_depth=1, n_estimators=10)
    assert_allclose(model.fit(X, y).predict(X_val), built_in.fit(X, y).predict(X_val))


def test_random_state_reaches_an_unseeded_weak_learner():
    learner = make_pipeline(StandardScaler(), ExtraTreeRegressor(max_depth=2))
    model = BoostedRegressor(weak_learner=learner, n_estimators=3, random_state=0, subsample=0.8)
    assert_array_equal(clone(model).fit(X, y).predict(X), clone(model).fit(X, y).predict(X))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"n_estimators": 0}, "n_estimators must be a whole number, 1 or more. Got 0"),
        ({"n_estimators": 10.0}, "n_estimators must be a whole number.*Got 10.0"),
        ({"learning_rate": "0.1"}, "learning_rate must be a number.*Got '0.1'"),
        ({"learning_rate": np.nan}, "learning_rate must be a number.*Got nan"),
        ({"max_depth": True}, "max_depth must be a whole number, 1 or more, or None. Got True"),
        ({"min_samples_split": 1}, "min_samples_split must be a whole number, 2 or more"),
        ({"max_features": "auto"}, "max_features.*'sqrt'.*Got 'auto'"),
        ({"subsample": 0}, "subsample must be a fraction"),
        ({"init": "mean"}, "init must be None, or 'zero'. Got 'mean'"),
        ({"max_bins": 1}, "max_bins must be a whole number, 2 or more"),
        ({"loss": "ls"}, "loss must be one of 'squared_error'.*Got 'ls'"),
        ({"loss": "poisson"}, "Poisson loss needs y of 0 or more"),
        ({"loss": "huber", "newton": True}, "newton=True needs a loss with a hessian"),
        ({"l2_regularization": 1}, "needs newton=True"),
        ({"weak_learner": LogisticRegression()}, "LogisticRegression is a classifier"),
        ({"weak_learner": LinearRegression}, "with its brackets"),
        ({"weak_learner": LinearRegression(), "max_depth": 1}, "max_depth=1 shapes the built-in"),
        ({"weak_learner": LinearRegression(), "newton": True}, "newton=True shapes the built-in"),
    ],
)
def test_a_wrong_setting_is_named_with_what_is_allowed(settings, message):
    with pytest.raises(ValueError, match=message):
        BoostedRegressor(**settings).fit(X, y)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"X": X[:, 0]}, "Expected 2D array"),
        ({"y": y[:-1]}, "X has 150 rows and y has 149"),
        ({"y": ["tall"] * 150}, "y must hold numbers"),
        ({"sample_weight": [1, 2]}, r"sample_weight must have shape \(150,\). Got \(2,\)"),
        ({"sample_weight": -np.ones(150)}, "sample_weight must be 0 or more"),
        ({"X_val": X}, "X_val and y_val must be given together"),
        ({"X_val": X[:, :2], "y_val": y}, "X_val.*2 features.*expecting 4"),
    ],
)
def test_a_wrong_argument_is_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        BoostedRegressor().fit(**{"X": X, "y": y, **arguments})


def test_what_cannot_work_together_is_refused():
    X, three = class_table(60, 3)
    with pytest.raises(ValueError, match="3 classes. Use loss='log_loss'"):
        BoostedClassifier(loss="exponential").fit(X, three)
    with pytest.raises(ValueError, match="y_val has the label 5"):
        BoostedClassifier().fit(X, three, X_val=X[:1], y_val=[5])
    with pytest.raises(ValueError, match="KNeighborsRegressor does not take it"):
        BoostedRegressor(weak_learner=KNeighborsRegressor()).fit(X, three, np.ones(60))
    warm = BoostedRegressor(n_estimators=3, warm_start=True).fit(X, three)
    with pytest.raises(ValueError, match="at least the 3 rounds"):
        warm.set_params(n_estimators=2).fit(X, three)
    with pytest.raises(ValueError, match="cannot change the loss"):
        warm.set_params(n_estimators=4, loss="huber").fit(X, three)


class Pinball:
    def __init__(self, level):
        self.level = level

    def value(self, y, F):
        return np.maximum(self.level * (y - F), (self.level - 1) * (y - F))

    def gradient(self, y, F):
        return (y < F) - self.level


class Brier:
    def __init__(self, prediction):
        self.prediction = prediction

    def value(self, y, F):
        return (y - F) ** 2

    def gradient(self, y, F):
        return 2 * (F - y)


def test_a_warm_start_uses_the_loss_object_that_it_is_given():
    model = BoostedRegressor(loss=Pinball(0.1), n_estimators=2, max_depth=1, warm_start=True)
    model.fit(X, y).set_params(loss=Pinball(0.9), n_estimators=12, learning_rate=1.0).fit(X, y)
    assert np.mean(y < model.predict(X)) == pytest.approx(0.9, abs=0.05)


def test_loss_threshold_judges_a_warm_start_by_its_new_rows():
    model = BoostedRegressor(loss_threshold=0.2, warm_start=True, n_estimators=500).fit(X, y)
    assert mean_squared_error(-y, model.fit(X, -y).predict(X)) < 0.2


def test_a_warm_start_never_validates_on_rows_that_it_has_fitted():
    model = BoostedRegressor(n_estimators=5, warm_start=True).fit(X, y)
    with pytest.raises(ValueError, match="cannot hold out rows that earlier rounds"):
        model.set_params(n_estimators=9, n_iter_no_change=2).fit(X, y)


def test_a_pickle_holds_no_training_scores_or_caches_and_can_be_warm_started():
    model = BoostedRegressor(n_estimators=3, warm_start=True).fit(X, y)
    saved = pickle.dumps(model)
    assert model.predict(X).tobytes() not in saved
    assert len(pickle.dumps(model)) == len(saved)
    resumed = pickle.loads(saved).set_params(n_estimators=5).fit(X, y)
    assert_array_equal(resumed.predict(X), BoostedRegressor(n_estimators=5).fit(X, y).predict(X))


def test_a_weak_learner_that_keeps_its_rows_keeps_a_copy():
    rows = X.copy()
    learner = KNeighborsRegressor(algorithm="brute")
    model = BoostedRegressor(weak_learner=learner, n_estimators=2).fit(rows, y)
    before = model.predict(X)
    rows[:] = 0
    assert_array_equal(model.predict(X), before)


def test_a_weak_learner_cannot_overwrite_the_training_rows():
    learners = LinearRegression(copy_X=False), LinearRegression()
    fits = (BoostedRegressor(weak_learner=h, n_estimators=3).fit(X, y) for h in learners)
    assert_allclose(*(fit.predict(X) for fit in fits))


def test_labels_follow_the_probabilities_of_a_loss_of_ones_own():
    model = BoostedClassifier(loss=Brier(lambda F: F.clip(0, 1)), n_estimators=5).fit(X, y > 1)
    assert_array_equal(model.predict(X), model.decision_function(X) > 0.5)
    model.set_params(loss=Brier(lambda F: F + 1)).fit(X, y > 1)
    with pytest.raises(ValueError, match="must give probabilities"):
        model.predict(X)


@pytest.mark.parametrize("newton", [False, True])
def test_a_rare_class_does_not_blow_up_under_subsampling(newton):
    rng = np.random.default_rng(4)
    rows = rng.normal(size=(4000, 5))
    is_rare = rng.random(4000) < 1 / (1 + np.exp(5 - rows[:, 0]))
    model = BoostedClassifier(subsample=0.5, newton=newton, random_state=0).fit(rows, is_rare)
    assert model.train_score_[-1] < model.train_score_[0]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((pd.DataFrame({"a": [1, 2], "town": ["x", "y"]}), [0, 1]), "'town' of X holds text"),
        ((pd.DataFrame({"when": pd.to_datetime([0, None])}), [0, 1]), "'when' of X holds dates"),
        (([[0], [1], [2]], ["a", np.nan, "b"]), "y contains NaN"),
        (([[0], [1], [2]], pd.Series(["a", None, "b"], dtype="string")), "y contains NaN"),
        (([[0], [1]], [0, 1], "balanced"), "sample_weight must hold a number"),
        (([[0], [1]], [0, 1], [1e-160, 1e-160]), "largest sample_weight must be between"),
    ],
)
def test_a_table_that_is_not_ready_is_refused_with_the_place_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        BoostedClassifier().fit(*arguments)


def test_early_stopping_does_not_depend_on_the_units_of_y():
    X, y = regression_table(600)
    model = BoostedRegressor(n_estimators=500, n_iter_no_change=10, random_state=0)
    rounds = {clone(model).fit(X, y * scale).n_estimators_ for scale in (1e-4, 1, 1e4)}
    assert len(rounds) == 1
    assert rounds.pop() > 11


@pytest.mark.parametrize("rows", [slice(140), slice(None, None, -1)])
def test_a_warm_start_with_early_stopping_refuses_other_rows(rows):
    model = BoostedRegressor(n_estimators=5, n_iter_no_change=9, warm_start=True).fit(X, y)
    with pytest.raises(ValueError, match="cannot hold out rows that earlier rounds"):
        model.set_params(n_estimators=9).fit(X[rows], y[rows])


def test_held_out_rows_keep_their_weights():
    weight = np.linspace(0.1, 5, len(y))
    model = BoostedRegressor(n_estimators=1, n_iter_no_change=1, random_state=0).fit(X, y, weight)
    out = hold_out_rows(np.zeros(len(y)), 0.1, seed=0)
    expected = mean_squared_error(y[out], model.predict(X[out]), sample_weight=weight[out])
    assert model.validation_score_[0] == pytest.approx(expected)


def test_each_round_draws_other_rows():
    model = BoostedRegressor(n_estimators=5, learning_rate=0, subsample=0.5, random_state=0)
    assert len({tuple(tree.value) for tree in model.fit(X, y).estimators_[:, 0]}) == 5


def test_each_tree_draws_other_features():
    model = BoostedClassifier(n_estimators=8, max_depth=1, max_features=1, random_state=0)
    asked = np.vectorize(lambda tree: tree.feature[0])(model.fit(*class_table(90, 3)).estimators_)
    assert np.ptp(asked, axis=0).all()  # from round to round
    assert np.ptp(asked, axis=1).any()  # and from class to class


@pytest.mark.parametrize(("word", "count"), [("sqrt", 10), ("log2", 6), (0.25, 25)])
def test_max_features_as_a_word_or_share_is_that_many(word, count):
    wide = regression_table(50, features=100)
    model = BoostedRegressor(n_estimators=5, random_state=0)
    fits = (clone(model).set_params(max_features=s).fit(*wide) for s in (word, count))
    assert_array_equal(*(fit.predict(wide[0]) for fit in fits))


def test_masked_entries_are_missing_values():
    values = np.ma.masked_equal([1, 2, 3, -9999], -9999)
    rows = [[1], [2], [3], [4]]
    with pytest.raises(ValueError, match="y contains NaN or another missing value"):
        BoostedRegressor().fit(rows, values)
    with pytest.raises(ValueError, match="sample_weight must hold a number"):
        BoostedRegressor().fit(rows, [1, 2, 3, 4], values)
    tree = RegressionTree().fit(values[:, np.newaxis], [0, 0, 0, 9])
    assert tree.predict([[np.nan], [-9999]]).tolist() == [9, 0]


@pytest.mark.parametrize("gap", [pd.NA, None, np.nan])
@pytest.mark.parametrize("container", [pd.DataFrame, np.array])
def test_any_mark_of_a_missing_value_among_objects_is_one(gap, container):
    table = container([[1], [2], [3], [gap]], dtype=object)
    tree = RegressionTree().fit(table, [0, 0, 0, 9])
    assert tree.predict(np.array([[np.nan], [99]])).tolist() == [9, 0]


@pytest.mark.parametrize("value", [datetime.date(2027, 1, 2), pd.Period("2027"), [1], b"x"])
def test_a_column_of_other_objects_is_named(value):
    with pytest.raises(ValueError, match="Column 'odd' of X"):
        BoostedRegressor().fit(pd.DataFrame({"a": [1, 2], "odd": [value, value]}), [0, 1])


@pytest.mark.parametrize("labels", [[0, 1], [False, True], ["no", "yes"]])
def test_labels_stored_as_objects_can_be_scored(labels):
    target = pd.Series(labels * 5, dtype=object)
    rows = np.arange(10)[:, np.newaxis] % 2
    assert BoostedClassifier().fit(rows, target).score(rows, target) == 1


def test_the_multiclass_loss_can_be_given_as_an_object():
    X, three = class_table(60, 3)
    given = BoostedClassifier(loss=losses.MulticlassLogLoss(3), n_estimators=3).fit(X, three)
    named = BoostedClassifier(n_estimators=3).fit(X, three)
    assert_array_equal(given.predict_proba(X), named.predict_proba(X))
    with pytest.raises(ValueError, match="y has 2 classes, which does not suit"):
        given.fit(X, three > 0)


def test_a_subclass_with_its_own_init_can_have_a_weak_learner():
    class Lines(BoostedRegressor):
        def __init__(self, n_estimators=2):
            super().__init__(n_estimators=n_estimators, weak_learner=LinearRegression())

    same = BoostedRegressor(n_estimators=2, weak_learner=LinearRegression())
    assert_array_equal(Lines().fit(X, y).predict(X), same.fit(X, y).predict(X))


def test_a_pipeline_can_transform_the_validation_rows():
    model = BoostedRegressor(n_estimators=3)
    with config_context(enable_metadata_routing=True):
        model.set_fit_request(X_val=True, y_val=True)
        pipeline = make_pipeline(StandardScaler(), model, transform_input=["X_val"])
        pipeline.fit(X, y, X_val=X_val, y_val=y_val)
    error = mean_squared_error(y_val, pipeline.predict(X_val))
    assert pipeline[-1].validation_score_[-1] == pytest.approx(error)


DAYS = np.arange(4).astype("datetime64[D]")[:, np.newaxis]


@pytest.mark.parametrize(
    "table",
    [
        DAYS,
        DAYS.astype("datetime64[ns]"),
        DAYS - DAYS[0],
        DAYS.tolist(),
        list(DAYS),
        [[day, 1.5] for day in DAYS[:, 0]],
        [[span, 1] for span in DAYS[:, 0] - DAYS[0]],
        np.ma.masked_array(DAYS, [0, 0, 0, 1]),
        pd.DataFrame({"when": pd.Series(list(DAYS[:, 0] - DAYS[0]), dtype=object)}),
    ],
)
def test_times_are_refused_in_any_container_since_their_unit_would_be_lost(table):
    with pytest.raises(ValueError, match="X holds dates or times"):
        BoostedRegressor().fit(table, range(4))
    with pytest.raises(ValueError, match="X holds dates or times"):
        RegressionTree().fit(np.ones(np.shape(table)), range(4)).predict(table)


def test_times_are_refused_as_targets_and_weights_and_by_a_bare_tree():
    rows, spans = np.eye(4)[:, :1], DAYS[:, 0] - DAYS[0]
    with pytest.raises(ValueError, match="y holds dates or times"):
        BoostedRegressor().fit(rows, spans)
    with pytest.raises(ValueError, match="sample_weight holds dates or times"):
        BoostedRegressor().fit(rows, range(4), spans)
    with pytest.raises(ValueError, match="real numbers. Got datetime64"):
        RegressionTree().fit(rows, range(4)).tree_.predict(DAYS)


@pytest.mark.parametrize("container", [list, np.array, pd.DataFrame])
def test_complex_numbers_are_refused(container):
    with pytest.raises(ValueError, match="X must hold real numbers"):
        BoostedRegressor().fit(container([[1j], [None]]), [0, 1])


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (["a", "a", np.nan, np.nan], "missing"),
        (("a", "a", None, "b"), "missing"),
        ([b"a", b"a", np.nan, b"b"], "missing"),
        (["1", "1", 1, 1], "mixes text and numbers|labels of one type"),
    ],
)
def test_a_gap_or_a_number_among_text_labels_does_not_become_text(labels, message):
    with pytest.raises(ValueError, match=message):
        BoostedRanker().fit(np.eye(4), [0, 1, 0, 1], qid=labels)
    with pytest.raises(ValueError, match=message):
        BoostedClassifier().fit(np.eye(4), labels)
