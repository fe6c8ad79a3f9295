"""Catch validation rows that a `Pipeline` has passed on without transforming them.

The values cannot show this, since correct validation rows may be unlike the training rows. So we
look for the pipeline in the call stack.
"""

import inspect
from typing import Any

from sklearn.pipeline import Pipeline


def refuse_untransformed(X_val: Any) -> None:
    """Raise ValueError if a pipeline that transforms X was given this very X_val."""
    frame = inspect.currentframe()
    while frame := frame and frame.f_back:
        pipeline = frame.f_locals.get("self") if frame.f_code.co_name == "fit" else None
        if not isinstance(pipeline, Pipeline) or "X_val" in (pipeline.transform_input or ()):
            continue
        transforms = any(step not in (None, "passthrough") for _, step in pipeline.steps[:-1])
        if transforms and any(X_val is given for given in frame.f_locals["params"].values()):
            raise ValueError(
                "The Pipeline transforms X, and has passed X_val on as it was. Build the pipeline "
                "with transform_input=['X_val'], which needs "
                "sklearn.set_config(enable_metadata_routing=True) and "
                "set_fit_request(X_val=True, y_val=True) on the booster."
            )
