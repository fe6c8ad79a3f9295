"""A cache that is damaged or cannot be saved costs a compilation, and nothing else."""

import errno
import runpy

import numba
import pytest
from numba.core.caching import IndexDataCacheFile

SOURCE = """
from gbcourse._numerics.compiled import compiled

@compiled
def double(x):
    return 2 * x
"""


@pytest.fixture
def compiles(tmp_path, monkeypatch):
    """Call a compiled function as a new process would, and say whether it had to be compiled."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    (tmp_path / "doubling.py").write_text(SOURCE)

    def call(x=21):
        double = runpy.run_path(str(tmp_path / "doubling.py"), run_name=__name__)["double"]
        assert double(x) == 2 * x
        return bool(double.stats.cache_misses)

    return call


def zero_the_middle(data):
    return data[:400] + bytes(len(data[400:1400])) + data[1400:]


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[: len(data) // 2], lambda data: b"junk", zero_the_middle],
    ids=["empty", "truncated", "junk", "zeroed"],
)
def test_a_damaged_file_is_compiled_again_and_repaired(compiles, tmp_path, suffix, damage):
    assert compiles()
    (file,) = tmp_path.rglob(f"*.{suffix}")
    file.write_bytes(damage(file.read_bytes()))
    assert compiles()
    assert not compiles()


def fill_the_disk(*_):
    raise OSError(errno.ENOSPC, "No space left on device")


@pytest.mark.parametrize("step", ["_open_for_write", "_save_data"])
def test_a_full_disk_only_postpones_the_saving(compiles, tmp_path, monkeypatch, step):
    assert compiles(1.5)  # this code, for another type, stays behind under the same file name
    next(tmp_path.rglob("*.nbi")).write_bytes(b"")
    with monkeypatch.context() as patch:
        patch.setattr(IndexDataCacheFile, step, fill_the_disk)
        assert compiles()
    assert compiles()
    assert not compiles()
