"""upload/: the marks that are to change on the platform, in its own sheet, and the feedback."""

import csv
import html
import re
from dataclasses import replace
from pathlib import PurePath

from gbteach.course import short_name
from gbteach.gradebook.book import Gradebook
from gbteach.gradebook.feedback import feedback_on
from gbteach.gradebook.feedback_zip import feedback_file, zipped
from gbteach.gradebook.marking_file import CONFLICTS
from gbteach.gradebook.notices import Notice
from gbteach.gradebook.platform_state import Platform, canvas_column
from gbteach.gradebook.rosters import POINTS_TITLE, ROW_TITLES, Roster, listed, plain_id
from gbteach.gradebook.student_results import StudentResult
from gbteach.sheets import Sheet, number_in
from gbteach.writing import digest_of

STANDS, REFUSES = "The sheet's mark stands", "The platform takes no mark"
NOT_POSTED = (
    "Canvas shows N/A, and takes no mark. If the assignment is anonymous, post it and export "
    "again. Otherwise check who it is assigned to."
)
# Blackboard says this of work that has come in, with any earlier mark in brackets.
AWAITS_A_MARK = re.compile(r"^(?:Needs Grading|In Progress)\(?([\d.]*)\)?$")
TICK_THE_BOX = (
    "Moodle cannot read this worksheet's dates, and would skip a changed mark. So on its upload "
    "form, tick the box that allows updating records that were modified more recently in Moodle."
)


class Upload:
    """Fills in the sheets of the gradebook's rosters, and notes in `platform` what it put there."""

    def __init__(self, book: Gradebook, platform: Platform) -> None:
        self.notices: list[Notice] = []
        self.lines: dict[str, str] = {}  # for each homework, what to do with which file
        self.files: dict[str, bytes] = {}
        self.out_of: dict[str, float | None] = {}  # each homework's maximum on the platform
        self._book, self._platform = book, platform
        self._sheet_names: set[str] = set()
        # The homework that was graded last comes first, and gets the plain file names.
        for homework in sorted(book.homeworks, key=lambda h: (h != platform.homework, h)):
            if homework in book.rosters:
                self.lines[homework] = self._fill(homework, book.rosters[homework])
            elif book.rosters:
                self.lines[homework] = "Nothing to upload: give its worksheet with --roster."

    def _fill(self, homework: str, roster: Roster) -> str:
        """Make one homework's files, and return what to do with them."""
        name = PurePath(roster.sheet.name)
        if roster.is_export and name.name in self._sheet_names:
            name = name.with_stem(f"{name.stem}-{short_name(homework)}")
        self._sheet_names.add(name.name)
        if not (found := self._column(homework, roster)) and not roster.platform:
            titles = "; ".join(filter(POINTS_TITLE.search, roster.sheet.header))
            return (
                f"Nothing to upload yet: which column of the sheet is for the marks of {homework}? "
                "Grade it again with --mark-column and the first words of that column's title."
            ) + (f" These columns take points: {titles}" if titles else "")
        if not found:
            return (
                "Nothing to upload: which of Canvas's assignments is it? Grade it again with "
                f"--column and a number from: {listed(roster.canvas_assignments)}"
            )
        column, possible = found
        self.out_of[homework] = out_of = number_in(possible)
        if {roster.sheet.rows[s.row or 0][column].strip() for s in roster.students} == {"N/A"}:
            return f"Nothing to upload. {NOT_POSTED}"

        entered = [s for s in self._book.of(homework) if self._enter(s, roster, column, possible)]
        changed = [s for s in entered if _key(s) in self._platform.newer_than_sheet]
        steps = []
        if sent := changed if roster.is_export else entered:
            sheet = self._part_to_send(roster, column, sent) if roster.is_export else roster.sheet
            is_blackboard = not roster.platform and "[Total Pts:" in roster.sheet.header[column]
            quoting = csv.QUOTE_ALL if is_blackboard else csv.QUOTE_MINIMAL
            self.files[f"upload/{name}"] = sheet.to_bytes(quoting)
            is_scaled = out_of and out_of != sent[0].source.counted.maximum
            scale = f", scaled to its maximum of {out_of:g}" if is_scaled else ""
            if not out_of and homework in self._platform.columns:
                scale = f", out of {sent[0].source.counted.maximum:g}"
            steps.append(
                f"upload/{name} has the marks of {_students(len(sent))}, in the column "
                f'"{roster.sheet.header[column]}"{scale}.'
            )
        new, earlier = self._feedback(homework, roster, entered, sent)
        is_latest = homework == self._platform.homework
        name = PurePath("feedback.zip" if is_latest else f"feedback-{short_name(homework)}.zip")
        if earlier:
            self.files[f"upload/earlier/{name}"] = zipped(earlier)
        if new:
            self.files[f"upload/{name}"] = zipped(new)
            whom = _students(len(new), "group" if roster.has_groups else "student")
            steps.append(f"upload/{name} has feedback for {whom}.")
        if roster.platform and sent:
            steps += _advice(roster, sent, has_feedback=bool(new))
        if steps and not is_latest:
            steps.insert(0, "Unless you have uploaded these already:")
        return "\n".join(steps) or "There is no new mark to upload."

    def _enter(self, result: StudentResult, roster: Roster, column: int, possible: str) -> bool:
        """Put a student's mark in the sheet. Returns whether the sheet now shows it."""
        sheet, key = roster.sheet, _key(result)
        if result.student.row is None or result.student.is_group:
            return False
        row = sheet.rows[result.student.row]
        before, cell = list(row), AWAITS_A_MARK.sub(r"\1", row[column].strip())
        if result.total is None:
            if cell and key in self._platform.marks_seen:
                detail = f"It has {cell}, and your marking no longer gives a total."
                self.notices.append(Notice(STANDS, result, detail))
            return False
        keys = {(plain_id(s.student.key), s.homework) for s in (result, result.source)}
        if keys & self._book.conflicts:
            self.notices.append(Notice("Held back", result, f"Check {CONFLICTS}, and delete it."))
            return False
        if cell == "N/A" or result.student.is_locked:
            detail = NOT_POSTED if cell == "N/A" else "Moodle has locked it. Unlock it there."
            self.notices.append(Notice(REFUSES, result, detail))
            return False
        mark = result.scaled_to(number_in(possible))
        if not self._may_replace(result, roster, cell, mark):
            return False
        if number_in(cell) != mark:
            # Moodle in English would read 10,5 as 10, whatever a spreadsheet did to other cells.
            has_commas = "," in possible or sheet.separator == ";"
            point = "," if has_commas and not roster.is_english_worksheet else "."
            row[column] = f"{mark:g}".replace(".", point)
        is_changed = row != before
        if (place := roster.columns.get("comment")) is not None:
            theirs, paragraphs = _paragraphs(row[place]), self._comment(result, row[place])
            is_changed |= set(paragraphs) != set(theirs)
            row[place] = "".join(map(_as_html, paragraphs))
        # From now on the row is sent even if it is changed back: the change may have been uploaded.
        if is_changed:
            self._note_change(key)
        return True

    def _note_change(self, key: str) -> None:
        if key not in self._platform.newer_than_sheet:
            self._platform.newer_than_sheet.append(key)

    def _part_to_send(self, roster: Roster, column: int, changed: list[StudentResult]) -> Sheet:
        """Any other row or column could undo what was entered on the platform since."""
        sheet, rows = roster.sheet, {result.student.row for result in changed}
        columns = list(range(len(sheet.header)))
        if roster.platform == "Canvas":
            section = [title.lower() for title in sheet.header].index("section")
            columns = [*range(section + 1), column]  # up to there, they say who the student is
        elif not roster.platform:
            needed = (*ROW_TITLES, roster.id_column, sheet.header[column])
            columns = [n for n in columns if sheet.header[n] in needed]
        elif not any(self._platform.comments_sent.get(_key(result)) for result in changed):
            columns = [n for n in columns if n != roster.columns.get("comment")]
        kept = [r for n, r in enumerate(sheet.rows) if n in (0, *rows) or _is_maximum_row(r)]
        return replace(sheet, rows=[[row[n] for n in columns] for row in kept])

    def _feedback(
        self, homework: str, roster: Roster, entered: list[StudentResult], sent: list[StudentResult]
    ) -> tuple[dict[str, bytes], dict[str, bytes]]:
        """The files that are new, and those that were given with a mark that the sheet shows."""
        new: dict[str, bytes] = {}
        earlier: dict[str, bytes] = {}
        guide, with_new_mark = self._platform.guides.get(homework, []), {s.source for s in sent}
        # Moodle would give a group's feedback to today's members.
        regrouped = {s.student.group for s in self._book.of(homework) if s.has_changed_group}
        for result in dict.fromkeys(result.source for result in entered):
            attempt, file, key = result.counted, None, f"{_key(result)}/feedback"
            if attempt.file and result.student.key not in regrouped:
                feedback = feedback_on(result, attempt, self.out_of[homework], guide)
                file = feedback_file(roster, result, feedback)
            if file:
                if self._platform.feedback_sent.get(key) != (digest := digest_of(file[1])):
                    self._platform.feedback_sent[key] = digest
                    self._note_change(key)
                is_new = result in with_new_mark or key in self._platform.newer_than_sheet
                (new if is_new else earlier)[file[0]] = file[1]
            elif attempt.file or (attempt.entry["comment"] and "comment" not in roster.columns):
                detail = "The platform has no sure way to deliver it. Send it yourself."
                self.notices.append(Notice("Feedback is not in the zip", result, detail))
        return new, earlier

    def _column(self, homework: str, roster: Roster) -> tuple[int, str] | None:
        """Where the marks go, and the sheet's maximum."""
        sheet = roster.sheet
        if roster.platform == "Moodle":
            sheet.separator = ","  # what its import expects
            first = sheet.rows[roster.students[0].row or 0]
            return roster.columns["grade"], first[roster.columns["maximum"]]
        if not roster.platform:
            title = self._platform.columns.get(homework, homework)
            if title == homework and title not in sheet.header and not roster.is_export:
                sheet.rows = [[*row, "" if n else homework] for n, row in enumerate(sheet.rows)]
            maximum = "".join(text for groups in POINTS_TITLE.findall(title) for text in groups)
            return (sheet.header.index(title), maximum) if title in sheet.header else None
        offered = roster.canvas_assignments
        if not (key := canvas_column(offered, self._platform.columns, homework)):
            return None
        column = sheet.header.index(f"{offered[key]} ({key})")
        return column, next((r[column] for r in sheet.rows if _is_maximum_row(r)), "")

    def _may_replace(self, result: StudentResult, roster: Roster, cell: str, mark: float) -> bool:
        """Not a word such as EX, nor what somebody changed on the platform after our first mark."""
        there = number_in(cell)
        known = self._platform.marks_seen.setdefault(_key(result), [there])
        is_theirs = there not in [mark, *known] and bool(cell or roster.is_export)
        if is_theirs or (cell and there is None):
            detail = (
                f"It has {cell or 'been emptied'}, and your marking gives {mark:g}. "
                "To use yours, enter it there and give a fresh sheet."
            )
            self.notices.append(Notice(STANDS, result, detail))
            if cell and None not in known:  # emptying such a cell asks for our mark too
                known.append(None)
            return False
        if cell and there != mark:
            change = f"From {cell} to {mark:g}."
            self.notices.append(Notice("The upload changes a mark", result, change))
        # Once the platform shows this mark, any other there is somebody's decision.
        known[:] = [mark] if there == mark else dict.fromkeys([*known, mark])
        return True

    def _comment(self, result: StudentResult, cell: str) -> list[str]:
        """Moodle's comment, by paragraphs. Ours replaces our earlier one, and follows others'."""
        authors = dict.fromkeys([result.source, result])  # a group's, then the member's own
        comment = "\n".join(author.counted.entry["comment"] for author in authors)
        ours = [" ".join(line.split()) for line in comment.splitlines() if line.strip()]
        sent = self._platform.comments_sent.setdefault(_key(result), [])
        sent += [_as_html(paragraph) for paragraph in ours if _as_html(paragraph) not in sent]
        return [theirs for theirs in _paragraphs(cell) if _as_html(theirs) not in sent] + ours


def _advice(roster: Roster, sent: list[StudentResult], has_feedback: bool) -> list[str]:
    if roster.platform == "Canvas":
        return ["If one of them was changed in Canvas since your export, give a fresh export."]
    advice = ["To change a mark that Moodle has, also one of your own, give a fresh worksheet."]
    if has_feedback:
        advice.insert(0, "Upload the sheet first: after the zip, Moodle would skip its marks.")
    dates = (roster.sheet.rows[s.student.row or 0][roster.columns["modified"]] for s in sent)
    if not roster.is_english_worksheet and any(re.search(r"\d", date) for date in dates):
        advice.append(TICK_THE_BOX)
    return advice


def _is_maximum_row(row: list[str]) -> bool:
    return "Points Possible" in row[0]  # in Canvas's export


def _key(result: StudentResult) -> str:
    return f"{result.homework}/{result.student.key}"


def _students(count: int, noun: str = "student") -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def _paragraphs(exported: str) -> list[str]:
    """Moodle exports a comment as plain text, with three spaces after each paragraph."""
    return [" ".join(part.split()) for part in re.split(r" {3}|\n", exported) if part.strip()]


def _as_html(paragraph: str) -> str:
    """Moodle imports a comment as HTML."""
    return f"<p>{html.escape(paragraph, quote=False)}</p>"
