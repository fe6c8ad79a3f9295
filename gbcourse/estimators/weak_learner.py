"""Refuse a `weak_learner`, or settings beside it, that cannot work."""

from inspect import signature
from typing import Any

from sklearn import base
from sklearn.utils.validation import has_fit_parameter

TREE_SETTINGS = (
    "max_depth",
    "min_samples_split",
    "min_samples_leaf",
    "max_features",
    "max_bins",
    "newton",
)


def is_regressor(model: Any) -> bool:
    """Is this a scikit-learn regressor? Unlike scikit-learn's own test, this takes anything."""
    return isinstance(model, base.BaseEstimator) and base.is_regressor(model)


def check_weak_learner(booster: Any, weighted: bool) -> None:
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
    defaults = signature(type(booster)).parameters
    for name in TREE_SETTINGS:
        if getattr(booster, name) != defaults[name].default:
            raise ValueError(
                f"{name}={getattr(booster, name)!r} shapes the built-in trees, which weak_learner "
                "replaces. Leave it at its default, and set up the weak_learner itself."
            )
    if weighted and not has_fit_parameter(learner, "sample_weight"):
        raise ValueError(
            f"sample_weight was given, but weak_learner {type(learner).__name__} does not take it."
        )
