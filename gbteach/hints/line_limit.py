"""Limit the lines that edited code may run, because an edit can make a loop endless."""

import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from types import FrameType
from typing import Any

import numpy as np

from gbteach.checks.running import Probe
from gbteach.checks.values import InvalidAnswer

SECONDS = 0.25  # of processor time: a number that keeps being squared takes ages in a few lines
MAX_LENGTH = 10_000


@dataclass
class LineLimited:
    """A probe that stops after `max_lines`. Unlike a time limit, that is the same everywhere."""

    probe: Probe
    max_lines: int = 100_000
    lines: int = 0  # in the latest call

    def __call__(self, function: Callable[..., Any], /, **inputs: Any) -> Any:
        self.lines, deadline = 0, time.thread_time() + SECONDS

        def count(frame: FrameType, event: str, argument: Any) -> Any:
            self.lines += 1
            if event == "call":
                if _hands_nan_to_lapack(frame):
                    raise InvalidAnswer("not finite", "")
                return None if _is_library(frame) else count
            is_over = self.lines > self.max_lines or time.thread_time() > deadline
            if event == "line" and (is_over or _has_huge_or_cyclic_list(frame)):
                raise InvalidAnswer("does not end", "")
            return count

        tracer = sys.gettrace()
        sys.settrace(count)
        try:
            return self.probe(function, **inputs)
        finally:
            sys.settrace(tracer)


def _has_huge_or_cyclic_list(frame: FrameType) -> bool:
    """Whether a list is vast or holds itself. NumPy would take for ever to read it, in one line."""
    variables = frame.f_locals
    for value in *variables.values(), *getattr(variables.get("self"), "__dict__", {}).values():
        if type(value) is list and (len(value) > MAX_LENGTH or id(value) in map(id, value)):
            return True
    return False


def _is_library(frame: FrameType) -> bool:
    """Library code is not traced: it may swallow the error that stops the run."""
    package, *below = frame.f_globals.get("__name__", "").split(".")
    is_installed = frame.f_code.co_filename.startswith((sys.prefix, sys.base_prefix))
    return package in ("numpy", "scipy") or (is_installed and "checks" not in below)


def _hands_nan_to_lapack(frame: FrameType) -> bool:
    """LAPACK would print an error message that `silence` cannot hide."""
    return frame.f_code.co_name == "lstsq" and not np.isfinite(frame.f_locals.get("a", 0)).all()
