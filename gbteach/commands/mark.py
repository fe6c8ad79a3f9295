"""The arguments of `gbcourse mark`, and of `share` and `merge` for several markers."""

import argparse
from pathlib import Path

from gbteach.commands.grade import stop_as_with_ctrl_c


def add_mark(parser: argparse.ArgumentParser) -> None:
    _add_folders(parser)
    parser.add_argument("--no-browser", action="store_true", help="only print the address")
    parser.set_defaults(run=run)


def add_share(parser: argparse.ArgumentParser) -> None:
    _add_folders(parser)
    parser.add_argument("markers", nargs="+", metavar="NAME", help="a name for each marker")
    parser.set_defaults(run=run)


def add_merge(parser: argparse.ArgumentParser) -> None:
    _add_folders(parser, with_solutions=False)
    parser.add_argument(
        "returned", nargs="+", type=Path, metavar="SHARE", help="a marker's marking.csv, or folder"
    )
    parser.set_defaults(run=run)


def _add_folders(parser: argparse.ArgumentParser, with_solutions: bool = True) -> None:
    parser.add_argument("out", type=Path, metavar="DIR", help="the --out folder of gbcourse grade")
    if with_solutions:
        meaning = "the solution notebooks, which hold the marking guides (default: the checkout's)"
        parser.add_argument("--solutions", type=Path, metavar="FOLDER", help=meaning)


def run(args: argparse.Namespace) -> None:
    from gbteach.gradebook.own_assignments import COPIES, open_graded
    from gbteach.marking.server import mark
    from gbteach.marking.shares import merge, share

    stop_as_with_ctrl_c()
    open_graded(args.out)
    if args.command == "share":
        print(share(args.out, args.markers, args.solutions))
    elif args.command == "merge":
        print(merge(args.out, args.returned))
    else:
        mark(args.out, args.solutions or args.out / COPIES, open_browser=not args.no_browser)
