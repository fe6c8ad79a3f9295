"""Check the arrays that users pass in, and keep a failed fit from spoiling a model."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils import check_array, column_or_1d
from sklearn.utils.validation import validate_data

from gbcourse.arrays import Floats, Weights


def check_features(estimator: Any, X: ArrayLike, reset: bool) -> Floats:
    """X as a float64 table. NaN is allowed; infinity and the wrong columns are not."""
    if isinstance(X, pd.DataFrame):
        _refuse_text_and_dates(X)
    table = validate_data(estimator, X, reset=reset, dtype=np.float64, ensure_all_finite=False)
    if np.isinf(table).any():
        raise ValueError("Input X contains infinity. Use finite numbers, and NaN for a gap.")
    return table


def _refuse_text_and_dates(X: pd.DataFrame) -> None:
    for position, dtype in enumerate(X.dtypes):
        if dtype.kind not in "biuf":
            column = X.iloc[:, position]
            is_text = dtype.kind == "O" and any(isinstance(value, str) for value in column.unique())
            if is_text or dtype.kind in "mM":
                raise ValueError(
                    f"Column {column.name!r} of X holds {'text' if is_text else 'dates or times'}. "
                    "Turn it into numbers first; for text, use OneHotEncoder or pandas.get_dummies."
                )


def check_target(y: ArrayLike | None, n_rows: int, numeric: bool) -> np.ndarray:
    """y as a vector with an entry for each row of X, with no NaN or infinity."""
    if y is None:
        raise ValueError("This estimator requires y to be passed, but the target y is None.")
    is_plain = type(y) is np.ndarray and y.dtype == np.float64
    target = np.asarray(y)
    if not (is_plain and target.ndim == 1 and np.isfinite(target).all()):
        # A list of text and NaN has just become all text, so look at it as it was given.
        if target.dtype.kind in "OUmM" and pd.isna(np.asarray(y, dtype=object)).any():
            raise ValueError("Input y contains NaN or another missing value. Drop those rows.")
        if numeric and target.dtype.kind in "OUS":
            try:
                target = target.astype(np.float64)
            except (TypeError, ValueError) as error:
                raise ValueError(f"y must hold numbers, with none missing: {error}") from error
        dtype = np.float64 if numeric else None
        target = check_array(target, ensure_2d=False, dtype=dtype, input_name="y")
        target = column_or_1d(target, warn=True)
    if len(target) != n_rows:
        raise ValueError(
            f"Found inconsistent numbers of samples: X has {n_rows} rows and y has {len(target)}."
        )
    return target


def drop_weightless(
    X: Floats, y: np.ndarray, sample_weight: ArrayLike | None
) -> tuple[Floats, np.ndarray, Weights]:
    """Check the weights. Rows that weigh nothing go, so that they cannot move a threshold."""
    if sample_weight is None:
        return X, y, None
    if isinstance(sample_weight, str):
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
