"""upload/: the instructor's own sheet with the finished marks in it, and the feedback."""

import html
import re
from pathlib import PurePath

from gbcourse.gradebook.book import Gradebook
from gbcourse.gradebook.enrolling import canvas_column
from gbcourse.gradebook.feedback import feedback_file, zipped
from gbcourse.gradebook.notices import HELD_BACK, Notice
from gbcourse.gradebook.rosters import Roster, canvas_assignments, listed
from gbcourse.gradebook.sheets import Sheet, number_in
from gbcourse.gradebook.standing import Standing
from gbcourse.grading.store import Platform

STANDS = "The sheet's mark stands"


class Upload:
    """Fills in the sheets of the gradebook's rosters, and notes in `platform` what it put there."""

    def __init__(self, book: Gradebook, platform: Platform, pages: dict[str, bytes]) -> None:
        self.notices: list[Notice] = []
        self.lines: dict[str, str] = {}  # for each homework, what to do with which file
        self._book, self._platform, self._pages = book, platform, pages
        self.files: dict[str, bytes] = {}
        self._sheets: dict[str, Sheet] = {}
        # On Canvas, an old cell would undo a mark that was uploaded after the export was made.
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
        for name, sheet in self._sheets.items():
            if canvas_assignments(sheet):
                sheet.rows = [row for n, row in enumerate(sheet.rows) if n not in self._left_out]
            self.files[f"upload/{name}"] = sheet.to_bytes()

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
        out_of, sent = number_in(possible), self._enter_marks(homework, roster, column, possible)
        scaled = f", out of {out_of:g}" if out_of else ""
        line = f'Students in upload/{name}, under "{sheet.header[column]}"{scaled}: {len(sent)}.'
        self.lines[homework] = line + self._pack_feedback(homework, roster, sent)
        if roster.platform and homework == self._platform.homework:
            self.lines[homework] += " If marks were entered since that sheet, give a fresh one."

    def _enter_marks(
        self, homework: str, roster: Roster, column: int, possible: str
    ) -> list[Standing]:
        """Returns those whose marks are now in the sheet."""
        sheet, out_of, sent = roster.sheet, number_in(possible), []
        # Moodle in English would read 10,5 as 10, whatever a spreadsheet did to the other cells.
        has_commas = "," in possible or sheet.separator == ";"
        point = "," if has_commas and sheet.header[0] != "Identifier" else "."
        for standing in self._book.of(homework):
            if (n := standing.student.row) is None:
                continue
            row, key, cell = sheet.rows[n], _key(standing), sheet.rows[n][column].strip()
            if (total := standing.total) is None:
                if cell and key in self._platform.marks_seen:
                    detail = f"It has {cell}, and your marking no longer gives a total."
                    self.notices.append(Notice(STANDS, standing, detail))
                continue
            mark = round(total * out_of / standing.counted.maximum if out_of else total, 2)
            if roster.platform == "Canvas" and n in self._left_out:
                detail = "An earlier homework is unfinished again. Give a fresh export."
                self.notices.append(Notice(HELD_BACK, standing, detail))
            elif self._may_replace(standing, cell, mark):
                if number_in(cell) != mark:
                    row[column] = f"{mark:g}".replace(".", point)
                    if roster.platform == "Canvas" and key not in self._platform.newer_than_sheet:
                        self._platform.newer_than_sheet.append(key)
                if (place := roster.columns.get("comment")) is not None:
                    row[place] = self._with_comment(row[place], standing)
                sent.append(standing)
        return sent

    def _pack_feedback(self, homework: str, roster: Roster, sent: list[Standing]) -> str:
        files = {}
        for standing in sent:
            if file := feedback_file(roster.platform, standing, self._pages):
                files[file[0]] = file[1]
            elif standing.counted.file or (
                standing.counted.entry["comment"] and "comment" not in roster.columns
            ):
                detail = "It has no upload of theirs to attach it to. Send it yourself."
                self.notices.append(Notice("Feedback is not in the zip", standing, detail))
        if not files:
            return ""
        suffix = "" if homework == self._platform.homework else f"-{homework[:2]}"
        self.files[f"upload/feedback{suffix}.zip"] = zipped(files)
        return f" In upload/feedback{suffix}.zip: {len(files)}."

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
        offered = canvas_assignments(sheet)
        if not (key := canvas_column(offered, self._platform.columns, homework)):
            return None
        column = sheet.header.index(f"{offered[key]} ({key})")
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
        # Once the platform shows this mark, any other there is somebody's decision.
        known[:] = [mark] if there == mark else dict.fromkeys([*known, mark])
        return True

    def _with_comment(self, cell: str, standing: Standing) -> str:
        """Moodle's comments are HTML. Ours replaces our earlier one, and follows anybody else's."""
        lines = filter(None, standing.counted.entry["comment"].splitlines())
        ours = [f"<p>{html.escape(line, quote=False)}</p>" for line in lines]
        earlier = self._platform.comments_sent.setdefault(_key(standing), [])
        earlier += [paragraph for paragraph in ours if paragraph not in earlier]
        theirs = cell
        for paragraph in reversed(earlier):  # an export may have lost its tags
            theirs = theirs.replace(paragraph, "").rstrip()
            theirs = theirs.removesuffix(html.unescape(paragraph[3:-4]))
        new = theirs + "".join(ours)
        return cell if _text_of(new) == _text_of(cell) else new


def _key(standing: Standing) -> str:
    return f"{standing.homework}/{standing.student.key}"


def _text_of(markup: str) -> str:
    return "".join(html.unescape(re.sub(r"</?p>", "", markup)).split())
