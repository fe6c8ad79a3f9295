"""Work out from a notebook's text which homework it is, and what the student wrote."""

import re

from gbteach.course import Assignment, assignments, current_course
from gbteach.grading import limits
from gbteach.grading.cells import Notebook, blank_homework, read_notebook
from gbteach.grading.results import FileRefused, NotebookResult, Problem, Status, Submission
from gbteach.grading.statements import defined_names
from gbteach.grading.written import added_text
from gbteach.writing import digest_of

UNKNOWN_ASSIGNMENT = "This notebook is for another assignment: "
TYPED_ID = re.compile(r"""(?m)^STUDENT_ID *= *["']?([^"'#\n]*)""")


def read_submission(file: str, content: bytes | Problem) -> Submission:
    if isinstance(content, Problem):
        return Submission(file, NotebookResult(problems=[content]), _digest(content))
    try:
        notebook = read_notebook(file, content)
        assignment = _recognise(notebook)
    except FileRefused as refusal:
        if refusal.problem.status != Status.OTHER_HOMEWORK:
            return read_submission(file, refusal.problem)
        # It cannot be run without its checks, but its student has handed something in.
        typed = "".join(TYPED_ID.findall("\n".join(notebook.code_cells.values()))[-1:]).strip()
        outcome = NotebookResult(typed[: limits.ID_CHARACTERS], problems=[refusal.problem])
        return Submission(file, outcome, _digest_of_cells(notebook))
    answer, elsewhere = added_text(notebook, blank_homework(assignment.name))
    return Submission(
        file,
        NotebookResult(problems=[Problem(Status.PENDING, "The run ended before this file.")]),
        _digest_of_cells(notebook),
        assignment=assignment.name,
        code_cells=notebook.code_cells,
        shown=notebook.shown,
        written_answer=answer,
        written_images=[image for cell in notebook.cells for image in cell.images],
        other_text=elsewhere,
    )


def _recognise(notebook: Notebook) -> Assignment:
    """Recognise the homework by its code, because platforms change file names and metadata."""
    code = "\n".join(notebook.code_cells.values())
    named = set(re.findall(r"""\bhomework\(\s*["']([\w-]+)["']""", code))
    # An instructor's assignment may have a homework's exercises, and must not be graded as that.
    claimed = (named | {notebook.assignment}) - {""}
    if claimed and claimed.isdisjoint(assignments()) and not min(claimed)[0].isdigit():
        raise FileRefused(Status.OTHER_HOMEWORK, f"{UNKNOWN_ASSIGNMENT}`{min(claimed)[:80]}`.")
    checked = set(re.findall(r"""\bcheck\(\s*["'](\w+)["']""", code))
    defined = defined_names(code)

    def evidence(assignment: Assignment) -> tuple[int, ...]:
        exercises = {exercise.name for exercise in assignment.exercises}
        answered = len(exercises & defined)
        # A lesson may happen to share a name with an exercise, but it has no STUDENT_ID.
        convincing = "STUDENT_ID" in code or answered == len(exercises)
        counts = len(exercises & checked), answered if convincing else 0
        is_in_metadata = assignment.name == notebook.assignment and any(counts)
        return assignment.name in named, is_in_metadata, *counts

    def preference(each: Assignment) -> tuple[int, ...]:
        # The course's lab borrows its exercises, so it loses a tie with their own homework.
        is_lab = not each.name[0].isdigit() and each not in current_course().added
        # Of two others with the same exercises, prefer the one that has fewest besides.
        return *evidence(each), not is_lab, -len(each.exercises)

    best = max(assignments().values(), key=preference)
    if not any(evidence(best)):
        raise FileRefused(Status.NOT_HOMEWORK, "This notebook has none of the course's exercises.")
    return best


def _digest_of_cells(notebook: Notebook) -> str:
    return _digest([(cell.is_code, cell.source, cell.images) for cell in notebook.cells])


def _digest(content: object) -> str:
    return digest_of(ascii(content).encode())
