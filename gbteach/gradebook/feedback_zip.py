"""feedback.zip: each finished student's feedback, under the name that their platform requires."""

import io
import re
import zipfile

from gbteach.gradebook.feedback import Feedback, feedback_notebook
from gbteach.gradebook.pages import feedback_page
from gbteach.gradebook.rosters import Roster
from gbteach.gradebook.student_results import StudentResult


def feedback_file(
    roster: Roster, result: StudentResult, feedback: Feedback
) -> tuple[str, bytes] | None:
    """Its name and its content, or None if the platform has no way to deliver it."""
    student, attempt = result.student, result.counted
    # A typed ID may be a classmate's, who must not be sent this student's words.
    feedback.quotes_the_work = not attempt.by_typed_id or bool(attempt.entry["choose"])
    name = re.sub(r"[\W_]+", " ", student.name or student.key).strip()[:60] or "Participant"
    if not roster.platform:
        key = re.sub(r"[^\w-]+", "_", student.key)[:60]
        return f"{key} {name} {feedback.file.token}.html", feedback_page(feedback)
    if roster.platform == "Moodle":
        if roster.has_groups and not student.is_group:  # Moodle would take the number for a group's
            return None
        folder = f"{name}_{student.number}_assignsubmission_file"
        return f"{folder}/feedback.html", feedback_page(feedback)
    # Canvas takes only the name of this student's current upload, whichever attempt counts, and
    # gives that name to the feedback. So the feedback has to be a notebook, or a zip.
    own = [a for a in result.attempts if a.origin.number == student.number and a.origin.upload]
    part = own[-1].origin.part if own else ""
    if part.lower().endswith(".zip"):
        return part, zipped({"feedback.ipynb": feedback_notebook(feedback)})
    if own and (own[-1].is_homework or part.lower().endswith(".ipynb")):
        return part, feedback_notebook(feedback)
    return None


def zipped(files: dict[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():  # undated, so that equal feedback makes an equal zip
            member = zipfile.ZipInfo(name.encode(errors="replace").decode())
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
