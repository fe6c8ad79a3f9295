"""Check the arrays that users pass in, and keep a failed fit from changing a model."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, time, timedelta
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils import check_array, column_or_1d
from sklearn.utils.validation import validate_data

from gbcourse._numerics.arrays import Floats, Weights, as_labels
from gbcourse.estimators.pipelines import refuse_untransformed

NUMBER_KINDS = ("integer", "floating", "mixed-integer-float", "boolean")
TIMES = (date, time, timedelta, pd.Period, np.datetime64, np.timedelta64)


def check_features(estimator: Any, X: ArrayLike, reset: bool) -> Floats:
    """X as a float64 table, with NaN where missing. Infinity and wrong columns are refused."""
    if isinstance(X, pd.DataFrame):
        if any(dtype.kind not in "biuf" for dtype in X.dtypes):
            X = X.apply(_as_numbers)
    elif isinstance(X, list | tuple | np.ndarray):
        cells = np.asarray(X)
        _refuse_times_and_complex(cells, "X")
        if cells.dtype == object or np.ma.is_masked(X):
            X = np.where(pd.isna(cells) | np.ma.getmask(X), np.nan, cells)
    elif hasattr(X, "__array__"):  # another library's table, whose column names must survive
        _refuse_times_and_complex(np.asarray(X), "X")
    return validate_data(estimator, X, reset=reset, dtype=np.float64, ensure_all_finite="allow-nan")


def _refuse_times_and_complex(values: np.ndarray, name: str) -> None:
    """NumPy would turn a time into a count of whatever unit it happens to be stored in."""
    kinds = {values.dtype.type}
    if values.dtype == object:
        kinds = set(map(type, values[~pd.isna(values)]))
    if any(issubclass(kind, TIMES) for kind in kinds):
        raise ValueError(
            f"{name} holds dates or times. Turn them into numbers first, in a unit of your choice: "
            "for days, divide a time difference by np.timedelta64(1, 'D')."
        )
    if any(issubclass(kind, complex | np.complexfloating) for kind in kinds):
        raise ValueError(f"Complex data not supported. {name} must hold real numbers.")


def _as_numbers(column: pd.Series) -> pd.Series:
    values = column.astype(object)
    _refuse_times_and_complex(values.to_numpy(), f"Column {column.name!r} of X")
    if any(issubclass(kind, str) for kind in set(map(type, values))):
        raise ValueError(
            f"Column {column.name!r} of X holds text. Turn it into numbers first, with "
            "OneHotEncoder or pandas.get_dummies."
        )
    try:
        return values.mask(values.isna(), np.nan).astype(float)
    except (TypeError, ValueError) as error:
        raise ValueError(f"Column {column.name!r} of X must hold numbers: {error}") from error


def check_target(y: ArrayLike | None, n_rows: int, numeric: bool) -> np.ndarray:
    """y as a vector with an entry for each row of X, none of them missing or infinite."""
    if y is None:
        raise ValueError("This estimator requires y to be passed, but the target y is None.")
    target = as_labels(y)
    has_missing = target.dtype.kind in "OTmM" and pd.isna(target.astype(object)).any()
    if has_missing or np.ma.is_masked(y):
        raise ValueError("Input y contains NaN or another missing value. Drop those rows.")
    if numeric:
        _refuse_times_and_complex(target, "y")
    if numeric and target.dtype.kind in "OUS":
        try:
            target = target.astype(np.float64)
        except (TypeError, ValueError) as error:
            raise ValueError(f"y must hold numbers, with none missing: {error}") from error
    elif target.dtype == object and pd.api.types.infer_dtype(target.ravel()) in NUMBER_KINDS:
        target = np.array(target.tolist())
    target = check_array(target, ensure_2d=False, dtype=float if numeric else None, input_name="y")
    if target.ndim != 1:
        target = column_or_1d(target, warn=True)
    if len(target) != n_rows:
        raise ValueError(
            f"Found inconsistent numbers of samples: X has {n_rows} rows and y has {len(target)}."
        )
    return target


def check_validation(
    estimator: Any, X_val: ArrayLike | None, y_val: ArrayLike | None, numeric: bool
) -> tuple[Floats, np.ndarray] | None:
    """X_val and y_val as arrays, or None if neither was given."""
    if X_val is None and y_val is None:
        return None
    if X_val is None or y_val is None:
        raise ValueError("X_val and y_val must be given together. Got only one of them.")
    refuse_untransformed(X_val)
    try:
        table = check_features(estimator, X_val, reset=False)
        return np.ascontiguousarray(table), check_target(y_val, len(table), numeric)
    except ValueError as error:
        raise ValueError(f"In X_val and y_val: {error}") from error


def weigh_validation(
    given: tuple[Floats, np.ndarray] | None, sample_weight_val: ArrayLike | None, weight: Weights
) -> tuple[Floats, np.ndarray, Weights] | None:
    """The validation rows with their weights. `weight` is that of the training rows."""
    if given is None:
        if sample_weight_val is not None:
            raise ValueError("sample_weight_val was given without X_val and y_val. Pass those too.")
        return None
    if sample_weight_val is None and weight is not None and np.ptp(weight) > 0:
        raise ValueError(
            "sample_weight differs from row to row, but X_val has no weights, so training and "
            "validation would measure different losses. Pass sample_weight_val, with a weight for "
            "each row of X_val, or sample_weight_val=1 to count those rows equally."
        )
    return drop_zero_weights(*given, sample_weight_val, "sample_weight_val")


def drop_zero_weights(
    X: Floats, y: np.ndarray, given: ArrayLike | None, name: str = "sample_weight"
) -> tuple[Floats, np.ndarray, Weights]:
    """Check the weights. Drop rows of weight 0, so that they cannot move a threshold."""
    if given is None:
        return X, y, None
    if isinstance(given, str) or np.ma.is_masked(given):
        raise ValueError(f"{name} must hold a number for each row. Got {given!r}.")
    if np.ndim(np.asarray(given)) == 0:
        given = np.full(len(X), given)
    _refuse_times_and_complex(np.asarray(given), name)
    weight = check_array(given, ensure_2d=False, dtype=float, input_name=name)
    if weight.shape != (len(X),):
        raise ValueError(f"{name} must have shape {(len(X),)}. Got {weight.shape}.")
    if weight.min() < 0:
        raise ValueError(f"{name} must be 0 or more. Got {weight.min():g}.")
    if not weight.any():
        raise ValueError(f"{name} is zero for every row; at least one must be above zero.")
    if not 1e-100 < weight.max() < 1e100:  # the gain of a split multiplies two sums of weights
        raise ValueError(
            f"The largest {name} must be between 1e-100 and 1e100. Got {weight.max():g}."
        )
    return X[weight > 0], y[weight > 0], weight[weight > 0]


@contextmanager
def restore_on_failure(estimator: Any) -> Iterator[None]:
    """If the block fails or is interrupted, put the estimator back as it was."""
    before = dict(vars(estimator))
    try:
        yield
    except BaseException:
        vars(estimator).clear()
        vars(estimator).update(before)
        raise
