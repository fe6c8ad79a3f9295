"""Gradient boosting for a numeric target."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin

from gbcourse import losses
from gbcourse._numerics.arrays import Floats, Weights
from gbcourse.estimators.booster import Booster


@dataclass(kw_only=True, repr=False, eq=False)
class BoostedRegressor(RegressorMixin, Booster):
    """Gradient boosting for regression, with the names and defaults of scikit-learn's.

    Parameters
    ----------
    loss : str or object, default="squared_error"
        "squared_error", "absolute_error", "huber", "quantile", "poisson", or an object whose
        ``value(y, F)`` and ``gradient(y, F)`` each return one number a row. The object may also
        have ``hessian(y, F)``, and ``prediction(F)`` to turn raw scores into predictions.
    alpha : float, default=0.9
        The quantile to predict, or for "huber" the share of residuals treated as squared.
    n_estimators : int, default=100
        The most rounds to fit.
    learning_rate : float, default=0.1
        ν, the share of each round's correction that is applied.
    max_depth : int or None, default=3
        The depth of each tree. 1 makes stumps; None sets no limit.
    min_samples_split : int or float, default=2
        The fewest rows that a node needs to be split. A float is a share of all rows.
    min_samples_leaf : int or float, default=1
        The fewest rows in a leaf. A float is a share of all rows.
    max_features : int, float, "sqrt", "log2" or None, default=None
        How many features, drawn at random, each node may choose from. None means all.
    subsample : float, default=1.0
        The share of rows, drawn at random, that each round learns from.
    init : None or "zero", default=None
        Start from the loss's best constant, or from 0.
    warm_start : bool, default=False
        Keep the rounds already fitted, and add more up to `n_estimators`.
    n_iter_no_change : int or None, default=None
        Patience: halt after this many rounds without improving on the validation rows, and
        keep the rounds up to the best. None turns early stopping off.
    tol : float, default=0.0
        The smallest decrease in validation loss that counts as an improvement.
    validation_fraction : float, default=0.1
        The share of rows that early stopping holds out, unless `fit` is given `X_val`.
    loss_threshold : float or None, default=None
        Halt once the training loss is under this.
    weak_learner : scikit-learn regressor or None, default=None
        Boost copies of this instead of trees, with a line search for each round's step.
    newton : bool, default=False
        Choose splits and leaves by gradient and Hessian together, as XGBoost does.
    l2_regularization : float, default=0.0
        λ, which shrinks each leaf to -G / (H + λ). Needs ``newton=True``.
    max_bins : int or None, default=None
        Split only between this many bins of each feature. None tries every split.
    random_state : int, RandomState or None, default=None
        Seeds `subsample`, `max_features`, the validation split and an unseeded `weak_learner`.

    Attributes
    ----------
    estimators_ : ndarray of shape (n_estimators_, 1)
        Each round's learner. Its predictions are not yet scaled by the learning rate.
    n_estimators_ : int
        The number of rounds kept.
    train_score_, validation_score_ : ndarray
        The mean loss after each round tried, kept or not; for "squared_error", the MSE.
        `validation_score_` is empty when there were no validation rows.
    feature_importances_ : ndarray of shape (features,)
        Each feature's share of the total gain.
    ensemble_ : gbcourse.ensemble.Ensemble
        The starting score, and the learners with their rates.
    loss_ : gbcourse.losses.Loss
        The loss that was fitted.

    Examples
    --------
    >>> model = BoostedRegressor(n_estimators=1, learning_rate=1.0, max_depth=1)
    >>> model.fit([[0], [1], [2], [3]], [0, 0, 4, 4]).predict([[0.5], [9]]).tolist()
    [0.0, 4.0]
    """

    loss: Any = "squared_error"
    alpha: float = 0.9
    init: str | None = None
    weak_learner: Any = None

    _loss_names = ("squared_error", "absolute_error", "huber", "quantile", "poisson")

    def predict(self, X: ArrayLike) -> Floats:
        """The prediction for each row of X."""
        F = self._scores(X)
        return self._loss.prediction(F)

    def staged_predict(self, X: ArrayLike) -> Iterator[Floats]:
        """The predictions after round 1, after round 2, and so on, in one pass."""
        return (self._loss.prediction(F) for F in self._staged_scores(X))

    def _encode(self, labels: np.ndarray, name: str) -> Floats:
        if self._is_poisson() and labels.min() < 0:
            raise ValueError(f"Poisson loss needs {name} of 0 or more. Got {labels.min():g}.")
        return labels

    def _named_loss(self, y: Floats, weight: Weights) -> losses.Loss | None:
        if self._is_poisson() and not y.any():
            raise ValueError("Poisson loss needs some training y above 0. Got only zeros.")
        match self.loss:
            case "squared_error":
                return losses.SquaredError()
            case "absolute_error":
                return losses.AbsoluteError()
            case "huber":
                return losses.AdaptiveHuber(self.alpha, y, weight)
            case "quantile":
                return losses.Quantile(self.alpha)
            case "poisson":
                return losses.Poisson()
        return None

    def _is_poisson(self) -> bool:
        return self.loss == "poisson" or isinstance(self.loss, losses.Poisson)
