"""Write everything that the instructor reads or uploads, from the graded files and marking.csv."""

from collections import Counter
from pathlib import Path

from gbteach.course import assignments, current_course
from gbteach.gradebook.book import Gradebook, open_gradebook
from gbteach.gradebook.guide_versions import follow_guide
from gbteach.gradebook.marking_file import CONFLICTS, FILE, editing
from gbteach.gradebook.notices import notices
from gbteach.gradebook.pages import class_pages, feedback_pages
from gbteach.gradebook.platform_state import Platform
from gbteach.gradebook.review import review
from gbteach.gradebook.tables import gradebook_csv, grades_csv
from gbteach.gradebook.upload import Upload
from gbteach.grading.store import Store
from gbteach.releases import changes_since_release


def current_gradebook(store: Store, platform: Platform) -> Gradebook:
    """The gradebook, with a row in marking.csv for each of its attempts."""
    with editing(store.out) as marking:
        return open_gradebook(store.submissions, platform, marking)


def write_reports(store: Store, solutions: Path | None = None) -> str:
    """Returns what to tell the instructor. `solutions` has the guides that the screen shows."""
    platform = Platform.load(store.out)
    for homework in sorted({file.submitted_for for file in store.submissions} & {*assignments()}):
        follow_guide(platform, homework, solutions)
    book, out, guides = current_gradebook(store, platform), store.out, platform.guides
    findings, upload = review(book.submissions), Upload(book, platform)
    listed = [n for homework in book.homeworks for n in notices(book, homework)] + upload.notices
    tables = {"grades.csv": grades_csv(book), "gradebook.csv": gradebook_csv(book)}
    pages = class_pages(book, findings, listed, upload.lines)
    platform.save(out)
    store.write_reports(tables | pages | feedback_pages(book, upload.out_of, guides) | upload.files)

    statuses = Counter(file.status for file in book.submissions)
    lines = ["Files:", *(f"{count:5}  {status}" for status, count in statuses.most_common())]
    for homework in book.homeworks:
        results = book.students_of(homework)
        finished = sum(result.total is not None for result in results)
        lines.append(f"Students for {homework}: {len(results)}. Finished: {finished}.")
        kinds = Counter(notice.kind for notice in listed if notice.result.homework == homework)
        lines += [f"{count:5}  {kind}" for kind, count in kinds.most_common()]
        lines += filter(None, [upload.lines.get(homework)])
    if book.conflicts:
        lines.append(
            f"Two versions of {FILE} disagree: one was out of date, or came from another marker. "
            f"Check the cells in {out / CONFLICTS}, open {FILE} afresh to change any, and delete "
            "the list. Until then, those students are left out of the upload."
        )
    if book.unmatched_rows:
        lines.append(
            f"Rows of {FILE} that match nothing, kept and unused: {len(book.unmatched_rows)}"
        )
    if findings:
        lines.append(f"To review, with no effect on marks: {len(findings)}, in {out}/review.html")
    for assignment in current_course().added:
        lines += changes_since_release(assignment) if assignment.name == platform.homework else []
    lines += [f"Kept the earlier version as {path}" for path in store.kept]
    lines.append(f"Marks: {out / 'grades.csv'}\nStart here: {out / 'summary.html'}")
    return "\n".join(lines)
