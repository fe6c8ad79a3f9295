"""What a committed lesson must be. Each rule yields one line for each place that breaks it."""

import json
import re

from links import CODE_OR_MATHS
from prose_numbers import unbacked_numbers

from gbteach.authoring.widget_views import WIDGET_VIEW

LONGEST_CELL = 25
MACHINE_PATH = re.compile(
    r"(?<![\w.:/-])/(?:home|Users|root|tmp|var|private|opt|usr|mnt|work|workspace)/[\w.]"
    r"|\b[A-Z]:\\+\w+\\|site-packages|ipykernel_\d"
)
EXEMPTION = re.compile(r"nbval[-_]|pytest[-_]validate|raises-exception|skip-execution", re.I)


def code_cells(notebook):
    return [(index, cell) for index, cell in enumerate(notebook.cells) if cell.cell_type == "code"]


def outputs(notebook):
    return [(index, output) for index, cell in code_cells(notebook) for output in cell.outputs]


def texts_of(output):
    data = output.get("data", {})
    return [output.get("text", ""), *(data[kind] for kind in data if kind.startswith("text/"))]


def cells_not_run_in_order(notebook):
    # nbval runs a cell that has no execution count, but compares nothing.
    for expected, (index, cell) in enumerate(code_cells(notebook), start=1):
        if cell.execution_count != expected:
            yield f"cell {index}: execution count {cell.execution_count}, not {expected}"


def warnings_and_errors(notebook):
    for index, output in outputs(notebook):
        if output.output_type == "error":
            yield f"cell {index}: raised {output.ename}"
        elif output.get("name") == "stderr":
            yield f"cell {index}: wrote {output.text[:200]!r} to stderr"


def widget_state(notebook):
    if "widgets" in notebook.metadata:
        yield "the notebook's metadata holds widget state"
    for index, output in outputs(notebook):
        if WIDGET_VIEW in output.get("data", {}):
            yield f"cell {index}: a widget view is stored (an explorer needs a PNG beside it)"


def machine_paths(notebook):
    texts = list(enumerate(cell.source for cell in notebook.cells))
    texts += [(index, text) for index, output in outputs(notebook) for text in texts_of(output)]
    for index, text in texts:
        if found := MACHINE_PATH.search(text):
            yield f"cell {index}: {text[found.start() : found.end() + 40]!r}"


def exemptions_from_nbval(notebook):
    for index, cell in code_cells(notebook):
        if found := EXEMPTION.search(cell.source + json.dumps(cell.metadata)):
            yield f"cell {index}: marked {found[0]}"


def long_cells(notebook):
    for index, cell in code_cells(notebook):
        if (length := len(cell.source.splitlines())) > LONGEST_CELL:
            yield f"cell {index}: {length} lines, and the limit is {LONGEST_CELL}"


def pictures_without_alt_text(notebook):
    for index, output in outputs(notebook):
        for kind in output.get("data", {}):
            alt = output.metadata.get(kind, {}).get("alt", "")
            if kind.startswith("image/") and not alt.strip():
                yield f"cell {index}: the {kind} output has no alt text in its metadata"
    for index, cell in enumerate(notebook.cells):
        undescribed = r"""!\[\s*\]\(|<img\b(?![^>]*\balt=["'][^"'\s])"""
        if cell.cell_type == "markdown" and re.search(undescribed, cell.source):
            yield f"cell {index}: an image in the prose has no alt text"


def markup_that_renders_wrongly(notebook):
    """JupyterLab and the site disagree on how to escape a dollar sign, except inside maths."""
    for index, cell in enumerate(notebook.cells):
        if cell.cell_type != "markdown":
            continue
        if "$" in CODE_OR_MATHS.sub("", cell.source):
            yield rf"cell {index}: a dollar sign outside maths; write $\$170$, or 170 dollars"
        if re.search(r"<summary>(?:(?!</summary>).)*(?:`|\*\*)", cell.source, re.DOTALL):
            yield f"cell {index}: Markdown is not rendered in a <summary>; use <code> or <b>"
        if re.search(r"</summary>(?! *\n *\n)", cell.source):
            yield f"cell {index}: Markdown is rendered only after a blank line below </summary>"


RULES = [
    unbacked_numbers,
    cells_not_run_in_order,
    warnings_and_errors,
    widget_state,
    machine_paths,
    exemptions_from_nbval,
    long_cells,
    pictures_without_alt_text,
    markup_that_renders_wrongly,
]
