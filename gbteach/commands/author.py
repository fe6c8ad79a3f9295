"""The arguments of `gbcourse new` and `gbcourse release`."""

import argparse
from dataclasses import replace
from pathlib import Path

from gbteach.course import CourseError, authors_folder, current_course, use_course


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
    parser.set_defaults(run=run_new)


def run_new(args: argparse.Namespace) -> None:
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
    parser.set_defaults(run=run_release)


def run_release(args: argparse.Namespace) -> None:
    from gbteach.authoring.release import release

    folders = [(args.folder or authors_folder()).resolve()]
    if (folders[0] / "assignments").is_dir():
        use_course(replace(current_course(), notebooks=folders[0]))
        folders = sorted(path.parent for path in folders[0].glob("assignments/*/*.ipynb"))
    if not folders:
        raise CourseError("There are no solution notebooks in assignments/.")
    for folder in dict.fromkeys(folders):
        print(release(folder, args.thorough), flush=True)
