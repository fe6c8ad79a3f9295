"""Split a notebook's code into top-level statements, without running it.

Statements are run one by one, so a stray `input()` or an endless loop costs that line and not
the right answer further down the same cell.
"""

import ast
import contextlib
import itertools
import re
import symtable
import warnings

from IPython.core.inputtransformer2 import TransformerManager

from gbcourse.grading.results import Problem, Statement, Status

# Magics that only wrap ordinary code, which must still run, and those written without their %.
IGNORED_MAGIC = re.compile(
    r"^[ \t]*%%(?:time|capture|prun)\b.*|(?<!\S)%time[ \t]+|^(?:pip|conda) install .*", re.MULTILINE
)
# Where a top-level statement begins, as far as can be told in a cell that does not parse.
MARGIN = re.compile(r"^(?:@.*\n)*(?!(?:else|elif|except|finally)\b)[A-Za-z_]", re.MULTILINE)
UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
EMPTY_BODY = re.compile(r"pass|\.\.\.|raise NotImplementedError(\(.*\))?")


def split_cells(code_cells: dict[int, str]) -> tuple[list[Statement], list[Problem]]:
    """Return the statements to run, and a problem for each cell that does not parse.

    Of such a cell, only whole definitions that no sound cell provides are kept. So a mistyped
    line does not cost the answer above it, and an abandoned draft replaces nothing.
    """
    statements, rescued, problems = [], [], []
    for number, source in code_cells.items():
        try:
            statements += _statements(source, number)
        except UNPARSABLE as error:
            reason = f"{type(error).__name__}: {error}"
            detail = f"Cell {number} cannot be run as it stands. {reason}"
            problems.append(Problem(Status.CELL_ERROR, detail))
            for piece in _pieces(source):
                with contextlib.suppress(*UNPARSABLE):
                    rescued += _statements(piece, number)
    defined = all_bound(statements)
    statements += [s for s in rescued if s.binds and not s.binds & defined]
    return sorted(statements, key=lambda statement: statement.cell), problems


def all_bound(statements: list[Statement]) -> set[str]:
    return {name for statement in statements for name in statement.binds}


def _pieces(source: str) -> list[str]:
    starts = [match.start() for match in MARGIN.finditer(source)]
    return [source[start:end] for start, end in itertools.pairwise([*starts, len(source)])]


def _statements(source: str, cell: int) -> list[Statement]:
    with warnings.catch_warnings(action="ignore"):  # such as "\gamma" in a plot's label
        return [_statement(node, cell) for node in _parse(source).body]


def _parse(source: str) -> ast.Module:
    try:
        return ast.parse(source, "this cell")
    except SyntaxError:
        python = TransformerManager().transform_cell(IGNORED_MAGIC.sub("", source))
        return _DropMagics().visit(ast.parse(python, "this cell"))


def _statement(node: ast.stmt, cell: int) -> Statement:
    code = ast.unparse(node)
    return Statement(
        code=code,
        cell=cell,
        binds=frozenset(_bound_names(node)),
        uses=frozenset(_used_names(symtable.symtable(code, "this cell", "exec"))),
        is_import=isinstance(node, ast.Import | ast.ImportFrom),
        is_empty_function=isinstance(node, ast.FunctionDef) and _has_empty_body(node),
    )


def _has_empty_body(function: ast.FunctionDef) -> bool:
    body = function.body[1:] if ast.get_docstring(function) else function.body
    return all(EMPTY_BODY.fullmatch(ast.unparse(line)) for line in body)


class _DropMagics(ast.NodeTransformer):
    """Drop `%magic` and `!command` lines: `!pip install` would change the instructor's Python."""

    def visit_Call(self, node: ast.Call) -> ast.AST:
        match node.func:
            case ast.Attribute(value=ast.Call(func=ast.Name(id="get_ipython"))):
                return ast.Constant(None)
        return self.generic_visit(node)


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


def _used_names(scope: symtable.SymbolTable) -> set[str]:
    names = {s.get_name() for s in scope.get_symbols() if s.is_global() and s.is_referenced()}
    return names.union(*map(_used_names, scope.get_children()))
