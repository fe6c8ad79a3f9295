"""From graded files to a mark for each student, and back to the learning platform.

Start with `book.py`. See docs/reference/gradebook.md.
"""
