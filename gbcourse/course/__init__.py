"""The course as files: finding the notebooks, delivering them, and storing their outputs."""


class CourseError(Exception):
    """A command cannot go on, for a reason that its user can put right."""
