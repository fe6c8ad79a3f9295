"""A course's checks as a submission finds them: its homework's helpers, and stubs for the rest.

The operating system is what keeps the real files unreadable. With these stubs an unused import
succeeds, and a student whose answer calls one is told why it earns nothing.
"""

import re
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any, NoReturn

from gbteach.checks.values import InvalidAnswer


class HiddenInGrading(InvalidAnswer):
    def __init__(self, name: str) -> None:
        super().__init__(
            "uses the checks",
            f"`{name}` is not there during marking, so what rests on it earns nothing. An answer "
            "may use only the helpers that this homework's set-up cell came with.",
        )


def _stub(name: str) -> Any:
    """An object that can be imported, and not used."""

    def refuse(*args: Any, **kwargs: Any) -> NoReturn:
        raise HiddenInGrading(name)

    def get(self: Any, attribute: str) -> NoReturn:
        raise AttributeError(attribute) if attribute.startswith("_") else HiddenInGrading(name)

    uses = dict.fromkeys(["__call__", "__getitem__", "__setattr__"], refuse)
    return type("HiddenInGrading", (), uses | {"__getattr__": get})()


class _Module(ModuleType):
    def __getattr__(self, name: str) -> Any:
        if name == "__all__" and re.search(r"\.(assignments|lessons)\b|_checks$", self.__name__):
            raise HiddenInGrading(self.__name__)
        if name.startswith("__"):
            raise AttributeError(name)
        return _stub(f"{self.__name__}.{name}")


class _Importer:
    def __init__(self, checks: tuple[str, ...], supplied: dict[str, dict[str, Any]]) -> None:
        self._checks, self._supplied = checks, supplied

    def find_spec(self, name: str, *_: Any) -> ModuleSpec | None:
        return ModuleSpec(name, self, is_package=True) if name.startswith(self._checks) else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return _Module(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        vars(module).update(self._supplied.get(module.__name__, {}))


def replace_checks(checks: tuple[str, ...], supplied: dict[str, dict[str, Any]]) -> None:
    """`supplied` holds, for some modules, the names that do work."""
    for name in [name for name in sys.modules if name.startswith(checks)]:
        del sys.modules[name]
    sys.meta_path.insert(0, _Importer(checks, supplied))  # type: ignore[arg-type]
    for name in supplied:
        __import__(name)
