import contextlib
from pathlib import Path
from unittest.mock import MagicMock

import pytest
from handed_in import TRUST
from platforms import Instructor, mark_without_running

from gbteach.gradebook import grade_class
from gbteach.grading import batch
from gbteach.grading.access import python_environment
from gbteach.grading.launcher import Launcher
from gbteach.grading.limits import Limits
from gbteach.hints import fault_localization


@pytest.fixture(scope="module", autouse=True)
def jupyter_data(tmp_path_factory):
    """Keep the tests' secret seed out of the real home folder.

    All files share it, so that each exercise's trials are drawn, and the fonts listed, only once.
    """
    folder = tmp_path_factory.getbasetemp() / "jupyter-data"
    folder.mkdir(exist_ok=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("JUPYTER_DATA_DIR", str(folder))
        yield folder


@pytest.fixture
def instructor(tmp_path, monkeypatch):
    """Everything is real but the running of notebooks, which other tests cover."""
    monkeypatch.setattr(batch, "run_submission", mark_without_running)
    monkeypatch.setattr(grade_class, "Launcher", lambda allowed, *_: MagicMock(allowed=allowed))
    monkeypatch.setattr(grade_class, "require_confinement", id)
    monkeypatch.setattr(grade_class, "python_environment", lambda private: None)
    monkeypatch.setattr("os.fsync", id)
    return Instructor(tmp_path)


@pytest.fixture(params=["short search", pytest.param("whole search", marks=pytest.mark.weekly)])
def search_for_edits(request, monkeypatch):
    """For a hint that needs no edit of the answer. Trying all the edits in vain takes seconds."""
    if request.param == "short search":
        monkeypatch.setattr(fault_localization, "BATCH_SIZE", 50)
        monkeypatch.setattr(fault_localization, "BATCHES", 1)


@pytest.fixture
def runs(monkeypatch):
    """The (file's stem, seed) of each notebook that is run."""
    calls, run = [], batch.run_submission

    def noted(submission, program, seed, launcher):
        calls.append((Path(submission.file).stem, seed))
        return run(submission, program, seed, launcher)

    monkeypatch.setattr(batch, "run_submission", noted)
    return calls


@pytest.fixture(scope="module")
def launcher(request):
    libraries = getattr(request.module, "LIBRARIES", [])
    allowed = Limits(confined=not TRUST)
    with contextlib.closing(Launcher(allowed, python_environment([]), libraries)) as launcher:
        yield launcher
