"""The search for a better hint says in grading what it says at home, and survives its edits."""

from handed_in import HOMEWORK, answered, grade, hand_in, lost, page_text, place, solved

from gbteach.course import assignments
from gbteach.grading.store import Store

SLIPS = {
    "01_residual_fitting_by_hand": ("improve", "F = F + h(X)", "F = h(X)", "fitted to y - h,"),
    "06_worked_age_example": ("MyBooster", "F + rate *", "F + self.learning_rate *", "this line"),
    "10_overfitting_and_tuning": ("race", "rounds *= 2", "rounds *= len('<b>')", "len('<b>')"),
    "12_ranking": ("any_lambdas", "    order =", "    scores = scores * c\n    order =", "`c`"),
}


def test_an_unlisted_slip_gets_the_hint_that_it_gets_at_home(tmp_path):
    files, sources = {}, {}
    for name, (exercise, old, new, _) in SLIPS.items():
        notebook = files[f"{name}.ipynb"] = solved(name, name)
        cell = notebook["cells"][place(notebook, exercise)]
        sources[name] = cell["source"] = "c = 1.5\n" + cell["source"].replace(old, new)
    grade(hand_in(tmp_path, files), tmp_path / "out")

    seed = Store(tmp_path / "out", None).seed
    for name, (exercise, _, _, words) in SLIPS.items():
        (path := tmp_path / f"{exercise}.py").write_text(f"import numpy as np\n{sources[name]}")
        exec(compile(path.read_text(), path, "exec"), notebook := {})
        hint = assignments()[name].exercise(exercise).check_in(notebook, name, seed).hint
        assert words in hint
        assert hint.replace("`", "") in page_text(tmp_path / "out", name)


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
