"""The schedules agree with the README's table of lessons."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("heading", ["One week, full time", "Eight weeks"])
def test_a_schedule_has_every_lesson_once_and_adds_up_its_minutes(heading):
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    minutes = dict(re.findall(r"^\| (\d\d) \|.*\| (\d+) \|$", readme, re.MULTILINE))
    guide = (ROOT / "docs/reference/schedules.md").read_text(encoding="utf-8")
    header, _, *rows = guide.partition(heading)[2].split("\n\n")[1].splitlines()
    column = header.split(" | ").index("Minutes of lessons")
    taught = []
    for cells in (row.split(" | ") for row in rows):
        lessons = re.findall(r"\d\d", " ".join(cells[1:column]))
        assert int(cells[column]) == sum(int(minutes[lesson]) for lesson in lessons)
        taught += lessons
    assert taught == list(minutes)
