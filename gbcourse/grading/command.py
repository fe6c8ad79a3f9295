"""The arguments of `gbcourse grade`. Light to import, so that `--help` answers at once."""

import argparse
import os
import sys
from pathlib import Path

from gbcourse.grading.limits import Limits


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "submissions", type=Path, metavar="FOLDER_OR_ZIP", help="the students' notebooks"
    )
    parser.add_argument(
        "--out", type=Path, required=True, metavar="DIR", help="folder for marks and feedback"
    )
    options = [
        ("--timeout", "SECONDS", Limits.cell_seconds, "time for one cell or one check"),
        ("--memory", "MB", Limits.memory_mb, "memory for one submission"),
        ("--jobs", "N", min(os.cpu_count() or 1, 4), "submissions to run at once"),
    ]
    for flag, metavar, default, meaning in options:
        parser.add_argument(
            flag, type=positive, default=default, metavar=metavar, help=f"{meaning} ({default})"
        )
    parser.add_argument(
        "--seed",
        type=positive,
        metavar="N",
        help="seed of the checks' inputs (a secret drawn once on this computer)",
    )


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a whole number from 1 up, got {text!r}")
    return int(text)


def run(args: argparse.Namespace) -> int:
    """Exit with 0 if every file was dealt with, 1 if grading failed, 130 if it was interrupted."""
    from gbcourse.grading.batch import grade_class
    from gbcourse.grading.results import GradingError

    limits = Limits(cell_seconds=args.timeout, memory_mb=args.memory)
    try:
        grade_class(args.submissions, args.out, limits, args.jobs, args.seed)
    except (GradingError, OSError) as error:
        print(f"gbcourse grade: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("Interrupted. Run the same command again to carry on.", file=sys.stderr)
        return 130
    return 0
