"""What the regressor, the classifier and the ranker share: running the loop, keeping its result."""

from collections.abc import Iterator
from dataclasses import dataclass
from hashlib import sha256
from math import isfinite
from typing import Any, ClassVar, Self, cast

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags, get_tags

from gbcourse._numerics.arrays import Floats, Mask, Weights, stack_columns, weights_of
from gbcourse._numerics.custom_loss import CustomLoss, wrap_custom_loss
from gbcourse._numerics.loss_checks import check_step_size
from gbcourse._numerics.tree_fitter import apply_unchecked
from gbcourse.boosting import Learner, Sample, TreeLearner, boost
from gbcourse.ensemble import Ensemble, gain_importances
from gbcourse.estimators import inputs
from gbcourse.estimators.settings import check_parameters, draw_seed, tree_fitter
from gbcourse.losses import Loss
from gbcourse.stopping import Stopping, hold_out_rows
from gbcourse.tree import Tree
from gbcourse.weak_learner import RegressorLearner, check_weak_learner, is_regressor


@dataclass(kw_only=True, repr=False, eq=False)  # writes the `__init__` that scikit-learn expects
class Booster(BaseEstimator):
    """The base of the three boosted estimators; `BoostedRegressor` describes the parameters."""

    n_estimators: int = 100
    learning_rate: float = 0.1
    max_depth: int | None = 3
    min_samples_split: float = 2
    min_samples_leaf: float = 1
    max_features: float | str | None = None
    subsample: float = 1.0
    warm_start: bool = False
    n_iter_no_change: int | None = None
    tol: float = 0.0
    validation_fraction: float = 0.1
    loss_threshold: float | None = None
    newton: bool = False
    l2_regularization: float = 0.0
    max_bins: int | None = None
    random_state: Any = None

    # Parameters of the regressor and the classifier only.
    loss = init = weak_learner = cast(Any, None)
    _loss_names: ClassVar[tuple[str, ...]]

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        X_val: ArrayLike | None = None,
        y_val: ArrayLike | None = None,
        sample_weight_val: ArrayLike | None = None,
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
        sample_weight_val : array-like of shape (validation rows,) or number, optional
            How much each row of `X_val` counts. It is required if `sample_weight` differs from
            row to row. Pass 1 to count the validation rows equally.
        """
        with inputs.restore_on_failure(self):
            resuming, numeric = self._begin_fit(), is_regressor(self)
            table = inputs.check_features(self, X, reset=not resuming)
            labels = inputs.check_target(y, len(table), numeric)
            given = inputs.check_validation(self, X_val, y_val, numeric)
            table, labels, weight = inputs.drop_zero_weights(table, labels, sample_weight)
            target = self._encode(labels, "y", resuming)

            if watched := inputs.weigh_validation(given, sample_weight_val, weight):
                watched = watched[0], self._encode(watched[1], "y_val", resuming), watched[2]
            strata = np.zeros(len(labels)) if numeric else labels
            if (out := self._hold_out(table, strata, bool(given), resuming)) is not None:
                watched = table[out], target[out], weights_of(weight, out)
                table, target, weight = table[~out], target[~out], weights_of(weight, ~out)

            self._choose_loss(target, weight, resuming)
            validation = Sample(*watched, self._loss) if watched else None
            self._boost(Sample(table, target, weight, self._loss), validation, resuming)
        return self

    def _encode(self, labels: np.ndarray, name: str, resuming: bool) -> Floats:
        """The targets as the loss wants them."""
        raise NotImplementedError

    def _named_loss(self, y: Floats, weight: Weights) -> Loss | None:
        """The loss that `loss` names, if it names one. Raises if it does not suit y."""
        raise NotImplementedError

    def _begin_fit(self) -> bool:
        """Check the settings and fix the seed. Returns whether this fit continues the last."""
        check_parameters(self)
        if self.l2_regularization and not self.newton:
            raise ValueError(
                f"l2_regularization={self.l2_regularization!r} needs newton=True: "
                "the penalty is part of the second-order gain."
            )
        resuming = self.warm_start and self.__sklearn_is_fitted__()
        if not resuming:
            self._seed = draw_seed(self.random_state)
        elif self.n_estimators < self.n_estimators_:
            raise ValueError(
                f"With warm_start=True, n_estimators must be at least the {self.n_estimators_} "
                f"rounds already fitted. Got {self.n_estimators}."
            )
        return resuming

    def _hold_out(
        self, X: Floats, strata: np.ndarray, given: bool, resuming: bool, unit: str = "row"
    ) -> Mask | None:
        """The rows that early stopping must take out of X, unless it was given rows of its own."""
        out, holdout_hash = None, b""
        if self.n_iter_no_change is not None and not given:
            out = hold_out_rows(strata, self.validation_fraction, self._seed, unit)
            holdout_hash = sha256(X.tobytes() + out.tobytes()).digest()
            if resuming and holdout_hash != self._holdout_hash:
                raise ValueError(
                    "With warm_start=True, early stopping cannot hold out rows that earlier rounds "
                    "may have been fitted to. Give the same X and validation_fraction each time, "
                    "or pass X_val and y_val, or set warm_start=False to start again."
                )
        self._holdout_hash: bytes = holdout_hash
        return out

    def _choose_loss(self, y: Floats, weight: Weights, resuming: bool) -> None:
        is_object = hasattr(self.loss, "value") and hasattr(self.loss, "gradient")
        if isinstance(self.loss, type) or not (is_object or str(self.loss) in self._loss_names):
            raise ValueError(
                f"loss must be one of {', '.join(map(repr, self._loss_names))}, or an object (not "
                f"its class) with value(y, F) and gradient(y, F) methods. Got {self.loss!r}."
            )
        loss = self._named_loss(y, weight) or wrap_custom_loss(self.loss, y)
        if resuming and _kind(loss) != _kind(self.loss_):
            raise ValueError(
                f"warm_start=True cannot change the loss of a fitted model from {self.loss_!r} "
                f"to {loss!r}. Set warm_start=False to start again."
            )
        if is_object or not resuming:  # a named loss stays, so that Huber's scores keep their δ
            self._loss: Loss = loss
            wrapped = getattr(loss, "wrapped", None)
            self.loss_: Loss = wrapped if isinstance(wrapped, Loss) else loss

    def _boost(self, train: Sample, validation: Sample | None, resuming: bool) -> None:
        """Add rounds until a stopping rule says to halt, and keep the ones that it chooses."""
        learner = self._learner(train, resuming)
        stopping = Stopping(self.loss_threshold, self.n_iter_no_change, self.tol)
        if resuming:
            before = self.ensemble_
            self._replay(stopping, validation)
        else:
            start = train.loss.best_constant(train.y, train.weight)
            before = Ensemble(
                np.zeros(np.shape(start))[()] if self.init == "zero" else start, [], []
            )
        F = before.scores(train.X)
        if validation:
            F_val = before.scores(validation.X)
        if resuming:
            stopping.latest_train_score = train.score(F)

        rate, rounds = float(self.learning_rate), before.rounds.tolist()
        to_do = range(len(rounds), 0 if stopping.should_stop() else self.n_estimators)
        loop = boost(train, F, learner, rate, to_do)
        with np.errstate(over="ignore", invalid="ignore", divide="ignore"):  # reported below
            for models, F in loop:
                rounds.append(models)
                if not isfinite(score := train.score(F)):
                    raise ValueError(
                        f"The training loss overflowed in round {len(rounds)}. Lower learning_rate "
                        f"(it is {rate:g}), or rescale y if its values are enormous."
                    )
                if validation:
                    F_val = F_val + rate * stack_columns(
                        [_predict(h, validation.X) for h in models]
                    )
                stopping.record(score, validation.score(F_val) if validation else None)
                if stopping.should_stop():
                    break

        self.n_estimators_: int = stopping.rounds_to_keep()
        rates = before.rates + [rate] * (len(rounds) - len(before.rounds))
        kept = slice(self.n_estimators_)
        self.ensemble_: Ensemble = Ensemble(before.start, rounds[kept], rates[kept])
        self.train_score_: Floats = np.array(stopping.train_scores)
        self.validation_score_: Floats = np.array(stopping.validation_scores)

    def _replay(self, stopping: Stopping, validation: Sample | None) -> None:
        """Tell the stopping rules about the rounds already fitted."""
        train_scores = self.train_score_[: self.n_estimators_].tolist()
        if validation is None:
            stopping.train_scores = train_scores
            return
        # The validation rows may be new, so score them again.
        for score, F in zip(train_scores, self.ensemble_.staged_scores(validation.X), strict=True):
            stopping.record(score, validation.score(F))

    def _learner(self, train: Sample, resuming: bool) -> Learner:
        if resuming and self.ensemble_.has_trees != (self.weak_learner is None):
            raise ValueError("warm_start=True cannot switch between trees and a weak_learner.")
        if self.weak_learner is not None:
            check_weak_learner(self, has_weights=train.weight is not None)
            return RegressorLearner(train, self.weak_learner, self.subsample, self._seed)
        if self.newton and not hasattr(train.loss, "hessian"):
            raise ValueError(
                "newton=True needs a loss with a hessian(y, F) method, such as 'squared_error', "
                f"'poisson' or 'log_loss'. Got loss={self.loss!r}."
            )
        if isinstance(train.loss, CustomLoss):
            check_step_size(train.loss, train.y, self.newton, self.l2_regularization)
        fitter = tree_fitter(self, train.X, self.l2_regularization)
        return TreeLearner(
            train, fitter, self.newton, self.learning_rate, self.subsample, self._seed
        )

    def _scores(self, X: ArrayLike) -> Floats:
        return self._fitted().scores(inputs.check_features(self, X, reset=False))

    def _staged_scores(self, X: ArrayLike) -> Iterator[Floats]:
        return self._fitted().staged_scores(inputs.check_features(self, X, reset=False))

    def _fitted(self) -> Ensemble:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet: call fit first.")
        return self.ensemble_

    @property
    def estimators_(self) -> np.ndarray:
        return self._fitted().rounds

    @property
    def feature_importances_(self) -> Floats:
        if not self._fitted().has_trees:
            raise AttributeError(
                "feature_importances_ comes from the gains of the built-in trees. With a "
                "weak_learner, use sklearn.inspection.permutation_importance."
            )
        return gain_importances(self.estimators_.ravel())

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "ensemble_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        learner = self.weak_learner
        tags.input_tags.allow_nan = (
            not is_regressor(learner) or get_tags(learner).input_tags.allow_nan
        )
        return tags


def _predict(model: Any, X: Floats) -> Floats:
    """The predictions of a learner that has just been fitted."""
    is_tree = isinstance(model, Tree)
    return model.value[apply_unchecked(model, X)] if is_tree else model.predict(X)


def _kind(loss: Loss) -> tuple[Any, ...]:
    """What must not change in a warm start: the type of loss, and its setting if it has one."""
    inner = getattr(loss, "wrapped", loss)
    return type(inner).__name__, getattr(inner, "alpha", getattr(inner, "delta", None))
