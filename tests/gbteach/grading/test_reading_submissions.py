"""What is learnt from a file without running it."""

import codecs
import json

import pytest
from handed_in import (
    HOMEWORK,
    RIGHT,
    answered,
    as_bytes,
    blank,
    code_cell,
    place,
    stripped,
    text_cell,
)
from homework_kit import HOMEWORK_OF, NUMBERED
from hypothesis import example, given, settings
from hypothesis import strategies as st

from gbteach.course import assignments, course_folder
from gbteach.files import lessons
from gbteach.grading import limits
from gbteach.grading.reading import read_submission
from gbteach.grading.statements import read_program

ADA = answered("ada")


def read(content, name="renamed.ipynb"):
    return read_submission(name, as_bytes(content))


def parsed(content):
    return read_program(HOMEWORK, read(content).code_cells)


def program(content):
    return [statement.code for statement in parsed(content).statements if statement.is_own]


def in_format_3(notebook):
    cells = [
        {"cell_type": "code", "input": c["source"]} if c["cell_type"] == "code" else c
        for c in notebook["cells"]
    ]
    return {"nbformat": 3, "worksheets": [{"cells": cells}]}


def without_cells(notebook, *texts):
    cells = [c for c in notebook["cells"] if not any(t in "".join(c["source"]) for t in texts)]
    return {"cells": cells}


@pytest.mark.parametrize("name", assignments())
def test_every_homework_is_recognised_without_name_metadata_set_up_or_checks(name):
    notebook = stripped(blank(name))
    assert read(notebook).assignment == name
    assert read(without_cells(notebook, "homework(")).assignment == name
    assert read(without_cells(notebook, "homework(", "check(")).assignment == name


@pytest.mark.parametrize("exercise", assignments()["tour_lab"].exercises, ids=lambda e: e.name)
def test_a_homework_cut_down_to_the_exercise_that_the_lab_borrows_is_not_the_lab(exercise):
    name = HOMEWORK_OF[exercise.name]
    others = [e.name for e in assignments()[name].exercises if e.name != exercise.name]
    notebook = without_cells(stripped(blank(name)), "homework(", *others)
    assert read(notebook).assignment == name
    assert read(without_cells(notebook, "check(")).assignment == name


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
        in_format_3(ADA),
    ],
    ids=["byte-order mark", "CRLF", "UTF-16", "CRLF in cells", "stripped", "format 3"],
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
        ("essay.ipynb", answered("a", written="a." * limits.TEXT_CHARACTERS), "too large"),
        ("magic.ipynb", answered("a", "!ls\n" * 501), "too large"),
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
            st.sampled_from(
                ["cell_type", "source", "metadata", "nbgrader", "attachments", "outputs"]
            ),
            inner,
        )
    ),
    max_leaves=8,
)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(JSON)
def test_no_shape_of_cell_stops_the_reader(cell):
    submission = read({"cells": [*ADA["cells"], cell]})
    assert submission.assignment == HOMEWORK or submission.status == "unreadable"


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.text("%!?\\'\"()[]:= \t\n\0\ud800xif", max_size=12))
@example("x = %\\")
def test_no_text_in_one_cell_affects_the_others(text):
    notebook = {"cells": [*ADA["cells"], code_cell(text)]}
    before = program(ADA)
    assert program(json.dumps(notebook).encode())[: len(before)] == before


@pytest.mark.parametrize("body", ["pass", "...", "'Docstring.'; raise NotImplementedError()"])
def test_an_empty_function_counts_as_a_stub(body):
    assert program(answered("ada", f"def rounds_needed(a, b): {body}")) == program(ADA)


def test_the_code_that_a_magic_wraps_is_split_like_any_other():
    cells = ["%matplotlib inline\n!pip install shap\na = 1", "%%time\nb = 2", "%time c = 3"]
    notebook = answered("ada", *cells, "%%prun\nd = 4", "pip install shap")
    assert {"a = 1", "b = 2", "c = 3", "d = 4"} <= set(program(notebook))
    assert not parsed(notebook).broken_cells


def test_a_syntax_error_is_reported_with_its_cell():
    notebook = answered("ada", "x = 1\ndef broken(:")
    (broken,) = parsed(notebook).broken_cells
    assert (broken.cell, broken.names) == (len(notebook["cells"]), {"x", "broken"})
    assert "line 2" in broken.error


@pytest.mark.parametrize("slip", ["print(rounds_needed(1, 0.5)", "Done, I think!", "x = 'a"])
def test_an_answer_survives_a_syntax_error_beside_it(slip):
    notebook = answered("ada", rounds_needed=f"{slip}\n{RIGHT['rounds_needed']}\n{slip}")
    assert program(notebook) == program(ADA)
    assert parsed(notebook).broken_cells


def test_a_broken_cell_replaces_nothing_and_gives_only_whole_definitions():
    draft = "def rounds_needed(a, b):\n    return 1\ndef half(x):\n    y = x\n    y /\nprint(1)"
    whole = "@cache\ndef f():\n    return 1"
    assert program(answered("ada", f"{draft}\n{whole}")) == [*program(ADA), whole]


def test_the_experiment_runs_only_if_the_students_own_code_follows():
    def has_experiment(notebook):
        return any(statement.is_experiment for statement in parsed(notebook).statements)

    assert not has_experiment(ADA)
    assert has_experiment(answered("ada", "print(model)"))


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


@pytest.mark.parametrize("name", assignments())
@pytest.mark.parametrize("change", [dict, stripped])
def test_nothing_that_was_handed_out_is_taken_for_the_students_text(name, change):
    submission = read(change(blank(name)))
    assert (submission.written_answer, submission.other_text) == ("", "")


ANSWER = "Twenty small steps underfit, so compare on held-out rows."


def new_cell(offset, make):
    return lambda cells, at: cells.insert(at + offset, make(ANSWER))


def typed_into(offset, template):
    def change(cells, at):
        source = "".join(cells[at + offset]["source"])
        cells[at + offset]["source"] = template.format(source=source, answer=ANSWER)

    return change


PLACES = {
    "a new cell above the answer cell": new_cell(0, text_cell),
    "a new cell below it": new_cell(1, text_cell),
    "a new cell above the question": new_cell(-1, text_cell),
    "the very end": new_cell(9, text_cell),
    "a raw cell": new_cell(1, lambda text: text_cell(text) | {"cell_type": "raw"}),
    "a code cell": new_cell(1, code_cell),
    "a comment": new_cell(1, lambda text: code_cell(f"# {text}")),
    "a comment above the question": new_cell(-1, lambda text: code_cell(f"# {text}")),
    "a string": new_cell(1, lambda text: code_cell(f"print('{text}')")),
    "the end of the question": typed_into(-1, "{source}\n\n{answer}"),
    "the question's last line": typed_into(-1, "{source} {answer}"),
    "after the placeholder": typed_into(0, "{source} {answer}"),
    "before the heading": typed_into(0, "{answer}\n{source}"),
    "the closing cell": typed_into(1, "{answer}\n\n{source}"),
    "the summary's cell": typed_into(2, "{source}\n# {answer}"),
    "the experiment's cell": typed_into(-2, "{source}\n# {answer}"),
    "the answer cell, made a code cell": lambda cells, at: cells[at].update(
        cell_type="code", source=f"**Your answer**\n\n{ANSWER}"
    ),
}


@pytest.mark.parametrize("where", PLACES)
@pytest.mark.parametrize("change", [dict, stripped])
def test_the_written_answer_is_found_wherever_it_was_put(where, change):
    for name in NUMBERED:
        notebook = blank(name)
        PLACES[where](notebook["cells"], place(notebook, "written"))
        found = read(change(notebook)).written_answer
        assert ANSWER in found, name
        assert len(found) < len(ANSWER) + 10, name


def test_an_answer_in_chinese_is_found_in_a_code_cell():
    assert read(answered("ada", "学习率小需要更多轮")).written_answer == "学习率小需要更多轮"


def test_text_higher_up_is_shown_beside_an_answer_that_points_to_it():
    notebook = answered("ada", written="See above.")
    notebook["cells"].insert(5, text_cell(ANSWER))
    submission = read(notebook)
    assert (submission.written_answer, submission.other_text) == ("See above.", ANSWER)


def test_maths_in_an_answer_is_whole_where_the_homework_has_maths_too():
    answer = "$$\nx^2\n$$"
    for name in NUMBERED:
        notebook = blank(name)
        notebook["cells"][place(notebook, "written")]["source"] = answer
        assert read(notebook).written_answer == answer


@pytest.mark.parametrize("markup", ["![plot]({})", '<img src="{}">'])
def test_a_picture_stored_in_the_text_is_a_picture(markup):
    picture = "data:image/png;base64,iVBOR+w/0KGgo="
    submission = read(answered("ada", written=f"Look: {markup.format(picture)}"))
    assert submission.written_images == [picture]
    assert "base64" not in submission.written_answer
