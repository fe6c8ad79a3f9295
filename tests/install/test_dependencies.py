"""Whatever the package imports, pyproject.toml asks for by name."""

import ast
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[2]
PACKAGE_NAMES = {"IPython": "ipython", "PIL": "pillow", "sklearn": "scikit_learn"}


def imported(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module


def test_every_imported_library_is_a_dependency():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    declared = {line.partition(">=")[0].replace("-", "_") for line in project["dependencies"]}
    files = [
        path
        for folder in ("gbcourse", "gbteach", "notebooks")
        for path in (ROOT / folder).rglob("*.py")
    ]
    modules = {name.partition(".")[0] for path in files for name in imported(path)}
    libraries = {PACKAGE_NAMES.get(name, name) for name in modules - sys.stdlib_module_names}
    assert libraries - declared == {"gbcourse", "gbteach"}
