"""Tell the versions of a notebook apart by what a person put in it.

Running and saving change a notebook's outputs, metadata, line ends and empty cells, so none of
those count.
"""

import hashlib
import json
from pathlib import Path
from typing import Any

Version = str  # a short digest of each cell, joined by spaces
DAMAGED: Version = "damaged"
ABSENT: Version = "absent"


def version_of(path: Path) -> Version:
    """Return the version of the notebook at `path`."""
    if not path.is_file():
        return ABSENT
    try:
        digests = [_digest(cell) for cell in json.loads(path.read_bytes())["cells"]]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return DAMAGED
    return " ".join(filter(None, digests))


def closest(version: Version, candidates: list[Version]) -> Version:
    """Return the first candidate to differ in the fewest cells, or `ABSENT` if none is close."""
    cells = set(version.split())
    return min([*candidates, ABSENT], key=lambda other: len(cells ^ set(other.split())))


def _digest(cell: dict[str, Any]) -> str:
    lines = [line.rstrip() for line in "".join(cell["source"]).strip().splitlines()]
    pictures = sorted(cell.get("attachments") or {})
    if not lines and not pictures:
        return ""
    return hashlib.sha256(json.dumps([cell["cell_type"], lines, pictures]).encode()).hexdigest()[:8]
