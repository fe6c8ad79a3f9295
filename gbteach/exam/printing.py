"""papers.html and key.html, to print from a browser."""

import secrets
from functools import cache
from pathlib import Path

import numpy as np

from gbteach.course import CourseError
from gbteach.exam.papers import papers_for, questions_of
from gbteach.gradebook.pages import templates_of
from gbteach.gradebook.rosters import Student, read_roster
from gbteach.marking.rendering import rendered
from gbteach.sheets import read_sheet
from gbteach.writing import make_private


def write_exam(
    lessons: list[str], roster: Path, out: Path, seed: str, spares: int, title: str
) -> str:
    """Returns what to tell the instructor."""
    students = read_roster(read_sheet(roster)).students
    students += [Student(f"spare {number}") for number in range(1, spares + 1)]
    if not seed and (out / "seed.txt").exists():
        seed = (out / "seed.txt").read_text(encoding="utf-8-sig")
    seed = seed.strip() or secrets.token_hex(8)
    questions = [question for lesson in lessons for question in questions_of(lesson)]
    papers = papers_for(students, questions, seed)
    templates = templates_of("gbteach.exam")
    templates.filters.update(rendered=cache(rendered), figures=_figures, entries=np.atleast_1d)
    files = {
        name: templates.get_template(name).render(title=title, papers=papers, questions=questions)
        for name in ("papers.html", "key.html")
    } | {"seed.txt": f"{seed}\n"}
    for name, text in files.items():  # the key of papers that are printed already must not be lost
        before = (out / name).read_text(encoding="utf-8") if (out / name).exists() else ""
        if not text.startswith(before.rsplit("</article>", 1)[0]):  # papers may be added
            raise CourseError(
                f"{out} holds another exam. Give a new --out, and for the same numbers "
                "the --seed that is in its seed.txt."
            )
    make_private(out)
    for name, text in files.items():
        (out / name).write_text(text, encoding="utf-8")
    return (
        f"Papers: {len(papers)}, in {out / 'papers.html'}. Print them from a browser.\n"
        f"Keep these to yourself: {out / 'key.html'} and {out / 'seed.txt'}"
    )


def _figures(value: np.ndarray, decimals: int = 6) -> str:
    """Numbers as they are written by hand."""
    rounded = (round(float(number), decimals) + 0.0 for number in np.ravel(value))
    return ", ".join(f"{number:.10g}".replace("-", "−") for number in rounded)
