"""Wrap a loss that the user wrote or subclassed, so that no inherited formula can override it."""

from collections.abc import Callable
from copy import deepcopy
from functools import partial
from inspect import getattr_static
from typing import Any

import numpy as np

from gbcourse._numerics.arrays import Floats, Weights
from gbcourse._numerics.loss_checks import check_gradient, check_results, curvature
from gbcourse.losses import Loss

# Methods that are only correct for a class's own `value` and `gradient`.
FORMULA_METHODS = "hessian best_constant best_step step_along fill_leaves score step_increases_loss"


def wrap_custom_loss(wrapped: Any, y: Floats) -> Loss:
    """Copy a user's loss into a `Loss`, and raise for mistakes that would fail silently."""
    copy = deepcopy(wrapped)
    loss = copy if _is_built_in(copy) else CustomLoss(copy)
    check_results(loss, y)
    if isinstance(loss, CustomLoss):
        loss.choose_leaf_rule(y)
        check_gradient(loss, y)
    return loss


class CustomLoss(Loss):
    """A `Loss` around any object with `value` and `gradient` (and `hessian`, `prediction`).

    The object works on copies, so it may change its arguments or reuse its results. If it is a
    `Loss`, its other methods are used too, unless they were written for its parent class.
    """

    def __init__(self, wrapped: Any) -> None:
        self.wrapped = wrapped
        names = ["hessian", "prediction"]
        if isinstance(wrapped, Loss):
            self.damping, self.step_limit = wrapped.damping, wrapped.step_limit
            self.subsample_leaf_limit = wrapped.subsample_leaf_limit
            names = [
                name for name in FORMULA_METHODS.split() if not _is_for_parent_loss(wrapped, name)
            ]
            names.append("prediction")  # a score means the same under any loss
            if _is_for_parent_loss(wrapped, "hessian"):
                self.hessian = self._estimated_hessian
        for name in names:
            if hasattr(wrapped, name) and _defining_class(wrapped, name) not in Loss.__mro__:
                setattr(self, name, partial(_call_on_copies, getattr(wrapped, name)))

    def choose_leaf_rule(self, y: Floats) -> None:
        """Keep the object's rule, if that suits its loss. Otherwise search for the best step."""
        if not isinstance(self.wrapped, Loss):
            return
        self.leaf_rule = self.wrapped.leaf_rule
        if _is_for_parent_loss(self.wrapped, "leaf_rule"):
            # A Newton step suits any curved loss. The mean suits squared error alone.
            is_curved = (curvature(self, y, np.zeros_like(y)) > 0).all()
            if not (self.leaf_rule == "newton" and (is_curved or y.ndim == 2)):
                self.leaf_rule = "best"
        if self.leaf_rule == "best" and y.ndim == 2:
            raise ValueError("With more than two classes, loss.leaf_rule must be 'newton'.")

    def value(self, y: Floats, F: Floats) -> Floats:
        return np.asarray(_call_on_copies(self.wrapped.value, y, F), dtype=float)

    def gradient(self, y: Floats, F: Floats) -> Floats:
        return np.asarray(_call_on_copies(self.wrapped.gradient, y, F), dtype=float)

    def _estimated_hessian(self, y: Floats, F: Floats) -> Floats:
        return np.abs(curvature(self, y, F))  # where a loss curves down, a step must still descend

    def best_constant(self, y: Floats, weight: Weights = None) -> Any:
        if y.ndim == 1:
            return super().best_constant(y, weight)
        F = np.zeros_like(y)
        for _ in range(100):  # search for one class's score at a time, until none of them moves
            before = F[0].copy()
            for one_class in np.eye(y.shape[1]):
                F += one_class * self.step_along(np.tile(one_class, (len(y), 1)), y, F, weight)
            if np.abs(F[0] - before).max() < 1e-9:
                break
        return F[0].copy()

    def for_round(self, y: Floats, F: Floats, weight: Weights = None) -> Loss:
        if not isinstance(self.wrapped, Loss) or _is_for_parent_loss(self.wrapped, "for_round"):
            return self
        chosen = _call_on_copies(self.wrapped.for_round, y, F, weight)
        if chosen is self.wrapped:
            return self
        loss = CustomLoss(chosen)
        loss.choose_leaf_rule(y)
        return loss

    def __repr__(self) -> str:
        return repr(self.wrapped)


def _is_built_in(loss: Any) -> bool:
    """Whether it is one of ours, with no method replaced."""
    return type(loss).__module__ == Loss.__module__ and not any(map(callable, vars(loss).values()))


def _defining_class(loss: Any, name: str) -> type | None:
    """The class from which `loss` gets an attribute. None if it is set on the object, or absent."""
    if name in getattr(loss, "__dict__", ()):
        return None
    return next((kind for kind in type(loss).__mro__ if name in vars(kind)), None)


def _is_for_parent_loss(loss: Loss, name: str) -> bool:
    """Whether an attribute comes from a class whose `value` or `gradient` has been overridden."""
    owner = _defining_class(loss, name)
    for formula in "value", "gradient":
        original = getattr_static(owner, formula, None)
        if original not in (None, getattr(Loss, formula), getattr_static(loss, formula)):
            return True
    return False


def _call_on_copies(method: Callable[..., Any], *arguments: Any) -> Any:
    def copied(thing: Any) -> Any:
        return thing.copy() if isinstance(thing, np.ndarray) else thing

    return copied(method(*map(copied, arguments)))
