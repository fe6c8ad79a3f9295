"""Tools for authors: `new` and `release` for an assignment, and `refresh` for a lesson."""
