"""The search for a better hint says in grading what it says at home, and survives its edits."""

import pytest
from handed_in import HOMEWORK, answered, grade, hand_in, lost, page_text, place, solved
from homework_kit import sources
from weekly import weekly_unless

from gbteach.course import assignments
from gbteach.grading.store import Store

SLIPS = {
    "01_residual_fitting_by_hand": ("improve", "F = F + h(X)", "F = h(X)", "fitted to y - h,"),
    "06_worked_age_example": ("MyBooster", "F + rate *", "F + self.learning_rate *", "this line"),
    "10_overfitting_and_tuning": ("race", "rounds *= 2", "rounds *= len('<b>')", "len('<b>')"),
    "12_ranking": ("any_lambdas", "    order =", "    scores = scores * c\n    order =", "`c`"),
}


@pytest.mark.parametrize("name", [weekly_unless(name[:2] != "06", name, id=name) for name in SLIPS])
def test_an_unlisted_slip_gets_the_hint_that_it_gets_at_home(tmp_path, name):
    exercise, old, new, words = SLIPS[name]
    notebook = solved(name, name)
    cell = notebook["cells"][place(notebook, exercise)]
    cell["source"] = "c = 1.5\n" + cell["source"].replace(old, new)
    grade(hand_in(tmp_path, {f"{name}.ipynb": notebook}), tmp_path / "out")

    seed = Store(tmp_path / "out", None).seed
    (path := tmp_path / f"{exercise}.py").write_text(f"import numpy as np\n{cell['source']}")
    exec(compile(path.read_text(), path, "exec"), at_home := {})
    verdict = assignments()[name].exercise(exercise).check_in(at_home, name, seed)
    assert words in verdict.hint + verdict.example
    assert verdict.hint.replace("`", "") in (page := page_text(tmp_path / "out", name))
    assert verdict.example in page


def test_the_feedback_page_has_the_working_and_tells_an_attempt_from_an_untouched_cell(tmp_path):
    given = sources("homework", HOMEWORK)["add_up_leaves"]
    attempt = given.replace("return F", "return F.copy()")
    files = {
        "ada.ipynb": answered("ada", add_up_leaves=attempt),
        "bob.ipynb": answered("bob", add_up_leaves=given),
    }
    rows = grade(hand_in(tmp_path, files), tmp_path / "out").values()
    assert [lost(row) for row in rows] == [{"add_up_leaves"}] * 2
    ada, bob = (page_text(tmp_path / "out", name) for name in ("ada", "bob"))
    assert "You have changed the code" in ada
    assert "Tree 0: adds = [" in ada
    assert "not attempted" in bob
    assert "right working" not in bob


def test_an_edit_that_kills_the_process_leaves_the_plain_hint_and_the_other_marks(tmp_path):
    wrong = """
import os
def add_up_leaves(start, leaves, rate):
    if rate > 1:
        os._exit(1)
    return 2 * (start + rate * leaves.sum(axis=0))
"""
    files = {"ada.ipynb": answered("ada", add_up_leaves=wrong)}
    row = grade(hand_in(tmp_path, files), tmp_path / "out")["ada.ipynb"]
    assert (row["status"], row["assignment"], lost(row)) == ("graded", HOMEWORK, {"add_up_leaves"})
    assert "Right on 0 of" in page_text(tmp_path / "out", "ada")
