"""Gradients against finite differences; constants, steps and leaves against brute force."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import minimize
from tables import class_table, regression_table

from gbcourse import BoostedClassifier, BoostedRegressor, losses
from gbcourse._numerics.custom_loss import wrap_custom_loss

LOSSES = [
    losses.SquaredError(),
    losses.AbsoluteError(),
    losses.Quantile(0.8),
    losses.Huber(0.6),
    losses.Poisson(),
    losses.LogLoss(),
    losses.Exponential(),
]
every_loss = pytest.mark.parametrize("loss", LOSSES, ids=repr)


def is_for_classes(loss):
    return isinstance(loss, losses.LogLoss | losses.Exponential)


def rows_for(loss, seed, weighted=False):
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.arange(20.0) % 3 == 0) * 1.0 if is_for_classes(loss) else None
    y = rng.gamma(2, 1, 20) if y is None else y
    return y, rng.normal(size=20), rng.uniform(0.1, 3, 20) if weighted else None


def assert_lowest(curve, found):
    """No point of a wide grid, or of a fine one nearby, is lower."""
    others = np.append(np.linspace(-6, 6, 241), found + np.linspace(-1e-3, 1e-3, 21))
    assert curve(found) <= min(map(curve, others)) + 1e-12


def differences(function, F, nudge=1e-5):
    return (function(F + nudge) - function(F - nudge)) / (2 * np.max(nudge))


@every_loss
@pytest.mark.parametrize("seed", range(3))
def test_derivatives_match_finite_differences(loss, seed):
    y, F, _ = rows_for(loss, seed)
    assert_allclose(loss.gradient(y, F), differences(lambda F: loss.value(y, F), F), atol=1e-7)
    if hasattr(loss, "hessian"):
        expected = differences(lambda F: loss.gradient(y, F), F)
        assert_allclose(loss.hessian(y, F), expected, atol=1e-7)


def test_multiclass_derivatives_and_constant_match_brute_force():
    rng = np.random.default_rng(0)
    loss, y, F = losses.MulticlassLogLoss(3), np.eye(3)[np.arange(20) % 4 % 3], rng.random((20, 3))
    for k, nudge in enumerate(np.eye(3) * 1e-5):
        slope = differences(lambda F: loss.value(y, F), F, nudge)
        assert_allclose(loss.gradient(y, F)[:, k], slope, atol=1e-7)
        curvature = differences(lambda F: loss.gradient(y, F), F, nudge)
        assert_allclose(loss.hessian(y, F)[:, k], curvature[:, k], atol=1e-7)
    weight = rng.uniform(0.1, 3, 20)
    best = minimize(lambda c: loss.score(y, np.tile(c, (20, 1)), weight), np.zeros(3), tol=1e-9).x
    assert_allclose(loss.best_constant(y, weight), best - best.mean(), atol=1e-5)


@every_loss
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_constants_and_steps_are_the_best_there_are(loss, weighted, seed):
    y, F, weight = rows_for(loss, seed, weighted)
    h = np.random.default_rng(seed + 9).normal(size=20)

    def mean_loss(scores):
        return np.average(loss.value(y, scores), weights=weight)

    assert_lowest(lambda c: mean_loss(np.full(20, c)), loss.best_constant(y, weight))
    assert_lowest(lambda c: mean_loss(F + c), loss.best_step(y, F, weight))
    assert_lowest(lambda c: mean_loss(F + c * h), loss.step_along(h, y, F, weight))


@every_loss
def test_each_fitted_leaf_is_the_best_step_or_the_newton_step_for_its_rows(loss):
    X, y = class_table(120) if is_for_classes(loss) else regression_table(120)
    y, weight = np.abs(y), np.random.default_rng(0).uniform(0.1, 3, 120)
    kind = BoostedClassifier if is_for_classes(loss) else BoostedRegressor
    model = kind(loss=loss, n_estimators=2, max_depth=2).fit(X, y, weight)
    F, tree = next(model.ensemble_.staged_scores(X)), model.estimators_[1, 0]
    for leaf in np.unique(tree.apply(X)):
        rows = tree.apply(X) == leaf

        def curve(step, rows=rows):
            return np.average(loss.value(y[rows], F[rows] + step), weights=weight[rows])

        if is_for_classes(loss):  # the bottom of the parabola through three close points
            a, b, _ = np.polyfit([-1e-3, 0, 1e-3], [curve(-1e-3), curve(0), curve(1e-3)], 2)
            assert tree.value[leaf] == pytest.approx(-b / (2 * a), rel=1e-5)
        else:
            assert_lowest(curve, tree.value[leaf])


@pytest.mark.parametrize("alpha", [0.1, 0.25, 0.5, 0.9])
@pytest.mark.parametrize("seed", range(5))
def test_a_weighted_quantile_is_the_quantile_of_repeated_rows(alpha, seed):
    rng = np.random.default_rng(seed)
    values, counts = rng.normal(size=8), rng.multinomial(12, np.ones(8) / 8) + 1
    expected = np.quantile(values.repeat(counts), alpha, method="averaged_inverted_cdf")
    assert losses.quantile(values, alpha, counts / 7) == pytest.approx(expected)
    assert losses.quantile(values.repeat(counts), alpha) == pytest.approx(expected)


def test_a_poisson_leaf_without_counts_stays_finite():
    X, y = [[0], [1], [2], [3]], [0, 0, 5, 5]
    assert_allclose(BoostedRegressor(loss="poisson").fit(X, y).predict(X), y, atol=1e-3)


def own(loss):
    """The same loss as a student would write it: a value and a gradient, nothing else."""
    methods = {"value": staticmethod(loss.value), "gradient": staticmethod(loss.gradient)}
    return type("Own", (), methods)()


@pytest.mark.parametrize("scale", [1e-9, 1, 1e9])
def test_an_own_squared_error_gives_the_built_in_model(scale):
    X, y = regression_table(100)
    mine = BoostedRegressor(loss=own(losses.SquaredError()), n_estimators=5).fit(X, y * scale)
    assert_allclose(mine.predict(X), BoostedRegressor(n_estimators=5).fit(X, y).predict(X) * scale)


def test_an_own_poisson_loss_gives_the_built_in_scores_even_for_large_counts():
    X, y = regression_table(100)
    counts = np.round(1e5 * np.exp(y))
    mine = BoostedRegressor(loss=own(losses.Poisson()), n_estimators=5).fit(X, counts)
    built_in = BoostedRegressor(loss="poisson", n_estimators=5).fit(X, counts)
    assert_allclose(np.exp(mine.predict(X)), built_in.predict(X))


@every_loss
@pytest.mark.parametrize("scale", [1e-9, 1, 1e9])
@pytest.mark.parametrize("shape", ["plain", "centred", "mostly zero", "offset"])
def test_a_right_gradient_is_never_refused(loss, scale, shape):
    y = rows_for(loss, 0)[0]
    if not is_for_classes(loss) and not isinstance(loss, losses.Poisson):
        shapes = {"centred": y - y.mean(), "mostly zero": y * (y > 3), "offset": y + 1e6}
        y = scale * shapes.get(shape, y)
    assert (
        wrap_custom_loss(own(loss), y).gradient(y, 0 * y).tolist()
        == loss.gradient(y, 0 * y).tolist()
    )


def test_an_own_loss_with_no_minimum_still_classifies():
    X, y = [[0], [1], [2], [3]], ["a", "a", "b", "b"]
    model = BoostedClassifier(loss=own(losses.LogLoss()), n_estimators=20).fit(X, y)
    assert_array_equal(model.predict(X), y)
    assert_allclose(model.predict_proba(X)[:, 1], [0, 0, 1, 1], atol=1e-3)


@pytest.mark.parametrize(
    ("value", "gradient", "message"),
    [
        (lambda y, F: (y - F) ** 2, lambda y, F: y - F, "check the sign"),
        (lambda y, F: np.mean((y - F) ** 2), lambda y, F: F - y, r"value.*one number a row"),
        (lambda y, F: (y - F) ** 2, lambda y, F: F * np.nan, "gradient.*finite"),
        (lambda y, F: -F, lambda y, F: -np.ones_like(F), "without limit"),
        (lambda y, F: np.abs(y - F), lambda y, F: F - y, "not the derivative"),
        (lambda y, F: (y - F) ** 2, lambda y, F: np.sign(F - y), "not the derivative"),
        (losses.Quantile(0.9).value, losses.Quantile(0.5).gradient, "not the derivative"),
        (losses.Huber(0.5).value, losses.Huber(1).gradient, "not the derivative"),
    ],
)
def test_a_slip_in_an_own_loss_is_named(value, gradient, message):
    loss = type("Own", (), {"value": staticmethod(value), "gradient": staticmethod(gradient)})()
    with pytest.raises(ValueError, match=message):
        BoostedRegressor(loss=loss).fit(*regression_table(20))
