"""`gbcourse mark` in a real browser."""

import base64
import contextlib
import io
import re
import subprocess
import sys
import urllib.error
import urllib.request

import pytest
from lecturer import Unit, written_question
from PIL import Image
from platforms import ANN, CANVAS, CY, work
from playwright.sync_api import expect

from gbcourse.cli import main
from gbteach.authoring import verify
from gbteach.marking.rendering import rendered

HOSTILE = r"""<script>document.title = "ran"</script> <img src=x onerror="document.title = 'ran'">
![a](/loaded.png) [b](javascript:alert(1)) <style>@import "/loaded.css"</style>
$\text{<img src=/loaded>}$ $\href{javascript:alert(1)}{x}$ $\style{background:url(/loaded)}{x}$
</script><form action=/loaded>"""


def picture():
    png = io.BytesIO()
    Image.new("RGB", (7, 5)).save(png, "png")
    return f"![plot](data:image/png;base64,{base64.b64encode(png.getvalue()).decode()})"


@contextlib.contextmanager
def serving(out):
    command = [sys.executable, "-m", "gbcourse", "mark", out, "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().split()[-1]
        finally:
            server.terminate()


@pytest.fixture
def address(instructor):
    answer = rf"**Rate** $\nu \le \frac12$ {picture()} {HOSTILE}"
    instructor.grade({CY: work("0073", answer), ANN: work("0074", answer, wrong=True)}, CANVAS)
    with serving(instructor.out) as address:
        yield address


@pytest.fixture
def page(browser, address):
    page = browser.new_page()
    page.asked = []
    page.on("request", lambda request: page.asked.append(request.url))
    page.goto(address)
    return page


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def entries(instructor, page):
    expect(page.locator("#saved")).to_have_text("Saved")
    rows = instructor.rows("marking.csv")
    return sorted((row["written"], row["ticks"], row["comment"]) for row in rows if row["file"])


def test_a_class_is_marked_from_the_keyboard_and_reaches_the_upload(instructor, page, address):
    assert "A friend runs only" in page.inner_text("main")
    assert page.locator("[type=checkbox]").count() == 3
    assert page.inner_text("#answer strong") == "Rate"
    assert page.locator("#answer math mfrac").bounding_box()["height"] > 10
    expect(page.locator("#answer img")).to_have_js_property("naturalWidth", 7)
    assert not re.search("roe|lee|50[12]|007", page.inner_text("body").lower())
    press(page, "n")
    assert re.search("Roe, Cy|Lee, Ann", page.inner_text("#name"))

    expect(page.locator("#left")).to_have_text("2 left")
    press(page, "1", "3", "c")
    page.keyboard.type("Name the cost, 1 of 3.")
    press(page, "Escape", "Enter")
    expect(page.locator("#left")).to_have_text("1 left")
    assert entries(instructor, page) == [("", "", ""), ("2", "AC", "Name the cost, 1 of 3.")]
    press(page, "p", "0", ".", "5", "Enter", "r", "Enter")
    assert entries(instructor, page)[0] == ("0.5", "", "Name the cost, 1 of 3.")

    press(page, "Enter")
    expect(page.locator("#report")).to_contain_text("Finished: 2")
    marks = sorted(instructor.sent("Homework 02 (12)").values())
    assert marks in (["11", "7.5"], ["9", "9.5"])  # the screen shuffles the class
    assert "<script>" in page.inner_text("#answer")
    assert page.title() != "ran"
    assert {url for url in page.asked if not url.startswith("data:")} == {address}


def test_the_screen_and_a_spreadsheet_keep_each_others_entries(instructor, page):
    instructor.enter("501", comment="From Excel")
    instructor.enter("502", comment="From Excel")
    press(page, "f")
    assert entries(instructor, page) == [("", "", "From Excel"), ("3", "ABC", "From Excel")]

    path = instructor.out / "marking.csv"
    intact = path.read_bytes()
    path.write_bytes(b"\xff")
    press(page, "Enter", "0")
    expect(page.locator("#error")).to_contain_text("CSV UTF-8")
    expect(page.locator("#saved")).to_contain_text("NOT SAVED")
    path.write_bytes(intact)
    assert [written for written, *_ in entries(instructor, page)] == ["0", "3"]


def test_a_step_does_not_overwrite_another_windows(instructor, page, browser, address):
    other = browser.new_page()
    other.goto(address)
    press(page, "1", "2")
    assert entries(instructor, page)[1] == ("2", "AB", "")
    press(other, "3")
    expect(other.locator("#overtaken")).to_contain_text("another window")
    expect(other.locator("#written")).to_have_value("2")
    expect(other.locator("#stale")).to_be_empty()
    instructor.grade({"roecy_501_9050_hw.ipynb": work("0073", "Second thoughts.")})
    press(other, "3")
    expect(other.locator("#stale")).to_contain_text("New work")
    assert entries(instructor, other)[-1] == ("3", "ABC", "")


def test_typing_that_is_overtaken_does_not_turn_into_commands(instructor, page):
    for student in "501", "502":
        instructor.enter(student, comment="Theirs.")
    press(page, "c", "H")
    expect(page.locator("#comment")).to_have_value("Theirs.")
    page.keyboard.type(" Half of it")
    assert entries(instructor, page)[1] == ("", "", "Theirs. Half of it")


def test_rendering_hides_no_words():
    shown = re.sub(r"<[^>]*>", "", rendered("$50% of it$\n\n[1]: footnote"))
    assert "ofit" in shown and "footnote" in shown


def test_an_environment_needs_no_dollar_signs():
    rows = r"\begin{align} a &= b \\ c &= d \end{align}"
    assert rendered(f"So\n{rows}").count("<mtr>") == rendered(f"$$\n{rows}\n$$").count("<mtr>") == 2


def test_an_earlier_attempt_can_be_chosen(instructor, page):
    instructor.enter("501", written="2")
    instructor.enter("502", written="1")
    instructor.grade({"roecy_501_9050_hw.ipynb": work("0073", "Second thoughts.")})
    page.reload()
    expect(page.locator("#answer")).to_have_text("Second thoughts.")
    expect(page.locator("#notice")).to_contain_text("you gave the written answer 2 of 3")
    press(page, "a", "u")
    expect(page.locator("#left")).to_have_text("0 left")
    # With no further step, the reports follow.
    while instructor.totals()["501"] != "11":
        page.wait_for_timeout(100)
        assert page.evaluate("performance.now()") < 60_000


def test_one_key_gives_or_refuses_a_held_exercise(instructor, page):
    held = work("0073", "Again.", held=True)
    held["cells"][-1]["outputs"] = [{"output_type": "stream", "text": "add_up_leaves: passed\n"}]
    instructor.enter("502", written="1")
    instructor.grade({"roecy_501_9050_hw.ipynb": held})
    expect(page.locator("#held")).to_be_hidden()
    page.reload()
    expect(page.locator("#held-code")).to_contain_text("return start + rate * leaves.sum")
    expect(page.locator("#held-code")).not_to_contain_text("def rounds_needed")
    expect(page.locator("#held-shown")).to_have_text("passed")
    expect(page.locator("#held-here")).to_have_text("did not pass. No file my_tools.py.")
    press(page, "f")
    expect(page.locator("#left")).to_have_text("1 left")
    for key, total in ("+", "12"), ("-", "10"):
        press(page, key, "w")
        expect(page.locator("#total")).to_have_text(f"{total} of 12 in all")
        expect(page.locator("#report")).to_contain_text("Finished: 2")
        assert instructor.sent("Homework 02 (12)")["Roe, Cy"] == total


def test_one_key_confirms_whose_file_it_is(instructor, page):
    instructor.enter("501", written="1")
    instructor.enter("502", written="1")
    instructor.grade({"by email.ipynb": work("0075")})
    page.reload()
    press(page, "f")
    expect(page.locator("#notice")).to_contain_text("Canvas does not say whose")
    expect(page.locator("#status")).to_contain_text("by email.ipynb")
    expect(page.locator("#left")).to_have_text("1 left")
    press(page, "u", "Enter")
    expect(page.locator("#report")).to_contain_text("Finished: 3")


def test_a_spreadsheet_that_saves_between_two_steps_undoes_neither(instructor, page):
    opened = instructor.rows("marking.csv")
    press(page, "f")
    assert entries(instructor, page)[1][0] == "3"
    instructor.save(opened)
    press(page, "Enter", "0")
    assert [written for written, *_ in entries(instructor, page)] == ["0", "3"]


def test_two_written_questions_are_marked_together_and_then_dropped(
    instructor, browser, monkeypatch
):
    monkeypatch.setattr(verify, "verify_marks", lambda *_: None)
    unit, page = Unit(instructor.folder), browser.new_page()
    unit.insert(written_question("Bias", 0.5, 2), before="## How far off")
    assert unit.release() == 0
    unit.grade({"cy.ipynb": unit.answered("cy", written="On bias.", written2="On medians.")})
    with serving(instructor.out) as address:
        page.goto(address)
        expect(page.locator("#answer")).to_contain_text("[2. Mean or median?] On medians.")
        press(page, "2", "3")
        assert entries(instructor, page) == [("3", "BC", "")]
        expect(page.locator("#total")).to_have_text("8 of 9.5 in all")
        for heading in "Bias", "Mean or median":
            unit.delete(heading)
        assert unit.release("--replace") == 0
        unit.grade({})
        press(page, "f")  # this window still shows the earlier guide
        expect(page.locator("#error")).to_contain_text("The marking guide has changed")
    page = browser.new_page()
    with serving(instructor.out) as address:
        page.goto(address)
        expect(page.locator("#written")).to_be_hidden()
        expect(page.locator("#notice")).to_contain_text("the written mark was 3.")
        press(page, "x")
        assert entries(instructor, page) == [("", "", "")]
        expect(page.locator("#total")).to_have_text("5 of 5 in all")


def test_nothing_is_served_without_the_secret(address):
    assert address.startswith("http://127.0.0.1:")
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    assert b"Roe" in direct.open(address).read()
    for other in address[:-2] + "x/", address.rsplit("/", 2)[0]:
        with pytest.raises(urllib.error.HTTPError, match="404"):
            direct.open(other)


def test_a_folder_that_was_never_graded_is_refused(tmp_path, capsys):
    assert main(["mark", str(tmp_path)]) == 1
    assert "gbcourse grade" in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == []


def test_rendering_alone_makes_student_text_safe():
    tags = re.findall(r"<(\w+)([^>]*)>", rendered(HOSTILE))
    assert {tag for tag, _ in tags if not tag.startswith("m")} <= {"p", "code"}
    assert not re.search("href|style|src|url", "".join(attributes for _, attributes in tags))


@pytest.mark.parametrize(
    "text",
    [r"$\left( x$", r"$\def\a{\a\a}\a$", "$" + "{" * 3000 + "$", ">" * 9000 + " x", "[" * 30_000],
    ids=["unbalanced", "endless macro", "deep braces", "deep quotes", "long"],
)
def test_what_cannot_be_rendered_is_still_shown(text):
    assert text.strip("$")[-1] in rendered(text)
