"""Small seeded tables for the algorithm's tests."""

import numpy as np


def regression_table(n=300, features=4, seed=0, levels=None):
    """Features that float32 holds exactly, so that scikit-learn's cast changes nothing."""
    rng = np.random.default_rng(seed)
    X = rng.integers(0, levels or 2**16, (n, features)) / 64
    unit = X / X.max()
    y = np.sin(5 * unit[:, 0]) + 2 * unit[:, -1] * unit[:, 0] + rng.normal(0, 0.3, n)
    return X, y


def class_table(n=300, classes=2, seed=0):
    X, y = regression_table(n, seed=seed)
    return X, np.digitize(y, np.quantile(y, np.linspace(0, 1, classes + 1)[1:-1]))


def column(*values):
    return np.array(values, dtype=float)[:, np.newaxis]
