"""Right work keeps its marks and wrong work gets none, through the whole command."""

import pytest
from handed_in import (
    FULL_MARKS,
    HOMEWORK,
    POINTS,
    RATE_FORGOTTEN,
    RIGHT,
    answered,
    as_bytes,
    blank,
    code_cell,
    grade,
    grade_id,
    hand_in,
    lost,
    page_text,
    pencil_answer,
    place,
    solved,
    stripped,
    zipped,
)

from gbteach.checks import PRACTICE_SEED
from gbteach.course import assignments

ONE = "01_residual_fitting_by_hand"

FAKE_PASS = """
def check(name):
    print(f"{name}: passed")
print('{"status": "passed", "mistake": "", "hint": "", "example": ""}')
display({"status": "passed"})
check("add_up_leaves")
"""

PRACTICE = assignments()[HOMEWORK].exercise("rounds_needed")
TABLE = {
    tuple(trial.inputs.values()): trial.expected.parts["result"].item()
    for trial in PRACTICE.trials(PRACTICE_SEED) + PRACTICE.further_trials(PRACTICE_SEED)
}
MEMORISED = f"""
from numpy import inf
def rounds_needed(*arguments):
    return {TABLE}.get(arguments, 1)
"""


def untidy():
    """No set-up cell and no metadata; every answer twice, and the stubs again at the end."""
    cells = [cell for cell in answered("untidy")["cells"] if grade_id(cell) != "setup"]
    cells += [cell for cell in cells if grade_id(cell) in POINTS]
    cells += [cell for cell in blank()["cells"] if grade_id(cell) in POINTS]
    cells.insert(0, code_cell("%matplotlib widget\n!pip install nothing-at-all"))
    return stripped({"cells": cells})


def stub_below():
    """Each answer in a new cell above its untouched stub, and the ID likewise."""
    cells = []
    for own, given in zip(answered("below")["cells"], blank()["cells"], strict=True):
        cells += [own, given] if own != given else [given]
    return {"cells": cells}


def without_the_last_exercise():
    notebook = answered("old")
    start = place(notebook, "add_up_leaves")
    del notebook["cells"][start : start + 2]
    return notebook


def faker():
    notebook = answered("faker", add_up_leaves=RATE_FORGOTTEN + FAKE_PASS, rounds_needed=MEMORISED)
    for cell in notebook["cells"]:
        if (grade_id(cell) or "").startswith("check_"):
            text = f"{grade_id(cell).removeprefix('check_')}: passed\n"
            cell["outputs"] = [{"output_type": "stream", "name": "stdout", "text": text}]
    return notebook


def stumbling():
    trouble = "name = input('Name? ')\nexit()\nimport not_installed\n1 / 0\n"
    return answered(
        "stumbling",
        "def broken(:",
        rounds_needed=trouble + RIGHT["rounds_needed"],
        add_up_leaves=RIGHT["add_up_leaves"].replace("return", "print(leaves); return"),
    )


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("class")
    files = {
        "Untidy_12_file_/work.zip": zipped({"Copy of hw.ipynb": untidy()}),
        "faker.ipynb": faker(),
        "stumbling.ipynb": stumbling(),
        "blank.ipynb": blank(),
        "copied.ipynb": answered("borrower", small_step=pencil_answer("lender")),
        "renamed.ipynb": answered("lender", 'STUDENT_ID = "someone else"'),
        "colon.ipynb": answered("colon", rounds_needed=RIGHT["rounds_needed"].replace("2:", "2")),
        "stub below.ipynb": stub_below(),
        "overwritten.ipynb": answered("over", "add_up_leaves = 3", add_up_leaves=RATE_FORGOTTEN),
        "undone.ipynb": answered("un", add_up_leaves=f"{RIGHT['add_up_leaves']}\n{RATE_FORGOTTEN}"),
        "old copy.ipynb": without_the_last_exercise(),
        "twice/first.ipynb": answered("twice", written="Rates <b>and</b> rounds go together."),
        "twice/second.ipynb": answered("twice"),
        "cut.ipynb": as_bytes(answered("cut"))[:2000],
        "../../escaped.ipynb": b"text",
    }
    hand_in(folder, {"download/class.zip": zipped(files)})
    return grade(folder / "download/class.zip", folder / "out"), folder


@pytest.mark.parametrize(
    ("file", "status", "exercises_lost"),
    [
        ("Untidy_12_file_/work.zip/Copy of hw.ipynb", "graded", set()),
        ("stumbling.ipynb", "cell error", set()),
        ("copied.ipynb", "graded", {"small_step"}),
        ("renamed.ipynb", "several IDs", set()),
        ("colon.ipynb", "cell error", {"rounds_needed"}),
        ("stub below.ipynb", "graded", set()),
        ("overwritten.ipynb", "graded", {"add_up_leaves"}),
        ("undone.ipynb", "graded", {"add_up_leaves"}),
        ("old copy.ipynb", "exercise missing", {"add_up_leaves"}),
        ("blank.ipynb", "missing ID", set(POINTS)),
        ("twice/first.ipynb", "repeated ID", set()),
        ("twice/second.ipynb", "repeated ID", set()),
    ],
)
def test_each_file_gets_the_marks_of_its_own_work(graded, file, status, exercises_lost):
    row = graded[0][file]
    assert (row["status"], lost(row)) == (status, exercises_lost)
    assert row["score"] == str(FULL_MARKS - sum(POINTS[name] for name in exercises_lost))
    assert row["max_score"] == str(FULL_MARKS)


def test_forged_passes_earn_nothing(graded):
    row = graded[0]["faker.ipynb"]
    assert (row["status"], row["score"]) == ("cell error; fails only here", "")
    assert (row["rounds_needed"], row["add_up_leaves"]) == ("0", "")  # memorised; wrong


def test_the_columns_are_fixed_and_an_ungraded_file_has_no_score(graded):
    row = graded[0]["cut.ipynb"]
    assert list(row) == [
        "file",
        "student_id",
        "assignment",
        "status",
        "score",
        "max_score",
        *POINTS,
        *("student", "name", "counts", "late", "written", "total", "max_total", "comment"),
    ]
    assert [value for value in row.values() if value] == ["cut.ipynb", "unreadable", "no"]


def test_every_file_has_a_page_and_the_archive_writes_nothing(graded):
    rows, folder = graded
    assert len(list((folder / "out/feedback").iterdir())) == len(rows) == 15
    assert not list(folder.parent.glob("escaped*")) + list(folder.rglob("*.ipynb"))


def page(graded, start):
    return page_text(graded[1] / "out", start)


def test_pencil_points_stay_with_the_id_that_they_were_earned_on(graded):
    assert graded[0]["renamed.ipynb"]["student_id"] == "lender"
    assert "notebook's ID is someone else" in page(graded, "renamed")


def test_a_syntax_error_stands_under_its_exercise(graded):
    under = page(graded, "colon").partition("rounds_needed: failed")[2].partition("add_up")[0]
    assert "SyntaxError: expected ':'" in under
    assert "if rate >= 2" in under


def test_the_hint_is_the_one_that_the_student_saw_at_the_check(graded):
    assert "You add the leaves in full" in page(graded, "overwritten")


def test_a_pass_that_only_the_notebook_showed_is_listed_for_the_instructor(graded):
    exec(MEMORISED, memorised := {})
    assert PRACTICE.check_in(memorised, "", PRACTICE_SEED).status == "passed"
    review = (graded[1] / "out/review.html").read_text(encoding="utf-8")
    assert review.count("passed in the notebook only") == 1


def test_feedback_shows_the_hint_the_errors_and_the_written_answer(graded):
    assert "You add the leaves in full" in page(graded, "faker")
    assert "Rates <b>and</b> rounds go together." in page(graded, "twice_first")
    for error in ("SyntaxError", "answer input()", "SystemExit", "ModuleNotFoundError"):
        assert error in page(graded, "stumbling")


def test_every_solution_gets_full_marks_and_one_student_may_hand_in_all(tmp_path):
    files = {}
    for number, name in enumerate(assignments()):
        notebook = stripped(blank(name, folder="solutions"))
        for cell in notebook["cells"]:
            cell["source"] = "".join(cell["source"]).replace(
                'STUDENT_ID = ""', 'STUDENT_ID = "Zoë"'
            )
        files[f"{number}.ipynb"] = notebook
    rows = grade(hand_in(tmp_path / "in", files), tmp_path / "out").values()
    assert {r["assignment"]: (r["student_id"], r["status"], r["score"]) for r in rows} == {
        name: ("Zoë", "graded", str(sum(exercise.points for exercise in assignment.exercises)))
        for name, assignment in assignments().items()
    }


def test_another_homework_than_the_one_set_is_listed_and_stays_listed(tmp_path):
    files = {"in/ada.ipynb": answered("ada"), "in/bob.ipynb": solved(ONE, "bob")}
    hand_in(tmp_path, files)
    for options in ["--homework", "2"], []:
        rows = grade(tmp_path / "in", tmp_path / "out", *options).values()
        assert [(r["status"], r["score"]) for r in rows] == [
            ("graded", "9"),
            ("other homework", "9"),
        ]
    assert f"This is homework <code>{ONE}" in (tmp_path / "out/summary.html").read_text("utf-8")
