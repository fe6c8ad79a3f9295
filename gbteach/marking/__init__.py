"""The marking screen, `gbcourse mark DIR`: a view of marking.csv.

See docs/reference/gradebook.md.
"""
