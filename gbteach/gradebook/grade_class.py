"""The steps of `grade`: read the files, take the roster, run the notebooks, write the reports."""

import argparse
import contextlib
from pathlib import Path

from gbteach.course import CourseError
from gbteach.gradebook.marking_file import MarkingFile
from gbteach.gradebook.own_assignments import load_latest_releases, remember
from gbteach.gradebook.platform_state import Platform, apply_roster, choose_column
from gbteach.gradebook.reports import write_reports
from gbteach.gradebook.rosters import read_roster
from gbteach.grading.access import python_environment
from gbteach.grading.batch import preloads_for, read_class, run_all
from gbteach.grading.launcher import Launcher
from gbteach.grading.limits import Limits
from gbteach.grading.results import Status
from gbteach.grading.selftest import require_confinement
from gbteach.grading.statements import read_program
from gbteach.grading.store import Store, data_folder
from gbteach.releases import find_assignment
from gbteach.sheets import read_sheet


def grade_class(options: argparse.Namespace) -> None:
    """`options` are those of `gbcourse grade`."""
    source, out = options.submissions, options.out
    allowed = Limits(options.timeout, options.memory, confined=not options.unconfined)
    if out.resolve() == source.resolve():
        raise CourseError(f"--out needs a folder of its own, such as {source / 'graded'}.")
    if out.exists() and not out.is_dir():
        raise CourseError(f"--out needs a folder, and {out} is a file.")
    if (Path(options.assignment) / "checks.py").is_file() and options.assignment:
        find_assignment(options.assignment)  # it takes the place of one that `out` remembers
    load_latest_releases(out)
    expected = find_assignment(options.assignment).name if options.assignment else ""
    roster, id_column = None, options.id_column or Platform.load(out).id_column
    if options.roster:
        sheet = read_sheet(options.roster)
        id_column = id_column if options.id_column or id_column in sheet.header else ""
        roster = read_roster(sheet, id_column=id_column)
    elif options.id_column:
        raise CourseError("--id-column names a column of the sheet, so give --roster too.")
    MarkingFile(out)  # if it is damaged, say so now
    submissions = read_class(source)
    programs = {
        s.file: read_program(s.assignment, s.code_cells, s.shown.execution_counts)
        for s in submissions
        if s.assignment
    }
    access = python_environment(private=[source, out, data_folder()])
    with contextlib.closing(Launcher(allowed, access, preloads_for(programs))) as launcher:
        if allowed.confined:
            require_confinement(launcher)
        store, platform = Store(out, options.seed), Platform.load(out)
        for submission in submissions:
            submission.expected, submission.late = expected, options.late
        remember(out, platform, {expected, *(s.assignment for s in submissions)})
        apply_roster(platform, roster, submissions, store.submissions)
        if options.mark_column:
            choose_column(platform, options.mark_column)
        platform.save(out)
        try:
            for submission in submissions:
                store.add_file(submission)
            run_all(submissions, programs, store, launcher, options.jobs)
        finally:
            print(write_reports(store))
    for problem in (problem for submission in submissions for problem in submission.problems):
        if problem.status == Status.GRADER_ERROR:
            raise CourseError(f"Some files were not fully graded. {problem.detail}")
