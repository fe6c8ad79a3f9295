"""Run a lesson in this process, as it stands or with other settings, and keep what it shows."""

import re
from dataclasses import dataclass, field
from pathlib import Path

import nbformat
from lesson_code import execute
from prose_numbers import SOLUTION

from gbteach.files import lessons

LESSONS = {path.name[:2]: path for path in lessons(Path(__file__).parents[2] / "notebooks")}


@dataclass
class Run:
    shown: list = field(default_factory=list)  # the value that each cell ends on
    verdicts: dict = field(default_factory=dict)  # on each "Your turn": blank, and then solved


def cells_of(number):
    return nbformat.read(LESSONS[number], 4).cells


def code_of(number):
    return [cell.source for cell in cells_of(number) if cell.cell_type == "code"]


class Edited(dict):
    """A lesson's variables, as if the student had typed other values for some of them."""

    def __init__(self, settings):
        super().__init__()
        self.settings = settings

    def __setitem__(self, name, value):
        super().__setitem__(name, self.settings.get(name, value))


def run(number, **settings):
    result, namespace, cells = Run(), Edited(settings), cells_of(number)
    for cell, following in zip(cells, cells[1:], strict=False):
        if cell.cell_type != "code":
            continue
        printed, value = execute(cell.source, namespace)
        result.shown.append(value)
        if call := re.search(r'your_turn\("(.*?)".*', cell.source):
            solution = SOLUTION.search(following.source)[1]
            result.verdicts[call[1]] = printed, execute(solution + call[0], dict(namespace))[0]
    assert all(namespace[name] == value for name, value in settings.items())
    return result
