"""Right work keeps its marks and wrong work gets none, with real kernels."""

import pytest
from handed_in import (
    FULL_MARKS,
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
    stripped,
    zipped,
)

from gbcourse.checks import assignments

FAKE_PASS = """
def check(name):
    print(f"{name}: passed")
print('{"status": "passed", "mistake": "", "hint": "", "example": ""}')
display({"status": "passed"})
check("add_up_leaves")
"""

MEMORISED = f"""
{RIGHT["rounds_needed"].replace("rounds_needed", "work_out")}
table = {{}}
def rounds_needed(*arguments):
    return table.setdefault(arguments, work_out(*arguments))
assert check.ready("rounds_needed")
def rounds_needed(*arguments):
    return table.get(arguments, 1)
assert check.ready("rounds_needed")
"""


def untidy():
    """No set-up cell and no metadata; every answer twice, and the stubs again at the end."""
    cells = [cell for cell in answered("untidy")["cells"] if grade_id(cell) != "setup"]
    cells += [cell for cell in cells if grade_id(cell) in POINTS]
    cells += [cell for cell in blank()["cells"] if grade_id(cell) in POINTS]
    cells.insert(0, code_cell("%matplotlib widget\n!pip install nothing-at-all"))
    return stripped({"cells": cells})


def faker():
    notebook = answered("faker", add_up_leaves=RATE_FORGOTTEN + FAKE_PASS, rounds_needed=MEMORISED)
    for cell in notebook["cells"]:
        if (grade_id(cell) or "").startswith("check_"):
            cell["outputs"] = [{"output_type": "stream", "name": "stdout", "text": "passed\n"}]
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
        "borrowed.ipynb": answered("lender", 'STUDENT_ID = "borrower"'),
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
        ("faker.ipynb", "graded", {"add_up_leaves", "rounds_needed"}),
        ("borrowed.ipynb", "graded", {"small_step"}),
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
    ]
    assert [value for value in row.values() if value] == ["cut.ipynb", "unreadable"]


def test_every_file_has_a_page_and_the_archive_writes_nothing(graded):
    rows, folder = graded
    assert len(list((folder / "out/feedback").iterdir())) == len(rows) == 9
    assert not list(folder.parent.glob("escaped*")) + list(folder.rglob("*.ipynb"))


def page(graded, start):
    (path,) = (graded[1] / "out/feedback").glob(f"{start}*")
    return path.read_text(encoding="utf-8")


def test_feedback_shows_the_hint_the_errors_and_the_written_answer(graded):
    assert "The stored leaves are unscaled" in page(graded, "faker")
    assert "Rates &lt;b&gt;and&lt;/b&gt; rounds go together." in page(graded, "twice_first")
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
