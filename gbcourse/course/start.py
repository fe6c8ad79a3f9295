"""Give a student their own copy of the course, and open it."""

import json
import os
from dataclasses import dataclass, field
from pathlib import Path

from gbcourse.course import CourseError
from gbcourse.course.files import lessons, student_notebooks


@dataclass
class Delivery:
    """What happened to each notebook, by its path inside the student's folder."""

    copied: list[Path] = field(default_factory=list)
    same: list[Path] = field(default_factory=list)
    different: list[Path] = field(default_factory=list)


def deliver(course: Path, folder: Path) -> Delivery:
    """Copy the lessons and homework that `folder` lacks. No file is ever overwritten."""
    if not lessons(course):
        raise CourseError(f"there are no lessons in {course}; install gbcourse again")
    if folder.exists() and not folder.is_dir():
        raise CourseError(f"{folder} is a file; give the name of a folder")
    delivery = Delivery()
    for original in student_notebooks(course):
        name = original.relative_to(course)
        copy = folder / name
        copy.parent.mkdir(parents=True, exist_ok=True)
        if os.path.lexists(copy):
            (delivery.same if _same_cells(original, copy) else delivery.different).append(name)
        else:
            # Bytes alone: a read-only installation must not give read-only copies.
            with copy.open("xb") as file:
                file.write(original.read_bytes())
            delivery.copied.append(name)
    return delivery


def _same_cells(original: Path, copy: Path) -> bool:
    try:
        return _written_cells(original) == _written_cells(copy)
    except (OSError, ValueError, LookupError, TypeError):
        return False  # whatever the copy is now, it is not the course's notebook


def _written_cells(path: Path) -> list[tuple[str, str]]:
    """Return what a person typed. Running a notebook changes outputs and may add an empty cell."""
    cells = json.loads(path.read_bytes())["cells"]
    written = [(cell["cell_type"], "".join(cell["source"]).strip()) for cell in cells]
    return [(kind, source) for kind, source in written if source]


def describe(delivery: Delivery, folder: Path) -> str:
    """Tell the student what was delivered."""
    lines = [
        f"Your copy of the course is in {folder}",
        f"Notebooks copied: {len(delivery.copied)}. "
        f"Already there: {len(delivery.same) + len(delivery.different)}.",
    ]
    if delivery.different:
        lines.append("These differ from the course's copy, and were left as they are:")
        lines += [f"  {name.as_posix()}" for name in delivery.different]
        lines.append("For a fresh copy of one, rename yours and run this command again.")
    return "\n".join(lines)


def launch(folder: Path, lesson: str, jupyter_options: list[str]) -> None:
    """Serve `folder` in JupyterLab, open on `lesson`, until the user stops it."""
    from jupyterlab.labapp import LabApp  # slow to import, and --no-launch does not need it

    os.chdir(folder)
    LabApp.launch_instance(
        argv=[
            f"--ServerApp.root_dir={folder}",
            f"--LabApp.default_url=/lab/tree/{lesson}",
            *jupyter_options,
        ]
    )
