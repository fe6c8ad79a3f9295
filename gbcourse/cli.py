"""The `gbcourse` command. Each subcommand imports its own machinery, so that it starts quickly."""

import argparse
import importlib
import sys
from collections.abc import Sequence
from pathlib import Path

from gbcourse.course import COURSE
from gbteach.course import CourseError, authors_folder, course_folder, use_course
from gbteach.files import find_name, lessons

FOR_INSTRUCTORS = {  # the commands of gbteach.commands, and what each does
    "grade": "auto-mark a class's homework",
    "mark": "mark the written answers in your browser",
    "share": "deal the unmarked work out to several markers",
    "merge": "bring their marks together",
    "exam": "make a paper for each student, and a key",
    "new": "start an assignment of your own",
    "release": "verify an assignment, and write its handout",
}


def _start(args: argparse.Namespace) -> int:
    from gbcourse._numerics.warm_up import compile_booster
    from gbteach.copies.folder import Action, Copies, students_folder
    from gbteach.copies.start import describe, launch

    course, folder = course_folder(), students_folder(args.folder)
    report = Copies(course, folder).update()
    print(describe(report, folder), flush=True)
    compile_booster(lambda: print("Compiling the booster. This is needed only once.", flush=True))
    if not args.no_launch:
        as_root = ["--allow-root"] if args.allow_root else []
        launch(folder, lessons(course)[0].name, [*as_root, *args.jupyter_options])
    return int(any(action is Action.FAILED for action, _ in report))


def _restore(args: argparse.Namespace) -> int:
    from gbteach.copies.folder import Copies, is_copy, students_folder

    folder = students_folder(args.folder)
    if not is_copy(folder):
        raise CourseError(
            f"there is no copy of the course in {folder}; give one notebook, and then your folder"
        )
    copies = Copies(course_folder(), folder)
    typed = args.notebook
    if Path.cwd() == folder / "homework" and not typed.startswith(".."):
        typed = f"homework/{typed}"
    name = find_name(typed, copies.names)
    kept = copies.restore(name)
    print(f"{folder / name} is now the course's version.")
    if kept:
        print(f"Yours is beside it, as {kept.name}")
    print("If it is open in JupyterLab, choose File > Reload Notebook from Disk.")
    return 0


def _refresh(args: argparse.Namespace) -> int:
    from gbteach.authoring.refresh import find_lesson, refresh

    status = 0
    for lesson in [find_lesson(name) for name in args.lessons] or lessons(authors_folder()):
        try:
            print(f"{lesson.name}: {'updated' if refresh(lesson) else 'unchanged'}", flush=True)
        except CourseError as error:
            print(error, file=sys.stderr)
            status = 1
    return status


def _parser(command: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="gbcourse", description="A course on gradient boosting.")
    commands = parser.add_subparsers(title="commands", required=True, metavar="COMMAND")

    def add(name: str, summary: str, epilog: str | None = None) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary, epilog=epilog)

    def add_folder(subparser: argparse.ArgumentParser) -> None:
        where = "where your copies live (default: my-course, or the copy that you are in)"
        subparser.add_argument("folder", nargs="?", type=Path, metavar="FOLDER", help=where)

    start = add(
        "start",
        "copy the lessons and homework to your own folder, update them, and open JupyterLab",
        "A notebook that you have changed is never touched. "
        "Options after -- go to JupyterLab: gbcourse start -- --port=9000",
    )
    add_folder(start)
    start.add_argument("--no-launch", action="store_true", help="copy, but do not open JupyterLab")
    # JupyterLab refuses to run as root and asks for this flag, so it must work as it is typed.
    start.add_argument("--allow-root", action="store_true", help="let JupyterLab run as root")
    start.set_defaults(run=_start)

    restore = add("restore", "put a notebook back as the course has it, and keep yours beside it")
    restore.add_argument(
        "notebook", metavar="NOTEBOOK", help="a number or name, such as 02 or homework/02"
    )
    add_folder(restore)
    restore.set_defaults(run=_restore)

    for name, summary in FOR_INSTRUCTORS.items():
        subparser = add(name, f"{summary} (for instructors)")
        if command == name:
            getattr(importlib.import_module("gbteach.commands"), f"add_{name}")(subparser)

    refresh = add("refresh", "run lessons and store their outputs (for authors)")
    refresh.add_argument(
        "lessons", nargs="*", metavar="LESSON", help="a number, name or path (default: all lessons)"
    )
    refresh.set_defaults(run=_refresh)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command line, and return its exit status."""
    use_course(COURSE)
    words = list(sys.argv[1:] if argv is None else argv) or ["--help"]
    command = words[0]
    end = words.index("--") if command == "start" and "--" in words else len(words)
    args = _parser(command).parse_args(words[:end])
    args.command, args.jupyter_options = command, words[end + 1 :]
    try:
        return args.run(args) or 0
    except (CourseError, OSError) as error:
        print(f"gbcourse {command}: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
