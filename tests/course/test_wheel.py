"""The wheel holds all that a student needs, and no solution."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder

ROOT = Path(__file__).resolve().parents[2]


def names(folder, *patterns):
    paths = [path for pattern in patterns for path in folder.glob(pattern) if path.is_file()]
    return {path.relative_to(folder).as_posix() for path in paths}


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(folder), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(folder / "mes bibliothèques")
    return folder / "mes bibliothèques"


@pytest.fixture(scope="module")
def for_students():
    lessons = names(ROOT / "notebooks", "[0-9]*.ipynb") | {"glossary.ipynb"}
    homework = names(ROOT / "notebooks", "homework/*.ipynb")
    assert lessons and homework
    return lessons | homework


def test_the_only_notebooks_are_the_lessons_and_homework(installed, for_students):
    assert names(installed, "**/*.ipynb") == {f"gbcourse/notebooks/{name}" for name in for_students}


def test_the_code_the_data_and_the_jupyter_setting_are_packed(installed):
    package = ["gbcourse/**/*.py", "gbcourse/**/*.json", "gbcourse/data/*"]
    assert names(installed, *package) == names(ROOT, *package)
    assert names(installed, "gbcourse/data/*.csv")
    assert names(installed, "*.data/data/etc/jupyter/jupyter_server_config.d/*gbcourse.json")


def test_start_delivers_from_the_wheel_under_a_path_with_spaces_and_accents(
    installed, for_students, tmp_path
):
    marker = b"\n\n"  # tells the wheel's copy from the checkout's
    lesson = min((installed / "gbcourse" / "notebooks").glob("*.ipynb"))
    lesson.write_bytes(lesson.read_bytes() + marker)
    subprocess.run(
        [sys.executable, "-m", "gbcourse", "start", "mes leçons", "--no-launch"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(installed)},
        check=True,
    )
    assert names(tmp_path / "mes leçons", "**/*.ipynb") == for_students
    assert (tmp_path / "mes leçons" / lesson.name).read_bytes().endswith(marker)
