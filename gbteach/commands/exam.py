"""The arguments of `gbcourse exam`."""

import argparse
from pathlib import Path

from gbteach.commands.grade import add_roster, homework_name, positive


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "lessons", nargs="+", type=homework_name, metavar="LESSON", help="such as 01 02 05"
    )
    add_roster(parser, required=True)
    parser.add_argument(
        "--out", type=Path, required=True, metavar="DIR", help="folder for the papers and the key"
    )
    parser.add_argument(
        "--seed", default="", help="a secret number or phrase (default: DIR's, or else a new one)"
    )
    parser.add_argument(
        "--spares", type=positive, default=0, metavar="N", help="further papers, with no name"
    )
    parser.add_argument("--title", default="Gradient boosting: exam", help="printed on each paper")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    from gbteach.exam.printing import write_exam

    lessons = list(dict.fromkeys(args.lessons))
    print(write_exam(lessons, args.roster, args.out, args.seed, args.spares, args.title))
    return 0
