"""Each student's own numbers."""

import hashlib
import itertools
import unicodedata
from collections.abc import Sequence
from typing import TypeVar

import numpy as np

T = TypeVar("T")


def normalise_id(student_id: object) -> str:
    """The form in which IDs are compared, so that " AB12" and "ab12" are one student."""
    text = "" if student_id is None else str(student_id)
    return unicodedata.normalize("NFKC", text).strip().casefold()


class Dice:
    """Whole numbers drawn from a hash of `key`.

    NumPy and `random` may change their streams between versions. SHA-256 cannot, so a student and
    their instructor always see the same numbers.
    """

    def __init__(self, key: str) -> None:
        self._key = key
        self._rolls = itertools.count()

    def integer(self, low: int, high: int) -> int:
        """A number from `low` to `high`, both included."""
        digest = hashlib.sha256(f"{self._key}/{next(self._rolls)}".encode()).digest()
        return low + int.from_bytes(digest, "big") % (high - low + 1)

    def integers(self, low: int, high: int, count: int) -> np.ndarray:
        return np.array([self.integer(low, high) for _ in range(count)])

    def choice(self, options: Sequence[T]) -> T:
        return options[self.integer(0, len(options) - 1)]

    def distinct(self, low: int, high: int, count: int) -> np.ndarray:
        """`count` different numbers from `low` to `high`, in no particular order."""
        pool = list(range(low, high + 1))
        return np.array([pool.pop(self.integer(0, len(pool) - 1)) for _ in range(count)])
