"""The gradebook: every graded file given to its student, and joined to its row of marking.csv."""

from collections import defaultdict
from copy import deepcopy
from dataclasses import dataclass

from gbcourse.checks import normalise_id
from gbcourse.gradebook.enrolling import EVERY_HOMEWORK
from gbcourse.gradebook.entries import NO_FILE, Marking, MarkingRow, has_content
from gbcourse.gradebook.origins import origin_of
from gbcourse.gradebook.rosters import Roster, Student, plain_id, read_roster
from gbcourse.gradebook.sheets import Sheet, one_line
from gbcourse.gradebook.standing import Attempt, Standing, standing_of
from gbcourse.grading.results import Submission
from gbcourse.grading.store import Platform


@dataclass
class Gradebook:
    submissions: list[Submission]
    rosters: dict[str, Roster]  # by homework
    standings: list[Standing]
    strays: list[MarkingRow]  # rows of marking.csv that belong to nothing here

    @property
    def homeworks(self) -> list[str]:
        return sorted({standing.homework for standing in self.standings})

    def of(self, homework: str) -> list[Standing]:
        return [standing for standing in self.standings if standing.homework == homework]

    def by_page(self) -> dict[str, tuple[Standing, Attempt]]:
        return {f.page: (s, a) for s in self.standings for a in s.attempts for f in a.files}


def open_gradebook(
    submissions: list[Submission], platform: Platform, marking: Marking
) -> Gradebook:
    """Also brings `marking.entries` up to date: a row for each attempt, and no entry dropped."""
    sheets = {
        name: read_roster(Sheet(**deepcopy(sheet))) for name, sheet in platform.sheets.items()
    }
    homeworks = {file.set_as for file in submissions} - {""}
    rosters = {h: r for h in homeworks if (r := sheets.get(h) or sheets.get(EVERY_HOMEWORK))}
    entries = {entry["attempt"]: entry for entry in marking.entries}
    accounts = defaultdict(set)  # those from which each typed ID came
    for file in submissions:
        accounts[file.assignment, normalise_id(file.student_id)].add(origin_of(file.file).number)

    students = {(h, s.key): s for h, roster in rosters.items() for s in roster.students}
    files = defaultdict(list)
    for file in submissions:
        if file.set_as and (file.assignment or origin_of(file.file).platform):
            is_shared = len(accounts[file.assignment, normalise_id(file.student_id)] - {""}) > 1
            entry = entries.get(file.token) or marking.blank()
            student = _owner(file, rosters.get(file.set_as), entry, is_shared)
            file.owner = student.key
            students.setdefault((file.set_as, student.key), student)
            files[file.set_as, student.key].append(file)
    standings = [standing_of(students[key], key[0], files[key]) for key in sorted(students)]
    _flag_repeated_ids(submissions, rosters)

    strays = _attach(marking, standings, rosters)
    marking.entries = [_described(s, attempt) for s in standings for attempt in s.attempts]
    marking.entries += [entry | {"counts": "no", "note": "Matches nothing."} for entry in strays]
    return Gradebook(submissions, rosters, standings, strays)


def _owner(
    file: Submission, roster: Roster | None, entry: MarkingRow, id_is_shared: bool
) -> Student:
    """The instructor's word decides, then the platform's, and last the student's."""
    origin, typed = origin_of(file.file), one_line(normalise_id(file.student_id))
    account = one_line(f"{origin.name}_{origin.number}" if origin.platform else "")
    if given_to := entry["give_to"]:
        return (roster and roster.described_by(given_to)) or Student(normalise_id(given_to))
    if not roster:
        return Student((id_is_shared and account) or typed or account or one_line(file.file))
    if student := roster.named_by(origin):
        return student
    # Somebody whom the platform names, and the roster does not, gets no classmate's mark.
    if origin.platform == roster.platform != "" and origin.name != "anon":
        before = "" if roster.described_by(entry["student"]) else entry["student"]  # has dropped
        key = origin.number if origin.platform == "Canvas" else before or f"unknown: {account}"
        return Student(key, entry["name"] or origin.name)
    return roster.with_id(typed) or Student(f"unknown: {typed or account or one_line(file.file)}")


def _flag_repeated_ids(submissions: list[Submission], rosters: dict[str, Roster]) -> None:
    """With a roster, two attempts from one account, or under one name, may share an ID."""
    holders = defaultdict(set)
    for file in submissions:
        account = origin_of(file.file).number or file.file
        holder = (file.owner, account) if file.set_as in rosters else file.page
        holders[file.assignment, normalise_id(file.student_id)].add(holder)
    for file in submissions:
        shared = len(holders[file.assignment, normalise_id(file.student_id)]) > 1
        file.repeats_id = shared and bool(file.student_id)


def _attach(
    marking: Marking, standings: list[Standing], rosters: dict[str, Roster]
) -> list[MarkingRow]:
    """Give each attempt its row, and return the filled-in rows that are left over."""
    by_token = {f.token: a for s in standings for a in s.attempts for f in a.files}
    by_student = {(plain_id(s.student.key), s.homework): s for s in standings}
    by_number = {plain_id(s.homework[:2]): s.homework for s in standings}
    strays, rows = [], dict[Attempt, int]()
    for row, entry in enumerate(marking.entries, 1):
        if not has_content(entry):
            continue
        attempt = by_token.get(entry["attempt"].lower())
        homework, key = by_number.get(plain_id(entry["assignment"][:2]), ""), entry["student"]
        if roster := rosters.get(homework):  # the row may be from the time of another roster
            student = roster.described_by(entry["name"]) or roster.described_by(key)
            key = student.key if student else key
        standing = by_student.get((plain_id(key), homework))
        if standing and entry["attempt"].lower() == NO_FILE:
            if standing.attempts[0].files:  # marked as absent, and has handed in since
                standing.attempts.insert(0, Attempt(standing.homework, []))
            attempt = standing.attempts[0]
        elif standing and not entry["attempt"] and len(standing.attempts) == 1:  # a typed-in row
            attempt = standing.attempts[0]
        if not attempt:
            strays.append(entry)
        elif attempt in rows:
            cause = f"row {rows[attempt] + 1} marks the same work. Delete one of the two."
            raise marking.sheet.error(cause, row)
        else:
            attempt.entry, rows[attempt] = entry, row
    for attempt in (attempt for standing in standings for attempt in standing.attempts):
        attempt.entry = attempt.entry or marking.blank()
    return strays


def _described(standing: Standing, attempt: Attempt) -> MarkingRow:
    file, counts = attempt.file, standing.counts(attempt)
    note = standing.unfinished if counts != "no" else "Another attempt counts."
    attempt.entry |= {
        "student": standing.student.key,
        "assignment": standing.homework,
        "name": one_line(standing.student.name),
        "score": "" if attempt.score is None else f"{attempt.score:g}",
        "counts": counts,
        "note": f"{'Late. ' * attempt.late}{note}".strip(),
        "file": one_line(file.label) if file else "",
        "attempt": attempt.files[0].token if file else NO_FILE,
    }
    return attempt.entry
