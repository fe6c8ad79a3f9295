"""The solution notebooks, the students' copies, and plain nbgrader's marks for both."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig

import nbformat
import pytest
from homework_kit import (
    ASSIGNMENTS,
    HOMEWORK_OF,
    NOTEBOOKS,
    NUMBERED,
    graded_cells,
    path_of,
    read,
    wrong_answer,
)
from nbgrader.api import Gradebook
from weekly import weekly_unless

from gbcourse.cli import main
from gbteach.authoring.handout import student_copy, with_points
from gbteach.gradebook.student_results import written_points
from gbteach.releases import VERSION_LINE, fingerprint, handout_version, read_record

each_homework = pytest.mark.parametrize("name", ASSIGNMENTS)


@pytest.mark.parametrize("folder", ["assignments/*", "homework"])
def test_notebooks_and_checks_come_in_pairs(folder):
    assert sorted(path.stem for path in NOTEBOOKS.glob(f"{folder}/*.ipynb")) == list(ASSIGNMENTS)


@each_homework
def test_the_students_copy_is_in_step_with_the_solution(name):
    blank = student_copy(with_points(read("solutions", name), ASSIGNMENTS[name]))
    if (version := handout_version(ASSIGNMENTS[name])) > 1:
        graded_cells(blank)["setup"].source += f"\n{VERSION_LINE}{version}"
    assert blank == read("homework", name), "run `gbcourse release`"
    recorded = read_record(ASSIGNMENTS[name].folder)["files"]
    assert recorded == {f"{name}.ipynb": fingerprint(path_of("homework", name))}


@each_homework
def test_a_solution_has_the_cells_that_the_grader_relies_on(name):
    notebook = read("solutions", name)
    cells = graded_cells(notebook)
    code = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
    assert code[0] == 'STUDENT_ID = ""'
    assert f'check = homework("{name}")' in cells["setup"].source
    assert f"(../../{name.removesuffix('_lab')}.ipynb)" in notebook.cells[0].source
    assert notebook.metadata.gbcourse == {"assignment": name, "format": 1}

    exercises = ASSIGNMENTS[name].exercises
    checks = [cell for key, cell in cells.items() if key.startswith("check_")]
    assert [cell.source for cell in checks] == [f'check("{e.name}")' for e in exercises]
    assert [cell.metadata.nbgrader.points for cell in checks] == [e.points for e in exercises]
    headings = "\n".join(cell.source for cell in notebook.cells)
    stated = re.findall(r"^## \d.*, (\d+) points\)$", headings, re.MULTILINE)
    assert stated == [str(exercise.points) for exercise in exercises]


@pytest.mark.parametrize("name", NUMBERED)
def test_a_numbered_homework_has_a_written_question_with_a_guide(name):
    solution, blank = (graded_cells(read(k, name))["written"] for k in ("solutions", "homework"))
    assert solution.source.startswith("**Your answer**\n")
    assert "**Marking guide**" in solution.source
    assert solution.metadata.nbgrader.points == written_points(name)
    assert blank.source == "**Your answer**\n\nYOUR ANSWER HERE"


@each_homework
def test_the_students_copy_gives_nothing_away(name):
    notebook = read("homework", name)
    assert not re.search("SOLUTION|Marking guide", nbformat.writes(notebook))
    assert not any(cell.get("outputs") for cell in notebook.cells)


@pytest.fixture
def notebooks(tmp_path):
    folder = "assignments/02_learning_rate"
    shutil.copytree(NOTEBOOKS / folder, tmp_path / folder)
    return tmp_path


def test_the_courses_homework_is_released_by_the_same_command(notebooks):
    assert main(["release", str(notebooks)]) == 0
    for kind in "homework", "solutions":
        written, committed = (path_of(kind, "02_learning_rate", n) for n in (notebooks, NOTEBOOKS))
        assert written.read_bytes() == committed.read_bytes()


def test_release_from_a_wheel_asks_for_the_notebooks(tmp_path, change_course, capsys):
    change_course(package=tmp_path, notebooks=tmp_path / "notebooks")
    assert main(["release"]) == 1
    assert "give the path of the notebooks" in capsys.readouterr().err


def test_release_says_when_there_are_no_solutions(tmp_path, capsys):
    (tmp_path / "assignments").mkdir()
    assert main(["release", str(tmp_path)]) == 1
    assert "no solution notebooks" in capsys.readouterr().err


def submission(name, student):
    notebook = read("solutions" if student == "right" else "homework", name)
    if student != "blank":
        id_cell = next(cell for cell in notebook.cells if cell.source == 'STUDENT_ID = ""')
        id_cell.source = f'STUDENT_ID = "{student}"'
    if student == "wrong":
        for exercise in ASSIGNMENTS[name].exercises:
            label = exercise.mistakes[0].label
            source = wrong_answer(HOMEWORK_OF[exercise.name], exercise.name, label)
            graded_cells(notebook)[exercise.name].source = source
    return notebook


@pytest.fixture(scope="module")
def nbgrader_course(request, tmp_path_factory):
    """A course folder after nbgrader, with no configuration, has marked three students."""
    root = tmp_path_factory.mktemp("course")
    # Only the homework that this run asks about, so that `-k 02_` is quick.
    tests = [
        t for t in request.session.items if "nbgrader_course" in getattr(t, "fixturenames", [])
    ]
    names = {test.callspec.params["name"] for test in tests}
    (root / "source" / "all").mkdir(parents=True)
    for name in names:
        shutil.copy(path_of("solutions", name), root / "source" / "all")
    for student in ("right", "blank", "wrong"):
        folder = root / "submitted" / student / "all"
        folder.mkdir(parents=True)
        for name in names:
            nbformat.write(submission(name, student), folder / f"{name}.ipynb")
    # nbgrader calls `alembic` by name, and the environment may not be activated.
    env = os.environ | {"PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]}
    for command in ("generate_assignment", "autograde"):
        done = subprocess.run(
            [sys.executable, "-m", "nbgrader", command, "all"],
            cwd=root,
            env=env,
            capture_output=True,
        )
        assert done.returncode == 0, done.stderr.decode(errors="replace")
    return root


@pytest.mark.parametrize("name", [weekly_unless(n[:2] == "02", n, id=n) for n in ASSIGNMENTS])
@pytest.mark.parametrize("student", ["right", "blank", "wrong"])
def test_plain_nbgrader_gives_the_solution_full_marks_and_others_none(
    nbgrader_course, name, student
):
    full = sum(exercise.points for exercise in ASSIGNMENTS[name].exercises)
    with Gradebook(f"sqlite:///{nbgrader_course / 'gradebook.db'}") as book:
        marked = book.find_submission_notebook(name, "all", student)
        assert marked.max_code_score == full
        assert marked.code_score == (full if student == "right" else 0)

    path = nbgrader_course / "autograded" / student / "all" / f"{name}.ipynb"
    notebook = nbformat.read(path, as_version=4)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert [output for output in outputs if output.output_type == "error"] == []
    said = {"right": "passed", "blank": "not attempted", "wrong": "failed ("}[student]
    for exercise in ASSIGNMENTS[name].exercises:
        check = graded_cells(notebook)[f"check_{exercise.name}"]
        assert check.outputs[0].text.startswith(f"{exercise.name}: {said}")
