"""Find the relative links of a notebook or Markdown page that lead nowhere."""

import os
import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

import nbformat

FENCED_CODE = re.compile(r"^ *```.*?^ *```", re.DOTALL | re.MULTILINE)
CODE_OR_MATHS = re.compile(
    r"```.*?```|`[^`\n]*`|\$\$.*?\$\$|(?<!\\)\$(?:\\.|[^$\\])+\$(?!\d)", re.DOTALL
)
LINK = re.compile(
    r"""\]\(<?([^)\s>]+)|^\[[^\]^]+\]:\s+(\S+)|\b(?:href|src)=["']([^"']+)""", re.MULTILINE
)


def prose_of(page):
    if page.suffix == ".ipynb":
        cells = nbformat.read(page, as_version=4).cells
        text = "\n\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    else:
        text = page.read_text(encoding="utf-8")
    return FENCED_CODE.sub("", text)


def anchors_of(page):
    headings = re.findall(r"^#+ +(.+?) *$", prose_of(page).replace("`", ""), re.MULTILINE)
    if page.suffix == ".md":  # GitHub's rule; JupyterLab keeps the case and the punctuation
        headings = [re.sub(r"[^\w -]", "", heading.lower()) for heading in headings]
    return {heading.replace(" ", "-") for heading in headings}


def relative_links(page):
    """Yield each link as it is written, the file that it means, and its anchor."""
    for match in LINK.finditer(CODE_OR_MATHS.sub("", prose_of(page))):
        link = match[match.lastindex]
        parts = urlsplit(link)
        if not parts.scheme and not parts.netloc:
            target = page.parent / unquote(parts.path) if parts.path else page
            yield link, Path(os.path.normpath(target)), unquote(parts.fragment)


def broken_links(page, within=None):
    """Yield one line for each broken link. `within` lists the only files that a reader has."""
    for link, target, anchor in relative_links(page):
        # Listing the folder catches the wrong case, which macOS and Windows would forgive.
        if not target.exists() or target.name not in os.listdir(target.parent):
            yield f"{link}: no such file"
        elif within is not None and target not in within:
            yield f"{link}: `gbcourse start` does not deliver that file"
        elif anchor and target.suffix in (".md", ".ipynb") and anchor not in anchors_of(target):
            yield f"{link}: no such heading"
