"""An instructor with an assignment of their own, in a folder outside the checkout."""

import json
import re

import nbformat
from handed_in import exit_status, hand_in, read_grades
from nbformat.v4 import new_code_cell, new_markdown_cell

from gbcourse.cli import main


def written_question(title, *points):
    guide = "\n".join(f"- {worth} points: {title} is worth {worth}." for worth in points)
    answer = (
        f"### BEGIN SOLUTION\nSecret on {title}.\n\n**Marking guide**\n\n{guide}\n### END SOLUTION"
    )
    return [new_markdown_cell(f"## {title}\n\nExplain {title}."), new_markdown_cell(answer)]


class Unit:
    def __init__(self, parent, name="my_unit", *wanted):
        self.name, self.folder = name, parent / name
        self.source, self.checks = self.folder / f"{name}.ipynb", self.folder / "checks.py"
        self.handout = self.folder / "handout"
        assert main(["new", str(self.folder), *(["--from", *wanted] if wanted else [])]) == 0

    @property
    def cells(self):
        return nbformat.read(self.source, 4).cells

    @cells.setter
    def cells(self, cells):
        nbformat.write(nbformat.v4.new_notebook(cells=cells), self.source)

    def reword(self, old, new):
        cells = self.cells
        cell = next(cell for cell in cells if old in cell.source)
        cell.source = cell.source.replace(old, new)
        self.cells = cells

    def edit_checks(self, old, new):
        text = self.checks.read_text(encoding="utf-8")
        assert re.search(old, text)
        self.checks.write_text(re.sub(old, new, text), encoding="utf-8")

    def delete(self, heading):
        """The cells from this heading up to the next."""
        cells = self.cells
        starts = [n for n, cell in enumerate(cells) if cell.source.startswith("## ")]
        start = next(n for n in starts if heading in cells[n].source.partition("\n")[0])
        self.cells = cells[:start] + cells[starts[starts.index(start) + 1] :]

    def insert(self, cells, before):
        old = self.cells
        at = next(n for n, cell in enumerate(old) if before in cell.source)
        self.cells = (
            old[:at] + [new_code_cell(c) if isinstance(c, str) else c for c in cells] + old[at:]
        )

    def release(self, *options):
        return main(["release", str(self.folder), *options])

    def blank(self):
        return json.loads((self.handout / f"{self.name}.ipynb").read_bytes())

    def answered(self, student_id, **answers):
        """The handout with the solution's code, but for `answers`, which go by grade ID."""
        notebook = self.blank()
        for cell, solution in zip(notebook["cells"], self.cells, strict=True):
            source = solution.source if cell["cell_type"] == "code" else "".join(cell["source"])
            if cell["metadata"].get("nbgrader", {}).get("grade_id") == "setup":
                source = "".join(cell["source"])  # it has the handout's version
            source = re.sub(r"(?m)^ *### (BEGIN|END) SOLUTION\n?", "", source)
            source = source.replace('STUDENT_ID = ""', f"STUDENT_ID = {student_id!r}")
            cell["source"] = answers.get(
                cell["metadata"].get("nbgrader", {}).get("grade_id"), source
            )
        return notebook

    def grade(self, files, *options, status=0, named=True):
        parent = self.folder.parent
        hand_in(parent / "in", files)
        options = [*options, *["--assignment", str(self.folder)] * named]
        assert exit_status(parent / "in", parent / "marks", *options) == status
        return read_grades(parent / "marks") if status == 0 else None
