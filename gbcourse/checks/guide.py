"""The marking guide of a written question, which is also where its points are stated."""

import re
from dataclasses import dataclass

from nbformat import NotebookNode

POINT = re.compile(r"^- (\d+) points?: (.*)\n?", re.MULTILINE)


@dataclass(frozen=True)
class Guide:
    model_answer: str
    points: list[tuple[int, str]]  # what each line is worth, and what earns it
    advice: str


def marking_guide(solution: NotebookNode) -> Guide:
    written = (
        c for c in solution.cells if c.metadata.get("nbgrader", {}).get("grade_id") == "written"
    )
    text = "".join(cell.source for cell in written).partition("### BEGIN SOLUTION")[2]
    answer, _, guide = text.partition("### END SOLUTION")[0].partition("**Marking guide**")
    points = [(int(worth), earned_by) for worth, earned_by in POINT.findall(guide)]
    return Guide(answer.strip(), points, POINT.sub("", guide).strip())
