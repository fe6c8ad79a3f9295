"""Work out from a notebook's text which homework it is, whose it is, and what to run."""

import ast
import re
from collections import defaultdict

from gbcourse.checks import Assignment, assignments, normalise_id
from gbcourse.grading.notebook import Notebook, TextCell, blank_homework, read_notebook
from gbcourse.grading.program import program
from gbcourse.grading.results import Outcome, Problem, Refused, Statement, Status, Submission
from gbcourse.grading.statements import all_bound

STUDENT_ID = "STUDENT_ID"
ANSWER_HEADING = "**Your answer**"


def read_submission(file: str, content: bytes | Problem) -> Submission:
    if isinstance(content, Problem):
        return Submission(file, Outcome(problems=[content]))
    try:
        notebook = read_notebook(file, content)
        assignment = _recognise(notebook)
    except Refused as refusal:
        return Submission(file, Outcome(problems=[refusal.problem]))

    blank = blank_homework(assignment.name)
    student_id = _student_id(notebook.statements)
    problems = list(notebook.problems)
    if not student_id:
        problems.append(Problem(Status.MISSING_ID, 'No line `STUDENT_ID = "..."` gives an ID.'))
    answers = {STUDENT_ID, *(exercise.name for exercise in assignment.exercises)}
    written = _written_cells(notebook, blank)
    return Submission(
        file,
        Outcome(problems=[Problem(Status.PENDING, "Run the same command again to grade it.")]),
        assignment=assignment.name,
        student_id=student_id,
        program=program(notebook.statements, blank.statements, answers),
        code_cells=notebook.code_cells,
        written_answer="\n\n".join(c.text.removeprefix(ANSWER_HEADING) for c in written).strip(),
        written_images=[image for cell in written for image in cell.images],
        problems=problems,
    )


def flag_repeated_ids(submissions: list[Submission]) -> None:
    """An ID is repeated if it is on two files of the same homework."""
    groups = defaultdict(list)
    for submission in submissions:
        if submission.student_id:
            groups[submission.assignment, normalise_id(submission.student_id)].append(submission)
    for group in groups.values():
        if len(group) > 1:
            # The other files are not named, because this text goes on the student's page.
            detail = f"{len(group)} files of this homework carry this ID."
            for submission in group:
                submission.problems.append(Problem(Status.REPEATED_ID, detail))


def _recognise(notebook: Notebook) -> Assignment:
    """Go by the code alone: file names and metadata do not survive an LMS."""
    code = "\n".join(notebook.code_cells.values())
    named = set(re.findall(r"""\bhomework\(\s*["'](\w+)["']""", code))
    checked = set(re.findall(r"""\bcheck\(\s*["'](\w+)["']""", code))
    defined = all_bound(notebook.statements)

    def evidence(assignment: Assignment) -> tuple[bool, int, int]:
        exercises = {exercise.name for exercise in assignment.exercises}
        answered = len(exercises & defined)
        # A lesson may happen to share a name with an exercise, but it has no STUDENT_ID.
        convincing = STUDENT_ID in defined or answered == len(exercises)
        return assignment.name in named, len(exercises & checked), answered if convincing else 0

    best = max(assignments().values(), key=evidence)
    if not any(evidence(best)):
        raise Refused(Status.NOT_HOMEWORK, "This notebook has none of the course's exercises.")
    return best


def _student_id(statements: list[Statement]) -> str:
    """The last ID that is not blank, so that a second, untouched ID cell does no harm."""
    for statement in reversed(statements):
        if STUDENT_ID in statement.binds:
            match ast.parse(statement.code).body[0]:
                case (
                    ast.Assign(value=ast.Constant(typed)) | ast.AnnAssign(value=ast.Constant(typed))
                ):
                    if isinstance(typed, str | int) and str(typed).strip():
                        return str(typed).strip()
    return ""


def _written_cells(notebook: Notebook, blank: Notebook) -> list[TextCell]:
    """The student's own text from the answer cell on; all their text if that cell has gone."""
    cells = notebook.text_cells
    is_answer = [c.grade_id == "written" or c.text.startswith(ANSWER_HEADING) for c in cells]
    start = is_answer.index(True) if any(is_answer) else 0
    handed_out = {cell.text for cell in blank.text_cells}
    return [cell for cell in cells[start:] if cell.text not in handed_out]
