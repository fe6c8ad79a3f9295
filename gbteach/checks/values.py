"""Reading a student's values as numbers, and writing numbers back as text."""

import itertools
import numbers
import textwrap
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

MAX_YIELDS = 10_000  # where a generator is taken to be endless


class InvalidAnswer(Exception):
    """An answer that cannot be compared with the expected one."""

    def __init__(self, mistake: str, hint: str) -> None:
        super().__init__(hint)
        self.mistake = mistake
        self.hint = hint


def as_numbers(value: Any) -> np.ndarray:
    """Read a number, list, array, table or generator as an array of floats."""
    if isinstance(value, Iterator):
        value = list(itertools.islice(value, MAX_YIELDS))
        if len(value) == MAX_YIELDS:
            raise InvalidAnswer("endless generator", "Your generator never stops yielding.")
    try:
        array = np.asarray(value)
    except ValueError:
        if isinstance(value, list | tuple) and any(piece is ... for piece in value):
            as_numbers(...)  # says that the dots are still there
        raise InvalidAnswer("wrong shape", "The pieces of your answer differ in length.") from None
    # NumPy would quietly turn None into NaN and "3" into 3.0.
    if array.dtype.kind not in "biuf":
        for item in array.ravel().tolist():
            if item is ...:
                raise InvalidAnswer("incomplete", "Some of the dots are still to be filled in.")
            if not isinstance(item, numbers.Real):
                found = "None" if item is None else f"a value of type {type(item).__name__}"
                raise InvalidAnswer("not a number", f"There is {found} where a number belongs.")
    try:
        return array.astype(float)
    except OverflowError:
        raise InvalidAnswer("not a number", "That number is too large to work with.") from None


def close(got: np.ndarray, expected: np.ndarray, *, atol: float, rtol: float = 0.0) -> bool:
    """Equal within a tolerance. Shapes must match, or broadcasting would hide a mistake."""
    return got.shape == expected.shape and np.allclose(got, expected, rtol, atol, equal_nan=True)


def describe_shape(array: np.ndarray) -> str:
    if array.ndim == 0:
        return "a single number"
    if array.ndim == 1:
        return f"a sequence of length {len(array)}"
    return f"an array of shape {array.shape}"


def show(value: Any) -> str:
    """One line of text for a value, the same under every version of NumPy."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, float):
        return f"{value + 0.0:.6g}"  # adding zero turns -0 into 0
    if isinstance(value, list | tuple):
        items = [show(item) for item in value[:16]] + (["..."] if len(value) > 16 else [])
        return f"[{', '.join(items)}]"
    return getattr(value, "__name__", None) or str(value)


def listing(values: Mapping[str, Any]) -> str:
    """Indented `name = value` lines."""
    width = max(map(len, values), default=0)
    return "\n".join(
        textwrap.fill(f"  {name:<{width}} = {show(value)}", 96, subsequent_indent=" " * (width + 6))
        for name, value in values.items()
    )


def quoted(parts: list[str]) -> str:
    return ", ".join(f'"{part}"' for part in parts)
