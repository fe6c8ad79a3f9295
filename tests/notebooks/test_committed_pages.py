"""The lessons and pages in this checkout keep the rules."""

from pathlib import Path

import nbformat
import pytest
from lesson_rules import RULES, markup_that_renders_wrongly
from links import broken_links

from gbteach.files import lessons, student_notebooks

ROOT = Path(__file__).resolve().parents[2]
NOTEBOOKS = ROOT / "notebooks"
DELIVERED = student_notebooks(NOTEBOOKS)
OTHER_PAGES = sorted(
    [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *NOTEBOOKS.glob("assignments/*/*.ipynb")]
)


def fail_on(problems):
    if problems := list(problems):
        pytest.fail("\n".join(problems), pytrace=False)


def test_the_lessons_are_numbered_from_00_without_a_gap():
    numbers = [int(lesson.name[:2]) for lesson in lessons(NOTEBOOKS) if lesson.stem != "tour"]
    assert numbers
    assert numbers == list(range(len(numbers)))


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.__name__)
@pytest.mark.parametrize("lesson", lessons(NOTEBOOKS), ids=lambda lesson: lesson.stem)
def test_lesson_has_no(lesson, rule):
    fail_on(rule(nbformat.read(lesson, as_version=4)))


@pytest.mark.parametrize("path", sorted(NOTEBOOKS.glob("homework/*.ipynb")), ids=lambda p: p.stem)
def test_homework_has_no_markup_that_renders_wrongly(path):
    fail_on(markup_that_renders_wrongly(nbformat.read(path, as_version=4)))


@pytest.mark.parametrize(
    "page", DELIVERED + OTHER_PAGES, ids=lambda page: page.relative_to(ROOT).as_posix()
)
def test_every_link_leads_somewhere(page):
    fail_on(broken_links(page, within=DELIVERED if page in DELIVERED else None))
