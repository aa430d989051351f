"""A small file as rows of text, for a table that may have a short header or none."""

import csv
import io
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np

from beyondchance._utils import InputError, pl, plural
from beyondchance.data.spelling import tidy
from beyondchance.io.columns.column import Origin
from beyondchance.io.files.formats import _TEXT, File, _encoding, _plain_errors, _unpacked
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
    if (text := _delimited_text(file)) is None:
        return _of_table(next(RawTable.joined(list(file.batches([], True))).split(MOST_ROWS)))
    try:
        separator = _separator(text)
        reader = _reader(text, separator)
        lines = [(reader.line_num, list(map(str.strip, row))) for row in reader]
    except csv.Error as error:
        raise InputError(f"{file.name} is not a table of text ({error}).") from None
    is_cut = reader.line_num >= MOST_ROWS
    lines = [(number, row) for number, row in lines if any(row)]
    fields = [len(row) for _, row in lines]
    width = max(fields, default=0)
    if width * len(lines) > 1000 * len(text):
        raise InputError(f"{file.name} is not a table: its lines differ widely in length.")
    origin = Origin(file.name, "line", np.array([n for n, _ in lines]), separator != ",")
    rows = [row + [""] * (width - len(row)) for _, row in lines]
    return CellGrid(file.name, rows, origin, fields, is_cut=is_cut)


def _delimited_text(file: File) -> str | None:
    """None for any other format, and for text whose fault the usual reader will name."""
    if file.kind != _TEXT:
        return None
    with _plain_errors(file.name), _unpacked(file.source) as stream:
        encoding = file.encoding or _encoding(stream, file.name)
        stream.seek(0)
        try:
            with io.TextIOWrapper(stream, encoding, newline="") as decoded:
                text = "".join(islice(decoded, MOST_ROWS)).removeprefix("\ufeff")
        except (LookupError, UnicodeError):
            return None
    return None if text.lstrip().startswith(("{", "<?", "<!")) else text


def _reader(text: str, separator: str) -> Any:
    return csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)


def _separator(text: str) -> str:
    """The one that splits the most lines. A comma loses a tie, as it may be a decimal mark."""

    def merit(separator: str) -> tuple[int, int]:
        widths = [len(row) for row in islice(_reader(text, separator), HEADER_SEARCH_ROWS)]
        return sum(width > 1 for width in widths), max(widths, default=0)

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
