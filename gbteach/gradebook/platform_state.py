"""platform.json: the class's rosters, the homework that each is for, and what was uploaded."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterable
from copy import deepcopy
from dataclasses import asdict, dataclass, field
from pathlib import Path
from statistics import mode
from typing import Any, Self

from gbteach.course import CourseError, assignments, short_name
from gbteach.gradebook.origins import Origin, origin_of
from gbteach.gradebook.rosters import ID_TITLE, POINTS_TITLE, Roster, listed, read_roster
from gbteach.grading.results import Submission
from gbteach.grading.store import STATE_FOLDER, read_json, write_json
from gbteach.sheets import Sheet
from gbteach.writing import digest_of

EVERY_HOMEWORK = ""  # the key of a roster that is not one homework's worksheet
NO_COLUMN = "none"
A_CLASS = 3  # if this many files are all another homework, then --assignment is wrong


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
    # By attempt, digests of what markers have said of it since it was last put in a share.
    merged: dict[str, list[str]] = field(default_factory=dict)
    # By homework, the group of each student whose group has been marked.
    groups: dict[str, dict[str, str]] = field(default_factory=dict)
    # By homework, the points of the marking guide. The next run may not have the solutions.
    guides: dict[str, list[tuple[float, str]]] = field(default_factory=dict)
    guide_versions: dict[str, int] = field(default_factory=dict)
    guide_records: dict[str, dict[str, Any]] = field(default_factory=dict)  # to notice a change

    @classmethod
    def load(cls, out: Path) -> Self:
        return cls(**read_json(out / STATE_FOLDER / "platform.json"))

    def save(self, out: Path) -> None:
        write_json(out / STATE_FOLDER / "platform.json", asdict(self))

    def roster(self, key: str, origins: Iterable[Origin] = ()) -> Roster:
        """One of the `sheets`, in a copy that an upload may fill in."""
        id_column = self.id_column if key == EVERY_HOMEWORK else ""
        return read_roster(Sheet(**deepcopy(self.sheets[key])), origins, id_column)


def apply_roster(
    platform: Platform, roster: Roster | None, given: list[Submission], stored: list[Submission]
) -> None:
    """Update `platform` and the files just `given`, or refuse the run before it changes a mark."""
    if roster or platform.sheets:
        _settle_homework(given, stored)
    platform.homework = _commonest_homework(given) or platform.homework
    for file in given:
        if file.student_id and not file.submitted_for:  # an assignment whose folder was not given
            file.expected = platform.homework
    if roster and roster.platform == "Moodle":
        _add_worksheet(platform, roster.sheet, given, stored)
    elif roster:
        _replace_sheet(platform, EVERY_HOMEWORK, roster)
        platform.id_column = roster.id_column


def choose_column(platform: Platform, wanted: str) -> None:
    """Remember which of the sheet's columns is to get the marks of the present homework."""
    roster = platform.roster(EVERY_HOMEWORK) if EVERY_HOMEWORK in platform.sheets else None
    offered = roster.canvas_assignments if roster and roster.platform else {}
    if roster and not roster.platform and wanted != NO_COLUMN:
        wanted = roster.sheet.find_column(wanted, "--mark-column")
        offered = {wanted: wanted}
        is_id = wanted == roster.id_column or ID_TITLE.fullmatch(wanted)
        if is_id or (roster.is_export and not POINTS_TITLE.search(wanted)):
            raise roster.sheet.error(f'the column "{wanted}" does not take points.')
    found = [key for key, title in offered.items() if wanted in (key, title, f"{title} ({key})")]
    if len(found) != 1 and wanted != NO_COLUMN:
        raise CourseError(f"--column must name one of Canvas's assignments: {listed(offered)}")
    key = found[0] if found else NO_COLUMN
    for other in {marked.partition("/")[0] for marked in platform.marks_seen} - {platform.homework}:
        if canvas_column(offered, platform.columns, other) == key:
            raise CourseError(
                f"{offered[key]} has the marks of {other}. If that is the mistake, first grade "
                f"{other} again with its own --column, or with --column {NO_COLUMN}."
            )
    others = {homework: taken for homework, taken in platform.columns.items() if taken != key}
    platform.columns = others | {platform.homework: key}


def canvas_column(offered: dict[str, str], chosen: dict[str, str], homework: str) -> str | None:
    """The chosen column, or one titled as "Homework 02". "Homework 2" could be any homework."""
    if homework in chosen:
        return chosen[homework] if chosen[homework] in offered else None
    number, words = short_name(homework), homework.partition("_")[2].replace("_", ".")
    topic = re.escape(assignments()[homework].title) if homework in assignments() else words
    pattern = rf"(?i)(homework|hw)[\W_]*{number}(?!\d)|{number}[\W_]*({words}|{topic})"
    if number == homework:  # an instructor's own has no number, so its whole name or title must fit
        pattern = rf"(?i)^({re.sub('[_-]', '.?', homework)}|{topic})$"
    found = [k for k in offered if k not in chosen.values() and re.search(pattern, offered[k])]
    return found[0] if len(found) == 1 else None


def _settle_homework(given: list[Submission], stored: list[Submission]) -> None:
    """All the files of one download were handed in for the same homework."""
    before = {(file.file, file.digest): file.expected for file in stored}
    downloads = defaultdict(list)
    for file in given:
        if (origin := origin_of(file.file)).platform:
            downloads[origin.download].append(file)
    for files in downloads.values():
        found = [file.assignment for file in files if file.assignment]
        if (asked := files[0].expected) and asked not in found and len(found) >= A_CLASS:
            raise CourseError(f"None of these files is {asked}. Most are {mode(found)}.")
        for file in files:
            file.expected = file.expected or before.get((file.file, file.digest), "")
        homework = _commonest_homework(files)
        for file in files:
            file.expected = file.expected or homework
    if downloads and not any(file.submitted_for for file in given):
        raise CourseError(
            "None of these files can be read as a homework. If this is the right download, say "
            "which homework it is with --assignment."
        )


def _add_worksheet(
    platform: Platform, sheet: Sheet, given: list[Submission], stored: list[Submission]
) -> None:
    downloaded = [file for file in given if origin_of(file.file).platform]
    files = (
        downloaded or [file for file in stored if file.submitted_for == platform.homework] or stored
    )
    roster = read_roster(sheet, [origin_of(file.file) for file in files])
    homework = _commonest_homework([f for f in files if roster.named_by(origin_of(f.file))])
    if not homework:
        raise sheet.error(
            "none of these files is from one of its participants. "
            "Each Moodle assignment has a worksheet of its own."
        )
    numbers = {student.number for student in roster.students}
    regraded = {(file.file, file.digest) for file in given}
    for other in list(platform.sheets):
        earlier = platform.roster(other)
        is_same = earlier.platform == "Moodle" and numbers & {s.number for s in earlier.students}
        if other == homework and not is_same:
            raise sheet.error(
                f"{homework} has the worksheet of another assignment, {earlier.sheet.name}. "
                "Check --assignment, or give this one an --out of its own."
            )
        if other != homework and is_same:
            # Groups keep their names and numbers from week to week, so any worksheet would fit.
            theirs = {(file.file, file.digest) for file in stored if file.submitted_for == other}
            if roster.has_groups and not theirs & regraded:
                raise sheet.error(f"this is the worksheet of {other}. Give that of {homework}.")
            del platform.sheets[other]
    if _replace_sheet(platform, homework, roster):  # an old worksheet says nothing of new files
        for file in downloaded:
            student = roster.named_by(origin_of(file.file))
            file.on_time = bool(student and student.on_time)


def _replace_sheet(platform: Platform, homework: str, roster: Roster) -> bool:
    """Returns whether its sheet differs from the one before."""
    new, old = asdict(roster.sheet), platform.sheets.get(homework)
    if new == old:
        return False
    if old and roster.is_export and digest_of(ascii(new).encode()) in platform.replaced_sheets:
        raise roster.sheet.error(
            f"you have given a newer sheet since, {old['name']}, and this one could undo its "
            "marks. Give a fresh sheet, or leave out --roster. If this one is fresh, rename it."
        )
    if old:
        platform.replaced_sheets.append(digest_of(ascii(old).encode()))
    if old and roster.platform == "Moodle":
        _follow_new_keys(platform, homework, platform.roster(homework), roster)
    platform.sheets[homework] = new
    prefix = homework and f"{homework}/"
    platform.newer_than_sheet = [k for k in platform.newer_than_sheet if not k.startswith(prefix)]
    return True


def _follow_new_keys(platform: Platform, homework: str, old: Roster, new: Roster) -> None:
    """Once Moodle reveals who an anonymous participant is, they go by their email address."""
    keys = {student.number: student.key for student in new.students}
    records: list[dict[str, Any]] = [platform.marks_seen, platform.comments_sent]
    for record, student in itertools.product(records, old.students):
        if (key := f"{homework}/{student.key}") in record and student.number in keys:
            record[f"{homework}/{keys[student.number]}"] = record.pop(key)


def _commonest_homework(files: list[Submission]) -> str:
    return mode([file.submitted_for for file in files if file.submitted_for] or [""])
