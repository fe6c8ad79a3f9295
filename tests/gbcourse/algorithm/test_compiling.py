"""The compiler is felt once, only by what fits, and can be switched off."""

import ast
import graphlib
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from numpy.testing import assert_allclose

import gbcourse
from gbcourse._numerics.compiled import SOURCE_FILES

PACKAGE = Path(gbcourse.__file__).parent

EVERY_PATH = """
import json, numpy as np, pandas as pd
from gbcourse import BoostedClassifier, BoostedRanker, BoostedRegressor, RegressionTree
rng = np.random.default_rng(0)
X, y = rng.integers(0, 9, (60, 3)) * 1.0, rng.integers(0, 3, 60)
X[::7, 1] = np.nan
few = {"n_estimators": 3, "random_state": 0}
frozen = np.asfortranarray(X)
frozen.flags.writeable = False
results = [
    RegressionTree(max_features=2, random_state=0).fit(X, y, y + 1).predict(frozen),
    RegressionTree(max_depth=np.int32(2)).fit(X[:, :1].astype("f"), y).predict(X[:1, :1]),
    BoostedRegressor(loss="huber", subsample=0.7, **few).fit(frozen, y).predict(X[::2]),
    BoostedRegressor(newton=True, l2_regularization=1, max_bins=4, **few).fit(X, y).predict(X),
    BoostedClassifier(n_iter_no_change=2, **few).fit(pd.DataFrame(X), y).predict_proba(X),
    *BoostedClassifier(newton=True, max_bins=300, **few).fit(X, y).staged_predict_proba(X[:1]),
    BoostedRanker(**few).fit(X, y, qid=np.arange(60) % 4).predict(X),
]
results = np.concatenate([result.ravel() for result in results]).tolist()
"""


def python(code, **environment):
    command = [sys.executable, "-c", code]
    return subprocess.check_output(command, env=os.environ | environment, text=True)


def test_the_same_source_runs_as_plain_python_under_a_debuggers_eye():
    trace = "import sys; seen = set(); sys.setprofile(lambda f, *_: seen.add(f.f_code.co_name))"
    code = (
        f"import gbcourse.estimators; {trace}\n{EVERY_PATH}\nprint(json.dumps([results, [*seen]]))"
    )
    plain, seen = json.loads(python(code, NUMBA_DISABLE_JIT="1"))
    exec(EVERY_PATH, fast := {})
    assert_allclose(plain, fast["results"], rtol=1e-12, atol=1e-12)
    assert {"grow", "split_gain", "add_rows", "find_leaves", "_lambdas"} <= set(seen)


def test_after_compiling_once_no_later_process_compiles_anything():
    prepare = "from gbcourse._numerics.warm_up import compile_booster; compile_booster()"
    python(prepare)
    watch = "from numba.core.event import *; register('numba:compile', r := RecordingListener())"
    assert python(f"{watch}\n{EVERY_PATH}\nprint(len(r.buffer))") == "0\n"


def test_an_edit_to_a_helper_in_a_subfolder_reaches_its_compiled_callers(tmp_path):
    copy = tmp_path / "gbcourse"
    shutil.copytree(PACKAGE, copy, ignore=shutil.ignore_patterns("__pycache__", "data"))
    header = "from gbcourse._numerics.compiled import compiled\n"
    caller = "from gbcourse._numerics.helper import helper\n@compiled\ndef call(): return helper()"
    (copy / "caller.py").write_text(header + caller)
    for answer in 1, 22:
        helper = f"@compiled\ndef helper(): return {answer}"
        (copy / "_numerics" / "helper.py").write_text(header + helper)
        code = "from gbcourse.caller import call; print(call())"
        assert python(code, PYTHONPATH=str(tmp_path), PYTHONSAFEPATH="1") == f"{answer}\n"


def test_every_file_with_compiled_code_is_hashed():
    with_code = {file for file in PACKAGE.rglob("*.py") if b"\n@compiled" in file.read_bytes()}
    assert with_code and with_code <= set(SOURCE_FILES)


@pytest.mark.parametrize("command", ["--help", "grade --help", "release --help"])
def test_what_fits_nothing_does_not_import_numba(command):
    code = f"""
import contextlib, sys, gbcourse.cli, gbcourse.datasets, gbcourse.losses
import gbteach.gradebook.grade_class
with contextlib.suppress(SystemExit):
    gbcourse.cli.main({command.split()})
print("numba" in sys.modules)"""
    assert python(code).endswith("False\n")


def test_the_algorithm_and_the_estimators_have_no_import_cycle():
    folders = PACKAGE, PACKAGE / "_numerics", PACKAGE / "estimators"
    files = [file for folder in folders for file in folder.glob("[a-z]*.py")]
    imports = {
        ".".join(file.relative_to(PACKAGE.parent).with_suffix("").parts): {
            name
            for node in ast.walk(ast.parse(file.read_bytes()))
            if isinstance(node, ast.ImportFrom)
            for name in [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
        }
        for file in files
    }
    order = list(graphlib.TopologicalSorter(imports).static_order())
    assert order.index("gbcourse.tree") < order.index("gbcourse.boosting")


AWKWARD_FITS = """
import numpy as np
from gbcourse import BoostedClassifier
for seed in range(300):
    rng = np.random.default_rng(seed)
    n, pick = rng.integers(4, 60), lambda *options: options[rng.integers(len(options))]
    X, y = rng.normal(size=(n, 3)).round(pick(0, 3)), np.arange(n) % pick(2, 3)
    X[rng.random(X.shape) < pick(0, 0.3)] = np.nan
    model = BoostedClassifier(
        n_estimators=25, learning_rate=1, max_depth=pick(1, 6, None), newton=pick(True, False),
        max_bins=pick(None, 2, 255), max_features=pick(None, 1), min_samples_leaf=pick(1, 3, 99),
        subsample=pick(1.0, 0.5), random_state=0,
    ).fit(X, y, pick(None, 10 ** rng.uniform(-12, 0, n)))
    assert np.isfinite(model.decision_function(X)).all()
    assert all(tree.weight[tree.left == 0].all() for tree in model.estimators_.ravel())
print(seed)
"""


@pytest.mark.weekly
def test_no_awkward_fit_reads_outside_an_array(tmp_path):
    assert python(AWKWARD_FITS, NUMBA_BOUNDSCHECK="1", NUMBA_CACHE_DIR=str(tmp_path)) == "299\n"
