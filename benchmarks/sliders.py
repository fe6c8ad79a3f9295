"""From a slider's move to a new PNG, for the explorer of every lesson."""

import time
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path
from statistics import median
from typing import Any
from unittest.mock import patch

import nbformat
import numpy as np
import usual_way
from timing import print_row, start_table

from gbcourse import explorers
from gbcourse.course import COURSE
from gbcourse.explorers.sliders import value_of

MOVES = 7


def explorer_call(lesson: Path) -> tuple[str, Any, Any]:
    """Run a lesson as far as its explorer; return the function's name and its arguments."""
    namespace: dict[str, Any] = {}
    with patch("gbcourse.explorers") as recorder, redirect_stdout(StringIO()):
        for cell in nbformat.read(lesson, as_version=4).cells:
            if cell.cell_type == "code" and not recorder.method_calls:
                exec(cell.source, namespace)
    return tuple(recorder.method_calls[0])


def every_explorer(seed: int) -> None:
    title = "Sliders: the median of moves to new values, for the slider with the lowest ratio"
    start_table(title, "Lesson", "Slider", "Ours, ms", "The usual way, ms", "Times as fast")
    rng = np.random.default_rng(seed)
    for lesson in sorted(COURSE.notebooks.glob("[0-9][0-9]_*.ipynb")):
        kind, args, kwargs = explorer_call(lesson)
        callback = getattr(usual_way, kind)(*args, **kwargs)
        results = []
        for name in getattr(explorers, kind)(*args, **kwargs).controls:
            ours, theirs = time_moves(
                getattr(explorers, kind)(*args, **kwargs), name, callback, rng
            )
            results.append((theirs / ours, f"`{name}`", round(1000 * ours), round(1000 * theirs)))
        ratio, *details = min(results)
        print_row([lesson.name[:2], *details, ratio])


def time_moves(
    explorer: explorers.Explorer, name: str, callback: usual_way.Callback, rng: np.random.Generator
) -> tuple[float, float]:
    """No value is visited twice, so an explorer's memory of earlier fits never helps."""
    control = explorer.controls[name]
    unvisited = [index for index in range(len(control.options)) if index != control.index]
    ours, theirs = [], []
    for index in rng.permutation(unvisited)[:MOVES].tolist():
        started = time.perf_counter()
        control.index = index
        drawn = time.perf_counter()
        usual_way.show(callback(**{key: value_of(c) for key, c in explorer.controls.items()}))
        ours.append(drawn - started)
        theirs.append(time.perf_counter() - drawn)
    return median(ours), median(theirs)
