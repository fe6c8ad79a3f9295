"""The grader's side inside a submission's kernel: prepare the kernel, then mark exercises."""

import contextlib
import ctypes
import dataclasses
import json
import random
import sys
from typing import Any

import numpy as np
from IPython import get_ipython

from gbcourse.checks import Exercise
from gbcourse.checks.catalogue import assignment
from gbcourse.grading import limits

PR_SET_CHILD_SUBREAPER = 36

_exercises: dict[str, Exercise] = {}
_default_rng = np.random.default_rng
_unseeded = random.Random()


def prepare(homework: str, imports: list[str]) -> None:
    """Run before any student code."""
    _exercises.update({e.name: e for e in assignment(homework).exercises})
    for statement in imports:  # loading the homework's own libraries is not the student's time
        exec(statement, {})

    shell = get_ipython()
    shell.display_pub.publish = lambda *args, **kwargs: None
    # Jupyter's `exit` ends the kernel a moment later, when another statement would take the blame.
    shell.user_ns.update(exit=sys.exit, quit=sys.exit, input=_no_input)

    np.random.default_rng = _repeatable_rng
    _reset_randomness()

    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_FSIZE, (limits.WRITTEN_FILE_BYTES,) * 2)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if sys.platform == "linux":  # adopt orphans, so that a daemon stays in this process's tree
        with contextlib.suppress(OSError):
            ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def mark(exercise: str, student_id: str, seed: int) -> None:
    """Send the verdict as a payload of the kernel's reply, where nothing printed can end up."""
    shell = get_ipython()
    _reset_randomness()
    verdict = _exercises[exercise].mark(shell.user_ns, student_id, seed)
    fields = {k: v[: limits.MESSAGE_CHARACTERS] for k, v in dataclasses.asdict(verdict).items()}
    shell.payload_manager.write_payload({"source": "verdict", "json": json.dumps(fields)})


def _no_input(prompt: object = "") -> str:
    raise EOFError("nobody is there to answer input() during grading")


def _reset_randomness() -> None:
    """Code that draws random numbers without a seed must get the same marks each time."""
    random.seed(0)
    np.random.seed(0)  # noqa: NPY002
    _unseeded.seed(0)


def _repeatable_rng(seed: Any = None) -> np.random.Generator:
    return _default_rng(_unseeded.getrandbits(64) if seed is None else seed)
