"""Gradient boosting for classes."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin
from sklearn.metrics import accuracy_score
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets

from gbcourse import losses
from gbcourse._numerics.arrays import Floats, Weights
from gbcourse.estimators.booster import Booster
from gbcourse.estimators.inputs import check_target

REGRESSION_LOSSES = (
    losses.SquaredError | losses.AbsoluteError | losses.Quantile | losses.Huber | losses.Poisson
)


@dataclass(kw_only=True, repr=False, eq=False)
class BoostedClassifier(ClassifierMixin, Booster):
    """Gradient boosting for two or more classes, with labels of any type.

    The other parameters and attributes are those of `BoostedRegressor`. Early stopping holds
    out the same share of every class, and always leaves each class a training row.

    Parameters
    ----------
    loss : str or object, default="log_loss"
        "log_loss"; or, for two classes, "exponential" or a loss object. The object is given y as
        0 or 1, and its scores are read as log-odds unless it has a ``prediction(F)`` method.

    Attributes
    ----------
    classes_ : ndarray
        The labels, sorted. The columns of `predict_proba` follow this order.
    estimators_ : ndarray of shape (n_estimators_, 1) or (n_estimators_, classes)
        One regression learner a round for two classes, and otherwise one for each class.
    """

    loss: Any = "log_loss"
    init: str | None = None
    weak_learner: Any = None

    _loss_names = ("log_loss", "exponential")

    def decision_function(self, X: ArrayLike) -> Floats:
        """The raw scores F: one a row for two classes, and otherwise one for each class."""
        return self._scores(X)

    def predict_proba(self, X: ArrayLike) -> Floats:
        """The probability of each class, as a (rows, classes) table."""
        return self._probabilities(self._scores(X))

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The likeliest label for each row."""
        return self._labels(self._scores(X))

    def staged_decision_function(self, X: ArrayLike) -> Iterator[Floats]:
        """`decision_function` after each round."""
        return self._staged_scores(X)

    def staged_predict_proba(self, X: ArrayLike) -> Iterator[Floats]:
        """`predict_proba` after each round."""
        return map(self._probabilities, self._staged_scores(X))

    def staged_predict(self, X: ArrayLike) -> Iterator[np.ndarray]:
        """`predict` after each round."""
        return map(self._labels, self._staged_scores(X))

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """The share of rows whose label is predicted."""
        predicted = self.predict(X)
        labels = check_target(y, len(predicted), numeric=False)
        return accuracy_score(labels, predicted, sample_weight=sample_weight)

    def _probabilities(self, F: Floats) -> Floats:
        is_default = getattr(self._loss.prediction, "__func__", None) is losses.Loss.prediction
        p = losses.sigmoid(F) if is_default else self._loss.prediction(F)
        if p.min() < 0 or p.max() > 1:
            raise ValueError(
                "In a classifier, loss.prediction(F) must give probabilities, from 0 to 1. "
                f"Got {p.min():g} to {p.max():g}."
            )
        return p if p.ndim == 2 else np.column_stack([1 - p, p])

    def _labels(self, F: Floats) -> np.ndarray:
        return self.classes_[(F if F.ndim == 2 else self._probabilities(F)).argmax(axis=1)]

    def _set_classes(self, labels: np.ndarray) -> None:
        try:
            classes = np.unique(labels)
        except TypeError as error:
            raise ValueError(f"y must hold labels of one type, none missing: {error}") from error
        check_classification_targets(labels)
        if len(classes) < 2:
            raise ValueError(
                f"y must have at least 2 classes with weight. Got 1 class: {classes.tolist()}."
            )
        if self._resuming and not np.array_equal(classes, self.classes_):
            raise ValueError(
                f"With warm_start=True, y must keep the classes {self.classes_.tolist()}. "
                f"Got {classes.tolist()}."
            )
        self.classes_: np.ndarray = classes

    def _encode(self, labels: np.ndarray, name: str) -> Floats:
        if name == "y":
            self._set_classes(labels)
        is_class = np.array([labels == label for label in self.classes_], dtype=float).T
        if not (known := is_class.any(axis=1)).all():
            raise ValueError(
                f"{name} has the label {labels[~known].tolist()[0]!r}, which is not among the "
                f"training classes {self.classes_.tolist()}."
            )
        return is_class if len(self.classes_) > 2 else is_class[:, 1]

    def _named_loss(self, y: Floats, weight: Weights) -> losses.Loss | None:
        for_many = losses.MulticlassLogLoss(len(self.classes_))
        if self.loss == "log_loss":
            return losses.LogLoss() if y.ndim == 1 else for_many
        if isinstance(self.loss, losses.MulticlassLogLoss):
            if y.ndim == 1 or self.loss.damping != for_many.damping:
                raise ValueError(
                    f"y has {len(self.classes_)} classes, which does not suit this "
                    "MulticlassLogLoss. Use loss='log_loss'."
                )
        elif y.ndim == 2:
            raise ValueError(
                f"Only binary classification is supported with loss={self.loss!r}, but y has "
                f"{y.shape[1]} classes. Use loss='log_loss'."
            )
        if isinstance(self.loss, REGRESSION_LOSSES):
            raise ValueError(
                f"loss={self.loss!r} is for regression. Use 'log_loss' or 'exponential'."
            )
        return losses.Exponential() if self.loss == "exponential" else None

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = self.loss == "log_loss"
        return tags
