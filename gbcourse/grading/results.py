"""What grading finds out about one file."""

from dataclasses import dataclass, field
from enum import StrEnum

from gbcourse.checks import Verdict, assignments


class GradingError(Exception):
    """The batch as a whole cannot go on. The message tells the instructor what to do."""


class Status(StrEnum):
    GRADED = "graded"
    # The notebook ran, and whatever passed has its points.
    MISSING_ID = "missing ID"
    REPEATED_ID = "repeated ID"
    CELL_ERROR = "cell error"
    TIMED_OUT = "timed out"
    KERNEL_DIED = "kernel died"
    OUT_OF_MEMORY = "out of memory"
    TOO_MUCH_OUTPUT = "too much output"
    TOO_MUCH_DISK = "too much disk"
    # The fault is not the student's. Exercises that could be marked have their points.
    GRADER_ERROR = "grader error"
    # Nothing could be graded.
    UNREADABLE = "unreadable"
    TOO_LARGE = "too large"
    NOT_HOMEWORK = "not a homework"
    PENDING = "not graded yet"


@dataclass(frozen=True)
class Problem:
    status: Status
    detail: str


class Refused(Exception):
    """One file cannot be graded. It gets a row that says why, and the batch goes on."""

    def __init__(self, status: Status, detail: str) -> None:
        super().__init__(detail)
        self.problem = Problem(status, detail)


@dataclass
class Outcome:
    """What came of running a notebook: a verdict for each exercise, or none at all."""

    verdicts: dict[str, Verdict] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)


@dataclass(frozen=True)
class Statement:
    """One top-level statement of a notebook."""

    code: str
    cell: int  # counted from 1; 0 for a statement restored from the blank homework
    binds: frozenset[str]  # the global names that it defines
    uses: frozenset[str]  # and those that it reads
    is_import: bool
    is_empty_function: bool


@dataclass
class Submission:
    """One file of the input, and so one row of grades.csv."""

    file: str
    outcome: Outcome
    assignment: str = ""
    student_id: str = ""
    program: list[Statement] = field(default_factory=list)
    code_cells: dict[int, str] = field(default_factory=dict)
    written_answer: str = ""
    written_images: list[str] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)  # those found without running it

    @property
    def all_problems(self) -> list[Problem]:
        return self.problems + self.outcome.problems

    @property
    def status(self) -> str:
        found = {problem.status for problem in self.all_problems}
        return "; ".join(status for status in Status if status in found) or Status.GRADED

    @property
    def points(self) -> dict[str, float]:
        """Points by exercise; empty if nothing could be graded. Only a pass earns any."""
        verdicts = self.outcome.verdicts
        if not verdicts:
            return {}
        return {
            exercise.name: exercise.points if verdicts[exercise.name].status == "passed" else 0
            for exercise in assignments()[self.assignment].exercises
        }

    @property
    def score(self) -> float | None:
        return sum(self.points.values()) if self.points else None

    @property
    def max_score(self) -> float | None:
        if not self.assignment:
            return None
        return sum(exercise.points for exercise in assignments()[self.assignment].exercises)
