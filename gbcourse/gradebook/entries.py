"""marking.csv: what the instructor has decided. The only copy, so nothing in it is ever dropped."""

import threading
from pathlib import Path

from gbcourse.gradebook.sheets import Sheet, as_typed, read_sheet, to_csv
from gbcourse.grading.store import replace_file

FILE = "marking.csv"
NEEDED = ["student", "assignment", "written", "override", "comment"]
DECIDED = ["written", "override", "comment", "choose", "give_to", "ticks"]
DESCRIBED = ["name", "score", "counts", "note", "file", "attempt"]  # filled in by every run
COLUMNS = [*NEEDED[:2], "name", "score", *DECIDED, *DESCRIBED[2:]]
NO_FILE = "none"  # in `attempt`, for a student who has handed in nothing

MarkingRow = dict[str, str]  # one row, by the names of its columns
editing = threading.Lock()  # hold it from reading the file to writing it


def has_content(entry: MarkingRow) -> bool:
    """Whether the instructor has put anything in this row, in a column of their own too."""
    return any(cell for title, cell in entry.items() if title in DECIDED or title not in COLUMNS)


class Marking:
    def __init__(self, out: Path) -> None:
        self._path = out / FILE
        self.sheet = read_sheet(self._path) if self._path.exists() else Sheet(FILE, [COLUMNS])
        titles: list[str] = []
        for number, title in enumerate(self.sheet.header, 1):
            title = title.lower() if title.lower() in COLUMNS else as_typed(title)
            if title in titles:
                raise self.sheet.error(f"two columns are named {title}.")
            titles.append(title or f"column {number}")
        if missing := [title for title in NEEDED if title not in titles]:
            raise self.sheet.error(
                f"the first row must name the columns {', '.join(missing)}. It starts with "
                f"{titles[0]!r}. If that looks garbled, it was not opened as UTF-8."
            )
        self._titles = list(dict.fromkeys(titles + COLUMNS))
        self.entries = [
            self.blank() | dict(zip(titles, (as_typed(cell).strip() for cell in row), strict=True))
            for row in self.sheet.rows[1:]
        ]

    def blank(self) -> MarkingRow:
        return dict.fromkeys(self._titles, "")

    def entry_for(self, attempt: str) -> MarkingRow:
        rows = [entry for entry in self.entries if entry["attempt"] == attempt]
        if not rows:
            raise self.sheet.error("this answer's row is gone. Load the page again.")
        return max(rows, key=has_content)

    def save(self) -> None:
        """Keep the instructor's columns and their order, and their spreadsheet's separators."""
        rows = [self._titles]
        for entry in self.entries:
            if self.sheet.separator == ";":  # where 1.5 would be read as a date
                entry = entry | {
                    c: entry[c].replace(".", ",") for c in ("score", "written", "override")
                }
            rows.append([entry[title] for title in self._titles])
        content = to_csv(rows, self.sheet.separator)
        if not self._path.exists() or content != self._path.read_bytes():
            replace_file(self._path, content)
