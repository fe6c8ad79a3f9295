"""Markdown and LaTeX as HTML that can run no script and load nothing, whoever wrote them."""

import html
import re
from xml.etree.ElementTree import tostring

import mistune
from latex2mathml.converter import convert_to_element
from markupsafe import Markup, escape

LONGEST = 20_000  # characters; anything longer is shown as typed
MACRO = re.compile(r"\\(def|(re)?newcommand|newenvironment|DeclareMathOperator)")  # may never end
# Jupyter typesets \begin{align} without dollar signs. Maths and code are matched to pass them over.
ENVIRONMENT = re.compile(r"(?ms)\$\$.*?\$\$|```.*?```|^\\begin\{([a-z]+\*?)\}.*?\\end\{\1\}")
LAYOUT = """
    accent columnalign display displaystyle fence form linethickness lspace mathvariant maxsize
    minsize movablelimits rspace stretchy width
""".split()  # noqa: SIM905


def rendered(text: str) -> Markup:
    if len(text) > LONGEST:
        return Markup('<p class="typed">{}</p>').format(text)
    return Markup(_markdown(ENVIRONMENT.sub(lambda m: f"$$\n{m[0]}\n$$" if m[1] else m[0], text)))


class _Renderer(mistune.HTMLRenderer):
    def link(self, text: str, url: str, title: str | None = None) -> str:
        return f"{text} ({escape(url)})"

    def image(self, text: str, url: str, title: str | None = None) -> str:
        return f"[picture: {text}]"

    def inline_math(self, text: str) -> str:
        return _mathml(text, "inline")

    def block_math(self, text: str) -> str:
        return _mathml(text, "block")


def _mathml(latex: str, display: str) -> str:
    """What cannot be typeset is shown as typed."""
    try:
        if not MACRO.search(latex):
            uncommented = re.sub(r"(?<!\\)%", r"\\%", latex)  # or the rest would vanish
            aligned = re.sub(r"\{align(ed)?\}", "{align*}", uncommented)  # the form that it knows
            math = convert_to_element(aligned, display=display)
            for element in math.iter():
                element.text = html.unescape(element.text or "")  # symbols come as entities
                element.attrib = {k: v for k, v in element.attrib.items() if k in LAYOUT}
            return tostring(math, encoding="unicode", short_empty_elements=False)
    except Exception:  # the converter has many kinds of error
        pass
    return f"<code>{escape(latex)}</code>"


_markdown = mistune.create_markdown(
    renderer=_Renderer(escape=True), plugins=["math", "strikethrough", "table"]
)
_markdown.block.rules.remove("ref_link")  # it would hide a line such as "[1]: a footnote"
