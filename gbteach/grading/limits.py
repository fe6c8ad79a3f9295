"""Every limit that grading enforces. docs/reference/grading.md lists them for instructors."""

from dataclasses import dataclass

MB = 1_000_000

# What is read.
FILE_BYTES = 50 * MB
CODE_CHARACTERS = 200_000
TEXT_CHARACTERS = 1_000_000
MAGIC_WORK = 1_000_000  # IPython reads a cell again for each magic in it
INNER_ARCHIVE_BYTES = 200 * MB
ARCHIVE_DEPTH = 4
FILES_IN_INNER_ARCHIVE = 500
SHEET_BYTES = 20 * MB

# What is run.
START_SECONDS = 180
SUBMISSION_TIME_IN_CELLS = 20  # a whole notebook gets this many times `cell_seconds`
REQUEST_SECONDS = 0.01  # charged for each use of `check`, since the grader does the work
DIAGNOSES = 8  # searches for a better hint, whose time is not charged to the submission
WRITTEN_FILE_BYTES = 20 * MB
DATA_BYTES = 50 * MB  # of an assignment; they count towards the scratch folder
SCRATCH_BYTES = 100 * MB
SCRATCH_FILES = 1_000
OPEN_FILES = 64
RESERVED_BYTES = 4_000 * MB

# What is taken from a submission's process.
REPLY_BYTES = 5 * MB
MESSAGE_CHARACTERS = 2_000
ID_CHARACTERS = 1_000
PROBLEMS = 50  # of each status


@dataclass(frozen=True)
class Limits:
    """The limits that the command line can change."""

    cell_seconds: int = 30
    memory_mb: int = 2_000
    confined: bool = True
