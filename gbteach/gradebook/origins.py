"""What the name of a file in a Canvas or Moodle download says about it."""

import re
from dataclasses import dataclass
from functools import cache

# `Ann_1234_02_learning_rate.ipynb` is a student's own name for a file: no ID starts with a zero.
CANVAS = re.compile(
    r"(?P<name>(?!\d+_).*?)(?P<late>_LATE)?_(?P<number>[1-9][0-9]*)"
    r"_(?:(?P<upload>[1-9][0-9]*)_.+|(?:text|link)\.html)"
)
ANONYMOUS_CANVAS = re.compile(
    r"(?P<late>LATE_)?(?P<name>anon)_(?P<number>\w{5})_(?P<upload>[0-9]+)_.+"
)
MOODLE = re.compile(r"(?P<name>[^_]+)_(?P<number>[0-9]+)_assignsubmission_[a-z]+.*")


@dataclass(frozen=True)
class Origin:
    platform: str = ""
    download: str = ""  # the folder or zip that holds the platform's files
    part: str = ""  # the part of the path that the platform named
    name: str = ""
    number: str = ""  # Canvas's user ID, or Moodle's participant number in this assignment
    upload: int = 0  # Canvas's attachment ID, which grows with time
    late: bool = False


@cache
def origin_of(file: str) -> Origin:
    parts = file.split("/")
    for depth, part in enumerate(parts):
        download = "/".join(parts[:depth])
        if found := MOODLE.fullmatch(part):
            return Origin("Moodle", download, part, found["name"], found["number"])
        is_file = depth == len(parts) - 1 or part.lower().endswith(".zip")
        found = ANONYMOUS_CANVAS.fullmatch(part) or CANVAS.fullmatch(part)
        if found and is_file:
            upload, late = int(found["upload"] or 0), bool(found["late"])
            return Origin("Canvas", download, part, found["name"], found["number"], upload, late)
    return Origin()
