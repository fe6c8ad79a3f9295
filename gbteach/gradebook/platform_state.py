"""platform.json: the class's rosters, and what has been put in upload/ for them."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

from gbteach.grading.store import STATE_FOLDER, read_json, write_json


@dataclass
class Platform:
    """What the folder remembers of the class's learning platform."""

    sheets: dict[str, dict[str, Any]] = field(default_factory=dict)  # by homework
    columns: dict[str, str] = field(default_factory=dict)  # where the marks go, by homework
    id_column: str = ""  # as the instructor has named it
    assignments: dict[str, str] = field(default_factory=dict)  # the folders of their own, by name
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
    guides: dict[str, list[tuple[float, str]]] = field(default_factory=dict)

    @classmethod
    def load(cls, out: Path) -> Self:
        return cls(**read_json(out / STATE_FOLDER / "platform.json"))

    def save(self, out: Path) -> None:
        write_json(out / STATE_FOLDER / "platform.json", asdict(self))
