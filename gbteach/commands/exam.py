"""The arguments of `gbcourse exam`."""

import argparse
from pathlib import Path

from gbteach.commands.grade import add_roster, positive


def add_exam(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "questions",
        nargs="+",
        metavar="QUESTIONS",
        help="a homework's pencil question, a folder of your own, or one question: 01 my_exam "
        "02:written",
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


def run(args: argparse.Namespace) -> None:
    from gbteach.exam.printing import write_exam
    from gbteach.gradebook.rosters import read_roster
    from gbteach.sheets import read_sheet

    students = read_roster(read_sheet(args.roster), id_column=args.id_column).students
    print(write_exam(args.questions, students, args.out, args.seed, args.spares, args.title))
