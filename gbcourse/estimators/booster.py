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
from gbcourse.estimators import inputs, warm_start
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
            Numbers, with NaN for missing values.
        y : array-like of shape (rows,)
            The targets.
        sample_weight : array-like of shape (rows,), optional
            How much each row counts. A row of weight 0 is dropped.
        X_val, y_val : array-like, optional
            Rows to score after each round. Early stopping uses these if they are given,
            and otherwise holds out `validation_fraction` of X.
        sample_weight_val : array-like of shape (validation rows,) or number, optional
            How much each row of `X_val` counts. It is required if `sample_weight` differs from
            row to row. Pass 1 to count the validation rows equally.
        """
        with inputs.restore_on_failure(self):
            self._begin_fit()
            numeric = is_regressor(self)
            table = inputs.check_features(self, X, reset=not self._resuming)
            labels = inputs.check_target(y, len(table), numeric)
            given = inputs.check_validation(self, X_val, y_val, numeric)
            table, labels, weight = inputs.drop_zero_weights(table, labels, sample_weight)
            target = self._encode(labels, "y")

            if val := inputs.weigh_validation(given, sample_weight_val, weight):
                val = val[0], self._encode(val[1], "y_val"), val[2]
            strata = np.zeros(len(labels)) if numeric else labels
            if (out := self._hold_out(table, strata, bool(given))) is not None:
                val = table[out], target[out], weights_of(weight, out)
                table, target, weight = table[~out], target[~out], weights_of(weight, ~out)

            self._choose_loss(target, weight)
            validation = Sample(*val, self._loss) if val else None
            self._boost(Sample(table, target, weight, self._loss), validation)
        return self

    def _boost(self, train: Sample, validation: Sample | None) -> None:
        """Add rounds until a stopping rule says to halt, and keep the ones that it chooses."""
        learner, rate = self._learner(train), float(self.learning_rate)
        stopping = Stopping(self.loss_threshold, self.n_iter_no_change, self.tol)
        initial = self.ensemble_ if self._resuming else self._constant_model(train)
        F_0 = initial.scores(train.X)
        if validation:
            F_val = initial.scores(validation.X)
        if self._resuming:
            warm_start.replay(self, stopping, train, F_0, validation)

        rounds, rates = initial.rounds.tolist(), initial.rates.copy()
        remaining = range(len(rounds), 0 if stopping.should_stop() else self.n_estimators)
        with np.errstate(over="ignore", invalid="ignore", divide="ignore"):  # see _check_finite
            for models, F in boost(train, F_0, learner, rate, remaining):
                rounds.append(models)
                rates.append(rate)
                _check_finite(score := train.score(F), len(rounds), rate)
                if validation:
                    F_val += rate * stack_columns([_predict(h, validation.X) for h in models])
                stopping.record(score, validation.score(F_val) if validation else None)
                if stopping.should_stop():
                    break

        self.n_estimators_ = n_kept = stopping.rounds_to_keep()
        self.ensemble_: Ensemble = Ensemble(initial.start, rounds[:n_kept], rates[:n_kept])
        self.train_score_: Floats = np.array(stopping.train_scores)
        self.validation_score_: Floats = np.array(stopping.validation_scores)

    def _constant_model(self, train: Sample) -> Ensemble:
        start = train.loss.best_constant(train.y, train.weight)
        return Ensemble(np.zeros(np.shape(start))[()] if self.init == "zero" else start, [], [])

    @property
    def _resuming(self) -> bool:
        """During a fit: whether it is a warm start that continues an earlier one."""
        return self.warm_start and self.__sklearn_is_fitted__()

    def _encode(self, labels: np.ndarray, name: str) -> Floats:
        """The targets as the loss wants them."""
        raise NotImplementedError

    def _named_loss(self, y: Floats, weight: Weights) -> Loss | None:
        """The loss that `loss` names, if it names one. Raises if it does not suit y."""
        raise NotImplementedError

    def _begin_fit(self) -> None:
        """Check the settings, and fix the seed."""
        check_parameters(self)
        if self.l2_regularization and not self.newton:
            raise ValueError(
                f"l2_regularization={self.l2_regularization!r} needs newton=True: "
                "the penalty is part of the second-order gain."
            )
        if self._resuming:
            warm_start.check_settings(self)
        else:
            self._seed = draw_seed(self.random_state)

    def _hold_out(self, X: Floats, strata: Any, has_val: bool, unit: str = "row") -> Mask | None:
        """The rows that early stopping holds out of X; None if it is off, or has X_val."""
        out, holdout_hash = None, b""
        if self.n_iter_no_change is not None and not has_val:
            out = hold_out_rows(strata, self.validation_fraction, self._seed, unit)
            holdout_hash = sha256(X.tobytes() + out.tobytes()).digest()
            if self._resuming and holdout_hash != self._holdout_hash:
                raise ValueError(
                    "With warm_start=True, early stopping cannot hold out rows that earlier rounds "
                    "may have been fitted to. Give the same X and validation_fraction each time, "
                    "or pass X_val and y_val, or set warm_start=False to start again."
                )
        self._holdout_hash: bytes = holdout_hash
        return out

    def _choose_loss(self, y: Floats, weight: Weights) -> None:
        is_object = hasattr(self.loss, "value") and hasattr(self.loss, "gradient")
        if isinstance(self.loss, type) or not (is_object or str(self.loss) in self._loss_names):
            raise ValueError(
                f"loss must be one of {', '.join(map(repr, self._loss_names))}, or an object (not "
                f"its class) with value(y, F) and gradient(y, F) methods. Got {self.loss!r}."
            )
        loss = self._named_loss(y, weight) or wrap_custom_loss(self.loss, y)
        if self._resuming:
            warm_start.check_same_loss(self.loss_, loss)
        if (
            is_object or not self._resuming
        ):  # a named loss stays, so that Huber's scores keep their δ
            self._loss: Loss = loss
            wrapped = getattr(loss, "wrapped", None)
            self.loss_: Loss = wrapped if isinstance(wrapped, Loss) else loss

    def _learner(self, train: Sample) -> Learner:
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
        rate = self.learning_rate
        return TreeLearner(train, fitter, self.newton, rate, self.subsample, self._seed)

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
        tags.input_tags.allow_nan = True
        if is_regressor(self.weak_learner):
            tags.input_tags.allow_nan = get_tags(self.weak_learner).input_tags.allow_nan
        return tags


def _predict(model: Any, X: Floats) -> Floats:
    """The predictions of a learner that has just been fitted."""
    is_tree = isinstance(model, Tree)
    return model.value[apply_unchecked(model, X)] if is_tree else model.predict(X)


def _check_finite(train_score: float, m: int, rate: float) -> None:
    if not isfinite(train_score):
        raise ValueError(
            f"The training loss overflowed in round {m}. Lower learning_rate (it is {rate:g}), "
            "or rescale y if its values are enormous."
        )
