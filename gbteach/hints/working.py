"""The right working: the values that a reference names on its way to the answer."""

import textwrap
from collections.abc import Mapping
from contextvars import ContextVar
from typing import Any

import numpy as np

from gbteach.checks.running import run
from gbteach.checks.trial import Trial
from gbteach.checks.values import show

TITLE = "\n\nThe right working. Find the first value at which yours differs:"
WIDTH, MAX_LINES = 88, 40

# The grader's threads share the references, so each thread has a list of its own.
_steps: ContextVar[list[str] | None] = ContextVar("steps", default=None)


def record_step(heading: str, values: Mapping[str, Any]) -> None:
    """For a reference to call. It does nothing unless the working is being written out."""
    if (steps := _steps.get()) is None:
        return
    named = [f"{name} = {show(_without_noise(value))}" for name, value in values.items()]
    if len(line := f"  {heading}: {'; '.join(named)}") <= WIDTH:
        steps.append(line)
    else:
        lines = (textwrap.fill(f"    {text}", WIDTH, subsequent_indent=" " * 8) for text in named)
        steps.append("\n".join([f"  {heading}:", *lines]))


def right_working(trial: Trial) -> str:
    """A paragraph to follow the example: the reference's steps, or "" if it records none."""
    token = _steps.set(steps := list[str]())
    try:
        run(trial.probe, trial.reference, trial.inputs)
    finally:
        _steps.reset(token)
    # A probe may make the same call twice, to see that it gets the same answer.
    lines = "\n".join(dict.fromkeys(steps)).splitlines()
    if len(lines) > MAX_LINES:
        lines[MAX_LINES - 1 :] = [f"  ... and {len(lines) - MAX_LINES + 1} more lines"]
    return "\n".join([TITLE, *lines]) if lines else ""


def _without_noise(value: Any) -> Any:
    """Rounding leaves 4e-16 where the working has a 0."""
    if isinstance(value, list | tuple):
        return [_without_noise(item) for item in value]
    is_float = isinstance(value, float | np.ndarray) and np.asarray(value).dtype.kind == "f"
    return np.round(value, 12) if is_float else value
