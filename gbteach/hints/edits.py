"""Small changes to a function's source, of the kinds that cause or fix a typical mistake.

The source is as `ast.unparse` writes it, with each statement on a line of its own, and has no
docstring.
"""

import ast
import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

# Each member of a family is easily written for another.
OPERATORS: list[set[type]] = [
    {ast.Add, ast.Sub},
    {ast.Mult, ast.Div},
    {ast.Div, ast.FloorDiv},
    {ast.BitAnd, ast.BitOr},
    {ast.And, ast.Or},
    {ast.Eq, ast.NotEq},
    {ast.Lt, ast.LtE, ast.Gt, ast.GtE},
]
WORDS = [
    {"mean", "sum", "median"},
    {"min", "max"},
    {"minimum", "maximum"},
    {"argmin", "argmax"},
    {"floor", "ceil", "round"},
    {"any", "all"},
    {"log", "log2", "log10"},
    {"var", "std"},
    {"sort", "argsort", "unique"},
    {"append", "extend"},
    {"left", "right"},
]
# What is easily left out. {0} is an expression, and {1} a variable.
OMISSIONS = ["-{0}", "abs({0})", "{0} + 1", "{0} - 1", "{0} ** 2", "2 * {0}", "{0} / 2", "1 - {0}"]
OMISSIONS += ["~{0}", "{0}.copy()", "{0}[::-1]", "sorted({0})", "np.unique({0})", "np.log({0})"]
OMISSIONS += ["np.exp({0})", "{0} ** 0.5", "np.mean({0})", "np.sum({0})", "np.argsort({0})"]
OMISSIONS += ["{0}[1:]", "{0}[:-1]"]
OMITTED_VARIABLES = ["{1}", "{1} * {0}", "{0} + {1}", "{0} - {1}", "{0} / {1}", "{0}[{1}]"]
OMITTED_VARIABLES += ["len({1})", "{0} / len({1})", "{0}[:{1}]"]

CHANGE, MOVE, REMOVE = "this line", "the indentation of this line", "whether this line is needed"


class Edit(NamedTuple):
    line: int  # from 0
    action: str  # words that follow "A place to look is", and do not give the change away
    new_lines: dict[int, str]

    def applied_to(self, source: str) -> str:
        return "\n".join(self.new_lines.get(i, line) for i, line in enumerate(source.split("\n")))


def slips(source: str, attributes: Sequence[str] = ()) -> Iterator[Edit]:
    """Another operator, number, function, indentation or variable; a part or a line left out.

    A method's variables include `attributes`, such as `self.rate`, that another method sets.
    """
    lines, nodes = source.split("\n"), list(ast.walk(ast.parse(source)))
    for statement in nodes:
        if isinstance(statement, ast.stmt) and statement.lineno > 1:
            yield from _statement_edits(lines, statement)
    for node in _expressions(nodes):
        yield from (_replace(lines, node, text) for text in _variations(node))
    variables = _variables(nodes, attributes)
    for node in _expressions(nodes):
        if (text := ast.unparse(node)) in variables:
            yield from (_replace(lines, node, name) for name in variables if name != text)


def edits(source: str, attributes: Sequence[str] = ()) -> Iterator[Edit]:
    """Ways to take something out, the slips, and the far more numerous ways to put something in.

    A wrong branch can be cut off by many a change to its condition, or to what that reads. The
    branch is the fault, so the edit that names it comes first.
    """
    lines, nodes = source.split("\n"), list(ast.walk(ast.parse(source)))
    yield from _without_a_branch(lines, nodes)
    yield from slips(source, attributes)
    no_values = [node.func for node in nodes if isinstance(node, ast.Call)]
    no_values += [
        node for node in nodes if isinstance(node, ast.Name) and node.id in ("np", "self")
    ]
    texts = {
        node: f"({ast.unparse(node)})" for node in _expressions(nodes) if node not in no_values
    }
    for template, node in itertools.product(OMISSIONS, texts):
        if not isinstance(node, ast.Constant | ast.Compare | ast.Tuple):
            yield _replace(lines, node, template.format(texts[node]))
    # A variable is mostly missing from the whole of a value, a term or an argument.
    owners = ast.Assign | ast.AugAssign | ast.Return | ast.BinOp | ast.Call
    wholes = [
        n for owner in nodes if isinstance(owner, owners) for n in ast.iter_child_nodes(owner)
    ]
    for template, name in itertools.product(OMITTED_VARIABLES, _variables(nodes, attributes)):
        for node in (node for node in texts if node in wholes):
            yield _replace(lines, node, template.format(texts[node], name))._replace(action=CHANGE)


def _expressions(nodes: Sequence[ast.AST]) -> list[ast.expr]:
    """The expressions whose value is read, except for strings."""
    in_text = [n for node in nodes if isinstance(node, ast.JoinedStr) for n in ast.walk(node)]
    return [
        node
        for node in nodes
        if isinstance(node, ast.expr)
        and not isinstance(node, ast.Slice | ast.Starred)
        and node not in in_text
        and isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
        and not (isinstance(node, ast.Constant) and isinstance(node.value, str))
    ]


def _variations(node: ast.expr) -> Iterator[str]:
    text = ast.unparse
    match node:
        case ast.Constant(bool(value)):
            yield str(not value)
        case ast.Constant(int(value) | float(value)):
            yield from (str(value + 1), str(value - 1))
            if value == 0:
                yield from ("float('inf')", "-float('inf')")
        case ast.Name(word):
            yield from _relatives(word, WORDS)
        case ast.Attribute(owner, word):
            yield from (f"({text(owner)}).{other}" for other in _relatives(word, WORDS))
        case ast.UnaryOp(_, operand) | ast.Subscript(operand):
            yield text(operand)
        case ast.BinOp(left, op, right):
            yield from (text(ast.BinOp(left, new(), right)) for new in _relatives(type(op)))
            yield from (text(left), text(right))
            if not isinstance(op, ast.Add | ast.Mult):
                yield text(ast.BinOp(right, op, left))
            if isinstance(left, ast.BinOp) and type(left.op) is not type(op):  # other brackets
                yield text(ast.BinOp(left.left, left.op, ast.BinOp(left.right, op, right)))
            if isinstance(right, ast.BinOp) and type(right.op) is not type(op):
                yield text(ast.BinOp(ast.BinOp(left, op, right.left), right.op, right.right))
        case ast.BoolOp(op, operands):
            yield from (text(ast.BoolOp(new(), operands)) for new in _relatives(type(op)))
            yield from map(text, operands)
        case ast.Compare(left, [op], right):
            yield from (text(ast.Compare(left, [new()], right)) for new in _relatives(type(op)))
        case ast.Tuple([first, second]):
            yield f"{text(second)}, {text(first)}"
        case ast.Call(function, arguments, keywords):
            if len(arguments) == 1:
                yield text(arguments[0])
            elif not arguments and isinstance(function, ast.Attribute):
                yield text(function.value)
            for i in range(len(arguments) - 1):
                swapped = [*arguments[:i], arguments[i + 1], arguments[i], *arguments[i + 2 :]]
                yield text(ast.Call(function, swapped, keywords))


def _statement_edits(lines: list[str], node: ast.stmt) -> Iterator[Edit]:
    at, end, indent = node.lineno - 1, node.end_lineno or 0, " " * node.col_offset
    if isinstance(node, ast.AugAssign):
        target, value = ast.unparse(node.target), ast.unparse(node.value)
        others = [ast.AugAssign(node.target, op(), node.value) for op in _relatives(type(node.op))]
        for text in [*map(ast.unparse, others), f"{target} = {value}"]:
            yield Edit(at, CHANGE, {at: indent + text})
    if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Subscript):
        yield Edit(at, CHANGE, {at: lines[at].replace(" = ", " += ", 1)})
    if isinstance(node, ast.Break | ast.Continue):
        other = "break" if isinstance(node, ast.Continue) else "continue"
        yield Edit(at, CHANGE, {at: indent + other})
    # Many of these are not valid Python, and are dropped when they fail to compile.
    yield Edit(at, REMOVE, dict.fromkeys(range(at, end), "") | {at: indent + "pass"})
    yield Edit(at, MOVE, {i: lines[i][4:] for i in range(at, end)})
    yield Edit(at, MOVE, {i: "    " + lines[i] for i in range(at, end)})


def _without_a_branch(lines: list[str], nodes: Sequence[ast.AST]) -> Iterator[Edit]:
    for node in nodes:
        match node:
            case ast.If(test, if_true, if_false):
                for fixed, unused in ("False", if_true), ("True", if_false):
                    if unused:
                        new_lines = _replace(lines, test, fixed).new_lines
                        yield Edit(unused[0].lineno - 1, "whether this line should run", new_lines)
            case ast.IfExp(test, one, other) | ast.Call(
                ast.Attribute(_, "where"), [test, one, other]
            ):
                for fixed, case in ("False", one), ("True", other):
                    action = f"the case `{ast.unparse(case)[:80]}` in this line"
                    yield _replace(lines, test, fixed)._replace(action=action)


def _relatives(member: object, families: Sequence[set] = OPERATORS) -> list:
    others = {other for family in families if member in family for other in family} - {member}
    return sorted(others, key=str)


def _replace(lines: list[str], node: ast.expr, text: str) -> Edit:
    line = lines[node.lineno - 1].encode()  # columns are counted in bytes
    start, end = node.col_offset, node.end_col_offset
    new = f"{line[:start].decode()}({text}){line[end:].decode()}"
    action = f"`{line[start:end].decode()[:80]}` in this line"
    return Edit(node.lineno - 1, action, {node.lineno - 1: new})


def _variables(nodes: Sequence[ast.AST], attributes: Sequence[str]) -> list[str]:
    names = [node.arg for node in nodes if isinstance(node, ast.arg) and node.arg != "self"]
    names += [n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)]
    return list(dict.fromkeys([*names, *attributes]))
