"""The loss that a user wrote or subclassed is the loss that is minimised."""

import copy
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit, softmax
from sklearn.linear_model import LinearRegression
from tables import class_table, regression_table

from gbcourse import BoostedClassifier, BoostedRegressor, losses

pytestmark = pytest.mark.filterwarnings("error")

X, y = regression_table(200)
FEW = {"n_estimators": 8, "learning_rate": 0.3}


def own(value=lambda y, F: (y - F) ** 2 / 2, gradient=lambda y, F: F - y, **others):
    methods = {"value": value, "gradient": gradient, **others}
    return type("Own", (), {name: staticmethod(f) for name, f in methods.items()})()


def predictions(loss, target=y, **settings):
    return BoostedRegressor(loss=loss, **FEW, **settings).fit(X, target).predict(X)


class NineToOne:
    def value(self, y, F):
        return np.maximum(9 * (y - F), F - y)

    def gradient(self, y, F):
        return (y < F) - 9.0 * (y > F)


def by_mixin(parent):
    return type("Mixed", (NineToOne, parent), {})


def by_attribute(loss):
    loss.value, loss.gradient = NineToOne().value, NineToOne().gradient
    return loss


class Median(losses.Loss):
    value, gradient = losses.AbsoluteError.value, losses.AbsoluteError.gradient

    def best_step(self, y, F, weight=None):
        return np.median(y - F)


@pytest.mark.parametrize(
    "loss",
    [
        *(by_mixin(p)() for p in (losses.SquaredError, losses.AbsoluteError, losses.Huber, Median)),
        by_mixin(losses.Quantile)(0.2),
        by_mixin(losses.AdaptiveHuber)(0.9, y),
        by_attribute(losses.SquaredError()),
        by_attribute(losses.AbsoluteError()),
    ],
)
def test_no_shortcut_of_the_parent_outlives_its_value_and_gradient(loss):
    model = BoostedRegressor(loss=loss, max_depth=1).fit(X, y)
    assert np.mean(y < model.predict(X)) == pytest.approx(0.9, abs=0.03)
    assert_array_equal(model.predict(X), model.set_params(loss=NineToOne()).fit(X, y).predict(X))


def test_a_subclass_is_scored_by_its_own_value_and_keeps_its_type():
    model = BoostedRegressor(loss=by_mixin(losses.SquaredError)(), **FEW).fit(X, y)
    assert model.train_score_[-1] == pytest.approx(NineToOne().value(y, model.predict(X)).mean())
    assert isinstance(model.loss_, NineToOne)


def class_costs(parent, cost, *arguments):
    class Costly(parent):
        def value(self, y, F):
            return cost(y) * parent(*arguments).value(y, F)

        def gradient(self, y, F):
            return (cost(y) * parent(*arguments).gradient(y, F).T).T

    return Costly(*arguments)


@pytest.mark.parametrize("newton", [False, True])
@pytest.mark.parametrize(
    ("parent", "classes"),
    [(losses.LogLoss, 2), (losses.Exponential, 2), (losses.MulticlassLogLoss, 3)],
)
def test_a_subclass_that_charges_more_for_a_class_equals_sample_weight(parent, classes, newton):
    X, labels = class_table(200, classes)
    if not newton:  # plain trees weigh rows in choosing a split, so leave them only one
        X = X[:, :1] > np.median(X[:, 0])
    arguments = (3,) if classes == 3 else ()
    loss = class_costs(parent, lambda y: 1 + 29 * (y if y.ndim == 1 else y[:, 1]), *arguments)
    settings = {**FEW, "max_depth": 1, "newton": newton}
    mine = BoostedClassifier(loss=loss, **settings).fit(X, labels)
    weighted = BoostedClassifier(loss=parent(*arguments), **settings)
    weighted.fit(X, labels, 1 + 29 * (labels == 1))
    assert_allclose(mine.predict_proba(X), weighted.predict_proba(X), atol=1e-7)


def test_a_subclass_of_poisson_keeps_the_logarithm():
    counts = np.round(np.exp(y))
    tripled = class_costs(losses.Poisson, lambda y: 3)
    assert_allclose(predictions(tripled, counts + 1), predictions("poisson", counts + 1))


def test_a_straight_subclass_of_log_loss_learns_though_it_has_no_newton_step():
    class Hinge(losses.LogLoss):
        def value(self, y, F):
            return np.maximum(0, 1 - (2 * y - 1) * F)

        def gradient(self, y, F):
            return (1 - 2 * y) * ((2 * y - 1) * F < 1)

    labels = X[:, 0] > 300
    assert BoostedClassifier(loss=Hinge(), **FEW).fit(X, labels).score(X, labels) == 1


def test_what_a_subclass_defines_is_kept():
    class Fixed(NineToOne, losses.AbsoluteError):
        def best_constant(self, y, weight=None):
            return 5.0

        def best_step(self, y, F, weight=None):
            return 1.0

    assert_allclose(predictions(Fixed()), 5 + 8 * 0.3)


def test_a_loss_may_change_from_round_to_round():
    class Changing(losses.Quantile):
        def for_round(self, y, F, weight=None):
            changed = copy.copy(self)
            changed.alpha = 0.2
            return changed

    assert_allclose(
        predictions(Changing(), init="zero"), predictions("quantile", alpha=0.2, init="zero")
    )


@pytest.mark.parametrize("method", ["value", "gradient"])
@pytest.mark.parametrize("parent", [losses.SquaredError, losses.LogLoss, losses.MulticlassLogLoss])
def test_overriding_only_one_of_value_and_gradient_is_refused(parent, method):
    def tilted(self, y, F):
        cost = 1 + 8 * (y.reshape(len(y), -1)[:, 0] > 0.5)
        return (cost * getattr(parent, method)(self, y, F).T).T

    many = parent is losses.MulticlassLogLoss
    loss = type("Half", (parent,), {method: tilted})(*[3][:many])
    kind = BoostedRegressor if parent is losses.SquaredError else BoostedClassifier
    with pytest.raises(ValueError, match="must override both"):
        kind(loss=loss).fit(*class_table(60, 2 + many))


class Careless(losses.Loss):
    """Squared error that overwrites its arguments, and returns one buffer again and again."""

    def __init__(self):
        self.buffer = np.empty(len(y))

    def _in_buffer(self, values):
        self.buffer[: len(values)] = values
        return self.buffer[: len(values)]

    def value(self, y, F):
        y -= F
        return self._in_buffer(y**2 / 2)

    def gradient(self, y, F):
        F -= y
        return self._in_buffer(F)

    def hessian(self, y, F):
        F[:] = 1
        return self._in_buffer(F)

    def prediction(self, F):
        return self._in_buffer(F)


@pytest.mark.parametrize("settings", [{}, {"newton": True}, {"weak_learner": LinearRegression()}])
def test_a_loss_may_overwrite_its_arguments_and_reuse_its_result(settings):
    target = y.copy()
    model = BoostedRegressor(loss=Careless(), **FEW, **settings).fit(X, target)
    expected = BoostedRegressor(**FEW, **settings).fit(X, y)
    restored = pickle.loads(pickle.dumps(model))
    assert_allclose(list(restored.staged_predict(X)), list(expected.staged_predict(X)), atol=1e-9)
    assert_array_equal(target, y)


def divided_by_n(y, F):
    return (F - y) / len(y)


def ones(y, F):
    return np.ones_like(F)


def test_a_constant_factor_that_cancels_does_no_harm():
    expected = predictions("squared_error")
    assert_allclose(predictions(own(gradient=divided_by_n)), expected)
    both = own(gradient=divided_by_n, hessian=lambda y, F: ones(y, F) / len(y))
    assert_allclose(predictions(both, newton=True), expected)
    subclass = type("Mean", (losses.SquaredError,), {"gradient": staticmethod(divided_by_n)})()
    assert_allclose(predictions(subclass), expected)
    assert_allclose(predictions(subclass, newton=True), expected, atol=1e-7)
    with pytest.raises(ValueError, match="gradient is 0.005 times the derivative"):
        predictions(both, newton=True, l2_regularization=1)


@pytest.mark.parametrize(
    ("loss", "message"),
    [
        (own(gradient=divided_by_n, hessian=ones), "gradient is 0.005 times the derivative"),
        (
            own(lambda y, F: np.abs(y - F), lambda y, F: np.sign(F - y) / len(y), hessian=ones),
            "gradient is 0.005 times the derivative",
        ),
        (own(gradient=lambda y, F: 0 * F, hessian=ones), "gradient is not the derivative"),
        (
            own(hessian=lambda y, F: -ones(y, F)),
            "hessian must be.*gives -1, and the derivative is 1",
        ),
        (own(hessian=lambda y, F: 0 * F), "hessian must be.*gives 0,"),
        (own(hessian=lambda y, F: ones(y, F) / len(y)), "hessian must be.*gives 0.005,"),
        (own(hessian=lambda y, F: ones(y, F) * 4), "hessian must be.*gives 4,"),
        (own(hessian=lambda y, F: np.abs(F - y)), "hessian must be"),
        (own(hessian=lambda y, F: F - y), "hessian must be"),
        (by_mixin(losses.SquaredError)(), "if the loss is straight, return ones"),
    ],
)
def test_derivatives_that_would_give_steps_of_the_wrong_size_are_named(loss, message):
    with pytest.raises(ValueError, match=message):
        predictions(loss, newton=True)


def cauchy(hessian):
    return own(
        lambda y, F: np.log1p((F - y) ** 2) / 2,
        lambda y, F: (F - y) / (1 + (F - y) ** 2),
        hessian=lambda y, F: hessian(F - y),
    )


def with_hessian(loss, hessian):
    return own(loss.value, loss.gradient, hessian=hessian)


@pytest.mark.parametrize("scale", [1, 1000])
@pytest.mark.parametrize(
    "loss",
    [
        with_hessian(losses.AbsoluteError(), ones),
        with_hessian(losses.Quantile(0.9), ones),
        with_hessian(losses.Huber(), ones),
        with_hessian(losses.Huber(), lambda y, F: 1.0 * (np.abs(y - F) <= 1)),
        own(lambda y, F: (y - F) ** 2, lambda y, F: 2 * (F - y), hessian=ones),
        cauchy(lambda r: 1 / (1 + r**2)),
        cauchy(lambda r: (1 - r**2) / (1 + r**2) ** 2),
    ],
)
def test_the_usual_stand_ins_for_a_hessian_are_used_as_they_are(loss, scale):
    model = BoostedRegressor(loss=loss, newton=True, l2_regularization=1, n_estimators=1)
    model.set_params(learning_rate=1e-6).fit(X, y * scale)
    tree, F = model.estimators_[0, 0], np.full(len(y), model.ensemble_.start)
    rows = tree.apply(X) == tree.apply(X)[0]
    G = loss.gradient(y * scale, F)[rows].sum()
    H = loss.hessian(y * scale, F)[rows].clip(0).sum()
    assert tree.predict(X)[0] == pytest.approx(-G / (H + 1))


@pytest.mark.parametrize("hessian", [ones, lambda y, F: 2 * expit(F) * expit(-F)])
def test_a_bound_stands_in_for_the_hessian_of_log_loss_even_with_a_rare_class(hessian):
    model = BoostedClassifier(loss=with_hessian(losses.LogLoss(), hessian), newton=True, **FEW)
    assert (np.diff(model.fit(X, y == y.max()).train_score_) < 0).all()


def test_the_best_constant_of_a_multiclass_subclass_gives_each_class_its_weighted_share():
    X, labels = class_table(90, 3)
    loss = class_costs(losses.MulticlassLogLoss, lambda y: y @ [1, 2, 5], 3)
    start = BoostedClassifier(loss=loss, n_estimators=1).fit(X, labels).ensemble_.start
    assert_allclose(softmax(start), np.array([1, 2, 5]) / 8)
