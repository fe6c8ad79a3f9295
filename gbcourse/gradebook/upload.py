"""upload/: the instructor's own sheet with the finished marks in it, and the feedback."""

import html
import re
from pathlib import PurePath

from gbcourse.checks import assignments
from gbcourse.gradebook.book import EVERY_HOMEWORK, Gradebook
from gbcourse.gradebook.feedback import feedback_zip
from gbcourse.gradebook.notices import HELD_BACK, Notice
from gbcourse.gradebook.rosters import CANVAS_ASSIGNMENT, Roster
from gbcourse.gradebook.sheets import Sheet, number_in
from gbcourse.gradebook.standing import Standing
from gbcourse.grading.store import Platform


def choose_column(platform: Platform, wanted: str) -> None:
    """Remember which of Canvas's assignments the present homework is."""
    stored = platform.sheets.get(EVERY_HOMEWORK)
    sheet = Sheet(**stored) if stored else Sheet("--column", [[]])
    offered = _canvas_assignments(sheet)
    found = [key for key, title in offered.items() if wanted in (key, title, f"{title} ({key})")]
    if len(found) != 1:
        raise sheet.error(f"{wanted!r} must name one of Canvas's assignments: {_listed(offered)}")
    platform.columns[platform.homework] = found[0]


class Upload:
    """Fills in the sheets of the gradebook's rosters."""

    def __init__(self, book: Gradebook, platform: Platform) -> None:
        self.notices: list[Notice] = []
        self.lines: dict[str, str] = {}  # for each homework, what to do with which file
        self._book, self._platform = book, platform
        self._sent: dict[str, list[Standing]] = {}
        self._sheets: dict[str, Sheet] = {}
        self._withheld: set[tuple[str, int]] = set()  # rows, by the name of their sheet
        # The homework that was graded last comes first, and gets the plain file names.
        for homework in sorted(book.homeworks, key=lambda h: (h != platform.homework, h)):
            if homework in book.rosters:
                self._fill(homework, book.rosters[homework])
            elif book.rosters:
                self.lines[homework] = "Nothing to upload: give its worksheet with --roster."

    def files(self, pages: dict[str, bytes]) -> dict[str, bytes]:
        files = {}
        for name, sheet in self._sheets.items():
            sheet.rows = [r for n, r in enumerate(sheet.rows) if (name, n) not in self._withheld]
            files[f"upload/{name}"] = sheet.to_bytes()
        for homework, standings in self._sent.items():
            zipped = feedback_zip(self._book.rosters[homework].platform, standings, pages)
            files[f"upload/{self._zip_name(homework)}"] = zipped
        return files

    def _zip_name(self, homework: str) -> str:
        is_last = homework == self._platform.homework
        return "feedback.zip" if is_last else f"feedback-{homework[:2]}.zip"

    def _fill(self, homework: str, roster: Roster) -> None:
        sheet, name = roster.sheet, roster.sheet.name
        if roster.platform == "Moodle":
            column, sheet.separator = roster.columns["grade"], ","
            possible = sheet.rows[roster.students[0].row or 0][roster.columns["maximum"]]
        elif roster.platform == "Canvas":
            offered = _canvas_assignments(sheet)
            if not (key := self._canvas_key(homework, offered)):
                self.lines[homework] = (
                    "Nothing to upload: which of Canvas's assignments is it? Grade it again with "
                    f"--column and a number from: {_listed(offered)}"
                )
                return
            column = sheet.header.index(f"{offered[key]} ({key})")
            possible = next((row[column] for row in sheet.rows if "Points Possible" in row[0]), "")
        else:
            if homework not in sheet.header:
                sheet.rows = [[*row, "" if n else homework] for n, row in enumerate(sheet.rows)]
            column, possible = sheet.header.index(homework), ""
        if self._sheets.setdefault(name, sheet) is not sheet:
            name = PurePath(name).with_stem(f"{PurePath(name).stem}-{homework[:2]}").name
            self._sheets[name] = sheet

        # Moodle in English would read 10,5 as 10, whatever a spreadsheet did to the other cells.
        has_commas = "," in possible or sheet.separator == ";"
        point = "," if has_commas and sheet.header[0] != "Identifier" else "."
        out_of, sent = number_in(possible), self._sent.setdefault(homework, [])
        for standing in self._book.of(homework):
            if (n := standing.student.row) is None:
                continue
            row, key = sheet.rows[n], f"{homework}/{standing.student.key}"
            if (total := standing.total) is None:
                # An empty cell would erase the mark that an earlier upload gave.
                if roster.platform == "Canvas" and key in self._platform.sent and not row[column]:
                    self._withheld.add((name, n))
                continue
            mark = round(total * out_of / standing.counted.maximum if out_of else total, 2)
            if reason := self._reason_to_keep(key, mark, row[column].strip()):
                self.notices.append(Notice(HELD_BACK, standing, reason))
                continue
            if number_in(row[column]) != mark:
                if row[column].strip():
                    change = f"From {row[column]} to {mark:g}."
                    self.notices.append(Notice("The upload changes a mark", standing, change))
                row[column] = f"{mark:g}".replace(".", point)
            if "comment" in roster.columns:
                place = roster.columns["comment"]
                row[place] = _with_comment(row[place], standing.counted.entry["comment"])
            sent.append(standing)
        scaled = f", scaled to {out_of:g} points" if out_of else ""
        self.lines[homework] = (
            f'Marks in upload/{name}, under "{sheet.header[column]}"{scaled}: {len(sent)}. '
            f"Feedback: upload/{self._zip_name(homework)}"
        )

    def _canvas_key(self, homework: str, offered: dict[str, str]) -> str | None:
        """A title must name the homework. "Homework 2" may be the instructor's own count."""
        if homework in self._platform.columns:
            return key if (key := self._platform.columns[homework]) in offered else None
        number, words = homework[:2], homework[3:].replace("_", ".")
        topic = re.escape(assignments()[homework].title) if homework in assignments() else words
        names_it = rf"(homework|hw)[\W_]*{number}(?!\d)|{number}[\W_]*({words}|{topic})"
        found = [key for key, title in offered.items() if re.search(names_it, title, re.I)]
        return found[0] if len(found) == 1 else None

    def _reason_to_keep(self, key: str, mark: float, cell: str) -> str:
        """Why the sheet's own mark must stand."""
        if cell.upper() == "EX":
            return "Excused in the sheet."
        sent, cell_then = self._platform.sent.get(key, (None, ""))
        if sent != mark:
            self._platform.sent[key] = mark, cell
        elif cell and cell != cell_then and number_in(cell) != mark:
            return f"The platform's mark has since become {cell}. It stands, in place of {mark:g}."
        return ""


def _canvas_assignments(sheet: Sheet) -> dict[str, str]:
    return {m[2]: m[1] for m in map(CANVAS_ASSIGNMENT.fullmatch, sheet.header) if m}


def _listed(offered: dict[str, str]) -> str:
    return ", ".join(f"{title} ({key})" for key, title in offered.items()) or "none in the sheet"


def _with_comment(cell: str, comment: str) -> str:
    """Moodle's comments are HTML, and one that is there already stays."""
    there = "".join(html.unescape(re.sub(r"<[^>]*>", "", cell)).split())
    new = [line for line in comment.splitlines() if "".join(line.split()) not in there]
    return cell + "".join(f"<p>{html.escape(line, quote=False)}</p>" for line in new)
