"""Convert a plot's input to arrays, and get any model's predictions on a grid of points."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from gbcourse._numerics.arrays import Floats


def as_columns(X: ArrayLike) -> Any:
    """X as a DataFrame or an array. A Series or a flat list is one column."""
    if isinstance(X, pd.Series) and X.name is not None:
        return X.to_frame()
    if isinstance(X, pd.DataFrame):
        return X
    table = np.asarray(X)
    return table[:, np.newaxis] if table.ndim == 1 else table


def as_vector(values: ArrayLike, dtype: type | None = float) -> np.ndarray:
    """A 1-D copy. If y stayed a column, it would broadcast against the predictions."""
    array: np.ndarray = np.array(values, dtype=dtype)
    if array.shape[1:] not in [(), (1,)]:
        raise ValueError(f"Expected one value a row, as in one column. Got shape {array.shape}.")
    return array.ravel()


def as_numeric(X: ArrayLike, n_features: int) -> tuple[Floats, list[str]]:
    """X as an array with exactly that many columns, and the columns' names."""
    X = as_columns(X)
    try:
        table = np.asarray(X, dtype=float)
    except (TypeError, ValueError) as error:
        raise ValueError(f"This picture needs numbers in X; encode any text. ({error})") from None
    if table.ndim != 2 or table.shape[1] != n_features:
        raise ValueError(f"This picture needs X of shape (rows, {n_features}). Got {table.shape}.")
    default = ["x"] if n_features == 1 else [f"feature {i + 1}" for i in range(n_features)]
    return table, [str(name) for name in getattr(X, "columns", default)]


def frame_like(X: ArrayLike, points: Floats) -> Any:
    """New points with X's column names, if it has any, as a model fitted on X expects."""
    return pd.DataFrame(points, columns=X.columns) if isinstance(X, pd.DataFrame) else points


def predict(model: Any, X: Any) -> Floats:
    """The predictions of an estimator, a function of X, or a constant."""
    if hasattr(model, "feature_names_in_") and isinstance(X, np.ndarray):
        X = pd.DataFrame(X, columns=model.feature_names_in_)
    answer = getattr(model, "predict", model)
    return np.broadcast_to(np.ravel(answer(X) if callable(answer) else answer), len(X))


def x_grid(x: Floats, span: tuple[float, float] | None = None) -> Floats:
    """A column of closely spaced values over the range of x."""
    low, high = span or (np.nanmin(x), np.nanmax(x))
    return np.linspace(low, high, 800)[:, np.newaxis]


def mesh_grid(table: Floats, steps: int) -> tuple[Floats, tuple[float, float, float, float]]:
    """Points that cover two columns' ranges row by row, and the extent that they cover."""
    low, high = np.nanmin(table, axis=0), np.nanmax(table, axis=0)
    margin = 0.04 * np.where(high > low, high - low, 1)
    low, high = low - margin, high + margin
    centres = low + (np.arange(steps)[:, np.newaxis] + 0.5) / steps * (high - low)
    points = np.column_stack([axis.ravel() for axis in np.meshgrid(*centres.T)])
    return points, (low[0], high[0], low[1], high[1])
