"""The site's settings, on a tiny course. `.ci/run` builds the real one."""

import re
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from gbcourse.course.refresh import METADATA

pytest.importorskip("myst_nb", reason="needs the docs group: run `python run.py site` once")

DOCS = Path(__file__).resolve().parents[2] / "docs"
PIXEL = (
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg=="
)
LESSON = """# Lesson
<details><summary>What is $F_0$?</summary>

The **mean**, $\\bar y$.

</details>

[Homework](homework/00_a.ipynb)
"""
GUIDE = """# Guide
[Solution](../notebooks/solutions/00_a.ipynb), [folder](../notebooks/solutions/), [key](key.py)
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    root = tmp_path_factory.mktemp("course")
    picture = new_output(
        "display_data", {"image/png": PIXEL}, metadata={"image/png": {"alt": "A dot"}}
    )
    notebooks = {
        "00_a.ipynb": [new_markdown_cell(LESSON), new_code_cell("1 / 0", outputs=[picture])],
        "homework/00_a.ipynb": [new_markdown_cell("# Homework")],
        "solutions/00_a.ipynb": [new_markdown_cell("# THE_SOLUTION")],
    }
    files = {"README.md": "# Course", "docs/guide.md": GUIDE, "docs/key.py": "THE_SOLUTION"}
    files["CHANGELOG.md"] = "# Changelog"
    for name, cells in notebooks.items():
        files[f"notebooks/{name}"] = nbformat.writes(new_notebook(cells=cells, metadata=METADATA))
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")
    sphinx = [sys.executable, "-m", "sphinx", "-M", "html", ".", "site", "-c", DOCS, "-W", "-q"]
    subprocess.run(sphinx, cwd=root, check=True)
    return root / "site" / "html"


@pytest.mark.parametrize(
    "html",
    [
        'alt="A dot"',
        r'<summary>What is <span class="math">\(F_0\)</span>?</summary>',
        r'<strong>mean</strong>, <span class="math notranslate nohighlight">\(\bar y\)</span>',
        'href="homework/00_a.html"><span class="std std-doc">Homework',
        'src="../_static/mathjax/tex-chtml.js',
    ],
)
def test_the_lessons_page_holds(site, html):
    assert html in (site / "notebooks" / "00_a.html").read_text(encoding="utf-8")


def test_a_solution_is_not_published_even_when_a_page_links_to_it(site):
    files = [path for path in site.rglob("*") if path.is_file()]
    assert [path for path in files if b"THE_SOLUTION" in path.read_bytes()] == []
    guide = (site / "docs" / "guide.html").read_text(encoding="utf-8")
    assert "<p>Solution, folder, key</p>" in re.sub(r"</?span[^>]*>", "", guide)
