"""`gbcourse start` and `restore` deliver the course and its corrections, and lose no work."""

import json
import os
import shutil
import subprocess
import sys
from unittest.mock import Mock

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output, new_raw_cell

from gbcourse.cli import main
from gbteach import files
from gbteach.copies import history, start
from gbteach.copies.folder import RECORD, REPLACED

LESSON, HOMEWORK = "01_second.ipynb", "homework/00_first.ipynb"
DELIVERED = ["00_first.ipynb", LESSON, HOMEWORK]
WITHHELD = [
    "assignments/00_first/00_first.ipynb",
    "Untitled.ipynb",
    ".ipynb_checkpoints/00_first.ipynb",
]


@pytest.fixture(autouse=True)
def course(tmp_path, monkeypatch, change_course):
    course = tmp_path / "notebooks"
    for name in DELIVERED + WITHHELD:
        (course / name).parent.mkdir(parents=True, exist_ok=True)
        cells = [new_markdown_cell(f"# {name}\nThe rate ν"), new_code_cell('STUDENT_ID = ""\nx')]
        nbformat.write(new_notebook(cells=cells), course / name)
    change_course(notebooks=course)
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
    """What a student sees in `folder`."""
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in folder.rglob("*.*")
        if path.is_file() and ".gbcourse" not in path.parts
    }


def put_away(folder):
    return [path.read_bytes() for path in (folder / REPLACED).rglob("*.ipynb")]


def named(said):
    return [line.strip() for line in said.splitlines() if line.startswith("  ")]


def add_cell(path, source):
    """Change a notebook, as an author or a student, and return its bytes."""
    notebook = nbformat.read(path, as_version=4)
    notebook.cells.append(new_code_cell(source))
    nbformat.write(notebook, path)
    return path.read_bytes()


def test_lessons_and_homework_are_delivered_and_nothing_else(course, folder, deliver):
    assert "copied: 3" in deliver()
    assert contents(folder) == {name: (course / name).read_bytes() for name in DELIVERED}


def test_while_the_course_stays_the_same_only_a_missing_file_is_written(folder, deliver):
    deliver()
    add_cell(folder / HOMEWORK, "mine")
    before = contents(folder)
    (folder / LESSON).unlink()
    said = deliver()
    assert "copied: 1. Already there: 2" in said
    assert (contents(folder), named(said), put_away(folder)) == (before, [], [])


def test_each_correction_and_its_undoing_reach_an_unchanged_copy(course, folder, deliver):
    deliver()
    first = (course / LESSON).read_bytes()
    for version in add_cell(course / LESSON, "one"), add_cell(course / LESSON, "two"), first:
        (course / LESSON).write_bytes(version)
        said = deliver()
        assert "Updated" in said and named(said) == [LESSON]
        assert contents(folder) == {name: (course / name).read_bytes() for name in DELIVERED}
        assert named(deliver()) == []


def as_jupyterlab_saves(notebook):
    notebook.cells[1].update(execution_count=4, outputs=[new_output("stream", text="1\n")])
    notebook.cells[1].metadata.update(tags=["revise"], scrolled=True)
    notebook.cells.append(new_code_cell(""))  # Shift+Enter on the last cell adds one
    notebook.metadata.language_info = {"name": "python", "version": "3.13.1"}
    return nbformat.writes(notebook).encode()


def as_vs_code_saves_on_windows(notebook):
    for cell in notebook.cells:
        cell.source = cell.source.replace("\n", "\r\n") + "\r\n"
    return nbformat.writes(notebook).replace("\n", "\r\n").encode("utf-8-sig")


def as_colab_saves(notebook):
    for cell in notebook.cells:
        cell.metadata.id = cell.pop("id")
    notebook.update(nbformat_minor=0, metadata={"colab": {"provenance": []}, "widgets": {}})
    return json.dumps(notebook, indent=2).encode()


@pytest.mark.parametrize("save", [as_jupyterlab_saves, as_vs_code_saves_on_windows, as_colab_saves])
def test_a_copy_that_was_only_run_and_saved_is_updated_and_still_kept(
    course, folder, deliver, save
):
    deliver()
    saved = save(nbformat.read(folder / LESSON, as_version=4))
    (folder / LESSON).write_bytes(saved)
    deliver()
    assert (folder / LESSON).read_bytes() == saved

    corrected = add_cell(course / LESSON, "corrected")
    assert str(folder / REPLACED) in deliver()
    assert (folder / LESSON).read_bytes() == corrected
    assert put_away(folder) == [saved]


CHANGES = {
    "an ID": lambda cells: cells[1].update(source=cells[1].source.replace('""', '"ada"')),
    "an indent": lambda cells: cells[1].update(source=cells[1].source.replace("\n", "\n ")),
    "a note": lambda cells: cells.append(new_raw_cell("ask about this")),
    "a picture": lambda cells: cells[0].update(attachments={"a.png": {"image/png": "AAAA"}}),
    "a cell's type": lambda cells: cells[0].update(cell_type="raw"),
    "a deleted cell": list.pop,
    "the order": list.reverse,
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_changed_copy_is_untouched_and_the_new_version_goes_beside_it(
    course, folder, deliver, change
):
    deliver()
    notebook = nbformat.read(folder / HOMEWORK, as_version=4)
    CHANGES[change](notebook.cells)
    nbformat.write(notebook, folder / HOMEWORK)
    before, corrected = contents(folder), add_cell(course / HOMEWORK, "corrected")
    for _ in range(3):
        assert named(deliver()) == [f"{HOMEWORK} -> 00_first.new.ipynb"]
        assert contents(folder) == before | {"homework/00_first.new.ipynb": corrected}


@pytest.fixture
def beside(course, folder, deliver):
    """The new version that lies beside a changed lesson."""
    deliver()
    add_cell(folder / LESSON, "mine")
    add_cell(course / LESSON, "corrected")
    deliver()
    return folder / "01_second.new.ipynb"


def test_a_deleted_new_version_comes_back_only_with_the_next_correction(course, beside, deliver):
    beside.unlink()
    assert named(deliver()) == [] and not beside.exists()
    corrected = add_cell(course / LESSON, "again")
    deliver()
    assert beside.read_bytes() == corrected


def test_an_edited_new_version_is_kept_and_unedited_ones_do_not_pile_up(
    course, folder, beside, deliver
):
    add_cell(beside, "mine too")
    before = contents(folder)
    deliver()
    assert contents(folder) == before
    for correction in "again", "and again":
        corrected = add_cell(course / LESSON, correction)
        deliver()
        assert contents(folder) == before | {"01_second.new-2.ipynb": corrected}


def test_deleting_a_changed_copy_leaves_one_fresh_one(course, folder, beside, deliver):
    (folder / LESSON).unlink()
    deliver()
    assert contents(folder) == {name: (course / name).read_bytes() for name in DELIVERED}


@pytest.mark.parametrize("content", [b"", b"[]", b'{"cells": [1]}', b"\xff\x00\xfe"])
def test_a_damaged_copy_is_named_and_kept(folder, deliver, content):
    deliver()
    (folder / LESSON).write_bytes(content)
    said = deliver()
    assert "restore" in said and named(said) == [LESSON]
    assert (folder / LESSON).read_bytes() == content


@pytest.mark.parametrize("record", [b"", b"[]", b'{"01_second.ipynb": [[1]]}'])
def test_a_damaged_record_loses_nothing(course, folder, deliver, record):
    deliver()
    add_cell(folder / LESSON, "mine")
    before, corrected = contents(folder), add_cell(course / LESSON, "corrected")
    (folder / RECORD).write_bytes(record)
    deliver()
    assert contents(folder) == before | {"01_second.new.ipynb": corrected}


@pytest.mark.skipif(sys.platform == "win32", reason="making a link needs a privilege")
@pytest.mark.parametrize("is_broken", [False, True])
def test_a_link_is_neither_replaced_nor_written_through(course, folder, deliver, is_broken):
    deliver()
    target = (folder / LESSON).rename(folder / "elsewhere.ipynb")
    (folder / LESSON).symlink_to(target)
    if is_broken:
        target.unlink()
    before, corrected = contents(folder), add_cell(course / LESSON, "corrected")
    deliver()
    assert (folder / LESSON).is_symlink()
    assert contents(folder) == before | {"01_second.new.ipynb": corrected}


@pytest.mark.parametrize("error", [KeyboardInterrupt, OSError("No space left on device")])
@pytest.mark.parametrize("is_changed", [False, True])
def test_an_interrupted_write_leaves_no_part_of_a_file_and_the_next_start_finishes(
    course, folder, deliver, monkeypatch, error, is_changed
):
    deliver()
    if is_changed:
        add_cell(folder / LESSON, "mine")
    before, corrected = contents(folder), add_cell(course / LESSON, "corrected")
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", Mock(side_effect=error))
        assert main(["start", str(folder), "--no-launch"]) != 0
    assert contents(folder) == before
    deliver()
    assert contents(folder) == before | {"01_second.new.ipynb" if is_changed else LESSON: corrected}


@pytest.mark.parametrize("is_changed", [False, True])
def test_a_renumbered_lesson_arrives_and_only_an_unchanged_old_one_goes(
    course, folder, deliver, is_changed
):
    deliver()
    mine = {LESSON: add_cell(folder / LESSON, "mine")} if is_changed else {}
    (course / LESSON).rename(course / "05_second.ipynb")
    assert named(deliver()) == [f"{LESSON} (now 05_second.ipynb)"]
    names = ["00_first.ipynb", "05_second.ipynb", HOMEWORK]
    assert contents(folder) == {name: (course / name).read_bytes() for name in names} | mine
    assert named(deliver()) == []


@pytest.mark.parametrize("command", [["start", "--no-launch"], ["restore", "1"]])
def test_an_older_installation_refuses_a_newer_folder(
    course, folder, deliver, monkeypatch, capsys, command
):
    older = (course / LESSON).read_bytes()
    add_cell(course / LESSON, "corrected")
    deliver()
    add_cell(folder / HOMEWORK, "mine")
    before = contents(folder), (folder / RECORD).read_bytes()

    (course / LESSON).write_bytes(older)
    monkeypatch.setattr(history, "installed_release", lambda: [0, 1, 9])
    assert main([*command, str(folder)]) == 1
    assert "the older 0.1.9" in capsys.readouterr().err
    assert (contents(folder), (folder / RECORD).read_bytes()) == before


def test_restore_keeps_each_version_of_the_students(course, folder, deliver, capsys):
    deliver()
    expected = contents(folder)
    for kept in "01_second.mine.ipynb", "01_second.mine-2.ipynb":
        expected[kept] = add_cell(folder / LESSON, kept)
        for _ in range(2):
            assert main(["restore", "1", str(folder)]) == 0
        assert capsys.readouterr().out.count(kept) == 1
        assert contents(folder) == expected


def test_restore_takes_the_place_of_the_new_version_beside_a_copy(course, folder, beside):
    assert main(["restore", "1", str(folder)]) == 0
    assert (folder / LESSON).read_bytes() == (course / LESSON).read_bytes()
    assert not beside.exists()


@pytest.mark.parametrize("inside", ["..", ".", "homework"])
def test_restore_finds_the_folder_from_beside_or_inside_it(tmp_path, monkeypatch, inside):
    main(["start", "--no-launch"])
    mine = add_cell(tmp_path / "my-course" / HOMEWORK, "mine")
    monkeypatch.chdir(tmp_path / "my-course" / inside)
    assert main(["restore", "homework/00"]) == 0
    assert contents(tmp_path / "my-course")["homework/00_first.mine.ipynb"] == mine


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("0", "00_first.ipynb"),
        ("01_second", LESSON),
        ("my-course/01_second.ipynb", LESSON),
        ("homework/0", HOMEWORK),
        (r"my-course\homework\00_first.ipynb", HOMEWORK),
    ],
)
def test_a_notebook_is_found_by_number_name_or_path(typed, name):
    assert files.find_name(typed, DELIVERED) == name


@pytest.mark.parametrize("typed", ["7", "", "homework/1", "01_other"])
def test_restore_refuses_a_notebook_that_students_do_not_receive(folder, deliver, capsys, typed):
    deliver()
    assert main(["restore", typed, str(folder)]) == 1
    assert "no notebook" in capsys.readouterr().err


def test_restore_makes_no_copy_in_another_folder(tmp_path, capsys):
    for other in tmp_path, tmp_path / "absent":
        assert main(["restore", "1", str(other)]) == 1
        assert "no copy" in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["notebooks"]


def test_in_a_copy_with_no_record_a_name_means_the_file_at_hand(folder, deliver, monkeypatch):
    deliver()
    shutil.rmtree(folder / ".gbcourse")
    for name in DELIVERED:
        add_cell(folder / name, "mine")
    monkeypatch.chdir(folder / "homework")
    assert main(["restore", "00_first.ipynb"]) == 0
    assert main(["restore", "../07_second.ipynb"]) == 0  # by a number that it once had
    assert main(["start", "--no-launch"]) == 0
    kept = {path.relative_to(folder).as_posix() for path in folder.rglob("*.mine.*")}
    assert kept == {"homework/00_first.mine.ipynb", "01_second.mine.ipynb"}
    assert not list(folder.rglob("my-course"))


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
    course, change_course, capsys, command
):
    change_course(package=course.parent, notebooks=course)
    assert main([command]) == 1
    assert "give the path" in capsys.readouterr().err


def test_the_command_line_and_the_save_hook_load_no_numerical_library():
    script = "import sys, gbcourse.cli, gbcourse.course.save_hook; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "gbcourse.cli" in loaded
    assert "numpy" not in loaded
