"""Finding an argument that a student's function never reads."""

import dis
from collections.abc import Callable, Iterator
from types import CodeType, FunctionType
from typing import Any


def unused_argument(function: Callable[..., Any]) -> str:
    """Words for the first one, in `function` or a function inside it; empty if all are read."""
    return next(_unused(function.__code__), "") if isinstance(function, FunctionType) else ""


def _unused(code: CodeType) -> Iterator[str]:
    read = set(code.co_cellvars)  # those that an inner function reads
    for step in dis.get_instructions(code):
        if "LOAD_FAST" in step.opname:  # from Python 3.13, one instruction may load two names
            read.update(step.argval if isinstance(step.argval, tuple) else [step.argval])
    for name in code.co_varnames[: code.co_argcount]:
        if name not in read and name[0].isalpha():
            yield f"the argument `{name}` of `{code.co_name}`"
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _unused(constant)
