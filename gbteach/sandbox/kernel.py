"""Run a notebook's statements in IPython, and tell the grader what its answers give."""

import __future__

import concurrent.futures
import json
import multiprocessing.pool
import os
import pickle
import random
import shlex
import sys
import tempfile
import threading
import traceback
from collections.abc import Mapping
from typing import Any, NoReturn

import numpy as np
from IPython.core.displayhook import DisplayHook
from IPython.core.interactiveshell import ExecutionResult, InteractiveShell
from IPython.utils.text import SList
from traitlets.config import Config

from gbteach.checks.running import Outcome
from gbteach.grading import limits
from gbteach.sandbox.confinement import Start, confine
from gbteach.sandbox.import_stubs import HiddenInGrading, replace_checks

_default_rng = np.random.default_rng
_unseeded = random.Random()


class _Shell(InteractiveShell):
    """IPython with no screen, in which `%pip` and `!command` do nothing, except `!mkdir`."""

    def system(self, cmd: str) -> None:  # type: ignore[override]
        if cmd.startswith("mkdir "):
            for folder in set(shlex.split(cmd)[1:]) - {"-p"}:
                os.makedirs(folder, exist_ok=True)

    def getoutput(self, *args: Any, **kwargs: Any) -> SList:
        return SList()

    def enable_matplotlib(self, gui: str | None = None) -> tuple[None, str]:
        return None, "agg"

    def showtraceback(self, *args: Any, **kwargs: Any) -> None:
        pass


class _OutputHistory(DisplayHook):
    """Keeps a cell's result in `_` and `Out`, and does not show it."""

    prompt_count = 0  # 0 while a statement runs that is not the last of its cell

    def __call__(self, result: Any = None) -> None:
        if result is not None and self.prompt_count:
            self.update_user_ns(result)


class Kernel:
    def __init__(self) -> None:
        config = Config(HistoryManager={"enabled": False})
        self._shell = _Shell.instance(config=config, displayhook_class=_OutputHistory)
        # As from Python 3.14, an annotation may name what is not defined yet.
        self._shell.compile.flags |= __future__.annotations.compiler_flag
        self._errors: list[BaseException | None] = []
        self._shell.events.register("post_run_cell", self._note_error)
        self._shell.display_pub.publish = lambda *args, **kwargs: None
        for magic in ("timeit", "bash", "sh", "script", "conda", "mamba", "uv", "debug", "pdb"):
            self._shell.register_magic_function(lambda line, cell=None: None, "line_cell", magic)
        self._shell.user_ns.update(exit=sys.exit, quit=sys.exit, input=_no_input)

    def serve(self) -> NoReturn:
        """Serve the grader on the standard streams, which the student's code then does not get."""
        try:
            self._inbox, self._outbox = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
            with open(os.devnull, "rb") as nothing:
                os.dup2(nothing.fileno(), 0)
            os.dup2(2, 1)
            self._start(pickle.load(self._inbox))
            with open(os.devnull, "wb") as nowhere:  # printing earns nothing, so none is kept
                for standard in 1, 2:
                    os.dup2(nowhere.fileno(), standard)
            self.request({"kind": "done", "error": ""}, self._shell.user_ns)
        except BaseException:
            traceback.print_exc()
        os._exit(1)

    def request(self, message: dict[str, Any], namespace: Mapping[str, Any]) -> Any:
        """Send `message`, and do as the grader says until it replies."""
        while True:
            student_id = namespace.get("STUDENT_ID")
            message["id"] = "" if student_id is None else str(student_id)[: limits.ID_CHARACTERS]
            self._outbox.write(json.dumps(message).encode() + b"\n")
            self._outbox.flush()
            kind, content, *more = pickle.load(self._inbox)
            if kind == "reply":
                return content
            if kind == "run":
                message = {"kind": "done", "error": self._run(content, *more)}
            else:
                _reset_randomness()
                outcomes = content.put_to(namespace)
                message = {"kind": "outcomes", "outcomes": list(map(_plain, outcomes))}

    def _start(self, start: Start) -> None:
        os.chdir(start.scratch)
        os.environ.update(dict.fromkeys([*Start.HOME_VARIABLES, "MPLCONFIGDIR"], start.scratch))
        tempfile.tempdir = start.scratch
        sys.path.insert(0, "")
        sys.dont_write_bytecode = True  # or a module rewritten within a second would stay as it was
        _limit_resources(start.memory_bytes)
        if start.access:
            confine(start.access, start.scratch)
            _use_threads_for_processes()

        def homework(name: str) -> _Check:
            return _Check(self, sys._getframe(1).f_globals)

        supplied = pickle.loads(start.supplied) | {start.hidden_modules[0]: {"homework": homework}}
        replace_checks(tuple(start.hidden_modules), supplied)
        np.random.default_rng = _repeatable_rng
        _reset_randomness()

    def _run(self, code: str, output_number: int = 0) -> str:
        """Return the error, if there is one."""
        self._shell.displayhook.prompt_count = output_number
        self._errors.clear()
        # In a cell of one line, IPython would take `history: list = []` for its magic `%history`.
        self._shell.run_cell(code if code.isidentifier() else f"#\n{code}")
        if not self._errors:
            return ""
        error = self._errors[0]
        return f"{type(error).__name__}: {error}"[: limits.MESSAGE_CHARACTERS].removesuffix(": ")

    def _note_error(self, result: ExecutionResult) -> None:
        """Called after every cell, also the one that `%%capture` runs, whose error it hides."""
        if not result.success:
            self._errors.append(result.error_before_exec or result.error_in_exec)


class _Check:
    """The notebook's `check`. Each call asks the grader to judge the answers at that point."""

    def __init__(self, kernel: Kernel, namespace: Mapping[str, Any]) -> None:
        self._request = lambda kind, *names: kernel.request(
            {"kind": kind, "names": list(map(str, names))}, namespace
        )

    def __call__(self, name: str) -> None:
        self._request("check", name)

    def ready(self, *names: str) -> bool:
        return self._request("ready", *names)

    def summary(self) -> None:
        self._request("summary")

    def numbers(self, name: str) -> dict[str, Any]:
        if (numbers := self._request("numbers", name)) is None:
            raise ValueError(f"{name} is not a pencil exercise, so it has no numbers.")
        return numbers

    def show(self, name: str) -> None:
        pass

    def __getattr__(self, name: str) -> NoReturn:
        raise AttributeError(name) if name.startswith("__") else HiddenInGrading(f"check.{name}")


def _plain(outcome: Outcome) -> list[Any]:
    problem = outcome.problem and [outcome.problem.mistake, outcome.problem.hint]
    parts = {name: part.tolist() for name, part in outcome.parts.items()}
    return [problem or parts, outcome.changed_input, outcome.edited]


def _limit_resources(memory_bytes: int) -> None:
    """Limits that the system enforces, because the grader measures only ten times a second."""
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_FSIZE, (limits.WRITTEN_FILE_BYTES,) * 2)
        resource.setrlimit(resource.RLIMIT_NOFILE, (limits.OPEN_FILES,) * 2)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        if sys.platform == "linux":  # this counts memory that is reserved and never touched, too
            resource.setrlimit(resource.RLIMIT_DATA, (memory_bytes + limits.RESERVED_BYTES,) * 2)


def _use_threads_for_processes() -> None:
    """A confined process can start no other, and has no locks to share with one."""
    for owner, name, replacement in [
        (multiprocessing.context.BaseContext, "Lock", lambda context: threading.Lock()),
        (multiprocessing, "Pool", multiprocessing.pool.ThreadPool),
        (concurrent.futures, "ProcessPoolExecutor", concurrent.futures.ThreadPoolExecutor),
    ]:
        setattr(owner, name, replacement)


def _no_input(prompt: object = "") -> str:
    raise EOFError("nobody is there to answer input() during grading")


def _reset_randomness() -> None:
    """Code that draws random numbers without a seed must get the same marks each time."""
    random.seed(0)
    np.random.seed(0)  # noqa: NPY002
    _unseeded.seed(0)


def _repeatable_rng(seed: Any = None) -> np.random.Generator:
    return _default_rng(_unseeded.getrandbits(64) if seed is None else seed)
