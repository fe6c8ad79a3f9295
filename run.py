"""Set up the course and run it, on any system that has Python and pip.

    python run.py start      open the course in JupyterLab
    python run.py test       run all the tests
    python run.py site       build the web site in site/html/
    python run.py COMMAND    any other gbcourse command: grade, refresh, release

The first run installs uv in .uv/, and uv installs the versions of uv.lock in .venv/.
Your own Python is left as it is.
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

SPHINX = "sphinx-build -M html . site --conf-dir docs --fail-on-warning --fresh-env --quiet"
TASKS = {
    "test": ["--directory", str(ROOT), "pytest"],
    "site": ["--directory", str(ROOT), "--group", "docs", *SPHINX.split()],
    "release": ["gbcourse", "release"],  # nbgrader is among the development tools
}


def install_uv() -> str:
    """Return the path of this checkout's own uv, installing it the first time."""
    scripts = UV_HOME / "bin"
    if not shutil.which("uv", path=scripts):
        print(f"Installing uv in {UV_HOME}", flush=True)
        # --target works where pip refuses to touch the system's Python, and needs no PATH.
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-user", "--upgrade"]
        environment = {**os.environ, "PIP_REQUIRE_VIRTUALENV": "0"}
        if subprocess.call([*pip, "--target", str(UV_HOME), "uv>=0.8"], env=environment):
            sys.exit("pip could not install uv; its reason is above.")
    return str(scripts / "uv")


def python_option(system: str, machine: str, minor: int) -> list[str]:
    """Ask uv for another Python, if Numba has no wheel for this one on this computer."""
    tag = {"linux": "manylinux", "darwin": "macosx", "win32": "win"}.get(system)
    lock = (ROOT / "uv.lock").read_text(encoding="utf-8")
    wheels = re.findall(rf"numba-[\d.]+-cp3(\d+)-cp3\d+-{tag}[\w.]*_{machine.lower()}\.whl", lock)
    if "UV_PYTHON" in os.environ or not wheels or str(minor) in wheels:
        return []
    version = f"3.{max(map(int, wheels))}"
    print(f"Numba has no wheel for Python 3.{minor} here, so the course uses Python {version}.")
    return ["--python", version]


def main(words: list[str]) -> int:
    if not words or words[0] in ("-h", "--help"):
        print(__doc__)
        return 0
    task = TASKS.get(words[0], ["--no-dev", "gbcourse", words[0]])
    python = python_option(sys.platform, platform.machine(), sys.version_info.minor)
    command = [install_uv(), "run", "--project", str(ROOT), "--frozen", *python, *task, *words[1:]]
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is for JupyterLab or pytest to answer
    return subprocess.call(command)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
