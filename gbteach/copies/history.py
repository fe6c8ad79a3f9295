"""The versions of each notebook that a student's folder has received.

The folder keeps this record itself, so an author has nothing to do but correct the notebook.
"""

import json
import re
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

from gbteach.copies.versions import ABSENT, Version, closest
from gbteach.course import CourseError, current_course
from gbteach.writing import write_atomically


class Delivery(NamedTuple):
    """A version of a notebook, and the installation that it came from."""

    version: Version
    release: list[int]
    installation: str


def installed_release() -> list[int]:
    """Return the package's major, minor and patch numbers."""
    version = metadata.version(current_course().package.name)
    return [int(number) for number in re.findall(r"\d+", version)[:3]]


class History:
    """The record in `file`, as the installation whose notebooks are in `course` sees it."""

    def __init__(self, file: Path, course: Path) -> None:
        self._file, self._installation, self._release = file, str(course), installed_release()
        unrecorded = current_course().unrecorded_versions.read_bytes()
        self._unrecorded: dict[str, list[Version]] = json.loads(unrecorded)  # oldest first
        self._deliveries = _read(file)
        releases = [delivery.release for each in self._deliveries.values() for delivery in each]
        if (newest := max(releases, default=[])) > self._release:
            theirs, ours = (".".join(map(str, release)) for release in (newest, self._release))
            raise CourseError(
                f"your copies are from version {theirs} of the course, and this installation is "
                f"the older {ours}. Nothing was changed. Update the course, and try again"
            )

    def names(self) -> set[str]:
        """Return every notebook that the folder may have received."""
        return {*self._unrecorded, *self._deliveries}

    def versions(self, name: str) -> set[Version]:
        """Return the versions of `name` that are known to be the course's own."""
        received = {delivery.version for delivery in self._deliveries.get(name, [])}
        return (received | set(self._unrecorded.get(name, []))) - {ABSENT}

    def latest(self, name: str, copy: Version) -> Version:
        """Return the version last received or, with no record, the one that `copy` came from."""
        if deliveries := self._deliveries.get(name):
            return deliveries[-1].version
        return closest(copy, self._unrecorded.get(name, []))

    def add(self, name: str, version: Version) -> bool:
        """Record this installation's `version` of `name`, and say whether the record changed."""
        before = self._deliveries.get(name, [])
        others = [other for other in before if other.version != version]
        after = [*others, Delivery(version, self._release, self._installation)]
        if after != before:
            self._deliveries[name] = after
            write_atomically(self._file, json.dumps(self._deliveries).encode())
        return after != before


def _read(file: Path) -> dict[str, list[Delivery]]:
    try:
        return {
            name: [
                Delivery(str(v), [int(n) for n in release], str(i)) for v, release, i in deliveries
            ]
            for name, deliveries in json.loads(file.read_bytes()).items()
        }
    except (FileNotFoundError, ValueError, TypeError, AttributeError):
        return {}  # then a copy that is not recognised counts as changed, which loses nothing
