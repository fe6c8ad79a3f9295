"""Find the numbers that a lesson's prose quotes but its outputs do not show.

Every number but a bare single digit must be a number in the outputs, rounded as the prose rounds
it, or a literal in the code. docs/reference/contributing.md gives the rule with examples.
"""

import ast
import html
import re
from dataclasses import dataclass
from decimal import Decimal

from IPython.core.inputtransformer2 import TransformerManager

NUMBER = re.compile(
    r"""
    (?P<hedge>\b(?:about|around|roughly|nearly|almost|some)\s+\$?|≈\s*\$?)?
    (?P<minus>(?<![\w)\]}%-])-\$?)?     # a sign, but neither a subtraction nor a range
    (?<![\w.])                          # not the tail of a name, as in float32
    (?P<digits>(?:(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?|\.\d+)(?:e[-+]?\d+)?)
    (?P<percent>\s?%|\s+per\s?cent|(?:st|nd|rd|th)\s+percentile)?
    """,
    re.VERBOSE | re.IGNORECASE,
)

QUESTION = "**Your turn.**"  # its numbers are given, and are no results
SOLUTION = re.compile(r"<summary>Solution</summary>\s+```python\n(.*?)```", re.DOTALL)

YEAR = r"(?:19\d\d|20[0-2]\d)"
LESSON = r"(?:0\d|1[0-9])(?![\d%]|[.,]\d)"
NOT_RESULTS = re.compile(
    "|".join(
        [
            r"```python.*?```",  # code for the reader to type
            rf"\[{LESSON}(?=[^\]]*\]\([^)]*\.ipynb)",  # [10. Overfitting](10_....ipynb)
            r"\[[^\]\[]*\]\(https://[^)]*\)",  # a reference, with its section
            r"\]\([^)]*\)|https?://\S+",
            r"</?(?:details|summary|img|a|div|span|br|b|i)\b[^<>]*>|&#\d+;",
            rf"\b(?:[Ll]essons?|[Hh]omework)\s+{LESSON}(?:(?:,| and| to| or|-|–)\s*{LESSON})*",
            rf"\A#\s+{LESSON}|\b\d\d_\w+|(?<![\d.,])0\d\b",
            r"(?m:^\s*\d\d?\.\s)",  # an item of a numbered list
            rf"\({YEAR}\)",
            rf"(?:\b[A-Z][a-z]+|et al\.)(?:,\s+|\s+\(?){YEAR}(?=[);]|[,.:](?!\d))",
            r"\b\d+(?:(?:-|–| to )\d+)?\s+(?:minutes|marks)\b",
            r"\bPython 3\.\d+",
        ]
    ),
    re.DOTALL,
)


@dataclass(frozen=True)
class Number:
    text: str
    value: Decimal
    last_place: Decimal  # what one unit of the last significant digit is worth
    percent: bool


def without_typesetting(text):
    """Write numbers set in LaTeX or Markdown as Python would print them."""
    text = text.replace("−", "-").replace(r"\%", "%").replace(r"\$", "$").replace(r"\approx", "≈")
    text = re.sub(r"(?<=\d)(?:\{,\}|\\,|\u202f|\u2009)(?=\d{3})", ",", text)
    text = re.sub(r"(?<=\d)\s*(?:\\times|\\cdot|×)\s*10\^\{?(-?\d+)\}?", r"e\1", text)
    text = re.sub(r"(?<![\d.])10\^\{?(-?\d+)\}?", r"1e\1", text)
    text = re.sub(r"(?<!\w)_+(?=[\d-])", " ", text)
    return re.sub(r"\\[dt]?frac\d\d|\\[A-Za-z]+|\\[,;!]", " ", text)


def numbers_in(text):
    for match in NUMBER.finditer(without_typesetting(text)):
        size = Decimal(match["digits"].replace(",", ""))
        # "About 2,300" is rounded to hundreds; a bare "2,300" claims every digit.
        rounded = size.normalize() if match["hedge"] and "." not in match["digits"] else size
        yield Number(
            text=match[0].removeprefix(match["hedge"] or "").strip(),
            value=-size if match["minus"] else size,
            last_place=Decimal(1).scaleb(rounded.as_tuple().exponent),
            percent=bool(match["percent"]),
        )


def visible_text(output):
    """What a reader sees of an output. Alt text is not on show, and may be typed by hand."""
    data = output.get("data", {})
    if "image/png" in data:
        return ""
    if "text/html" in data:
        return html.unescape(re.sub(r"(?s)<style.*?</style>|<[^>]*>", " ", data["text/html"]))
    return output.get("text") or data.get("text/markdown") or data.get("text/plain", "")


def literals_in(source):
    tree = ast.parse(TransformerManager().transform_cell(source))
    return {
        Decimal(repr(node.value))
        for node in ast.walk(tree)
        if isinstance(node, ast.Constant) and type(node.value) in (int, float)
    }


def is_backed(quoted, shown, percentages, literals):
    size = abs(quoted.value)
    if size in literals or (quoted.percent and size / 100 in literals):
        return True
    # "Falls by 3.57" may quote -3.57, but "-3.57" may not quote 3.57.
    return any(
        abs((value if quoted.value < 0 else abs(value)) - quoted.value) <= quoted.last_place / 2
        for value in (percentages if quoted.percent else shown)
    )


def unbacked_numbers(notebook):
    """Yield one line for each number in the prose that nothing backs."""
    shown, percentages, literals = set(), set(), set()
    for cell in notebook.cells:
        if cell.cell_type == "code":
            literals |= literals_in(cell.source)
            for text in map(visible_text, cell.outputs):
                for number in numbers_in(text):
                    shown.add(number.value)
                    if not number.percent:
                        percentages.add(number.value * 100)
                    if "%" in text:  # after the number, or at the head of its column
                        percentages.add(number.value)

    for index, cell in enumerate(notebook.cells):
        if cell.cell_type != "markdown" or cell.source.startswith(QUESTION):
            continue
        solution = re.search(SOLUTION, cell.source)
        in_reach = literals | (literals_in(solution[1]) if solution else set())
        for line in NOT_RESULTS.sub(" ", cell.source).splitlines():
            for quoted in numbers_in(line):
                is_one_digit = re.fullmatch(r"-?\$?\d", quoted.text)
                if not is_one_digit and not is_backed(quoted, shown, percentages, in_reach):
                    start = max(0, line.find(quoted.text) - 40)
                    yield f"cell {index}: {quoted.text} in {line[start : start + 90].strip()!r}"
