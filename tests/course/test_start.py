"""`gbcourse start` delivers the course and never overwrites a student's work."""

import json
import subprocess
import sys

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from gbcourse.cli import main
from gbcourse.course import files, start

DELIVERED = ["00_first.ipynb", "01_second.ipynb", "homework/00_first.ipynb"]
WITHHELD = ["solutions/00_first.ipynb", "Untitled.ipynb", ".ipynb_checkpoints/00_first.ipynb"]


@pytest.fixture(autouse=True)
def course(tmp_path, monkeypatch):
    course = tmp_path / "notebooks"
    for name in DELIVERED + WITHHELD:
        (course / name).parent.mkdir(parents=True, exist_ok=True)
        cells = [new_markdown_cell(f"# {name}\nThe rate ν"), new_code_cell("x = 1\nprint(x)")]
        nbformat.write(new_notebook(cells=cells), course / name)
    monkeypatch.setattr(files, "_IN_CHECKOUT", course)
    monkeypatch.chdir(tmp_path)
    return course


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "mes leçons" / "été"


@pytest.fixture
def deliver(folder, capsys):
    def run():
        assert main(["start", str(folder), "--no-launch"]) == 0
        return capsys.readouterr().out

    return run


def contents(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in folder.rglob("*.*")
        if path.is_file()
    }


def test_lessons_and_homework_are_delivered_and_nothing_else(course, folder, deliver):
    assert "copied: 3" in deliver()
    assert contents(folder) == {name: (course / name).read_bytes() for name in DELIVERED}


def test_a_second_start_restores_a_missing_file_and_names_an_edited_one(folder, deliver):
    deliver()
    (folder / "01_second.ipynb").unlink()
    homework = folder / "homework/00_first.ipynb"
    answered = homework.read_bytes().replace(b"x = 1", b"x = 2")
    homework.write_bytes(answered)

    said = deliver()
    assert homework.read_bytes() == answered
    assert sorted(contents(folder)) == DELIVERED
    assert [word for word in said.split() if ".ipynb" in word] == ["homework/00_first.ipynb"]


def test_a_lesson_that_was_only_run_and_saved_is_not_said_to_differ(folder, deliver):
    deliver()
    lesson = folder / "00_first.ipynb"
    notebook = nbformat.read(lesson, as_version=4)
    notebook.cells[1].update(execution_count=4, outputs=[new_output("stream", text="1\n")])
    notebook.cells.append(new_code_cell(""))  # Shift+Enter on the last cell adds one
    notebook.metadata.language_info = {"name": "python", "version": "3.13.1"}
    lesson.write_text(json.dumps(notebook, indent=2), encoding="utf-8-sig", newline="\r\n")
    assert "differ" not in deliver()


@pytest.mark.parametrize("content", [b"", b"[]", b'{"cells": [1]}', b"\xff\x00\xfe"])
def test_a_damaged_copy_is_named_and_kept(folder, deliver, content):
    deliver()
    (folder / "00_first.ipynb").write_bytes(content)
    assert "  00_first.ipynb" in deliver()
    assert (folder / "00_first.ipynb").read_bytes() == content


def test_a_file_in_place_of_the_folder_is_an_error(tmp_path, capsys):
    (tmp_path / "notes").write_text("mine")
    assert main(["start", "notes", "--no-launch"]) == 1
    assert "notes is a file" in capsys.readouterr().err


def test_jupyterlab_opens_on_the_first_lesson_with_the_options_after_two_dashes(
    tmp_path, monkeypatch
):
    launches = []
    monkeypatch.setattr(start, "launch", lambda *arguments: launches.append(arguments))
    assert main(["start", "--", "--port=9000"]) == 0
    assert launches == [((tmp_path / "my-course").resolve(), "00_first.ipynb", ["--port=9000"])]


@pytest.mark.parametrize("command", ["refresh", "release"])
def test_an_authors_command_does_not_write_into_an_installed_wheel(
    course, monkeypatch, capsys, command
):
    monkeypatch.setattr(files, "_IN_WHEEL", course / "homework")
    assert main([command]) == 1
    assert "give the path" in capsys.readouterr().err


def test_the_command_line_and_the_save_hook_load_no_numerical_library():
    script = "import sys, gbcourse.cli, gbcourse.course.save_hook; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "gbcourse.cli" in loaded
    assert "numpy" not in loaded
