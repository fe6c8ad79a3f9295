"""Where a fit left off, so that a warm start on the same rows need not predict them again."""

from hashlib import sha256
from typing import Any

import numpy as np

from gbcourse.arrays import Floats
from gbcourse.ensemble import Ensemble


class Bookmark:
    """The scores F of the training rows X, which are known only by their fingerprint."""

    def __init__(self, X: Floats | None = None, F: Floats | None = None) -> None:
        self.rows, self.F = None if X is None else _fingerprint(X), F

    def scores(self, ensemble: Ensemble, X: Floats) -> Floats:
        """`ensemble.scores(X)`, without the work if these are the rows that it was fitted to."""
        if self.F is not None and self.rows == _fingerprint(X):
            return self.F
        return ensemble.scores(X)

    def __reduce__(self) -> tuple[Any, ...]:
        return Bookmark, ()  # F is close to the training targets, which a pickle must not hold


def _fingerprint(X: Floats) -> bytes:
    return sha256(np.ascontiguousarray(X).data).digest()
