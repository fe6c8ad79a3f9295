"""Rearrange a node's rows in place, so that each child's rows lie together and stay in order."""

import numpy as np

from gbcourse._numerics.arrays import Indices
from gbcourse._numerics.compiled import compiled


@compiled
def partition(rows: Indices, x: np.ndarray, limit: float) -> tuple[Indices, Indices]:
    """Put the rows with `x[row] <= limit` first, and return both parts."""
    n_left = _move_left_rows_first(rows, x, limit, np.empty_like(rows))
    return rows[:n_left], rows[n_left:]


@compiled
def _move_left_rows_first(rows: Indices, x: np.ndarray, limit: float, right: Indices) -> int:
    """Return how many rows go left. `right` is scratch space, as long as `rows`."""
    n_left = n_right = np.uintp(0)  # an index that cannot be negative is faster
    for row in rows:
        goes_left = x[row] <= limit
        # Write to both sides and advance one. The processor could not predict an `if` here.
        rows[n_left] = right[n_right] = row
        n_left += np.uintp(goes_left)
        n_right += np.uintp(not goes_left)
    for i in range(n_right):
        rows[n_left + i] = right[i]
    return int(n_left)


@compiled
def partition_columns(order: Indices, start: int, left: Indices, right: Indices, n: int) -> None:
    """Partition a node's rows, which begin at `start`, in every column. The table has n rows."""
    side, scratch = np.empty(n, np.uint8), np.empty(len(left) + len(right), order.dtype)
    for row in left:
        side[row] = 0
    for row in right:
        side[row] = 1
    for column in range(len(order)):
        _move_left_rows_first(order[column, start : start + len(scratch)], side, 0, scratch)
