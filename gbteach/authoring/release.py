"""Verify an assignment, and write what its students receive."""

import json
import re
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

from nbformat import NotebookNode

from gbteach.authoring import handout, verify
from gbteach.authoring.compatibility import breaking_changes, dependencies_of, earlier_handouts
from gbteach.authoring.thorough import try_cases_and_mutants
from gbteach.course import Assignment, CourseError, current_course, handout_module
from gbteach.releases import (
    RECORD,
    RELEASED,
    VERSION_LINE,
    add_assignment,
    course_checks_used,
    fingerprint,
    read_assignment,
    read_record,
)
from gbteach.writing import write_atomically

WAYS_ON = (
    "If no student has the earlier handout, run the same command with --replace.\n"
    "If students have it, undo these changes, or put them in a new assignment.\n"
    "Undoing a mistaken --replace needs --replace again."
)


def require_good_name(folder: Path) -> None:
    """The course's homeworks go by their numbers or names, so no other may look like one."""
    if current_course().owns(folder):
        return
    if folder.name in current_course().assignment_names and not folder.name[0].isdigit():
        raise CourseError(f"the course has an assignment called {folder.name}. Give another name.")
    if not re.fullmatch(r"[^\W\d][\w-]*", folder.name):
        raise CourseError(
            f"{folder.name!r} cannot name an assignment. Start with a letter, and use only "
            "letters, digits, _ and -, as in week_3."
        )


def release(folder: Path, thorough: bool = False, replacing: bool = False) -> str:
    """Return what to tell the author. If anything is wrong, nothing is written."""
    folder = folder.resolve().parent if folder.is_file() else folder.resolve()
    name = folder.name
    if not (folder / "checks.py").is_file():
        raise CourseError(f"{folder} is no assignment: it has no checks.py.")
    if not (folder / f"{name}.ipynb").is_file():
        raise CourseError(
            f"{folder} has no {name}.ipynb. If you have renamed the folder, give the notebook "
            f'that name, write homework("{name}") in its set-up cell, and delete the old handout. '
            "If students have the handout already, give the folder its old name back instead."
        )
    require_good_name(folder)
    assignment = read_assignment(name, folder)
    try:
        verify.verify_checks(assignment)
        source = handout.read_source(folder / f"{name}.ipynb")
        solution = handout.with_points(source, assignment)
        blank = handout.student_copy(solution)
        verify.verify_cells(solution, blank, assignment)
        depends_on = dependencies_of(source, assignment)
        record = read_record(_record_folder(assignment))
        before = record.get("depends_on", depends_on)
        changes = [f"- {change}" for change in breaking_changes(before, depends_on)]
        if changes and not replacing:
            cause = "copies of the earlier handout would get wrong marks."
            raise CourseError("\n".join([cause, *changes, WAYS_ON]))
        handouts = earlier_handouts(record, depends_on)
        for cell in [*solution.cells, *blank.cells] if handouts else []:
            if cell.cell_type == "code" and handout.SETUP.search(cell.source):
                cell.source += f"\n{VERSION_LINE}{len(handouts) + 1}"
        with tempfile.TemporaryDirectory() as scratch:
            draft = Path(scratch, f"{name}.ipynb")
            draft.write_bytes(handout.as_bytes(blank))
            drafted = add_assignment(replace(assignment, blank=draft))
            verify.verify_marks(solution, blank, drafted)
            findings = try_cases_and_mutants(solution, assignment) if thorough else []
            history = {"depends_on": depends_on, "earlier_handouts": handouts}
            where = _write(assignment, draft, blank, history)
    except CourseError as error:
        raise CourseError(f"{name} is not released: {error}") from None
    graded = [cell.metadata.get("nbgrader", {}) for cell in blank.cells]
    written = sum(
        labels["points"] for labels in graded if labels.get("solution") and labels["grade"]
    )
    exercises = sum(exercise.points for exercise in assignment.exercises)
    summary = (
        f"{name} has {exercises + written:g} points: {exercises:g} auto-marked and {written:g} "
        "written. The solution passes every check, and the blank passes none."
    )
    if changes:
        findings += ["Copies of the earlier handout do not fit these changes:", *changes]
    return "\n".join([summary, *findings, f"Hand out {where}"])


def _record_folder(assignment: Assignment) -> Path:
    folder = assignment.folder
    return folder if current_course().owns(folder) else folder / RELEASED / assignment.name


def _write(
    assignment: Assignment, draft: Path, blank: NotebookNode, history: dict[str, Any]
) -> Path:
    """Write the handout and the record of this release. Return what to hand out."""
    name, folder = assignment.name, assignment.folder
    is_homework = current_course().owns(folder)
    out = assignment.blank.parent if is_homework else folder / "handout"
    released = _record_folder(assignment)
    files = {draft.name: draft}
    if not is_homework:
        files[f"{handout_module(name)}.py"] = folder / "checks.py"
        files |= {file: folder / file for file in assignment.data}
    elif assignment.data:
        raise CourseError(
            "students' copies of the course take no DATA_FILES. Bundle it in the package."
        )

    before, prints = read_record(released), {file: fingerprint(files[file]) for file in files}
    in_the_way = [file for file in {**before.get("files", {}), **files} if (out / file).exists()]
    for file in in_the_way:
        if fingerprint(out / file) not in (before.get("files", {}).get(file), prints.get(file)):
            raise CourseError(
                f"{out / file} has answers or other edits in it. Move it away, and release again."
            )
    last_blank = assignment.blank if is_homework else released / "blank.ipynb"
    earlier = before.get("earlier_cells", [])
    earlier += handout.read_source(last_blank).cells if last_blank.exists() else []
    record = {"format": 1, "files": prints, **history}
    record["earlier_cells"] = _no_longer_in(blank, earlier)
    if not is_homework:
        used = course_checks_used(assignment)
        record["course_checks"] = {key: fingerprint(path) for key, path in used.items()}
        write_atomically(last_blank, draft.read_bytes())
        for file in draft.name, "checks.py", *assignment.data:
            write_atomically(released / file, (folder / file).read_bytes())
    write_atomically(released / RECORD, (json.dumps(record, indent=1) + "\n").encode())
    for file in set(in_the_way) - set(files):
        (out / file).unlink()
    for file, path in files.items():
        write_atomically(out / file, path.read_bytes())
    return out / draft.name if is_homework else out


def _no_longer_in(blank: NotebookNode, cells: list[dict[str, str]]) -> list[dict[str, str]]:
    """Students still hold earlier handouts, whose words the grader must not take for theirs."""
    pairs = dict.fromkeys((cell["cell_type"], cell["source"]) for cell in cells)
    today = {(cell.cell_type, cell.source) for cell in blank.cells}
    return [
        {"cell_type": kind, "source": text} for kind, text in pairs if (kind, text) not in today
    ]
