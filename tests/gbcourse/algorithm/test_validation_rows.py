"""Validation rows are weighted and transformed as the training rows are, or the fit says so."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn import config_context
from sklearn.decomposition import PCA
from sklearn.impute import SimpleImputer
from sklearn.metrics import log_loss, mean_squared_error
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, OrdinalEncoder, StandardScaler
from tables import class_table, regression_table

from gbcourse import BoostedClassifier, BoostedRegressor

X, y = regression_table(150)
X_val, y_val = regression_table(60, seed=1)
WEIGHT, WEIGHT_VAL = np.linspace(0.1, 5, 150), np.linspace(0, 5, 60)


def test_early_stopping_keeps_the_round_with_the_lowest_weighted_loss():
    (X, y), (X_val, y_val) = class_table(300), class_table(300, seed=1)
    model = BoostedClassifier(n_estimators=40).fit(X, y, 1 + 18 * y)
    curve = [
        log_loss(y_val, p, sample_weight=1 + 18 * y_val) for p in model.staged_predict_proba(X_val)
    ]
    model.set_params(n_iter_no_change=40)
    model.fit(X, y, 1 + 18 * y, X_val=X_val, y_val=y_val, sample_weight_val=1 + 18 * y_val)
    assert_allclose(model.validation_score_, curve)
    assert model.n_estimators_ == np.argmin(curve) + 1 < 40


@pytest.mark.parametrize(("weight", "weight_val"), [(WEIGHT, 1), (3, None), (WEIGHT > 1, None)])
def test_validation_rows_count_equally_on_request_or_if_training_rows_do(weight, weight_val):
    model = BoostedRegressor(n_estimators=2)
    model.fit(X, y, weight, X_val=X_val, y_val=y_val, sample_weight_val=weight_val)
    assert_allclose(model.validation_score_[-1], mean_squared_error(y_val, model.predict(X_val)))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"sample_weight": WEIGHT}, "or sample_weight_val=1 to count those rows equally"),
        ({"sample_weight_val": WEIGHT}, r"sample_weight_val must have shape \(60,\)"),
        ({"sample_weight_val": -WEIGHT_VAL}, "sample_weight_val must be 0 or more"),
        ({"sample_weight_val": 1, "X_val": None, "y_val": None}, "without X_val and y_val"),
    ],
)
def test_missing_or_wrong_validation_weights_are_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        BoostedRegressor().fit(X, y, **{"X_val": X_val, "y_val": y_val, **arguments})


def test_a_pipeline_routes_the_validation_weights():
    given = {"X_val": X_val, "y_val": y_val, "sample_weight_val": WEIGHT_VAL}
    with config_context(enable_metadata_routing=True):
        model = BoostedRegressor(n_estimators=2).set_fit_request(**dict.fromkeys(given, True))
        pipeline = make_pipeline(StandardScaler(), model, transform_input=["X_val"])
        pipeline.fit(X, y, **given)
    error = mean_squared_error(y_val, pipeline.predict(X_val), sample_weight=WEIGHT_VAL)
    assert model.validation_score_[-1] == pytest.approx(error)


def fit_in_pipeline(step, X, X_val):
    pipeline = make_pipeline(step, BoostedRegressor(n_estimators=2))
    given = {"boostedregressor__X_val": X_val, "boostedregressor__y_val": y_val[: len(X_val)]}
    return pipeline.fit(X, y, **given)


def named(table):
    return pd.DataFrame(table, columns=list("abcd"))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("step", "prepare"),
    [
        (StandardScaler(), np.array),
        (StandardScaler(), named),
        (StandardScaler().set_output(transform="pandas"), named),
        (StandardScaler(), lambda X: X / 1e5),
        (MinMaxScaler(), np.array),
        (PCA(2), np.array),
        (SimpleImputer(), lambda X: np.where(X < 200, np.nan, X)),
        (OrdinalEncoder(), lambda X: np.where(X < 500, "low", "high")),
    ],
)
def test_rows_that_a_pipeline_has_not_transformed_are_refused(step, prepare):
    with pytest.raises(ValueError, match="transform_input"):
        fit_in_pipeline(step, prepare(X), prepare(X_val))


@pytest.mark.parametrize("rows", [X_val[:1], X_val + 2000], ids=["one row", "a later period"])
def test_unusual_rows_are_refused_only_if_the_pipeline_transforms(rows):
    with pytest.raises(ValueError, match="transform_input"):
        fit_in_pipeline(StandardScaler(), X, rows)
    model = fit_in_pipeline("passthrough", X, rows)[-1]
    error = mean_squared_error(y_val[: len(rows)], model.predict(rows))
    assert model.validation_score_[-1] == pytest.approx(error)


def test_a_last_step_may_make_its_own_validation_rows():
    class HoldsOut(BoostedRegressor):
        def fit(self, X, y):
            return super().fit(X[30:], y[30:], X_val=X[:30], y_val=y[:30])

    pipeline = make_pipeline(StandardScaler(), HoldsOut(n_estimators=2)).fit(X, y)
    error = mean_squared_error(y[:30], pipeline.predict(X[:30]))
    assert pipeline[-1].validation_score_[-1] == pytest.approx(error)


def test_untransformed_rows_are_refused_under_routing_and_through_a_search():
    with config_context(enable_metadata_routing=True):
        model = BoostedRegressor(n_estimators=2).set_fit_request(X_val=True, y_val=True)
        search = GridSearchCV(model, {"max_depth": [1]}, cv=2, error_score="raise")
        with pytest.raises(ValueError, match="transform_input"):
            make_pipeline(StandardScaler(), search).fit(X, y, X_val=X_val, y_val=y_val)
