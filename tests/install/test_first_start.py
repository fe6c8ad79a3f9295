"""The README's command, in a new copy of the repository, as a student runs it."""

import json
import shutil
import sys
from types import SimpleNamespace
from urllib.request import ProxyHandler, Request, build_opener

import nbformat
import pytest
from installing import ROOT, documented, output_of, program
from nbformat.v4 import new_code_cell, new_notebook, new_output
from servers import LAB_OPTIONS, isolated, serving

from gbteach.authoring.widget_views import WIDGET_VIEW
from gbteach.files import lessons

pytestmark = pytest.mark.downloads

NOT_DOWNLOADED = shutil.ignore_patterns(".*", "__pycache__", "my-course", "site", "dist")


def start(*options):
    python, *words = documented("README.md", "Start").split()
    assert python == "python"
    return [sys.executable, *words, *options]


def saves_without_the_slider(student):
    """Start the course, save an explorer through its server, and say whether the hook ran."""
    shown = new_output("display_data", {"image/png": "AAAA", WIDGET_VIEW: {"model_id": "a"}})
    notebook = new_notebook(cells=[new_code_cell("import gbcourse", outputs=[shown])])
    command = start("--allow-root", "--", *LAB_OPTIONS)
    with serving(command, student.folder, student.environment) as server:
        request = Request(
            f"{server['url']}api/contents/saved.ipynb",
            data=json.dumps({"type": "notebook", "content": notebook}).encode(),
            headers={"Authorization": f"token {server['token']}"},
            method="PUT",
        )
        build_opener(ProxyHandler({})).open(request).close()
    return WIDGET_VIEW not in (student.folder / "my-course/saved.ipynb").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def student(tmp_path_factory):
    top = tmp_path_factory.mktemp("student")
    folder = shutil.copytree(ROOT, top / "OneDrive - Université" / "course", ignore=NOT_DOWNLOADED)
    environment = isolated(top) | dict.fromkeys(["XDG_CACHE_HOME", "XDG_DATA_HOME"], f"{top}/home")
    environment.pop("VIRTUAL_ENV", None)

    def run(*command, **variables):
        return output_of(*command, cwd=folder, env=environment | variables)

    run(*start("--no-launch"))
    left_at_home = list(top.glob("home/*"))
    venv = folder / ".venv"
    return SimpleNamespace(
        folder=folder, venv=venv, environment=environment, run=run, left_at_home=left_at_home
    )


def run_notebook(student, notebook):
    student.run(program("jupyter-execute", student.venv), "--inplace", notebook)
    cells = nbformat.read(notebook, as_version=4).cells
    return [output for cell in cells for output in cell.get("outputs", [])]


@pytest.mark.skipif(sys.platform != "linux", reason="the home folder is moved by Linux's variables")
def test_nothing_is_installed_outside_the_folder(student):
    assert student.left_at_home == []


def test_the_first_lesson_runs_without_the_development_tools(student):
    assert not list(student.venv.glob("*/pytest*"))
    outputs = run_notebook(student, lessons(student.folder / "my-course")[0])
    assert any(WIDGET_VIEW in output.get("data", {}) for output in outputs)


def test_a_package_from_pip_in_a_lesson_outlasts_the_next_start_which_needs_no_network(student):
    notebook = student.folder / "my-course" / "pip.ipynb"
    nbformat.write(new_notebook(cells=[new_code_cell("%pip install tabulate")]), notebook)
    run_notebook(student, notebook)
    student.run(*start("--no-launch"), UV_OFFLINE="1")
    student.run(program("python", student.venv), "-c", "import tabulate")


def test_uv_makes_no_hard_links_which_onedrive_refuses(student, tmp_path):
    reinstall = ["sync", "--frozen", "--inexact", "--no-dev", "--reinstall-package", "tqdm"]
    student.run(student.folder / ".uv/bin/uv", *reinstall, "--cache-dir", tmp_path)
    assert {path.stat().st_nlink for path in student.venv.glob("**/tqdm/*.py")} == {1}


def test_the_save_hook_runs_until_the_documented_command_switches_it_off(student):
    assert saves_without_the_slider(student)
    name, *words = documented("docs/reference/install.md", "Sliders and saving").split()
    student.run(program(name, student.venv), *words)
    assert not saves_without_the_slider(student)
