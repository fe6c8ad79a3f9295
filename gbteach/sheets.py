"""CSV files, as platforms export them and spreadsheets save them."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gbteach.course import CourseError
from gbteach.grading import limits

FORMULA = r"\s*[=+@-]"


@dataclass
class Sheet:
    name: str
    rows: list[list[str]]  # the header first; all of one length
    separator: str = ","
    has_bom: bool = True  # without the byte-order mark, Excel garbles every non-ASCII name

    @property
    def header(self) -> list[str]:
        return [title.strip() for title in self.rows[0]]

    def error(self, cause: str, row: int | None = None) -> CourseError:
        return CourseError(f"{self.name}{'' if row is None else f', row {row + 1}'}: {cause}")

    def find_column(self, wanted: str, option: str) -> str:
        """The one title that is `wanted`, or else begins with it. Case does not matter."""
        start = wanted.strip()
        starting = [title for title in self.header if title.lower().startswith(start.lower())]
        exact = [title for title in starting if len(title) == len(start)]
        whole_words = [title for title in starting if not title[len(start) :][:1].isalnum()]
        if len(found := exact or whole_words) != 1:
            known = "; ".join(found or self.header)[:1000]
            raise self.error(f"{option} must name one column, and {wanted!r} does not. Of: {known}")
        return found[0]

    def to_bytes(self, quoting: Any = csv.QUOTE_MINIMAL) -> bytes:
        text = io.StringIO()
        csv.writer(text, delimiter=self.separator, quoting=quoting).writerows(self.rows)
        return text.getvalue().encode("utf-8-sig" if self.has_bom else "utf-8")


def read_sheet(path: Path) -> Sheet:
    sheet = Sheet(path.name, [])
    if path.stat().st_size > limits.SHEET_BYTES:
        raise sheet.error(f"a sheet may have {limits.SHEET_BYTES // limits.MB} MB at most.")
    content = path.read_bytes()
    try:
        text = content.decode("utf-8-sig")
        sheet.has_bom = content.startswith(codecs.BOM_UTF8)
        sheet.separator = max(",;\t", key=text.partition("\n")[0].count)
        lines = io.StringIO(text, newline="")
        sheet.rows.extend(csv.reader(lines, delimiter=sheet.separator, strict=True))
    except UnicodeError:
        raise sheet.error('this is not UTF-8 text. Save it as "CSV UTF-8".') from None
    except csv.Error as error:
        raise sheet.error(f"{error}. Look for a stray quotation mark.", len(sheet.rows)) from None
    if not sheet.rows or sum(map(bool, sheet.header)) < 2:
        raise sheet.error("the first row must hold the names of the columns.")
    width = len(sheet.header)
    for number, row in enumerate(sheet.rows):
        if any(row[width:]):
            raise sheet.error("there are more cells than the first row has names.", number)
        row[:] = (row + [""] * width)[:width]
    return sheet


def to_csv(rows: Iterable[Sequence[object]], separator: str = ",") -> bytes:
    """A table of our own, in which no text is a formula."""
    escaped: list[Any] = [
        [escape_formula(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
    ]
    # Quoting all text keeps it in one cell where the spreadsheet also splits at `;` or tabs.
    return Sheet("", escaped, separator).to_bytes(csv.QUOTE_NONNUMERIC)


def escape_formula(cell: str) -> str:
    return "'" + cell if re.match(f"'*{FORMULA}", cell) else cell


def unescape_formula(cell: str) -> str:
    """Undo `escape_formula`."""
    return re.sub(f"^'(?='*{FORMULA})", "", cell)


def one_line(text: str) -> str:
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def number_in(cell: str) -> float | None:
    """A number from 0 up, with a decimal point or comma. None for anything else."""
    if not re.fullmatch(r"[0-9]+([.,][0-9]*)?|[.,][0-9]+", cell := cell.strip()):
        return None
    value = float(cell.replace(",", "."))
    return int(value) if value.is_integer() else value
