"""The instructor's commands: `add_grade` gives `gbcourse grade` its arguments, and so on.

Each imports its machinery only when it runs, so that `--help` answers at once.
"""

import argparse
import os
import signal
import sys
from dataclasses import replace
from pathlib import Path

from gbteach.course import CourseError, authors_folder, current_course, use_course
from gbteach.grading.limits import Limits


def add_grade(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "submissions", type=Path, metavar="FOLDER_OR_ZIP", help="the students' notebooks"
    )
    parser.add_argument(
        "--out", type=Path, required=True, metavar="DIR", help="folder for marks and feedback"
    )
    _add_roster(parser, required=False)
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
            flag, type=_positive, default=default, metavar=metavar, help=f"{meaning} ({default})"
        )
    parser.add_argument(
        "--seed",
        type=_positive,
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
    parser.set_defaults(run=_grade)


def _grade(args: argparse.Namespace) -> int:
    """Exit with 0 if every file was dealt with, 1 if grading failed, 130 if it was interrupted."""
    from gbteach.gradebook.grade_class import grade_class

    _stop_as_with_ctrl_c()
    try:
        grade_class(args)
    except KeyboardInterrupt:
        print("Interrupted. Run the same command again to carry on.", file=sys.stderr)
        return 130
    return 0


def add_mark(parser: argparse.ArgumentParser) -> None:
    _add_folders(parser)
    parser.add_argument("--no-browser", action="store_true", help="only print the address")
    parser.set_defaults(run=_mark_share_or_merge)


def add_share(parser: argparse.ArgumentParser) -> None:
    _add_folders(parser)
    parser.add_argument("markers", nargs="+", metavar="NAME", help="a name for each marker")
    parser.set_defaults(run=_mark_share_or_merge)


def add_merge(parser: argparse.ArgumentParser) -> None:
    _add_folders(parser, with_solutions=False)
    parser.add_argument(
        "returned", nargs="+", type=Path, metavar="SHARE", help="a marker's marking.csv, or folder"
    )
    parser.set_defaults(run=_mark_share_or_merge)


def _add_folders(parser: argparse.ArgumentParser, with_solutions: bool = True) -> None:
    parser.add_argument("out", type=Path, metavar="DIR", help="the --out folder of gbcourse grade")
    if with_solutions:
        meaning = "the solution notebooks, which hold the marking guides (default: the checkout's)"
        parser.add_argument("--solutions", type=Path, metavar="FOLDER", help=meaning)


def _mark_share_or_merge(args: argparse.Namespace) -> None:
    from gbteach.gradebook.own_assignments import COPIES, open_graded
    from gbteach.marking.server import mark
    from gbteach.marking.shares import merge, share

    _stop_as_with_ctrl_c()
    open_graded(args.out)
    if args.command == "share":
        print(share(args.out, args.markers, args.solutions or args.out / COPIES))
    elif args.command == "merge":
        print(merge(args.out, args.returned))
    else:
        mark(args.out, args.solutions or args.out / COPIES, open_browser=not args.no_browser)


def add_exam(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "questions",
        nargs="+",
        metavar="QUESTIONS",
        help="a homework's pencil question, a folder of your own, or one question: 01 my_exam "
        "02:written",
    )
    _add_roster(parser, required=True)
    parser.add_argument(
        "--out", type=Path, required=True, metavar="DIR", help="folder for the papers and the key"
    )
    parser.add_argument(
        "--seed", default="", help="a secret number or phrase (default: DIR's, or else a new one)"
    )
    parser.add_argument(
        "--spares", type=_positive, default=0, metavar="N", help="further papers, with no name"
    )
    parser.add_argument("--title", default="Gradient boosting: exam", help="printed on each paper")
    parser.set_defaults(run=_exam)


def _exam(args: argparse.Namespace) -> None:
    from gbteach.exam.printing import write_exam
    from gbteach.gradebook.rosters import read_roster
    from gbteach.sheets import read_sheet

    students = read_roster(read_sheet(args.roster), id_column=args.id_column).students
    print(write_exam(args.questions, students, args.out, args.seed, args.spares, args.title))


def add_new(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="such as my_unit")
    parser.add_argument(
        "--from",
        dest="wanted",
        nargs="+",
        default=[],
        metavar="HOMEWORK",
        help="homeworks or single questions to start from, such as 02 05:best_step 05:written",
    )
    parser.set_defaults(run=_new)


def _new(args: argparse.Namespace) -> None:
    from gbteach.authoring.new import new_assignment

    print(new_assignment(args.folder, args.wanted))


def add_release(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder",
        nargs="?",
        type=Path,
        metavar="FOLDER",
        help="an assignment, or a folder that holds assignments/ (default: the course's)",
    )
    parser.add_argument(
        "--thorough",
        action="store_true",
        help="also try the answers in cases.py, and list small changes to the solution that pass",
    )
    parser.add_argument(
        "--replace",
        action="store_true",
        help="no student has the earlier handout, so allow changes that would make its marks wrong",
    )
    parser.set_defaults(run=_release)


def _release(args: argparse.Namespace) -> None:
    from gbteach.authoring.release import release

    folders = [(args.folder or authors_folder()).resolve()]
    if (folders[0] / "assignments").is_dir():
        use_course(replace(current_course(), notebooks=folders[0]))
        folders = sorted(path.parent for path in folders[0].glob("assignments/*/*.ipynb"))
    if not folders:
        raise CourseError("There are no solution notebooks in assignments/.")
    for folder in dict.fromkeys(folders):
        print(release(folder, args.thorough, args.replace), flush=True)


def _add_roster(parser: argparse.ArgumentParser, required: bool) -> None:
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


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a whole number from 1 up, got {text!r}")
    return int(text)


def _stop_as_with_ctrl_c() -> None:
    """Make `kill` and a closed terminal act as Ctrl-C does, except under nohup."""
    for number in {"SIGTERM", "SIGHUP"} & set(dir(signal)):
        if signal.getsignal(getattr(signal, number)) == signal.SIG_DFL:
            signal.signal(getattr(signal, number), signal.default_int_handler)
