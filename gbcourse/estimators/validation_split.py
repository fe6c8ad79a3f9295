"""The rows that early stopping watches: given by the user, or held out from the training rows."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gbcourse.arrays import Floats, Mask
from gbcourse.estimators.inputs import check_features, check_target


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
        return np.asfortranarray(table), check_target(y_val, len(table), numeric)
    except ValueError as error:
        raise ValueError(f"In X_val and y_val: {error}") from error


def hold_out_rows(strata: np.ndarray, fraction: float, seed: int, unit: str = "row") -> Mask:
    """Mark `fraction` of each stratum (rounded up) for validation, but never a whole stratum.

    scikit-learn's stratified split refuses a class with one row, and can leave a rare class out
    of the training rows. Here such a class simply stays in training.
    """
    shuffled = np.random.default_rng(seed).permutation(len(strata))
    held_out = np.zeros(len(strata), dtype=bool)
    for stratum in np.unique(strata):
        rows = shuffled[strata[shuffled] == stratum]
        count = int(np.ceil(fraction * len(rows) - 1e-9))
        held_out[rows[: min(count, len(rows) - 1)]] = True
    if not held_out.any():
        raise ValueError(
            f"Early stopping (n_iter_no_change) needs a {unit} to hold out, but every "
            f"{unit} is needed for training (n_samples={len(strata)}, counting each {unit} once). "
            "Pass validation rows to fit, or more data."
        )
    return held_out
