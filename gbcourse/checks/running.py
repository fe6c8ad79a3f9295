"""Probes: ways to call a student's function, and to turn what it returns into numbers."""

import copy
from collections.abc import Callable
from typing import Any

import numpy as np

from gbteach.checks.running import returned_parts, returned_value, same_data
from gbteach.checks.values import InvalidAnswer

__all__ = ["model_predictions", "require_same_refit", "returned_parts", "returned_value"]


def model_predictions(function: Callable[..., Any], /, X_new: np.ndarray, **inputs: Any) -> Any:
    """A probe for a function that returns a model: what does the model say about `X_new`?"""
    model = returned_value(function, **inputs)
    if not callable(model):
        raise InvalidAnswer(
            "returns no model",
            "Return a function that can be called on new rows later: define `predict(X_new)` "
            "inside yours, and end with `return predict`, without brackets.",
        )
    first = copy.deepcopy(returned_value(model, X_new=X_new))
    if not same_data(first, model(X_new)):
        hint = (
            "Your model gave two different predictions for the same rows. Check that `predict` "
            "starts its sum afresh on every call."
        )
        raise InvalidAnswer("model changes with use", hint)
    return {"predictions for X_new": first}


def require_same_refit(first: np.ndarray, second: np.ndarray) -> None:
    """For the probe of a class: compare its predictions after two fits to the same data."""
    if not np.array_equal(first, second, equal_nan=True):
        hint = (
            "A second `fit` on the same data gave another model. Each fit must start afresh, "
            "with the settings that `__init__` was given."
        )
        raise InvalidAnswer("second fit builds on the first", hint)
