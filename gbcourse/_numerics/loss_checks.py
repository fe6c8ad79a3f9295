"""Check that a loss's value, gradient and Hessian belong together, by finite differences."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from gbcourse._numerics.arrays import Floats, by_class, stack_columns
from gbcourse.losses import Loss

MAX_STEP_ERROR = 3  # the factor by which a step may be off: it allows for a dropped 2
MAX_STEP_ERROR_OF_ONES = 8  # a Hessian of 1 often stands in for log loss's, which is at most 1/4


def check_results(loss: Loss, y: Floats) -> None:
    """Raise ValueError unless the value and the gradient are finite, and of the right shape."""
    F = np.zeros_like(y)
    for name in ("value", "gradient"):
        result = getattr(loss, name)(y, F)
        shape = F.shape if name == "gradient" else (len(F),)
        if np.shape(result) != shape:
            raise ValueError(
                f"loss.{name}(y, F) must return one number a row, shape {shape}. "
                f"Got shape {np.shape(result)}."
            )
        if not np.isfinite(result).all():
            raise ValueError(f"loss.{name}(y, F) must be finite at F = 0, where the search starts.")


def check_gradient(loss: Loss, y: Floats) -> float:
    """Raise ValueError unless the value's slope is a constant times the gradient. Return that."""
    epsilon = 1e-4 * min(np.abs(y).max(), 1) * np.sign(loss.gradient(y, np.zeros_like(y)))
    if np.sum(loss.value(y, epsilon) - loss.value(y, -epsilon)) < 0:
        raise ValueError(
            "loss.gradient points downhill on loss.value. It must return the derivative with "
            "respect to F, not its negative: check the sign."
        )
    start = loss.best_constant(y)
    size = 1e-5 * _scale(y, start)
    # Near 0 and near the best constant, and on neither, since a loss may have a kink there.
    places = [np.full(y.shape, 123 * size), np.full(y.shape, start + 123 * size)]
    low, middle, high = (
        np.concatenate([loss.value(y, F + d * unit) for F in places for unit in _unit_vectors(y)])
        for d in (-size, 0, size)
    )
    slope = (high - low) / (2 * size)
    gradient = np.ravel([by_class(loss.gradient(y, F)) for F in places])
    error = (np.abs(high - 2 * middle + low) + 1e-14 * np.abs(middle).max()) / size
    reliable = np.abs(slope) > 100 * error
    usable = reliable & (gradient != 0)
    factor = float(np.median(slope[usable] / gradient[usable])) if usable.any() else 1.0
    excess = np.abs(slope - factor * gradient) - error - 0.02 * np.abs(slope)
    if reliable.any() and excess[at := excess.argmax()] > 1e-3 * np.abs(slope).mean():
        target, F = by_class(y).flat[at % y.size], np.ravel([by_class(F) for F in places])[at]
        raise ValueError(
            f"loss.gradient is not the derivative of loss.value: at y = {target:g} and F = {F:g} "
            f"it gives {gradient[at]:g}, and the slope is {slope[at]:g}. Do they belong to the "
            "same loss? A subclass that overrides one of them must override both."
        )
    return factor


def check_step_size(loss: Any, y: Floats, newton: bool, l2: float) -> None:
    """Raise ValueError if leaves of -G / (H + λ), or the mean gradient, would be far off in size.

    A Hessian need not be exact. A constant, an upper bound or an expectation can serve. All of
    those are near the slope of the gradient where a row is fitted well, so we check it there.
    """
    if not newton and loss.leaf_rule == "best":
        return  # a search finds the same step at any scale
    factor = check_gradient(loss, y)
    is_to_scale = _is_near(factor, 1, MAX_STEP_ERROR)
    if not is_to_scale and (l2 or (not newton and loss.leaf_rule == "mean")):
        raise ValueError(_describe_scale(factor))
    if not newton and loss.leaf_rule == "mean":
        return

    checked_hessian(loss, y, np.full(y.shape, 1e-5))
    found = []
    for F in _well_fitted_scores(loss, y):
        with np.errstate(all="ignore"):  # F = y may be far out, if F is a logarithm
            size = np.abs(loss.gradient(y, F))
            at = np.where(size > 0, size, np.inf).argmin().item()
            hessian, slope = np.ravel(loss.hessian(y, F))[at], curvature(loss, y, F).item(at)
        allowed = MAX_STEP_ERROR_OF_ONES if hessian == 1 else MAX_STEP_ERROR
        # A straight loss, such as absolute error, has no curvature: any positive number will do.
        if hessian > 0 and (_is_near(hessian, slope, allowed) or (slope == 0 and is_to_scale)):
            return
        found.append((y.item(at), F.item(at), hessian, slope))
    target, score, hessian, slope = found[0]
    if hessian > 0 and not is_to_scale:
        raise ValueError(_describe_scale(factor))
    raise ValueError(
        f"loss.hessian must be above 0 and near the derivative of loss.gradient, since each leaf "
        f"is divided by it. At y = {target:g} and F = {score:g} it gives {hessian:g}, and the "
        f"derivative is {slope:g}. Correct it; if the loss is straight, return ones or use "
        "newton=False."
    )


def checked_hessian(loss: Any, y: Floats, F: Floats) -> Floats:
    hessian = np.asarray(loss.hessian(y, F))
    if hessian.shape != F.shape or not np.isfinite(hessian).all():
        raise ValueError(f"loss.hessian(y, F) must give finite numbers of shape {F.shape}.")
    return hessian


def curvature(loss: Loss, y: Floats, F: Floats) -> Floats:
    """The derivative of the gradient in each score, by finite differences."""
    epsilon, columns = 1e-6 * _scale(y, F), []
    for k, unit in enumerate(_unit_vectors(y)):
        rise = loss.gradient(y, F + epsilon * unit) - loss.gradient(y, F - epsilon * unit)
        columns.append(by_class(rise)[k] / (2 * epsilon))
    return stack_columns(columns)


def _well_fitted_scores(loss: Loss, y: Floats) -> Iterator[Floats]:
    """Scores that fit some row well, moved a little so as to miss any kink."""
    if np.isin(y, (0, 1)).all():  # classes, whose losses curve most at 0
        yield np.full(y.shape, 1e-5)
    for F in np.full(y.shape, loss.best_constant(y)), y:
        yield F + 3e-6 * _scale(y, F)
        yield F - 3e-6 * _scale(y, F)


def _scale(y: Floats, F: Floats) -> float:
    """How large the scores are. y gives a floor, for scores that happen to be near 0."""
    return float(max(np.abs(F).max(), min(np.abs(y).max(), 1))) or 1.0


def _unit_vectors(y: Floats) -> Floats:
    """For each class, what adds 1 to that class's score alone."""
    return np.eye(len(by_class(y)))


def _is_near(one: float, other: float, factor: float) -> bool:
    return other / factor <= one <= other * factor


def _describe_scale(factor: float) -> str:
    return (
        f"loss.gradient is {1 / factor:.3g} times the derivative of loss.value, and with these "
        "settings its size sets the size of each step. Return each row's own derivative: do not "
        "divide it by the number of rows."
    )
