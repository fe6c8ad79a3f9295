"""Store the roster that a run was given, and decide which homework its files are for."""

import itertools
import re
from collections import Counter, defaultdict
from dataclasses import asdict
from typing import Any

from gbteach.course import CourseError, assignments, short_name
from gbteach.gradebook.origins import origin_of
from gbteach.gradebook.platform_state import Platform
from gbteach.gradebook.rosters import (
    ID_TITLE,
    POINTS_TITLE,
    Roster,
    canvas_assignments,
    find_column,
    listed,
    read_roster,
)
from gbteach.grading.results import Submission
from gbteach.sheets import Sheet
from gbteach.writing import digest_of

EVERY_HOMEWORK = ""  # the key of a roster that is not one homework's worksheet
NO_COLUMN = "none"
A_CLASS = 3  # if this many files are all another homework, then --assignment is wrong


def apply_roster(
    platform: Platform, roster: Roster | None, given: list[Submission], stored: list[Submission]
) -> None:
    """Update `platform` and the files just `given`, or refuse the run before it changes a mark."""
    if roster or platform.sheets:
        _settle_homework(given, stored)
    platform.homework = _commonest_homework(given) or platform.homework
    if roster and roster.platform == "Moodle":
        _add_worksheet(platform, roster.sheet, given, stored)
    elif roster:
        _replace_sheet(platform, EVERY_HOMEWORK, roster)
        platform.id_column = roster.id_column


def choose_column(platform: Platform, wanted: str) -> None:
    """Remember which of the sheet's columns is to get the marks of the present homework."""
    stored = platform.sheets.get(EVERY_HOMEWORK)
    roster = read_roster(Sheet(**stored), (), platform.id_column) if stored else None
    offered = canvas_assignments(roster.sheet) if roster and roster.platform else {}
    if roster and not roster.platform and wanted != NO_COLUMN:
        wanted = find_column(roster.sheet, wanted, "--mark-column")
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
        found = Counter(file.assignment for file in files if file.assignment)
        if (asked := files[0].expected) and not found[asked] and found.total() >= A_CLASS:
            raise CourseError(f"None of these files is {asked}. Most are {_commonest(found)}.")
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
    for other, stored_sheet in list(platform.sheets.items()):
        earlier = read_roster(Sheet(**stored_sheet), (), "" if other else platform.id_column)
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
        _follow_new_keys(platform, homework, read_roster(Sheet(**old)), roster)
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
    return _commonest(Counter(file.submitted_for for file in files if file.submitted_for))


def _commonest(counts: Counter[str]) -> str:
    return max(counts, key=counts.__getitem__, default="")
