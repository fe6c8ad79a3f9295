"""Notice when a marking guide has changed so that earlier marks no longer mean the same."""

from difflib import get_close_matches
from pathlib import Path

from gbteach.course import assignments
from gbteach.gradebook.platform_state import Platform
from gbteach.grading.cells import blank_homework, read_guides
from gbteach.grading.written import question_title
from gbteach.releases import read_record, same_questions


def follow_guide(platform: Platform, homework: str, solutions: Path | None) -> None:
    """Remember today's guide. Unless it is only reworded, it gets a new version number."""
    questions, guides = blank_homework(homework).written_questions, read_guides(homework, solutions)
    lines = [line for guide in guides for line in guide.points]
    released = read_record(assignments()[homework].folder).get("depends_on", {})
    now = {
        "questions": released.get("written"),
        "points": [answer.points for _, answer in questions],
        "lines": lines,
    }
    before = platform.guide_records.setdefault(
        homework, now | {"lines": platform.guides.get(homework, [])}
    )
    is_same = before["points"] == now["points"]
    if before["questions"] and now["questions"]:
        is_same &= same_questions(before["questions"], now["questions"])
    if is_same and before["lines"]:
        if not (lines and (solutions or homework in platform.assignments)):
            return  # the guide that the screen last showed still stands
        is_same = _same_lines(before["lines"], lines)
    version = platform.guide_versions.get(homework, 1)
    platform.guide_versions[homework] = version if is_same else version + 1
    platform.guide_records[homework] = now
    platform.guides[homework] = [
        (worth, f"{question_title(question)} — {text}" if len(questions) > 1 else text)
        for (question, _), guide in zip(questions, guides, strict=False)
        for worth, text in guide.points
    ]


def _same_lines(old: list[tuple[float, str]], new: list[tuple[float, str]]) -> bool:
    """A line that differs is reworded, unless it is closest to a line from another place."""
    if [worth for worth, _ in old] != [worth for worth, _ in new]:
        return False
    changed = {was: text for (_, was), (_, text) in zip(old, new, strict=True) if was != text}
    return all(
        get_close_matches(text, changed, n=1) in ([], [was]) for was, text in changed.items()
    )
