"""What is learnt from a file without running it."""

import codecs
import json

import pytest
from handed_in import HOMEWORK, RIGHT, answered, as_bytes, blank, code_cell, grade_id, stripped
from hypothesis import given, settings
from hypothesis import strategies as st

from gbcourse.checks import assignments
from gbcourse.course.files import course_folder, lessons
from gbcourse.grading import limits
from gbcourse.grading.reading import flag_repeated_ids, read_submission

ADA = answered("ada")


def read(content, name="renamed.ipynb"):
    return read_submission(name, as_bytes(content))


def program(content):
    return [statement.code for statement in read(content).program]


def without_cells(notebook, *texts):
    cells = [c for c in notebook["cells"] if not any(t in "".join(c["source"]) for t in texts)]
    return {"cells": cells}


@pytest.mark.parametrize("name", assignments())
def test_every_homework_is_recognised_without_name_metadata_set_up_or_checks(name):
    notebook = stripped(blank(name))
    assert read(notebook).assignment == name
    assert read(without_cells(notebook, "homework(")).assignment == name
    assert read(without_cells(notebook, "homework(", "check(")).assignment == name


def test_no_lesson_is_taken_for_a_homework():
    notebooks = [path.read_bytes() for path in lessons(course_folder())]
    notebooks.append({"cells": [code_cell(RIGHT["rounds_needed"])]})
    assert {read(notebook).status for notebook in notebooks} == {"not a homework"}


def with_crlf_in_cells(notebook):
    cells = [c | {"source": "".join(c["source"]).replace("\n", "\r\n")} for c in notebook["cells"]]
    return {"cells": cells}


@pytest.mark.parametrize(
    "content",
    [
        codecs.BOM_UTF8 + as_bytes(ADA),
        as_bytes(ADA).replace(b"\n", b"\r\n"),
        as_bytes(ADA).decode().encode("utf-16"),
        with_crlf_in_cells(ADA),
        stripped(ADA),
    ],
    ids=["byte-order mark", "CRLF", "UTF-16", "CRLF in cells", "stripped"],
)
def test_how_a_file_was_saved_changes_nothing(content):
    assert read(content) == read(ADA)


@pytest.mark.parametrize("name", ["hw.ipynb.txt", "hw.json", "homework"])
def test_a_notebook_needs_no_extension(name):
    assert read(ADA, name).assignment == HOMEWORK


@pytest.mark.parametrize(
    ("name", "content", "status"),
    [
        ("cut.ipynb", as_bytes(ADA)[:3000], "unreadable"),
        ("odd.ipynb", as_bytes(ADA).replace(b'"code"', b'"Code"', 1), "unreadable"),
        ("empty.ipynb", b"", "unreadable"),
        ("nested.ipynb", b"[" * 100_000, "unreadable"),
        ("hw.ipynb.pdf", b"%PDF-1.7", "not a homework"),
        ("hw.ipynb.html", b"<html>", "not a homework"),
        ("hw.py", b"print(1)", "not a homework"),
        ("untitled.ipynb", {"cells": []}, "not a homework"),
        ("long.ipynb", answered("a", "#" * limits.CODE_CHARACTERS), "too large"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_graded_has_a_status_and_no_score(name, content, status):
    submission = read(content, name)
    assert (submission.status, submission.score) == (status, None)


JSON = st.recursive(
    st.none() | st.integers() | st.sampled_from(["code", "markdown", "x", "image/png"]),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(
            st.sampled_from(["cell_type", "source", "metadata", "nbgrader", "attachments"]), inner
        )
    ),
    max_leaves=8,
)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(JSON)
def test_no_shape_of_cell_stops_the_reader(cell):
    submission = read({"cells": [*ADA["cells"], cell]})
    assert submission.student_id == "ada" or submission.status == "unreadable"


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.text("%!?\\'\"()[]:= \t\n\0\ud800xif", max_size=12))
def test_no_text_in_one_cell_affects_the_others(text):
    notebook = {"cells": [*ADA["cells"], code_cell(text)]}
    before = program(ADA)
    assert program(json.dumps(notebook).encode())[: len(before)] == before


@pytest.mark.parametrize(
    ("cell", "student_id"),
    [
        ('STUDENT_ID = " Zoë-7 "  # mine', "Zoë-7"),
        ("STUDENT_ID = 20270001", "20270001"),
        ("STUDENT_ID: str = '007'", "007"),
        ('STUDENT_ID = "first"\nSTUDENT_ID = "second"\nSTUDENT_ID = ""', "second"),
        ('# STUDENT_ID = "comment"', ""),
        ("STUDENT_ID = input()", ""),
    ],
)
def test_the_id_is_the_last_one_filled_in(cell, student_id):
    submission = read(answered("", cell))
    assert submission.student_id == student_id
    assert ("missing ID" in submission.status) == (not student_id)


def test_an_id_is_repeated_only_within_one_homework():
    other = read(ADA)
    other.assignment = "another homework"
    rows = [read(ADA), read(answered(" ADA")), other, read(answered("")), read(answered(""))]
    flag_repeated_ids(rows)
    assert ["repeated ID" in row.status for row in rows] == [True, True, False, False, False]


def test_untouched_cells_left_below_the_answers_are_skipped():
    stubs = [cell for cell in blank()["cells"] if grade_id(cell) in [*RIGHT, "small_step"]]
    assert program({"cells": ADA["cells"] + stubs + [code_cell('STUDENT_ID = ""')]}) == program(ADA)


@pytest.mark.parametrize("body", ["pass", "...", "'Docstring.'; raise NotImplementedError()"])
def test_an_empty_function_below_the_answer_is_skipped(body):
    assert program(answered("ada", f"def rounds_needed(a, b): {body}")) == program(ADA)


def test_a_later_attempt_replaces_an_earlier_one():
    assert program(answered("ada", "def rounds_needed(a, b): return 1"))[-1].endswith("return 1")


def test_magics_are_dropped_and_the_code_that_they_wrap_is_kept():
    cells = [
        "%matplotlib inline\n!pip install shap\na = 1",
        "%%time\nb = 2",
        "%time c = 3",
        "%%prun\nd = 4",
        "try:\n    import shap\nexcept ImportError:\n    %pip install shap",
        "%%bash\nls",
        "pip install shap",
    ]
    submission = read(answered("ada", *cells))
    code = [statement.code for statement in submission.program]
    assert {"a = 1", "b = 2", "c = 3", "d = 4"} <= set(code)
    assert not [line for line in code if "pip" in line or "get_ipython" in line]
    assert not submission.problems


def test_a_syntax_error_is_reported_with_its_cell():
    notebook = answered("ada", "x = 1\ndef broken(:")
    (problem,) = read(notebook).problems
    assert problem.status == "cell error"
    assert f"Cell {len(notebook['cells'])} " in problem.detail
    assert "line 2" in problem.detail


@pytest.mark.parametrize("slip", ["print(rounds_needed(1, 0.5)", "Done, I think!", "x = 'a"])
def test_an_answer_survives_a_syntax_error_beside_it(slip):
    submission = read(answered("ada", rounds_needed=f"{slip}\n{RIGHT['rounds_needed']}\n{slip}"))
    assert submission.program == read(ADA).program
    assert submission.problems[0].status == "cell error"


def test_a_broken_cell_replaces_nothing_and_gives_only_whole_definitions():
    draft = "def rounds_needed(a, b):\n    return 1\ndef half(x):\n    y = x\n    y /\nprint(1)"
    whole = "@cache\ndef f():\n    return 1"
    assert program(answered("ada", f"{draft}\n{whole}")) == [*program(ADA), whole]


def test_practice_checks_run_only_if_the_student_builds_on_them():
    assert not [code for code in program(ADA) if "check(" in code or "check." in code]
    assert [code for code in program(answered("ada", "print(model)")) if "check.ready" in code]


@pytest.mark.parametrize("text", ["**Your answer**\n\nIt underfits.", "It underfits."])
@pytest.mark.parametrize("change", [dict, stripped])
def test_the_written_answer_is_found_without_its_heading_or_metadata(text, change):
    assert read(change(answered("ada", written=text))).written_answer == "It underfits."


def test_a_written_answer_may_go_on_in_a_new_cell_with_a_picture():
    notebook = answered("ada", written="**Your answer**\n\nFirst.")
    picture = {"a.png": {"image/png": "AAAA"}, "b.svg": {"image/svg+xml": "<svg/>"}}
    notebook["cells"].append({"cell_type": "markdown", "source": "More.", "attachments": picture})
    submission = read(notebook)
    assert submission.written_answer.split() == ["First.", "More."]
    assert submission.written_images == ["data:image/png;base64,AAAA"]


def test_the_placeholder_is_no_written_answer():
    assert read(ADA).written_answer == ""
