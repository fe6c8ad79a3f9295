"""Grading into the same folder again loses no mark and no page."""

import argparse
import glob
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from handed_in import (
    FULL_MARKS,
    POINTS,
    RATE_FORGOTTEN,
    RIGHT,
    TRUST,
    answered,
    exit_status,
    grade,
    hand_in,
    has_ended,
    page_text,
    read_grades,
)
from platforms import mark_without_running, work

from gbcourse.checks import PRACTICE_SEED, Verdict
from gbcourse.grading import batch, store
from gbcourse.grading.command import add_arguments
from gbcourse.grading.results import Assessment, Mark, Problem, Status


@pytest.fixture
def runs(monkeypatch):
    """The (file's stem, seed) of each notebook that is run."""
    calls, run = [], batch.run_submission

    def noted(submission, program, seed, launcher):
        calls.append((Path(submission.file).stem, seed))
        return run(submission, program, seed, launcher)

    monkeypatch.setattr(batch, "run_submission", noted)
    return calls


@pytest.fixture
def folders(tmp_path, runs):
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


def test_a_changed_check_runs_everything_again(folders, runs, tmp_path_factory, monkeypatch):
    package = tmp_path_factory.mktemp("gbcourse")
    monkeypatch.setattr(store.gbcourse, "__file__", str(package / "__init__.py"))
    monkeypatch.setattr(store, "course_fingerprint", store.course_fingerprint.__wrapped__)
    for tolerance, runs_so_far in [(b"1e-7", 2), (b"1e-7", 2), (b"1e-6", 4)]:
        hand_in(package, {"checks/lessons/hw02.py": b"tolerance = " + tolerance})
        grade(*folders)
        assert len(runs) == runs_so_far


def test_the_seed_is_a_secret_of_one_computer_and_stays_with_the_marks(tmp_path, runs, monkeypatch):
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


def test_a_regrade_that_changes_a_mark_says_so_and_keeps_the_earlier_page(tmp_path):
    hungry = f"ballast = b'x' * 400_000_000\n{RIGHT['add_up_leaves']} + 0 * len(ballast)"
    hand_in(tmp_path, {"ada.ipynb": answered("ada", add_up_leaves=hungry)})
    grade(tmp_path, tmp_path / "out")
    row = grade(tmp_path, tmp_path / "out", "--memory", "350")["ada.ipynb"]
    assert (row["status"], row["score"]) == ("mark changed; out of memory", "7")
    assert "9 of 9" in page_text(tmp_path / "out", "ada*kept-1")
    assert "this file scored 9" in (tmp_path / "out/summary.html").read_text(encoding="utf-8")


def test_points_beside_an_unmarked_exercise_are_not_changed_in_silence(tmp_path):
    hungry = f"ballast = b'x' * 400_000_000\n{RIGHT['add_up_leaves']} + 0 * len(ballast)"
    lacking = "def rounds_needed(*_):\n    import not_here"
    hand_in(tmp_path, {"ada.ipynb": answered("ada", add_up_leaves=hungry, rounds_needed=lacking)})
    grade(tmp_path, tmp_path / "out")
    assert (
        "mark changed"
        in grade(tmp_path, tmp_path / "out", "--memory", "350")["ada.ipynb"]["status"]
    )
    assert "add_up_leaves: passed" in page_text(tmp_path / "out", "ada*kept-1")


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
        outcome.marks["add_up_leaves"] = Mark(Verdict("not marked"), 2)
        return Assessment("", outcome.marks, [Problem(status, "")])

    instructor.grade({"ada.ipynb": work("ada", wrong=wrong)})
    monkeypatch.setattr(batch, "run_submission", without_a_library)
    instructor.grade(None, None, "--timeout", "99", status=int(status == Status.GRADER_ERROR))
    (row,) = instructor.rows("grades.csv")
    assert (row["add_up_leaves"], row["student_id"]) == (points, points and "ada")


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


def test_a_regrade_that_fails_leaves_the_earlier_marks(folders, monkeypatch):
    monkeypatch.setattr(batch, "Examiner", None)
    assert exit_status(*folders, "--timeout", "99") == 1
    assert [
        (r["student_id"], r["status"], r["score"]) for r in read_grades(folders[1]).values()
    ] == [(student, "grader error", str(FULL_MARKS)) for student in ("ada", "bob")]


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
    add_arguments(parser)
    assert parser.parse_args(["in", "--out", "out"]).timeout == 30
    with pytest.raises(SystemExit):
        parser.parse_args(["in", "--out", "out", "--timeout", "0"])
    assert "from 1 up" in capsys.readouterr().err


def test_a_progress_bar_counts_the_files(folders, capsys):
    grade(*folders)
    assert "2/2" in capsys.readouterr().err


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send these signals to a child")
@pytest.mark.parametrize("stop", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_an_interrupted_run_keeps_what_is_finished_and_resumes(tmp_path, runs, stop):
    source, out, scratch = tmp_path / "in", tmp_path / "out", tmp_path / "temporary"
    wait = "open('waiting', 'w').close()\nimport time\ntime.sleep(600)"
    finished = answered("ada", add_up_leaves=RATE_FORGOTTEN)
    hand_in(source, {"ada.ipynb": finished, "bob.ipynb": answered("bob", wait)})
    scratch.mkdir()
    store.course_fingerprint.cache_clear()  # the child reads the files as they are now
    options = ["--jobs", "1", "--timeout", "600", *TRUST]
    with subprocess.Popen(
        [sys.executable, "-m", "gbcourse", "grade", source, "--out", out, *options],
        stderr=subprocess.PIPE,
        env=os.environ | {"TMPDIR": str(scratch)},
        # A test run that was started in the background would pass on its deafness to Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as grader:
        while grader.poll() is None and not glob.glob(f"{scratch}/*/home/waiting"):
            time.sleep(0.05)
        time.sleep(0.5)
        started = psutil.Process(grader.pid).children(recursive=True)
        grader.send_signal(getattr(signal, stop))
        errors = grader.communicate()[1].decode()
    assert "Traceback" not in errors
    score = str(FULL_MARKS - POINTS["add_up_leaves"])
    if stop != "SIGKILL":
        assert grader.returncode == 130
        assert not list(scratch.iterdir())
        assert [(row["status"], row["score"]) for row in read_grades(out).values()] == [
            ("graded", score),
            ("not graded yet", ""),
        ]
    if stop != "SIGKILL" or sys.platform == "linux":
        assert started and all(has_ended(process.pid) for process in started)
    hand_in(source, {"bob.ipynb": answered("bob")})
    assert grade(source, out, *options)["ada.ipynb"]["score"] == score
    assert [student for student, _ in runs] == ["bob"]
