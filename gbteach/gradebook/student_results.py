"""One student's result on one homework: which attempt counts, and what it is worth."""

import re
from dataclasses import dataclass, field

from gbteach.course import assignments
from gbteach.gradebook.marking_file import FILE, OUTDATED, MarkingRow
from gbteach.gradebook.origins import Origin, origin_of
from gbteach.gradebook.rosters import Student
from gbteach.grading.cells import blank_homework
from gbteach.grading.results import ExerciseResult, Status, Submission, sum_if_marked
from gbteach.sheets import number_in

NOTHING_HANDED_IN = "Nothing was handed in."
WRITTEN_UNMARKED = "The written answer is not marked."
GUIDE_CHANGED = (
    "The marking guide has changed since this was marked. Mark it again, or, if the mark still "
    f'holds, delete the word "{OUTDATED.strip()}" from its cells in {FILE}.'
)
OVERRIDE_OUTDATED = (
    "The points or the marking guide have changed since this override was given. Type it again, "
    f'or, if it still holds, delete the word "{OUTDATED.strip()}" from its cell in {FILE}.'
)


def exercise_points(homework: str) -> dict[str, float]:
    """What each exercise is worth today."""
    known = assignments().get(homework)
    return {exercise.name: exercise.points for exercise in known.exercises} if known else {}


def written_points(homework: str) -> float:
    questions = blank_homework(homework).written_questions if homework in assignments() else []
    return round(sum(answer.points for _, answer in questions), 6)


@dataclass(eq=False)
class Attempt:
    """One piece of work. It may have come several times, or with nothing at all handed in."""

    homework: str
    files: list[Submission]  # all with the same cells, the newest last
    entry: MarkingRow = field(default_factory=dict)
    late: bool = False
    by_typed_id: bool = False  # nothing else says whose it is
    doubt: str = ""  # what speaks against the typed ID
    is_outdated: bool = False  # it was graded on other exercises or points than today's

    @property
    def file(self) -> Submission | None:
        return self.files[-1] if self.files else None

    @property
    def origin(self) -> Origin:
        return origin_of(self.file.file if self.file else "")

    @property
    def is_homework(self) -> bool:
        return any(file.assignment == self.homework for file in self.files)

    @property
    def marks(self) -> dict[str, ExerciseResult]:
        return self.files[-1].outcome.marks if self.is_homework else {}

    @property
    def decisions(self) -> dict[str, bool]:
        """The exercises that the instructor has passed or failed by hand."""
        passed, failed = self._names("pass_exercises"), self._names("fail_exercises")
        return dict.fromkeys(passed, True) | dict.fromkeys(failed, False)

    def _names(self, column: str) -> list[str]:
        return re.findall(r"[^\s,;]+", self.entry[column])

    @property
    def points(self) -> dict[str, float | None]:
        """For each exercise, by the instructor's decision or else the grader's."""
        decisions = self.decisions
        return {
            name: mark.worth * decisions[name] if name in decisions else mark.points
            for name, mark in self.marks.items()
        }

    @property
    def score(self) -> float | None:
        known = assignments().get(self.homework)
        is_all_written = self.is_homework and known and not (known.exercises or self.marks)
        return 0 if is_all_written else sum_if_marked(self.points)

    @property
    def scale(self) -> dict[str, float]:
        """What each exercise is worth in the total."""
        is_as_marked = self.marks and not self.is_outdated
        return self.files[-1].scale if is_as_marked else exercise_points(self.homework)

    @property
    def maximum(self) -> float:
        return sum(self.scale.values()) + written_points(self.homework)

    @property
    def written(self) -> float | None:
        return number_in(self.entry["written"])

    @property
    def override(self) -> float | None:
        return number_in(self.entry["override"])

    @property
    def why_no_total(self) -> str:
        """Why there is no total yet."""
        for title, most in ("written", written_points(self.homework)), ("override", self.maximum):
            value = number_in(cell := self.entry[title])
            if cell.startswith(OUTDATED):
                return GUIDE_CHANGED if title == "written" else OVERRIDE_OUTDATED
            if cell and (value is None or value > most):
                return f"In {FILE}, {title} is {cell!r}. It must be a number from 0 to {most:g}."
        decided = self._names("pass_exercises") + self._names("fail_exercises")
        for name in decided:
            if name not in self.points or decided.count(name) > 1:
                return f"In {FILE}, {name!r} must be one of this file's exercises, and stand once."
        if self.override is not None:
            return ""
        if not self.file:
            return NOTHING_HANDED_IN
        if self.is_outdated:
            return "The exercises or their points have changed. Grade this file again."
        if Status.PENDING in self.file.status:
            return "It is not graded yet. Run gbcourse grade again."
        if held := [name for name, points in self.points.items() if points is None]:
            return f"Give or refuse the points for {', '.join(held)} ({self.file.status})."
        if self.score is None:
            return f"It has no auto-marked score ({self.file.status}). Give it an override."
        has_no_question = self.homework in assignments() and not written_points(self.homework)
        if has_no_question or self.written is not None:
            return ""
        if self.entry["ticks"]:
            return f"In {FILE}, it has ticks and no points. Put their sum under written."
        return WRITTEN_UNMARKED

    @property
    def total(self) -> float | None:
        if self.why_no_total:
            return None
        parts = (self.score or 0) + (self.written or 0)
        return round(parts, 6) if self.override is None else self.override


@dataclass(eq=False)
class StudentResult:
    student: Student
    homework: str
    attempts: list[Attempt]  # the latest last
    ambiguous_attempts: list[Attempt]  # those that might be later than the last
    group: "StudentResult | None" = None  # the one that has handed in for this student

    @property
    def source(self) -> "StudentResult":
        """Whose work and mark count: the group's, unless this student has their own."""
        has_own = self.handed_in or self.counted.entry["override"]
        return self.group if self.group and not has_own else self

    @property
    def has_changed_group(self) -> bool:
        marked_with = self.group.student.key if self.group else ""
        return marked_with != self.student.group

    @property
    def chosen(self) -> list[Attempt]:
        return [attempt for attempt in self.attempts if attempt.entry["choose"]]

    @property
    def counted(self) -> Attempt:
        return (self.chosen or self.attempts)[-1]

    @property
    def why_undecided(self) -> str:
        if len(self.chosen) > 1:
            return "Several attempts are chosen. Choose one."
        return "" if self.chosen else self.why_choice_needed

    @property
    def why_choice_needed(self) -> str:
        """Why the latest attempt does not count unless the instructor chooses it."""
        *earlier, latest = self.attempts
        otherwise = f"If it is a classmate's, name them under give_to in {FILE}."
        if latest.doubt:
            return f"{latest.doubt} Choose it if the typed ID is right. {otherwise}"
        accounts = {attempt.origin.number for attempt in self.attempts}
        if earlier and latest.by_typed_id and ("" in accounts or len(accounts) > 1):
            return (
                "This student has an earlier attempt or mark, and only the typed ID says that the "
                f"latest file is theirs. Choose the attempt that counts. {otherwise}"
            )
        if self.ambiguous_attempts:
            return "Which attempt is the latest cannot be known. Choose one."
        return ""

    @property
    def why_no_total(self) -> str:
        if self.source is not self and self.counted.entry["written"]:
            return "A group's member has its written points. For another mark, give an override."
        if self.source is not self:
            return self.source.why_no_total
        is_submitted = self.student.on_time or self.student.late
        if is_submitted and self.counted.why_no_total == NOTHING_HANDED_IN:
            return "Moodle has a submission that is not in your download."
        return self.why_undecided or self.counted.why_no_total

    @property
    def total(self) -> float | None:
        return None if self.why_no_total else self.source.counted.total

    def scaled_to(self, out_of: float | None) -> float:
        """The total on a platform whose maximum is `out_of`."""
        total, maximum = self.total or 0, self.source.counted.maximum
        return round(total * out_of / maximum if out_of else total, 2)

    @property
    def handed_in(self) -> bool:
        return bool(self.attempts[-1].files)

    def counts(self, attempt: Attempt) -> str:
        return "undecided" if self.why_undecided else "yes" if attempt is self.counted else "no"


def result_of(student: Student, homework: str, files: list[Submission]) -> StudentResult:
    """Put a student's files in order of time."""
    with_homework = {file.arrival for file in files if file.assignment == homework}
    files = [f for f in files if not _is_extra_file(f, homework, with_homework)]
    by_cells: dict[str, list[Submission]] = {}
    for file in sorted(files, key=lambda f: (origin_of(f.file).upload, f.arrival, f.version)):
        by_cells.setdefault(file.digest or file.page, []).append(file)
    attempts = [Attempt(homework, same) for same in by_cells.values()] or [Attempt(homework, [])]
    attempts.sort(key=lambda attempt: attempt.origin.upload)  # Canvas numbers its uploads in order
    *earlier, latest = attempts
    for attempt in attempts:  # work is late only if it was late the first time that it came
        attempt.late = any(file.late or origin_of(file.file).late for file in attempt.files[:1])
    if files and not any(file.on_time for file in latest.files):
        latest.late |= student.late  # Moodle's worksheet speaks of the current attempt
    ambiguous = [attempt for attempt in earlier if not _is_certainly_earlier(attempt, latest)]
    return StudentResult(student, homework, attempts, ambiguous)


def _is_extra_file(file: Submission, homework: str, runs_with_homework: set[int]) -> bool:
    """A PDF or other homework beside the notebook is no attempt. Moodle lets it come later."""
    if file.assignment == homework or not runs_with_homework:
        return False
    is_other_homework = bool(file.assignment) or Status.OTHER_HOMEWORK in file.status
    is_something_else = is_other_homework or Status.NOT_HOMEWORK in file.status
    is_added = is_something_else and origin_of(file.file).platform == "Moodle"
    return is_added or file.arrival in runs_with_homework


def _is_certainly_earlier(one: Attempt, other: Attempt) -> bool:
    if one.origin.number != other.origin.number:  # not from one account
        return False
    if one.origin.upload != other.origin.upload:  # a Canvas download holds one attempt
        return not _downloads(one) & _downloads(other)
    # If earlier work comes again, the download may be old, or the student may have gone back.
    replaced = {file.file for file in other.files if not file.is_latest}
    if any(file.is_latest and file.file in replaced for file in one.files):
        return False
    first, last = one.files[0].arrival, one.files[-1].arrival
    return first < other.files[0].arrival and last <= other.files[-1].arrival


def _downloads(attempt: Attempt) -> set[tuple[int, str, bool]]:
    origins = [(file.arrival, origin_of(file.file)) for file in attempt.files]
    return {(arrival, origin.download, origin.late) for arrival, origin in origins}
