"""`release --thorough`: test the checks on the author's cases, and on mutants of the solution."""

import ast
import contextlib
import linecache
import runpy
from collections.abc import Callable, Iterator
from typing import Any

from nbformat import NotebookNode

from gbteach.checks import PRACTICE_SEED, Function
from gbteach.checks.running import run, silence
from gbteach.course import Assignment, CourseError
from gbteach.grading.statements import parse
from gbteach.hints.edits import MOVE, slips
from gbteach.hints.fault_localization import rewritten, source_of
from gbteach.hints.line_limit import LineLimited
from gbteach.hints.misplaced_names import own_functions


def try_cases_and_mutants(solution: NotebookNode, assignment: Assignment) -> list[str]:
    """Raise if a case gets the wrong verdict. Return a line for each mutant that passes."""
    code = [cell for cell in solution.cells if cell.cell_type == "code"]
    by_id = {cell.metadata.get("nbgrader", {}).get("grade_id"): cell.source for cell in code}
    file, solved, lines = assignment.folder / "cases.py", dict[str, Any](), []
    cases = runpy.run_path(str(file)) if file.exists() else {}
    with contextlib.chdir(assignment.folder), silence():
        for cell in code:
            run_cell(cell.source, solved)
        for exercise in assignment.exercises:
            name = exercise.name
            answers = {"": cases.get("RIGHT", {}).get(name), **cases.get("WRONG", {}).get(name, {})}
            for label, case in ((label, case) for label, case in answers.items() if case):
                run_cell(case_source(by_id.get(name, ""), case), namespace := dict(solved))
                verdict = exercise.check_in(namespace, "", PRACTICE_SEED, diagnose=False)
                if (verdict.status, verdict.mistake) != ("failed" if label else "passed", label):
                    got = verdict.mistake or verdict.status
                    raise CourseError(
                        f"in cases.py, {label or 'RIGHT'!r} of `{name}` gets {got!r}."
                    )
            if isinstance(exercise, Function):
                mutants = passing_mutants(solved[name], exercise)
                lines += [f"  {name}: {old}  ->  {new}" for old, new in mutants]
    advice = (
        "These changes to the solution pass too. If one is wrong, give the check harder inputs:"
    )
    return [advice, *lines] if lines else ["Every small change to the solution fails its check."]


def run_cell(source: str, namespace: dict[str, Any]) -> None:
    """Run a cell without its magics, and keep its source where `inspect` can find it."""
    statements = (ast.unparse(node) for node in parse(source).body)
    python = "".join(f"{code}\n" for code in statements if not code.startswith("get_ipython()"))
    name = f"<cell {hash(python)}>"
    linecache.cache[name] = len(python), None, python.splitlines(keepends=True), name
    exec(compile(python, name, "exec"), namespace)


def case_source(solution: str, case: str | tuple[str, str]) -> str:
    """A case is a whole answer, or an (old, new) edit of the solution."""
    if isinstance(case, str):
        return case
    before, found, after = solution.rpartition(case[0])  # a find-the-bug cell has the bug first
    if not found:
        raise CourseError(f"cases.py edits {case[0]!r}, which is not in the solution.")
    return before + case[1] + after


def passing_mutants(answer: Callable[..., Any], exercise: Function) -> Iterator[tuple[str, str]]:
    """Make small changes to a right answer. Of each that passes, give the old and new line."""
    trials = exercise.trials(PRACTICE_SEED) + exercise.further_trials(PRACTICE_SEED)

    def passes() -> bool:
        outcomes = ((t, run(LineLimited(t.probe), answer, t.inputs)) for t in trials)
        return all(trial.accepts(got) and not got.changed_input for trial, got in outcomes)

    for function in own_functions(answer):
        for edit in slips(source := source_of(function)):
            with contextlib.suppress(SyntaxError):
                mutant = ast.unparse(ast.parse(edit.applied_to(source)))
                with silence(), rewritten(function, mutant):
                    survives = mutant != source and passes()
                if survives:
                    old, new = (text.split("\n")[edit.line].strip() for text in (source, mutant))
                    yield old, f"moved {old}" if edit.action == MOVE else new
