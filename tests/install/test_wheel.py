"""The wheel holds all that a student needs, and no solution."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from handed_in import RATE_FORGOTTEN, answered, hand_in, page_text, read_grades
from hatchling.builders.wheel import WheelBuilder

from gbcourse._numerics.warm_up import compile_booster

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
    lessons = names(ROOT / "notebooks", "[0-9]*.ipynb") | {
        "glossary.ipynb",
        "template.ipynb",
        "tour.ipynb",
    }
    homework = names(ROOT / "notebooks", "homework/*.ipynb")
    assert lessons and homework
    return lessons | homework


@pytest.fixture(params=["compiled", pytest.param("not yet compiled", marks=pytest.mark.weekly)])
def site(request, installed, tmp_path):
    """A copy of the wheel's files. The checkout's machine code fits, and saves compiling it."""
    site = shutil.copytree(installed, tmp_path / installed.name / "site-packages")
    if request.param == "compiled":
        compile_booster()
        for name in names(ROOT, "gbcourse/**/__pycache__/*.nb[ic]"):
            (site / name).parent.mkdir(exist_ok=True)
            shutil.copy(ROOT / name, site / name)
    return site


def test_the_only_notebooks_are_the_lessons_the_homework_and_the_example(installed, for_students):
    expected = {*for_students, "example_assignment/my_unit.ipynb"}
    assert names(installed, "**/*.ipynb") == {f"gbcourse/notebooks/{name}" for name in expected}


def test_the_code_the_data_and_the_jupyter_setting_are_packed(installed):
    package = ["gbcourse/**/*.py", "gbcourse/**/*.json", "gbcourse/data/*"]
    package += ["gbteach/**/*.py", "gbteach/*/templates/*"]
    checks = names(ROOT, "notebooks/assignments/*/checks.py", "notebooks/assignments/your_turn.py")
    checks |= names(ROOT, "notebooks/assignments/*/released.json", "notebooks/example*/checks.py")
    assert names(installed, *package) == names(ROOT, *package) | {f"gbcourse/{c}" for c in checks}
    assert names(installed, "gbcourse/data/*.csv")
    assert names(installed, "*.data/data/etc/jupyter/jupyter_server_config.d/*gbcourse.json")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no confinement")
def test_from_the_wheel_a_submission_is_graded_and_can_read_no_answer(site, tmp_path):
    """The wheel lies in a `site-packages`, all of which a submission could otherwise read."""
    answers = [
        *site.glob("gbcourse/notebooks/assignments/**/*.py"),
        *site.glob("gbcourse/checks/*.py"),
    ]
    (site / "gbcourse/added.later").mkdir()
    answers += [shutil.copy(answers[0], site / "gbcourse/added.later")]
    attempts = [f"open({str(path)!r})" for path in answers]
    hand_in(
        tmp_path / "in", {"ada.ipynb": answered("ada", *attempts, add_up_leaves=RATE_FORGOTTEN)}
    )
    subprocess.run(
        [sys.executable, "-m", "gbcourse", "grade", "in", "--out", "out"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(site), "JUPYTER_DATA_DIR": str(tmp_path / "data")},
        check=True,
    )
    assert read_grades(tmp_path / "out")["ada.ipynb"]["score"] == "7"
    assert page_text(tmp_path / "out", "ada").count("raised PermissionError") == len(answers) > 20


def test_start_delivers_from_the_wheel_under_a_path_with_spaces_and_accents(
    site, for_students, tmp_path
):
    marker = b"\n\n"  # tells the wheel's copy from the checkout's
    lesson = min((site / "gbcourse" / "notebooks").glob("*.ipynb"))
    lesson.write_bytes(lesson.read_bytes() + marker)
    subprocess.run(
        [sys.executable, "-m", "gbcourse", "start", "mes leçons", "--no-launch"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(site)},
        check=True,
    )
    assert names(tmp_path / "mes leçons", "**/*.ipynb") == for_students
    assert (tmp_path / "mes leçons" / lesson.name).read_bytes().endswith(marker)
