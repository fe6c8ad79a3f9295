"""Ctrl-C raises KeyboardInterrupt, wherever it lands."""

import ctypes
import signal
import time

import numpy as np
import pytest
from numba.core import event
from sklearn.model_selection import GridSearchCV
from tables import regression_table

from gbcourse import BoostedRanker, BoostedRegressor, RegressionTree
from gbcourse._numerics.compiled import compiled
from gbcourse.ranking import ndcg

X, y = regression_table(20_000)
GRADES, QID = (y > 1) * 1.0, np.arange(len(y)) // 40


@pytest.fixture
def interrupt_soon():
    """Start a timer whose signal is handled as Ctrl-C is. It arrives even during compiled code."""
    if not hasattr(signal, "setitimer"):
        pytest.skip("Windows has no timer signals")
    before = signal.signal(signal.SIGALRM, signal.default_int_handler)
    yield lambda seconds: signal.setitimer(signal.ITIMER_REAL, seconds)
    signal.setitimer(signal.ITIMER_REAL, 0)
    signal.signal(signal.SIGALRM, before)


def repeat(work):
    deadline = time.monotonic() + 30
    while time.monotonic() < deadline:
        work()


@pytest.mark.parametrize("task", ["exact", "binned", "ranker", "tree", "booster", "ndcg", "search"])
def test_a_signal_during_compiled_code_raises_keyboard_interrupt(task, interrupt_soon):
    model, tree = BoostedRegressor(n_estimators=5).fit(X, y), RegressionTree().fit(X, y)
    work = {
        "exact": lambda: model.fit(X, y),
        "binned": lambda: model.set_params(max_bins=255, max_depth=6).fit(X, y),
        "ranker": lambda: BoostedRanker(n_estimators=2).fit(X, GRADES, qid=QID),
        "tree": lambda: tree.predict(X),
        "booster": lambda: model.predict(X),
        "ndcg": lambda: ndcg(GRADES, y, QID),
        "search": lambda: GridSearchCV(model, {"max_depth": [6]}, cv=2).fit(X, y),
    }[task]
    work()  # so that everything is compiled
    for seconds in np.linspace(0.01, 0.04, 6):
        with pytest.raises(KeyboardInterrupt):
            interrupt_soon(seconds)
            repeat(work)


def test_ctrl_c_in_a_callback_of_the_compiler_is_not_lost():
    class PressCtrlC(event.RecordingListener):
        def on_start(self, _):  # as LLVM's callbacks do, this one drops any exception
            ctypes.CFUNCTYPE(None)(lambda: signal.raise_signal(signal.SIGINT))()

    double = compiled(eval("lambda x: 2 * x"))  # it has no file, so it is never cached
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with (
            event.install_listener("numba:compile", PressCtrlC()),
            pytest.raises(KeyboardInterrupt),
        ):
            double(1)
        assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    finally:
        signal.signal(signal.SIGINT, before)
    assert double(4) == 8
