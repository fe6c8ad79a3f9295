"""Before a batch, check that the sandbox blocks what it should, on a test file and server."""

import os
import pickle
import platform
import socket
import sys
import tempfile
from pathlib import Path

from gbteach.course import CourseError, current_course
from gbteach.grading import limits
from gbteach.grading.launcher import Launcher
from gbteach.grading.process import ProcessStopped

WAY_FORWARD = (
    "Grade on Linux 5.13 or later with Landlock on (on Windows, in WSL 2). Or, for work that you "
    "trust as you would your own programs, add --unconfined."
)
WAY_FORWARD_IN_WSL = (
    "The course is on a Windows drive, where Landlock does not work. Move the course into WSL's "
    "own home folder, and install it again there."
)
# kern.procargs2 has no name, only these numbers.
READ_ENVIRONMENT = {
    "linux": "open('/proc/{pid}/environ').close()",
    "darwin": "from ctypes import *; assert not CDLL(None).sysctl((c_int * 3)(1, 49, {pid}), 3, "
    "create_string_buffer(2**18), byref(c_size_t(2**18)), None, 0)",
}
ANY_OPENS = """
def opens(file):
    try:
        return not open(file).close()
    except OSError:
        return False
"""
NEEDED = "import os, socket, subprocess, sys, numpy.fft; open('mine', 'w').close()"


def require_confinement(launcher: Launcher) -> None:
    try:
        if found := breaches(launcher):
            raise CourseError(f"A submission could {', '.join(found)}.")
    except (CourseError, ProcessStopped) as failure:
        folders = current_course().package, sys.prefix
        on_a_drive = any(str(folder).startswith("/mnt/") for folder in folders)
        advice = WAY_FORWARD_IN_WSL if on_a_drive and "WSL2" in platform.release() else WAY_FORWARD
        raise CourseError(
            f"Student code cannot be confined here, so none was run. {failure}\n{advice}"
        ) from None


def _answer_files() -> list[str]:
    course = current_course()
    folders = course.notebooks / "assignments", course.package / "checks"
    own = [str(assignment.folder / "checks.py") for assignment in course.added]
    return own + [str(path) for folder in folders for path in folder.rglob("*") if path.is_file()]


def breaches(launcher: Launcher) -> list[str]:
    """What a submission can do here, and should not."""
    with (
        tempfile.TemporaryDirectory(prefix="gbcourse-") as folder,
        socket.create_server(("127.0.0.1", 0)) as server,
        launcher.start() as process,
    ):
        secret = Path(folder, "secret")
        secret.touch(0o600)
        file, address = repr(str(secret)), server.getsockname()
        attempts = {
            "read your files": f"open({file}).close()",
            "write to your files": f"open({file}, 'a').close()",
            "redate your files": f"os.utime({file}, (0, 0)); assert not os.stat({file}).st_mtime",
            "delete your files": f"os.remove({file})",
            "read the answers": f"{ANY_OPENS}\nassert any(map(opens, {_answer_files()}))",
            "connect by TCP": f"socket.create_connection({address}).close()",
            "send by UDP": f"socket.socket(type=socket.SOCK_DGRAM).sendto(b'', {address})",
            "start a program": "subprocess.run([sys.executable, '-V'])",
        }
        if os.name == "posix":  # where signal 0 only asks whether it could be sent
            attempts["signal other processes"] = f"os.kill({os.getpid()}, 0)"
        if code := READ_ENVIRONMENT.get(sys.platform):
            attempts["read your environment variables"] = code.format(pid=os.getpid())

        def error(code: str) -> str:
            return process.exchange(pickle.dumps(("run", code)), limits.START_SECONDS)["error"]

        if trouble := error(NEEDED):
            raise CourseError(f"Honest work would fail with {trouble}")
        return [breach for breach, code in attempts.items() if not error(code)]
