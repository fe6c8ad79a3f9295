"""Whose file it is, and how sure that is."""

from collections import defaultdict
from dataclasses import dataclass

from gbteach.checks import normalise_id
from gbteach.gradebook.marking_file import MarkingRow
from gbteach.gradebook.origins import origin_of
from gbteach.gradebook.rosters import Roster, Student, words_in
from gbteach.grading.results import Submission
from gbteach.sheets import one_line


@dataclass(frozen=True)
class Owner:
    student: Student
    by_typed_id: bool = False  # nothing else says that the file is this student's
    doubt: str = ""  # what speaks against the typed ID


class Owners:
    """Finds the owners of one homework's files."""

    def __init__(self, files: list[Submission], roster: Roster | None) -> None:
        self._roster = roster
        self._accounts = defaultdict(set)  # those from which each typed ID came
        self._typed_with = defaultdict(set)  # the IDs typed in the files whose names have each word
        for file in files:
            self._accounts[normalise_id(file.student_id)].add(origin_of(file.file).number)
            for word in words_in(file.file):
                self._typed_with[word].add(file.student_id)

    def of(self, file: Submission, entry: MarkingRow) -> Owner:
        """The column give_to decides first, then the file's name, and last the typed ID."""
        roster, origin = self._roster, origin_of(file.file)
        typed = one_line(normalise_id(file.student_id))
        account = one_line(f"{origin.name}_{origin.number}" if origin.platform else "")
        if given_to := entry["give_to"]:
            named = roster and roster.described_by(given_to)
            return Owner(named or Student(normalise_id(given_to)))
        if not roster:
            is_shared = len(self._accounts[normalise_id(file.student_id)] - {""}) > 1
            if typed and not (is_shared and account):
                return Owner(Student(typed), by_typed_id=True)
            return Owner(Student(account or one_line(file.file)))
        if student := roster.named_by(origin):
            return Owner(student)
        # A sender who is not on the roster is never matched by a typed ID.
        if origin.platform == roster.platform != "" and origin.name != "anon":
            before = "" if roster.described_by(entry["student"]) else entry["student"]  # has left
            key = origin.number if origin.platform == "Canvas" else before or f"unknown: {account}"
            return Owner(Student(key, entry["name"] or origin.name))
        if student := roster.with_id(typed):
            return Owner(student, by_typed_id=True, doubt=self._doubt(file, student, roster))
        return Owner(Student(f"unknown: {typed or account or one_line(file.file)}"))

    def _doubt(self, file: Submission, student: Student, roster: Roster) -> str:
        origin = origin_of(file.file)
        if origin.name == "anon":
            return ""
        if roster.platform:
            return f"{roster.platform} does not say whose file this is."
        is_user_name = origin.platform == "Blackboard"
        is_listed = "Username" in roster.sheet.header if is_user_name else student.name
        if origin.platform and is_listed:
            name = one_line(origin.number if is_user_name else origin.name)
            return f"The file's name says {name}, which fits no student on your list, or several."
        # A word that many students' files have in their names, such as "final", names nobody.
        words = [word for word in words_in(file.file) if len(self._typed_with[word]) <= 2]
        mentioned = [other for word in words for other in roster.called(word)]
        if mentioned and student not in mentioned:
            return f"The file's name suggests {mentioned[0].name or mentioned[0].key}."
        return ""
