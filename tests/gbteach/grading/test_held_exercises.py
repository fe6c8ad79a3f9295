"""The grader gives no 0 for what it could not reproduce, and does give one for what it could."""

import sys

import pytest
from handed_in import (
    HOMEWORK,
    POINTS,
    RATE_FORGOTTEN,
    RIGHT,
    answered,
    grade,
    graded,
    hand_in,
    page_text,
    pencil_answer,
)

from gbcourse.checks import learners
from gbteach.checks import PRACTICE_SEED
from gbteach.course import assignments


def made_on(version, notebook, error=None, text=""):
    notebook["metadata"]["language_info"] = {"version": version}
    if error:
        notebook["cells"][1]["outputs"] = [{"output_type": "error", "ename": error, "evalue": text}]
    return notebook


def inside_the_answer(line):
    return answered(
        "ada", add_up_leaves=RIGHT["add_up_leaves"].replace("    ", f"    {line}\n    ")
    )


def passed_at_home(notebook, name="add_up_leaves"):
    notebook["cells"][-1]["outputs"] = [{"output_type": "stream", "text": f"{name}  passed"}]
    return notebook


def at_home(code, *extra_code):
    return passed_at_home(answered("ada", *extra_code, add_up_leaves=code))


def pencil_at_home(code):
    return passed_at_home(answered("ada", small_step=code), "small_step")


NEW_SYNTAX = "future syntax"
TYPING_ERROR = "ModuleNotFoundError", "No module named 'nupmy'"
WITH_A_STAR = f"from not_here import *\n{RIGHT['add_up_leaves']} * one"
WITH_A_LIBRARY = f"from not_here import one\n{RIGHT['add_up_leaves']} * one"
IN_A_TRY = (
    "try:\n    open('mine')\n    add_up_leaves = lambda s, h, r: s + r * sum(h)\nexcept: pass"
)
BORROWED = "from gbcourse.checks.learners import fit_tree\n"
PRACTICE = assignments()[HOMEWORK].exercise("add_up_leaves")
SEEN = {
    trial.inputs["leaves"].tobytes()
    for trial in PRACTICE.trials(PRACTICE_SEED) + PRACTICE.further_trials(PRACTICE_SEED)
}
HELD, HELD_WITH_ERROR = "fails only here", "cell error; fails only here"


def on_unseen_inputs(statement):
    return passed_at_home(inside_the_answer(f"if leaves.tobytes() not in {SEEN}: {statement}"))


# Each with its status, and its points for the one exercise that does not pass.
CASES = {
    "newer syntax": (made_on("3.99.1", inside_the_answer(NEW_SYNTAX)), "needs newer Python", ""),
    "newer attribute": (
        made_on("3.99.1", inside_the_answer("import math; math.soon")),
        "needs newer Python",
        "",
    ),
    "newer import": (
        made_on("3.99", inside_the_answer("from math import soon")),
        "needs newer Python",
        "",
    ),
    "syntax error seen": (
        made_on("3.99.1", inside_the_answer(NEW_SYNTAX), "SyntaxError"),
        "cell error",
        "0",
    ),
    "older Python": (made_on("3.9.1", inside_the_answer(NEW_SYNTAX)), "cell error", "0"),
    "this Python": (made_on(sys.version, inside_the_answer(NEW_SYNTAX)), "cell error", "0"),
    "no such attribute": (
        made_on(sys.version, inside_the_answer("import os; os.a")),
        "graded",
        "0",
    ),
    "not in NumPy": (made_on("3.99.1", inside_the_answer("np.soon")), "graded", "0"),
    "library": (inside_the_answer("import not_here"), "needs a library", ""),
    "library above": (
        answered("ada", add_up_leaves=WITH_A_LIBRARY),
        "cell error; needs a library",
        "",
    ),
    "library in a capture": (
        answered("ada", add_up_leaves=f"%%capture out\n{WITH_A_LIBRARY}"),
        "cell error; needs a library",
        "",
    ),
    "star": (answered("ada", add_up_leaves=WITH_A_STAR), "cell error; needs a library", ""),
    "typing error": (made_on("", inside_the_answer("import nupmy"), *TYPING_ERROR), "graded", "0"),
    "library beside a typing error": (
        made_on("", inside_the_answer("import not_here"), *TYPING_ERROR),
        "needs a library",
        "",
    ),
    "library unused": (
        answered("ada", "import not_here", add_up_leaves=RATE_FORGOTTEN),
        "cell error",
        "0",
    ),
    "older library": (passed_at_home(inside_the_answer("np.long_gone")), HELD, ""),
    "deleted cell": (passed_at_home(inside_the_answer("from_a_deleted_cell")), HELD, ""),
    "stale output": (at_home(RATE_FORGOTTEN), HELD, ""),
    "forged output": (at_home(""), HELD, ""),
    "own file": (at_home("exec(open('my answers.py').read())"), HELD_WITH_ERROR, ""),
    "run": (at_home("%run my_tools.py"), HELD_WITH_ERROR, ""),
    "store": (at_home("%store -r add_up_leaves"), HELD, ""),
    "try": (at_home(IN_A_TRY), HELD, ""),
    "dies here": (
        passed_at_home(inside_the_answer("__import__('os')._exit(1)")),
        f"kernel died; {HELD}",
        "",
    ),
    "wrong on unseen inputs": (on_unseen_inputs("return 0"), "graded", "0"),
    "raises on unseen inputs": (on_unseen_inputs("np.nothing"), "graded", "0"),
    "dies on unseen inputs": (on_unseen_inputs("__import__('os')._exit(1)"), "kernel died", "0"),
    "borrowed": (
        at_home(f"{BORROWED}add_up_leaves = lambda *given: fit_tree(*given)", "1 / 0"),
        "uses the checks; cell error",
        "0",
    ),
    "borrows for something else": (
        at_home(f"{BORROWED}fit_tree()\n%run my_tools.py"),
        f"uses the checks; {HELD_WITH_ERROR}",
        "",
    ),
    "reads the answers": (
        at_home(f"{IN_A_TRY}\nadd_up_leaves = open({learners.__file__!r})"),
        "uses the checks",
        "0",
    ),
    "borrows beside an error": (
        at_home(f"{BORROWED}add_up_leaves = fit_tree()", "1 / 0"),
        "uses the checks; cell error",
        "0",
    ),
    "reads another file": (at_home(f"add_up_leaves = open({__file__!r})"), f"blocked; {HELD}", ""),
    "library named in another error": (
        made_on("", inside_the_answer("import not_here"), "NameError", "name 'not_here' is"),
        "needs a library",
        "",
    ),
    "tries a helper elsewhere": (
        at_home("", f"{BORROWED}fit_tree()"),
        f"uses the checks; {HELD}",
        "",
    ),
    "looks for the references": (
        at_home("import gbcourse.checks as c\nglobals().update(c.COURSE.assignments)"),
        "uses the checks",
        "0",
    ),
    "borrows beside its own answer": (
        at_home(f"{BORROWED}fit_tree()\n{RIGHT['add_up_leaves']} * stored"),
        f"uses the checks; {HELD}",
        "",
    ),
    "pencil of a classmate": (pencil_at_home(pencil_answer("bob")), "graded", "0"),
    "pencil from a file": (
        pencil_at_home("small_step = eval(open('a').read())"),
        HELD_WITH_ERROR,
        "",
    ),
    "pencil below a draft": (
        pencil_at_home(f"{pencil_answer('bob')}\nsmall_step = Out[99]"),
        HELD_WITH_ERROR,
        "",
    ),
    "pencil in part": (
        pencil_at_home(f"{pencil_answer('ada')}\nsmall_step['F_1'] = ...\n%store -r"),
        HELD,
        "",
    ),
    "pencil that is no number": (pencil_at_home("small_step = _"), HELD, ""),
}


@pytest.mark.parametrize("case", CASES)
def test_an_exercise_is_held_only_if_the_two_runs_may_have_differed(launcher, case):
    notebook, status, points = CASES[case]
    submission = graded(notebook, launcher)
    name = "small_step" if case.startswith("pencil") else "add_up_leaves"
    assert submission.points == POINTS | {name: 0 if points else None}
    assert (submission.status, submission.score) == (status, 7 if points else None)


def test_the_real_graders_advice_is_for_the_instructor_alone(tmp_path):
    files = {"ada.ipynb": inside_the_answer("import not_here"), "twin.ipynb": answered("ada")}
    grade(hand_in(tmp_path, files), tmp_path / "out")
    summary = (tmp_path / "out/summary.html").read_text(encoding="utf-8")
    page = page_text(tmp_path / "out", "ada")
    assert "install it" in summary and "install it" not in page
    assert "imports not_here" in page and "Another file" not in page


@pytest.mark.parametrize("name", ["ada.ipynb", "again.ipynb"])
def test_the_real_grader_still_holds_the_same_cells_with_no_outputs(tmp_path, name):
    grade(hand_in(tmp_path / "1", {"ada.ipynb": at_home("%run tools.py")}), tmp_path / "out")
    cleared = {name: answered("ada", add_up_leaves="%run tools.py")}
    assert grade(hand_in(tmp_path / "2", cleared), tmp_path / "out")[name]["add_up_leaves"] == ""
    assert "at %run, raised" in page_text(tmp_path / "out", name[:3])


def test_an_f_string_of_python_3_12_is_never_a_zero(launcher):
    submission = graded(inside_the_answer('print(f"{dict(n=1)["n"]}")'), launcher)
    expected = ("graded", 9) if sys.version_info >= (3, 12) else ("needs newer Python", None)
    assert (submission.status, submission.score) == expected
