"""Start an instructor's own assignment: a worked example, or questions from the course."""

import re
import shutil
from pathlib import Path

from nbformat import NotebookNode

from gbteach.authoring.handout import CHECK, SETUP, as_bytes, is_written_answer, read_source
from gbteach.authoring.release import require_good_name
from gbteach.course import Assignment, CourseError, current_course
from gbteach.releases import find_questions

EXAMPLE, EXAMPLE_NAME = "example_assignment", "my_unit"
CHECKS = '''\
"""The checks of this assignment. An exercise's points are set here, and nowhere else."""

import numpy as np

from {package} import Function, Mistake, Pencil, imported

TITLE = "{name}"
DATA_FILES = []  # the files of this folder that the notebook reads

EXERCISES = [
{exercises}]
'''


def new_assignment(folder: Path, wanted: list[str]) -> str:
    """`wanted` holds homeworks, such as `02`, and single questions, such as `05:best_step`."""
    course, name = current_course(), folder.resolve().name
    require_good_name(folder.resolve())
    if folder.exists() and any(folder.iterdir()):
        raise CourseError(f"{folder} is there already. Give a new name.")
    example = course.notebooks / EXAMPLE
    notebook = read_source(example / f"{EXAMPLE_NAME}.ipynb")
    checks = (example / "checks.py").read_text(encoding="utf-8").replace(EXAMPLE_NAME, name)
    for cell in notebook.cells:
        cell.source = cell.source.replace(EXAMPLE_NAME, name)
    if wanted:
        exercises = "".join(f"    {line},\n" for line in _take_questions(notebook, wanted))
        checks = CHECKS.format(package=course.checks_package, name=name, exercises=exercises)
    for number, cell in enumerate(notebook.cells):
        cell.id, cell.metadata = f"cell-{number:02}", {}

    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{name}.ipynb").write_bytes(as_bytes(notebook))
    (folder / "checks.py").write_text(checks, encoding="utf-8")
    if not wanted:
        shutil.copyfile(example / f"{EXAMPLE_NAME}.csv", folder / f"{name}.csv")
    return (
        f"Edit {folder / name}.ipynb and {folder / 'checks.py'}.\n"
        f"Then run: gbcourse release {folder}"
    )


def _take_questions(notebook: NotebookNode, wanted: list[str]) -> list[str]:
    """Put these questions in place of the example's. Return the lines of EXERCISES."""
    opening, *_, closing = _sections(notebook.cells)
    taken: dict[tuple[str, int], list[NotebookNode]] = {}
    imports, exercises = list[str](), list[str]()
    for homework, part in map(find_questions, wanted):
        (introduction, *_, setup), *sections, _ = _sections(_source_of(homework).cells)
        imports += [line for line in setup.source.splitlines() if line and not SETUP.match(line)]
        names = [_question_in(section) for section in sections]
        if part and part not in names:
            known = ", ".join(filter(None, names))
            raise CourseError(f"{homework.name} has no question {part!r}. It has: {known}.")
        for n, (question, section) in enumerate(zip(names, sections, strict=True)):
            if part not in ("", question) or (homework.name, n) in taken:
                continue
            # Numbers and points would be wrong as soon as the author moves or reweights a question.
            heading, _, text = section[0].source.partition("\n")
            heading = re.sub(r"(?<=## )\d+\. | \(\d+ points?\)$|, \d+ points?(?=\)$)", "", heading)
            is_first = not any(name == homework.name for name, _ in taken)
            shared = shared_paragraphs(introduction.source) if is_first else []
            section[0].source = "\n\n".join([heading, *shared, text.strip()])
            taken[homework.name, n] = section
            if question not in ("", "written"):
                points = homework.exercise(question).points
                exercises.append(f'imported("{homework.name}", "{question}", points={points})')
    lines = sorted(set(imports), key=lambda line: (line.startswith("from"), line))
    opening[-1].source = "\n".join([*lines, "", opening[-1].source.splitlines()[-1]])
    notebook.cells = [*opening, *(cell for section in taken.values() for cell in section), *closing]
    for cell in notebook.cells:  # links to the lessons would lead nowhere
        cell.source = re.sub(r"\[([^][]*)\]\(\.\./[^()]*\)", r"\1", cell.source)
    return exercises


def shared_paragraphs(introduction: str) -> list[str]:
    """In a course's homework, those between the first and the last hold for every question."""
    return introduction.split("\n\n")[2:-1]


def _source_of(homework: Assignment) -> NotebookNode:
    if not current_course().owns(homework.folder):
        raise CourseError("--from takes the course's homework. Copy cells of your own by hand.")
    if not (source := homework.folder / f"{homework.name}.ipynb").exists():
        raise CourseError(
            "--from needs the course's solution notebooks, which a wheel does not have. Run this "
            "command from the course's sources, or leave out --from to start from an example."
        )
    return read_source(source)


def _sections(cells: list[NotebookNode]) -> list[list[NotebookNode]]:
    """The cells before the first `##` heading, and then those under each."""
    sections: list[list[NotebookNode]] = [[]]
    for cell in cells:
        if cell.cell_type == "markdown" and cell.source.startswith("## "):
            sections.append([])
        sections[-1].append(cell)
    return sections


def _question_in(section: list[NotebookNode]) -> str:
    """The name of its exercise, "written", or nothing for an experiment."""
    checked = [name for cell in section for name in CHECK.findall(cell.source)]
    return "written" if any(map(is_written_answer, section)) else "".join(checked[:1])
