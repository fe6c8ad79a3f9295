"""Boosting any scikit-learn regressor in place of the trees (lesson 09)."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn import base
from sklearn.utils.validation import has_fit_parameter

from gbcourse._numerics.arrays import Floats, Weights, by_class, stack_columns, weights_of
from gbcourse.boosting import Sample, draw_rows

TREE_SETTINGS = "max_depth min_samples_split min_samples_leaf max_features max_bins newton"


@dataclass(frozen=True)
class ScaledModel:
    """A fitted scikit-learn regressor, and the step γ that multiplies its predictions."""

    model: Any
    step: float = 1.0

    def predict(self, X: ArrayLike) -> Floats:
        return self.step * np.ravel(self.model.predict(X)).astype(float)


class RegressorLearner:
    """Fit a copy of a regressor to the pseudo-residuals, then search for one step."""

    def __init__(self, train: Sample, template: Any, subsample: float, seed: int) -> None:
        self.train, self.template, self.subsample, self.seed = train, template, subsample, seed
        self.X = train.X.copy()  # some learners keep their X, and the user may change theirs
        self.X.flags.writeable = False  # others, such as those with copy_X=False, would change it

    def fit(self, r: Floats, F: Floats, m: int) -> tuple[list[ScaledModel], Floats]:
        keep = draw_rows(len(r), self.subsample, self.seed, m)
        rows = slice(None) if keep is None else keep
        weight = weights_of(self.train.weight, rows)
        models = [
            self._fit_one(self.X[rows], target[rows], weight, seed=[self.seed, m, k + 1])
            for k, target in enumerate(by_class(r))
        ]
        direction = stack_columns([ScaledModel(model).predict(self.X) for model in models])
        loss = self.train.loss_at(F)
        step = loss.step_along(direction[rows], self.train.y[rows], F[rows], weight)
        return [ScaledModel(model, step) for model in models], step * direction

    def _fit_one(self, X: Floats, r: Floats, weight: Weights, seed: list[int]) -> Any:
        model, rng = base.clone(self.template), np.random.default_rng(seed)
        for name, value in model.get_params().items():
            if name.endswith("random_state") and value is None:
                model.set_params(**{name: int(rng.integers(2**31))})
        model.fit(X, r, **({} if weight is None else {"sample_weight": weight}))
        return model


def is_regressor(model: Any) -> bool:
    """Is this a scikit-learn regressor? Unlike scikit-learn's own test, this takes anything."""
    return isinstance(model, base.BaseEstimator) and base.is_regressor(model)


def check_weak_learner(booster: Any, has_weights: bool) -> None:
    """Raise ValueError, with the reason, if the booster cannot use its `weak_learner`."""
    learner = booster.weak_learner
    if isinstance(learner, base.BaseEstimator) and base.is_classifier(learner):
        raise ValueError(
            f"weak_learner must be a regressor, but {type(learner).__name__} is a classifier. "
            "Even for classes, each round fits gradients, which are numbers and not labels."
        )
    if not is_regressor(learner):
        raise ValueError(
            "weak_learner must be None or a scikit-learn regressor, such as LinearRegression() "
            f"with its brackets. Got {learner!r}."
        )
    for name in TREE_SETTINGS.split():
        if getattr(booster, name) != getattr(type(booster), name):  # the class holds the default
            raise ValueError(
                f"{name}={getattr(booster, name)!r} shapes the built-in trees, which weak_learner "
                "replaces. Leave it at its default, and set up the weak_learner itself."
            )
    if has_weights and not has_fit_parameter(learner, "sample_weight"):
        raise ValueError(
            f"sample_weight was given, but weak_learner {type(learner).__name__} does not take it."
        )
