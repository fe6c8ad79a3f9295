"""Start a Jupyter server for a test, clear of the user's own settings."""

import json
import os
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pytest

PATIENCE_SECONDS = 180
LAB_OPTIONS = [
    "--no-browser",
    "--ServerApp.ip=127.0.0.1",
    "--ServerApp.port=0",
    "--LabApp.expose_app_in_browser=True",
    # The server needs no network.
    "--LabApp.extension_manager=readonly",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
]


def isolated(folder):
    """Environment variables that keep Jupyter's own files in `folder`."""
    names = ["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"]
    return os.environ | {name: str(folder / name) for name in names}


@contextmanager
def serving(command, folder, environment):
    """Run `command` in `folder`, and yield the `url`, `token` and so on of its server."""
    process = subprocess.Popen(command, cwd=folder, env=environment, stdin=subprocess.DEVNULL)
    runtime = Path(environment["JUPYTER_RUNTIME_DIR"])
    try:
        yield wait_for_details(process, runtime)
    finally:
        with suppress(psutil.NoSuchProcess):
            for child in psutil.Process(process.pid).children(recursive=True):
                with suppress(psutil.NoSuchProcess):
                    child.kill()
        process.kill()
        process.wait()
        for details in runtime.glob("*server-*.json"):
            details.unlink()


def wait_for_details(process, runtime):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        # The details may be unwritten or half written, and the server listens only after that.
        with suppress(StopIteration, json.JSONDecodeError, ConnectionRefusedError):
            details = json.loads(next(runtime.glob("*server-*.json")).read_bytes())
            socket.create_connection(("127.0.0.1", details["port"])).close()
            return details
        time.sleep(0.1)
    pytest.fail("the Jupyter server did not start")
