"""`gbcourse new` and `gbcourse release`, outside the checkout."""

import json
import shutil

import nbformat
import pytest
from lecturer import Unit, written_question
from nbformat.v4 import new_markdown_cell

from gbcourse.cli import main
from gbcourse.course import COURSE
from gbteach.authoring import verify
from gbteach.authoring.thorough import run_cell


@pytest.fixture
def unit(tmp_path):
    return Unit(tmp_path)


@pytest.fixture
def unverified(monkeypatch):
    """Leave out the grading of the solution and the blank, which other tests cover."""
    monkeypatch.setattr(verify, "verify_marks", lambda *_: None)


def headings(notebook):
    firsts = ("".join(cell["source"]).partition("\n")[0] for cell in notebook["cells"])
    return [line.removeprefix("## ") for line in firsts if line.startswith("## ")]


def test_the_example_is_released_as_it_stands_and_gives_nothing_away(unit, capsys):
    unit.reword('STUDENT_ID = ""', 'STUDENT_ID = "lecturer"')
    before = unit.source.read_bytes()
    assert unit.release() == 0
    assert "7 points: 5 auto-marked and 2 written" in capsys.readouterr().out
    assert unit.source.read_bytes() == before
    files = {path.name for path in unit.handout.iterdir()}
    assert files == {"my_unit.ipynb", "my_unit_checks.py", "my_unit.csv"}
    text = json.dumps(unit.blank())
    for secret in "SOLUTION", "Marking guide", "pulls the mean", "np.abs(y - F)", "lecturer":
        assert secret not in text
    nbformat.validate(nbformat.read(unit.handout / "my_unit.ipynb", 4))


def test_from_takes_homeworks_and_single_questions_and_points_come_from_the_checks(
    tmp_path, unverified
):
    unit = Unit(tmp_path, "mix", "04:patience_by_hand", "02", "02:small_step", "05:written")
    unit.delete("How long")
    unit.edit_checks(r".*rounds_needed.*\n", "")
    unit.edit_checks('"add_up_leaves", points=2', '"add_up_leaves", points=0.5')
    unit.reword("- 1 point: the cost", "- 4 points: the cost")
    assert unit.release() == 0
    assert headings(unit.blank()) == [
        "Patience by hand (pencil, 2 points)",
        "One small step (pencil, 2 points)",
        "Your booster, with a speed limit (code, 3 points)",
        "The sum that will not agree (find the bugs, 0.5 points)",
        "Try your booster",
        "In your own words (6 points)",
        "In your own words (3 points)",
        "Before you hand in",
    ]
    assert "Rounds are counted from 1" in unit.cells[3].source
    assert "../" not in json.dumps(unit.blank())


@pytest.mark.weekly
@pytest.mark.parametrize("homework", COURSE.assignment_names)
def test_each_homework_can_be_taken_whole(tmp_path, homework):
    assert Unit(tmp_path, "copy", homework).release() == 0


def test_two_handouts_work_side_by_side_in_a_students_folder(
    tmp_path, unverified, monkeypatch, capsys
):
    units = Unit(tmp_path, "week-1"), Unit(tmp_path, "week-2", "02:add_up_leaves")
    for unit in units:
        assert unit.release() == 0
        shutil.copytree(unit.handout, tmp_path / "student", dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path / "student")
    slips = {
        "mean_absolute_error": "def mean_absolute_error(y, F): return abs((y - F).mean())",
        "add_up_leaves": "def add_up_leaves(start, leaves, rate): return start + leaves.sum(0)",
    }
    for unit in units:
        namespace = {}
        for cell in unit.answered("cy", **slips)["cells"]:
            if cell["cell_type"] == "code":
                run_cell(cell["source"], namespace)
    printed = capsys.readouterr()
    assert "2 of 5 auto-marked points" in printed.out and "0 of 2 auto" in printed.out
    assert "(errors cancel)" in printed.err and "(rate forgotten)" in printed.err

    (tmp_path / "student/week-1_checks.py").unlink()
    with pytest.raises(ValueError, match="Put week-1_checks.py"):
        run_cell("homework('week-1')", namespace)


CELL_FAULTS = [
    ("far off? (code)", "far off? (code, 5 points)", "points are set in checks.py"),
    ("Mean or median?", "Mean or median? [3 marks]", "says 3 marks, but has 2 points"),
    ('check("one_round")', "", 'no cell has check("one_round")'),
    ('check.show("one_round")', "", 'check.show("one_round")'),
    ('ready("mean_absolute_error")', 'ready("gone")', "it uses `gone`"),
    ('homework("my_unit")', 'homework("02_learning_rate")', 'homework("my_unit")'),
    ("    ### END SOLUTION", "", "students would see a solution"),
    ("### BEGIN SOLUTION\n\nThe one", "The one", "students would see a solution"),
    ("**Marking guide**", "", "has no points"),
    ("## Try it", "## Try it (2 points)", "but has no cell that checks an exercise"),
    ("**Your answer**", "And why?", "Put the question in a text cell just above"),
    ("return np.abs(y - F).mean()", "return np.abs(y - F.mean()", "not valid Python"),
]


@pytest.mark.parametrize(("old", "new", "message"), CELL_FAULTS)
def test_a_notebook_that_disagrees_with_its_checks_is_refused(unit, capsys, old, new, message):
    unit.reword(old, new)
    assert unit.release() == 1
    assert message in capsys.readouterr().err
    assert not unit.handout.exists()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("points=3", "points=0", "needs a number above 0"),
        ("points=3", "pionts=3", "checks.py, line"),
        ('"one_round"', '"mean_absolute_error"', "no other exercise has"),
        (r'\["my_unit.csv"\]', '"my_unit.csv"', "which is no data file"),
        ("my_unit.csv", "my_unit.ipynb", "which is no data file"),
        ("my_unit.csv", "../my_unit/my_unit.ipynb", "which is no data file"),
        (r"F \+ 0.1 \* \(y - F\)", "1 / (F % 10)", "the check of `one_round` fails"),
        ("import numpy as np", "", "needs its own imports"),
        ("points=2,", 'part_weights={"F": 1},', "part_weights must have the keys"),
    ],
)
def test_checks_that_would_fail_a_student_or_leak_are_refused(unit, capsys, old, new, message):
    unit.edit_checks(old, new)
    assert unit.release() == 1
    assert message in capsys.readouterr().err


@pytest.mark.parametrize(
    "start",
    [
        "- **2 points**: ",
        "- 2 pts - ",
        "- (2 points) ",
        "* ",
        "2. 2 points: ",
        "  - 2 points: ",
        "**2 points**: ",
    ],
)
def test_a_guides_line_that_would_not_count_is_refused(unit, capsys, start):
    unit.reword("- 1 point: absolute", f"{start}absolute")
    assert unit.release() == 1
    assert f"\n{start.lstrip()}absolute error is least" in capsys.readouterr().err


def test_a_guide_may_have_wrapped_lines_and_advice(unit, unverified, capsys):
    unit.reword(
        "as below it.", "as below it, such as\n  5 points each.\n\n*Be kind.* Give 1 point."
    )
    assert unit.release() == 0
    assert "2 written" in capsys.readouterr().out


def test_all_wrong_headings_are_reported_together(unit, capsys):
    unit.reword("(pencil)", "(pencil, 4 points)")
    unit.reword("(code)", "(code, 5 points)")
    assert unit.release() == 1
    error = capsys.readouterr().err
    assert "says 4 points, but has 2" in error and "says 5 points, but has 3" in error


def test_a_heading_has_the_points_of_its_subheadings(unit, unverified):
    unit.reword("## One round", "### One round")
    unit.reword("## How far off", "### How far off")
    unit.insert([new_markdown_cell("## Part A (5 points)")], before="### One round")
    assert unit.release() == 0
    assert "### One round (pencil, 2 points)" in json.dumps(unit.blank())


def test_a_cell_that_needs_an_answer_is_told_to_wait_for_it(unit, capsys):
    unit.insert(["mean_absolute_error(np.ones(2), np.ones(2))"], before="## Try it")
    assert unit.release() == 1
    assert "if check.ready(" in capsys.readouterr().err


def test_the_checks_from_a_homework_take_an_exercise_of_ones_own(tmp_path, unverified):
    unit = Unit(tmp_path, "mix", "02:small_step")
    own = 'Function(name="mid", inputs=lambda rng, n: {"y": rng.random(n)}, reference=np.median)'
    unit.edit_checks(r"EXERCISES = \[", f"EXERCISES = [{own},")
    unit.insert(['check("mid")'], before="## Before")
    assert unit.release() == 0


def test_the_notebook_may_be_given_for_its_folder(unit, unverified):
    assert main(["release", str(unit.source)]) == 0
    assert unit.handout.is_dir()


def test_the_steps_given_for_a_renamed_folder_work(unit, unverified, capsys):
    assert unit.release() == 0
    folder = unit.folder.rename(unit.folder.with_name("week3"))
    assert main(["release", str(folder)]) == 1
    assert 'write homework("week3")' in capsys.readouterr().err
    unit.source = (folder / "my_unit.ipynb").rename(folder / "week3.ipynb")
    unit.reword('homework("my_unit")', 'homework("week3")')
    assert main(["release", str(folder)]) == 0


def test_the_solution_must_earn_full_marks_on_the_listed_files_alone(unit, capsys):
    unit.reword("np.abs(y - F).mean()", "np.abs(y - F).sum()")
    unit.edit_checks('"my_unit.csv"', "")
    assert unit.release() == 1
    error = capsys.readouterr().err
    assert "`mean_absolute_error` does not pass" in error and "lists in DATA_FILES" in error


def test_the_blank_must_earn_nothing(unit, capsys):
    unit.reword("    ### BEGIN SOLUTION\n", "")
    unit.reword("\n    ### END SOLUTION", "")
    assert unit.release() == 1
    assert "`mean_absolute_error` passes" in capsys.readouterr().err


def test_hidden_tests_and_a_model_answers_pictures_stay_out(unit, unverified):
    question, answer = written_question("Bias", 1)
    answer.attachments = {"a.png": {"image/png": "c2VjcmV0"}}
    scheme = new_markdown_cell("Hint.\n=== BEGIN MARK SCHEME ===\nSecret\n=== END MARK SCHEME ===")
    tests = "### BEGIN HIDDEN TESTS\nassert 'Secret'\n### END HIDDEN TESTS"
    unit.insert([question, answer, scheme, tests], before="## Before")
    assert unit.release() == 0
    assert "Secret" not in (text := json.dumps(unit.blank())) and "c2VjcmV0" not in text


def test_a_release_repeats_itself_drops_old_data_and_overwrites_no_edit(unit, unverified, capsys):
    assert unit.release() == 0
    first = unit.blank()
    assert unit.release() == 0 and unit.blank() == first
    unit.edit_checks('"my_unit.csv"', "")
    assert unit.release("--replace") == 0
    assert not (unit.handout / "my_unit.csv").exists()
    tried = json.dumps(unit.answered("me"))
    (unit.handout / "my_unit.ipynb").write_text(tried, encoding="utf-8")
    assert unit.release() == 1
    assert "has answers" in capsys.readouterr().err
    assert (unit.handout / "my_unit.ipynb").read_text(encoding="utf-8") == tried


def test_files_saved_on_windows_give_the_same_handout(unit, unverified):
    assert unit.release() == 0
    first = unit.blank()
    for path in unit.source, unit.checks:
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert unit.release() == 0
    assert unit.blank() == first


def test_cases_and_mutants_are_tried_only_on_request(unit, unverified, capsys):
    unit.edit_checks(r'"F": rng.integers\(0, 30, size\)', '"F": np.full(size, 15)')
    cases = unit.folder / "cases.py"
    cases.write_text('WRONG = {"one_round": {"rate forgotten": ("0.1 *", "0.2 *")}}')
    assert (unit.release(), unit.release("--thorough")) == (0, 1)
    assert "'rate forgotten' of `one_round` gets" in capsys.readouterr().err
    cases.write_text('WRONG = {"one_round": {"rate forgotten": ("0.1 *", "")}}')
    assert unit.release("--thorough") == 0
    assert "->  return np.abs(F - y).mean()" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["02_mine"], "Start with a letter"),
        (["my_unit"], "is there already"),
        (["other", "--from", "99"], "is not one of"),
        (["other", "--from", "02:nothing"], "It has: small_step,"),
    ],
)
def test_new_refuses_with_the_cause(unit, monkeypatch, capsys, words, message):
    monkeypatch.chdir(unit.folder.parent)
    assert main(["new", *words]) == 1
    assert message in capsys.readouterr().err
    assert [path.name for path in unit.folder.parent.iterdir()] == ["my_unit"]


def test_an_own_assignment_may_not_take_the_name_of_the_courses_lab(tmp_path, capsys):
    assert main(["new", str(tmp_path / "tour_lab")]) == 1
    assert "Give another name" in capsys.readouterr().err


def test_from_says_that_a_wheel_has_no_sources(tmp_path, change_course, capsys):
    no_solutions = shutil.ignore_patterns("[0-9]*.ipynb")
    shutil.copytree(COURSE.notebooks, tmp_path / "wheel", ignore=no_solutions)
    change_course(notebooks=tmp_path / "wheel")
    assert main(["new", str(tmp_path / "mine"), "--from", "02"]) == 1
    assert "which a wheel does not have" in capsys.readouterr().err
    assert main(["new", str(tmp_path / "mine")]) == 0
