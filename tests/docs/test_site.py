"""The site's settings, on a tiny course. `.ci/run` builds the real one."""

import re

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from site_builds import build_site

from gbteach.authoring.refresh import METADATA

pytest.importorskip("myst_nb", reason="needs the docs group: run `python run.py site` once")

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
[Solution](../notebooks/assignments/00_a/00_a.ipynb), [folder](../notebooks/assignments/),
[key](key.py)

```{eval-rst}
NDCG@10, says ada@example.org
```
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
        "assignments/00_a/00_a.ipynb": [new_markdown_cell("# THE_SOLUTION")],
    }
    files = {"README.md": "# Course", "docs/guide.md": GUIDE, "docs/key.py": "THE_SOLUTION"}
    files |= {"CHANGELOG.md": "# Changelog", "docs/reference/rules.md": "# Rules"}
    for name, cells in notebooks.items():
        files[f"notebooks/{name}"] = nbformat.writes(new_notebook(cells=cells, metadata=METADATA))
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")
    build = build_site(root, "-W")
    assert build.returncode == 0, build.stderr
    return root / "site" / "html"


@pytest.mark.parametrize(
    "html",
    [
        'alt="A dot"',
        r'<summary>What is <span class="math">\(F_0\)</span>?</summary>',
        r'<strong>mean</strong>, <span class="math notranslate nohighlight">\(\bar y\)</span>',
        'href="homework/00_a.html"><span class="std std-doc">Homework',
        'src="../_static/mathjax/tex-chtml.js',
        '<a href="../slides/00_a.html">Slides</a>',
        '<a class="reference internal" href="../slides/00_a.html">Lesson</a>',  # in the menu
    ],
)
def test_the_lessons_page_holds(site, html):
    assert html in (site / "notebooks" / "00_a.html").read_text(encoding="utf-8")


def test_a_solution_is_not_published_even_when_a_page_links_to_it(site):
    files = [path for path in site.rglob("*") if path.is_file()]
    assert [path for path in files if b"THE_SOLUTION" in path.read_bytes()] == []
    guide = (site / "docs" / "guide.html").read_text(encoding="utf-8")
    assert "<p>Solution, folder,\nkey</p>" in re.sub(r"</?span[^>]*>", "", guide)


def test_only_a_real_address_becomes_an_email_link(site):
    guide = (site / "docs" / "guide.html").read_text(encoding="utf-8")
    assert re.findall(r"mailto:([A-Za-z]+)", guide) == ["ada"]


def test_a_lesson_without_slide_metadata_gets_a_deck_that_links_back(site):
    assert [deck.name for deck in (site / "slides").iterdir()] == ["00_a.html"]
    deck = (site / "slides" / "00_a.html").read_text(encoding="utf-8")
    assert 'href="../notebooks/00_a.html"' in deck


def test_wrong_slide_metadata_stops_the_build_and_names_its_lesson_and_cell(tmp_path):
    slides = [{"headline": "A curve", "show": ["figure"]}]
    cells = [new_markdown_cell("# Lesson"), new_code_cell("x = 1", metadata={"slides": slides})]
    (tmp_path / "README.md").write_text("# Course")
    (tmp_path / "notebooks").mkdir()
    nbformat.write(new_notebook(cells=cells, metadata=METADATA), tmp_path / "notebooks/00_a.ipynb")
    build = build_site(tmp_path)
    assert build.returncode != 0
    assert "00_a.ipynb, cell 1 ('x = 1'): expected one output with 'image/png'" in build.stderr
