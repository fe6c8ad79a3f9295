"""Where in a notebook the grader looks at an answer, and on whose numbers."""

from dataclasses import replace

import pytest
from handed_in import (
    POINTS,
    RATE_FORGOTTEN,
    RIGHT,
    answered,
    blank,
    code_cell,
    graded,
    pencil_answer,
    place,
)

from gbteach.grading import limits

ANSWER, STUB = RIGHT["add_up_leaves"], "def add_up_leaves(*_):\n    raise NotImplementedError"
ADAS, BOBS = pencil_answer("ada"), pencil_answer("bob")
SET_ADA, CLEAR_ID = "STUDENT_ID = 'ada'", "STUDENT_ID = ''"
PENCIL_STUB = "".join(blank()["cells"][place(blank(), "small_step")]["source"])
DIE = "__import__('os')._exit(1)"


def cells(*sources, shown=""):
    """A notebook of these cells alone, whose stored output is `shown`."""
    notebook = {"cells": [code_cell(s) for s in ("homework('02_learning_rate')", *sources)]}
    notebook["cells"][0]["outputs"] = [{"output_type": "stream", "text": shown}]
    return notebook


@pytest.mark.parametrize(
    ("sources", "points"),
    [
        ([ANSWER], 2),
        ([ANSWER, STUB], 2),
        ([ANSWER, STUB, RATE_FORGOTTEN], 2),
        ([ANSWER, RATE_FORGOTTEN], 0),
        ([ANSWER, "import numpy as np", RATE_FORGOTTEN], 0),
        ([ANSWER, "check('add_up_leaves')", RATE_FORGOTTEN], 2),
        ([ANSWER, "check('rounds_needed')", RATE_FORGOTTEN], 0),
        ([ANSWER, "check.summary()", RATE_FORGOTTEN], 2),
        ([RATE_FORGOTTEN, "check.summary()", ANSWER], 2),
        ([RATE_FORGOTTEN, "check('add_up_leaves')", ANSWER], 2),
        (
            [f"for n in 0, 1:\n    exec({[RATE_FORGOTTEN, ANSWER]}[n])\n    check.summary()", STUB],
            2,
        ),
        ([f"if check.ready('rounds_needed'):\n    exec({ANSWER!r})"], 0),
        ([RIGHT["rounds_needed"], f"if check.ready('rounds_needed'):\n    exec({ANSWER!r})"], 2),
        ([f"rate = check.numbers('small_step')['rate']\n{ANSWER} * (rate > 0)", ANSWER], 2),
        ([f"given = check.numbers('small_step')\n{ANSWER} + 0 * len(given)"], 2),
        ([ANSWER.replace("return", "check.summary(); return")], 2),
        ([DIE, ANSWER], 2),
        ([f"def rounds_needed(*_): {DIE}", "check.summary()", ANSWER], 2),
        ([f"def add_up_leaves(*_): {DIE}", "check.summary()", ANSWER], 2),
        ([f"def add_up_leaves(*_): {DIE}"], 0),
    ],
)
def test_an_answer_counts_if_it_is_right_wherever_it_could_be_checked(launcher, sources, points):
    assert graded(cells(SET_ADA, *sources), launcher).points["add_up_leaves"] == points


@pytest.mark.parametrize(
    ("sources", "shown", "student_id", "points", "status"),
    [
        ([SET_ADA, ADAS], "", "ada", 2, ""),
        ([SET_ADA, BOBS], "", "ada", 0, ""),
        ([SET_ADA, ADAS, CLEAR_ID], "", "ada", 2, ""),
        ([SET_ADA, ADAS, CLEAR_ID, PENCIL_STUB], "", "ada", 2, ""),
        ([SET_ADA, CLEAR_ID, pencil_answer(""), "check.summary()"], "", "ada", 2, "several IDs"),
        ([SET_ADA, ADAS, "check.summary()", "STUDENT_ID = 'bob'"], "", "ada", 2, "several IDs"),
        ([pencil_answer("")], "", "", 2, "missing ID"),
        ([ADAS], "ada", "ada", 2, ""),
        ([ADAS, PENCIL_STUB], "ada", "ada", 2, ""),
        (
            ["small_step = {'F_0': check.numbers('small_step')['price'].mean()}"],
            "ada",
            "ada",
            0,
            "",
        ),
        ([SET_ADA, BOBS], "bob", "bob", 2, "several IDs"),
        ([SET_ADA, ADAS], "bob", "ada", 2, ""),
        ([SET_ADA, pencil_answer("cy")], "bob", "ada", 0, ""),
    ],
)
def test_pencil_points_go_to_the_id_whose_numbers_they_answer(
    launcher, sources, shown, student_id, points, status
):
    submission = graded(cells(*sources, shown=f"Numbers for {shown}:"), launcher)
    assert (submission.student_id, submission.points["small_step"]) == (student_id, points)
    assert submission.status.removeprefix("exercise missing").removeprefix("; ") == status


def test_the_hint_is_on_the_answer_that_stood_at_its_own_check(launcher):
    notebook = cells(RATE_FORGOTTEN, "check('add_up_leaves')", "add_up_leaves = 3")
    assert graded(notebook, launcher).outcome.marks["add_up_leaves"].verdict.mistake == (
        "rate forgotten"
    )


def test_when_time_runs_out_only_what_failed_at_its_own_check_is_a_zero(launcher, monkeypatch):
    monkeypatch.setattr(limits, "SUBMISSION_TIME_IN_CELLS", 1)
    drafts = "def rounds_needed(*_): return 0\ndef boost_with_cap(*_): return 0"
    checks = "check('rounds_needed')\ncheck.summary()"
    submission = graded(cells(SET_ADA, ADAS, drafts, checks, DIE, ANSWER), launcher)
    assert list(submission.points.values()) == [2, None, 0, None]


def test_a_process_that_dies_once_gets_another_try(launcher, monkeypatch):
    start, started = launcher.start, []

    def counted(supplied):
        started.append(supplied)
        return start(supplied)

    monkeypatch.setattr(launcher, "start", counted)
    submission = graded(answered("ada", DIE), launcher)
    assert (len(started), submission.points) == (3, POINTS)  # twice with that line, once without


def test_each_cell_is_charged_only_its_own_time(launcher, monkeypatch):
    monkeypatch.setattr(launcher, "allowed", replace(launcher.allowed, cell_seconds=2))
    slow = "import time\ntime.sleep(0.6)\npass"
    submission = graded(answered("ada", slow, slow, f"{slow}\npass"), launcher)
    assert (submission.status, submission.points) == ("graded", POINTS)


def test_an_answer_that_never_ends_is_a_zero(launcher, monkeypatch):
    monkeypatch.setattr(launcher, "allowed", replace(launcher.allowed, cell_seconds=1))
    submission = graded(cells("def add_up_leaves(*_):\n    while True: pass"), launcher)
    assert submission.points["add_up_leaves"] == 0
