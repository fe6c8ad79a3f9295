"""A student's own copies of the notebooks: `start`, `restore` and corrections."""
