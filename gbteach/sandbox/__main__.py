"""The start of a submission's process.

It loads the modules, and calls the functions, named after its first argument. If that is "alone",
it then is the process. On Linux it is a socket instead, and a process is forked for each request,
which saves most of the time of grading.
"""

import contextlib
import os
import pkgutil
import signal
import socket
import sys

import psutil

from gbteach.sandbox.kernel import Kernel


def fork_on_request(requests: socket.socket, kernel: Kernel) -> None:
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # so that ended children need no waiting for
    with contextlib.suppress(ConnectionError):
        while streams := socket.recv_fds(requests, 1, 3)[1]:
            try:
                pid = os.fork()
            except OSError:  # the computer is short of something, perhaps not for long
                pid = -1
            if pid == 0:
                requests.close()
                os.setsid()
                signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                for standard, stream in enumerate(streams):
                    os.dup2(stream, standard)
                    os.close(stream)
                kernel.serve()
            for stream in streams:
                os.close(stream)
            requests.sendall(max(pid, 0).to_bytes(4))
    for child in psutil.Process().children():  # the grader has gone, perhaps by a crash
        with contextlib.suppress(OSError):
            os.killpg(child.pid, signal.SIGKILL)
    os._exit(0)


if __name__ == "__main__":
    for library in sys.argv[2:]:
        with contextlib.suppress(Exception):  # whoever needs it will meet the error again
            loaded = pkgutil.resolve_name(library)
            if callable(loaded):
                loaded()
    if sys.argv[1] == "alone":
        Kernel().serve()
    fork_on_request(socket.socket(fileno=int(sys.argv[1])), Kernel())
