"""The output folder: a record of every file ever graded. An edited report is never overwritten."""

import itertools
import json
import secrets
import shutil
import sys
from dataclasses import asdict, replace
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from jupyter_core.paths import jupyter_data_dir

import gbteach
from gbteach.course import Assignment, CourseError, assignments, current_course
from gbteach.grading.format_1 import is_same_work, read_format_1
from gbteach.grading.limits import Limits
from gbteach.grading.results import NotebookResult, Status, Submission, submission_from_json
from gbteach.releases import handout_version
from gbteach.writing import digest_of, make_private, replace_file

STATE_FOLDER = ".gbcourse-grading"
FORMAT = 3
BEFORE_UPGRADE = "before-upgrade"


class Store:
    def __init__(self, out: Path, seed: int | None) -> None:
        """Open `out`. Without a `seed`, take the folder's last one, or else this computer's."""
        self.out = out
        self._folder = out / STATE_FOLDER
        state = read_json(self._folder / "state.json")
        if state.get("format", FORMAT) > FORMAT:
            raise CourseError(f"{out} was written by a later gbcourse. Upgrade, or change --out.")
        make_private(out)
        self.seed: int = seed or state.get("seed") or _secret_seed()
        self.kept: list[Path] = []  # earlier reports that this run has put under another name
        self._written: dict[str, str] = state.get("written", {})  # each report's digest
        if state.get("format") == 1:
            self._upgrade()
        if (state.get("format"), state.get("seed")) != (FORMAT, self.seed):
            self._save_state()
        self._cut_off: set[str] = set()
        self._records: dict[str, list[Submission]] = {}
        for path in (self._folder / "files").glob("*.json"):
            if stored := read_json(path):
                self._records.setdefault(stored["file"], []).append(submission_from_json(stored))
            else:  # cut off by a power failure, so the reports may be all that is left of it
                self._cut_off |= {"grades.csv", f"feedback/{path.stem}.html"}
        self._run = 1 + max((submission.arrival for submission in self.submissions), default=0)

    @property
    def submissions(self) -> list[Submission]:
        records = itertools.chain.from_iterable(self._records.values())
        return sorted(records, key=lambda submission: (submission.file, submission.version))

    def settings(self, submission: Submission, allowed: Limits) -> str:
        """A digest of all that a mark depends on, besides the notebook's cells."""
        checks = course_fingerprint(), _own_fingerprint(assignments()[submission.assignment])
        return digest_of(ascii([self.seed, allowed, checks, submission.shown]).encode())

    def add_file(self, new: Submission) -> None:
        """Add a record for the file. If it has been graded before, it keeps that result."""
        for old in itertools.chain(*self._records.values()):
            if old.digest == new.digest:  # the same cells, perhaps with their outputs cleared
                new.shown.passed = sorted({*new.shown.passed, *old.shown.passed})
        same_name = self._records.setdefault(new.file, [])
        for old in same_name:
            if old.digest == new.digest or (not old.digest and is_same_work(old, new)):
                new.version, new.earlier_scores = old.version, old.earlier_scores
                new.outcome = old.outcome if old.outcome.marks else new.outcome
                new.first_scale, new.checks_version = old.first_scale, old.checks_version
                new.expected = new.expected or old.expected
                new.on_time |= old.on_time
                new.arrival, new.late = old.arrival, old.late if new.late is None else new.late
                same_name.remove(old)
                break
        else:
            new.version = 1 + max((old.version for old in same_name), default=0)
            new.arrival = self._run
        self.save(new)
        for old in same_name:
            old.is_latest = False
            self.save(old)
        same_name.append(new)

    def record(self, submission: Submission, outcome: NotebookResult) -> None:
        """Store a new result. An exercise that it leaves unmarked keeps its earlier points."""
        before, points = submission.outcome, submission.points
        broke = any(problem.status == Status.GRADER_ERROR for problem in outcome.problems)
        for name, mark in outcome.marks.items():
            if mark.verdict.mistake == Status.EARLIER_HANDOUT:
                continue  # its earlier points may have come from a check that was wrong
            if mark.points is None and name in points and (broke or points[name]):
                outcome.marks[name] = replace(before.marks[name], worth=mark.worth)
                outcome.student_id = outcome.student_id or before.student_id
        scale, submission.outcome = submission.scale, outcome
        submission.checks_version = handout_version(assignments()[submission.assignment])
        if scale != submission.scale:
            submission.first_scale = submission.first_scale or scale
        if any(points[name] not in (None, submission.points.get(name)) for name in points):
            submission.earlier_scores.append(sum(filter(None, points.values())))
            if (page := self.out / submission.page).exists():
                self.kept.append(_rename_as_kept(page))
        self.save(submission)

    def write_reports(self, reports: dict[str, bytes]) -> None:
        # The marking screen may have written reports since this run began.
        now = read_json(self._folder / "state.json").get("written", {})
        self._written = {name: now[name] for name in now if name not in self._cut_off}
        # An upload that is out of date would put back old marks.
        stale = [name for name in self._written if name.startswith("upload/")]
        try:
            for name, content in (dict.fromkeys(stale) | reports).items():
                path = self.out / name
                old = path.read_bytes() if path.exists() else None
                if old is not None and old != content and digest_of(old) != self._written.get(name):
                    self.kept.append(_rename_as_kept(path))  # the instructor has edited it
                if content is None:
                    path.unlink(missing_ok=True)
                    del self._written[name]
                else:
                    if content != old:
                        replace_file(path, content)
                    self._written[name] = digest_of(content)
        finally:
            self._save_state()

    def _upgrade(self) -> None:
        for name in self._written:
            if (self.out / name).exists():
                copy = self.out / BEFORE_UPGRADE / name
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(self.out / name, copy)
        self.kept.append(self.out / BEFORE_UPGRADE)
        results = map(read_json, self._folder.glob("*.json"))
        for submission in read_format_1(self.out, list(self._written), results):
            self.save(submission)

    def save(self, submission: Submission) -> None:
        path = self._folder / "files" / f"{Path(submission.page).stem}.json"
        write_json(path, asdict(submission) | {"repeats_id": False, "owner": ""})

    def _save_state(self) -> None:
        state = {"format": FORMAT, "seed": self.seed, "written": self._written}
        write_json(self._folder / "state.json", state)


@cache
def course_fingerprint() -> str:
    """Changes whenever a check, the grader, Python or a library that marks depend on changes."""
    course = current_course()
    folders = course.package, course.notebooks / "assignments", Path(gbteach.__file__).parent
    files = [file for folder in folders for file in folder.rglob("*.py")]
    files += course.notebooks.glob("homework/*.*")
    versions = [sys.version, *map(version, ("numpy", "pandas", "scikit-learn", "scipy"))]
    return digest_of(repr([versions, [digest_of(f.read_bytes()) for f in sorted(files)]]).encode())


@cache
def _own_fingerprint(assignment: Assignment) -> list[str]:
    files = [assignment.folder / file for file in ("checks.py", *assignment.data)]
    return [digest_of(file.read_bytes()) for file in [assignment.blank, *files]]


def data_folder() -> Path:
    return Path(jupyter_data_dir(), "gbcourse").absolute()


def _secret_seed() -> int:
    """The seed is drawn on this computer, because students can read the package's source."""
    path = data_folder() / "grading-seed.json"
    if "seed" not in read_json(path):
        write_json(path, {"format": 1, "seed": 2**31 + secrets.randbelow(2**31)})
    return read_json(path)["seed"]


def _rename_as_kept(path: Path) -> Path:
    names = (path.with_stem(f"{path.stem}-kept-{n}") for n in itertools.count(1))
    return path.rename(next(name for name in names if not name.exists()))


def read_json(path: Path) -> dict[str, Any]:
    try:
        return json.loads(path.read_bytes())
    except (FileNotFoundError, ValueError):  # not there yet, or cut off by a power failure
        return {}


def write_json(path: Path, content: dict[str, Any]) -> None:
    replace_file(path, json.dumps(content, indent=1).encode())
