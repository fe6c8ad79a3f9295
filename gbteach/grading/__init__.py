"""Grade a class's homework: `gbcourse grade FOLDER_OR_ZIP --out DIR`.

See docs/reference/grading.md.
"""
