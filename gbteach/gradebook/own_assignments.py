"""The instructor's own assignments, as an output folder remembers them.

It keeps a copy of each as it was last graded. So moving, deleting or releasing the original again
changes no mark until its files are graded again.
"""

import shutil
from pathlib import Path

from gbteach.course import CourseError, current_course
from gbteach.gradebook.platform_state import Platform
from gbteach.grading.store import STATE_FOLDER
from gbteach.releases import RECORD, add_assignment, read_assignment

COPIES = Path(STATE_FOLDER, "assignments")


def open_graded(out: Path) -> None:
    """Prepare for a command that works on what `grade` has written."""
    if not (out / STATE_FOLDER).is_dir():
        raise CourseError(f"{out} has no graded homework. Run gbcourse grade with --out first.")
    for name in Platform.load(out).assignments:
        _load_copy(out, name)


def load_latest_releases(out: Path) -> None:
    """For `grade`: each remembered assignment that this run was not given."""
    given = {assignment.name for assignment in current_course().added}
    for name, folder in Platform.load(out).assignments.items():
        if name not in given and folder and Path(folder, RECORD).is_file():
            add_assignment(read_assignment(name, Path(folder)))
        elif name not in given:
            _load_copy(out, name)


def remember(out: Path, platform: Platform, graded: set[str]) -> None:
    """Copy the assignments that are `graded` now, and go back to the copies of the others."""
    for assignment in current_course().added:
        name, copy = assignment.name, (out / COPIES / assignment.name).resolve()
        if name not in graded:
            _load_copy(out, name)
        elif assignment.folder == copy:
            print(f"{name} has moved, so the copy in {out} is used. To say where: --assignment")
        else:
            platform.assignments[name] = str(assignment.folder)
            shutil.copytree(assignment.folder, copy, dirs_exist_ok=True)


def _load_copy(out: Path, name: str) -> None:
    add_assignment(read_assignment(name, (out / COPIES / name).resolve()))
