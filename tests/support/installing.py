"""What the tests of installing share: run.py, the manual's commands, and a way to run them."""

import re
import runpy
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

ROOT = Path(__file__).resolve().parents[2]
run_py = SimpleNamespace(**runpy.run_path(str(ROOT / "run.py")))


def documented(page, heading):
    """The first block of code under `heading`."""
    text = (ROOT / page).read_text(encoding="utf-8")
    return re.search(rf"^#+ {heading}\n.*?^```\w+\n(.*?)\n```", text, re.DOTALL | re.MULTILINE)[1]


def output_of(*command, **options):
    done = subprocess.run(
        command, capture_output=True, encoding="utf-8", errors="replace", **options
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def program(name, venv):
    return venv / ("Scripts" if sys.platform == "win32" else "bin") / name
