"""Show a piece of source code in a notebook."""

import inspect
import textwrap
from typing import Any

from IPython.display import Markdown


def source(thing: Any) -> Markdown:
    """The source of a function, class or module, highlighted."""
    return Markdown(f"````python\n{textwrap.dedent(inspect.getsource(thing))}````")
