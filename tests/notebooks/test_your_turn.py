"""The lessons' "Your turn" cells, blank, solved and answered wrongly."""

import re

import numpy as np
import pytest
from lesson_runs import LESSONS, cells_of, turns_of, verdict_on
from prose_numbers import SOLUTION

from gbcourse import your_turn
from gbcourse.course import COURSE
from gbteach.checks.turn import BLANK

TURNS = COURSE.load("your_turn.py").TURNS
# The right answers to the questions that only released copies of the lessons ask.
NO_LONGER_ASKED = {
    "00 one cut": 500,
    "01 next target": lambda y, first, second, third: y - first - second - third,
    "02 the fall": 140,
    "03 look up": lambda errors, count: errors[count - 1],
    "04 rounds waited": lambda errors: errors[::-1].index(min(errors)),
    "04 two rules": [3, 7],
    "05 a gradient": lambda y, F: (F - y) ** 3,
    "06 first stump": [20.25, 58.2],
    "07 log-cosh": lambda y, F: np.tanh(F - y),
    "08 newton": 2 / 3,
    "09 new weight": 0.5,
    "10 next year": 100,
    "11 dependence": 14,
    "12 ndcg": 0.8,
    "13 subtraction": 2,
    "14 threshold": [0.1, 0.25],
    "15 ordered": [50, 35, 50],
    "16 objective": lambda y, F: (F - y, np.ones(len(y))),
    "17 margin": 4,
}


@pytest.mark.parametrize("number", LESSONS)
def test_a_lesson_has_two_turns_that_wait_when_blank_and_accept_their_solutions(number):
    verdicts = [tuple(map(verdict_on, sources)) for sources in turns_of(number).values()]
    assert verdicts == [(BLANK, "Right.")] * 2


@pytest.mark.parametrize("number", LESSONS)
def test_one_of_them_asks_for_a_few_lines_of_code(number):
    blanks = [blank for blank, _ in turns_of(number).values() if blank.startswith("def ")]
    assert [sum("..." in line for line in blank.splitlines()) >= 2 for blank in blanks] == [True]


def test_a_released_copy_of_a_lesson_still_gets_its_verdicts():
    asked = {name for number in LESSONS for name in turns_of(number)}
    assert set(TURNS) - asked == set(NO_LONGER_ASKED)
    assert {TURNS[name].verdict(answer) for name, answer in NO_LONGER_ASKED.items()} == {"Right."}


def test_the_values_that_the_solutions_state_for_readers_without_python_are_right():
    text = "".join(cell.source for number in LESSONS for cell in cells_of(number))
    checked = 0
    for solution in SOLUTION.findall(text):
        namespace = {"np": np}
        exec(solution, namespace)
        for names, stated in re.findall(r"(?m)^(\w.*?) = .*  # ([-\d., ]+)$", solution):
            assert np.ravel(eval(names, namespace)) == pytest.approx(
                np.ravel(eval(stated)), abs=0.005
            )
            checked += 1
    assert checked >= 12


@pytest.mark.parametrize("name", TURNS)
def test_each_slip_gets_its_own_hint(name):
    for hint, slip in TURNS[name].slips.items():
        assert TURNS[name].verdict(slip) == f"Not yet. {hint}"


@pytest.mark.parametrize(
    ("name", "answer", "verdict"),
    [
        ("00 choose", " b", "Right."),
        ("00 choose", 2, "in quotes"),
        ("00 one cut", 499, "Find each leaf's mean"),
        ("00 one cut", "500", "Leave out the quotes"),
        ("08 newton", 0.67, "Right."),
        ("01 what is left", [1, 2], "length 4"),
        ("01 what is left", [-1, ..., ..., ...], "Not answered yet"),
        ("05 a gradient", lambda y, F: None, "`return` missing"),
        ("05 a gradient", lambda y, F: F - ..., "Not answered yet"),
        ("16 log loss", lambda y, F: (F - y, ...), "Not answered yet"),
        ("10 compare", lambda a, b: ((a - b).mean(), (b <= a).sum()), "A tie is not a win"),
        ("04 should stop", lambda errors, patience: True, "Count the rounds"),
        ("05 a gradient", lambda y, F: y[9], "IndexError"),
        ("02 many rounds", lambda y, rate, n: 1, "n_rounds = 3 expected = 7 yours = 1"),
    ],
)
def test_any_answer_gets_a_verdict_and_no_error(capsys, name, answer, verdict):
    your_turn(name, answer)
    assert verdict in " ".join(capsys.readouterr().out.split())
