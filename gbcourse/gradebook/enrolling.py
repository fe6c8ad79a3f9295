"""What a run says of the class: its sheet, and which homework its files were asked to be."""

import re
from collections import Counter, defaultdict
from dataclasses import asdict

from gbcourse.checks import assignments
from gbcourse.gradebook.origins import origin_of
from gbcourse.gradebook.rosters import Roster, canvas_assignments, listed, read_roster
from gbcourse.gradebook.sheets import Sheet
from gbcourse.grading.results import GradingError, Submission
from gbcourse.grading.store import Platform

EVERY_HOMEWORK = ""  # the key of a roster that is not one homework's worksheet
NO_COLUMN = "none"
A_CLASS = 3  # so many students do not hand in the same wrong homework, with none the right one


def enrol(
    platform: Platform, roster: Roster | None, given: list[Submission], stored: list[Submission]
) -> None:
    """Update `platform` and the files just `given`, or refuse the run before it changes a mark."""
    if roster or platform.sheets:
        _settle_homework(given, stored)
    platform.homework = _commonest_homework(given) or platform.homework
    if roster and roster.platform == "Moodle":
        _add_worksheet(platform, roster, [f for f in given if origin_of(f.file).platform] or stored)
    elif roster and platform.sheets.get(EVERY_HOMEWORK) != asdict(roster.sheet):
        platform.sheets[EVERY_HOMEWORK], platform.newer_than_sheet = asdict(roster.sheet), []


def choose_column(platform: Platform, wanted: str) -> None:
    """Remember which of Canvas's assignments the present homework is."""
    stored = platform.sheets.get(EVERY_HOMEWORK)
    offered = canvas_assignments(Sheet(**stored)) if stored else {}
    found = [key for key, title in offered.items() if wanted in (key, title, f"{title} ({key})")]
    if len(found) != 1 and wanted != NO_COLUMN:
        raise GradingError(f"--column must name one of Canvas's assignments: {listed(offered)}")
    key = found[0] if found else NO_COLUMN
    for other in {marked.partition("/")[0] for marked in platform.marks_seen} - {platform.homework}:
        if canvas_column(offered, platform.columns, other) == key:
            raise GradingError(
                f"{offered[key]} has the marks of {other}. If that is the mistake, first grade "
                f"{other} again with its own --column, or with --column {NO_COLUMN}."
            )
    others = {homework: taken for homework, taken in platform.columns.items() if taken != key}
    platform.columns = others | {platform.homework: key}


def canvas_column(offered: dict[str, str], chosen: dict[str, str], homework: str) -> str | None:
    """Unless it was chosen, its title must name it. "Homework 2" may be the instructor's count."""
    if homework in chosen:
        return chosen[homework] if chosen[homework] in offered else None
    number, words = homework[:2], homework[3:].replace("_", ".")
    topic = re.escape(assignments()[homework].title) if homework in assignments() else words
    pattern = rf"(?i)(homework|hw)[\W_]*{number}(?!\d)|{number}[\W_]*({words}|{topic})"
    found = [k for k in offered if k not in chosen.values() and re.search(pattern, offered[k])]
    return found[0] if len(found) == 1 else None


def _settle_homework(given: list[Submission], stored: list[Submission]) -> None:
    """A download is one assignment."""
    before = {(file.file, file.digest): file.expected for file in stored}
    downloads = defaultdict(list)
    for file in given:
        if (origin := origin_of(file.file)).platform:
            downloads[origin.download].append(file)
    for files in downloads.values():
        found = Counter(file.assignment for file in files if file.assignment)
        if (asked := files[0].expected) and not found[asked] and found.total() >= A_CLASS:
            raise GradingError(f"None of these files is {asked}. Most are {_commonest(found)}.")
        for file in files:
            file.expected = file.expected or before.get((file.file, file.digest), "")
        homework = _commonest_homework(files)
        for file in files:
            file.expected = file.expected or homework


def _add_worksheet(platform: Platform, roster: Roster, files: list[Submission]) -> None:
    homework = _commonest_homework([f for f in files if roster.named_by(origin_of(f.file))])
    if not homework:
        raise roster.sheet.error(
            "none of these files is from one of its participants. "
            "Each Moodle assignment has a worksheet of its own."
        )
    numbers = {student.number for student in roster.students}
    for other, sheet in list(platform.sheets.items()):
        earlier = read_roster(Sheet(**sheet))
        is_same = any(student.number in numbers for student in earlier.students)
        if earlier.platform == "Moodle" and is_same:
            del platform.sheets[other]
        elif other == homework:
            raise roster.sheet.error(
                f"{homework} has the worksheet of another assignment, {earlier.sheet.name}. "
                "Check --homework, or give this one an --out of its own."
            )
    platform.sheets[homework] = asdict(roster.sheet)


def _commonest_homework(files: list[Submission]) -> str:
    return _commonest(Counter(file.set_as for file in files if file.set_as))


def _commonest(counts: Counter[str]) -> str:
    return max(counts, key=counts.__getitem__, default="")
