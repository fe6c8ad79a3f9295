"""The instructor's commands. Each module is quick to import, so that `--help` answers at once."""
