"""One kernel in its own scratch folder, watched from outside and ended with all it started."""

import asyncio
import contextlib
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any

import psutil
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import DeadKernelError
from nbformat.v4 import new_code_cell, new_notebook

from gbcourse.course.refresh import ONE_THREAD
from gbcourse.grading import limits
from gbcourse.grading.limits import MB, Limits
from gbcourse.grading.results import Status

WATCH_INTERVAL_SECONDS = 0.1
DYING_SECONDS = 5
KERNEL_ARGUMENTS = [
    "--IPKernelApp.outstream_class=None",  # printing goes to a file, not into the grader's memory
    "--InteractiveShell.ast_node_interactivity=none",
    "--InteractiveShell.xmode=Minimal",
    "--HistoryManager.enabled=False",
]


class Stopped(Exception):
    """The kernel died or broke a limit, and can run nothing more."""

    def __init__(self, status: Status, reason: str) -> None:
        super().__init__(reason)
        self.status = status


class Sandbox:
    def __init__(self, client: NotebookClient, pid: int, scratch: Path, memory_mb: int) -> None:
        self._client = client
        self._scratch = scratch
        self._memory_mb = memory_mb
        self._kernel = psutil.Process(pid)
        self._processes = {self._kernel}

    async def run(self, code: str, seconds: float) -> dict[str, Any]:
        """Run `code` and return the content of the kernel's reply, or raise `Stopped`."""
        reply: dict[str, Any] = {}
        self._client.on_cell_executed = lambda execute_reply, **_: reply.update(
            execute_reply["content"]
        )
        deadline = time.monotonic() + seconds
        running = asyncio.create_task(
            self._client.async_execute_cell(new_code_cell(code), 0, store_history=False)
        )
        try:
            while True:
                await asyncio.wait([running], timeout=WATCH_INTERVAL_SECONDS)
                self._enforce_limits()
                if running.done():
                    running.result()
                    return reply
                if time.monotonic() > deadline:
                    raise Stopped(Status.TIMED_OUT, "ran out of time")
        except DeadKernelError:
            raise Stopped(Status.KERNEL_DIED, "killed the kernel") from None
        finally:
            running.cancel()
            await asyncio.gather(running, return_exceptions=True)

    def kill(self) -> None:
        self._note_new_processes()
        if sys.platform != "win32":  # the kernel leads a process group of its own
            with contextlib.suppress(OSError):
                os.killpg(self._kernel.pid, signal.SIGKILL)
        for process in self._processes:
            with contextlib.suppress(psutil.Error):
                process.kill()

    async def wait_until_ended(self) -> None:
        """Windows cannot remove a folder while a dying process still has it open."""
        deadline = time.monotonic() + DYING_SECONDS
        while any(map(_is_alive, self._processes)) and time.monotonic() < deadline:
            await asyncio.sleep(0.01)

    def _note_new_processes(self) -> None:
        """Remember descendants now, because they cannot be traced once their parent has gone."""
        with contextlib.suppress(psutil.Error):
            self._processes.update(self._kernel.children(recursive=True))

    def _enforce_limits(self) -> None:
        self._note_new_processes()
        if sum(map(_memory_bytes, self._processes)) > self._memory_mb * MB:
            raise Stopped(Status.OUT_OF_MEMORY, f"took more than {self._memory_mb} MB of memory")
        if _file_bytes(self._scratch / "output") > limits.OUTPUT_BYTES:
            raise Stopped(Status.TOO_MUCH_OUTPUT, f"printed over {limits.OUTPUT_BYTES // MB} MB")
        if _folder_bytes(self._scratch) > limits.SCRATCH_BYTES:
            raise Stopped(Status.TOO_MUCH_DISK, f"wrote over {limits.SCRATCH_BYTES // MB} MB")


class _Client(NotebookClient):
    def output(self, *args: Any, **kwargs: Any) -> None:
        """Keep no outputs: marks never come from them."""


@contextlib.asynccontextmanager
async def open_sandbox(allowed: Limits) -> AsyncIterator[Sandbox]:
    with tempfile.TemporaryDirectory(prefix="gbcourse-", ignore_cleanup_errors=True) as folder:
        scratch = Path(folder)
        home = scratch / "home"
        _copy_font_list(home / "matplotlib")
        manager = AsyncKernelManager(
            # With nowhere to look for kernels, Jupyter takes the Python that runs the grader.
            kernel_spec_manager=KernelSpecManager(kernel_dirs=[]),
            connection_file=str(scratch / "kernel.json"),
            transport="tcp" if sys.platform == "win32" else "ipc",
        )
        client = _Client(
            new_notebook(cells=[new_code_cell()]),
            km=manager,
            allow_errors=True,
            startup_timeout=limits.START_SECONDS,
            store_widget_state=False,
        )
        with (scratch / "output").open("wb") as output:
            await manager.start_kernel(
                cwd=str(home),
                env=_environment(home),
                extra_arguments=KERNEL_ARGUMENTS,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
        sandbox = Sandbox(client, manager.provisioner.pid, scratch, allowed.memory_mb)  # type: ignore[union-attr]
        try:
            await client.async_start_new_kernel_client()
            yield sandbox
        finally:
            sandbox.kill()
            if client.kc is not None:
                client.kc.stop_channels()
            if manager.has_kernel:
                await manager.shutdown_kernel(now=True)
            await sandbox.wait_until_ended()


def _environment(home: Path) -> dict[str, str]:
    """Built from nothing, so that no token or password of the instructor's is passed on."""
    folders = ["HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "TMPDIR", "TEMP", "TMP"]
    environment = dict.fromkeys(folders, str(home)) | ONE_THREAD
    environment |= {
        "PATH": os.defpath,
        # With another HOME, Python would not find what `pip install --user` installed.
        "PYTHONPATH": os.pathsep.join(filter(os.path.isabs, sys.path)),
        "PYTHONHASHSEED": "0",
        "PYTHONUTF8": "1",
        "PIP_NO_INDEX": "1",
        "MPLBACKEND": "agg",
        "MPLCONFIGDIR": str(home / "matplotlib"),
    }
    if sys.platform == "win32":  # Windows starts no Python without these
        environment |= {name: os.environ[name] for name in ("SYSTEMROOT", "WINDIR")}
    return environment


def _copy_font_list(folder: Path) -> None:
    """In an empty home, Matplotlib would spend seconds of every submission looking for fonts."""
    import matplotlib.font_manager  # builds the list if there is none

    folder.mkdir(parents=True)
    for font_list in Path(matplotlib.get_cachedir()).glob("fontlist-*.json"):
        shutil.copy(font_list, folder)


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


def _memory_bytes(process: psutil.Process) -> int:
    try:
        return process.memory_info().rss if process.is_running() else 0
    except psutil.Error:
        return 0


def _folder_bytes(folder: Path) -> int:
    # An empty file still takes a block, and a loop can make millions of them.
    return sum(
        max(_file_bytes(Path(parent, name)), 4096)
        for parent, folders, files in os.walk(folder)
        for name in folders + files
    )


def _file_bytes(path: Path) -> int:
    try:
        return path.lstat().st_size
    except OSError:  # deleted since it was listed
        return 0
