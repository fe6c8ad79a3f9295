"""One submission's process as the grader sees it: messages each way, and a watch on its limits."""

import contextlib
import json
import os
import signal
import sys
import threading
import time
from pathlib import Path
from typing import IO, Any, Self

import psutil

from gbteach.grading import limits
from gbteach.grading.limits import MB, Limits
from gbteach.grading.results import Status

TICK_SECONDS = 0.1
DYING_SECONDS = 5


class ProcessStopped(Exception):
    """The process died or broke a limit, and can run nothing more."""

    def __init__(
        self, status: Status = Status.KERNEL_DIED, reason: str = "killed the kernel"
    ) -> None:
        super().__init__(reason)
        self.status = status


class Process:
    def __init__(
        self,
        pid: int,
        inbox: IO[bytes],
        outbox: IO[bytes],
        scratch: Path,
        allowed: Limits,
        interrupted: threading.Event,
    ) -> None:
        self.seconds = 0.0  # the student's time so far
        self._inbox, self._outbox = inbox, outbox
        self._scratch = scratch
        self._allowed = allowed
        self._interrupted = interrupted
        self._process = psutil.Process(pid)
        self._family = {self._process}
        self._shared_bytes = _memory_bytes(self._process)  # libraries, loaded for the whole class
        self._deadline: float | None = None  # None while the process waits for the grader
        self._failure: Exception | None = None
        self._ended = threading.Event()
        self._watcher = threading.Thread(target=self._watch)

    def __enter__(self) -> Self:
        self._watcher.start()
        return self

    def __exit__(self, *error: object) -> None:
        self._ended.set()
        self._watcher.join()
        self._kill()
        for pipe in self._inbox, self._outbox:
            with contextlib.suppress(OSError):
                pipe.close()
        # A dying process could still write to its folder, and on Windows it holds the folder.
        deadline = time.monotonic() + DYING_SECONDS
        while any(map(_is_alive, self._family)) and time.monotonic() < deadline:
            time.sleep(0.002)

    def exchange(self, message: bytes, seconds: float) -> Any:
        """Send `message` and return the JSON that comes back, or raise `ProcessStopped`."""
        if seconds <= 0:
            raise ProcessStopped(Status.TIMED_OUT, "ran out of time")
        self._deadline = self.seconds + seconds
        line = b""
        with contextlib.suppress(OSError):  # to end a wait, the watcher kills the process
            self._outbox.write(message)
            self._outbox.flush()
            line = self._inbox.readline(limits.REPLY_BYTES)
        self._deadline = None
        if self._failure:
            raise self._failure
        if len(line) == limits.REPLY_BYTES:
            raise ProcessStopped(
                Status.TOO_MUCH_OUTPUT, f"returned over {limits.REPLY_BYTES // MB} MB"
            )
        try:
            self._enforce_sizes()  # now, so that the next statement is not blamed for it
            return json.loads(line)
        except (psutil.Error, ValueError, RecursionError):
            raise ProcessStopped from None

    def _watch(self) -> None:
        """Count the student's time, which is what the process computes or sleeps.

        Waiting for the grader or for a busy processor is free. So is a pause of the grader's,
        which is one tick however long it lasts.
        """
        computed = 0.0
        try:
            while not self._ended.wait(TICK_SECONDS):
                if self._interrupted.is_set():
                    raise InterruptedError
                before, computed = computed, sum(self._process.cpu_times()[:2])
                if (deadline := self._deadline) is not None:
                    self.seconds += max(
                        computed - before, 0 if self._is_held_up() else TICK_SECONDS
                    )
                    if self.seconds > deadline:
                        raise ProcessStopped(Status.TIMED_OUT, "ran out of time")
                    self._enforce_sizes()
        except Exception as failure:
            self._failure = ProcessStopped() if isinstance(failure, psutil.Error) else failure
            self._kill()

    def _is_held_up(self) -> bool:
        """Whether it waits for the processor. Other systems call a sleeping process "running"."""
        eager = psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP
        return sys.platform == "linux" and self._process.status() in eager

    def _enforce_sizes(self) -> None:
        self._note_children()
        used = sum(map(_memory_bytes, self._family)) - self._shared_bytes
        if used > (most := self._allowed.memory_mb) * MB:
            raise ProcessStopped(Status.OUT_OF_MEMORY, f"took more than {most} MB of memory")
        if _is_overfull(self._scratch):
            reason = f"wrote over {limits.SCRATCH_BYTES // MB} MB or {limits.SCRATCH_FILES} files"
            raise ProcessStopped(Status.TOO_MUCH_DISK, reason)

    def _note_children(self) -> None:
        """Remember child processes while their parent lives. Only unconfined work can have any."""
        if not self._allowed.confined:
            with contextlib.suppress(psutil.Error):
                self._family = self._family | set(self._process.children(recursive=True))

    def _kill(self) -> None:
        self._note_children()
        if sys.platform != "win32":  # the process leads a group of its own
            with contextlib.suppress(OSError):
                os.killpg(self._process.pid, signal.SIGKILL)
        for process in self._family:
            with contextlib.suppress(psutil.Error):
                process.kill()


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


def _memory_bytes(process: psutil.Process) -> int:
    try:
        return process.memory_info().rss
    except psutil.Error:
        return 0


def _is_overfull(scratch: Path) -> bool:
    folders, count, total = [str(scratch)], 0, 0
    while folders:
        try:
            with os.scandir(folders.pop()) as entries:
                for entry in entries:
                    count, total = count + 1, total + entry.stat(follow_symlinks=False).st_size
                    if count > limits.SCRATCH_FILES or total > limits.SCRATCH_BYTES:
                        return True
                    if entry.is_dir(follow_symlinks=False):
                        folders.append(entry.path)
        except (FileNotFoundError, NotADirectoryError):  # changed since it was listed
            continue
        except OSError:  # a folder that cannot be measured could hold anything
            return True
    return False
