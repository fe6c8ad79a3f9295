"""Finding an assignment as it was last released, so that marks follow what students were given.

`release` keeps a copy of an instructor's assignment in its folder, under `.released/`.
"""

import json
import re
import traceback
from dataclasses import replace
from pathlib import Path
from typing import Any

from gbteach.copies.versions import version_of
from gbteach.course import Assignment, CourseError, assignments, current_course, use_course
from gbteach.files import find_name
from gbteach.writing import digest_of

RELEASED, RECORD = ".released", "released.json"
# The end of the set-up cell, from the second version on. Platforms may strip a notebook's metadata.
VERSION_LINE = "# Handout version "


def read_assignment(name: str, folder: Path) -> Assignment:
    """Load the checks in `folder`. If they raise an error, say in which line."""
    checks = folder / "checks.py"
    try:
        return current_course().read(name, checks)
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f", line {frame.lineno}" for frame in frames if frame.filename == str(checks)]
        raise CourseError(
            f"{checks}{''.join(lines[-1:])}: {type(error).__name__}: {error}"
        ) from None


def add_assignment(assignment: Assignment) -> Assignment:
    """Make it known to the commands of this process."""
    course = current_course()
    others = [other for other in course.added if other.name != assignment.name]
    use_course(replace(course, added=[*others, assignment]))
    return assignment


def find_assignment(typed: str) -> Assignment:
    """One that is known already, by its number or name; or an instructor's own, by its folder."""
    folder = Path(typed).resolve()
    if (folder / "checks.py").is_file() and not current_course().owns(folder):
        if not (folder / RELEASED / folder.name / RECORD).is_file():
            raise CourseError(f"{typed} has not been released. Run: gbcourse release {typed}")
        return add_assignment(read_assignment(folder.name, folder / RELEASED / folder.name))
    try:
        return assignments()[find_name(Path(typed).name, list(assignments()))]
    except CourseError:
        known = ", ".join(assignments())
        raise CourseError(
            f"{typed!r} is no folder with a checks.py, and is not one of {known}"
        ) from None


def find_questions(typed: str) -> tuple[Assignment, str]:
    """For `02`, `02:small_step` or `my_unit:written`: the assignment, and the part after `:`."""
    whole, part = re.findall(r"^(.*?)(?::(\w+))?$", typed)[0]
    return find_assignment(whole), part


def read_record(folder: Path) -> dict[str, Any]:
    """What `release` noted in the folder of a released assignment."""
    return json.loads((folder / RECORD).read_bytes()) if (folder / RECORD).exists() else {}


def handout_version(assignment: Assignment) -> int:
    """It rises with each release that changes an exercise or its right answers."""
    return 1 + len(read_record(assignment.folder).get("earlier_handouts", []))


def changes_since_handout(assignment: Assignment, code: str) -> dict[str, str]:
    """The exercises that are "replaced" or "corrected" since the handout that has this code."""
    version = max(map(int, re.findall(rf"{VERSION_LINE}([1-9]\d{{0,5}})", code)), default=1)
    earlier = read_record(assignment.folder).get("earlier_handouts", [])
    return earlier[version - 1]["changes"] if version <= len(earlier) else {}


def fingerprint(path: Path) -> str:
    """The same after a notebook has been run and saved, or a file's line ends have changed."""
    if path.suffix == ".ipynb":
        return digest_of(version_of(path).encode())
    return digest_of(path.read_bytes().replace(b"\r\n", b"\n"))


def course_checks_used(assignment: Assignment) -> dict[str, Path]:
    """The course's helpers, and the checks of each homework that this assignment names."""
    course, source = current_course(), (assignment.folder / "checks.py").read_bytes()
    files = {f"checks/{path.name}": path for path in sorted(course.package.glob("checks/*.py"))}
    named = [name for name in course.assignment_names if name.encode() in source]
    return files | {name: course.notebooks / "assignments" / name / "checks.py" for name in named}


def changes_since_release(assignment: Assignment) -> list[str]:
    """What to tell the instructor about one of their own assignments."""
    name, released, said = assignment.name, assignment.folder, []
    before = read_record(released).get("course_checks", {})
    used = course_checks_used(assignment) if before else {}
    if changed := [key for key, path in used.items() if before.get(key) != fingerprint(path)]:
        said.append(
            f"Checks that {name} imports have changed since its release: {', '.join(changed)}. "
            "Today's were used. Release it again to verify it with them."
        )
    if released.parent.name == RELEASED:
        source = released.parent.parent
        files = [
            f for f in [f"{name}.ipynb", "checks.py", *assignment.data] if (source / f).exists()
        ]
        if edited := [f for f in files if fingerprint(source / f) != fingerprint(released / f)]:
            said.append(
                f"You have edited {', '.join(edited)} since the release of {name}. The released "
                "version was used. Your edits count only once gbcourse release has accepted them."
            )
    return said


def same_questions(old: list[dict[str, Any]], new: list[dict[str, Any]]) -> bool:
    """The grader knows a written question by its place, so each must keep its own.

    An author may reword a question or paste it into a new cell. So it is taken for the earlier
    question with which it shares most: its text, its title and the ID of its answer's cell.
    """
    if len(old) != len(new):
        return False
    for place, question in enumerate(new):
        shared = [len(question.items() & earlier.items()) for earlier in old]
        with_its_own = shared.pop(place)
        if question != old[place] and with_its_own <= max(shared, default=0):
            return False
    return True
