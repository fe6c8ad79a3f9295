"""The output folder: finished results to resume from, and reports that never bury an edit."""

import dataclasses
import hashlib
import itertools
import json
import os
import secrets
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from jupyter_core.paths import jupyter_data_dir

import gbcourse
from gbcourse.checks import Verdict
from gbcourse.grading.limits import Limits
from gbcourse.grading.results import GradingError, Outcome, Problem, Status, Submission

STATE_FOLDER = ".gbcourse-grading"
FORMAT = 1
GRADES = "grades.csv"


class Store:
    def __init__(self, out: Path, seed: int | None) -> None:
        """Open `out`. Without a `seed`, take the folder's last one, or else this computer's."""
        self._out = out
        self._folder = out / STATE_FOLDER
        state = _read_json(self._folder / "state.json")
        if state.get("format", FORMAT) > FORMAT:
            raise GradingError(f"{out} was written by a later gbcourse. Upgrade, or change --out.")
        self.seed: int = seed or state.get("seed") or _secret_seed()
        self._written: dict[str, str] = state.get("written", {})  # each report's digest
        self._save_state()

    def key(self, submission: Submission, allowed: Limits) -> str:
        """Name a result by everything that it depends on."""
        program = [(statement.cell, statement.code) for statement in submission.program]
        inputs = [submission.assignment, submission.student_id, program, self.seed, repr(allowed)]
        return _digest(json.dumps([*inputs, course_fingerprint()]).encode())

    def load(self, key: str) -> Outcome | None:
        stored = _read_json(self._folder / f"{key}.json")
        if not stored:
            return None
        return Outcome(
            {name: Verdict(**fields) for name, fields in stored["verdicts"].items()},
            [Problem(Status(p["status"]), p["detail"]) for p in stored["problems"]],
        )

    def save(self, key: str, outcome: Outcome) -> None:
        _write_json(self._folder / f"{key}.json", dataclasses.asdict(outcome))

    def publish(self, reports: dict[str, bytes]) -> list[Path]:
        """Write the reports, and return the earlier files that were kept under another name."""
        dropped = sorted(self._written.keys() - reports.keys())
        kept = []
        try:
            for name in [*reports, *dropped]:
                path = self._out / name
                old = _digest(path.read_bytes()) if path.exists() else None
                new = _digest(reports[name]) if name in reports else None
                if old != new:
                    # Marks of files that have left the input exist nowhere but in the old table.
                    if old and (old != self._written.get(name) or (name == GRADES and dropped)):
                        kept.append(_set_aside(path))
                    if new:
                        _write(path, reports[name])
                    else:
                        path.unlink(missing_ok=True)
                if new:
                    self._written[name] = new
                else:
                    del self._written[name]
        except PermissionError:
            raise GradingError(
                f"Cannot replace {path}. If it is open in another program, close it and run the "
                "same command again. The marks are saved, so that will be quick."
            ) from None
        finally:
            self._save_state()
        return kept

    def _save_state(self) -> None:
        state = {"format": FORMAT, "seed": self.seed, "written": self._written}
        _write_json(self._folder / "state.json", state)


@cache
def course_fingerprint() -> str:
    """Changes whenever a check, the grader or a library that marks depend on changes."""
    files = sorted(Path(gbcourse.__file__).parent.rglob("*.py"))
    libraries = [version(name) for name in ("numpy", "pandas", "scikit-learn", "scipy")]
    return _digest(repr([libraries, [_digest(file.read_bytes()) for file in files]]).encode())


def _secret_seed() -> int:
    """Students can read every line of this package, so the seed cannot be one of them."""
    path = Path(jupyter_data_dir(), "gbcourse", "grading-seed.json")
    if "seed" not in _read_json(path):
        _write_json(path, {"format": FORMAT, "seed": 2**31 + secrets.randbelow(2**31)})
        path.chmod(0o600)
    return _read_json(path)["seed"]


def _set_aside(path: Path) -> Path:
    names = (path.with_stem(f"{path.stem}-kept-{n}") for n in itertools.count(1))
    return path.rename(next(name for name in names if not name.exists()))


def _read_json(path: Path) -> dict[str, Any]:
    try:
        return json.loads(path.read_bytes())
    except (FileNotFoundError, ValueError):  # not there yet, or cut off by a power failure
        return {}


def _write_json(path: Path, content: dict[str, Any]) -> None:
    _write(path, json.dumps(content, indent=1).encode())


def _write(path: Path, content: bytes) -> None:
    """Write all of it or none, whenever the run is interrupted."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{os.getpid()}.draft")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
