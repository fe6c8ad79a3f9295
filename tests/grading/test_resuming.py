"""Grading into the same folder again."""

import argparse
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from handed_in import FULL_MARKS, POINTS, RATE_FORGOTTEN, answered, grade, hand_in, read_grades

from gbcourse.checks import PRACTICE_SEED, Verdict
from gbcourse.cli import main
from gbcourse.grading import batch, store
from gbcourse.grading.command import add_arguments
from gbcourse.grading.results import Outcome


@pytest.fixture
def runs(monkeypatch):
    """Stand in for the kernels, and list the (ID, seed) of each run."""
    calls = []

    async def pass_everything(submission, seed, allowed):
        calls.append((submission.student_id, seed))
        return Outcome(dict.fromkeys(POINTS, Verdict("passed")))

    monkeypatch.setattr(batch, "run_submission", pass_everything)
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
    assert len(grade(*folders)) == 3
    assert [student for student, _ in runs] == ["bob", "cy"]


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


def test_the_marks_of_a_removed_file_are_kept_and_its_page_goes(folders):
    source, out = folders
    before = (out / "grades.csv").read_bytes()
    (source / "bob.ipynb").unlink()
    assert list(grade(*folders)) == ["ada.ipynb"]
    assert (out / "grades-kept-1.csv").read_bytes() == before
    assert not list(out.glob("feedback/bob*"))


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
        assert main(["grade", str(source), "--out", str(out)]) == 1
    assert "close it" in capsys.readouterr().err
    assert len(grade(*folders)) == 3
    assert len(runs) == 1
    assert not list(out.glob("*kept*"))


def test_a_cut_off_result_is_run_again(folders, runs):
    results = [p for p in (folders[1] / store.STATE_FOLDER).iterdir() if p.name != "state.json"]
    results[0].write_bytes(b'{"verd')
    grade(*folders)
    assert len(runs) == 1


def test_a_folder_from_a_later_release_is_left_alone(folders, capsys):
    source, out = folders
    hand_in(out / store.STATE_FOLDER, {"state.json": {"format": store.FORMAT + 1}})
    before = contents(out)
    assert main(["grade", str(source), "--out", str(out)]) == 1
    assert "later gbcourse" in capsys.readouterr().err
    assert contents(out) == before


@pytest.mark.parametrize(("out", "message"), [(".", "of its own"), ("ada.ipynb", "is a file")])
def test_an_unusable_output_folder_is_refused(folders, capsys, out, message):
    assert main(["grade", str(folders[0]), "--out", str(folders[0] / out)]) == 1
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
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_keeps_what_is_finished_and_resumes(tmp_path, runs, stop):
    source, out, pid_file = tmp_path / "in", tmp_path / "out", tmp_path / "pid"
    wait = (
        "import os, pathlib, time\n"
        f"pathlib.Path({str(pid_file)!r}).write_text(str(os.getpid()))\n"
        "time.sleep(600)"
    )
    finished = answered("ada", add_up_leaves=RATE_FORGOTTEN)
    hand_in(source, {"ada.ipynb": finished, "bob.ipynb": answered("bob", wait)})
    store.course_fingerprint.cache_clear()  # the child reads the files as they are now
    options = ["--jobs", "1", "--timeout", "600"]
    with subprocess.Popen(
        [sys.executable, "-m", "gbcourse", "grade", source, "--out", out, *options],
        stderr=subprocess.PIPE,
        # A test run that was started in the background would pass on its deafness to Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as grader:
        while grader.poll() is None and not (pid_file.exists() and pid_file.read_text()):
            time.sleep(0.05)
        grader.send_signal(stop)
        errors = grader.communicate()[1].decode()
    assert grader.returncode == 130
    assert "Traceback" not in errors
    assert not psutil.pid_exists(int(pid_file.read_text()))
    score = str(FULL_MARKS - POINTS["add_up_leaves"])
    assert [(row["status"], row["score"]) for row in read_grades(out).values()] == [
        ("graded", score),
        ("not graded yet", ""),
    ]
    assert grade(source, out, *options)["ada.ipynb"]["score"] == score
    assert [student for student, _ in runs] == ["bob"]
