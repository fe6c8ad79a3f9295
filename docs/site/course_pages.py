"""A Sphinx extension that makes pages written for JupyterLab and GitHub work on the site."""

import base64
import hashlib
import re
from pathlib import Path
from typing import Any

import nbformat
from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx

SECTIONS = {
    "Lessons": "notebooks/*",
    "Homework": "notebooks/homework/*",
    "Guides": "docs/*",
    "Reference": "docs/reference/*\nCHANGELOG",
}


def add_contents(app: Sphinx, page: str, source: list[str]) -> None:
    """Give the README the site's menu, which would be noise on GitHub."""
    if page == app.config.root_doc:
        for caption, pages in SECTIONS.items():
            if caption == "Lessons" and "notebooks/tour" in app.env.found_docs:
                pages = f"notebooks/tour\n{pages}"
            source[0] += (
                f"\n```{{toctree}}\n:caption: {caption}\n:glob:\n:hidden:\n\n{pages}\n```\n"
            )


def unlink_repository_files(app: Sphinx, doctree: nodes.document) -> None:
    """Keep only the text of a link to a file or folder that is not a page.

    Sphinx would publish such a file as a download, and it could be a solution.
    """
    here = Path(app.env.doc2path(app.env.docname)).parent
    for link in list(doctree.findall(lambda node: isinstance(node, nodes.Element))):
        if isinstance(link, addnodes.download_reference) or (
            link.get("reftype") == "myst" and is_not_a_page(app, here, link)
        ):
            link.replace_self(link.children)


def is_not_a_page(app: Sphinx, here: Path, link: nodes.Element) -> bool:
    target = link["reftarget"]
    if link.get("refdomain") == "doc":  # a Markdown file or a notebook, named without its suffix
        return target not in app.env.found_docs
    return (here / target).is_dir()


def describe_pictures(app: Sphinx, doctree: nodes.document) -> None:
    """Copy each figure's alt text from its output's metadata, where myst-nb does not look."""
    path = Path(app.env.doc2path(app.env.docname))
    if path.suffix != ".ipynb":
        return
    descriptions = {}
    for cell in nbformat.read(path, as_version=4).cells:
        for output in cell.get("outputs", []):
            if alt := output.get("metadata", {}).get("image/png", {}).get("alt"):
                # myst-nb names a picture's file by this hash.
                name = hashlib.sha256(base64.b64decode(output.data["image/png"])).hexdigest()
                descriptions[name] = alt
    for image in doctree.findall(nodes.image):
        if alt := descriptions.get(Path(image["uri"]).stem):
            image["alt"] = alt


def typeset_summaries(app: Sphinx, doctree: nodes.document) -> None:
    """Mark the maths in a fold-out's raw HTML, which JupyterLab typesets and MyST passes over."""
    for raw in doctree.findall(nodes.raw):
        if "<summary" in (text := raw.astext()):
            text = re.sub(r"(?<!\\)\$(.+?)(?<!\\)\$", r'<span class="math">\\(\1\\)</span>', text)
            raw[:] = [nodes.Text(text)]


def unlink_false_addresses(app: Sphinx, doctree: nodes.document) -> None:
    """In a docstring, reStructuredText takes NDCG@10 for an email address. A real one has a dot."""
    for link in list(doctree.findall(nodes.reference)):
        if re.fullmatch(r"mailto:.*@[^.]*", link.get("refuri", "")):
            link.replace_self(link.children)


def mark_unanswered(app: Sphinx, doctree: nodes.document) -> None:
    """The style sheet hides the reminder to run a "Your turn" again."""
    for output in doctree.findall(nodes.literal_block):
        if output.astext().startswith("Not answered yet."):
            output["classes"].append("unanswered")


def keep_trailing_underscores(app: Sphinx, *event: Any) -> None:
    """In a docstring, reStructuredText would read a bare `estimators_` as a link."""
    lines = event[-1]
    code_or_underscore = re.compile(r"``.*?``|`.*?`|^\s*>>>.*|(?<=[a-z])(_)\b")
    lines[:] = [code_or_underscore.sub(lambda m: r"\_" if m[1] else m[0], line) for line in lines]


def setup(app: Sphinx) -> dict[str, bool]:
    app.set_html_assets_policy("always")  # MathJax too on a page whose only maths is in a summary
    app.connect("source-read", add_contents)
    app.connect("autodoc-process-docstring", keep_trailing_underscores, priority=900)
    for step in (
        unlink_repository_files,
        unlink_false_addresses,
        describe_pictures,
        typeset_summaries,
        mark_unanswered,
    ):
        app.connect("doctree-read", step, priority=100)  # before Sphinx collects the downloads
    return {"parallel_read_safe": True}
