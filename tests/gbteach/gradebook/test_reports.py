"""The table and the pages, from results made up here."""

import codecs
import csv
import io
import re
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote

from handed_in import HOMEWORK, POINTS
from hypothesis import example, given, settings
from hypothesis import strategies as st

from gbteach.checks import Verdict
from gbteach.gradebook import pages, tables
from gbteach.gradebook.book import open_gradebook
from gbteach.gradebook.marking_file import MarkingFile
from gbteach.gradebook.notices import notices
from gbteach.gradebook.platform_state import Platform
from gbteach.gradebook.review import Finding
from gbteach.grading.results import ExerciseResult, NotebookResult, Problem, Status, Submission


def gradebook(submissions):
    return open_gradebook(submissions, Platform(), MarkingFile(Path("no such folder")))


def grades_csv(submissions):
    return tables.grades_csv(gradebook(submissions))


def html_pages(submissions, findings):
    book = gradebook(submissions)
    listed = list(notices(book, HOMEWORK))
    return pages.class_pages(book, findings, listed, {}) | pages.feedback_pages(book, {}, {})


def result(file, verdict=None, student_id="", problems=(), **fields):
    marks = {name: ExerciseResult(Verdict("passed"), worth) for name, worth in POINTS.items()}
    marks["add_up_leaves"] = ExerciseResult(verdict or Verdict("passed"), POINTS["add_up_leaves"])
    return Submission(
        file, NotebookResult(student_id, marks, [*problems]), assignment=HOMEWORK, **fields
    )


def table(*submissions):
    text = grades_csv(list(submissions)).decode("utf-8-sig")
    return list(csv.DictReader(io.StringIO(text, newline="")))


class Page(HTMLParser):
    def __init__(self, content):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(content.decode())

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.text += data


def test_excel_is_told_that_the_table_is_utf8():
    row = result("李雷, Jr.ipynb", student_id="Zoë")
    assert grades_csv([row]).startswith(codecs.BOM_UTF8)
    assert (table(row)[0]["file"], table(row)[0]["student_id"]) == ("李雷, Jr.ipynb", "Zoë")


@settings(derandomize=True, deadline=None)
@given(st.text('=+-@ \t\r\n\0\ud800",;a1'))
@example("=SUM(A1:A9)")
def test_no_student_text_becomes_a_formula_or_another_row(text):
    (row,) = table(result(text, student_id=text))
    assert row["assignment"] == HOMEWORK
    for cell in row["file"], row["student_id"], row["student"]:
        assert cell.isprintable()
        assert not cell.lstrip().startswith(("=", "+", "-", "@"))


def test_an_id_is_repeated_only_within_one_homework():
    owners = [("02", "ada"), ("02", " ADA"), ("03", "ada"), ("02", ""), ("02", "")]
    rows = [
        Submission(f"{n}", NotebookResult(who), assignment=hw) for n, (hw, who) in enumerate(owners)
    ]
    repeated = ["repeated ID" in row["status"] for row in table(*rows)]
    assert repeated == [True, True, False, False, False]


def test_only_an_explicit_pass_earns_points():
    verdicts = [Verdict(status) for status in ("passed", "failed", "not attempted", "")]
    rows = table(*(result("a", verdict) for verdict in verdicts))
    assert [row["add_up_leaves"] for row in rows] == [str(POINTS["add_up_leaves"]), "0", "0", "0"]


def test_an_unmarked_exercise_leaves_its_cell_and_the_total_empty():
    (row,) = table(result("a", Verdict("not marked")))
    assert (row["add_up_leaves"], row["score"], row["small_step"]) == ("", "", "2")


def test_student_text_stays_text_on_every_page():
    markup = '`"><script>x</script>`<marquee onstart="x">\ud800'
    submission = result(
        markup,
        Verdict("failed", markup, markup, markup),
        student_id=markup,
        code_cells={1: markup},
        written_answer=markup,
        other_text=markup,
        written_images=[f"data:image/png;base64,{markup}"],
        problems=[Problem(Status.CELL_ERROR, markup)],
    )
    pages = html_pages([submission], [Finding(markup, [(submission, markup), (markup, markup)])])
    assert len(pages) == 4
    for page in map(Page, pages.values()):
        assert '<marquee onstart="x">' in page.text
        assert not {"script", "marquee"} & {tag for tag, _ in page.tags}
        assert not [attributes for _, attributes in page.tags if "onstart" in attributes]


def test_the_summary_counts_mistakes_commonest_first():
    mistakes = ["flipped sign", "rate forgotten", "rate forgotten"]
    rows = [result(str(n), Verdict("failed", label)) for n, label in enumerate(mistakes)]
    rows += [result("right"), result("blank", Verdict("not attempted"))]
    text = " ".join(Page(html_pages(rows, [])["summary.html"]).text.split())
    assert "1 passed, 3 failed, 1 not attempted 2 rate forgotten 1 flipped sign" in text


def test_every_link_leads_to_a_report():
    refused = Submission(
        "a #1?.pdf", NotebookResult(problems=[Problem(Status.NOT_HOMEWORK, "PDF")])
    )
    pages = html_pages([result("李 雷/hw.ipynb"), refused], [Finding("", [(refused, "")])])
    links = {
        unquote(attributes["href"])
        for content in pages.values()
        for tag, attributes in Page(content).tags
        if tag == "a"
    }
    assert links == {*pages, "grades.csv", "gradebook.csv", "#flagged"}


def test_the_manual_explains_every_status():
    manual = (Path(__file__).parents[3] / "docs/reference/grading.md").read_text(encoding="utf-8")
    assert [status for status in Status if f"| `{status}` |" not in manual] == []


def test_page_names_are_safe_and_differ_even_where_case_is_ignored():
    files = ["a/b.ipynb", "a_b.ipynb", "A/b.ipynb", "../../x", "C:\\con", "李" * 300, "\udcff"]
    names = [result(file).page for file in files]
    assert len({name.lower() for name in names}) == len(files)
    assert all(re.fullmatch(r"feedback/[\w-]+\.html", n) and len(n.encode()) < 150 for n in names)
