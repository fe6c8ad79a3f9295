"""The tour's lab borrows its exercises, and is handed out and graded like any homework."""

import pytest
from handed_in import blank, grade, hand_in, solved
from homework_kit import ASSIGNMENTS, HOMEWORK_OF, read, sources

from gbcourse.cli import main

LAB = "tour_lab"


@pytest.mark.parametrize("kind", ["solutions", "homework"])
@pytest.mark.parametrize("exercise", [exercise.name for exercise in ASSIGNMENTS[LAB].exercises])
def test_its_answer_cells_are_those_that_the_homeworks_cases_test(kind, exercise):
    assert sources(kind, LAB)[exercise] == sources(kind, HOMEWORK_OF[exercise])[exercise]


def test_it_is_graded_by_its_name_and_awaits_no_written_mark(tmp_path, monkeypatch):
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(tmp_path / "jupyter"))
    files = {"ada.ipynb": solved(LAB, "ada"), "bob.ipynb": blank(LAB)}
    rows = grade(hand_in(tmp_path / "in", files), tmp_path / "out", "--assignment", LAB)
    assert [(row["assignment"], row["score"]) for row in rows.values()] == [(LAB, "7"), (LAB, "0")]
    assert (rows["ada.ipynb"]["total"], rows["ada.ipynb"]["max_total"]) == ("7", "7")


def test_a_student_receives_it_and_can_restore_it(tmp_path, monkeypatch):
    monkeypatch.setattr("gbcourse._numerics.warm_up.compile_booster", id)
    assert main(["start", "--no-launch", str(tmp_path / "mine")]) == 0
    copy = tmp_path / "mine" / "homework" / f"{LAB}.ipynb"
    given = copy.read_bytes()
    copy.write_bytes(given.replace(b"30 minutes", b"an hour"))
    assert main(["restore", f"homework/{LAB}", str(tmp_path / "mine")]) == 0
    assert copy.read_bytes() == given


def test_the_experiment_shows_what_the_text_says(capsys):
    cells = [cell.source for cell in read("solutions", LAB).cells if cell.cell_type == "code"]
    exec("\n".join(cells), {})
    lines = capsys.readouterr().out.partition("round 400\n")[2].splitlines()[:3]
    _, rounds, stopped, full = zip(*(map(float, line.split()) for line in lines), strict=True)
    assert max(rounds) == rounds[-1]
    assert stopped[-1] < stopped[0]
    harm = [last - best for best, last in zip(stopped, full, strict=True)]
    assert 0 < harm[2] < 0.05 < harm[1] < harm[0]
