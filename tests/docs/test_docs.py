"""Every Python example in the docs runs, a page's examples in turn."""

import re
from pathlib import Path

import pytest
from sklearn import config_context

ROOT = Path(__file__).parents[2]
EXAMPLE = re.compile(r"^```python\n(.*?)^```", re.DOTALL | re.MULTILINE)
EXAMPLES = {
    page.name: found
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
    if (found := EXAMPLE.findall(page.read_text(encoding="utf-8")))
}


@pytest.mark.parametrize("page", EXAMPLES)
def test_the_examples_run(page):
    variables = {}
    with config_context():
        for example in EXAMPLES[page]:
            exec(example, variables)
    assert len(variables) > 1
