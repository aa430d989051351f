"""Read a worksheet. Every cell becomes text, because type inference corrupts labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import fastexcel
import numpy as np
import polars as pl

from beyondchance._utils import InputError, join, listing, option, quote, suggestion
from beyondchance.data.spelling import folded
from beyondchance.io.columns.column import Origin
from beyondchance.io.columns.headers import header_merit, positions_to_read
from beyondchance.io.files.extra_headers import COLUMNS_TO_JUDGE, refuse_extra_headers
from beyondchance.io.files.raw_table import HEADER_SEARCH_ROWS, RawTable
from beyondchance.io.files.sheet_outline import SheetOutline

MOST_SPARSE_CELLS = 20_000_000  # the reader sets memory aside for every cell, empty or not
_BYTES_PER_CELL = 100


@dataclass(frozen=True)
class _Sheet:
    grid: pl.DataFrame
    error_rows: list[int]  # their errors, such as #N/A, are blanks in the grid
    uncomputed_rows: list[int]


def read_excel(
    content: bytes, name: str, wanted: Sequence[str], everything: bool, sheet: str | None
) -> RawTable:
    """Read the named worksheet, or the only one that has the `wanted` columns."""
    try:
        book = fastexcel.read_excel(content)
        titles = [t for t in book.sheet_names if sheet is None or folded(t) == folded(sheet)]
        sheets = {title: _load(book, content, title, name) for title in titles}
    except fastexcel.FastExcelError as error:
        cause = str(error).partition("\n")[0]
        raise InputError(
            f"{name} can't be read as a workbook ({cause}). It may be truncated, protected or "
            "another kind of archive. Save it again as .xlsx or CSV."
        ) from None
    if not titles:
        raise InputError(
            f"{name} has no sheet {quote(sheet)}.{suggestion(sheet, book.sheet_names)} "
            f"Its sheets are {listing(book.sheet_names, 20)}."
        )
    found = {title: _find_header(x.grid, wanted) for title, x in sheets.items() if x.grid.height}
    if not found:
        raise InputError(f"{name} is empty: it has no header and no rows.")
    most = max(names for names, _ in found.values())
    fitting = [title for title, (names, _) in found.items() if names == most]
    if len(fitting) > 1 and most == len(set(map(folded, wanted))):
        raise InputError(
            f"The sheets {listing(fitting)} of {name} could each be meant. "
            f"Choose one, as in {option('sheet', fitting[0])}."
        )
    title = fitting[0]
    place = f"{name} (sheet {quote(title)})" if len(book.sheet_names) > 1 else name
    return _table(sheets[title], found[title][1], place, wanted, everything)


def _load(book: Any, content: bytes, title: str, name: str) -> _Sheet:
    outline = SheetOutline.of(content, title)
    (height, lowest), (width, rightmost) = outline.lowest, outline.rightmost
    if height * width > 20 * outline.cells and not _fits_in_memory(height * width):
        other = f", or choose another with {option('sheet')}" * (len(book.sheet_names) > 1)
        raise InputError(
            f"The sheet {quote(title)} of {name} has only {outline.cells:,} filled cells, but they "
            f"reach as far as {join(dict.fromkeys([rightmost, lowest]))}, which is too large an "
            f"area to read. Delete the stray cells from that sheet{other}."
        )
    as_text, as_numbers = (
        partial(book.load_sheet, title, header_row=None, skip_rows=0, dtypes=dtype)
        for dtype in ("string", "float")
    )
    text, errors = as_text().to_arrow_with_errors()
    # The text form of a number is rounded to nine decimals, which would tie small scores.
    grid = pl.DataFrame(
        shown.zip_with(
            (shown.cast(pl.Float64, strict=False) == exact).fill_null(True), exact.cast(pl.String)
        ).fill_null("")
        for shown, exact in zip(pl.DataFrame(text), as_numbers().to_polars(), strict=True)
    )
    error_rows = [error.position[0] for error in errors.errors] if errors else []
    return _Sheet(grid, error_rows, outline.uncomputed_rows)


def _fits_in_memory(cells: int) -> bool:
    """The reader aborts the process where it is denied memory, so that is asked for here first."""
    try:
        return cells <= MOST_SPARSE_CELLS and np.empty((cells, _BYTES_PER_CELL), "u1") is not None
    except MemoryError:
        return False


def _find_header(grid: Any, wanted: Sequence[str]) -> tuple[int, int]:
    """How many wanted names the best row has, and its position."""
    merits = [header_merit(row, wanted) for row in grid.head(HEADER_SEARCH_ROWS).rows()]
    return max(merits)[0], merits.index(max(merits))


def _table(
    sheet: _Sheet, header: int, name: str, wanted: Sequence[str], everything: bool
) -> RawTable:
    grid, headers = sheet.grid, sheet.grid.row(header)
    filled = grid.select(pl.any_horizontal(pl.all().str.strip_chars() != "")).to_series()
    # A row of errors, or of formulas with no result, is a row whose values are missing.
    valueless = np.array(sheet.error_rows + sheet.uncomputed_rows, dtype=int)
    rows = np.union1d(np.flatnonzero(filled.to_numpy()), valueless)
    if not len(rows := rows[rows > header]):
        raise InputError(f"{name} has no rows under its header in row {header + 1}.")

    def table(positions: Sequence[int], rows: Any) -> RawTable:
        beyond = max(rows[-1] + 1 - grid.height, 0)
        series = {i: grid.to_series(i).extend_constant("", beyond).gather(rows) for i in positions}
        return RawTable(headers, series, Origin(name, "row", rows + 1, decimal_comma=True))

    if used := positions_to_read(headers, wanted, everything=False):
        judged = sorted({*used[:COLUMNS_TO_JUDGE], *range(min(len(headers), COLUMNS_TO_JUDGE))})
        refuse_extra_headers(table(judged, rows[:HEADER_SEARCH_ROWS]), used)
    whole = table(positions_to_read(headers, wanted, everything), rows)
    if sheet.uncomputed_rows and any((whole.series[at] == "").all() for at in used):
        raise InputError(
            f"{name} has formulas with no saved result, the first in row "
            f"{min(sheet.uncomputed_rows) + 1}. Open it in a spreadsheet program and save it, "
            "which computes them."
        )
    return whole
