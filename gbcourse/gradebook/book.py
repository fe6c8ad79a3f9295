"""The gradebook: every graded file given to its student, and joined to its row of marking.csv."""

from collections import Counter, defaultdict
from copy import deepcopy
from dataclasses import asdict, dataclass

from gbcourse.checks import normalise_id
from gbcourse.gradebook.entries import NO_FILE, Entry, Marking, has_content
from gbcourse.gradebook.origins import origin_of
from gbcourse.gradebook.rosters import Roster, Student, plain_id, read_roster
from gbcourse.gradebook.sheets import Sheet, one_line
from gbcourse.gradebook.standing import Attempt, Standing, standing_of
from gbcourse.grading.results import Submission
from gbcourse.grading.store import Platform

EVERY_HOMEWORK = ""  # the key of a roster that is not one homework's worksheet


@dataclass
class Gradebook:
    submissions: list[Submission]
    rosters: dict[str, Roster]  # by homework
    standings: list[Standing]
    strays: list[Entry]  # rows of marking.csv that belong to nothing here

    @property
    def homeworks(self) -> list[str]:
        return sorted({standing.homework for standing in self.standings})

    def of(self, homework: str) -> list[Standing]:
        return [standing for standing in self.standings if standing.homework == homework]

    def by_page(self) -> dict[str, tuple[Standing, Attempt]]:
        return {f.page: (s, a) for s in self.standings for a in s.attempts for f in a.files}


def enrol(
    platform: Platform, roster: Roster | None, given: list[Submission], stored: list[Submission]
) -> None:
    """Remember the roster, and which homework the files just `given` were asked to be."""
    downloads = defaultdict(list)
    for file in given if roster or platform.sheets else []:
        if (origin := origin_of(file.file)).platform:
            downloads[origin.download].append(file)
    for files in downloads.values():  # a download is one assignment
        for file in files:
            file.expected = file.expected or _commonest_homework(files)
    platform.homework = _commonest_homework(given) or platform.homework
    if roster and roster.platform == "Moodle":
        files = sum(downloads.values(), []) or stored
        homework = _commonest_homework([f for f in files if roster.named_by(origin_of(f.file))])
        if not homework:
            raise roster.sheet.error(
                "none of these files is from one of its participants. "
                "Each Moodle assignment has a worksheet of its own."
            )
        platform.sheets[homework] = asdict(roster.sheet)
    elif roster:
        platform.sheets[EVERY_HOMEWORK] = asdict(roster.sheet)


def open_gradebook(
    submissions: list[Submission], platform: Platform, marking: Marking
) -> Gradebook:
    """Also brings `marking.entries` up to date: a row for each attempt, and no entry dropped."""
    sheets = {
        name: read_roster(Sheet(**deepcopy(sheet))) for name, sheet in platform.sheets.items()
    }
    homeworks = {file.set_as for file in submissions} - {""}
    rosters = {h: r for h in homeworks if (r := sheets.get(h) or sheets.get(EVERY_HOMEWORK))}
    given_to = {entry["attempt"]: entry["student"] for entry in marking.entries}

    students = {(h, s.key): s for h, roster in rosters.items() for s in roster.students}
    files = defaultdict(list)
    for file in submissions:
        student = _owner(file, rosters.get(file.set_as), given_to.get(file.token, ""))
        if file.set_as and (file.assignment or origin_of(file.file).platform):
            file.owner = student.key
            students.setdefault((file.set_as, student.key), student)
            files[file.set_as, student.key].append(file)
    standings = [standing_of(students[key], key[0], files[key]) for key in sorted(students)]
    _flag_repeated_ids(submissions, rosters)

    strays = _attach(marking, standings)
    marking.entries = [_described(s, attempt) for s in standings for attempt in s.attempts]
    marking.entries += [entry | {"counts": "no", "note": "Matches nothing."} for entry in strays]
    return Gradebook(submissions, rosters, standings, strays)


def _commonest_homework(files: list[Submission]) -> str:
    counts = Counter(file.set_as for file in files if file.set_as)
    return max(counts, key=counts.__getitem__, default="")


def _owner(file: Submission, roster: Roster | None, given_to: str) -> Student:
    """The platform's word decides; without it, the instructor's, and then the student's."""
    origin, typed = origin_of(file.file), normalise_id(file.student_id)
    account = f"{origin.name}_{origin.number}" if origin.platform else ""
    if not roster:
        return Student(one_line(account or typed or file.file))
    # Somebody whom the platform names, and the roster does not, gets no classmate's mark.
    is_named = origin.platform == roster.platform != "" and origin.name != "anon"
    return (
        roster.named_by(origin)
        or roster.with_key(given_to)
        or (None if is_named else roster.with_id(typed))
        or Student(f"unknown: {one_line(account or typed or file.file)}")
    )


def _flag_repeated_ids(submissions: list[Submission], rosters: dict[str, Roster]) -> None:
    """With a roster, one student's two attempts may share an ID."""
    holders = defaultdict(set)
    for file in submissions:
        holder = (file.owner, origin_of(file.file).number) if file.set_as in rosters else file.page
        holders[file.assignment, normalise_id(file.student_id)].add(holder)
    for file in submissions:
        shared = len(holders[file.assignment, normalise_id(file.student_id)]) > 1
        file.repeats_id = shared and bool(file.student_id)


def _attach(marking: Marking, standings: list[Standing]) -> list[Entry]:
    """Give each attempt its row, and return the filled-in rows that are left over."""
    by_token = {f.token: a for s in standings for a in s.attempts for f in a.files}
    by_student = {(plain_id(s.student.key), plain_id(s.homework[:2])): s for s in standings}
    strays, rows = [], dict[Attempt, int]()
    for row, entry in enumerate(marking.entries, 1):
        if not has_content(entry):
            continue
        attempt = by_token.get(entry["attempt"].lower())
        standing = by_student.get((plain_id(entry["student"]), plain_id(entry["assignment"][:2])))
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


def _described(standing: Standing, attempt: Attempt) -> Entry:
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
