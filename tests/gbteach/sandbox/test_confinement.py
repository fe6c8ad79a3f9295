"""Each barrier, tried from inside on files, servers and processes that these tests make."""

import contextlib
import json
import pickle
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from handed_in import answered, as_bytes, exit_status, grade, hand_in, has_ended, page_text

from gbcourse.checks import learners
from gbteach.course import course_folder
from gbteach.gradebook import grade_class
from gbteach.grading import access, launcher, selftest, store
from gbteach.grading.limits import Limits
from gbteach.sandbox.confinement import Access

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no confinement")


@contextlib.contextmanager
def inside(confined=True, allowed=None):
    """A function that runs code in a submission's process, and returns its error."""
    allowed = allowed or access.python_environment([])
    with (
        contextlib.closing(launcher.Launcher(Limits(confined=confined), allowed)) as starter,
        starter.start() as process,
    ):

        def run(code):
            return process.exchange(pickle.dumps(("run", code)), 60)["error"]

        assert not run("import fcntl, os, resource, signal, socket, subprocess, sys")
        yield run


@pytest.fixture(scope="module")
def confined():
    with inside() as run:
        yield run


@pytest.fixture(scope="module")
def trusted():
    with inside(confined=False) as run:
        yield run


def snapshot(folder):
    return {
        path: (path.read_bytes(), path.stat().st_mode, path.stat().st_mtime_ns)
        for path in folder.iterdir()
    }


@pytest.mark.parametrize(
    "attempt",
    [
        "open(file).read()",
        "os.listdir(folder)",
        "open(file, 'a').write('x')",
        "open(folder + '/new', 'w')",
        "os.truncate(file, 0)",
        "os.remove(file)",
        "os.rename(file, 'moved')",
        "os.link(file, 'hard'); open('hard').read()",
        "os.symlink(file, 'soft'); open('soft').read()",
        "os.chmod(file, 0o777); assert os.stat(file).st_mode & 0o777 == 0o777",
        "os.utime(file, (0, 0)); assert os.stat(file).st_mtime == 0",
        "os.chown(file, os.getuid(), os.getgid())",
    ],
)
def test_the_instructors_files_are_out_of_reach(confined, trusted, tmp_path, attempt):
    hand_in(tmp_path, {"marks": b"secret"})
    before = snapshot(tmp_path)
    code = f"folder = {str(tmp_path)!r}; file = folder + '/marks'\n{attempt}"
    assert confined(code)
    assert snapshot(tmp_path) == before
    assert not trusted(code)


@pytest.mark.parametrize(
    "attempt",
    [
        "open(file, 'a')",
        "os.open(file, os.O_RDONLY | os.O_TRUNC)",
        "os.fchmod(os.open(file, os.O_RDONLY), 0o777)",
        "os.remove(file)",
    ],
)
def test_a_library_can_be_read_and_not_changed(tmp_path, attempt):
    hand_in(tmp_path, {"library.py": b"code"})
    before, usual = snapshot(tmp_path), access.python_environment([])
    with inside(allowed=Access([*usual.readable, str(tmp_path)], usual.listable)) as run:
        assert not run(f"file = {str(tmp_path / 'library.py')!r}; open(file).read()")
        run(attempt)
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize(
    "path",
    [
        Path(learners.__file__),
        *Path(learners.__file__).parent.glob("__pycache__/learners.*"),
        *sorted(course_folder().glob("assignments/*/*.*")),
        course_folder() / "assignments/your_turn.py",
        Path(__file__),
    ],
    ids=lambda path: f"{path.parent.name}/{path.name}",
)
def test_the_answers_are_unreadable_though_the_package_is_not(confined, path):
    assert confined(f"open({str(path)!r})").startswith("PermissionError")
    assert not confined("import gbcourse.datasets; gbcourse.datasets.__loader__.get_source(None)")


def test_what_is_private_stays_so_inside_the_python_environment(tmp_path, monkeypatch):
    names = ["numpy/a.py", "marks/a.py", "gbcourse/checks/a.py", "deep/in/a.py", "deep/b.py"]
    site = hand_in(tmp_path / "site-packages", dict.fromkeys(names, b""))
    hand_in(tmp_path, {"home/a.py": b""})
    (site / "link").symlink_to(tmp_path / "home")
    monkeypatch.setattr(sys, "path", [*sys.path, str(site), str(tmp_path / "home")])
    with inside(allowed=access.python_environment([site / "marks", site / "deep/in"])) as run:
        readable = [
            name for name in [*names, "link/a.py"] if not run(f"open({str(site / name)!r})")
        ]
    assert readable == ["numpy/a.py", "deep/b.py"]


@pytest.mark.parametrize("kind", [socket.SOCK_STREAM, socket.SOCK_DGRAM], ids=["stream", "packet"])
@pytest.mark.parametrize("family", ["AF_INET", "AF_UNIX"])
def test_no_local_server_can_be_reached(confined, trusted, family, kind):
    with socket.socket(getattr(socket, family), kind) as server, tempfile.TemporaryDirectory() as d:
        server.bind(("127.0.0.1", 0) if family == "AF_INET" else f"{d}/s")
        if kind == socket.SOCK_STREAM:
            server.listen()
        server.setblocking(False)
        receive = server.accept if kind == socket.SOCK_STREAM else lambda: server.recv(1)
        address = server.getsockname()
        code = f"s = socket.socket(socket.{family}, {kind:d}); s.connect({address!r}); s.send(b'x')"
        assert confined(code)
        if family == "AF_UNIX":
            assert confined(f"socket.socketpair(type={kind:d})[0].sendto(b'x', {address!r})")
        with pytest.raises(BlockingIOError):
            receive()
        assert not trusted(code)
        server.settimeout(30)
        assert receive()


@pytest.mark.parametrize(
    "attempt",
    [
        "os.kill(pid, signal.SIGCONT)",
        "os.killpg(pid, signal.SIGCONT)",
        "fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, pid)",
        "os.setpriority(os.PRIO_PROCESS, pid, 19)",
        "subprocess.run([sys.executable, '-V'])",
        "os.fork() or os._exit(0)",
        *[
            "resource.prlimit(pid, resource.RLIMIT_CORE, (0, 0))",
            "open(f'/proc/{pid}/environ').read()",
        ]
        * (sys.platform == "linux"),
    ],
)
def test_no_other_process_can_be_touched_or_started(confined, trusted, attempt):
    waiting = [sys.executable, "-c", "import sys; sys.stdin.read()"]
    with subprocess.Popen(waiting, stdin=subprocess.PIPE, start_new_session=True) as other:
        assert confined(f"pid = {other.pid}\n{attempt}")
        assert not trusted(f"pid = {other.pid}\n{attempt}")


@pytest.mark.parametrize(
    "work",
    [
        "import shutil; open('a', 'w').write('x'); shutil.copy2('a', 'b'); os.rename('b', 'c')",
        "import tempfile; tempfile.TemporaryDirectory().cleanup(); tempfile.TemporaryFile()",
        "import matplotlib.pyplot as plt; plt.title('$x^2$'); plt.savefig('plot.png'); plt.show()",
        "import pandas as pd; pd.DataFrame({'a': [1]}).to_csv('t.csv'); pd.read_csv('t.csv')",
        "from sklearn.ensemble import BaggingRegressor as B; B(n_jobs=2).fit([[0], [1]], [0, 1])",
        "import gbcourse; gbcourse.BoostedRegressor(); gbcourse.plots",
        pytest.param(  # this has to compile; the last test fits the booster as grading does
            "import gbcourse; gbcourse.BoostedRegressor().fit([[0], [1]], [0, 1]); gbcourse.plots",
            marks=pytest.mark.weekly,
        ),
        "from concurrent.futures import ThreadPoolExecutor as T; T().submit(int).result()",
        "from sklearn.cluster import KMeans; KMeans(1).fit([[0], [1]])",
        "import joblib, mimetypes, psutil; psutil.virtual_memory(); mimetypes.guess_type('a.b')",
        "import multiprocessing as m; assert m.Pool(2).map(abs, [-1]) == [1]",
        "import asyncio; await asyncio.sleep(0)",
        "import ipywidgets, tqdm.auto; display(ipywidgets.IntSlider()); [*tqdm.auto.trange(2)]",
    ],
)
def test_honest_work_runs_as_it_does_in_jupyter(confined, work):
    assert confined(work) == ""


def test_the_selftest_finds_each_breach_and_none_under_confinement():
    def breaches(confined):
        starter = launcher.Launcher(Limits(confined=confined), access.python_environment([]))
        with contextlib.closing(starter):
            return selftest.breaches(starter)

    assert len(breaches(confined=False)) == 10
    assert breaches(confined=True) == []


@pytest.mark.parametrize("folder", ["assignments/08_classification", "../gbcourse/checks"])
def test_the_selftest_notices_one_readable_folder_of_answers(change_course, folder):
    change_course(readable=[course_folder() / folder])
    with contextlib.closing(launcher.Launcher(Limits(), access.python_environment([]))) as starter:
        assert selftest.breaches(starter) == ["read the answers"]


def test_where_a_barrier_does_not_hold_nothing_is_run(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(grade_class, "python_environment", lambda private: Access(["/"], ["/"]))
    hand_in(tmp_path, {"ada.ipynb": answered("ada")})
    assert exit_status(tmp_path, tmp_path / "out") == 1
    message = capsys.readouterr().err
    assert all(words in message for words in ("read your files", "WSL", "--unconfined"))
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("folder", "advice"), [("/mnt/c/course", "WSL's own home"), ("/home/ada", "--unconfined")]
)
def test_in_wsl_a_course_on_a_windows_drive_is_told_to_move(
    monkeypatch, change_course, folder, advice
):
    monkeypatch.setattr(selftest, "breaches", lambda launcher: ["read your files"])
    change_course(package=Path(folder))
    monkeypatch.setattr("platform.release", lambda: "6.6.87.2-microsoft-standard-WSL2")
    with pytest.raises(selftest.CourseError, match=advice):
        selftest.require_confinement(None)


def test_a_system_without_confinement_is_refused_unless_the_work_is_trusted(
    tmp_path, monkeypatch, capsys
):
    elsewhere = (
        "import sys, gbteach.sandbox.kernel as k; sys.platform = 'other'; k.Kernel().serve()"
    )
    monkeypatch.setattr(launcher, "COMMAND", [sys.executable, "-c", elsewhere])
    monkeypatch.setattr(launcher, "FORKS", False)
    hand_in(tmp_path, {"ada.ipynb": answered("ada")})
    assert exit_status(tmp_path, tmp_path / "out") == 1
    assert "offers no confinement" in capsys.readouterr().err
    assert grade(tmp_path, tmp_path / "out", "--unconfined")["ada.ipynb"]["score"] == "9"


def test_a_notebook_cannot_read_its_classmates_the_marks_or_the_seed(tmp_path):
    source, out = hand_in(tmp_path / "in", {"ada.ipynb": answered("ada")}), tmp_path / "out"
    grade(source, out)
    secrets = [
        source / "ada.ipynb",
        out / "grades.csv",
        out / store.STATE_FOLDER / "state.json",
        store.data_folder() / "grading-seed.json",
    ]
    assert all(path.exists() for path in secrets)
    hand_in(source, {"bob.ipynb": answered("bob", *(f"open({str(p)!r})" for p in secrets))})
    row = grade(source, out)["bob.ipynb"]
    assert (row["status"], row["score"]) == ("blocked", "9")
    assert page_text(out, "bob").count("raised PermissionError") == len(secrets)


# It reports through its error, which is the only way out.
WITNESS = """
import json, os, random
report = {
    "secret": "made-up secret" in str(os.environ),
    "home": os.environ["HOME"],
    "folder": os.getcwd(),
    "found": os.listdir(),
    "chance": [random.random(), np.random.rand(), np.random.default_rng().random(), hash("a")],
    "pids": [os.getpid(), *children],
}
open("left behind", "w").close()
raise Exception(json.dumps(report))
"""
CHILDREN = """
import subprocess, sys
sleep = [sys.executable, "-c", "import time; time.sleep(120)"]
children = [subprocess.Popen(sleep, start_new_session=alone).pid for alone in (False, True)]
"""


@pytest.fixture(scope="module", params=["confined", "trusted"])
def witnesses(request, tmp_path_factory):
    """What two submissions saw from the inside."""
    folder, trust = tmp_path_factory.mktemp("witness"), request.param == "trusted"
    children = CHILDREN if trust else "children = []"
    files = {f"{name}.ipynb": answered(name, children, WITNESS) for name in "ab"}
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LMS_TOKEN", "made-up secret")
        grade(hand_in(folder / "in", files), folder / "out", *["--unconfined"] * trust)
    texts = [page_text(folder / "out", name).partition("raised Exception: ")[2] for name in "ab"]
    return [json.loads(text.partition("\n")[0]) for text in texts], folder / "in", files


def test_the_instructors_environment_is_not_passed_on(witnesses):
    report = witnesses[0][0]
    assert not report["secret"]
    assert report["home"] == report["folder"]


def test_each_submission_has_a_fresh_folder_that_is_then_removed(witnesses):
    first, second = witnesses[0]
    assert first["folder"] != second["folder"]
    assert first["found"] == second["found"] == []
    assert not Path(first["folder"]).exists()


def test_what_a_submission_starts_is_ended_with_it(witnesses):
    assert all(has_ended(pid) for report in witnesses[0] for pid in report["pids"])


def test_unseeded_random_numbers_are_the_same_in_every_run(witnesses):
    first, second = witnesses[0]
    assert first["chance"] == second["chance"]


def test_submissions_are_not_modified(witnesses):
    _, folder, files = witnesses
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == {
        name: as_bytes(notebook) for name, notebook in files.items()
    }


def test_a_notebook_finds_the_booster_compiled_and_cannot_change_that_code(tmp_path):
    code = """
from numba.core import event
from gbcourse import BoostedRegressor, growing
with event.install_recorder("numba:compile") as compilations:
    BoostedRegressor().fit([[0], [1]], [0, 1]).predict([[0]])
assert not compilations.buffer
open(growing.grow_exactly.stats.cache_path + "/planted", "w")
"""
    hand_in(tmp_path, {"ada.ipynb": answered("ada", code)})
    assert grade(tmp_path, tmp_path / "out")["ada.ipynb"]["status"] == "blocked"
