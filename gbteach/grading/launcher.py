"""Start a process for each submission, in a scratch folder, and end it with all that it started."""

import contextlib
import os
import pickle
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from gbteach.course import ONE_THREAD, Assignment, CourseError, current_course, handout_module
from gbteach.grading import limits
from gbteach.grading.access import supplied_helpers
from gbteach.grading.limits import MB, Limits
from gbteach.grading.process import Process, ProcessStopped
from gbteach.grading.store import data_folder
from gbteach.sandbox.confinement import Access, Start

COMMAND = [sys.executable, "-P", "-u", "-m", "gbteach.sandbox"]
FORKS = sys.platform == "linux"  # elsewhere, forking after these libraries have loaded is unsafe


class Launcher:
    """Serves one batch, on any number of threads."""

    def __init__(self, allowed: Limits, access: Access, libraries: Sequence[str] = ()) -> None:
        """`libraries` are imported once for all submissions, where the system allows that."""
        self.allowed = allowed
        self._access = access
        self._home = tempfile.TemporaryDirectory(prefix="gbcourse-", ignore_cleanup_errors=True)
        self._course = course = current_course()
        # The course's own code must be loaded before confinement, even where nothing is forked.
        own = [course.package.name, *(x for x in libraries if x.startswith(course.package.name))]
        self._arguments = ["alone", *own]
        self._lock = threading.Lock()
        self._closed = threading.Event()
        if FORKS:
            self._requests, theirs = socket.socketpair()
            with theirs:
                arguments = [str(theirs.fileno()), "pyseccomp", "landlock", own[0], *libraries]
                self._parent = self._popen(
                    arguments,
                    pass_fds=[theirs.fileno()],
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,
                )

    def interrupt(self) -> None:
        """End the running submissions, and start no more."""
        self._closed.set()

    def close(self) -> None:
        if FORKS:
            self._requests.close()
            self._parent.wait()
        self._home.cleanup()

    @contextlib.contextmanager
    def start(self, assignment: Assignment | None = None) -> Iterator[Process]:
        """A process that is confined, and waits for its first statement."""
        with _temporary_folder() as folder:
            scratch, output = Path(folder, "home").resolve(), Path(folder, "output")
            scratch.mkdir()
            hidden, supplied = [self._course.checks_package], pickle.dumps({})
            if assignment:
                hidden.append(handout_module(assignment.name))
                supplied = supplied_helpers(assignment)
                for file in assignment.data:
                    (scratch / file).parent.mkdir(parents=True, exist_ok=True)
                    shutil.copyfile(assignment.folder / file, scratch / file)
            with self._spawn(scratch, output) as process:
                access = self._access if self.allowed.confined else None
                start = Start(str(scratch), access, self.allowed.memory_mb * MB, hidden, supplied)
                try:
                    process.exchange(pickle.dumps(start), limits.START_SECONDS)
                except ProcessStopped as stop:
                    printed = output.read_text(encoding="utf-8", errors="replace").strip()
                    reason = printed.rpartition("\n")[2] if printed else f"it {stop}"
                    raise CourseError(
                        f"A process for the notebooks did not start: {reason}"
                    ) from None
                yield process

    def _spawn(self, scratch: Path, output: Path) -> Process:
        if self._closed.is_set():
            raise InterruptedError
        (their_inbox, outbox), (inbox, their_outbox) = os.pipe(), os.pipe()
        pipes = os.fdopen(inbox, "rb"), os.fdopen(outbox, "wb")
        streams = [their_inbox, their_outbox, os.open(output, os.O_WRONLY | os.O_CREAT)]
        try:
            with self._lock:
                if FORKS:
                    socket.send_fds(self._requests, [b"?"], streams)
                    if not (pid := int.from_bytes(self._requests.recv(4, socket.MSG_WAITALL))):
                        raise CourseError("No process could be started for a notebook.")
                else:
                    child = self._popen(
                        self._arguments, stdin=streams[0], stdout=streams[1], stderr=streams[2]
                    )
                    threading.Thread(target=child.wait, daemon=True).start()
                    pid = child.pid
        finally:
            for stream in streams:
                os.close(stream)
        return Process(pid, *pipes, scratch, self.allowed, self._closed)

    def _popen(self, arguments: list[str], **streams: Any) -> subprocess.Popen[bytes]:
        home = self._home.name
        # Built from nothing, so that no token or password of the instructor's is passed on.
        environment = dict.fromkeys(Start.HOME_VARIABLES, home) | ONE_THREAD
        environment |= {
            "PATH": os.defpath,
            # With another HOME, Python would not find what `pip install --user` installed.
            "PYTHONPATH": os.pathsep.join(filter(os.path.isabs, sys.path)),
            "PYTHONHASHSEED": "0",
            "PYTHONUTF8": "1",
            "PYTHONBREAKPOINT": "0",
            "JOBLIB_MULTIPROCESSING": "0",  # so that `n_jobs` needs no second process
            "MPLBACKEND": "agg",
        }
        # Where Numba keeps this user's compiled code, if that is not beside the package.
        if folder := os.environ.get("NUMBA_CACHE_DIR"):
            environment["NUMBA_CACHE_DIR"] = os.path.abspath(folder)
        elif not os.access(self._course.package, os.W_OK):
            caches = os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")
            environment["NUMBA_CACHE_DIR"] = os.path.join(caches, "numba")
        if FORKS:  # keep Matplotlib's list of fonts from one batch to the next
            environment["MPLCONFIGDIR"] = str(data_folder() / "matplotlib")
        if sys.platform == "win32":  # Windows starts no Python without these
            environment |= {name: os.environ[name] for name in ("SYSTEMROOT", "WINDIR")}
        return subprocess.Popen(
            [*COMMAND, *arguments], cwd=home, env=environment, start_new_session=True, **streams
        )


@contextlib.contextmanager
def _temporary_folder() -> Iterator[str]:
    folder = tempfile.TemporaryDirectory(prefix="gbcourse-", ignore_cleanup_errors=True)
    try:
        yield folder.name
    finally:
        with contextlib.suppress(RecursionError):  # folders nested too deep to remove
            folder.cleanup()
