"""feedback.zip: each finished student's feedback, under the name that their platform requires."""

import io
import json
import re
import textwrap
import zipfile
from pathlib import PurePosixPath

from gbcourse.gradebook.standing import Standing, written_points
from gbcourse.grading.results import Submission


def feedback_zip(platform: str, standings: list[Standing], pages: dict[str, bytes]) -> bytes:
    files = {}
    for standing in standings:
        student, file, origin = (
            standing.student,
            standing.counted.file,
            standing.attempts[-1].origin,
        )
        if not file:
            continue
        name = re.sub(r"[\W_]+", " ", student.name or student.key).strip()[:60] or "Participant"
        if platform == "Moodle":
            path = f"{origin.name or name}_{student.number}_assignsubmission_file/feedback.html"
            files[path] = pages[file.page]
        elif not platform:
            key = re.sub(r"[^\w-]+", "_", student.key)[:60]
            files[f"{key} {name} {file.token}.html"] = pages[file.page]
        # Canvas takes only the name of the current attempt, whichever counts, and gives that
        # name to the feedback. So the feedback has to be a notebook, or a zip.
        elif origin.upload:
            notebook = _notebook(standing, file)
            is_zip = PurePosixPath(origin.part).suffix.lower() == ".zip"
            files[origin.part] = _zipped({"feedback.ipynb": notebook}) if is_zip else notebook
    return _zipped(files)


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


def _zipped(files: dict[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():  # undated, so that equal feedback makes an equal zip
            member = zipfile.ZipInfo(name.encode(errors="replace").decode())
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
