"""A paper for each student from the pencil exercises: `gbcourse exam`.

See docs/reference/exam.md.
"""
