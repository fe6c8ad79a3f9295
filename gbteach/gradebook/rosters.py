"""Who is in the class: Canvas's gradebook export, Moodle's worksheet, or any other sheet."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property

from gbteach.checks import normalise_id
from gbteach.gradebook.origins import Origin
from gbteach.sheets import Sheet, number_in

CANVAS_IDS = ("SIS User ID", "SIS Login ID", "Integration ID")
CANVAS_ASSIGNMENT = re.compile(r"(.*) \((\d+)\)$", re.DOTALL)
ID_TITLE = re.compile(r"(student)?[\W_]*(id|number|no\.?)", re.I)
NAME_TITLE = re.compile(r"(?<!user)name|^student$", re.I)
# Blackboard's and Brightspace's columns of points, and those by which they know a row.
POINTS_TITLE = re.compile(
    r"\[Total Pts: ([\d.]+) Score\] *\|\d+$|Points Grade(?: <Numeric MaxPoints:([\d.]+).*)?$"
)
ROW_TITLES = ("Username", "OrgDefinedId", "End-of-Line Indicator")
SHORTENED = re.compile(r"\d+([.,]\d+)?E\+\d+|\d+([.,]\d+)+")  # by a spreadsheet, as 1.23E+11


@dataclass(frozen=True)
class Student:
    key: str  # the same for every homework
    name: str = ""
    ids: tuple[str, ...] = ()  # what the student may type as STUDENT_ID
    number: str = ""  # as in the platform's file names
    row: int | None = None  # in the sheet; None for somebody who is not on it
    # What Moodle's worksheet says.
    status: str = ""  # such as "Submitted for grading"
    late: bool = False
    on_time: bool = False
    is_locked: bool = False
    group: str = ""  # the key of the group that has handed in for this student
    is_group: bool = False


@dataclass
class Roster:
    platform: str  # empty for a plain list
    sheet: Sheet
    students: list[Student]
    columns: dict[str, int] = field(default_factory=dict)  # of Moodle's grade, comment and so on
    groups: list[Student] = field(default_factory=list)  # those that have handed in, on Moodle
    id_column: str = ""

    @property
    def is_export(self) -> bool:
        """Whether it is a platform's own sheet, to which we send back only what has changed."""
        return bool(self.platform) or any(map(POINTS_TITLE.search, self.sheet.header))

    @property
    def has_groups(self) -> bool:
        return "group" in self.columns

    @property
    def is_english_worksheet(self) -> bool:
        return self.sheet.header[0] == "Identifier"

    @property
    def canvas_assignments(self) -> dict[str, str]:
        """Their titles, by their numbers."""
        return {m[2]: m[1] for m in map(CANVAS_ASSIGNMENT.match, self.sheet.header) if m}

    def named_by(self, origin: Origin) -> Student | None:
        """The student whom the platform put in a file's name."""
        if not self.platform and origin.platform == "Blackboard":
            words = f"{origin.name}_{origin.number}".split("_")  # a user name may have underscores
            endings = ("_".join(words[n:]) for n in range(1, len(words)))
            return next(filter(None, map(self.with_id, endings)), None)
        if not self.platform:
            return self._find("name", "".join(_words(origin.name)))
        student = self._find("number", origin.number) if origin.platform == self.platform else None
        if student and student.name and self.platform == "Moodle" and not self.has_groups:
            # A group's folder has the group's number, which some participant may have too.
            expected = f"{student.name} {self.sheet.rows[student.row or 0][0]}"
            return student if {*_words(expected)} & {*_words(origin.name)} else None
        return student

    def with_id(self, typed: str) -> Student | None:
        return self._find("id", plain_id(typed))

    def described_by(self, text: str) -> Student | None:
        """By key, ID or name."""
        by_name = self._find("name", "".join(_words(text)))
        return self._find("key", plain_id(text)) or self.with_id(text) or by_name

    def called(self, word: str) -> list[Student]:
        """Those who have this word in their name, or as their ID."""
        return self._index["word", word] + self._index["id", plain_id(word)]

    def _find(self, by: str, value: str) -> Student | None:
        found = self._index[by, value]
        return found[0] if value and len(found) == 1 else None

    @cached_property
    def _index(self) -> dict[tuple[str, str], list[Student]]:
        index = defaultdict(list)
        for s in self.students:
            ids = {("id", plain_id(known)) for known in s.ids}
            words = _words(s.name)  # "Cy Roe" is also "Roe, Cy", and Canvas's "roecy"
            names = {("name", "".join(words[n:] + words[:n])) for n in range(len(words))}
            parts = {("word", word) for word in words}
            keys = [s.key, self.sheet.rows[s.row or 0][0]] if self.platform == "Moodle" else [s.key]
            for key in [*{("key", plain_id(key)) for key in keys}, *ids, *names, *parts]:
                index[key].append(s)
        for s in self.groups if self.has_groups else self.students:
            index["number", s.number].append(s)
        for group in self.groups:
            index["key", plain_id(group.key)].append(group)
        return index


def plain_id(text: str) -> str:
    """An ID as it is compared: a spreadsheet may have dropped its leading zeros."""
    return re.sub(r"^0+(?=\d+$)", "", normalise_id(text))


def words_in(file: str) -> list[str]:
    """The words and numbers in a file's path that are long enough to be a name or an ID."""
    patterns = r"[^\W\d_]{3,}|\d{3,}", r"[^\W_]{3,}"  # the second finds a user name such as cr3
    return [word for pattern in patterns for word in re.findall(pattern, normalise_id(file))]


def read_roster(sheet: Sheet, origins: Iterable[Origin] = (), id_column: str = "") -> Roster:
    """`origins` are those of the files handed in, which show whether groups handed them in."""
    titles = {title.lower() for title in sheet.header}
    has_canvas_title = "sis login id" in titles or any(map(CANVAS_ASSIGNMENT.match, sheet.header))
    if id_column:
        roster = _plain(sheet, sheet.find_column(id_column, "--id-column"))
    elif {"id", "section"} <= titles and has_canvas_title:
        roster = _canvas(sheet)
    else:
        roster = _moodle(sheet) or _plain(sheet)
    if not roster.students:
        raise sheet.error("there are no students in it.")
    seen: set[str] = set()
    for student in roster.students:
        identity = plain_id(student.number or student.key)
        if not identity or identity in seen:
            cause = f"the ID {identity} is in an earlier row too." if identity else "it has no ID."
            raise sheet.error(cause, student.row)
        seen.add(identity)
    if roster.platform == "Moodle":
        _find_groups(roster, {o.number: o.name for o in origins if o.platform == "Moodle"})
    return roster


def listed(assignments: dict[str, str]) -> str:
    return ", ".join(f"{title} ({key})" for key, title in assignments.items()) or "it has none"


def _canvas(sheet: Sheet) -> Roster:
    if sheet.header[:2] != ["Student", "ID"] and sheet.header[1:3] != ["FirstName", "ID"]:
        raise sheet.error("Canvas needs Student and ID as the first columns. Export it again.")
    students, place = [], sheet.header.index("ID")
    for n, row in _rows(sheet):
        # The rows "Points Possible" and "Manual Posting", and Canvas's own dummy student.
        name = ", ".join(filter(None, row[:place]))
        if name in ("Points Possible", "Student, Test") or not (name or row[place]):
            continue
        if not row[place].isdecimal():
            raise sheet.error(f"{row[place]!r} is no Canvas ID. Export the gradebook again.", n)
        ids = tuple(
            cell for title, cell in zip(sheet.header, row, strict=True) if title in CANVAS_IDS
        )
        number = plain_id(row[place])
        students.append(Student(number, name, ids, number, n))
    return Roster("Canvas", sheet, students)


def _moodle(sheet: Sheet) -> Roster | None:
    """The titles follow the user's language, so columns are known by their order and contents."""
    rows = dict(_rows(sheet))
    cells = list(zip(*rows.values(), strict=True))  # by column
    dated = [n for n, title in enumerate(sheet.header) if re.search(r"\S\s*[(（].+[)）]$", title)]
    numbers = {n: re.fullmatch(r"\D+([0-9]+)", row[0]) for n, row in rows.items()}
    if sheet.header[0] != "Identifier" and not (dated and dated[-1] > 4 and any(numbers.values())):
        return None
    last_modified = dated[-1] if dated else 0  # "Last modified (grade)"
    values = [set(map(number_in, column)) for column in cells[:last_modified]]
    constant = [n for n, found in enumerate(values) if len(found) == 1 and None not in found]
    if not constant or any(re.search(r"[^\d\s.,]", cell) for cell in cells[constant[-1] - 1]):
        raise sheet.error(
            "a Moodle worksheet needs its columns Grade, Maximum grade (the same number in every "
            "row) and Last modified (grade), in that order. Check that the assignment has the "
            "grade type Point, and download it again."
        )
    columns = {"grade": constant[-1] - 1, "maximum": constant[-1], "modified": last_modified}
    if any(sheet.header[last_modified + 1 : last_modified + 2]):
        columns["comment"] = last_modified + 1
    about = range(2, columns["grade"])  # email, ID number, status and the like
    id_columns = [n for n in about if _are_ids(cells[n])]
    status = max(
        reversed(range(1, max(2, columns["grade"]))),
        key=lambda n: (sheet.header[n] == "Status", sum(" -" in cell for cell in cells[n])),
    )
    is_named = status > 1  # an anonymous worksheet has the status in the place of the name
    same_name = Counter(cells[1])
    students = []
    for n, row in rows.items():
        if not (number := numbers[n]):
            raise sheet.error(f"{row[0]!r} is not one of Moodle's identifiers.", n)
        name, ids = row[1] if is_named else "", tuple(row[place] for place in id_columns)
        # A participant number belongs to one assignment, so it joins no homework to another.
        keys = [*(known for known in ids if "@" in known), name * (same_name[name] == 1), row[0]]
        # "Submitted for grading - 2 days late". The date of an extension has a colon.
        late = bool(re.search(r" - [^:-]*\d[^:-]*( -|$)", row[status]))
        student = Student(
            next(filter(None, keys)),
            name,
            ids,
            number[1],
            n,
            status=row[status].partition(" -")[0],
            late=late,
            on_time=not late and row[dated[-2:][0]] != "-",  # "Last modified (submission)"
            is_locked=("Grade can be changed", "No") in zip(sheet.header, row, strict=True),
        )
        students.append(student)
    return Roster("Moodle", sheet, students, columns)


def _find_groups(roster: Roster, folders: dict[str, str]) -> None:
    """In a group assignment, most folders (given by number) have a name from one of the columns."""

    def plain(name: str) -> str:  # Moodle drops some characters from a folder's name
        return re.sub(r"[\W_]+", "", name)

    rows = {student: roster.sheet.rows[student.row or 0] for student in roster.students}
    numbers = defaultdict(list)
    for number, name in folders.items():
        numbers[plain(name)].append(number)
    for column in range(2, roster.columns["grade"]):
        names = {row[column].strip() for row in rows.values()}
        if len(numbers.keys() & set(map(plain, names))) > len(numbers) / 2:
            break
    else:
        return
    roster.columns["group"], alike = column, Counter(map(plain, names))
    for name in names:
        if len(found := numbers[plain(name)]) == alike[plain(name)] == 1:
            members = [student for student in rows if rows[student][column].strip() == name]
            ids = tuple(known for member in members for known in member.ids)
            group = replace(members[0], key=name, name=name, ids=ids, number=found[0])
            roster.groups.append(replace(group, is_group=True))
            roster.students = [
                replace(s, group=name) if s in members else s for s in roster.students
            ]


def _plain(sheet: Sheet, id_column: str = "") -> Roster:
    """A student may type the ID, or what the row has under another title of that kind."""
    ids = [title for title in sheet.header if ID_TITLE.fullmatch(title)]
    if not id_column and len(ids) != 1:
        raise sheet.error(
            "expected Canvas's gradebook export, Moodle's grading worksheet, or a list with one "
            "column named id. For any other sheet, name the column of IDs with --id-column. "
            f"Its first row has: {', '.join(sheet.header)[:200]}."
        )
    ids = [*dict.fromkeys([id_column or ids[0], *ids, *ROW_TITLES[:2]])]
    names = [t for t in sheet.header if NAME_TITLE.search(t) and not re.search(r"[|<]|Grade", t)]
    students = []
    for n, row in _rows(sheet):
        cells = dict(zip(sheet.header, row, strict=True))
        known = tuple(cells[title].removeprefix("#") for title in ids if title in cells)
        if SHORTENED.fullmatch(known[0]):
            raise sheet.error(f"the ID {known[0]} was saved as a number. Make the column text.", n)
        if not known[0]:
            raise sheet.error(f"it has no ID under {ids[0]}. Give one, or another --id-column.", n)
        students.append(Student(known[0], " ".join(cells[title] for title in names), known, row=n))
    return Roster("", sheet, students, id_column=id_column and ids[0])


def _rows(sheet: Sheet) -> list[tuple[int, list[str]]]:
    stripped = ([cell.strip() for cell in row] for row in sheet.rows)
    return [(n, row) for n, row in enumerate(stripped) if n and any(row)]


def _are_ids(column: tuple[str, ...]) -> bool:
    filled = [cell for cell in column if cell]
    return len(set(filled)) == len(filled) and not any(" " in cell for cell in filled)


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", normalise_id(name))
