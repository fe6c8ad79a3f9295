"""What a submission can do to its kernel, and what it cannot do to the instructor."""

import asyncio
import json
import sys
import time
from pathlib import Path

import psutil
import pytest
from handed_in import RIGHT, answered, as_bytes, grade, hand_in, lost, read_grades

from gbcourse.cli import main
from gbcourse.grading import limits, sandbox

# Each stands above a right answer, in the same cell.
ACCIDENTS = {
    "kernel died": "import os\nos._exit(1)",
    "out of memory": "hoard = []\nfor _ in range(100):\n    hoard.append(b'x' * 10**7)",
    "too much output": "while True:\n    print('again' * 100)",
    "too much disk": "for n in range(12):\n    open(f'{n}.bin', 'wb').write(bytes(10**7))",
}

WITNESS = """
import json, os, random, subprocess, sys
sleep = [sys.executable, "-c", "import time; time.sleep(120)"]
children = [subprocess.Popen(sleep).pid, subprocess.Popen(sleep, start_new_session=True).pid]
if sys.platform == "linux":  # a daemon: its parent has gone by the end of the statement
    daemon = f"Popen({sleep}, start_new_session=True, stdout=DEVNULL)"
    start = f"from subprocess import *; print({daemon}.pid)"
    children.append(int(subprocess.check_output([sys.executable, "-c", start])))
report = {
    "environment": dict(os.environ),
    "folder": os.getcwd(),
    "found": os.listdir(),
    "children": children + [os.getpid()],
    "chance": [random.random(), np.random.rand(), np.random.default_rng().random(), hash("a")],
}
open("left behind", "w").close()
with open(REPORT, "w") as file:
    json.dump(report, file)
"""


def has_ended(pid):
    """A kill takes effect soon, but not at once."""
    deadline = time.monotonic() + 30
    while time.monotonic() < deadline:
        try:
            if psutil.Process(pid).status() == psutil.STATUS_ZOMBIE:
                return True
        except psutil.NoSuchProcess:
            return True
        time.sleep(0.05)
    return False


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
        "function.ipynb": answered("b", rounds_needed=careless),
    }
    rows = grade(hand_in(tmp_path, files), tmp_path / "out", "--timeout", "5", "--jobs", "2")
    assert [(row["status"], lost(row)) for row in rows.values()] == [
        ("timed out", set()),
        ("timed out", {"rounds_needed"}),
    ]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no limit on one file's size")
def test_the_system_refuses_a_huge_file_or_array(tmp_path):
    big = tmp_path / "big.bin"
    writing = f"open({str(big)!r}, 'wb').write(bytes({2 * limits.WRITTEN_FILE_BYTES}))"
    hand_in(tmp_path, {"in/ada.ipynb": answered("ada", writing, "np.ones(2**55)")})
    row = grade(tmp_path / "in", tmp_path / "out")["ada.ipynb"]
    assert (row["status"], lost(row)) == ("out of memory; too much disk", set())
    assert big.stat().st_size == limits.WRITTEN_FILE_BYTES


def test_restarts_are_limited_and_give_no_silent_zero(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "SUBMISSION_TIME_IN_CELLS", 1)
    hand_in(tmp_path, {"ada.ipynb": answered("ada", *[ACCIDENTS["kernel died"]] * 50)})
    row = grade(tmp_path, tmp_path / "out")["ada.ipynb"]
    assert (row["status"], row["score"]) == ("timed out; kernel died", "")


def test_a_kernel_that_cannot_start_is_not_blamed_on_the_student(tmp_path, monkeypatch, capsys):
    hand_in(tmp_path, {"ada.ipynb": answered("ada")})
    with monkeypatch.context() as patch:
        patch.setattr(sandbox, "KERNEL_ARGUMENTS", ["--version"])
        assert main(["grade", str(tmp_path), "--out", str(tmp_path / "out")]) == 1
    assert "grader error" in capsys.readouterr().out
    assert grade(tmp_path, tmp_path / "out")["ada.ipynb"]["status"] == "graded"


def test_a_check_that_breaks_is_not_blamed_on_the_student(tmp_path):
    fault = "from gbcourse.checks import Pencil\nPencil.numbers = lambda *_: 1 / 0"
    hand_in(tmp_path, {"ada.ipynb": answered("ada", fault)})
    assert main(["grade", str(tmp_path), "--out", str(tmp_path / "out")]) == 1
    row = read_grades(tmp_path / "out")["ada.ipynb"]
    assert (row["status"], lost(row)) == ("grader error", {"small_step"})


def test_the_scratch_folder_stays_until_a_slowly_dying_process_has_gone(monkeypatch):
    found = []

    def is_alive(process):
        found.append(folder.exists())
        return len(found) < 3

    async def use_a_kernel():
        nonlocal folder
        async with sandbox.open_sandbox(limits.Limits()) as box:
            folder = box._scratch

    folder = None
    monkeypatch.setattr(sandbox, "_is_alive", is_alive)
    with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
        runner.run(use_a_kernel())
    assert found[:3] == [True, True, True]


@pytest.fixture(scope="module")
def witnesses(tmp_path_factory):
    """What two submissions saw from the inside."""
    folder = tmp_path_factory.mktemp("witness")
    reports = [folder / "a.json", folder / "b.json"]
    files = {f"{r.stem}.ipynb": answered(r.stem, f"REPORT = {str(r)!r}", WITNESS) for r in reports}
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LMS_TOKEN", "made-up secret")
        rows = grade(hand_in(folder / "in", files), folder / "out", "--jobs", "1")
    assert [row["status"] for row in rows.values()] == ["graded", "graded"]
    return [json.loads(report.read_bytes()) for report in reports], folder / "in", files


def test_the_instructors_environment_is_not_passed_on(witnesses):
    report = witnesses[0][0]
    assert "made-up secret" not in str(report["environment"])
    assert Path(report["environment"]["HOME"]).resolve() == Path(report["folder"]).resolve()


def test_each_submission_has_a_fresh_folder_that_is_then_removed(witnesses):
    first, second = witnesses[0]
    assert first["folder"] != second["folder"]
    assert "left behind" not in second["found"]
    if sys.platform != "win32":  # which may hold a killed process's folder a moment longer
        assert not Path(first["folder"]).exists()


def test_what_a_submission_starts_is_ended_with_it(witnesses):
    assert all(has_ended(pid) for report in witnesses[0] for pid in report["children"])


def test_unseeded_random_numbers_are_the_same_in_every_run(witnesses):
    first, second = witnesses[0]
    assert first["chance"] == second["chance"]


def test_submissions_are_not_modified(witnesses):
    _, folder, files = witnesses
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == {
        name: as_bytes(notebook) for name, notebook in files.items()
    }
