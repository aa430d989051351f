"""A small file as rows of text, for a table that may have a short header or none."""

import io
import re
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from beyondchance._utils import InputError, pl, plural
from beyondchance.data.spelling import tidy
from beyondchance.io.columns.column import Origin
from beyondchance.io.files.formats import File
from beyondchance.io.files.raw_table import HEADER_SEARCH_ROWS, RawTable

MOST_ROWS = 50_000  # a square table of so many could not be held in memory


@dataclass(frozen=True)
class CellGrid:
    """Rows of one length, without the blank ones."""

    name: str
    rows: list[list[str]]
    origin: Origin
    fields: list[int]  # how many each row had in the file
    is_whole: bool = True  # False if rows above the first may have been passed over
    is_cut: bool = False  # there may be more rows below

    def below(self, count: int) -> "CellGrid":
        """Without the first rows."""
        assert self.origin.numbers is not None
        origin = replace(self.origin, numbers=self.origin.numbers[count:])
        return replace(self, rows=self.rows[count:], origin=origin, fields=self.fields[count:])

    def trimmed(self) -> "CellGrid":
        """Without blank columns."""
        used = [at for at, cells in enumerate(zip(*self.rows, strict=True)) if any(cells)]
        if not self.rows or len(used) == len(self.rows[0]):
            return self
        fields = np.searchsorted(used, self.fields).tolist()
        return replace(self, rows=[[row[at] for at in used] for row in self.rows], fields=fields)

    def check_complete(self) -> None:
        """Refuse a line that stops early, whose lost cells would pass for blank ones."""
        for row, found in enumerate(self.fields):
            if found < len(self.rows[row]):
                raise InputError(
                    f"The row {self.origin.place(row)} has {plural(found, 'field')} against "
                    f"{len(self.rows[row])} in others. Complete or remove that line. If it is the "
                    "last one, the file may be truncated."
                )


def read_grid(file: File) -> CellGrid:
    """The cells of a file, up to `MOST_ROWS` rows."""
    from beyondchance.io.files.csv_parser import parse_columns  # Arrow is slow to load

    text = file.first_text(MOST_ROWS)
    if text is None or re.match(r"\ufeff?\s*(\{|<\?|<!)", text):
        return _of_table(next(RawTable.joined(list(file.batches([], True))).split(MOST_ROWS)))
    records = _records(text, separator := _separator(text))
    width = max(count for _, count in records)
    if width * len(records) > 1000 * (len(text) + 1):
        raise InputError(f"{file.name} is not a table: its lines differ widely in length.")
    padded = "".join(record + separator * (width - count) + "\n" for record, count in records)
    try:
        cells = parse_columns(padded, separator, width, range(width))
    except ValueError:
        raise InputError(f"{file.name} has a quote that is never closed. Correct it.") from None
    cells = cells.select(pl.all().str.strip_chars())
    ends = np.cumsum([len(re.findall(r"\r\n?|\n", record)) + 1 for record, _ in records]) - 1
    kept = [(at, list(row)) for at, row in enumerate(cells.iter_rows()) if any(row)]
    origin = Origin(file.name, "line", ends[[at for at, _ in kept]], separator != ",")
    rows, fields = [row for _, row in kept], [records[at][1] for at, _ in kept]
    return CellGrid(file.name, rows, origin, fields, is_cut=bool(ends[-1] > MOST_ROWS))


def _records(text: str, separator: str) -> list[tuple[str, int]]:
    """The text and the width of each, between two blank ones."""
    from beyondchance.io.files.csv_parser import parse_records, squeezed, unpadded

    text = squeezed(text) if separator == " " else unpadded(text, separator)
    return parse_records("\n" + text.removeprefix("\ufeff") + "\n\n", separator)


def _separator(text: str) -> str:
    """The one that splits the most lines. A comma loses a tie, as it may be a decimal mark."""
    top = "".join(islice(io.StringIO(text, newline=""), HEADER_SEARCH_ROWS))

    def merit(separator: str) -> tuple[int, int]:
        widths = [width for _, width in _records(top, separator)]
        return sum(width > 1 for width in widths), max(widths)

    best = max("\t;|,", key=merit)
    return best if merit(best)[0] > 1 else " "


def _of_table(table: RawTable) -> CellGrid:
    columns = [
        [tidy(header), *table.series[at].cast(pl.String).fill_null("").str.strip_chars()]
        for at, header in enumerate(table.headers)
    ]
    if columns and columns[-1][0] == "__index_level_0__":
        columns.insert(0, columns.pop())  # pandas saves its index last in Parquet
    numbers = table.row_numbers()
    numbers = np.insert(numbers, 0, numbers[0] - 1 if len(numbers) else 0)
    rows = list(map(list, zip(*columns, strict=True)))
    origin = replace(table.origin, numbers=numbers)
    fields, is_whole = [len(columns)] * len(rows), numbers[0] <= 1
    return CellGrid(table.file, rows, origin, fields, is_whole, len(rows) > MOST_ROWS)
