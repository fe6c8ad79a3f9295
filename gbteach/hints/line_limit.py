"""Limit the lines that edited code may run, because an edit can make a loop endless."""

import functools
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from types import FrameType
from typing import Any

import numpy as np

from gbteach.checks.running import Probe
from gbteach.checks.values import InvalidAnswer

SECONDS = 0.25  # of processor time, since a few lines can take ages
MAX_LENGTH, MAX_SIZE = 10_000, 1_000_000  # of a list or an integer's bits, and of an array
_clock = getattr(time, "thread_time", time.process_time)  # Python in a browser has no threads


@dataclass
class LineLimited:
    """A probe that stops after `max_lines`. Unlike a time limit, that is the same everywhere."""

    probe: Probe
    max_lines: int = 100_000
    lines: int = 0  # in the latest call

    def __call__(self, function: Callable[..., Any], /, **inputs: Any) -> Any:
        self.lines, deadline = 0, _clock() + SECONDS

        def count(frame: FrameType, event: str, argument: Any) -> Any:
            self.lines += 1
            if event == "call":
                if _is_harmful_call(frame):
                    raise InvalidAnswer("harmful call", "")
                module = frame.f_globals.get("__name__", "")
                return None if _is_library(module, frame.f_code.co_filename) else count
            is_over = self.lines > self.max_lines or _clock() > deadline
            if event == "line" and (is_over or _has_huge_value(frame)):
                raise InvalidAnswer("does not end", "")
            return count

        tracer = sys.gettrace()
        sys.settrace(count)
        try:
            return self.probe(function, **inputs)
        finally:
            sys.settrace(tracer)


def _has_huge_value(frame: FrameType) -> bool:
    """Whether a value is vast or holds itself. NumPy would take for ever over it, in one line."""
    variables = frame.f_locals
    for value in *variables.values(), *getattr(variables.get("self"), "__dict__", {}).values():
        if type(value) is list and (len(value) > MAX_LENGTH or id(value) in map(id, value)):
            return True
        if type(value) is int and value.bit_length() > MAX_LENGTH:
            return True
        if type(value) is np.ndarray and value.size > MAX_SIZE:
            return True
    return False


@functools.cache
def _is_library(module: str, file: str) -> bool:
    """Libraries and the checks' helpers are not traced: that is slow, and may not stop them."""
    package, *below = module.split(".")
    is_shared = "checks" in below or file.startswith((sys.prefix, sys.base_prefix))
    return package in ("numpy", "scipy") or (is_shared and "assignments" not in below)


def _is_harmful_call(frame: FrameType) -> bool:
    if frame.f_code.co_name == "lstsq":  # LAPACK would print an error that `silence` cannot hide
        return not np.isfinite(frame.f_locals.get("a", 0)).all()
    if frame.f_code.co_name in ("full", "ones"):  # with data for a shape, they fill gigabytes
        return np.prod(frame.f_locals.get("shape", 0), dtype=float) > MAX_SIZE
    return False
