"""Tools for a course's authors: `refresh` and `release`."""
