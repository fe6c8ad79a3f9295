"""The `fit` of the regressor and the classifier: from the user's arrays to two samples."""

from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from gbcourse.arrays import Floats, Mask, Weights, pick
from gbcourse.boosting import Sample
from gbcourse.estimators.booster import Booster
from gbcourse.estimators.inputs import all_or_nothing, check_features, check_target, drop_weightless
from gbcourse.estimators.validation_split import check_validation, hold_out_rows
from gbcourse.losses import Loss
from gbcourse.own_loss import adopt


class SupervisedBooster(Booster):
    """A booster with one target a row and a choice of loss."""

    loss: Any
    _loss_names: ClassVar[tuple[str, ...]]
    _numeric_target: ClassVar[bool]

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        X_val: ArrayLike | None = None,
        y_val: ArrayLike | None = None,
    ) -> Self:
        """Fit the ensemble. If this fails, the model stays as it was.

        Parameters
        ----------
        X : array-like of shape (rows, features)
            Numbers, with NaN for gaps.
        y : array-like of shape (rows,)
            The targets.
        sample_weight : array-like of shape (rows,), optional
            How much each row counts. A row of weight 0 is as good as absent.
        X_val, y_val : array-like, optional
            Rows to score after each round. Early stopping watches these if they are given,
            and otherwise holds out `validation_fraction` of X.
        """
        with all_or_nothing(self):
            resuming = self._begin_fit()
            table = check_features(self, X, reset=not resuming)
            labels = check_target(y, len(table), self._numeric_target)
            table, labels, weight = drop_weightless(table, labels, sample_weight)
            self._note_targets(labels, resuming)
            target = self._encode(labels, "y")

            held_out: tuple[Floats, Floats, Weights] | None = None
            if given := check_validation(self, X_val, y_val, self._numeric_target):
                held_out = (given[0], self._encode(given[1], "y_val"), None)
            if self._holds_out(bool(given), resuming):
                out = self._hold_out(labels)
                held_out = (table[out], target[out], pick(weight, out))
                table, target, weight = table[~out], target[~out], pick(weight, ~out)

            self._choose_loss(target, weight, resuming)
            validation = Sample(*held_out, self.loss_) if held_out else None
            self._boost(Sample(table, target, weight, self.loss_), validation, resuming)
        return self

    def _choose_loss(self, y: Floats, weight: Weights, resuming: bool) -> None:
        named = isinstance(self.loss, str) and self.loss in self._loss_names
        own = hasattr(self.loss, "value") and hasattr(self.loss, "gradient")
        if not named and (not own or isinstance(self.loss, type)):
            raise ValueError(
                f"loss must be one of {', '.join(map(repr, self._loss_names))}, or an object (not "
                f"its class) with value(y, F) and gradient(y, F) methods. Got {self.loss!r}."
            )
        loss = self._named_loss(y, weight) if named else adopt(self.loss, y)
        self._check_loss_suits(loss, y)
        if resuming and _kind(loss) != _kind(self.loss_):
            raise ValueError(
                f"warm_start=True cannot change the loss of a fitted model from {self.loss_!r} "
                f"to {loss!r}. Set warm_start=False to start again."
            )
        if not (resuming and named):  # a named loss stays, so that Huber's scores keep their δ
            self.loss_: Loss = loss

    def _hold_out(self, labels: np.ndarray) -> Mask:
        strata = np.zeros(len(labels)) if self._numeric_target else labels
        return hold_out_rows(strata, self.validation_fraction, self._seed)

    def _note_targets(self, labels: np.ndarray, resuming: bool) -> None:
        """Learn whatever `_encode` needs to know."""

    def _encode(self, labels: np.ndarray, name: str) -> Floats:
        """The targets as the loss wants them."""
        raise NotImplementedError

    def _named_loss(self, y: Floats, weight: Weights) -> Loss:
        raise NotImplementedError

    def _check_loss_suits(self, loss: Loss, y: Floats) -> None:
        """Raise ValueError if the loss cannot be fitted to these targets."""


def _kind(loss: Loss) -> tuple[Any, ...]:
    """What must not change in a warm start: the type of loss, and its setting if it has one."""
    inner = getattr(loss, "given", loss)
    return type(inner).__name__, getattr(inner, "alpha", getattr(inner, "delta", None))
