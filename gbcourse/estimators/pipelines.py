"""Catch validation rows that a `Pipeline` has passed on without transforming them.

The rows alone cannot show this, since honest validation rows may be unlike the training rows. So
we find the pipeline among our callers, and compare the rows with its input and with its output.
"""

import inspect
from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from gbcourse.arrays import Floats


def refuse_untransformed(X: Floats, X_val: Any) -> None:
    """Raise ValueError if X has been transformed by a pipeline and X_val plainly has not."""
    frame = inspect.currentframe()
    while frame := frame and frame.f_back:
        if frame.f_code.co_name != "fit":
            continue
        caller, raw = frame.f_locals.get("self"), frame.f_locals.get("X")
        if not isinstance(caller, Pipeline) or "X_val" in (caller.transform_input or ()):
            continue
        if len(caller) > 1 and _looks_raw(_as_frame(X_val), _as_frame(raw), pd.DataFrame(X)):
            raise ValueError(
                "The Pipeline transformed X, but X_val has arrived untransformed. Build the "
                "pipeline with transform_input=['X_val'], which needs "
                "sklearn.set_config(enable_metadata_routing=True) and "
                "set_fit_request(X_val=True, y_val=True) on the booster."
            )


def _as_frame(table: Any) -> pd.DataFrame | None:
    """The table as floats, or None if it does not hold numbers alone."""
    try:
        cells = np.asarray(table)
        return pd.DataFrame(np.where(pd.isna(cells), np.nan, cells).astype(float))
    except (TypeError, ValueError):
        return None


def _looks_raw(rows: pd.DataFrame | None, raw: pd.DataFrame | None, done: pd.DataFrame) -> bool:
    """Whether `rows` are more like the pipeline's input, `raw`, than like its output, `done`."""
    if rows is None or raw is None:
        return rows is None and raw is None
    if not rows.shape[1] == raw.shape[1] == done.shape[1]:
        return rows.shape[1] == raw.shape[1]
    if (rows.isna().any() & raw.isna().any() & ~done.isna().any()).any():  # gaps were filled in
        return True
    # A column votes only if it is nearer to one table, and twice as near in standard deviations.
    levels = np.linspace(0.05, 0.95, 10)
    to_raw, to_done = (
        (rows.quantile(levels) - t.quantile(levels)).abs().mean() for t in (raw, done)
    )
    deviations_to_raw, deviations_to_done = to_raw / raw.std(), to_done / done.std()
    for_raw = (to_raw < to_done) & (2 * deviations_to_raw < deviations_to_done)
    for_done = (to_done < to_raw) & (2 * deviations_to_done < deviations_to_raw)
    return bool(for_raw.sum() > for_done.sum())
