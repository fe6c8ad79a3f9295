"""What the instructor should know about the students, before the marks go out."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from gbteach.gradebook.book import Gradebook
from gbteach.gradebook.entries import has_content
from gbteach.gradebook.rosters import Roster, plain_id
from gbteach.gradebook.standing import NOTHING_HANDED_IN, WRITTEN_UNMARKED, Standing

KINDS = {NOTHING_HANDED_IN: "Handed in nothing", WRITTEN_UNMARKED: "Still to mark"}
NOT_ON_THE_ROSTER = "If the ID is mistyped, name the student under give_to in marking.csv."


@dataclass(frozen=True)
class Notice:
    kind: str
    standing: Standing
    detail: str = ""


def notices(book: Gradebook, homework: str) -> Iterator[Notice]:
    standings, roster = book.of(homework), book.rosters.get(homework)
    if roster:
        yield from _on_status(standings, roster)
    holders = defaultdict(list)
    for standing in standings:
        holders[plain_id(_typed(standing))].append(standing.student)
    for standing in standings:
        if standing.has_changed_group:
            marked_with = standing.group.student.key if standing.group else "no group"
            detail = f"Marked with {marked_with}, which stands unless you give an override."
            yield Notice("Has changed group", standing, detail)
        if standing.source is not standing and standing.unfinished == standing.source.unfinished:
            continue  # the group is listed
        if standing.unfinished:
            kind = KINDS.get(standing.unfinished, "Held back")
            files = [a.file.label for a in standing.attempts if a.file and standing.undecided]
            listed = f" The files: {'; '.join(files)}" if files else ""
            yield Notice(kind, standing, standing.unfinished + listed)
        elif not (standing.handed_in or standing.group):
            yield Notice(KINDS[NOTHING_HANDED_IN], standing)
        if standing.counted.late:
            yield Notice("Late", standing)
        yield from _on_attempts(standing)
        if (typed := _typed(standing)) and len(sharing := holders[plain_id(typed)]) > 1:
            others = [s.name or s.key for s in sharing if s != standing.student]
            yield Notice("Shared ID", standing, f"Typed {typed}, as did {'; '.join(others[:5])}.")
        if roster and standing.counted.is_homework and standing.counted.files[-1].outcome.marks:
            yield from _on_identity(standing, roster)
        elif roster and standing.student.row is None:
            yield Notice("Not on the roster", standing)


def _on_status(standings: list[Standing], roster: Roster) -> Iterator[Notice]:
    """Moodle's download holds drafts too, and we keep a file that a student has since removed."""
    from_moodle = [s for s in standings if s.student.status and s.counted.origin.platform]
    statuses = Counter(standing.student.status for standing in from_moodle)
    commonest = max(statuses, key=statuses.__getitem__, default="")
    submitted = "Submitted for grading" if roster.is_english_worksheet else commonest
    for standing in from_moodle:
        if standing.student.status != submitted:
            detail = f'The worksheet says "{standing.student.status}". It is marked all the same.'
            yield Notice("Draft or withdrawn", standing, detail)


def _typed(standing: Standing) -> str:
    return file.student_id if (file := standing.counted.file) else ""


def _on_attempts(standing: Standing) -> Iterator[Notice]:
    others = [attempt for attempt in standing.attempts if attempt is not standing.counted]
    if standing.undecided or not others:
        return
    is_latest = standing.counted is standing.attempts[-1]
    which = "The latest counts." if is_latest else "You chose one that is not the latest."
    yield Notice("Several attempts", standing, "You chose one." if standing.question else which)
    if any(has_content(attempt.entry) for attempt in others):
        yield Notice("Marked, then replaced", standing, "The earlier mark is kept, and unused.")


def _on_identity(standing: Standing, roster: Roster) -> Iterator[Notice]:
    student, typed, origin = standing.student, _typed(standing), standing.counted.origin
    numbers = [known for known in student.ids if known and "@" not in known]
    if student.row is None:
        yield Notice(
            "Not on the roster", standing, f"Typed {typed or 'no ID'}. {NOT_ON_THE_ROSTER}"
        )
    elif numbers and plain_id(typed) not in map(plain_id, filter(None, student.ids)):
        detail = f"Typed {typed or 'no ID'}; the roster has {' and '.join(numbers)}."
        yield Notice("ID differs from the roster", standing, detail)
    elif (roster.platform or origin.platform) and roster.named_by(origin) != student:
        how = (
            "Given by you." if standing.counted.entry["give_to"] else "Known only by the typed ID."
        )
        yield Notice("Not named by the platform", standing, how)
