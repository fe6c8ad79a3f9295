"""Set up the course and run it, on any system that has Python and pip.

    python run.py start      open the course in JupyterLab
    python run.py test       run all the tests
    python run.py site       build the web site in site/html/
    python run.py COMMAND    any other gbcourse command, such as restore or grade

The first run installs uv in .uv/, and uv installs the versions of uv.lock in .venv/.
Nothing is installed outside this folder.
"""

import os
import platform
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
UV_HOME = ROOT / ".uv"

# Unless told otherwise, uv keeps its downloads, and any Python that it fetches, in the user's home.
INSIDE_THE_FOLDER = {"UV_NO_CACHE": "1", "UV_PYTHON_INSTALL_DIR": str(UV_HOME / "python")}

SPHINX = "sphinx-build -M html . site --conf-dir docs --fail-on-warning --fresh-env --quiet"
# Compiling the libraries once saves each of the tests' many processes from doing it.
TASKS = {  # how to install, and what to run
    "test": (["--compile-bytecode"], ["--directory", str(ROOT), "pytest"]),
    "site": (
        ["--compile-bytecode", "--group", "docs"],
        ["--directory", str(ROOT), *SPHINX.split()],
    ),
}


def install_uv() -> str:
    """Return the path of this checkout's own uv, installing it the first time."""
    scripts = UV_HOME / "bin"
    if not shutil.which("uv", path=scripts):
        print(f"Installing uv in {UV_HOME}", flush=True)
        # --target works where pip refuses to touch the system's Python, and needs no PATH.
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-user", "--upgrade"]
        environment = {**os.environ, "PIP_REQUIRE_VIRTUALENV": "0", "PIP_NO_CACHE_DIR": "1"}
        if subprocess.call([*pip, "--target", str(UV_HOME), "uv>=0.8"], env=environment):
            sys.exit("pip could not install uv; its reason is above.")
    return str(scripts / "uv")


def pythons_with_wheels(system: str, machine: str) -> list[int]:
    """Return the minor versions of Python for which Numba, the fussiest package, has a wheel."""
    tag = {"linux": "manylinux", "darwin": "macosx", "win32": "win"}.get(system)
    lock = (ROOT / "uv.lock").read_text(encoding="utf-8")
    wheels = re.findall(rf"numba-[\d.]+-cp3(\d+)-cp3\d+-{tag}[\w.]*_{machine.lower()}\.whl", lock)
    return sorted(set(map(int, wheels)))


def uv_environment(system: str, machine: str) -> dict[str, str]:
    """Return uv's settings. Any that the user has set come first."""
    settings = dict(INSIDE_THE_FOLDER)
    if minors := pythons_with_wheels(system, machine):
        settings["UV_PYTHON"] = f">=3.{minors[0]},<3.{minors[-1] + 1}"
    # uv looks for a Python on the PATH, and this one may not be there.
    path = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
    return {**settings, **os.environ, "PATH": path}


def main(words: list[str]) -> int:
    if not words or words[0] in ("-h", "--help"):
        print(__doc__)
        return 0
    groups, task = TASKS.get(words[0], (["--no-dev"], ["gbcourse", words[0]]))
    uv = [install_uv(), "--project", str(ROOT)]
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is for uv, JupyterLab or pytest
    # --inexact keeps whatever a student has added with %pip.
    install = [*uv, "sync", "--frozen", "--inexact", *groups]
    status = subprocess.call(install, env=uv_environment(sys.platform, platform.machine()))
    return status or subprocess.call([*uv, "run", "--no-sync", "--no-cache", *task, *words[1:]])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
