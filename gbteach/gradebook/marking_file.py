"""marking.csv: what the instructor has decided. No entry in it is ever lost.

A spreadsheet that was left open can save an old version over newer marks. So the folder keeps a
copy of the latest version, and each row has a checksum of its cells as they were written. A cell
that still matches its checksum was not edited in the spreadsheet, and the copy's value is used.
"""

import contextlib
import sqlite3
import zlib
from collections.abc import Iterator
from pathlib import Path

from gbteach.course import CourseError, short_name
from gbteach.gradebook.rosters import plain_id
from gbteach.grading.store import STATE_FOLDER
from gbteach.sheets import Sheet, number_in, read_sheet, to_csv, unescape_formula
from gbteach.writing import replace_file

FILE, CONFLICTS = "marking.csv", "conflicts.csv"
NEEDED = ["student", "assignment", "written", "override", "comment"]
DECIDED = [*NEEDED[2:], "choose", "give_to", "ticks", "pass_exercises", "fail_exercises"]
# What a marker decides. The cells of a group are merged as one.
MARKED_TOGETHER = [["written", "ticks"], ["override"], ["comment"], DECIDED[-2:]]
# The columns that are not in DECIDED are filled in by every run.
FOR_THE_PROGRAM = ["attempt", "guide_version", "points_version", "checksum"]
COLUMNS = [*NEEDED[:2], "name", "score", *DECIDED, "counts", "note", "file", *FOR_THE_PROGRAM]
OUTDATED = "was "  # in front of a mark that was given under an earlier marking guide or points
NO_FILE = "none"  # in `attempt`, for a student who has handed in nothing
CONFLICT_COLUMNS = ["student", "name", "assignment", "file", "column", "in use", "not used"]

MarkingRow = dict[str, str]  # one row, by the names of its columns


@contextlib.contextmanager
def editing(out: Path) -> Iterator["MarkingFile"]:
    """Read marking.csv, and save it afterwards. Other threads and commands wait their turn."""
    # SQLite is here only for its file lock, which works on every system.
    with contextlib.closing(sqlite3.connect(out / STATE_FOLDER / "lock", timeout=600)) as lock:
        lock.execute("BEGIN EXCLUSIVE")
        marking = MarkingFile(out)
        yield marking
        marking.save()


def has_content(entry: MarkingRow) -> bool:
    """Whether the instructor has put anything in this row, in a column of their own too."""
    return any(cell for title, cell in entry.items() if title in DECIDED or title not in COLUMNS)


def is_begun(entry: MarkingRow) -> bool:
    """Whether a marker has given points or a comment in this row."""
    return any(entry[title] for group in MARKED_TOGETHER for title in group)


def decisions_in(entry: MarkingRow) -> list[MarkingRow]:
    """The filled-in parts of a marker's row, with any columns of their own."""
    alone = ["give_to", "choose", *(title for title in entry if title not in COLUMNS)]
    groups = MARKED_TOGETHER + [[title] for title in alone]
    return [{t: entry[t] for t in group} for group in groups if any(map(entry.get, group))]


def points_version(scale: dict[str, float]) -> str:
    """A short name for what the exercises are worth, which a spreadsheet leaves as it is."""
    return "x" + _checksum(ascii({name: float(scale[name]) for name in sorted(scale)}))


def hold_outdated_marks(
    entry: MarkingRow, guide: str, points: str, latest: MarkingRow | None = None
) -> None:
    """Bring a row to these versions. A cell that `latest` has too is up to date."""
    outdated = [] if entry["points_version"] in ("", points) else ["override"]
    if number_in(entry["guide_version"] or "1") != number_in(guide):
        outdated = ["written", "ticks", "override"]
    for title in filter(entry.get, outdated):
        is_current = latest and _checksum(latest[title]) == _checksum(entry[title])
        is_zero_total = title == "override" and number_in(entry[title]) == 0
        if not (is_current or is_zero_total):
            entry[title] = OUTDATED + entry[title].removeprefix(OUTDATED)
    entry["guide_version"], entry["points_version"] = guide, points


def read_rows(path: Path) -> list[MarkingRow]:
    if not path.is_file():
        raise CourseError(f"There is no file at {path}.")
    return _read(path)[2]


class MarkingFile:
    def __init__(self, out: Path) -> None:
        self._path, self._copy = out / FILE, out / STATE_FOLDER / FILE
        self.sheet, self._titles, self.entries = _read(self._path)
        saved = {_key(entry): entry for entry in _read(self._copy)[2]}
        self.has_copy = bool(saved)  # not in a new folder, or in one of an earlier format
        self.known_attempts = {entry["attempt"] for entry in [*saved.values(), *self.entries]}
        self._conflicts: list[list[str]] = []
        for entry in self.entries:
            if latest := saved.pop(_key(entry), None):
                self._merge(entry, latest)
        self.missing = list(filter(has_content, saved.values()))  # rows that the file has lost

    def blank(self) -> MarkingRow:
        return dict.fromkeys(self._titles, "")

    def entry_for(self, attempt: str) -> MarkingRow:
        rows = [entry for entry in self.entries if entry["attempt"] == attempt]
        if not rows:
            raise self.sheet.error("this answer's row is gone. Load the page again.")
        return max(rows, key=has_content)

    def restore(self, missing: MarkingRow, entry: MarkingRow | None) -> None:
        """Fill the empty cells of `entry` from a missing row. With no `entry`, only list it."""
        self.missing.remove(missing)
        if entry:
            entry["checksum"] = ""
            self._merge(entry, missing)
        else:
            for title in filter(missing.get, DECIDED):
                self._note_conflict(missing, title, "", missing[title])

    def take(self, entry: MarkingRow, theirs: MarkingRow, source: str) -> int:
        """Fill `entry` from cells of another marker's. List where they differ, and count that."""
        before = len(self._conflicts)
        self._titles += [title for title in theirs if title not in self._titles]
        entry |= self.blank() | entry
        # A marker does not see a student's other attempts, so their choice is only listed.
        if not any(entry[title] for title in theirs) and "choose" not in theirs:
            entry.update(theirs)
        for title, cell in theirs.items():
            if title != "ticks" and _checksum(cell) != _checksum(entry[title]):
                self._note_conflict(entry, f"{title}, in {source}", entry[title], cell)
        return len(self._conflicts) - before

    def in_conflict(self) -> set[tuple[str, str]]:
        """The students and homeworks that are in conflicts.csv, or are about to be."""
        rows = list(filter(any, self._all_conflicts()))
        files = {(row[2], row[3]) for row in rows if row[3]}  # each may have a new owner by now
        owning = [entry for entry in self.entries if (entry["assignment"], entry["file"]) in files]
        listed = {(plain_id(row[0]), row[2]) for row in rows}
        return listed | {(plain_id(entry["student"]), entry["assignment"]) for entry in owning}

    def save(self) -> None:
        """The copy comes first, so that it is never older than the file."""
        if self._conflicts:
            rows = [CONFLICT_COLUMNS, *self._all_conflicts()]
            replace_file(self._path.with_name(CONFLICTS), to_csv(rows, self.sheet.separator))
        for entry in self.entries:
            entry["checksum"] = "x" + "".join(_checksum(entry[title]) for title in DECIDED)
        for path, entries in (self._copy, self.entries + self.missing), (self._path, self.entries):
            content = to_csv([self._titles, *map(self._cells, entries)], self.sheet.separator)
            if not path.exists() or content != path.read_bytes():
                replace_file(path, content)

    def _cells(self, entry: MarkingRow) -> list[str]:
        """In the instructor's order of columns, and with their spreadsheet's decimal mark."""
        if self.sheet.separator == ";":  # where 1.5 would be read as a date
            numbers = ("score", "written", "override")
            entry = entry | {title: entry[title].replace(".", ",") for title in numbers}
        return [entry.get(title, "") for title in self._titles]

    def _merge(self, entry: MarkingRow, latest: MarkingRow) -> None:
        """Keep what the spreadsheet edited, and take every other cell from the latest version."""
        for n, title in enumerate(DECIDED):
            opened_with = entry["checksum"][1 + 8 * n : 9 + 8 * n] or _checksum("")
            if _checksum(latest[title]) in (opened_with, _checksum(entry[title])):
                continue
            if _checksum(entry[title]) == opened_with:
                entry[title], unused = latest[title], entry[title]
            else:  # both have changed it
                unused = latest[title]
            self._note_conflict(latest, title, entry[title], unused)
        hold_outdated_marks(entry, latest["guide_version"] or "1", latest["points_version"], latest)

    def _note_conflict(self, entry: MarkingRow, title: str, used: str, unused: str) -> None:
        whose = [entry[column] for column in ("student", "name", "assignment", "file")]
        self._conflicts.append([*whose, title, used, unused])

    def _all_conflicts(self) -> list[list[str]]:
        path = self._path.with_name(CONFLICTS)
        earlier = read_sheet(path) if path.exists() else Sheet(CONFLICTS, [CONFLICT_COLUMNS])
        if earlier.header != CONFLICT_COLUMNS:
            raise earlier.error("its columns have changed. Move it out of the folder.")
        rows = [[*map(unescape_formula, row)] for row in earlier.rows[1:]]
        return rows + [row for row in self._conflicts if row not in rows]


def _read(path: Path) -> tuple[Sheet, list[str], list[MarkingRow]]:
    """The sheet, the titles of its columns with any of ours that it lacks, and its rows."""
    sheet = read_sheet(path) if path.exists() else Sheet(FILE, [COLUMNS])
    titles: list[str] = []
    for number, title in enumerate(sheet.header, 1):
        title = title.lower() if title.lower() in COLUMNS else unescape_formula(title)
        if title in titles:
            raise sheet.error(f"two columns are named {title}.")
        titles.append(title or f"column {number}")
    if missing := [title for title in NEEDED if title not in titles]:
        raise sheet.error(
            f"the first row must name the columns {', '.join(missing)}. It starts with "
            f"{titles[0]!r}. If that looks garbled, it was not opened as UTF-8."
        )
    blank = dict.fromkeys(titles + COLUMNS, "")
    rows = ([unescape_formula(cell).strip() for cell in row] for row in sheet.rows[1:])
    return sheet, list(blank), [blank | dict(zip(titles, row, strict=True)) for row in rows]


def _key(entry: MarkingRow) -> tuple[str, ...]:
    """What stays the same in every version of a row."""
    if (attempt := entry["attempt"].lower()) not in ("", NO_FILE):
        return (attempt,)
    return attempt, plain_id(entry["student"]), plain_id(short_name(entry["assignment"]))


def _checksum(cell: str) -> str:
    """A spreadsheet may have changed the decimal mark or the line ends."""
    return f"{zlib.crc32(' '.join(cell.replace(',', '.').split()).encode()):08x}"
