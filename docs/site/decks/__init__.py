"""Turn a lesson into slides.

docs/reference/slides.md describes the metadata that chooses what they show.
"""

from sphinx.errors import SphinxError


class SlideError(SphinxError):
    """A cell's metadata asks for something that the cell does not have."""

    category = "Slide error"
