"""Several markers: deal the unmarked work into folders, and merge their marking.csv files back."""

import re
import shutil
from pathlib import Path

from gbteach.course import CourseError, assignments
from gbteach.gradebook.book import open_gradebook
from gbteach.gradebook.marking_file import (
    FILE,
    MarkingFile,
    MarkingRow,
    decisions_in,
    editing,
    hold_outdated_marks,
    is_begun,
    read_rows,
)
from gbteach.gradebook.own_assignments import COPIES
from gbteach.gradebook.platform_state import Platform
from gbteach.gradebook.reports import current_gradebook, write_reports
from gbteach.gradebook.rosters import SHORTENED, plain_id
from gbteach.gradebook.student_results import StudentResult
from gbteach.grading.cells import find_solution
from gbteach.grading.store import Store
from gbteach.writing import digest_of


def share(out: Path, markers: list[str], solutions: Path) -> str:
    """Each share is a small output folder, with no roster, no seed and nobody else's marks."""
    folders = {marker: out / "shares" / marker for marker in markers}
    for marker, folder in folders.items():
        if not re.fullmatch(r"\w[\w .-]*", marker):
            raise CourseError(f"{marker!r} cannot name a folder. Give a marker's name.")
        if folder.exists():
            raise CourseError(f"{folder} is there already, and may hold marks. Give another name.")
    write_reports(Store(out, None), solutions)  # the folder must know the guide that is sent
    platform = Platform.load(out)
    left = list(filter(_is_untouched, current_gradebook(Store(out, None), platform).results))
    if len(left) < len(folders):
        raise CourseError(f"Only {len(left)} students have work that nobody has begun to mark.")
    lines = []
    for n, folder in enumerate(folders.values()):
        results, store = left[n :: len(folders)], Store(folder, seed=1)
        with editing(folder) as marking:
            for result in results:
                store.save(file := result.counted.files[-1])
                row = {"attempt": file.token, "give_to": result.student.key}
                marking.entries.append(marking.blank() | row)
                platform.merged[file.token] = [_digest({"give_to": result.student.key})]
        platform.save(out)
        homeworks = {result.homework for result in results} & assignments().keys()
        own = dict.fromkeys(homeworks & platform.assignments.keys(), "")
        versions = {name: platform.guide_versions[name] for name in homeworks}
        Platform(assignments=own, guide_versions=versions).save(folder)
        for name in own:
            shutil.copytree(assignments()[name].folder, folder / COPIES / name)
        for name in homeworks - own.keys():  # the marker's installation may have no guides
            if solution := find_solution(name, solutions):
                (folder / COPIES).mkdir(exist_ok=True)
                shutil.copy(solution, folder / COPIES)
        write_reports(Store(folder, None), folder / COPIES)
        lines.append(f"{len(results):5}  in {folder}")
    return "\n".join([*lines, f"Each marker runs gbcourse mark on theirs, and returns its {FILE}."])


def _is_untouched(result: StudentResult) -> bool:
    """Which attempt counts is for the instructor to decide, so undecided work is not shared."""
    is_left = result.counted.file and result.total is None and not result.why_undecided
    return bool(is_left) and not is_begun(result.counted.entry)


def merge(out: Path, returned: list[Path]) -> str:
    """Fill in the cells that are empty here. Where two marks differ, keep ours and list both."""
    sheets = [(p, MarkingFile(p).entries if p.is_dir() else read_rows(p)) for p in returned]
    store, platform, lines = Store(out, None), Platform.load(out), []
    with editing(out) as marking:
        book = open_gradebook(store.submissions, platform, marking)
        attempts = {(f.token, a.homework): a for _, a in book.by_page().values() for f in a.files}
        for path, rows in sheets:
            marked = list(filter(is_begun, rows))
            unknown, disagreements = [], 0
            for row in rows:
                if attempt := attempts.get((row["attempt"].lower(), row["assignment"])):
                    versions = attempt.entry["guide_version"], attempt.entry["points_version"]
                    hold_outdated_marks(row, *versions)
                    if not _names_another_owner(row, attempt.entry):
                        row["give_to"] = ""
                    # What came before may have been overruled since, and must not come back.
                    merged = platform.merged.setdefault(row["attempt"].lower(), [])
                    for cells in decisions_in(row):
                        if _digest(cells) not in merged:
                            merged.append(_digest(cells))
                            disagreements += marking.take(attempt.entry, cells, str(path))
                elif is_begun(row):
                    unknown.append(row["student"])
            lines.append(
                f"{path}: {len(marked)} of {len(rows)} marked. Disagreements: {disagreements}."
            )
            if unknown:
                lines.append(f"Not merged, as {out} has no such work: {', '.join(unknown)}")
    platform.save(out)
    return "\n".join([*lines, write_reports(store)])


def _names_another_owner(row: MarkingRow, ours: MarkingRow) -> bool:
    """A share has its student's ID under give_to, where a spreadsheet may have garbled it."""
    is_garbled = SHORTENED.fullmatch(row["give_to"]) and row["give_to"] == row["student"]
    return not is_garbled and plain_id(row["give_to"]) != plain_id(ours["student"])


def _digest(cells: MarkingRow) -> str:
    """The same after a spreadsheet has dropped an ID's zeros, or changed the decimal mark."""
    plain = {title: plain_id(cell).replace(",", ".") for title, cell in cells.items()}
    return digest_of(ascii(plain).encode())
