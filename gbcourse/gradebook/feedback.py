"""feedback.zip: each finished student's feedback, under the name that their platform requires."""

import io
import json
import re
import textwrap
import zipfile

from gbcourse.gradebook.standing import Standing, written_points
from gbcourse.grading.results import Submission


def feedback_file(
    platform: str, standing: Standing, pages: dict[str, bytes]
) -> tuple[str, bytes] | None:
    """Its name and its content, or None if the platform has no way to deliver it."""
    student, file = standing.student, standing.counted.file
    if not file:
        return None
    name = re.sub(r"[\W_]+", " ", student.name or student.key).strip()[:60] or "Participant"
    if platform == "Moodle":
        return f"{name}_{student.number}_assignsubmission_file/feedback.html", pages[file.page]
    if not platform:
        key = re.sub(r"[^\w-]+", "_", student.key)[:60]
        return f"{key} {name} {file.token}.html", pages[file.page]
    # Canvas takes only the name of this student's current upload, whichever attempt counts, and
    # gives that name to the feedback. So the feedback has to be a notebook, or a zip.
    own = [a for a in standing.attempts if a.origin.number == student.number and a.origin.upload]
    part = own[-1].origin.part if own else ""
    if part.lower().endswith(".zip"):
        return part, zipped({"feedback.ipynb": _notebook(standing, file)})
    if own and (own[-1].is_homework or part.lower().endswith(".ipynb")):
        return part, _notebook(standing, file)
    return None


def _notebook(standing: Standing, file: Submission) -> bytes:
    attempt = standing.counted
    cells = [f"# Feedback on homework {standing.homework[:2]}"]
    cells.append(f"**{attempt.total:g} of {attempt.maximum:g}** in all.{' Late.' * attempt.late}")
    if attempt.override is not None:
        cells[-1] += " Your instructor has set this total."
    if attempt.entry["comment"]:
        cells.append(f"## Your instructor's comment\n\n{_verbatim(attempt.entry['comment'])}")
    cells += [f"## {p.status.capitalize()}\n\n{_verbatim(p.detail)}" for p in file.problems]
    for name, mark in file.outcome.marks.items():
        points = "" if mark.points is None else f" ({mark.points:g} of {mark.worth:g})"
        said = _verbatim(f"{mark.verdict.hint}\n\n{mark.verdict.example}")
        cells.append(f"## `{name}`: {mark.verdict.status}{points}\n\n{said}")
    if attempt.written is not None:
        points = f"{attempt.written:g} of {written_points(standing.homework):g}"
        cells.append(f"## Written answer ({points})\n\n{_verbatim(file.written_answer)}")
    stored = [{"cell_type": "markdown", "metadata": {}, "source": cell.strip()} for cell in cells]
    notebook = {"cells": stored, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
    return json.dumps(notebook, indent=1).encode()


def _verbatim(text: str) -> str:
    """An indented block, in which Markdown and HTML stay text."""
    lines = (textwrap.fill(line, 88) for line in text.strip().splitlines())
    return textwrap.indent("\n".join(lines), "    ")


def zipped(files: dict[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():  # undated, so that equal feedback makes an equal zip
            member = zipfile.ZipInfo(name.encode(errors="replace").decode())
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
