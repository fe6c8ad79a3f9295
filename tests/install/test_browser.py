"""Lesson 00 in real JupyterLab, from `gbcourse start` to reopening it another day."""

import sys
from urllib.parse import urlsplit

import nbformat
import pytest
from playwright.sync_api import expect
from servers import LAB_OPTIONS, PATIENCE_SECONDS, isolated, serving

from gbcourse.explorers import layout
from gbcourse.plots import style
from gbteach.authoring.widget_views import WIDGET_VIEW
from gbteach.course import course_folder
from gbteach.files import lessons

NOTEBOOK = "window.jupyterapp?.shell.currentWidget"
KERNEL = f"{NOTEBOOK}?.sessionContext?.session?.kernel"


@pytest.fixture
def server(tmp_path):
    start = [sys.executable, "-m", "gbcourse", "start", "mes leçons", "--allow-root"]
    with serving([*start, "--", *LAB_OPTIONS], tmp_path, isolated(tmp_path)) as details:
        yield details


def open_course(browser, server, width=1100):
    # A tall window, because JupyterLab draws only the cells that are in view.
    page = browser.new_page(viewport={"width": width, "height": 16_000})
    page.set_default_timeout(PATIENCE_SECONDS * 1000)
    page.goto(f"{server['url']}?token={server['token']}")
    page.wait_for_function(f"{KERNEL}?.status === 'idle'")
    return page


def command(page, name):
    page.evaluate("name => window.jupyterapp.commands.execute(name).then(() => null)", name)


def expect_picture(image):
    expect(image).to_be_visible()
    expect(image).not_to_have_js_property("naturalWidth", 0)


def pixels(image):
    return image.evaluate(
        """image => {
            const canvas = document.createElement("canvas");
            canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
            return canvas.toDataURL();
        }"""
    )


def move_slider(explorer, picture):
    """Send the slider to its far end, and wait for the kernel to answer with a new image."""
    slider = explorer.get_by_role("slider").first
    is_at_top = slider.get_attribute("aria-valuenow") == slider.get_attribute("aria-valuemax")
    address = picture.get_attribute("src")
    slider.press("Home" if is_at_top else "End")
    expect(picture).not_to_have_attribute("src", address)
    picture.evaluate("image => image.decode()")


@pytest.fixture(autouse=True)
def patient_expectations():
    expect.set_options(timeout=PATIENCE_SECONDS * 1000)


@pytest.mark.weekly
def test_an_explorer_is_legible_and_its_slider_long_in_a_narrow_window(browser, server, tmp_path):
    code = """from gbcourse import BoostedRegressor, datasets, explorers
X, y = datasets.make_parabola(40)
explorers.model(BoostedRegressor(), X, y, X, y, metric_name="<i>$1$", n_estimators=range(1, 201))"""
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)])
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(notebook, tmp_path / "mes leçons" / "narrow.ipynb")
    page = open_course(browser, server)
    page.evaluate(
        "jupyterapp.commands.execute('docmanager:open', {path: 'narrow.ipynb'}).then(() => null)"
    )
    page.wait_for_function(
        f"{NOTEBOOK}.title.label === 'narrow.ipynb' && {KERNEL}?.status === 'idle'"
    )
    command(page, "notebook:run-all-cells")
    explorer = page.locator(".jp-OutputArea-output", has=page.get_by_role("slider"))
    caption, panels = explorer.get_by_role("status"), explorer.locator("img")
    expect(caption).to_contain_text("<i>$1$: training")
    expect_picture(panels.last)

    for width in 800, 640:  # with the file browser open, which takes much of that
        page.set_viewport_size({"width": width, "height": 1200})
        page.wait_for_function(f"{NOTEBOOK}.node.getBoundingClientRect().right <= {width}")
        assert explorer.evaluate("output => output.scrollWidth <= output.clientWidth")
        assert explorer.locator(".noUi-base").bounding_box()["width"] >= 150
        assert caption.evaluate("text => parseFloat(getComputedStyle(text).fontSize)") >= 13
        for panel in panels.all():
            scale = panel.evaluate("image => image.width / image.naturalWidth")
            assert scale * style.SETTINGS["font.size"] * layout.DPI / 72 >= 9  # pixels

    before = caption.inner_text()
    move_slider(explorer, panels.first)
    expect(caption).not_to_have_text(before)


def test_a_slider_redraws_its_picture_and_the_saved_lesson_reopens_without_an_error(
    browser, server, tmp_path
):
    lesson = tmp_path / "mes leçons" / lessons(course_folder())[0].name
    delivered = lesson.read_bytes()
    stored_pictures = delivered.count(b'"image/png": "')

    # As delivered, before anything is run or trusted: pictures, and answers that fold out.
    page = open_course(browser, server)
    assert urlsplit(page.url).path.endswith(lesson.name)
    expect(page.locator(".jp-RenderedImage img")).to_have_count(stored_pictures)
    fold_out = page.locator(".jp-RenderedMarkdown details").first
    fold_out.locator("summary").click()
    expect(fold_out).to_have_js_property("open", True)

    command(page, "notebook:run-all-cells")
    explorer = page.locator(".jp-CodeCell", has=page.get_by_role("slider")).first
    position = explorer.get_attribute("data-windowed-list-index")
    picture = explorer.locator("img.widget-image").first
    expect_picture(picture)
    before = pixels(picture)
    move_slider(explorer, picture)
    assert pixels(picture) != before

    command(page, "docmanager:save")
    assert lesson.read_bytes() != delivered
    assert WIDGET_VIEW not in lesson.read_text(encoding="utf-8")
    saved = nbformat.read(lesson, as_version=4)
    assert "error" not in {
        out.output_type for cell in saved.cells for out in cell.get("outputs", [])
    }
    move_slider(explorer, picture)  # saving has left it live

    first_kernel = page.evaluate(f"{KERNEL}.id")
    page.evaluate(f"{NOTEBOOK}.sessionContext.shutdown()")
    page.close()

    page = open_course(browser, server)
    assert page.evaluate(f"{KERNEL}.id") != first_kernel
    expect_picture(
        page.locator(f'[data-windowed-list-index="{position}"] .jp-RenderedImage img').last
    )
    expect(page.locator(".jp-RenderedImage img")).to_have_count(stored_pictures)
    expect(page.locator(".jp-OutputArea .jupyter-widgets")).to_have_count(0)
    expect(page.get_by_text("model not found")).to_have_count(0)
