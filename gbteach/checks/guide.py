"""The marking guide of a written question, which is also where its points are stated."""

import re
from dataclasses import dataclass

POINT = re.compile(r"^- (\d+) points?: (.*)\n?", re.MULTILINE)


@dataclass(frozen=True)
class Guide:
    model_answer: str
    points: list[tuple[int, str]]  # what each line is worth, and what earns it
    advice: str


def marking_guide(written_cell: str) -> Guide:
    """From the solution's cell for the written answer."""
    text = written_cell.partition("### BEGIN SOLUTION")[2]
    answer, _, guide = text.partition("### END SOLUTION")[0].partition("**Marking guide**")
    points = [(int(worth), earned_by) for worth, earned_by in POINT.findall(guide)]
    return Guide(answer.strip(), points, POINT.sub("", guide).strip())
