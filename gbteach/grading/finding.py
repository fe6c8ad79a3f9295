"""List every file in a folder or zip. Archives are read in memory and never unpacked."""

import contextlib
import io
import os
import unicodedata
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

from gbteach.course import CourseError
from gbteach.grading import limits
from gbteach.grading.results import FileRefused, Problem, Status
from gbteach.grading.store import STATE_FOLDER

IGNORED_NAMES = {
    ".DS_Store",
    ".git",
    ".ipynb_checkpoints",
    ".venv",
    ".virtual_documents",
    "__MACOSX",
    "__pycache__",
    "desktop.ini",
    "Thumbs.db",
}
UTF8_NAME = 0x800  # a flag of a zip's member

Found = Iterator[tuple[str, bytes | Problem]]
Opener = Callable[[], IO[Any]]


@dataclass
class _Allowance:
    """What a zip inside the input may unpack to, together with all the zips inside it."""

    files: int = 0
    unpacked_bytes: int = 0

    def charge(self, archive: zipfile.ZipFile) -> None:
        self.files += len(_members(archive))
        self.unpacked_bytes += sum(info.file_size for info in archive.infolist())
        most_files, most_bytes = limits.FILES_IN_INNER_ARCHIVE, limits.INNER_ARCHIVE_BYTES
        if self.files > most_files or self.unpacked_bytes > most_bytes:
            raise FileRefused(
                Status.TOO_LARGE,
                f"A zip inside the input may hold {most_files} files and "
                f"{most_bytes // limits.MB} MB. Unpack it, or grade it on its own.",
            )


def find_files(source: Path) -> Found:
    """Yield each file's path within `source`, and its bytes or the reason they cannot be had."""
    if source.is_dir():
        yield from _in_folder(source, "")
    elif not source.is_file():
        raise CourseError(f"There is no folder or file at {source}.")
    elif _is_zip(source.name):
        try:
            archive = zipfile.ZipFile(source)
        except zipfile.BadZipFile:
            raise CourseError(f"{source} is damaged or is no zip. Download it again.") from None
        with archive:
            for name, opener in _members(archive):
                yield from _in_file(name, opener, depth=1)
    else:
        yield from _in_file(source.name, partial(source.open, "rb"), depth=0)


def _in_folder(folder: Path, prefix: str) -> Found:
    for path in sorted(folder.iterdir()):
        name = prefix + path.name
        if _is_ignored(path.name):
            continue
        if path.is_symlink() or not (path.is_dir() or path.is_file()):
            # A link could point at a classmate's work, or at the solutions.
            yield name, Problem(Status.UNREADABLE, "Links and special files are not opened.")
        elif path.is_file():
            yield from _in_file(name, partial(path.open, "rb"), depth=0)
        elif not os.access(path, os.R_OK | os.X_OK):
            yield name, Problem(Status.UNREADABLE, "There is no permission to open this folder.")
        elif not (path / STATE_FOLDER).is_dir():  # else it is the grader's own output
            yield from _in_folder(path, name + "/")


def _in_file(name: str, opener: Opener, depth: int, used: _Allowance | None = None) -> Found:
    """Yield the file itself or, if it is a zip, what it holds."""
    try:
        if not _is_zip(name):
            yield name, _read(opener, limits.FILE_BYTES)
            return
        if depth >= limits.ARCHIVE_DEPTH:
            raise FileRefused(
                Status.TOO_LARGE, f"Zips are opened {limits.ARCHIVE_DEPTH} deep at most."
            )
        with zipfile.ZipFile(io.BytesIO(_read(opener, limits.INNER_ARCHIVE_BYTES))) as archive:
            used = used or _Allowance()
            used.charge(archive)
            if not (members := _members(archive)):
                raise FileRefused(Status.NOT_HOMEWORK, "The zip is empty.")
            for member, member_opener in members:
                yield from _in_file(f"{name}/{member}", member_opener, depth + 1, used)
    except FileRefused as refusal:
        yield name, refusal.problem
    except Exception as error:  # zipfile has many kinds of error for damaged or locked data
        yield name, Problem(Status.UNREADABLE, f"The file cannot be opened: {error}")


def _members(archive: zipfile.ZipFile) -> list[tuple[str, Opener]]:
    members: list[tuple[str, Opener]] = []
    for info in sorted(archive.infolist(), key=lambda info: info.filename):
        name = info.filename.replace("\\", "/")  # some Windows tools write backslashes
        if not info.flag_bits & UTF8_NAME:  # a Mac writes UTF-8 without saying so
            with contextlib.suppress(UnicodeError):
                name = unicodedata.normalize("NFC", name.encode("cp437").decode())
        if not name.endswith("/") and not any(map(_is_ignored, PurePosixPath(name).parts)):
            members.append((name, partial(_open_member, archive, info)))
    return members


def _open_member(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> IO[bytes]:
    # For the rarer methods, zipfile sets no bound on what a single read unpacks.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise FileRefused(
            Status.UNREADABLE, "The zip uses an unusual compression. Unpack it first."
        )
    return archive.open(info)


def _read(opener: Opener, limit: int) -> bytes:
    with opener() as file:
        content = file.read(limit + 1)
    if len(content) > limit:
        raise FileRefused(Status.TOO_LARGE, f"The file is larger than {limit // limits.MB} MB.")
    return content


def _is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")


def _is_ignored(name: str) -> bool:
    return name in IGNORED_NAMES or name.startswith("._")
