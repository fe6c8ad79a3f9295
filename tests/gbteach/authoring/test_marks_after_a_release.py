"""After a new release, a mark that may no longer be right is held."""

import pytest
from handed_in import answered, hand_in, stripped
from lecturer import Unit
from platforms import PLAIN, Instructor

from gbcourse.cli import main
from gbteach.authoring import verify
from gbteach.course import CourseError
from gbteach.gradebook.reports import write_reports
from gbteach.grading.store import Store
from gbteach.marking.server import Session

FIRST, SECOND = "one_round", "mean_absolute_error"
TYPED_IN = 'one_round = {"residual": 7, "new F": 60.7}'  # it does not fit today's numbers


@pytest.fixture
def unit(tmp_path, monkeypatch):
    """2 and 3 points for its exercises, and 2 for a written question."""
    monkeypatch.setattr(verify, "verify_marks", lambda *_: None)
    unit = Unit(tmp_path)
    assert unit.release() == 0
    return unit


@pytest.fixture
def marked(unit, instructor, tmp_path):
    (tmp_path / "sheet.csv").write_text(PLAIN, encoding="utf-8")
    files = {f"{key}.ipynb": unit.answered(key) for key in ("0073", "0074")}
    unit.grade(files, "--roster", str(tmp_path / "sheet.csv"))
    instructor.enter("0073", "my_unit", written="2")
    return unit


def reweight(unit):
    unit.edit_checks("points=3", "points=6")
    assert unit.release() == 0


def showing_passes(notebook):
    notebook["cells"][-1]["outputs"] = [{"text": f"{FIRST}: passed\n{SECOND}: passed\n"}]
    return notebook


def points(rows, name):
    return {file.removesuffix(".ipynb"): row[name] for file, row in rows.items()}


def test_a_result_on_earlier_points_is_held_until_it_is_graded_again(marked, instructor, tmp_path):
    reweight(marked)
    late = hand_in(tmp_path / "late", {"0075.ipynb": marked.answered("0075")})
    assert main(["grade", str(late), "--out", str(instructor.out)]) == 0
    assert instructor.sent("my_unit").get("Cy Roe", "") == ""
    assert "Grade this file again" in instructor.listed("Held back")
    marked.grade({})
    assert instructor.sent("my_unit")["Cy Roe"] == "10"


def test_a_result_on_earlier_answers_is_held_until_it_is_graded_again(marked, instructor, tmp_path):
    marked.edit_checks(r"np.mean\(np.abs", "np.median(np.abs")
    assert marked.release() == 0
    late = hand_in(tmp_path / "late", {"0075.ipynb": marked.answered("0075")})
    assert main(["grade", str(late), "--out", str(instructor.out)]) == 0
    assert instructor.totals("my_unit")["0073"] == ""
    marked.grade({})
    assert instructor.totals("my_unit")["0073"] != ""


def test_a_class_on_a_homeworks_earlier_points_is_held_only_beside_todays(instructor):
    instructor.grade({"a.ipynb": answered("0073")}, PLAIN)
    instructor.enter("0073", written="3")
    store = Store(instructor.out, None)
    del (file := store.submissions[0]).outcome.marks["add_up_leaves"]
    store.save(file)
    write_reports(store)
    assert instructor.totals()["0073"] == "10"
    late = hand_in(instructor.folder / "late", {"b.ipynb": answered("0074")})
    assert main(["grade", str(late), "--out", str(instructor.out)]) == 0
    assert instructor.totals()["0073"] == ""


@pytest.mark.parametrize("has_column", [True, False], ids=["today's folder", "earlier folder"])
def test_a_reweight_holds_an_override_and_keeps_a_written_mark(marked, instructor, has_column):
    instructor.enter("0074", "my_unit", override="6")
    instructor.enter("0075", "my_unit", override="0")
    marked.grade({})
    for path in [] if has_column else instructor.out.rglob("marking.csv"):
        path.write_bytes(path.read_bytes().replace(b"points_version", b"other"))
    reweight(marked)
    marked.grade({})
    assert instructor.column("marking.csv", "override") == ["", "was 6", "0"]
    assert instructor.sent("my_unit") == {"Cy Roe": "10", "Ann Lee": "", "José Núñez": "0"}
    instructor.enter("0074", "my_unit", override="9")
    marked.grade({})
    assert instructor.sent("my_unit")["Ann Lee"] == "9"


def test_an_override_from_a_share_with_the_earlier_points_is_held(marked, instructor):
    assert main(["share", str(instructor.out), "al"]) == 0
    reweight(marked)
    marked.grade({})
    marker = Instructor(instructor.folder)
    marker.out = instructor.out / "shares/al"
    marker.enter("0074", "my_unit", override="6")
    assert main(["merge", str(instructor.out), str(marker.out)]) == 0
    assert instructor.column("marking.csv", "override") == ["", "was 6", ""]


def test_a_marking_screen_that_shows_the_earlier_points_stops(marked, instructor):
    screen = Session(instructor.out, marked.folder)
    screen.report()
    reweight(marked)
    marked.grade({})
    with pytest.raises(CourseError, match="The exercises have changed"):
        screen.report()


def test_corrected_answers_hold_only_what_passed_on_the_earlier_handout(unit, tmp_path):
    files = {"early.ipynb": showing_passes(unit.answered("early"))}
    assert unit.grade(files)["early.ipynb"]["score"] == "5"
    files["wrong.ipynb"] = unit.answered("wrong", **{FIRST: TYPED_IN})
    unit.edit_checks(r"0\.1 \*", "0.2 *")
    unit.edit_checks(r"np.mean\(np.abs", "np.median(np.abs")
    unit.reword("0.1 *", "0.2 *")
    assert unit.release() == 0
    files["latest.ipynb"] = unit.answered("latest")
    files["forged.ipynb"] = showing_passes(unit.answered("forged", **{FIRST: TYPED_IN}))
    rows = unit.grade(files)
    assert points(rows, FIRST) == {"early": "", "wrong": "0", "latest": "2", "forged": "0"}
    assert rows["early.ipynb"][SECOND] == ""
    assert "early" not in (tmp_path / "marks/review.html").read_text(encoding="utf-8")


def test_replaced_exercises_are_held_on_the_earlier_handout_only(unit):
    files = {"early.ipynb": unit.answered("early", **{FIRST: TYPED_IN})}
    unit.edit_checks(r"integer\(50, 90\)", "integer(150, 190)")
    unit.edit_checks(SECOND, "mae")
    unit.source.write_bytes(unit.source.read_bytes().replace(SECOND.encode(), b"mae"))
    assert unit.release("--replace") == 0
    unit.reword("Return the mean", "Give the mean")
    assert unit.release() == 0
    files |= {"latest.ipynb": unit.answered("latest"), "blank.ipynb": stripped(unit.blank())}
    rows = unit.grade(files)
    assert points(rows, FIRST) == {"early": "", "latest": "2", "blank": "0"}
    assert points(rows, "mae") == {"early": "", "latest": "3", "blank": "0"}
    assert rows["early.ipynb"]["status"] == "earlier handout"


def test_grade_does_not_advise_a_release_that_was_refused(marked, capsys):
    marked.edit_checks(r"integer\(50, 90\)", "integer(50, 99)")
    assert marked.release() == 1
    marked.grade({})
    assert "only once gbcourse release has accepted them" in capsys.readouterr().out


def test_undoing_a_replacement_restores_the_first_handout(unit, capsys):
    first = unit.blank()
    unit.edit_checks(r"integer\(50, 90\)", "integer(50, 99)")
    assert unit.release("--replace") == 0
    second = unit.blank()
    unit.edit_checks(r"integer\(50, 99\)", "integer(50, 90)")
    assert unit.release() == 1
    assert "needs --replace again" in capsys.readouterr().err
    assert unit.release("--replace") == 0
    rows = unit.grade({"first.ipynb": first, "second.ipynb": second})
    assert points(rows, FIRST) == {"first": "0", "second": ""}
    assert points(rows, SECOND) == {"first": "0", "second": "0"}
