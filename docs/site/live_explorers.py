"""A Sphinx extension that makes the lessons' explorers work on the site, from frames drawn ahead.

To put an explorer on a page of your own, link `STYLESHEET` and `SCRIPT`, which are in `_static/`,
and insert `explorer_html` for each cell that `shows_explorer`.
"""

import hashlib
import json
import os
import shutil
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import nbformat
from docutils import nodes
from explorer_frames import MANIFEST, save_lessons_frames
from explorer_thinning import MOST_FRAMES
from jinja2 import Template
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.errors import ExtensionError

import gbcourse
from gbteach.course import ONE_THREAD, short_name
from gbteach.files import lessons

SCRIPT = "explorer.js"
STYLESHEET = "explorer.css"

HERE = Path(__file__).parent
TEMPLATE = Template((HERE / "explorer.html").read_text(encoding="utf-8"), autoescape=True)
FRAMES = "_explorers"
WORKERS = 2

FRONT_PAGE_LESSON = "notebooks/01_residual_fitting_by_hand"
INVITATION = (
    "Boosting builds the blue line one step at a time. <b>Drag the slider</b> to add steps: "
    "the line finds the curve, and then starts to chase the noise."
)


def shows_explorer(cell: nbformat.NotebookNode) -> bool:
    """Whether a cell's stored output is the still picture of an explorer."""
    texts = [output.get("data", {}).get("text/plain", "") for output in cell.get("outputs", [])]
    return any(text.startswith("Explorer with sliders") for text in texts)


def explorer_html(app: Sphinx, lesson: str, cell_index: int, depth: int) -> str:
    """The HTML of a live explorer. Call it at any time after the sources have been read.

    Parameters
    ----------
    lesson : str
        The lesson's page name, such as "notebooks/00_decision_stumps".
    cell_index : int
        The place of the explorer's cell among all the notebook's cells, from 0.
    depth : int
        How many folders down the page is: 0 for README.html, 1 for slides/00.html.
    """
    folder = app.env.explorer_folders[lesson][cell_index]
    manifest = json.loads((app.outdir / folder / MANIFEST).read_text(encoding="utf-8"))
    return TEMPLATE.render(manifest, folder="../" * depth + folder)


def draw_frames(app: Sphinx, env: BuildEnvironment) -> list[str]:
    """Draw the frames that an earlier build has not left. Returns the pages to write again."""
    most = int(os.environ.get("GBCOURSE_SITE_FRAMES", MOST_FRAMES))
    files = [*Path(gbcourse.__file__).parent.rglob("*"), *HERE.glob("explorer_*.py")]
    version = b"".join(p.read_bytes() for p in sorted(files) if p.suffix in (".py", ".csv"))
    env.explorer_folders, wanted = {}, {}
    for lesson in lessons(app.srcdir / "notebooks"):
        cells = nbformat.read(lesson, as_version=4).cells
        for index in [index for index, cell in enumerate(cells) if shows_explorer(cell)]:
            sources = [cell.source for cell in cells[: index + 1] if cell.cell_type == "code"]
            key = hashlib.sha256(version + repr((sources, most)).encode()).hexdigest()
            folder = f"{FRAMES}/{short_name(lesson.stem)}-{key[:10]}"
            env.explorer_folders.setdefault(env.path2doc(lesson), {})[index] = folder
            wanted[app.outdir / folder] = sources
    for stale in set(app.outdir.glob(f"{FRAMES}/*-*/")) - set(wanted):
        shutil.rmtree(stale)
    _draw_missing(wanted, most)
    return [app.config.root_doc, *env.explorer_folders]


def _draw_missing(sources_by_folder: dict[Path, list[str]], most: int) -> None:
    os.environ.update(ONE_THREAD)  # for the workers, so that captions match the stored outputs
    with ProcessPoolExecutor(WORKERS, get_context("spawn")) as workers:
        jobs = {
            folder: workers.submit(save_lessons_frames, sources, folder, most)
            for folder, sources in sources_by_folder.items()
            if not (folder / MANIFEST).exists()
        }
    for folder, job in jobs.items():
        if error := job.exception():
            raise ExtensionError(
                f"Lesson {folder.name.partition('-')[0]} failed: {error!r}"
            ) from error


def replace_stills(app: Sphinx, doctree: nodes.document, page: str) -> None:
    for cell in doctree.findall(nodes.container):
        if (index := cell.get("cell_index")) in app.env.explorer_folders.get(page, {}):
            *_, still = cell.findall(nodes.image)
            html = explorer_html(app, page, index, depth=page.count("/"))
            still.replace_self(nodes.raw("", html, format="html"))


def open_front_page_on_an_explorer(app: Sphinx, doctree: nodes.document, page: str) -> None:
    if page == app.config.root_doc and FRONT_PAGE_LESSON in app.env.found_docs:
        (index,) = app.env.explorer_folders[FRONT_PAGE_LESSON]
        html = f'<p class="explorer-invitation">{INVITATION}</p>'
        html += explorer_html(app, FRONT_PAGE_LESSON, index, depth=0)
        title = doctree.next_node(nodes.title)
        title.parent.insert(1, nodes.raw("", html, format="html"))


def setup(app: Sphinx) -> dict[str, bool]:
    app.add_css_file(STYLESHEET)
    app.add_js_file(SCRIPT, loading_method="defer")
    app.connect("env-updated", draw_frames)
    app.connect("doctree-resolved", replace_stills)
    app.connect("doctree-resolved", open_front_page_on_an_explorer)
    return {"parallel_read_safe": True}
