"""The arguments of `gbcourse grade`."""

import argparse
import os
import signal
import sys
from pathlib import Path

from gbteach.grading.limits import Limits


def add_grade(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "submissions", type=Path, metavar="FOLDER_OR_ZIP", help="the students' notebooks"
    )
    parser.add_argument(
        "--out", type=Path, required=True, metavar="DIR", help="folder for marks and feedback"
    )
    add_roster(parser, required=False)
    parser.add_argument(
        "--mark-column",
        "--column",
        default="",
        metavar="TITLE",
        help="the start of the title of the column for the marks; on Canvas, the title or number",
    )
    parser.add_argument(
        "--late", action=argparse.BooleanOptionalAction, help="label every file given as late"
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
    parser.add_argument(
        "--assignment",
        "--homework",
        default="",
        metavar="NUMBER_OR_FOLDER",
        help="what you set, such as 02 or my_unit; any other homework is listed for you",
    )
    parser.add_argument(
        "--unconfined",
        action="store_true",
        help="run the notebooks with access to your files and network; for work that you trust",
    )
    parser.set_defaults(run=run)


def add_roster(parser: argparse.ArgumentParser, required: bool) -> None:
    parser.add_argument(
        "--roster",
        type=Path,
        required=required,
        metavar="SHEET",
        help="Canvas's gradebook export, Moodle's grading worksheet, or a CSV of IDs and names",
    )
    parser.add_argument(
        "--id-column", default="", metavar="TITLE", help="the column of IDs, in any other sheet"
    )


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a whole number from 1 up, got {text!r}")
    return int(text)


def stop_as_with_ctrl_c() -> None:
    """Make `kill` and a closed terminal act as Ctrl-C does, except under nohup."""
    for number in {"SIGTERM", "SIGHUP"} & set(dir(signal)):
        if signal.getsignal(getattr(signal, number)) == signal.SIG_DFL:
            signal.signal(getattr(signal, number), signal.default_int_handler)


def run(args: argparse.Namespace) -> int:
    """Exit with 0 if every file was dealt with, 1 if grading failed, 130 if it was interrupted."""
    from gbteach.gradebook.grade_class import RunOptions, grade_class

    stop_as_with_ctrl_c()
    limits = Limits(args.timeout, args.memory, confined=not args.unconfined)
    options = RunOptions(args.assignment, args.roster, args.id_column, args.mark_column, args.late)
    try:
        grade_class(args.submissions, args.out, limits, args.jobs, args.seed, options)
    except KeyboardInterrupt:
        print("Interrupted. Run the same command again to carry on.", file=sys.stderr)
        return 130
    return 0
