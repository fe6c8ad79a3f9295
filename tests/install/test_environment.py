"""environment.yml asks conda for what pyproject.toml asks pip for."""

import re
import tomllib
from pathlib import Path

import yaml

ROOT = Path(__file__).resolve().parents[2]
CONDA_NAMES = {
    "jupyter-client": "jupyter_client",
    "matplotlib": "matplotlib-base",  # the same library, without Qt
    "xgboost-cpu": "xgboost",
}


def as_conda_writes_it(requirement):
    name, bound = requirement.partition(";")[0].split(">=")
    return f"{CONDA_NAMES.get(name, name)}>={bound}"


def test_the_conda_environment_has_the_same_packages_and_bounds():
    pyproject = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    project = pyproject["project"]
    wanted = [f"python{project['requires-python']}", *project["dependencies"]]
    wanted += pyproject["dependency-groups"]["dev"]
    wanted = [line for line in wanted if ">=" in line]  # a cap is only for want of wheels

    *from_conda, from_pip = yaml.safe_load((ROOT / "environment.yml").read_bytes())["dependencies"]
    from_pip = [requirement.partition(";")[0] for requirement in from_pip["pip"]]
    assert {*from_conda, *from_pip} == {*map(as_conda_writes_it, wanted), "--editable ."}


def test_the_lock_has_a_numpy_wheel_for_every_python_that_numba_has_one_for():
    lock = (ROOT / "uv.lock").read_text(encoding="utf-8")
    numba, numpy = (
        set(re.findall(rf"/{name}-[\d.]+-(cp3\d+)", lock)) for name in ("numba", "numpy")
    )
    assert numba and numba <= numpy
