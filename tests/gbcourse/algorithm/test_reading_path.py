"""The four files that students read stay short enough to read."""

import ast
from pathlib import Path

import pytest

import gbcourse


@pytest.mark.parametrize("name", ["losses.py", "growing.py", "tree.py", "boosting.py"])
def test_no_function_body_is_over_30_lines(name):
    module = ast.parse(Path(gbcourse.__file__).with_name(name).read_bytes())
    functions = [node for node in ast.walk(module) if isinstance(node, ast.FunctionDef)]
    lengths = {(f.name, f.end_lineno - f.body[0].lineno + 1) for f in functions}  # with docstring
    assert lengths
    assert not {(function, lines) for function, lines in lengths if lines > 30}
