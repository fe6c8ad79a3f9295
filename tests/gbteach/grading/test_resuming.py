"""Regrades and interruptions, with notebooks that are really run."""

import glob
import os
import signal
import subprocess
import sys
import time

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

from gbteach.grading import batch, store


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


def test_a_regrade_that_fails_leaves_the_earlier_marks(tmp_path, monkeypatch):
    hand_in(tmp_path, {"ada.ipynb": answered("ada"), "bob.ipynb": answered("bob")})
    grade(*(folders := (tmp_path, tmp_path / "out")))
    monkeypatch.setattr(batch, "NotebookGrader", None)
    assert exit_status(*folders, "--timeout", "99") == 1
    assert [
        (r["student_id"], r["status"], r["score"]) for r in read_grades(folders[1]).values()
    ] == [(student, "grader error", str(FULL_MARKS)) for student in ("ada", "bob")]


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
