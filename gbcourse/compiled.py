"""`@compiled` has Numba turn a function of plain loops into machine code, and keep it on disk.

With NUMBA_DISABLE_JIT=1 in the environment, the same source runs as Python, and a debugger works.
"""

import zlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

_njit: Any = partial(numba.njit, error_model="numpy")  # dividing by 0 gives inf, as in NumPy
_SOURCE = zlib.crc32(b"".join(map(Path.read_bytes, sorted(Path(__file__).parent.glob("*.py")))))


def compiled(function: Function) -> Function:
    # Numba files the code under this name. It would not notice that a function in another file,
    # which this one calls, has been edited.
    function.__qualname__ += f"_{_SOURCE:08x}"
    try:
        return _njit(function, cache=True)
    except RuntimeError:  # there is no folder to write to, not even a home
        return _njit(function)


def compiled_into_callers(function: Function) -> Function:
    """For a function that takes functions, or that is called too often to be worth a call."""
    return _njit(function, inline="always")
