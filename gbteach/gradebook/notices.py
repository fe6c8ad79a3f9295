"""What the instructor should know about the students, before the marks go out."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import mode

from gbteach.gradebook.book import Gradebook
from gbteach.gradebook.marking_file import has_content
from gbteach.gradebook.rosters import Roster, plain_id
from gbteach.gradebook.student_results import (
    GUIDE_CHANGED,
    NOTHING_HANDED_IN,
    WRITTEN_UNMARKED,
    StudentResult,
)

KINDS = {
    NOTHING_HANDED_IN: "Handed in nothing",
    WRITTEN_UNMARKED: "Still to mark",
    GUIDE_CHANGED: "To mark again, because the marking guide has changed",
}
NOT_ON_THE_ROSTER = "If the ID is mistyped, name the student under give_to in marking.csv."


@dataclass(frozen=True)
class Notice:
    kind: str
    result: StudentResult
    detail: str = ""


def notices(book: Gradebook, homework: str) -> Iterator[Notice]:
    results, roster = book.of(homework), book.rosters.get(homework)
    if roster:
        yield from _on_status(results, roster)
    holders = defaultdict(list)
    for result in results:
        holders[plain_id(_typed(result))].append(result.student)
    for result in results:
        if result.has_changed_group:
            marked_with = result.group.student.key if result.group else "no group"
            detail = f"Marked with {marked_with}, which stands unless you give an override."
            yield Notice("Has changed group", result, detail)
        if result.source is not result and result.why_no_total == result.source.why_no_total:
            continue  # the group is listed
        if result.why_no_total:
            kind = KINDS.get(result.why_no_total, "Held back")
            files = [a.file.label for a in result.attempts if a.file and result.why_undecided]
            listed = f" The files: {'; '.join(files)}" if files else ""
            yield Notice(kind, result, result.why_no_total + listed)
        elif not (result.handed_in or result.group):
            yield Notice(KINDS[NOTHING_HANDED_IN], result)
        if result.counted.late:
            yield Notice("Late", result)
        yield from _on_attempts(result)
        if (typed := _typed(result)) and len(sharing := holders[plain_id(typed)]) > 1:
            others = [s.name or s.key for s in sharing if s != result.student]
            yield Notice("Shared ID", result, f"Typed {typed}, as did {'; '.join(others[:5])}.")
        if roster and result.counted.is_homework and result.counted.files[-1].outcome.marks:
            yield from _on_identity(result, roster)
        elif roster and result.student.row is None:
            yield Notice("Not on the roster", result)


def _on_status(results: list[StudentResult], roster: Roster) -> Iterator[Notice]:
    """Moodle's download holds drafts too, and we keep a file that a student has since removed."""
    from_moodle = [s for s in results if s.student.status and s.counted.origin.platform]
    commonest = mode([result.student.status for result in from_moodle] or [""])
    submitted = "Submitted for grading" if roster.is_english_worksheet else commonest
    for result in from_moodle:
        if result.student.status != submitted:
            detail = f'The worksheet says "{result.student.status}". It is marked all the same.'
            yield Notice("Draft or withdrawn", result, detail)


def _typed(result: StudentResult) -> str:
    return file.student_id if (file := result.counted.file) else ""


def _on_attempts(result: StudentResult) -> Iterator[Notice]:
    others = [attempt for attempt in result.attempts if attempt is not result.counted]
    if result.why_undecided or not others:
        return
    is_latest = result.counted is result.attempts[-1]
    which = "The latest counts." if is_latest else "You chose one that is not the latest."
    yield Notice(
        "Several attempts", result, "You chose one." if result.why_choice_needed else which
    )
    if any(has_content(attempt.entry) for attempt in others):
        yield Notice("Marked, then replaced", result, "The earlier mark is kept, and unused.")


def _on_identity(result: StudentResult, roster: Roster) -> Iterator[Notice]:
    student, typed, origin = result.student, _typed(result), result.counted.origin
    numbers = [known for known in student.ids if known and "@" not in known]
    if student.row is None:
        yield Notice("Not on the roster", result, f"Typed {typed or 'no ID'}. {NOT_ON_THE_ROSTER}")
    elif numbers and plain_id(typed) not in map(plain_id, filter(None, student.ids)):
        detail = f"Typed {typed or 'no ID'}; the roster has {' and '.join(numbers)}."
        yield Notice("ID differs from the roster" if typed else "No ID typed", result, detail)
    elif (roster.platform or origin.platform) and roster.named_by(origin) != student:
        how = "Given by you." if result.counted.entry["give_to"] else "Known only by the typed ID."
        yield Notice("Not named by the platform", result, how)
