"""`@compiled` has Numba turn a function of plain loops into machine code, and keep it on disk.

With NUMBA_DISABLE_JIT=1 in the environment, the same source runs as Python, and a debugger works.
"""

import pickle
import signal
import threading
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import wraps
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import caching, extending, registry, serialize, types

Function = TypeVar("Function", bound=Callable[..., Any])

# Dividing by 0 gives inf, as in NumPy. With inlining, a call to a small helper costs nothing.
_OPTIONS: Any = {"error_model": "numpy", "forceinline": True}
_PACKAGE = Path(__file__).parents[1]
SOURCE_FILES = sorted([*_PACKAGE.glob("*.py"), *_PACKAGE.glob("_numerics/**/*.py")])
_SOURCE_HASH = zlib.crc32(b"".join(map(Path.read_bytes, SOURCE_FILES)))


def compiled(function: Function) -> Function:
    if numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
        return function
    # Numba caches the code under this name. Without the hash, it would not notice an edit to a
    # function in another file that this one calls.
    function.__qualname__ += f"_{_SOURCE_HASH:08x}"
    dispatcher = _InterruptibleDispatcher(function, targetoptions={"nopython": True, **_OPTIONS})
    with suppress(RuntimeError):  # there is no folder to write to, not even a home
        dispatcher._cache = _SelfRepairingCache(function)  # type: ignore[attr-defined]
    return cast(Function, dispatcher)


def compiled_method(method: Function) -> Function:
    """Let compiled code call this method of a NamedTuple. It is compiled with each caller."""

    @wraps(method)
    def look_up(self: Any, *arguments: Any) -> Any:
        return getattr(self.instance_class, method.__name__)  # several classes may share the name

    options: Any = {"strict": False, "jit_options": _OPTIONS}
    extending.overload_method(types.BaseNamedTuple, method.__name__, **options)(look_up)
    return method


class _InterruptibleDispatcher(registry.CPUDispatcher):
    """What `numba.njit` makes of a function, except that Ctrl-C always raises KeyboardInterrupt."""

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        try:
            return super().__call__(*args, **kwargs)
        except SystemError as error:
            # Numba runs some Python to hand back each array, and a waiting signal raises there.
            # In a tuple, Numba goes on to the next array, and Python wraps the exception.
            cause: BaseException = error
            while isinstance(cause, SystemError) and cause.__cause__:
                cause = cause.__cause__
            raise cause from None

    def compile(self, sig: Any) -> Any:
        with _interrupt_postponed():  # LLVM calls back into Python, and drops any exception there
            return super().compile(sig)


@contextmanager
def _interrupt_postponed() -> Iterator[None]:
    """Hold back Ctrl-C until the end of the block."""
    handler = signal.getsignal(signal.SIGINT)
    if not callable(handler) or threading.current_thread() is not threading.main_thread():
        yield  # no signal can raise an exception here
        return
    received = []
    signal.signal(signal.SIGINT, lambda *details: received.append(details))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        if received:
            handler(*received[0])


class _ChecksummedCode(caching.CompileResultCacheImpl):
    """Damaged machine code would crash the interpreter, so it must not be loaded."""

    def reduce(self, cres: Any) -> tuple[int, bytes]:
        code = serialize.dumps(super().reduce(cres))
        return zlib.crc32(code), code

    def rebuild(self, target_context: Any, payload: tuple[int, bytes]) -> Any:
        checksum, code = payload
        if checksum != zlib.crc32(code):
            raise ValueError("The cached machine code is damaged.")
        return super().rebuild(target_context, pickle.loads(code))


class _SelfRepairingCache(caching.FunctionCache):
    """The cache only saves time. If anything is wrong with it, the function is compiled again."""

    _impl_class = _ChecksummedCode

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            found = super().load_overload(sig, target_context)
        except Exception:  # unpickling a damaged file can raise anything
            with suppress(OSError):
                self.flush()  # an empty index lets the new code be saved
            return None
        # After a save that failed halfway, the index may point to code for other argument types.
        return found if found and found.signature.args == tuple(sig) else None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(Exception):  # the disk is full, or a damaged index could not be replaced
            super().save_overload(sig, data)
