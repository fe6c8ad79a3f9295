"""What a check says about answers that are odd in ways no exercise lists."""

import dataclasses
import hashlib
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from homework_kit import NUMBERED, answer, solution, sources, wrong_answer
from hypothesis import given, settings
from hypothesis import strategies as st
from weekly import weekly_unless

from gbcourse.checks import Dice, Mistake, Pencil, homework
from gbteach.checks import Function

DOUBLE = Function(
    name="double",
    reference=lambda x: 2 * x,
    inputs=lambda rng, size: {"x": rng.normal(size=size)},
    mistakes=[Mistake("squared", "That is a square.", lambda x: x**2)],
)
THIRDS = Pencil(
    name="thirds",
    deal=lambda dice: {"n": dice.integer(0, 999)},
    reference=lambda n: {"one": n / 3, "rest": [2 * n / 3, n]},
    mistakes=[Mistake("halved", "That is a half.", lambda n: {"one": n / 2, "rest": [n, n]})],
)
N = THIRDS.numbers("s1")["n"]


def mark(exercise, value, student_id="s1"):
    return exercise.check_in({exercise.name: value}, student_id, 0)


def in_place(x):
    x *= 2
    return x


def endless(x):
    while True:
        yield 1


def recursive(x):
    return recursive(x)


def noisy(x):
    print("out")
    print("err", file=sys.stderr)
    np.log(-np.ones(1))
    return x + x


@pytest.mark.parametrize(
    "function",
    [lambda x: list(2 * x), lambda x: pd.Series(2 * x), lambda v: (2 * i for i in v), noisy],
)
def test_right_numbers_pass_in_any_container_and_nothing_is_printed(function, capsys):
    assert mark(DOUBLE, function).status == "passed"
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("function", "mistake", "words"),
    [
        (in_place, "changes its input", "`x`"),
        (lambda x: None, "returns None", "`return`"),
        (lambda x: 2 * x[:, None], "wrong shape", "shape (4, 1)"),
        (lambda x: 2 * x[0], "wrong shape", "a single number"),
        (lambda x: [x, x[1:]], "wrong shape", "differ in length"),
        (lambda x: x * np.nan, "NaN or infinity", "division by zero"),
        (lambda x: [None] * len(x), "not a number", "None"),
        (lambda x: (2 * x).astype(str), "not a number", "str"),
        (lambda x: {"answer": 2 * x}, "wrong form", "another form"),
        (lambda x: x[99], "raises IndexError", "x[99]"),
        (lambda: 0, "raises TypeError", "argument"),
        (lambda x: sys.exit(), "raises SystemExit", "sys.exit()"),
        (recursive, "raises RecursionError", "return recursive(x)"),
        (endless, "endless generator", "never stops"),
        (lambda x: -2 * x, "flipped sign", "sign"),
        (lambda x: 2.0001 * x, "wrong factor", "1.00005 times"),
        (lambda x: np.sin(x), "wrong value", "Right on 0 of"),
        (lambda x: 2 * x if len(x) < 40 else np.sin(x), "wrong value", "Right on 15 of 16"),
        (np.ones(3), "not a function", "variable"),
    ],
)
def test_an_odd_function_fails_with_a_hint_that_names_the_cause(function, mistake, words):
    verdict = mark(DOUBLE, function)
    assert (verdict.status, verdict.mistake) == ("failed", mistake)
    assert words in verdict.hint


def test_a_constant_is_called_one():
    total = dataclasses.replace(DOUBLE, reference=np.sum)
    assert mark(total, lambda x: 1 + 0 * len(x)).mistake == "constant answer"


def test_the_example_is_the_smallest_failure_with_both_answers():
    x = DOUBLE.trials(0)[0].inputs["x"]
    lines = mark(DOUBLE, lambda x: x**2).example.splitlines()
    assert len(x) == 4
    assert lines[2].startswith(f"Expected: [{2 * x[0]:.6g}, ")
    assert lines[3].startswith(f"Got: [{x[0] ** 2:.6g}, ")


def test_a_mistake_that_rarely_shows_is_caught_under_every_seed():
    def rare(x):
        return 2 * x + (x[0] > 2)

    exercise = dataclasses.replace(DOUBLE, mistakes=[Mistake("rare", "", rare)])
    assert {exercise.check_in({"double": rare}, "", seed).mistake for seed in range(20)} == {"rare"}


def test_a_rare_slip_that_no_one_listed_fails_under_every_seed():
    def rare(x):
        return 2 * x + (x[0] > 1)

    assert {DOUBLE.check_in({"double": rare}, "", n, False).status for n in range(60)} == {"failed"}


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("= fit_learner(", "= fit_stump(", "argument `fit_learner` of `improve`"),
        ("(X_new) + sum(h(X_new)", "(X) + sum(h(X)", "argument `X_new` of `predict`"),
        ("h(X)", "h.predict(X)", "write `h(X)`"),
    ],
)
def test_a_habit_from_the_lessons_is_named(search_for_edits, old, new, words):
    name = "01_residual_fitting_by_hand"
    notebook = answer(name, solution(name, "improve").replace(old, new))
    assert words in NUMBERED[name].exercise("improve").check_in(notebook, "s1", 0).hint


def test_a_failure_first_met_on_a_large_input_is_shown_on_a_small_one():
    small = {trial.inputs["x"][0] for trial in DOUBLE.trials(0) if trial.size <= 8}
    verdict = mark(DOUBLE, lambda x: 2 * x if x[0] in small else x)
    assert verdict.status == "failed"
    assert verdict.example.partition("Got:")[2].count(",") == 3


def test_a_failure_is_shown_on_the_fewest_rows_that_have_it():
    tiny = {trial.inputs["x"][0] for trial in DOUBLE.trials(0) if trial.size < 8}
    verdict = mark(DOUBLE, lambda x: 2 * x if x[0] in tiny else x)
    assert verdict.example.partition("Got:")[2].count(",") == 3


def test_a_mistake_that_is_no_mistake_is_reported_to_its_author():
    exercise = dataclasses.replace(DOUBLE, mistakes=[Mistake("same", "", lambda x: x + x)])
    with pytest.raises(RuntimeError, match="tells all of its mistakes apart"):
        exercise.trials(0)


@pytest.mark.parametrize("exercise", [DOUBLE, THIRDS])
def test_a_deleted_answer_is_not_attempted(exercise):
    assert exercise.check_in({}, "s1", 0).status == "not attempted"


@pytest.mark.parametrize(
    ("typed", "mistake"),
    [
        ({"one": Fraction(N, 3), "rest": (int(200 * N / 3) / 100, N)}, ""),
        ({"one": N / 3, "rest": [..., ...]}, "incomplete"),
        ({"one": N / 3, "rest": [2 * N / 3, ...]}, "incomplete"),
        ({"one": N / 2}, "halved"),
        ({"one": N / 3 + 0.03}, "rounded too far"),
        ({"one": N / 3, "rest": [N, 2 * N / 3]}, "wrong order"),
        ({"one": -N / 3}, "flipped sign"),
        ({"one": N * N / 3}, "wrong factor"),
        ({"one": N / 3, "rest": [1e4, N]}, "some entries wrong"),
        ({"one": np.nan}, "wrong value"),
        ({"one": (12, 5)}, "wrong shape"),
        ({"one": str(N / 3)}, "not a number"),
        ({"one": 10**400}, "not a number"),
        ({"One": N / 3}, "wrong form"),
        (N / 3, "wrong form"),
        (THIRDS.reference(**THIRDS.numbers("")), "numbers of a blank ID"),
    ],
)
def test_what_a_student_types_gets_the_fitting_label(typed, mistake):
    verdict = mark(THIRDS, typed)
    assert (verdict.status, verdict.mistake) == ("failed" if mistake else "passed", mistake)


@pytest.mark.parametrize("student_id", ["s1", "example 0"])
def test_a_pencil_example_never_shows_the_students_own_answer(student_id):
    n = THIRDS.numbers(student_id)["n"]
    verdict = mark(THIRDS, {"one": n / 2}, student_id)
    assert "Expected" in verdict.example
    assert f"{round(n / 3, 2):g}" not in verdict.hint + verdict.example


def test_an_id_gives_the_same_numbers_however_it_is_typed():
    assert THIRDS.numbers(" AB12\n") == THIRDS.numbers("ab12") != THIRDS.numbers("ab13")
    assert THIRDS.numbers(2027) == THIRDS.numbers("2027")
    assert THIRDS.numbers("Zoe\N{COMBINING DIAERESIS}") == THIRDS.numbers("Zoë")


def test_dice_depend_on_sha256_alone():
    assert Dice("key").integer(0, 999) == int(hashlib.sha256(b"key/0").hexdigest(), 16) % 1000


# On every change, test_exercises.py tries these mistakes in every homework, with a fixed ID.
@pytest.mark.parametrize(
    "name", [weekly_unless(name[:2] in ("02", "05"), name, id=name) for name in NUMBERED]
)
@settings(max_examples=15, derandomize=True, deadline=None, database=None)
@given(student_id=st.text(max_size=12))
def test_for_any_id_no_typical_pencil_mistake_passes(name, student_id):
    for exercise in (e for e in NUMBERED[name].exercises if isinstance(e, Pencil)):
        numbers = exercise.numbers(student_id)
        for mistake in exercise.mistakes:
            assert mark(exercise, mistake.variant(**numbers), student_id).status == "failed"


def test_a_blank_id_is_pointed_out_and_still_marked(capsys):
    notebook = answer("02_learning_rate", solution("02_learning_rate", "small_step"), " ")
    notebook["check"].show("small_step")
    assert "STUDENT_ID is blank" in capsys.readouterr().out
    notebook["check"].summary()
    summary = capsys.readouterr().out
    assert "2 of 9 auto-marked points" in summary
    assert "STUDENT_ID is blank" in summary


def test_pencil_answers_for_an_earlier_id_are_recognised_after_run_all(capsys):
    name = "02_learning_rate"
    notebook = answer(name, solution(name, "small_step"), "ann")
    notebook["STUDENT_ID"] = "a1234"
    exec(sources("solutions", name)["setup"], notebook)
    notebook["check"]("small_step")
    assert "the numbers have changed" in " ".join(capsys.readouterr().err.split())


def test_pencil_answers_with_no_part_right_raise_the_question_of_the_id():
    assert "STUDENT_ID" in mark(THIRDS, THIRDS.reference(**THIRDS.numbers("ann"))).hint
    assert "STUDENT_ID" not in mark(THIRDS, {"one": 1e4, "rest": [2 * N / 3, N]}).hint


def test_a_failed_check_writes_to_stderr_and_shows_its_picture(capsys):
    source = wrong_answer("02_learning_rate", "boost_with_cap", "rate forgotten")
    answer("02_learning_rate", source)["check"]("boost_with_cap")
    out, err = capsys.readouterr()
    assert err.startswith("boost_with_cap: failed (rate forgotten)")
    assert "Image" in out


def test_a_mistyped_name_lists_the_right_ones():
    with pytest.raises(ValueError, match="There are: 00_decision_stumps"):
        homework("02")
    with pytest.raises(ValueError, match="It has: small_step"):
        homework("02_learning_rate")("small step")


def test_loading_every_check_imports_no_heavy_library():
    code = "import sys, gbcourse.checks as c; c.COURSE.assignments; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"matplotlib", "sklearn", "pandas", "nbgrader"} & set(loaded)
