"""Write everything that the instructor reads or uploads, from the graded files and marking.csv."""

from collections import Counter

from gbcourse.gradebook.book import Gradebook, open_gradebook
from gbcourse.gradebook.entries import FILE, Marking, editing
from gbcourse.gradebook.notices import notices
from gbcourse.gradebook.pages import class_pages, feedback_pages
from gbcourse.gradebook.tables import gradebook_csv, grades_csv
from gbcourse.gradebook.upload import Upload
from gbcourse.grading.review import review
from gbcourse.grading.store import Store


def current_gradebook(store: Store) -> Gradebook:
    """The gradebook, with a row in marking.csv for each of its attempts."""
    with editing:
        marking = Marking(store.out)
        book = open_gradebook(store.submissions, store.platform, marking)
        marking.save()
    return book


def write_reports(store: Store) -> str:
    """Returns what to tell the instructor."""
    book, out = current_gradebook(store), store.out
    findings, feedback = review(book.submissions), feedback_pages(book)
    upload = Upload(book, store.platform, feedback)
    listed = [n for homework in book.homeworks for n in notices(book, homework)] + upload.notices
    tables = {"grades.csv": grades_csv(book), "gradebook.csv": gradebook_csv(book)}
    pages = class_pages(book, findings, listed, upload.lines)
    store.publish(tables | pages | feedback | upload.files)

    statuses = Counter(file.status for file in book.submissions)
    lines = ["Files:", *(f"{count:5}  {status}" for status, count in statuses.most_common())]
    if unmarked := sum(None in file.points.values() for file in book.submissions):
        lines.append(f"Files with an exercise still to mark: {unmarked}. See the summary.")
    for homework in book.homeworks:
        standings = book.of(homework)
        finished = sum(standing.total is not None for standing in standings)
        lines.append(f"Students for {homework}: {len(standings)}. Finished: {finished}.")
        kinds = Counter(notice.kind for notice in listed if notice.standing.homework == homework)
        lines += [f"{count:5}  {kind}" for kind, count in kinds.most_common()]
        lines += filter(None, [upload.lines.get(homework)])
    if book.strays:
        lines.append(f"Rows of {FILE} that match nothing, kept and unused: {len(book.strays)}")
    if findings:
        lines.append(f"To review, with no effect on marks: {len(findings)}, in {out}/review.html")
    lines += [f"Kept the earlier version as {path}" for path in store.kept]
    lines.append(f"Marks: {out / 'grades.csv'}\nStart here: {out / 'summary.html'}")
    return "\n".join(lines)
