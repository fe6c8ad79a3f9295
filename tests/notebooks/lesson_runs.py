"""Run a lesson in this process, as it stands or with other settings, and keep what it shows."""

import re
from dataclasses import dataclass, field

import nbformat
import numpy as np
from course_map import LESSONS
from lesson_code import execute
from prose_numbers import SOLUTION

from gbcourse import your_turn


@dataclass
class Run:
    shown: list = field(default_factory=list)  # the value that each cell ends on
    printed: list = field(default_factory=list)
    namespace: dict = field(default_factory=dict)  # the variables at the end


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
    result = Run(namespace=Edited(settings))
    for source in code_of(number):
        printed, value = execute(source, result.namespace)
        result.printed.append(printed)
        result.shown.append(value)
    assert all(result.namespace[name] == value for name, value in settings.items())
    return result


def turns_of(number):
    """For each "Your turn", by its name: its cell, and that cell with the solution put in."""
    cells = cells_of(number)
    return {
        call[1]: (cell.source, SOLUTION.search(following.source)[1] + call[0])
        for cell, following in zip(cells, cells[1:], strict=False)
        if cell.cell_type == "code" and (call := re.search(r'your_turn\("(.*?)".*', cell.source))
    }


def verdict_on(source):
    """A "Your turn" may use NumPy, and nothing from the lesson's other cells."""
    return execute(source, {"np": np, "your_turn": your_turn})[0]
