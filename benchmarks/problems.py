"""Simulated tables of any size, with a target for each kind of task."""

import numpy as np

from gbcourse._numerics.arrays import Floats

DISTINCT_VALUES = {"continuous": None, "tied": 16, "0/1": 2}


def regression(
    rows: int, features: int, seed: int, columns: str = "continuous"
) -> tuple[Floats, Floats]:
    """A wave in each feature, one interaction, and noise."""
    rng = np.random.default_rng([seed, rows, features])
    X = rng.random((rows, features))
    if distinct := DISTINCT_VALUES[columns]:
        X = np.floor(X * distinct) / distinct
    waves = np.sin(rng.uniform(2, 8, features) * X) @ (2 / np.arange(1, features + 1))
    return X, waves + 2 * X[:, 0] * X[:, -1] + rng.normal(0, 0.5, rows)


def classes(y: Floats, count: int) -> np.ndarray:
    """Cut a numeric target into classes of equal size."""
    return np.digitize(y, np.quantile(y, np.arange(1, count) / count))
