"""The course on Colab's library versions, after the one cell that the manual has students paste."""

import re
import shutil
import sys
from types import SimpleNamespace

import nbformat
import pytest
from hatchling.builders.wheel import WheelBuilder
from installing import ROOT, documented, output_of, program, run_py
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook
from playwright.sync_api import expect
from servers import PATIENCE_SECONDS, isolated, serving

from gbteach.authoring.widget_views import WIDGET_VIEW
from gbteach.files import lessons

pytestmark = [pytest.mark.downloads, pytest.mark.weekly]

PASTED_CELL = documented("docs/reference/install.md", "Colab")
LESSONS = lessons(ROOT / "notebooks")
SOLUTIONS = sorted(ROOT.glob("notebooks/assignments/*/*.ipynb"))

# A library that is loaded before the pasted cell would need a restart if that replaced it.
LOADED_BY_COLAB = "import ipywidgets, matplotlib.pyplot, numba, pandas, scipy"
SESSIONS = [
    pytest.param(LOADED_BY_COLAB, id="pasted first"),
    pytest.param(f"{LOADED_BY_COLAB}, sklearn.tree", id="pasted late"),
]
MOVE_EVERY_SLIDER = """
from gbcourse.explorers import Explorer
explorers_shown = [shown for shown in Out.values() if isinstance(shown, Explorer)]
assert explorers_shown
for shown in explorers_shown:
    pictures = set()
    for control in shown.controls.values():
        for control.index in 0, len(control.options) - 1:
            pictures.add(bytes(shown.image.value))
    assert len(pictures) > 1
"""


@pytest.fixture(scope="module", params=SESSIONS)
def colab(request, tmp_path_factory):
    """An environment with Colab's versions, and a folder with the uploaded wheel."""
    top = tmp_path_factory.mktemp("colab")
    venv, content, uv = top / "venv", top / "content", run_py.install_uv()
    output_of(uv, "venv", "--python", sys.executable, venv)
    versions = ROOT / "tests" / "install" / "colab_versions.txt"
    output_of(uv, "pip", "install", "--python", venv, "--requirements", versions)
    output_of(program("python", venv), "-m", "ipykernel", "install", "--sys-prefix")
    list(WheelBuilder(str(ROOT)).build(directory=str(content), versions=["standard"]))

    def packages():
        return set(output_of(uv, "pip", "freeze", "--python", venv).splitlines())

    return SimpleNamespace(
        venv=venv, content=content, imports=request.param, packages=packages, as_it_came=packages()
    )


def run(colab, cells, pasted=PASTED_CELL):
    """Run the pasted cell and then `cells` in one kernel, and return the outputs of `cells`."""
    notebook = new_notebook(cells=[new_code_cell(colab.imports), new_code_cell(pasted), *cells])
    kernels = KernelSpecManager(kernel_dirs=[str(colab.venv / "share/jupyter/kernels")])
    kernel = AsyncKernelManager(kernel_spec_manager=kernels)
    client = NotebookClient(notebook, km=kernel, timeout=PATIENCE_SECONDS)
    client.execute(cwd=colab.content, env=isolated(colab.content.parent), cleanup_kc=True)
    return [output for cell in notebook.cells[2:] for output in cell.get("outputs", [])]


def printed(outputs, stream):
    return "".join(output.text for output in outputs if output.get("name") == stream)


def test_the_cell_adds_the_course_and_replaces_nothing_that_is_loaded(colab):
    outputs = run(colab, [new_code_cell("import gbcourse; print(gbcourse.__file__)")])
    assert printed(outputs, "stdout").startswith(str(colab.venv))
    changed = {re.split("[ =]", line)[0] for line in colab.packages() ^ colab.as_it_came}
    assert changed == ({"gbcourse"} if "sklearn" in colab.imports else {"gbcourse", "scikit-learn"})


@pytest.mark.parametrize("lesson", LESSONS, ids=lambda path: path.stem)
def test_a_lesson_runs_without_a_warning_and_its_sliders_redraw(colab, lesson):
    cells = nbformat.read(lesson, as_version=4).cells
    outputs = run(colab, [*cells, new_code_cell(MOVE_EVERY_SLIDER)])
    assert printed(outputs, "stderr") == ""
    assert any(WIDGET_VIEW in output.get("data", {}) for output in outputs)


@pytest.mark.parametrize("solution", SOLUTIONS, ids=lambda path: path.stem)
def test_a_solution_earns_every_point(colab, solution):
    outputs = run(colab, nbformat.read(solution, as_version=4).cells)
    assert printed(outputs, "stderr") == ""
    assert re.search(r"^(\d+) of \1 auto-marked points", printed(outputs, "stdout"), re.MULTILINE)


def test_a_slider_redraws_its_picture_in_the_front_end_of_ipywidgets_7(colab, browser, tmp_path):
    lesson = nbformat.read(LESSONS[0], as_version=4)
    lesson.cells[:0] = new_code_cell(colab.imports), new_code_cell(PASTED_CELL)
    content = shutil.copytree(colab.content, tmp_path / "content")
    nbformat.write(lesson, content / "lesson.ipynb")
    command = [program("jupyter-notebook", colab.venv), "--allow-root", "--no-browser"]
    with serving([*command, "--ip=127.0.0.1"], content, isolated(tmp_path)) as server:
        expect.set_options(timeout=PATIENCE_SECONDS * 1000)
        page = browser.new_page()
        page.set_default_timeout(PATIENCE_SECONDS * 1000)
        # The page first asks the kernel for its widgets, and spoils any made before the answer.
        address = f"{server['url']}notebooks/lesson.ipynb?token={server['token']}"
        with page.expect_websocket() as kernel:
            page.goto(address, wait_until="commit")
        kernel.value.wait_for_event("framereceived", lambda frame: "comm_info_reply" in str(frame))
        page.evaluate("Jupyter.notebook.execute_all_cells()")
        expect(page.locator(".code_cell.running")).to_have_count(0)
        assert page.locator(".output_error").all_inner_texts() == []

        handle = ".ui-slider-handle"  # jQuery UI, which ipywidgets 8 no longer uses
        explorer = page.locator(".output_subarea", has=page.locator(handle)).first
        picture, caption = explorer.locator("img").first, explorer.get_by_role("status")
        expect(picture).to_be_visible()
        expect(picture).not_to_have_js_property("naturalWidth", 0)
        before, said = picture.screenshot(), caption.inner_text()
        address = picture.get_attribute("src")

        track = explorer.locator(".ui-slider").first
        explorer.locator(handle).first.drag_to(track, target_position={"x": 120, "y": 2})
        expect(caption).not_to_have_text(said)
        expect(picture).not_to_have_attribute("src", address)
        picture.evaluate("image => image.decode()")
        assert picture.screenshot() != before


def test_the_cell_takes_a_git_address_in_place_of_the_wheel(colab):
    uninstall = "%pip uninstall --yes gbcourse\n"
    pasted = PASTED_CELL.replace("gbcourse-*.whl", f"git+{ROOT.as_uri()}")
    run(colab, [new_code_cell("import gbcourse.explorers")], uninstall + pasted)
    assert any(line.startswith("gbcourse @ git+") for line in colab.packages())
