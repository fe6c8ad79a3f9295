"""Split a notebook's code into top-level statements, without running it.

Statements are run one by one, so a stray `input()` or an endless loop costs that line and not
the right answer further down the same cell.
"""

import ast
import contextlib
import itertools
import re
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from tokenize import TokenError

from IPython.core.inputtransformer2 import TransformerManager

from gbteach.course import Assignment, assignments
from gbteach.grading.cells import blank_homework

# Magics that only wrap ordinary code, and those written without their %.
IGNORED_MAGIC = re.compile(
    r"^[ \t]*%%(?:time|capture|prun)\b.*|(?<!\S)%time[ \t]+|^(?:pip|conda) \w.*", re.MULTILINE
)
# This one also defines a variable, so its cell is run whole.
NAMED_CAPTURE = re.compile(r"\s*%%capture(?: +--\S+)* +(\w+) *\n")
# As far as can be told in a cell that may not parse: where a statement begins, and what it defines.
MARGIN = re.compile(r"^(?:@.*\n){0,9}(?!(?:else|elif|except|finally)\b)[A-Za-z_]", re.MULTILINE)
DEFINITION = re.compile(r"^(?:(?:def|class) +(\w+)|(\w+) *[:=])", re.MULTILINE)
UNPARSABLE = (SyntaxError, ValueError, RuntimeError, MemoryError, LookupError, TokenError)
EMPTY_BODY = re.compile(r"pass|\.\.\.|raise NotImplementedError(\(.*\))?")


@dataclass(frozen=True, eq=False)
class Statement:
    code: str
    cell: int  # counted from 1; 0 for the set-up
    binds: set[str]  # the global names that it defines
    is_own: bool  # written by the student, and not an empty function
    output_number: int = 0  # if it ends its cell, the n of the `Out[n]` that gets its value

    @property
    def is_experiment(self) -> bool:
        return self.code.startswith("if check.ready(")


@dataclass(frozen=True)
class BrokenCell:
    cell: int
    error: str
    names: set[str]  # what it was meant to define


@dataclass(frozen=True)
class Program:
    statements: list[Statement]
    broken_cells: list[BrokenCell]


def read_program(
    assignment: str, code_cells: dict[int, str], execution_counts: Sequence[int] = ()
) -> Program:
    """The set-up as it was handed out, in case that cell is gone, and then the notebook.

    Of a cell that does not parse, only statements that define what no sound cell does are kept. So
    a mistyped line does not cost the answer above it, and an abandoned draft replaces nothing.
    Cells keep the numbers that the student saw, or else get those that Run All would give.
    """

    def split(source: str, cell: int, output_number: int = 0) -> list[Statement]:
        parts, found = _split(source), []
        for n, (code, binds, is_empty) in enumerate(parts, 1):
            is_own = not is_empty and code not in _handed_out(assignments()[assignment])
            is_shown = n == len(parts) and not source.rstrip().endswith(";")
            found.append(Statement(code, cell, binds, is_own, output_number if is_shown else 0))
        return found

    statements, rescued, broken = split(blank_homework(assignment).setup, 0), [], []
    counts = execution_counts if any(execution_counts) else range(1, len(code_cells) + 1)
    for (cell, source), count in zip(code_cells.items(), counts, strict=True):
        try:
            statements += split(source, cell, count)
        except UNPARSABLE as error:
            reason = f"{type(error).__name__}: {error}"
            if line := getattr(error, "text", None):
                reason += f": `{line.strip()[:200]}`"
            broken.append(BrokenCell(cell, reason, defined_names(source)))
            starts = [match.start() for match in MARGIN.finditer(source)]
            for start, end in itertools.pairwise([*starts, len(source)]):
                with contextlib.suppress(*UNPARSABLE):
                    rescued += split(source[start:end], cell)
    defined = {name for statement in statements if statement.is_own for name in statement.binds}
    statements += [s for s in rescued if s.binds and not s.binds & defined]
    statements.sort(key=lambda statement: statement.cell)

    # The closing experiments earn nothing. They are run only if the student's own code follows.
    last = max((n for n, statement in enumerate(statements) if statement.is_own), default=0)
    return Program(
        [s for n, s in enumerate(statements) if n <= last or not s.is_experiment], broken
    )


def defined_names(source: str) -> set[str]:
    return {function or variable for function, variable in DEFINITION.findall(source)}


def parse(source: str) -> ast.Module:
    """Parse a cell, with its `%magic` and `!command` lines turned into Python."""
    with warnings.catch_warnings(action="ignore"):  # such as "\gamma" in a plot's label
        try:
            return ast.parse(source, "this cell")
        except SyntaxError:
            python = TransformerManager().transform_cell(IGNORED_MAGIC.sub("", source))
            return ast.parse(python, "this cell")


def body_of(node: ast.FunctionDef | ast.ClassDef) -> list[str]:
    """The code of each statement in it, without the docstring."""
    return list(map(ast.unparse, node.body[1:] if ast.get_docstring(node) else node.body))


@cache
def _handed_out(assignment: Assignment) -> set[str]:
    blank = blank_homework(assignment.name)
    cells = (cell.source for cell in blank.cells + blank.earlier_cells if cell.is_code)
    return {code for source in cells for code, _, _ in _split(source)}


@lru_cache(maxsize=256)  # most cells are the same throughout a class
def _split(source: str) -> list[tuple[str, set[str], bool]]:
    module = parse(source)
    if capture := NAMED_CAPTURE.match(source):
        whole = TransformerManager().transform_cell(source)
        return [(whole, _bound_names(module) | {capture[1]}, False)]
    return [(ast.unparse(n), _bound_names(n), _is_empty_function(n)) for n in module.body]


def _is_empty_function(node: ast.stmt) -> bool:
    return isinstance(node, ast.FunctionDef) and all(map(EMPTY_BODY.fullmatch, body_of(node)))


def _bound_names(node: ast.AST) -> set[str]:
    match node:
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            return {node.name}
        case ast.alias():
            return {node.asname or node.name.partition(".")[0]}
        case ast.Name(ctx=ast.Store()):
            return {node.id}
        case ast.comprehension():
            return set()
    return {name for child in ast.iter_child_nodes(node) for name in _bound_names(child)}
