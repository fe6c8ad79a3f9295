"""The marking guide of a written question, which is also where its points are stated."""

import re
from dataclasses import dataclass

from gbteach.sheets import number_in

POINT = re.compile(
    r"^[-*+] +(\d+(?:[.,]\d+)?) (?:point|mark)s?: *(.*(?:\n  +\S.*)*)\n?", re.M | re.I
)
# A list's line at any depth, or any other line that starts with points.
MEANT_AS_POINT = re.compile(r"(?i)\s*([-*+•]|\d+[.)])\s|(?!\s)\W*\d[\d.,]* ?(point|pt|mark)")
SOLUTION = re.compile(r"(?ims)^[ \t]*#+ *BEGIN SOLUTION.*?\n(.*?)^[ \t]*#+ *END SOLUTION")


@dataclass(frozen=True)
class Guide:
    model_answer: str
    points: list[tuple[float, str]]  # what each line is worth, and what earns it
    advice: str
    unread: list[str]  # lines that look like points, and are not counted

    @property
    def total(self) -> float:
        return round(sum(worth for worth, _ in self.points), 6)


def marking_guide(written_cell: str) -> Guide:
    """From the solution's cell for a written answer."""
    text = "\n".join(SOLUTION.findall(written_cell))
    answer, *rest = re.split(r"(?i)\*\*Marking guide:?\*\*:?", text, maxsplit=1)
    lines = POINT.findall(guide := "".join(rest))
    points = [(number_in(worth) or 0, " ".join(earned_by.split())) for worth, earned_by in lines]
    listed = filter(MEANT_AS_POINT.match, guide.splitlines())
    unread = [line.strip() for line in listed if not POINT.match(line)]
    return Guide(answer.strip(), points, POINT.sub("", guide).strip(), unread)
