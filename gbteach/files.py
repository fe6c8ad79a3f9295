"""Finding a course's notebooks in a folder, and by their numbers."""

from pathlib import Path, PureWindowsPath

from gbteach.course import CourseError, short_name


def lessons(folder: Path) -> list[Path]:
    """Return the numbered lessons in `folder`, in order, and then the tour."""
    return [*sorted(folder.glob("[0-9][0-9]_*.ipynb")), *folder.glob("tour.ipynb")]


def student_notebooks(folder: Path) -> list[Path]:
    """Return what a student receives from `folder`: all but the solutions."""
    homework = sorted((folder / "homework").glob("*.ipynb"))
    return [
        *lessons(folder),
        *folder.glob("glossary.ipynb"),
        *folder.glob("template.ipynb"),
        *homework,
    ]


def find_name(typed: str, names: list[str]) -> str:
    """Return the one of `names` meant by a number (`2`, `homework/2`), a name or a path."""
    path = PureWindowsPath(typed)  # takes either kind of slash
    in_homework = path.parent.name == "homework"
    offered = [name for name in names if name.startswith("homework/") == in_homework]
    wanted = f"{path.name:0>2}" if path.name.isdigit() else path.stem
    for name in offered:
        if wanted in (Path(name).stem, short_name(Path(name).stem)):
            return name
    for name in offered:  # it may have been renumbered
        if unnumbered(name) == unnumbered(f"{wanted}.ipynb"):
            return name
    raise CourseError(
        f"the course has no notebook {typed!r}. Give a lesson's number or name, "
        "such as 02, or a homework's, such as homework/02"
    )


def unnumbered(name: str) -> str:
    return Path(name).name.lstrip("0123456789")
