"""The gradebook: every graded file given to its student, and joined to its row of marking.csv."""

from collections import defaultdict
from dataclasses import dataclass

from gbteach.checks import normalise_id
from gbteach.course import assignments, current_course, short_name
from gbteach.gradebook.marking_file import (
    NO_FILE,
    MarkingFile,
    MarkingRow,
    has_content,
    hold_outdated_marks,
    points_version,
)
from gbteach.gradebook.origins import origin_of
from gbteach.gradebook.owners import Owners
from gbteach.gradebook.platform_state import EVERY_HOMEWORK, Platform
from gbteach.gradebook.rosters import Roster, plain_id
from gbteach.gradebook.student_results import Attempt, StudentResult, exercise_points, result_of
from gbteach.grading.results import Submission
from gbteach.releases import handout_version
from gbteach.sheets import one_line


@dataclass
class Gradebook:
    submissions: list[Submission]
    rosters: dict[str, Roster]  # by homework
    results: list[StudentResult]
    unmatched_rows: list[MarkingRow]  # rows of marking.csv that belong to nothing here
    conflicts: set[tuple[str, str]]  # the students and homeworks in conflicts.csv

    @property
    def homeworks(self) -> list[str]:
        return sorted({result.homework for result in self.results})

    def of(self, homework: str) -> list[StudentResult]:
        return [result for result in self.results if result.homework == homework]

    def students_of(self, homework: str) -> list[StudentResult]:
        """Without the groups, whose members are there."""
        return [result for result in self.of(homework) if not result.student.is_group]

    def by_page(self) -> dict[str, tuple[StudentResult, Attempt]]:
        return {f.page: (s, a) for s in self.results for a in s.attempts for f in a.files}


def open_gradebook(
    submissions: list[Submission], platform: Platform, marking: MarkingFile
) -> Gradebook:
    """Also brings `marking.entries` up to date: a row for each attempt, and no entry dropped."""
    rosters = _rosters(submissions, platform)
    results = _student_results(submissions, rosters, marking)
    _flag_repeated_ids(submissions, rosters)
    unmatched_rows = _attach(marking, results, rosters)
    _hold_outdated([attempt for result in results for attempt in result.attempts], platform)
    for result in results:
        _update_choice(result, marking)
    for homework in (name for name in rosters if rosters[name].has_groups):
        marked_groups = platform.groups.setdefault(homework, {})
        _join_groups([s for s in results if s.homework == homework], marked_groups)
    marking.entries = [_described(s, attempt) for s in results for attempt in s.attempts]
    marking.entries += [
        entry | {"counts": "no", "note": "Matches nothing."} for entry in unmatched_rows
    ]
    return Gradebook(submissions, rosters, results, unmatched_rows, marking.in_conflict())


def _rosters(submissions: list[Submission], platform: Platform) -> dict[str, Roster]:
    origins = defaultdict(list)
    for file in submissions:
        origins[file.submitted_for].append(origin_of(file.file))
    rosters = {key: platform.roster(key, origins.get(key, ())) for key in platform.sheets}
    return {h: r for h in origins if h and (r := rosters.get(h) or rosters.get(EVERY_HOMEWORK))}


def _student_results(
    submissions: list[Submission], rosters: dict[str, Roster], marking: MarkingFile
) -> list[StudentResult]:
    """One for each student on a roster, and for each other owner of a file."""
    entries = {entry["attempt"]: entry for entry in marking.missing + marking.entries}
    students = {(h, s.key): s for h, roster in rosters.items() for s in roster.students}
    files, owners = defaultdict(list), {}
    for homework in {file.submitted_for for file in submissions} - {""}:
        handed_in = [file for file in submissions if file.submitted_for == homework]
        finder = Owners(handed_in, rosters.get(homework))
        for file in handed_in:
            if file.assignment or file.student_id or origin_of(file.file).platform:
                owner = finder.of(file, entries.get(file.token) or marking.blank())
                owners[file.page], file.owner = owner, owner.student.key
                students.setdefault((homework, file.owner), owner.student)
                files[homework, file.owner].append(file)
    results = [result_of(students[key], key[0], files[key]) for key in sorted(students)]
    for attempt in (attempt for result in results for attempt in result.attempts):
        found = [owners[file.page] for file in attempt.files]
        if found and all(owner.by_typed_id for owner in found):
            attempt.by_typed_id, attempt.doubt = True, min(owner.doubt for owner in found)
    return results


def _hold_outdated(attempts: list[Attempt], platform: Platform) -> None:
    """Hold the results and marks that date from other checks, points or marking guides."""
    versions = {name: handout_version(assignment) for name, assignment in assignments().items()}

    def is_current(attempt: Attempt) -> bool:
        same_checks = attempt.files[-1].checks_version == versions.get(attempt.homework)
        return same_checks and attempt.scale == exercise_points(attempt.homework)

    # A class that an earlier gbcourse graded keeps its points until a file is graded on today's.
    on_todays = {attempt.homework for attempt in attempts if attempt.marks and is_current(attempt)}
    on_todays |= {assignment.name for assignment in current_course().added}
    for attempt in attempts:
        homework, entry = attempt.homework, attempt.entry
        if attempt.marks and not entry["points_version"]:  # a row from an earlier gbcourse
            entry["points_version"] = points_version(attempt.files[-1].first_scale or attempt.scale)
        attempt.is_outdated = (
            homework in on_todays and bool(attempt.marks) and not is_current(attempt)
        )
        guide = str(platform.guide_versions.get(homework, 1))
        hold_outdated_marks(entry, guide, points_version(attempt.scale))


def _update_choice(result: StudentResult, marking: MarkingFile) -> None:
    """A choice is among the attempts that there were, so a newer attempt ends it."""
    for attempt in [result.attempts[-1], *result.ambiguous_attempts]:
        if attempt.files and marking.known_attempts.isdisjoint(f.token for f in attempt.files):
            for chosen in result.chosen:
                chosen.entry["choose"] = ""
            return
    if result.why_undecided and not marking.has_copy:  # format 2 asked for fewer choices
        for attempt in result.attempts:
            if attempt.entry["counts"] == "yes" and attempt.total is not None:
                attempt.entry["choose"] = "x"


def _join_groups(results: list[StudentResult], marked_groups: dict[str, str]) -> None:
    """Moodle lists today's groups. Once a group is marked, it keeps the members that it had."""
    by_key, closed = {s.student.key: s for s in results}, set(marked_groups.values())
    for result in results:
        key, today = result.student.key, result.student.group
        result.group = by_key.get(marked_groups.get(key, "" if today in closed else today))
        if result.group and result.group.total is not None:
            marked_groups[key] = result.group.student.key


def _flag_repeated_ids(submissions: list[Submission], rosters: dict[str, Roster]) -> None:
    """With a roster, two attempts from one account, or under one name, may share an ID."""
    holders = defaultdict(set)
    for file in submissions:
        account = origin_of(file.file).number or file.file
        holder = (file.owner, account) if file.submitted_for in rosters else file.page
        holders[file.assignment, normalise_id(file.student_id)].add(holder)
    for file in submissions:
        shared = len(holders[file.assignment, normalise_id(file.student_id)]) > 1
        file.repeats_id = shared and bool(file.student_id)


def _attach(
    marking: MarkingFile, results: list[StudentResult], rosters: dict[str, Roster]
) -> list[MarkingRow]:
    """Give each attempt its row, and return the filled-in rows that are left over."""
    by_token = {f.token: a for s in results for a in s.attempts for f in a.files}
    by_student = {(plain_id(s.student.key), s.homework): s for s in results}
    by_number = {plain_id(short_name(s.homework)): s.homework for s in results}

    def attempt_of(entry: MarkingRow) -> Attempt | None:
        homework = by_number.get(plain_id(short_name(entry["assignment"])), "")
        key = entry["student"]
        if roster := rosters.get(homework):  # the row may be from the time of another roster
            student = roster.described_by(entry["name"]) or roster.described_by(key)
            key = student.key if student else key
        result = by_student.get((plain_id(key), homework))
        if result and entry["attempt"].lower() == NO_FILE:
            if result.attempts[0].files:  # marked as absent, and has handed in since
                result.attempts.insert(0, Attempt(result.homework, []))
            return result.attempts[0]
        if result and not entry["attempt"] and len(result.attempts) == 1:  # a typed-in row
            return result.attempts[0]
        return by_token.get(entry["attempt"].lower())

    unmatched_rows, rows = [], dict[Attempt, int]()
    for row, entry in enumerate(marking.entries, 1):
        if not has_content(entry):
            continue
        if not (attempt := attempt_of(entry)):
            unmatched_rows.append(entry)
        elif attempt in rows:
            cause = f"row {rows[attempt] + 1} marks the same work. Delete one of the two."
            raise marking.sheet.error(cause, row)
        else:
            attempt.entry, rows[attempt] = entry, row
    lost = [(entry, attempt_of(entry)) for entry in marking.missing]
    for attempt in (attempt for result in results for attempt in result.attempts):
        attempt.entry = attempt.entry or marking.blank()
    for entry, attempt in lost:
        marking.restore(entry, attempt.entry if attempt else None)
    return unmatched_rows


def _described(result: StudentResult, attempt: Attempt) -> MarkingRow:
    file, counts = attempt.file, result.counts(attempt)
    note = result.why_no_total if counts != "no" else "Another attempt counts."
    if not note and result.source is not result:
        note = f"Has the mark of {result.source.student.key}."
    attempt.entry |= {
        "student": result.student.key,
        "assignment": result.homework,
        "name": one_line(result.student.name),
        "score": "" if attempt.score is None else f"{attempt.score:g}",
        "counts": counts,
        "note": f"Late. {note}".strip() if attempt.late else note,
        "file": one_line(file.label) if file else "",
        "attempt": attempt.files[0].token if file else NO_FILE,
    }
    return attempt.entry
