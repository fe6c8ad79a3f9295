"""On each kind of laptop, every Python that run.py allows has a wheel for all that is locked."""

import os

import pytest
from installing import ROOT, output_of, run_py
from packaging.specifiers import SpecifierSet

LAPTOPS = {  # uv's name, and what Python reports there
    "x86_64-pc-windows-msvc": ("win32", "AMD64"),
    "aarch64-pc-windows-msvc": ("win32", "ARM64"),
    "x86_64-apple-darwin": ("darwin", "x86_64"),
    "aarch64-apple-darwin": ("darwin", "arm64"),
    "x86_64-manylinux_2_28": ("linux", "x86_64"),
    "aarch64-manylinux_2_28": ("linux", "aarch64"),
}
OLDEST_MACOS = {"MACOSX_DEPLOYMENT_TARGET": "12.0"}


@pytest.fixture(scope="module")
def locked(tmp_path_factory):
    """uv.lock as `uv pip` reads it. Unlike `uv sync`, that can plan for a Python that is absent."""
    file = tmp_path_factory.mktemp("lock") / "pylock.toml"
    export = ["export", "--frozen", "--all-groups", "--no-emit-project", "--output-file", file]
    output_of(run_py.install_uv(), *export, cwd=ROOT)
    return file


@pytest.mark.parametrize("laptop", LAPTOPS)
def test_a_dry_run_needs_no_compiler(locked, laptop, monkeypatch):
    monkeypatch.delenv("UV_PYTHON", raising=False)
    allowed = SpecifierSet(run_py.uv_environment(*LAPTOPS[laptop])["UV_PYTHON"])
    pythons = list(allowed.filter(f"3.{minor}" for minor in range(40)))
    assert "3.13" in pythons
    for python in pythons:
        output_of(
            *[run_py.install_uv(), "pip", "install", "--dry-run", "--no-build", "--offline"],
            *["--python-platform", laptop, "--python-version", python],
            *["--requirements", locked, "--target", locked.parent / "empty"],
            env=os.environ | OLDEST_MACOS,
        )


def test_a_python_that_the_user_asks_for_is_the_one_used(monkeypatch):
    monkeypatch.setenv("UV_PYTHON", "3.12")
    assert run_py.uv_environment("linux", "x86_64")["UV_PYTHON"] == "3.12"


def test_a_python_that_uv_fetches_goes_inside_the_folder(monkeypatch):
    monkeypatch.delenv("UV_PYTHON_INSTALL_DIR", raising=False)
    environment = run_py.uv_environment("darwin", "x86_64")
    assert output_of(run_py.install_uv(), "python", "dir", env=environment).startswith(str(ROOT))
