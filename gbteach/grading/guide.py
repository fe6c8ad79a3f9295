"""The marking guide of a written question, which is also where its points are stated."""

import re
from dataclasses import dataclass

from gbteach.sheets import number_in

POINT = re.compile(
    r"^[-*+] +(\d+(?:[.,]\d+)?) (?:point|mark)s?: *(.*(?:\n  +\S.*)*)\n?", re.M | re.I
)
SOLUTION = re.compile(r"(?ims)^[ \t]*#+ *BEGIN SOLUTION.*?\n(.*?)^[ \t]*#+ *END SOLUTION")


@dataclass(frozen=True)
class Guide:
    model_answer: str
    points: list[tuple[float, str]]  # what each line is worth, and what earns it
    advice: str

    @property
    def total(self) -> float:
        return round(sum(worth for worth, _ in self.points), 6)


def marking_guide(written_cell: str) -> Guide:
    """From the solution's cell for a written answer."""
    text = "\n".join(SOLUTION.findall(written_cell))
    answer, *guide = re.split(r"(?i)\*\*Marking guide:?\*\*:?", text, maxsplit=1)
    lines = POINT.findall("".join(guide))
    points = [(number_in(worth) or 0, " ".join(earned_by.split())) for worth, earned_by in lines]
    return Guide(answer.strip(), points, POINT.sub("", "".join(guide)).strip())
