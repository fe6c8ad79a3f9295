"""Folders made before `gbcourse start` kept a record are recognised by their notebooks alone."""

import io
import subprocess
import zipfile
from pathlib import Path

import nbformat
import pytest

from gbteach.copies.folder import Action, Copies
from gbteach.copies.versions import version_of
from gbteach.course import course_folder
from gbteach.files import student_notebooks

ROOT = Path(__file__).resolve().parents[3]
FIRST_RELEASE, LAST_WITHOUT_A_RECORD = "0d68a87", "8ddf52b"


def as_delivered_at(commit, folder):
    command = ["git", "archive", "--format=zip", f"{commit}:notebooks"]
    git = subprocess.run(command, cwd=ROOT, capture_output=True)
    if git.returncode:
        pytest.skip("needs the repository's history")
    with zipfile.ZipFile(io.BytesIO(git.stdout)) as archive:
        archive.extractall(folder, [name for name in archive.namelist() if "solutions" not in name])
    return folder


def versions(folder):
    paths = [*folder.glob("*.ipynb"), *folder.glob("homework/*.ipynb")]
    return {path.relative_to(folder): version_of(path) for path in paths}


def work_in_every_notebook(folder):
    for path in student_notebooks(folder):
        notebook = nbformat.read(path, as_version=4)
        next(cell for cell in notebook.cells if cell.cell_type == "markdown").source += " Mine."
        nbformat.write(notebook, path)
    return {path: path.read_bytes() for path in student_notebooks(folder)}


@pytest.mark.parametrize("commit", [FIRST_RELEASE, LAST_WITHOUT_A_RECORD])
def test_an_unchanged_folder_becomes_todays_course(tmp_path, commit):
    Copies(course_folder(), as_delivered_at(commit, tmp_path / "old")).update()
    Copies(course_folder(), tmp_path / "fresh").update()
    assert versions(tmp_path / "old") == versions(tmp_path / "fresh")


def test_work_in_the_first_release_is_kept_with_each_new_version_beside_it(tmp_path):
    mine = work_in_every_notebook(as_delivered_at(FIRST_RELEASE, tmp_path))
    report = Copies(course_folder(), tmp_path).update()
    assert (Action.LEFT, "14_capstone.ipynb (now 17_capstone.ipynb)") in report
    assert {path: path.read_bytes() for path in mine} == mine
    assert len(list(tmp_path.rglob("*.new.ipynb"))) == len(mine) - 1


def test_nothing_goes_beside_work_on_the_version_that_the_course_still_has(tmp_path):
    course = as_delivered_at(LAST_WITHOUT_A_RECORD, tmp_path / "course")
    folder = as_delivered_at(LAST_WITHOUT_A_RECORD, tmp_path / "mine")
    work_in_every_notebook(folder)
    assert {outcome for outcome, _ in Copies(course, folder).update()} == {Action.CURRENT}
