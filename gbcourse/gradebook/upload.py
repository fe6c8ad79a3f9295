"""upload/: the instructor's own sheet with the finished marks in it, and the feedback."""

import html
import re
from pathlib import PurePath

from gbcourse.checks import assignments
from gbcourse.gradebook.book import Gradebook
from gbcourse.gradebook.feedback import feedback_zip
from gbcourse.gradebook.notices import HELD_BACK, Notice
from gbcourse.gradebook.rosters import Roster, canvas_assignments, listed
from gbcourse.gradebook.sheets import Sheet, number_in
from gbcourse.gradebook.standing import Standing
from gbcourse.grading.store import Platform

STANDS = "The sheet's mark stands"


class Upload:
    """Fills in the sheets of the gradebook's rosters, and notes in `platform` what it put there."""

    def __init__(self, book: Gradebook, platform: Platform) -> None:
        self.notices: list[Notice] = []
        self.lines: dict[str, str] = {}  # for each homework, what to do with which file
        self._book, self._platform = book, platform
        self._sent: dict[str, list[Standing]] = {}
        self._sheets: dict[str, Sheet] = {}
        # On Canvas, an empty cell would erase a mark that was uploaded after the export was made.
        self._left_out = {
            standing.student.row
            for standing in book.standings
            if standing.total is None and _key(standing) in platform.newer_than_sheet
        }
        # The homework that was graded last comes first, and gets the plain file names.
        for homework in sorted(book.homeworks, key=lambda h: (h != platform.homework, h)):
            if homework in book.rosters:
                self._fill(homework, book.rosters[homework])
            elif book.rosters:
                self.lines[homework] = "Nothing to upload: give its worksheet with --roster."

    def files(self, pages: dict[str, bytes]) -> dict[str, bytes]:
        files = {}
        for name, sheet in self._sheets.items():
            if canvas_assignments(sheet):
                sheet.rows = [row for n, row in enumerate(sheet.rows) if n not in self._left_out]
            files[f"upload/{name}"] = sheet.to_bytes()
        for homework, standings in self._sent.items():
            if standings:
                zipped = feedback_zip(self._book.rosters[homework].platform, standings, pages)
                files[f"upload/{self._zip_name(homework)}"] = zipped
        return files

    def _zip_name(self, homework: str) -> str:
        is_last = homework == self._platform.homework
        return "feedback.zip" if is_last else f"feedback-{homework[:2]}.zip"

    def _fill(self, homework: str, roster: Roster) -> None:
        sheet, name = roster.sheet, PurePath(roster.sheet.name)
        if not (found := self._column(homework, roster)):
            self.lines[homework] = (
                "Nothing to upload: which of Canvas's assignments is it? Grade it again with "
                f"--column and a number from: {listed(canvas_assignments(sheet))}"
            )
            return
        if self._sheets.setdefault(name.name, sheet) is not sheet:
            name = name.with_stem(f"{name.stem}-{homework[:2]}")
            self._sheets[name.name] = sheet
        column, possible = found
        # Moodle in English would read 10,5 as 10, whatever a spreadsheet did to the other cells.
        has_commas = "," in possible or sheet.separator == ";"
        point = "," if has_commas and sheet.header[0] != "Identifier" else "."
        out_of, sent = number_in(possible), self._sent.setdefault(homework, [])
        for standing in self._book.of(homework):
            if (n := standing.student.row) is None or (total := standing.total) is None:
                continue
            row, key = sheet.rows[n], _key(standing)
            mark = round(total * out_of / standing.counted.maximum if out_of else total, 2)
            if roster.platform == "Canvas" and n in self._left_out:
                detail = "An earlier homework is unfinished again. Give a fresh export."
                self.notices.append(Notice(HELD_BACK, standing, detail))
            elif self._may_replace(standing, row[column].strip(), mark):
                if roster.platform == "Canvas" and not row[column].strip():
                    self._platform.newer_than_sheet = [*{*self._platform.newer_than_sheet, key}]
                if number_in(row[column]) != mark:
                    row[column] = f"{mark:g}".replace(".", point)
                if (place := roster.columns.get("comment")) is not None:
                    row[place] = self._with_comment(row[place], standing)
                sent.append(standing)
        scaled = f", out of {out_of:g}" if out_of else ""
        self.lines[homework] = (
            f'Students in upload/{name}, under "{sheet.header[column]}"{scaled}, '
            f"and in upload/{self._zip_name(homework)}: {len(sent)}."
        )
        if roster.platform == "Canvas" and homework == self._platform.homework:
            self.lines[homework] += " If marks were entered since that export, give a fresh one."

    def _column(self, homework: str, roster: Roster) -> tuple[int, str] | None:
        """Where the marks go, and the sheet's maximum."""
        sheet = roster.sheet
        if roster.platform == "Moodle":
            sheet.separator = ","  # what its import expects
            first = sheet.rows[roster.students[0].row or 0]
            return roster.columns["grade"], first[roster.columns["maximum"]]
        if not roster.platform:
            if homework not in sheet.header:
                sheet.rows = [[*row, "" if n else homework] for n, row in enumerate(sheet.rows)]
            return sheet.header.index(homework), ""
        offered, named = canvas_assignments(sheet), self._platform.columns
        free = [k for k in offered if k not in named.values() and _names(offered[k], homework)]
        keys = [key for key in ([named[homework]] if homework in named else free) if key in offered]
        if len(keys) != 1:
            return None
        column = sheet.header.index(f"{offered[keys[0]]} ({keys[0]})")
        return column, next((r[column] for r in sheet.rows if "Points Possible" in r[0]), "")

    def _may_replace(self, standing: Standing, cell: str, mark: float) -> bool:
        """Not an excuse, nor a mark that somebody gave on the platform after ours was made."""
        there = number_in(cell)
        known = self._platform.marks_seen.setdefault(_key(standing), [there])
        if cell.upper() == "EX" or (cell and there not in [mark, *known]):
            detail = f"It has {cell}, and your marking gives {mark:g}."
            self.notices.append(Notice(STANDS, standing, detail))
            return False
        if cell and there != mark:
            change = f"From {cell} to {mark:g}."
            self.notices.append(Notice("The upload changes a mark", standing, change))
        known += [mark] * (mark not in known)
        return True

    def _with_comment(self, cell: str, standing: Standing) -> str:
        """Moodle's comments are HTML. Ours replaces our earlier one, and follows anybody else's."""
        lines = filter(None, standing.counted.entry["comment"].splitlines())
        ours = [f"<p>{html.escape(line, quote=False)}</p>" for line in lines]
        earlier = self._platform.comments_sent.setdefault(_key(standing), [])
        earlier += [paragraph for paragraph in ours if paragraph not in earlier]
        for paragraph in earlier:
            cell = cell.replace(paragraph, "")
        # An export that has lost its tags may still hold ours.
        return cell + "".join(p for p in ours if html.unescape(p[3:-4]) not in html.unescape(cell))


def _key(standing: Standing) -> str:
    return f"{standing.homework}/{standing.student.key}"


def _names(title: str, homework: str) -> bool:
    """Whether a Canvas assignment's title names it. "Homework 2" may be the instructor's count."""
    number, words = homework[:2], homework[3:].replace("_", ".")
    topic = re.escape(assignments()[homework].title) if homework in assignments() else words
    pattern = rf"(homework|hw)[\W_]*{number}(?!\d)|{number}[\W_]*({words}|{topic})"
    return bool(re.search(pattern, title, re.IGNORECASE))
