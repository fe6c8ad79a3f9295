"""Grading into the same folder again loses no mark and no page."""

import argparse
import shutil
from pathlib import Path

import pytest
from handed_in import (
    FULL_MARKS,
    RATE_FORGOTTEN,
    answered,
    exit_status,
    grade,
    hand_in,
    page_text,
    read_grades,
)
from platforms import mark_without_running, work

from gbteach.checks import PRACTICE_SEED, Verdict
from gbteach.commands import add_grade
from gbteach.course import course_folder
from gbteach.grading import batch, store
from gbteach.grading.results import ExerciseResult, NotebookResult, Problem, Status


@pytest.fixture
def folders(tmp_path, instructor, runs):
    """A class of two that has been graded once, with the output inside the input."""
    hand_in(tmp_path, {"ada.ipynb": answered("ada"), "bob.ipynb": answered("bob")})
    grade(tmp_path, tmp_path / "out")
    runs.clear()
    return tmp_path, tmp_path / "out"


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def test_a_second_run_runs_nothing_and_changes_nothing(folders, runs):
    before = contents(folders[1])
    assert list(grade(*folders)) == ["ada.ipynb", "bob.ipynb"]
    assert (runs, contents(folders[1])) == ([], before)


def test_only_changed_and_late_files_are_run(folders, runs):
    hand_in(folders[0], {"bob.ipynb": answered("bob", "x = 1"), "cy.ipynb": answered("cy")})
    grade(*folders)
    assert sorted(student for student, _ in runs) == ["bob", "cy"]


@pytest.mark.parametrize("option", ["--seed", "--timeout", "--memory"])
def test_another_seed_or_limit_runs_everything_again(folders, runs, option):
    grade(*folders, option, "999")
    assert len(runs) == 2


def test_a_changed_check_runs_everything_again(
    folders, runs, tmp_path_factory, monkeypatch, change_course
):
    notebooks = tmp_path_factory.mktemp("notebooks")
    for folder in "homework", "assignments":
        shutil.copytree(course_folder() / folder, notebooks / folder)
    change_course(notebooks=notebooks)
    monkeypatch.setattr(store, "course_fingerprint", store.course_fingerprint.__wrapped__)
    for tolerance, runs_so_far in [(b"1e-7", 2), (b"1e-7", 2), (b"1e-6", 4)]:
        hand_in(notebooks, {"assignments/02_learning_rate/limits.py": b"tolerance = " + tolerance})
        grade(*folders)
        assert len(runs) == runs_so_far


def test_the_seed_is_a_secret_of_one_computer_and_stays_with_the_marks(
    tmp_path, instructor, runs, monkeypatch
):
    source = hand_in(tmp_path / "in", {"ada.ipynb": answered("ada")})
    grade(source, tmp_path / "first")
    grade(source, tmp_path / "second")
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(tmp_path / "another computer"))
    grade(source, tmp_path / "first", "--timeout", "99")
    grade(source, tmp_path / "third")
    first, second, moved, elsewhere = (seed for _, seed in runs)
    assert first == second == moved
    assert len({first, elsewhere, PRACTICE_SEED}) == 3


def test_an_edited_table_or_page_is_kept(folders, capsys):
    out = folders[1]
    (page,) = out.glob("feedback/ada*")
    hand_in(out, {"grades.csv": b"my marks", page: b"my comments"})
    grade(*folders)
    hand_in(out, {"grades.csv": b"more marks"})
    assert grade(*folders)["ada.ipynb"]["score"] == str(FULL_MARKS)
    assert (out / "grades-kept-1.csv").read_bytes() == b"my marks"
    assert (out / "grades-kept-2.csv").read_bytes() == b"more marks"
    assert page.with_stem(f"{page.stem}-kept-1").read_bytes() == b"my comments"
    assert "grades-kept-1.csv" in capsys.readouterr().out


def test_a_run_on_late_work_alone_adds_to_the_class(folders, tmp_path_factory):
    out = folders[1]
    rows, pages = read_grades(out), contents(out / "feedback")
    late = hand_in(tmp_path_factory.mktemp("late"), {"cy.ipynb": answered("cy", written="Late.")})
    after = grade(late, out)
    assert list(after) == ["ada.ipynb", "bob.ipynb", "cy.ipynb"]
    assert rows.items() < after.items()
    assert pages.items() < contents(out / "feedback").items()
    assert "bob.ipynb" in (out / "written.html").read_text(encoding="utf-8")


def test_a_new_file_under_an_old_name_gets_a_row_and_a_page_of_its_own(folders, runs):
    source, out = folders
    (page,) = out.glob("feedback/bob*")
    hand_in(source, {"bob.ipynb": answered("bob", add_up_leaves=RATE_FORGOTTEN)})
    assert [(file, row["status"], row["score"]) for file, row in grade(*folders).items()][1:] == [
        ("bob.ipynb (earlier file 1)", "repeated ID; replaced", "9"),
        ("bob.ipynb", "repeated ID", "7"),
    ]
    assert "9 of 9" in page_text(out, page.name)
    assert "7 of 9" in page_text(out, f"{page.stem}-2")

    hand_in(source, {"bob.ipynb": answered("bob")})  # the first one again
    assert {file: row["score"] for file, row in grade(*folders).items()} == {
        "ada.ipynb": "9",
        "bob.ipynb": "9",
        "bob.ipynb (earlier file 2)": "7",
    }
    assert len(runs) == 1


@pytest.mark.parametrize(
    ("wrong", "status", "points"),
    [
        (False, Status.MISSING_LIBRARY, "2"),
        (True, Status.MISSING_LIBRARY, ""),
        (True, Status.GRADER_ERROR, "0"),
    ],
)
def test_a_regrade_that_cannot_mark_an_exercise_keeps_its_points(
    instructor, monkeypatch, wrong, status, points
):
    def without_a_library(*arguments):
        outcome = mark_without_running(*arguments)
        outcome.marks["add_up_leaves"] = ExerciseResult(Verdict("not marked"), 2)
        return NotebookResult("", outcome.marks, [Problem(status, "")])

    instructor.grade({"ada.ipynb": work("ada", wrong=wrong)})
    monkeypatch.setattr(batch, "run_submission", without_a_library)
    instructor.grade(None, None, "--timeout", "99", status=int(status == Status.GRADER_ERROR))
    (row,) = instructor.rows("grades.csv")
    assert (row["add_up_leaves"], row["student_id"]) == (points, points and "ada")


def test_a_stored_pass_is_remembered_for_the_same_cells_alone(instructor):
    shown = work("ada")
    shown["cells"][-1]["outputs"] = [{"output_type": "stream", "text": "small_step: passed"}]
    instructor.grade({"a.ipynb": shown})
    instructor.grade({"b.ipynb": work("ada"), "c.ipynb": work("cy")})
    passes = [file.shown.passed for file in store.Store(instructor.out, None).submissions]
    assert passes == [["small_step"], ["small_step"], []]


def test_the_homework_that_was_set_is_remembered(instructor):
    instructor.grade({"a.ipynb": work("ada")}, None, "--homework", "3")
    instructor.grade()
    assert instructor.column("grades.csv", "status") == ["other homework"]


def test_a_given_seed_is_stored_before_anything_is_graded(tmp_path):
    store.Store(tmp_path / "marks/this term", 77)
    assert store.Store(tmp_path / "marks/this term", None).seed == 77


def test_the_same_cells_have_the_maximum_of_their_latest_marking(instructor, monkeypatch):
    def worth_more(*arguments):
        outcome = mark_without_running(*arguments)
        outcome.marks["add_up_leaves"] = ExerciseResult(Verdict("passed"), 5)
        return outcome

    instructor.grade({"a.ipynb": work("ada")})
    instructor.enter("ada", written="3")
    monkeypatch.setattr(batch, "run_submission", worth_more)
    instructor.grade({"b.ipynb": work("ada")})
    row = instructor.rows("grades.csv")[1]
    assert (row["total"], row["max_total"]) == ("15", "15")


def test_another_student_with_the_same_file_name_replaces_nobody(folders):
    hand_in(folders[0], {"bob.ipynb": answered("cy")})
    rows = [(row["student_id"], row["status"]) for row in grade(*folders).values()]
    assert rows == [("ada", "graded"), ("bob", "graded"), ("cy", "graded")]


def test_a_regrade_that_is_interrupted_leaves_the_earlier_marks(folders, monkeypatch):
    def ctrl_c(*arguments):
        raise KeyboardInterrupt

    before = contents(folders[1])
    monkeypatch.setattr(batch, "run_submission", ctrl_c)
    assert exit_status(*folders, "--timeout", "99") == 130
    assert contents(folders[1]) == before


def test_a_table_that_excel_has_locked_loses_no_work(folders, runs, monkeypatch, capsys):
    source, out = folders
    hand_in(source, {"cy.ipynb": answered("cy")})
    replace = Path.replace

    def as_on_windows(path, target):
        if target.name == "grades.csv":
            raise PermissionError
        return replace(path, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", as_on_windows)
        assert exit_status(source, out) == 1
    assert "close it" in capsys.readouterr().err
    assert len(grade(*folders)) == 3
    assert len(runs) == 1
    assert not list(out.glob("*kept*"))


def test_a_cut_off_result_is_run_again(folders, runs):
    min((folders[1] / store.STATE_FOLDER / "files").iterdir()).write_bytes(b'{"verd')
    grade(*folders)
    assert len(runs) == 1


def test_a_folder_from_a_later_release_is_left_alone(folders, capsys):
    source, out = folders
    hand_in(out / store.STATE_FOLDER, {"state.json": {"format": store.FORMAT + 1}})
    before = contents(out)
    assert exit_status(source, out) == 1
    assert "later gbcourse" in capsys.readouterr().err
    assert contents(out) == before


@pytest.mark.parametrize(("out", "message"), [(".", "of its own"), ("ada.ipynb", "is a file")])
def test_an_unusable_output_folder_is_refused(folders, capsys, out, message):
    assert exit_status(folders[0], folders[0] / out) == 1
    assert message in capsys.readouterr().err


def test_a_cell_has_30_seconds_unless_a_positive_number_is_given(capsys):
    parser = argparse.ArgumentParser()
    add_grade(parser)
    assert parser.parse_args(["in", "--out", "out"]).timeout == 30
    with pytest.raises(SystemExit):
        parser.parse_args(["in", "--out", "out", "--timeout", "0"])
    assert "from 1 up" in capsys.readouterr().err


def test_a_progress_bar_counts_the_files(folders, capsys):
    grade(*folders)
    assert "2/2" in capsys.readouterr().err
