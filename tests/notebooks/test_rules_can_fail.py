"""Each rule passes a good notebook and catches a bad one."""

import lesson_rules as rules
import nbformat
import pytest
from links import broken_links
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from prose_numbers import unbacked_numbers

from gbteach.authoring.widget_views import WIDGET_VIEW

PRINTED = "MSE 221.5067, step -3.567, coverage 0.874, gain 12.5%, best 37, price 226,412, 3.2e-05"


def printed(text, name="stdout"):
    return new_output("stream", name=name, text=text)


def picture(alt="A line through 55.5", **more_data):
    data = {"image/png": "", "text/plain": alt, **more_data}
    return new_output("display_data", data=data, metadata={"image/png": {"alt": alt}})


def lesson(prose="", code="fit(0.25, 500, tol=1e-8)  # 66.6", output=None, **cell_fields):
    outputs = [printed(PRINTED), picture(), *([output] if output else [])]
    cell = new_code_cell(code, outputs=outputs, **{"execution_count": 1, **cell_fields})
    return new_notebook(cells=[cell, new_markdown_cell(prose)])


def with_widget_state():
    notebook = lesson()
    notebook.metadata.widgets = {}
    return notebook


BAD_LESSONS = [
    (rules.unbacked_numbers, lesson("The MSE is 415.35.")),
    (rules.cells_not_run_in_order, lesson(execution_count=None)),
    (rules.cells_not_run_in_order, lesson(execution_count=7)),
    (rules.warnings_and_errors, lesson(output=printed("RuntimeWarning: overflow", "stderr"))),
    (rules.warnings_and_errors, lesson(output=new_output("error", ename="KeyError"))),
    (rules.widget_state, with_widget_state()),
    (rules.widget_state, lesson(output=picture(**{WIDGET_VIEW: {"model_id": "a"}}))),
    (rules.machine_paths, lesson(output=printed("read /home/ada/ames.csv"))),
    (rules.machine_paths, lesson(code=r"read(r'C:\Users\ada\ames.csv')")),
    (rules.exemptions_from_nbval, lesson(code="# NBVAL_IGNORE_OUTPUT\nfit()")),
    (rules.exemptions_from_nbval, lesson(metadata={"tags": ["nbval-skip"]})),
    (rules.exemptions_from_nbval, lesson(metadata={"tags": ["raises-exception"]})),
    (rules.long_cells, lesson(code="fit()\n" * 26)),
    (rules.pictures_without_alt_text, lesson(output=picture(alt=" "))),
    (rules.pictures_without_alt_text, lesson(output=new_output("display_data", {"image/png": ""}))),
    (rules.pictures_without_alt_text, lesson("![](tree.png)")),
    (rules.pictures_without_alt_text, lesson('<img src="tree.png" alt="">')),
    (rules.markup_that_renders_wrongly, lesson("From $1 to $2.")),
    (rules.markup_that_renders_wrongly, lesson(r"From \$1 to \$2.")),
    (rules.markup_that_renders_wrongly, lesson("<summary>Why `rate`?</summary>\n\nBecause.")),
    (rules.markup_that_renders_wrongly, lesson("<summary>Why?</summary>\n**Because.**")),
]


def broken_rules(notebook):
    return [rule for rule in rules.RULES if list(rule(notebook))]


def test_a_good_lesson_breaks_no_rule():
    prose = "<summary>Is $F_0$ $\\$2$?</summary>\n\nThe `mse` is 221.51. ![A tree](tree.png)"
    assert broken_rules(lesson(prose, "fit()\n" * 25)) == []


@pytest.mark.parametrize(("rule", "notebook"), BAD_LESSONS)
def test_a_bad_lesson_breaks_its_rule_and_no_other(rule, notebook):
    assert broken_rules(notebook) == [rule]


def test_every_rule_has_a_bad_lesson():
    assert {rule for rule, _ in BAD_LESSONS} == set(rules.RULES)


@pytest.mark.parametrize(
    "prose",
    [
        "221.5067, 221.51, 221.5 or 222, after 37 rounds.",
        "A step of -3.567, or −3.57: it falls by 3.6, and $221.51-3.567$ is next.",
        r"It covers 87% or $87.4\%$, and gains 12.5 per cent.",
        r"\$226,412, or $226{,}412$, is about \$226,000 and $\approx 230\,000$.",
        r"$3.2 \times 10^{-5}$ is above $10^{-8}$.",
        "Rate 0.25, or 25%, for 500 rounds.",
        r"With 3 stumps in float32, $h_1$ and L2 give $\frac12$.",
        "# 11. Title\nSee lesson 12, lessons 10 and 13, and [14: Capstone](14_capstone.ipynb).",
        "Friedman (2001); (Freund and Schapire, 1997); Ke et al. 2017. Allow 35 minutes.",
        "[A paper](https://example.org/10.1214/1013203451)",
    ],
)
def test_prose_may_say(prose):
    assert list(unbacked_numbers(lesson(prose))) == []


@pytest.mark.parametrize(
    ("prose", "offenders"),
    [
        ("221.52, then 221.50 and 221.", ["221.52", "221.50", "221"]),
        ("The best round is 38.", ["38"]),
        ("It is -221.51.", ["-221.51"]),
        ("It covers 88%, or 9%, or 37 per cent.", ["88%", "9%"]),
        ("Exactly 226,000, or about 227,000.", ["226,000", "227,000"]),
        (r"$F_2 = 2\times16.68$ and $$\frac{1}{415}$$", ["16.68", "415"]),
        ("<details><summary>Is it 1.5?</summary>\n\n**194.25**\n\n</details>", ["1.5", "194.25"]),
        ("A comment says 66.6 and an alt text says 55.5.", ["66.6", "55.5"]),
        ("The mean scores 2093, or MSE 2011. About 1999 rows.", ["2093", "2011", "1999"]),
        ("In lesson 10, 19.5 was best: [a score of 0.93](10_a.ipynb).", ["19.5", "0.93"]),
        (r"_0.77_ is under `0.78` and $10^{-9}$", ["0.77", "0.78", "1e-9"]),
    ],
)
def test_every_unbacked_number_is_listed(prose, offenders):
    assert [line.split()[2] for line in unbacked_numbers(lesson(prose))] == offenders


def test_a_table_backs_its_cells_but_not_its_styling():
    table = '<style>td {width: 48px}</style><td colspan="49">58.2</td>'
    notebook = lesson("58.2, 48, 49", output=new_output("display_data", {"text/html": table}))
    assert [line.split()[2] for line in unbacked_numbers(notebook)] == ["48", "49"]


@pytest.fixture
def page(tmp_path):
    (tmp_path / "guide.md").write_text("# Guide\n## The `rate`, again\n")
    nbformat.write(lesson("## Next steps"), tmp_path / "01_next.ipynb")

    def write(prose):
        nbformat.write(lesson(prose), tmp_path / "00_page.ipynb")
        return tmp_path / "00_page.ipynb"

    return write


def test_sound_links_pass(page):
    prose = "[a](01_next.ipynb#Next-steps) [b](guide.md#the-rate-again) `f[0](x)` [c](https://a.b)"
    assert list(broken_links(page(prose))) == []


@pytest.mark.parametrize(
    "prose",
    [
        "[a](homework/00_page.ipynb)",
        "[a](01_Next.ipynb)",
        "[a](01_next.ipynb#Last-steps)",
        "[a](#Nowhere)",
        "![A tree](tree.png)",
        '<a href="gone.md">a</a>',
        "[a]: gone.md",
    ],
)
def test_a_broken_link_is_caught(page, prose):
    assert len(list(broken_links(page(prose)))) == 1


def test_a_link_to_a_file_that_students_do_not_receive_is_caught(page):
    (problem,) = broken_links(page("[a](guide.md)"), within=[])
    assert "does not deliver" in problem
