"""The output folder: a record of every file ever graded into it, and reports that bury nothing."""

import hashlib
import itertools
import json
import re
import secrets
import shutil
import stat
import sys
from dataclasses import asdict, dataclass, field
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from jupyter_core.paths import jupyter_data_dir

import gbcourse
from gbcourse.checks import Verdict
from gbcourse.course.files import course_folder
from gbcourse.course.writing import write_whole
from gbcourse.grading.format_1 import is_same_work, read_format_1
from gbcourse.grading.limits import Limits
from gbcourse.grading.results import (
    Assessment,
    GradingError,
    Mark,
    Problem,
    Shown,
    Status,
    Submission,
)

STATE_FOLDER = ".gbcourse-grading"
FORMAT = 3
BEFORE_UPGRADE = "before-upgrade"


@dataclass
class Platform:
    """What the folder remembers of the class's learning platform."""

    sheets: dict[str, dict[str, Any]] = field(default_factory=dict)  # by homework
    columns: dict[str, str] = field(default_factory=dict)  # Canvas's, by homework
    homework: str = ""  # the one that was graded last
    # By homework and student, what has been put in upload/. The marks may be replaced there.
    marks_seen: dict[str, list[float | None]] = field(default_factory=dict)
    comments_sent: dict[str, list[str]] = field(default_factory=dict)
    feedback_sent: dict[str, str] = field(default_factory=dict)  # as digests
    newer_than_sheet: list[str] = field(default_factory=list)
    replaced_sheets: list[str] = field(default_factory=list)  # as digests
    # By homework, the group of each student whose group has been marked.
    groups: dict[str, dict[str, str]] = field(default_factory=dict)
    # By homework, the points of the marking guide. The next run may not have the solutions.
    guides: dict[str, list[tuple[int, str]]] = field(default_factory=dict)


class Store:
    def __init__(self, out: Path, seed: int | None) -> None:
        """Open `out`. Without a `seed`, take the folder's last one, or else this computer's."""
        self.out = out
        self._folder = out / STATE_FOLDER
        state = _read_json(self._folder / "state.json")
        if state.get("format", FORMAT) > FORMAT:
            raise GradingError(f"{out} was written by a later gbcourse. Upgrade, or change --out.")
        make_private(out)
        self.seed: int = seed or state.get("seed") or _secret_seed()
        self.kept: list[Path] = []  # earlier reports that this run has put under another name
        self._written: dict[str, str] = state.get("written", {})  # each report's digest
        self.platform = Platform(**_read_json(self._folder / "platform.json"))
        if state.get("format") == 1:
            self._upgrade()
        if (state.get("format"), state.get("seed")) != (FORMAT, self.seed):
            self._save_state()
        self._cut_off: set[str] = set()
        self._records: dict[str, list[Submission]] = {}
        for path in (self._folder / "files").glob("*.json"):
            if stored := _read_json(path):
                self._records.setdefault(stored["file"], []).append(_from_json(stored))
            else:  # cut off by a power failure, so the reports may be all that is left of it
                self._cut_off |= {"grades.csv", f"feedback/{path.stem}.html"}
        self._run = 1 + max((submission.arrival for submission in self.submissions), default=0)

    @property
    def submissions(self) -> list[Submission]:
        records = itertools.chain.from_iterable(self._records.values())
        return sorted(records, key=lambda submission: (submission.file, submission.version))

    def settings(self, submission: Submission, allowed: Limits) -> str:
        """A digest of all that a mark depends on, besides the notebook's cells."""
        return digest_of(
            ascii([self.seed, allowed, course_fingerprint(), submission.shown]).encode()
        )

    def admit(self, new: Submission) -> None:
        """Give a file its earlier marks if it has been here before, or else a record of its own."""
        for old in itertools.chain(*self._records.values()):
            if old.digest == new.digest:  # the same cells, perhaps with their outputs cleared
                new.shown.passed = sorted({*new.shown.passed, *old.shown.passed})
        namesakes = self._records.setdefault(new.file, [])
        for old in namesakes:
            if old.digest == new.digest or (not old.digest and is_same_work(old, new)):
                new.version, new.earlier_scores = old.version, old.earlier_scores
                new.outcome = old.outcome if old.outcome.marks else new.outcome
                new.expected = new.expected or old.expected
                new.on_time |= old.on_time
                new.arrival, new.late = old.arrival, old.late if new.late is None else new.late
                namesakes.remove(old)
                break
        else:
            new.version = 1 + max((old.version for old in namesakes), default=0)
            new.arrival = self._run
        self._save(new)
        for old in namesakes:
            old.is_latest = False
            self._save(old)
        namesakes.append(new)

    def record(self, submission: Submission, outcome: Assessment) -> None:
        """Take a new outcome. Points stand where it has no mark, and any change is noted."""
        before, points = submission.outcome, submission.points
        broke = any(problem.status == Status.GRADER_ERROR for problem in outcome.problems)
        for name, mark in outcome.marks.items():
            if mark.points is None and name in points and (broke or points[name]):
                outcome.marks[name] = before.marks[name]
                outcome.student_id = outcome.student_id or before.student_id
        submission.outcome = outcome
        if any(points[name] not in (None, submission.points.get(name)) for name in points):
            submission.earlier_scores.append(sum(filter(None, points.values())))
            if (page := self.out / submission.page).exists():
                self.kept.append(_set_aside(page))
        self._save(submission)

    def publish(self, reports: dict[str, bytes]) -> None:
        # The marking screen may have written reports since this run began.
        now = _read_json(self._folder / "state.json").get("written", {})
        self._written = {name: now[name] for name in now if name not in self._cut_off}
        # An upload that is out of date would put back old marks.
        stale = [name for name in self._written if name.startswith("upload/")]
        try:
            for name, content in (dict.fromkeys(stale) | reports).items():
                path = self.out / name
                old = digest_of(path.read_bytes()) if path.exists() else None
                new = None if content is None else digest_of(content)
                if old != new:
                    if old and old != self._written.get(name):  # the instructor has edited it
                        self.kept.append(_set_aside(path))
                    if content is None:
                        path.unlink(missing_ok=True)
                    else:
                        replace_file(path, content)
                if new:
                    self._written[name] = new
                else:
                    del self._written[name]
        finally:
            self._save_state()
            self.save_platform()

    def _upgrade(self) -> None:
        for name in self._written:
            if (self.out / name).exists():
                copy = self.out / BEFORE_UPGRADE / name
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(self.out / name, copy)
        self.kept.append(self.out / BEFORE_UPGRADE)
        results = map(_read_json, self._folder.glob("*.json"))
        for submission in read_format_1(self.out, list(self._written), results):
            self._save(submission)

    def _save(self, submission: Submission) -> None:
        path = self._folder / "files" / f"{Path(submission.page).stem}.json"
        _write_json(path, asdict(submission) | {"repeats_id": False, "owner": ""})

    def save_platform(self) -> None:
        _write_json(self._folder / "platform.json", asdict(self.platform))

    def _save_state(self) -> None:
        state = {"format": FORMAT, "seed": self.seed, "written": self._written}
        _write_json(self._folder / "state.json", state)


@cache
def course_fingerprint() -> str:
    """Changes whenever a check, the grader, Python or a library that marks depend on changes."""
    files = [*Path(gbcourse.__file__).parent.rglob("*.py"), *course_folder().glob("homework/*.*")]
    versions = [sys.version, *map(version, ("numpy", "pandas", "scikit-learn", "scipy"))]
    return digest_of(repr([versions, [digest_of(f.read_bytes()) for f in sorted(files)]]).encode())


def make_private(folder: Path) -> None:
    """Create `folder` if need be, and shut out the computer's other users."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if (mode := folder.stat().st_mode) & stat.S_ISVTX:  # as /tmp has
        raise GradingError(f"{folder} is shared by all users. Give --out a folder of its own.")
    if mode & 0o077:
        try:
            folder.chmod(0o700)
        except PermissionError:
            message = f"Other users can read {folder}. Give --out a folder that you own."
            raise GradingError(message) from None


def data_folder() -> Path:
    return Path(jupyter_data_dir(), "gbcourse").absolute()


def _secret_seed() -> int:
    """Students can read every line of this package, so the seed cannot be one of them."""
    path = data_folder() / "grading-seed.json"
    if "seed" not in _read_json(path):
        _write_json(path, {"format": 1, "seed": 2**31 + secrets.randbelow(2**31)})
    return _read_json(path)["seed"]


def _from_json(stored: dict[str, Any]) -> Submission:
    outcome = stored["outcome"]
    # Format 2 ended some hints with advice to the instructor, which students must not be sent.
    for text, name in [
        *((mark["verdict"], "hint") for mark in outcome["marks"].values()),
        *((problem, "detail") for problem in outcome["problems"]),
    ]:
        text[name] = re.sub(r"\sInstructor: (mark it|run the|if it is) .*", "", text[name])
    outcome["marks"] = {
        name: Mark(Verdict(**mark["verdict"]), mark["worth"])
        for name, mark in outcome["marks"].items()
    }
    outcome["problems"] = [Problem(Status(p["status"]), p["detail"]) for p in outcome["problems"]]
    stored["outcome"], stored["shown"] = Assessment(**outcome), Shown(**stored["shown"])
    stored["code_cells"] = {int(n): source for n, source in stored["code_cells"].items()}
    return Submission(**stored)


def _set_aside(path: Path) -> Path:
    names = (path.with_stem(f"{path.stem}-kept-{n}") for n in itertools.count(1))
    return path.rename(next(name for name in names if not name.exists()))


def _read_json(path: Path) -> dict[str, Any]:
    try:
        return json.loads(path.read_bytes())
    except (FileNotFoundError, ValueError):  # not there yet, or cut off by a power failure
        return {}


def _write_json(path: Path, content: dict[str, Any]) -> None:
    replace_file(path, json.dumps(content, indent=1).encode())


def replace_file(path: Path, content: bytes) -> None:
    try:
        write_whole(path, content, mode=0o600)
    except PermissionError:
        raise GradingError(
            f"Cannot replace {path}. If it is open in another program, close it and try again. "
            "The marks so far are saved."
        ) from None


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
