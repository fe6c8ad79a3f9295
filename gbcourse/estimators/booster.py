"""What the regressor, the classifier and the ranker share: running the loop, keeping its result."""

from collections.abc import Iterator
from math import isfinite
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags, get_tags

from gbcourse.arrays import Floats
from gbcourse.boosting import Learner, Sample, boost
from gbcourse.ensemble import Ensemble, round_step
from gbcourse.estimators.bookmark import Bookmark
from gbcourse.estimators.inputs import check_features
from gbcourse.estimators.parameters import check_parameters, tree_fitter
from gbcourse.estimators.regression_tree import draw_seed, gain_shares
from gbcourse.estimators.weak_learner import check_weak_learner, is_regressor
from gbcourse.learners import AnyLearner, Chance, TreeLearner
from gbcourse.stopping import Stopping


class Booster(BaseEstimator):
    """The base of the three boosted estimators; `BoostedRegressor` describes the parameters."""

    n_estimators: int
    learning_rate: float
    subsample: float
    warm_start: bool
    n_iter_no_change: int | None
    tol: float
    validation_fraction: float
    loss_threshold: float | None
    newton: bool
    l2_regularization: float
    random_state: Any
    init: str | None = None
    weak_learner: Any = None

    def _keep_parameters(self, given: dict[str, Any]) -> None:
        """Store the arguments of `__init__` under their own names, as scikit-learn expects."""
        for name, value in given.items():
            if name != "self":
                setattr(self, name, value)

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

    def _holds_out(self, has_validation_rows: bool, resuming: bool) -> bool:
        """Whether early stopping must take its validation rows out of the training rows."""
        holds_out = self.n_iter_no_change is not None and not has_validation_rows
        if holds_out and resuming and self._share_held_out != self.validation_fraction:
            raise ValueError(
                "With warm_start=True, early stopping cannot hold out rows that earlier rounds "
                "were fitted to. Pass X_val and y_val, or set warm_start=False to start again."
            )
        self._share_held_out: float | None = self.validation_fraction if holds_out else None
        return holds_out

    def _boost(self, train: Sample, validation: Sample | None, resuming: bool) -> None:
        """Add rounds until a stopping rule says to halt, and keep the ones that it chooses."""
        learner = self._learner(train, resuming)
        stopping = Stopping(self.loss_threshold, self.n_iter_no_change, self.tol)
        if resuming:
            before = self.ensemble_
            F = self._bookmark.scores(before, train.X)
            self._replay(stopping, validation)
            stopping.latest_train_score = train.loss.score(train.y, F, train.weight)
        else:
            start = train.loss.best_constant(train.y, train.weight)
            before = Ensemble(np.zeros(np.shape(start))[()] if self.init == "zero" else start)
            F = before.starting_scores(len(train.X))

        rate, rounds = float(self.learning_rate), list(before.rounds)
        to_do = range(len(rounds), 0 if stopping.should_stop() else self.n_estimators)
        if validation:
            F_val, has_gaps = before.scores(validation.X), bool(np.isnan(validation.X).any())
        loop = boost(train, F, learner, rate, to_do)
        with np.errstate(over="ignore", invalid="ignore", divide="ignore"):  # reported below
            for models, F in loop:
                rounds.append(models)
                score, validation_score = train.loss.score(train.y, F, train.weight), None
                if not isfinite(score):
                    raise ValueError(
                        f"The training loss overflowed in round {len(rounds)}. Lower learning_rate "
                        f"(it is {rate:g}), or rescale y if its values are enormous."
                    )
                if validation:
                    F_val = F_val + round_step(models, rate, validation.X, has_gaps)
                    validation_score = validation.loss.score(validation.y, F_val, validation.weight)
                stopping.record(score, validation_score)
                if stopping.should_stop():
                    break

        self.n_estimators_: int = stopping.rounds_to_keep()
        rates = before.rates + [rate] * (len(rounds) - len(before.rounds))
        kept = slice(self.n_estimators_)
        self.ensemble_: Ensemble = Ensemble(before.start, rounds[kept], rates[kept])
        self.train_score_: Floats = np.array(stopping.train_scores)
        self.validation_score_: Floats = np.array(stopping.validation_scores)
        may_go_on = self.warm_start and self.n_estimators_ == len(rounds)
        self._bookmark: Bookmark = Bookmark(train.X, F) if may_go_on else Bookmark()

    def _replay(self, stopping: Stopping, validation: Sample | None) -> None:
        """Tell the stopping rules about the rounds already fitted."""
        train_scores = self.train_score_[: self.n_estimators_].tolist()
        if validation is None:
            stopping.train_scores = train_scores
            return
        # The validation rows may be new, so score them again.
        for score, F in zip(train_scores, self.ensemble_.staged_scores(validation.X), strict=True):
            stopping.record(score, validation.loss.score(validation.y, F, validation.weight))

    def _learner(self, train: Sample, resuming: bool) -> Learner:
        chance = Chance(self._seed, self.subsample)
        if resuming and self.ensemble_.has_trees != (self.weak_learner is None):
            raise ValueError("warm_start=True cannot switch between trees and a weak_learner.")
        if self.weak_learner is not None:
            check_weak_learner(self, weighted=train.weight is not None)
            return AnyLearner(train, self.weak_learner, chance)
        if self.newton and not hasattr(train.loss, "hessian"):
            raise ValueError(
                "newton=True needs a loss with a hessian(y, F) method, such as 'squared_error', "
                f"'poisson' or 'log_loss'. Got loss={getattr(self, 'loss', None)!r}."
            )
        fitter = tree_fitter(self, train.X, self.l2_regularization)
        return TreeLearner(train, fitter, chance, self.newton)

    def _scores(self, X: ArrayLike) -> Floats:
        return self._fitted().scores(check_features(self, X, reset=False))

    def _staged_scores(self, X: ArrayLike) -> Iterator[Floats]:
        # Copies, so that a caller who changes one stage in place cannot spoil the next.
        return map(np.copy, self._fitted().staged_scores(check_features(self, X, reset=False)))

    def _fitted(self) -> Ensemble:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet: call fit first.")
        return self.ensemble_

    @property
    def estimators_(self) -> np.ndarray:
        return self._fitted().table_of_learners

    @property
    def feature_importances_(self) -> Floats:
        if not self._fitted().has_trees:
            raise AttributeError(
                "feature_importances_ comes from the gains of the built-in trees. With a "
                "weak_learner, use sklearn.inspection.permutation_importance."
            )
        return gain_shares(self.estimators_.ravel())

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "ensemble_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        learner = self.weak_learner
        tags.input_tags.allow_nan = (
            not is_regressor(learner) or get_tags(learner).input_tags.allow_nan
        )
        return tags
