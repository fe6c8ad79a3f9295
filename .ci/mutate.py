"""Mutation testing of the code that decides, stores and uploads a mark. Linux only.

    python .ci/mutate.py                          all of it
    python .ci/mutate.py gradebook/upload.py      one module

cosmic-ray makes the mutants. Each meets the quick tests that reach its line, in a forked process,
so no file is edited. Read each survivor that is printed: one that changes a mark needs a test.
"""

import contextlib
import difflib
import importlib
import os
import re
import signal
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from importlib.machinery import SourceFileLoader
from pathlib import Path

import coverage
import pytest
from cosmic_ray import ast, mutating, plugins

ROOT = Path(__file__).resolve().parents[1]
QUICK = "students upload moodle marking_file store reports format_2 marks_after_a_release"
TESTS = {
    **dict.fromkeys(["grading/store.py", "grading/results.py"], f"{QUICK} format_1"),
    **{
        f"gradebook/{name}.py": QUICK
        for name in (
            "student_results",
            "upload",
            "book",
            "marking_file",
            "owners",
            "roster_updates",
            "feedback_zip",
        )
    },
    "grading/problem_log.py": "held_exercises marks_after_a_release",
    "grading/notebook_grader.py": "notebook_grader held_exercises",
}
OPTIONS = ["-o", "addopts=", "--assert=plain", "-x", "-qq"]
OPTIONS += ["--tb=no", "-p", "no:cacheprovider", "-k", "not real_grader and not regrade_too"]
# Most other swaps only raise TypeError, or change an annotation.
OPERATORS = re.compile(
    r"AddNot|ReplaceTrue|ReplaceFalse|ReplaceAnd|ReplaceOr|ReplaceBreak|ReplaceContinue|Number"
    r"|ZeroIteration|Delete_(Not|USub)|_(Add_Sub|Sub_Add|Mul_Div|Div_Mul|BitAnd_BitOr|Eq_NotEq"
    r"|NotEq_Eq|Gt_GtE|GtE_Gt|Lt_LtE|LtE_Lt|Is_IsNot|IsNot_Is)$"
)
SLOW_IMPORTS = "hypothesis IPython jinja2 matplotlib.font_manager playwright.sync_api tornado.web"
SECONDS = 120


def mutants(source: str) -> Iterator[tuple[int, str]]:
    """Each with the number of its changed line."""
    nodes = list(ast.ast_nodes(ast.get_ast(source)))
    for name in filter(OPERATORS.search, plugins.operator_names()):
        operator = plugins.get_operator(name)()
        starts = [start for node in nodes for start, _ in operator.mutation_positions(node)]
        for occurrence, (line, _) in enumerate(starts):
            mutant = mutating.mutate_code(source, operator, occurrence)
            with contextlib.suppress(SyntaxError):  # as with `if not x := y`
                compile(mutant, "mutant", "exec")
                yield line, mutant


def in_a_fork(work: Callable[[], int]) -> int:
    if not (pid := os.fork()):
        try:
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
            signal.alarm(SECONDS)
            os._exit(work())
        finally:
            os._exit(1)
    return os.waitpid(pid, 0)[1]


def tests_by_line(path: Path, names: str, scratch: Path) -> dict[int, list[str]]:
    tracer = coverage.Coverage(data_file=scratch / "coverage", include=[str(path)])

    class Labeller:
        def pytest_runtest_logstart(self, nodeid: str) -> None:
            tracer.switch_context(nodeid)

    def trace() -> int:
        files = [str(*ROOT.glob(f"tests/**/test_{name}.py")) for name in names.split()]
        with tracer.collect():
            status = pytest.main([*OPTIONS, f"--basetemp={scratch}/tmp", *files], [Labeller()])
        tracer.save()
        return status

    if in_a_fork(trace):
        sys.exit(f"The tests of {path.name} fail without any mutant.")
    tracer.load()
    return tracer.get_data().contexts_by_lineno(str(path))


def killer(path: Path, mutant: str, tests: list[str], scratch: Path) -> str | None:
    """The first of `tests` that fails on the mutant, or None if it survives."""
    latest, get_code = scratch / "latest", SourceFileLoader.get_code

    class Chooser:
        def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
            by_name = {item.nodeid: item for item in items}
            items[:] = [by_name[test] for test in tests if test in by_name]

        def pytest_runtest_logstart(self, nodeid: str) -> None:
            latest.write_text(nodeid)

    def run() -> int:
        SourceFileLoader.get_code = lambda loader, name: (
            compile(mutant, path, "exec") if loader.path == str(path) else get_code(loader, name)
        )
        files = {test.partition("::")[0] for test in tests}
        return pytest.main([*OPTIONS, f"--basetemp={scratch}/tmp", *files], [Chooser()])

    latest.write_text("")
    return latest.read_text() if in_a_fork(run) else None


def mutate(module: str, scratch: Path) -> None:
    path = ROOT / "gbteach" / module
    source, reaching = path.read_text(), tests_by_line(path, TESTS[module], scratch)
    everything = {test for tests in reaching.values() for test in tests} - {""}
    kills, survivors = Counter(), 0
    for line, mutant in sorted(mutants(source)):
        tests = set(reaching.get(line, [])) - {""} or everything
        if (test := killer(path, mutant, sorted(tests, key=lambda t: -kills[t]), scratch)) is None:
            changes = difflib.ndiff(source.splitlines(), mutant.splitlines())
            changed = next(text for text in changes if text.startswith("+"))
            print(f"{module}:{line}: {changed[1:].strip()}", flush=True)
            survivors += 1
        else:
            kills[test] += 1
    print(f"{module}: {kills.total()} killed, {survivors} survived", flush=True)


if __name__ == "__main__":
    os.chdir(ROOT)
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    for slow in SLOW_IMPORTS.split():  # once, and not in every fork
        importlib.import_module(slow)
    assert importlib.import_module("gbcourse.course").COURSE.assignments
    with tempfile.TemporaryDirectory() as folder, contextlib.suppress(KeyboardInterrupt):
        for name in sys.argv[1:] or TESTS:
            mutate(name, Path(folder))
