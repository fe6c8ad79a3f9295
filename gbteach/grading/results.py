"""What grading finds out about one file."""

import hashlib
import re
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from gbteach.checks import Verdict


class Status(StrEnum):
    GRADED = "graded"
    # The file has its marks, and the instructor should look at it.
    OTHER_HOMEWORK = "other homework"
    EXERCISE_MISSING = "exercise missing"
    MISSING_ID = "missing ID"
    SEVERAL_IDS = "several IDs"
    REPEATED_ID = "repeated ID"
    REPLACED = "replaced"
    MARK_CHANGED = "mark changed"
    USES_THE_CHECKS = "uses the checks"
    BLOCKED = "blocked"
    CELL_ERROR = "cell error"
    TIMED_OUT = "timed out"
    KERNEL_DIED = "kernel died"
    OUT_OF_MEMORY = "out of memory"
    TOO_MUCH_OUTPUT = "too much output"
    TOO_MUCH_DISK = "too much disk"
    # The fault may not be the student's. An exercise that it touches is left without a mark.
    NEWER_PYTHON = "needs newer Python"
    MISSING_LIBRARY = "needs a library"
    FAILS_HERE = "fails only here"
    EARLIER_HANDOUT = "earlier handout"
    GRADER_ERROR = "grader error"
    # Nothing could be graded.
    UNREADABLE = "unreadable"
    TOO_LARGE = "too large"
    NOT_HOMEWORK = "not a homework"
    PENDING = "not graded yet"
    ABSENT = "not handed in"
    IN_GROUP = "handed in by the group"


# What the instructor can do about each. No student's page shows this.
ADVICE_ON_HOLDS = {
    Status.NEWER_PYTHON: "Grade again on that Python, or decide the exercise with gbcourse mark.",
    Status.MISSING_LIBRARY: "If you trust it, install it and grade again. Or use gbcourse mark.",
    Status.FAILS_HERE: "Read the code in gbcourse mark, and give or refuse the points.",
    Status.EARLIER_HANDOUT: "Judge it by that handout in gbcourse mark.",
    Status.GRADER_ERROR: "Mend the cause, and grade again.",
    Status.PENDING: "Run the same command again.",
}


@dataclass(frozen=True)
class Problem:
    status: Status
    detail: str


class FileRefused(Exception):
    """One file cannot be graded. It gets a row that says why, and the batch goes on."""

    def __init__(self, status: Status, detail: str) -> None:
        super().__init__(detail)
        self.problem = Problem(status, detail)


@dataclass(frozen=True)
class ExerciseResult:
    verdict: Verdict
    worth: float  # as it was when marked, since a homework can change

    @property
    def points(self) -> float | None:
        if self.verdict.status == "not marked":
            return None
        return self.worth if self.verdict.status == "passed" else 0


def sum_if_marked(points: dict[str, float | None]) -> float | None:
    """None unless every exercise has been marked: an unmarked one is not a zero."""
    return sum(filter(None, points.values())) if points and None not in points.values() else None


@dataclass
class NotebookResult:
    """What came of running a notebook: a mark for each exercise, or none if it was not run."""

    student_id: str = ""
    marks: dict[str, ExerciseResult] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)
    settings: str = ""  # a digest of all that the marks depend on; empty if they are not final


@dataclass
class SavedOutputs:
    """What a notebook's stored outputs say of its last run. They never earn points."""

    python: list[int] = field(default_factory=list)
    student_id: str = ""
    passed: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)  # each as "Kind: message"
    execution_counts: list[int] = field(default_factory=list)  # 0 for a cell that was not run


@dataclass
class Submission:
    """One file that was handed in, and so one row of grades.csv."""

    file: str
    outcome: NotebookResult
    digest: str = ""  # of its cells
    version: int = 1  # among the different files that have come under this name
    is_latest: bool = True
    assignment: str = ""
    expected: str = ""  # the homework that the instructor asked for, if any
    code_cells: dict[int, str] = field(default_factory=dict)
    shown: SavedOutputs = field(default_factory=SavedOutputs)
    written_answer: str = ""
    written_images: list[str] = field(default_factory=list)
    other_text: str = ""  # what the student wrote above the written question
    earlier_scores: list[float] = field(default_factory=list)
    first_scale: dict[str, float] = field(default_factory=dict)  # if a regrade has changed it
    checks_version: int = 1  # the version of the handout whose checks graded it
    arrival: int = 0  # the run that first brought it, counting from 1
    late: bool | None = None  # as set by --late or --no-late
    on_time: bool = False  # a Moodle worksheet has said so, whatever later ones say
    # The gradebook works these out afresh.
    repeats_id: bool = False
    owner: str = ""

    @property
    def submitted_for(self) -> str:
        """The homework that this file was handed in for."""
        return self.expected or self.assignment

    @property
    def token(self) -> str:
        """A short name that a spreadsheet takes for neither a number nor a date."""
        return "x" + hashlib.sha256(ascii([self.file, self.version]).encode()).hexdigest()[:10]

    @property
    def label(self) -> str:
        return self.file if self.is_latest else f"{self.file} (earlier file {self.version})"

    @property
    def replaced(self) -> bool:
        """Whether the same student has since handed in another file under this name."""
        return not self.is_latest and (self.repeats_id or not self.student_id)

    @property
    def page(self) -> str:
        """A name that is recognisable, legal on every system, and different for every file."""
        readable = re.sub(r"[^\w-]+", "_", self.file.replace(".ipynb", ""))
        short = readable.encode()[:120].decode(errors="ignore").strip("_")
        digest = hashlib.sha256(ascii(self.file).encode()).hexdigest()[:8]
        suffix = f"-{self.version}" if self.version > 1 else ""
        return f"feedback/{short}-{digest}{suffix}.html"

    @property
    def student_id(self) -> str:
        return self.outcome.student_id

    @property
    def problems(self) -> list[Problem]:
        earlier = ", then ".join(f"{score:g}" for score in self.earlier_scores)
        notices = [
            (
                self.assignment and self.expected not in ("", self.assignment),
                Status.OTHER_HOMEWORK,
                f"This is homework `{self.assignment}`, and `{self.expected}` was asked for.",
            ),
            (self.repeats_id, Status.REPEATED_ID, "Another file of this homework has this ID."),
            (self.replaced, Status.REPLACED, "Another file has since come under this name."),
            (earlier, Status.MARK_CHANGED, f"Graded before, this file scored {earlier}."),
        ]
        found = [Problem(status, detail) for applies, status, detail in notices if applies]
        return found + self.outcome.problems

    @property
    def status(self) -> str:
        found = {problem.status for problem in self.problems}
        return "; ".join(status for status in Status if status in found) or Status.GRADED

    @property
    def points(self) -> dict[str, float | None]:
        return {name: mark.points for name, mark in self.outcome.marks.items()}

    @property
    def score(self) -> float | None:
        return sum_if_marked(self.points)

    @property
    def scale(self) -> dict[str, float]:
        """What each exercise was worth when it was graded."""
        return {name: mark.worth for name, mark in self.outcome.marks.items()}

    @property
    def max_score(self) -> float | None:
        return sum(self.scale.values()) or None


def submission_from_json(stored: dict[str, Any]) -> Submission:
    """The reverse of `asdict`, for a record of format 2 or later."""
    outcome = stored["outcome"]
    # Format 2 ended some hints with advice to the instructor, which students must not be sent.
    for text, name in [
        *((mark["verdict"], "hint") for mark in outcome["marks"].values()),
        *((problem, "detail") for problem in outcome["problems"]),
    ]:
        text[name] = re.sub(r"\sInstructor: (mark it|run the|if it is) .*", "", text[name])
    outcome["marks"] = {
        name: ExerciseResult(Verdict(**mark["verdict"]), mark["worth"])
        for name, mark in outcome["marks"].items()
    }
    outcome["problems"] = [Problem(Status(p["status"]), p["detail"]) for p in outcome["problems"]]
    stored["outcome"], stored["shown"] = NotebookResult(**outcome), SavedOutputs(**stored["shown"])
    stored["code_cells"] = {int(n): source for n, source in stored["code_cells"].items()}
    return Submission(**stored)
