"""A lesson's Markdown and Python as HTML."""

import re
from collections.abc import Callable
from html import escape

from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer


def _parser(typeset: Callable[[str, dict[str, bool]], str]) -> MarkdownIt:
    return MarkdownIt().enable("table").use(dollarmath_plugin, renderer=typeset)


def _for_mathjax(tex: str, options: dict[str, bool]) -> str:
    return (r"\[{}\]" if options["display_mode"] else r"\({}\)").format(escape(tex))


def _as_mathml(tex: str, options: dict[str, bool]) -> str:
    return convert(tex, display="block" if options["display_mode"] else "inline")


_SLIDE, _NOTES = _parser(_for_mathjax), _parser(_as_mathml)


def _link_to_pages(html: str) -> str:
    return re.sub(r'href="([^":]+)\.ipynb', r'href="../notebooks/\1.html', html)


def prose(markdown: str) -> str:
    return _link_to_pages(_SLIDE.render(markdown))


def phrase(markdown: str) -> str:
    return _SLIDE.renderInline(markdown)


def notes(markdown: str) -> str:
    """The speaker's window has no MathJax, so its maths is MathML. Its fold-outs are open."""
    return _link_to_pages(_NOTES.render(markdown)).replace("<details>", "<details open>")


def python(source: str) -> str:
    return _lines("code", source, highlight(source, PythonLexer(), HtmlFormatter(nowrap=True)))


def printed(text: str) -> str:
    return _lines("printed", text, escape(text))


def _lines(kind: str, text: str, html: str) -> str:
    columns = max(map(len, text.splitlines()))  # the style sheet sizes the type by this
    return f'<pre class="{kind}" style="--columns: {columns}">{html.rstrip()}</pre>'
