"""One module for each homework, named after it, with a `TITLE` and its `EXERCISES`."""
