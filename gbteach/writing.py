"""Write files safely: never half written, and never over another file by accident."""

import hashlib
import os
import stat
from collections.abc import Callable
from itertools import chain, count
from pathlib import Path

from gbteach.course import CourseError


def write_atomically(
    path: Path,
    content: bytes,
    before_replacing: Callable[[], object] = lambda: None,
    mode: int = 0o666,
) -> None:
    """Make `path` hold all of `content`, or leave it as it was.

    `before_replacing` is called once the content is on the disk, just before it takes the name.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        draft.touch(mode)
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        before_replacing()
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def replace_file(path: Path, content: bytes) -> None:
    try:
        write_atomically(path, content, mode=0o600)
    except PermissionError:
        raise CourseError(
            f"Cannot replace {path}. If it is open in another program, close it and try again. "
            "The marks so far are saved."
        ) from None


def make_private(folder: Path) -> None:
    """Create `folder` if need be, and shut out the computer's other users."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if (mode := folder.stat().st_mode) & stat.S_ISVTX:  # as /tmp has
        raise CourseError(f"{folder} is shared by all users. Give --out a folder of its own.")
    if mode & 0o077:
        try:
            folder.chmod(0o700)
        except PermissionError:
            message = f"Other users can read {folder}. Give --out a folder that you own."
            raise CourseError(message) from None


def unused_name(path: Path, label: str) -> Path:
    """Return the first of `name.label.ipynb`, `name.label-2.ipynb`, ... that is free."""
    labels = chain([label], (f"{label}-{number}" for number in count(2)))
    names = (path.with_stem(f"{path.stem}.{each}") for each in labels)
    return next(name for name in names if not os.path.lexists(name))
