"""A limit costs only the step that broke it, and the grader's troubles cost nothing."""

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
    RIGHT,
    answered,
    exit_status,
    grade,
    hand_in,
    lost,
    read_grades,
)
from weekly import mostly_weekly

from gbcourse.checks import Pencil
from gbteach.grading import launcher, limits

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's view of a process")

# Each stands above a right answer, in the same cell.
ACCIDENTS = {
    "kernel died": "import os\nos._exit(1)",
    "out of memory": "hoard = []\nfor _ in range(100):\n    hoard.append(b'x' * 10**7)",
    "too much disk": "for n in range(12):\n    open(f'{n}.bin', 'wb').write(bytes(10**7))",
}


@pytest.mark.parametrize("status", ACCIDENTS)
def test_an_accident_has_its_own_status_and_costs_no_marks(tmp_path, status):
    notebook = answered("ada", rounds_needed=f"{ACCIDENTS[status]}\n{RIGHT['rounds_needed']}")
    hand_in(tmp_path, {"ada.ipynb": notebook})
    row = grade(tmp_path, tmp_path / "out", "--memory", "350")["ada.ipynb"]
    assert (row["status"], lost(row)) == (status, set())


def test_an_endless_loop_costs_only_the_exercise_that_it_is_in(tmp_path):
    deaf_loop = (
        "while True:\n    try:\n        sum(range(10**5))\n    except BaseException:\n        pass"
    )
    careless = RIGHT["rounds_needed"].replace("rate >= 2", "rate > 99")  # never ends at rate 2
    files = {
        "cell.ipynb": answered("a", add_up_leaves=f"{RIGHT['add_up_leaves']}\n{deaf_loop}"),
        "checking.ipynb": answered("c", "while True:\n    check('small_step')", small_step=""),
        "function.ipynb": answered("b", rounds_needed=careless),
        "printing.ipynb": answered("e", "while True:\n    print('again' * 100)"),
        "sleep.ipynb": answered("d", "import time\ntime.sleep(600)"),
    }
    seconds = "1" if launcher.FORKS else "2"  # without forking, a cell pays for its own imports
    rows = grade(hand_in(tmp_path, files), tmp_path / "out", "--timeout", seconds, "--jobs", "2")
    assert [(row["status"], lost(row)) for row in rows.values()] == [
        ("timed out", set()),
        ("timed out", {"small_step"}),
        ("timed out", {"rounds_needed"}),
        ("timed out", set()),
        ("timed out", set()),
    ]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no limit on one file's size")
def test_the_system_refuses_a_huge_file_or_array(tmp_path):
    writing = f"open('big.bin', 'wb').write(bytes({2 * limits.WRITTEN_FILE_BYTES}))"
    hand_in(tmp_path, {"in/ada.ipynb": answered("ada", writing, "np.ones(2**55)")})
    row = grade(tmp_path / "in", tmp_path / "out")["ada.ipynb"]
    assert (row["status"], lost(row)) == ("out of memory; too much disk", set())


@pytest.mark.parametrize("step", ["open(str(n), 'w').close()", "os.mkdir('o'); os.chdir('o')"])
def test_a_crowd_of_empty_files_or_folders_is_stopped(tmp_path, monkeypatch, step):
    monkeypatch.setattr(limits, "SCRATCH_FILES", 100)
    hand_in(tmp_path, {"ada.ipynb": answered("ada", f"import os\nfor n in range(200): {step}")})
    row = grade(tmp_path, tmp_path / "out")["ada.ipynb"]
    assert (row["status"], lost(row)) == ("too much disk", set())


def test_a_huge_return_value_costs_only_its_exercise(tmp_path):
    huge = "def add_up_leaves(*_): return np.ones(100_000)"
    hand_in(tmp_path, {"ada.ipynb": answered("ada", add_up_leaves=huge)})
    row = grade(tmp_path, tmp_path / "out")["ada.ipynb"]
    assert (row["status"], lost(row)) == ("too much output", {"add_up_leaves"})


def test_restarts_are_limited_and_give_no_silent_zero(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "SUBMISSION_TIME_IN_CELLS", 1)
    deaths = "\n".join([ACCIDENTS["kernel died"]] * 50)
    hand_in(tmp_path, {"ada.ipynb": answered("ada", rounds_needed=f"check.summary()\n{deaths}")})
    row = grade(tmp_path, tmp_path / "out")["ada.ipynb"]
    assert (row["status"], row["score"]) == ("timed out; kernel died", "")
    assert (row["boost_with_cap"], row["add_up_leaves"]) == ("3", "")


def test_a_process_that_cannot_start_is_not_blamed_on_the_student(tmp_path, monkeypatch):
    hand_in(tmp_path, {"ada.ipynb": answered("ada")})
    with monkeypatch.context() as patch:
        patch.setattr(launcher, "COMMAND", [sys.executable, "--version"])
        assert exit_status(tmp_path, tmp_path / "out", "--unconfined") == 1
    row = read_grades(tmp_path / "out")["ada.ipynb"]
    assert (row["status"], row["score"]) == ("grader error", "")
    assert grade(tmp_path, tmp_path / "out", "--unconfined")["ada.ipynb"]["status"] == "graded"


def test_a_check_that_breaks_is_not_blamed_on_the_student(tmp_path, monkeypatch):
    monkeypatch.setattr(Pencil, "judge", lambda *_: 1 / 0)
    hand_in(tmp_path, {"ada.ipynb": answered("ada")})
    assert exit_status(tmp_path, tmp_path / "out") == 1
    row = read_grades(tmp_path / "out")["ada.ipynb"]
    assert (row["status"], row["score"], row["small_step"]) == ("grader error", "", "")
    assert lost(row) == {"small_step"}


def test_a_long_temporary_folder_does_no_harm(tmp_path, monkeypatch):
    (deep := tmp_path / ("x" * 120)).mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(deep))
    hand_in(tmp_path, {"in/ada.ipynb": answered("ada")})
    assert grade(tmp_path / "in", tmp_path / "out")["ada.ipynb"]["score"] == "9"


def pause_grader(grader, student):
    grader.suspend()
    time.sleep(3)
    grader.resume()


def pause_both(grader, student):
    student.suspend()
    grader.suspend()
    time.sleep(3)
    student.resume()
    grader.resume()


def crowd_out(grader, student):
    """Leave the student a sliver of one processor."""
    core = student.cpu_affinity()[:1]
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as rival:
        psutil.Process(rival.pid).cpu_affinity(core)
        os.sched_setscheduler(student.pid, os.SCHED_IDLE, os.sched_param(0))
        student.cpu_affinity(core)
        time.sleep(3)
        rival.kill()


def kill_student(grader, student):
    student.send_signal(signal.SIGKILL)  # as the system does when the computer is out of memory


@on_linux
@pytest.mark.parametrize(
    "trouble", mostly_weekly([[kill_student], [pause_grader], [pause_both], [crowd_out]], every=2)
)
def test_trouble_in_the_middle_of_a_check_is_not_the_students(tmp_path, trouble):
    slow_start = f"""
import os, time
{RIGHT["add_up_leaves"].replace("add_up_leaves", "total")}
def add_up_leaves(*arguments):
    if not os.path.exists("started"):
        open("started", "w").write(str(os.getpid()))
        until = time.process_time() + 1
        while time.process_time() < until:
            pass
    return total(*arguments)
"""
    hand_in(tmp_path, {"in/ada.ipynb": answered("ada", add_up_leaves=slow_start)})
    command = [sys.executable, "-m", "gbcourse", "grade", "in", "--out", "out", "--timeout", "2"]
    with subprocess.Popen(command, cwd=tmp_path, env=os.environ | {"TMPDIR": str(tmp_path)}) as run:
        pids = []
        while run.poll() is None and not any(pids):
            time.sleep(0.01)
            pids = [Path(p).read_text() for p in glob.glob(f"{tmp_path}/*/home/started")]
        trouble(psutil.Process(run.pid), psutil.Process(int(pids[0])))
    row = read_grades(tmp_path / "out")["ada.ipynb"]
    assert (row["status"], row["score"]) == ("graded", "9")
