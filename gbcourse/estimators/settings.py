"""What each parameter may be, and errors that name the parameter, the value and the choices."""

from collections.abc import Callable
from math import ceil, inf, log2, sqrt
from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from gbcourse._numerics.arrays import Floats
from gbcourse._numerics.tree_fitter import TreeFitter

Rule = tuple[str, Callable[[Any], bool]]


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and -inf < float(value) < inf


def _integer(least: int) -> Rule:
    return (
        f"a whole number, {least} or more",
        lambda value: _is_number(value) and isinstance(value, Integral) and int(value) >= least,
    )


def _number(text: str, holds: Callable[[Any], bool]) -> Rule:
    return text, lambda value: _is_number(value) and holds(value)


def _literal(word: str) -> Rule:
    return repr(word), lambda value: isinstance(value, str) and value == word


NONE: Rule = ("None", lambda value: value is None)
FLAG: Rule = ("True or False", lambda value: isinstance(value, bool | np.bool_))
NOT_NEGATIVE = _number("a number, 0 or more", lambda value: value >= 0)
BELOW_ONE = _number("a number strictly between 0 and 1", lambda value: 0 < value < 1)
UP_TO_ONE = _number("a fraction above 0 and at most 1.0", lambda value: 0 < value <= 1)
SHARE: Rule = (UP_TO_ONE[0], lambda value: not isinstance(value, Integral) and UP_TO_ONE[1](value))
RANDOM_STATE: Rule = ("a RandomState", lambda value: isinstance(value, np.random.RandomState))

RULES: dict[str, list[Rule]] = {
    "alpha": [BELOW_ONE],
    "n_estimators": [_integer(1)],
    "learning_rate": [NOT_NEGATIVE],
    "max_depth": [_integer(1), NONE],
    "min_samples_split": [_integer(2), SHARE],
    "min_samples_leaf": [_integer(1), BELOW_ONE],
    "max_features": [_integer(1), SHARE, _literal("sqrt"), _literal("log2"), NONE],
    "subsample": [UP_TO_ONE],
    "init": [NONE, _literal("zero")],
    "warm_start": [FLAG],
    "n_iter_no_change": [_integer(1), NONE],
    "tol": [NOT_NEGATIVE],
    "validation_fraction": [BELOW_ONE],
    "loss_threshold": [_number("a number", lambda value: True), NONE],
    "newton": [FLAG],
    "normalize": [FLAG],
    "l2_regularization": [NOT_NEGATIVE],
    "max_bins": [_integer(2), NONE],
    "random_state": [_integer(0), RANDOM_STATE, NONE],
}


def check_parameters(estimator: Any) -> None:
    """Raise ValueError for the first parameter that breaks its rules."""
    for name, value in vars(estimator).items():
        if name in RULES and not any(holds(value) for _, holds in RULES[name]):
            allowed = ", or ".join(text for text, _ in RULES[name])
            raise ValueError(f"{name} must be {allowed}. Got {value!r}.")


def tree_fitter(estimator: Any, X: Floats, l2: float = 0.0) -> TreeFitter:
    """Turn an estimator's tree settings, some of them shares, into counts for this table."""
    n_rows, n_features = X.shape

    def rows(setting: Any) -> int:
        is_count = isinstance(setting, Integral)
        return min(int(setting), n_rows + 1) if is_count else ceil(setting * n_rows)

    min_split, min_leaf = rows(estimator.min_samples_split), rows(estimator.min_samples_leaf)
    wanted = estimator.max_features or n_features
    if isinstance(wanted, str):
        wanted = sqrt(n_features) if wanted == "sqrt" else log2(n_features)
    elif not isinstance(wanted, Integral):
        wanted *= n_features
    return TreeFitter(
        X,
        estimator.max_bins and min(int(estimator.max_bins), n_rows),
        max_depth=min(int(estimator.max_depth or n_rows), n_rows),
        min_samples_split=max(min_split, 2 * min_leaf),
        min_samples_leaf=min_leaf,
        max_features=max(1, min(int(wanted), n_features)),
        l2=float(l2),
    )


def draw_seed(random_state: Any) -> int:
    """The one integer that seeds every random choice in a fit."""
    if isinstance(random_state, Integral):
        return int(random_state)
    return int(check_random_state(random_state).randint(2**31 - 1))
