"""Read a worksheet. Every cell becomes text, because type inference corrupts labels."""

from collections.abc import Sequence
from typing import Any

import fastexcel
import numpy as np
import polars as pl

from beyondchance._utils import InputError, listing, option, quote, suggestion
from beyondchance.data.spelling import folded
from beyondchance.io.columns.column import Origin
from beyondchance.io.columns.headers import header_merit, positions_to_read
from beyondchance.io.files.raw_table import HEADER_SEARCH_ROWS, RawTable


def read_excel(
    content: bytes, name: str, wanted: Sequence[str], everything: bool, sheet: str | None
) -> RawTable:
    """Read the named worksheet, or the only one that has the `wanted` columns."""
    try:
        book = fastexcel.read_excel(content)
        titles = [t for t in book.sheet_names if sheet is None or folded(t) == folded(sheet)]
        grids = {title: _cells(book, title) for title in titles}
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
    found = {title: _find_header(grid, wanted) for title, grid in grids.items() if grid.height}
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
    return _table(grids[title], found[title][1], place, wanted, everything)


def _cells(book: Any, title: str) -> Any:
    text, numbers = (
        book.load_sheet(title, header_row=None, skip_rows=0, dtypes=dtype).to_polars()
        for dtype in ("string", "float")
    )
    # The text form of a number is rounded to nine decimals, which would tie small scores.
    return pl.DataFrame(
        shown.zip_with(
            (shown.cast(pl.Float64, strict=False) == exact).fill_null(True), exact.cast(pl.String)
        ).fill_null("")
        for shown, exact in zip(text, numbers, strict=True)
    )


def _find_header(grid: Any, wanted: Sequence[str]) -> tuple[int, int]:
    """How many wanted names the best row has, and its position."""
    merits = [header_merit(row, wanted) for row in grid.head(HEADER_SEARCH_ROWS).rows()]
    return max(merits)[0], merits.index(max(merits))


def _table(grid: Any, header: int, name: str, wanted: Sequence[str], everything: bool) -> RawTable:
    filled = grid.select(pl.any_horizontal(pl.all().str.strip_chars() != "")).to_series()
    rows = np.flatnonzero(filled.to_numpy() & (np.arange(grid.height) > header))
    if not len(rows):
        raise InputError(f"{name} has no rows under its header in row {header + 1}.")
    headers = grid.row(header)
    series = {
        i: grid.to_series(i).gather(rows) for i in positions_to_read(headers, wanted, everything)
    }
    return RawTable(headers, series, Origin(name, "row", rows + 1, decimal_comma=True))
