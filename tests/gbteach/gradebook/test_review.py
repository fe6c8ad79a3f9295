"""What is listed for the instructor, and what is not."""

import inspect

import pytest
from handed_in import (
    HOMEWORK,
    RIGHT,
    answered,
    as_bytes,
    blank,
    grade,
    hand_in,
    page_text,
    place,
    solved,
)

from gbteach.course import assignments
from gbteach.gradebook.review import review
from gbteach.grading.reading import read_submission

ESSAY = "A small rate needs more rounds, and only held-out rows show which model is really better."
SOLUTION = blank(HOMEWORK, "solutions")
MODEL_ANSWER = "".join(SOLUTION["cells"][place(SOLUTION, "written")]["source"]).split("\n\n")[2]
LONG = solved(HOMEWORK, "")["cells"][place(SOLUTION, "boost_with_cap")]["source"]
OWN = LONG.replace("steps", "kept")


def findings(**notebooks):
    """Each finding's title and whose work it shows. A file's owner is its name, less digits."""
    submissions = [read_submission(name, as_bytes(n)) for name, n in notebooks.items()]
    for submission in submissions:
        submission.owner = submission.file.rstrip("12")
    return [
        (finding.title, [getattr(who, "file", who) for who, _ in finding.evidence])
        for finding in review(submissions)
    ]


def student(written="", boost_with_cap="", **answers):
    return answered("", written=written, boost_with_cap=boost_with_cap, **answers)


def test_the_same_long_answer_is_listed_however_it_is_spaced():
    retyped = "**Your answer**\n\n" + ESSAY.upper().replace(" ", "\n") + "\n\nDone."
    assert findings(ada=student(ESSAY), bob=student(retyped), cy=student(f"{ESSAY} Truly.")) == [
        ("The same written answer", ["ada", "bob"])
    ]


def test_the_courses_answer_is_listed_even_with_words_round_it():
    assert findings(ada=student(f"I think so. {MODEL_ANSWER}")) == [
        ("The same written answer", ["The course's answer", "ada"])
    ]


@pytest.mark.parametrize(
    ("code", "owner"),
    [
        (LONG, "The course's solution"),
        (
            inspect.getsource(assignments()[HOMEWORK].exercise("boost_with_cap").reference),
            "The course's checks",
        ),
    ],
)
def test_a_long_function_of_the_courses_is_listed(code, owner):
    assert findings(ada=student(boost_with_cap=code)) == [("The same function", [owner, "ada"])]


def test_comments_do_not_hide_a_classmates_function():
    commented = OWN.replace("\n", "  # mine\n")
    assert findings(ada=student(boost_with_cap=OWN), bob=student(boost_with_cap=commented)) == [
        ("The same function", ["ada", "bob"])
    ]


def test_a_students_own_second_attempt_is_no_match():
    assert findings(ada1=student(ESSAY, OWN), ada2=student(ESSAY, OWN)) == []


def test_short_answers_are_no_match():
    assert findings(ada=student("It underfits."), bob=student("It underfits.")) == []


@pytest.mark.parametrize("name", assignments())
def test_handed_out_code_and_its_natural_mending_are_no_match(name):
    notebook, solution = blank(name), solved(name, "")
    for exercise in assignments()[name].exercises:
        if getattr(exercise, "planted", None):
            notebook["cells"][place(notebook, exercise.name)] = solution["cells"][
                place(solution, exercise.name)
            ]
    assert findings(ada=notebook, bob=notebook, cy=blank(name), di=blank(name)) == []


def test_solution_markers_are_listed():
    marked = f"### BEGIN SOLUTION\n{RIGHT['add_up_leaves']}"
    assert findings(ada=student(add_up_leaves=marked)) == [("Solution markers left in", ["ada"])]


def test_a_match_changes_no_mark_and_is_on_no_students_page(tmp_path):
    files = {f"{name}.ipynb": answered(name, written=ESSAY) for name in ("ada", "bob")}
    rows = grade(hand_in(tmp_path, files), tmp_path / "out").values()
    assert {(row["status"], row["score"]) for row in rows} == {("graded", "9")}
    assert (tmp_path / "out/review.html").read_text(encoding="utf-8").count(ESSAY) == 2
    assert "bob" not in page_text(tmp_path / "out", "ada")
