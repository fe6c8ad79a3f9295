"""A student's copies of the notebooks: keeping them up to date, and restoring one.

No file is overwritten or deleted. A file that is replaced is moved to an archive.
"""

import os
import shutil
from enum import Enum
from pathlib import Path

from gbteach.copies.history import History
from gbteach.copies.versions import ABSENT, DAMAGED, Version, version_of
from gbteach.course import CourseError
from gbteach.files import lessons, student_notebooks, unnumbered
from gbteach.writing import unused_name, write_atomically

RECORD = Path(".gbcourse/history.json")
REPLACED = Path(".gbcourse/replaced")


class Action(Enum):
    """What became of a notebook. The value is its heading in the report."""

    COPIED = "Notebooks copied"
    CURRENT = "Already there"
    UPDATED = "Updated, as you had not changed their text or code"
    BESIDE = "The course has a new version of these. Yours is untouched, with the new one beside it"
    REMOVED = "Put away, as they were renumbered or dropped, and you had not changed them"
    LEFT = "These were renumbered or dropped. You changed them, so yours are untouched"
    DAMAGED = "These cannot be opened as notebooks. The command `restore` gives a fresh copy"
    FAILED = "These could not be brought up to date. The next start will try again"


def students_folder(given: Path | None) -> Path:
    """Return `given`, or else `my-course` here, or else the copy that the student is inside."""
    here = Path.cwd()
    # JupyterLab's terminal opens inside the student's folder.
    found = filter(is_copy, [here / "my-course", here, *here.parents])
    return (given or next(found, here / "my-course")).expanduser().resolve()


def is_copy(folder: Path) -> bool:
    """A copy may have no record: it can be older than the records, or have lost hidden files."""
    has_course = bool(lessons(folder) and lessons(folder / "homework"))
    return (folder / RECORD).exists() or (has_course and not (folder / "assignments").exists())


class Copies:
    """The copies in `folder` of the notebooks in `course`. A name is a path inside either."""

    def __init__(self, course: Path, folder: Path) -> None:
        if not lessons(course):
            raise CourseError(f"there are no lessons in {course}; install gbcourse again")
        if folder.exists() and not folder.is_dir():
            raise CourseError(f"{folder} is a file; give the name of a folder")
        self.course, self.folder = course, folder
        self.names = [path.relative_to(course).as_posix() for path in student_notebooks(course)]
        self._history = History(folder / RECORD, course)

    def update(self) -> list[tuple[Action, str]]:
        """Bring every copy up to date, and return each action with its line for the report."""
        self.folder.mkdir(parents=True, exist_ok=True)
        withdrawn = sorted(self._history.names() - set(self.names))
        report = []
        for name in [*self.names, *withdrawn]:
            try:
                result = self._handle_dropped(name) if name in withdrawn else self._update(name)
                if result:
                    report.append(result)
            except OSError as error:  # one locked file must not keep a student from the rest
                report.append((Action.FAILED, f"{name}: {error}"))
        return report

    def restore(self, name: str) -> Path | None:
        """Put the course's notebook back, and return where the student's went, if it differed."""
        copy, original = self.folder / name, self._original(name)
        kept = None
        if not (copy.is_file() and copy.read_bytes() == original):
            if os.path.lexists(copy):
                kept = copy.rename(unused_name(copy, "mine"))
            write_atomically(copy, original)
        version = version_of(self.course / name)
        self._archive(self._unchanged_beside(name, version))
        self._history.add(name, version)
        return kept

    def _update(self, name: str) -> tuple[Action, str]:
        copy, version = self.folder / name, version_of(self.course / name)
        if version == DAMAGED:
            return Action.FAILED, f"{name}: the course's own file is damaged"
        if version_of(copy) == version:
            result = Action.CURRENT, name
        elif not os.path.lexists(copy):
            write_atomically(copy, self._original(name))
            result = Action.COPIED, name
        elif self._is_unchanged(name, copy):
            write_atomically(
                copy, self._original(name), before_replacing=lambda: self._archive([copy])
            )
            result = Action.UPDATED, name
        else:
            result = self._offer(name, version)
        if result[0] in (Action.COPIED, Action.UPDATED):
            self._archive(self._unchanged_beside(name, version))
        self._history.add(name, version)
        return result

    def _offer(self, name: str, version: Version) -> tuple[Action, str]:
        """Put a new version beside a changed copy, once: if it is deleted, it stays deleted."""
        copy = self.folder / name
        unchanged = self._unchanged_beside(name, version)
        beside = [path for path in unchanged if version_of(path) == version]
        if not beside and self._history.latest(name, version_of(copy)) != version:
            self._archive(unchanged)
            beside = [unused_name(copy, "new")]
            write_atomically(beside[0], self._original(name))
        if beside:
            return Action.BESIDE, f"{name} -> {beside[0].name}"
        return Action.DAMAGED if version_of(copy) in (DAMAGED, ABSENT) else Action.CURRENT, name

    def _handle_dropped(self, name: str) -> tuple[Action, str] | None:
        """Deal with a notebook that the course has dropped or renamed."""
        copy = self.folder / name
        if not copy.is_file():
            return None
        beside = [other for other in self.names if Path(other).parent == Path(name).parent]
        renamed = [other for other in beside if unnumbered(other) == unnumbered(name)]
        line = f"{name} (now {renamed[0]})" if renamed else name
        is_news = self._history.add(name, ABSENT)
        if self._is_unchanged(name, copy):
            self._archive([copy])
            return Action.REMOVED, line
        return (Action.LEFT, line) if is_news else None

    def _is_unchanged(self, name: str, path: Path) -> bool:
        # The student made the link, so treat it as a change.
        return not path.is_symlink() and version_of(path) in self._history.versions(name)

    def _unchanged_beside(self, name: str, version: Version) -> list[Path]:
        copy = self.folder / name
        return [
            path
            for path in sorted(copy.parent.glob(f"{copy.stem}.new*.ipynb"))
            if self._is_unchanged(name, path) or version_of(path) == version
        ]

    def _original(self, name: str) -> bytes:
        # Copy no permissions: a read-only installation must not give read-only copies.
        return (self.course / name).read_bytes()

    def _archive(self, paths: list[Path]) -> None:
        """Keep even an unchanged copy, for its outputs, tags and whatever else an editor stores."""
        for path in paths:
            target = unused_name(self.folder / REPLACED / path.relative_to(self.folder), "old")
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(path, target)
