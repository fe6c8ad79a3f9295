"""Find a variable that comes from another cell, or an argument that is never used."""

import dis
import re
from collections.abc import Callable, Iterator
from types import CodeType, FunctionType
from typing import Any

import numpy as np

from gbteach.checks.values import InvalidAnswer

DATA = (np.ndarray, np.generic, int, float, list, tuple, dict, set)
CONSTANT = re.compile(r"[A-Z_]{2,}|inf|nan")  # meant to be shared between cells


def own_functions(answer: Callable[..., Any]) -> list[FunctionType]:
    """The answer, or its methods, and the functions from the same notebook that they call."""
    members = vars(answer).values() if isinstance(answer, type) else [answer]
    found = [member for member in members if isinstance(member, FunctionType)]
    for function in found:  # the list grows on the way
        for helper in _globals_read(function).values():
            is_own = isinstance(helper, FunctionType) and helper.__globals__ is function.__globals__
            if is_own and helper not in found:
                found.append(helper)
    return found


def misplaced_names(answer: Callable[..., Any], /) -> bool:
    """A probe that raises `InvalidAnswer` for the first such name."""
    for function in own_functions(answer):
        for name, value in _globals_read(function).items():
            if isinstance(value, DATA) and not (np.isscalar(value) and CONSTANT.fullmatch(name)):
                raise InvalidAnswer(
                    "variable from another cell",
                    f"`{function.__name__}` reads `{name}`, which is neither one of its arguments "
                    "nor set inside it. So it uses a variable of that name from another cell.",
                )
    for function in own_functions(answer):
        for code in _with_inner(function.__code__):
            if unused := " or ".join(f"`{name}`" for name in _unused_arguments(code)):
                hint = f"Your code never uses the argument {unused} of `{code.co_name}`."
                raise InvalidAnswer("argument not used", hint)
    return False


def _with_inner(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _with_inner(constant)


def _globals_read(function: FunctionType) -> dict[str, Any]:
    steps = (step for code in _with_inner(function.__code__) for step in dis.get_instructions(code))
    names = [step.argval for step in steps if step.opname == "LOAD_GLOBAL"]
    return {name: function.__globals__.get(name) for name in names}


def _unused_arguments(code: CodeType) -> list[str]:
    read = {"self", *code.co_cellvars}  # the latter are read by an inner function
    for step in dis.get_instructions(code):
        if "LOAD_FAST" in step.opname:  # from Python 3.13, one instruction may load two names
            read.update(step.argval if isinstance(step.argval, tuple) else [step.argval])
    arguments = code.co_varnames[: code.co_argcount]
    return [name for name in arguments if name not in read and name[0].isalpha()]
