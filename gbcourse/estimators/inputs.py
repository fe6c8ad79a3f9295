"""Check the arrays that users pass in, and keep a failed fit from spoiling a model."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, time, timedelta
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils import check_array, column_or_1d
from sklearn.utils.validation import validate_data

from gbcourse.arrays import Floats, Weights

NUMBER_KINDS = ("integer", "floating", "mixed-integer-float", "boolean")


def check_features(estimator: Any, X: ArrayLike, reset: bool) -> Floats:
    """X as a float64 table, with NaN where missing. Infinity and wrong columns are refused."""
    if isinstance(X, pd.DataFrame) and any(dtype.kind not in "biuf" for dtype in X.dtypes):
        X = X.apply(_as_numbers)
    elif isinstance(X, np.ndarray) and (X.dtype == object or np.ma.is_masked(X)):
        X = np.where(pd.isna(np.asarray(X)) | np.ma.getmask(X), np.nan, X)
    return validate_data(estimator, X, reset=reset, dtype=np.float64, ensure_all_finite="allow-nan")


def _as_numbers(column: pd.Series) -> pd.Series:
    values = column.astype(object)
    kinds = set(map(type, values.dropna()))
    for kind, text in [(str, "text"), ((date, time, timedelta, pd.Period), "dates or times")]:
        if any(issubclass(found, kind) for found in kinds):  # type: ignore[arg-type]
            raise ValueError(
                f"Column {column.name!r} of X holds {text}. Turn it into numbers first; for text, "
                "use OneHotEncoder or pandas.get_dummies."
            )
    try:
        return values.mask(values.isna(), np.nan).astype(float)
    except (TypeError, ValueError) as error:
        raise ValueError(f"Column {column.name!r} of X must hold numbers: {error}") from error


def check_target(y: ArrayLike | None, n_rows: int, numeric: bool) -> np.ndarray:
    """y as a vector with an entry for each row of X, none of them missing or infinite."""
    if y is None:
        raise ValueError("This estimator requires y to be passed, but the target y is None.")
    target = np.asarray(y)
    # A list of text and NaN has just become all text, so look at it as it was given.
    has_gap = target.dtype.kind in "OUmM" and pd.isna(np.asarray(y, dtype=object)).any()
    if has_gap or np.ma.is_masked(y):
        raise ValueError("Input y contains NaN or another missing value. Drop those rows.")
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
    try:
        table = check_features(estimator, X_val, reset=False)
        return np.ascontiguousarray(table), check_target(y_val, len(table), numeric)
    except ValueError as error:
        raise ValueError(f"In X_val and y_val: {error}") from error


def drop_weightless(
    X: Floats, y: np.ndarray, sample_weight: ArrayLike | None
) -> tuple[Floats, np.ndarray, Weights]:
    """Check the weights. Rows that weigh nothing go, so that they cannot move a threshold."""
    if sample_weight is None:
        return X, y, None
    if isinstance(sample_weight, str) or np.ma.is_masked(sample_weight):
        raise ValueError(f"sample_weight must hold a number for each row. Got {sample_weight!r}.")
    if np.ndim(np.asarray(sample_weight)) == 0:
        sample_weight = np.full(len(X), sample_weight)
    weight = check_array(sample_weight, ensure_2d=False, dtype=float, input_name="sample_weight")
    if weight.shape != (len(X),):
        raise ValueError(f"sample_weight must have shape {(len(X),)}. Got {weight.shape}.")
    if weight.min() < 0:
        raise ValueError(f"sample_weight must be 0 or more. Got {weight.min():g}.")
    if not weight.any():
        raise ValueError("sample_weight is zero for every row; at least one must be above zero.")
    if not 1e-100 < weight.max() < 1e100:  # the gain of a cut multiplies two sums of weights
        raise ValueError(
            f"The largest sample_weight must be between 1e-100 and 1e100. Got {weight.max():g}."
        )
    return X[weight > 0], y[weight > 0], weight[weight > 0]


@contextmanager
def all_or_nothing(estimator: Any) -> Iterator[None]:
    """If the block fails or is interrupted, put the estimator back as it was."""
    before = dict(vars(estimator))
    try:
        yield
    except BaseException:
        vars(estimator).clear()
        vars(estimator).update(before)
        raise
