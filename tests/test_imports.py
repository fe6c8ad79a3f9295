"""Each part stands alone: imports run one way."""

import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
CORE = ["gbcourse.losses", "gbcourse.growing", "gbcourse.tree", "gbcourse.boosting"]
FIGURES = ["gbcourse.plots", "gbcourse.explorers"]
TEACHING = ["gbcourse.checks", "gbcourse.course", "gbcourse.cli"]
AFTER_GRADING = ["gbteach.gradebook", "gbteach.marking", "gbteach.exam", "gbteach.commands"]
# Which modules, and what they must not import.
RULES = [
    (["gbteach"], ["gbcourse"]),
    (["gbteach.grading", "gbteach.sandbox"], AFTER_GRADING),
    (["gbteach.checks", "gbteach.hints"], ["gbteach.grading", "gbteach.sandbox", *AFTER_GRADING]),
    (["gbteach.gradebook"], [*AFTER_GRADING[1:], "gbteach.authoring"]),  # nbformat is slow to load
    (FIGURES, TEACHING),
    (["gbcourse.estimators"], FIGURES + TEACHING),
    (CORE, ["gbcourse.estimators", *FIGURES, *TEACHING]),
]


def imports(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


IMPORTS = {
    (".".join(path.relative_to(ROOT).with_suffix("").parts), imported)
    for path in [*ROOT.glob("gbcourse/**/*.py"), *ROOT.glob("gbteach/**/*.py")]
    for imported in imports(path)
}


def is_in(module, packages):
    return any(f"{module}.".startswith(f"{package}.") for package in packages)


@pytest.mark.parametrize(("modules", "forbidden"), RULES, ids=lambda names: names[0])
def test_no_import_runs_the_wrong_way(modules, forbidden):
    theirs = {(module, imported) for module, imported in IMPORTS if is_in(module, modules)}
    assert theirs
    assert {pair for pair in theirs if is_in(pair[1], forbidden)} == set()


def test_only_the_checks_the_course_and_the_command_line_reach_gbteach():
    users = {module for module, imported in IMPORTS if is_in(imported, ["gbteach"])}
    assert {module for module in users if not is_in(module, ["gbteach", *TEACHING])} == set()
