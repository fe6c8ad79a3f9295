"""What the name of a file in a platform's download says about it."""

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
# `Essay 1_cr3_attempt_2027-05-03-09-00-00_hw.ipynb`. The receipt has `.txt` after the time.
BLACKBOARD = re.compile(
    r"(?P<name>.+?)_(?P<number>[^_]+)_attempt_(?P<time>[0-9]{4}(-[0-9]{2}){5})(_.+|\.txt)"
)
# `314-271 - Cy Roe - May 3, 2027 900 AM`, as a folder or the start of a file's name.
BRIGHTSPACE = re.compile(r"(?P<number>[0-9]+-[0-9]+) - (?P<name>.+?) - .*\b20[0-9]{2}\b.*")


@dataclass(frozen=True)
class Origin:
    platform: str = ""
    download: str = ""  # the folder or zip that holds the platform's files
    part: str = ""  # the part of the path that the platform named
    name: str = ""  # the student's; on Blackboard, the assignment's
    number: str = ""  # the account, such as Canvas's user ID or Blackboard's user name
    upload: int = 0  # grows with time, as Canvas's attachment ID does
    late: bool = False


@cache
def origin_of(file: str) -> Origin:
    parts = file.split("/")
    for depth, part in enumerate(parts):
        download = "/".join(parts[:depth])
        if found := MOODLE.fullmatch(part):
            return Origin("Moodle", download, part, found["name"], found["number"])
        if found := BLACKBOARD.fullmatch(part):
            upload = int(found["time"].replace("-", ""))
            return Origin("Blackboard", download, part, found["name"], found["number"], upload)
        if found := BRIGHTSPACE.fullmatch(part):
            return Origin("Brightspace", download, part, found["name"], found["number"])
        is_file = depth == len(parts) - 1 or part.lower().endswith(".zip")
        found = ANONYMOUS_CANVAS.fullmatch(part) or CANVAS.fullmatch(part)
        if found and is_file:
            upload, late = int(found["upload"] or 0), bool(found["late"])
            return Origin("Canvas", download, part, found["name"], found["number"], upload, late)
    return Origin()
