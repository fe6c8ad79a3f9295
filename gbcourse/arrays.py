"""Short names for the kinds of array that the algorithm passes around."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Indices = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]

# One weight a row. None means that every weight is 1, which saves multiplying by them.
Weights = Floats | None


def weighted(values: Floats, weight: Weights) -> Floats:
    """Multiply each row of `values` (a vector or a table) by its weight."""
    return values if weight is None else (values.T * weight).T


def average(values: Floats, weight: Weights) -> float:
    """The weighted mean of a vector; `np.average` takes several times as long on short ones."""
    total_weight = len(values) if weight is None else weight.sum()
    return float(np.add.reduce(weighted(values, weight)) / total_weight)


def pick(weight: Weights, rows: Indices | Mask | slice) -> Weights:
    """The weights of some rows."""
    return None if weight is None else weight[rows]
