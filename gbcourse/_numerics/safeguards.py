"""Cut short the Newton steps that lower the training loss and still do harm."""

import numpy as np

from gbcourse._numerics.arrays import Floats
from gbcourse.losses import Loss


def limit_leaves(values: list[Floats], loss: Loss, rate: float, is_subsample: bool) -> None:
    """Clip each tree's leaf values, in place."""
    # A leaf of rows that were all confidently wrong lowers the loss however far it goes.
    limit = loss.step_limit / rate if rate > 0 else np.inf
    if is_subsample:
        # Such a leaf also holds rows that were not drawn. A long step makes those confidently
        # wrong in their turn, and the next step longer still.
        limit = min(limit, loss.subsample_leaf_limit)
    if limit < np.inf:
        for value in values:
            value.clip(-limit, limit, out=value)
