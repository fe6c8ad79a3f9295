"""The arguments of `gbcourse mark`."""

import argparse
from pathlib import Path

from gbteach.commands.grade import stop_as_with_ctrl_c
from gbteach.course import course_folder


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("out", type=Path, metavar="DIR", help="the --out folder of gbcourse grade")
    parser.add_argument(
        "--solutions",
        type=Path,
        default=course_folder() / "assignments",
        metavar="FOLDER",
        help="the solution notebooks, which hold the marking guides (default: the checkout's)",
    )
    parser.add_argument("--no-browser", action="store_true", help="only print the address")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    from gbteach.marking.server import mark

    stop_as_with_ctrl_c()
    mark(args.out, args.solutions, open_browser=not args.no_browser)
    return 0
