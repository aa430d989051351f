"""Split delimited text with Arrow's CSV parser. Every cell stays text."""

from collections.abc import Sequence
from typing import Any

import polars as pl
import pyarrow as pa
from pyarrow.csv import ConvertOptions, ParseOptions, ReadOptions, read_csv


def unpadded(text: str, separator: str) -> str:
    """Without the spaces that open a field, after which Arrow would not honour a quote."""
    # A line of spaces stays where a CR and an LF would otherwise meet, and count as one break.
    opening = f"(^\ufeff?|\r +\n|[{separator}\r\n])"
    if " " not in text or not (whole := pl.Series([text])).str.contains(f"{opening} ").item():
        return text
    # Quoted text is matched too, so that the spaces inside it are passed over.
    return str(whole.str.replace_all(f'{opening} *((?:"[^"]*"?)*)', "$1$2").item())


def split_columns(
    text: str, separator: str, width: int, positions: Sequence[int], on_misfit: Any = None
) -> pl.DataFrame:
    """The columns at `positions`. A record of another width raises ValueError, unless handled."""
    # Arrow's threads can abort the process as it ends, if they hold memory that Python owns.
    content = pa.BufferOutputStream()
    size = content.write(text.encode()) + 1  # one block, since no record may be longer than that
    names, types = list(map(str, range(width))), {str(at): pa.string() for at in positions}
    table = read_csv(
        content.getvalue(),
        ReadOptions(column_names=names, block_size=size, use_threads=False),
        ParseOptions(delimiter=separator, ignore_empty_lines=False, invalid_row_handler=on_misfit),
        ConvertOptions(include_columns=list(types), column_types=types, check_utf8=False),
    )
    return pl.DataFrame(table)


def split_records(text: str, separator: str) -> list[tuple[str, int]]:
    """The text and the width of each record. Arrow reports those wider than one field."""
    wider: dict[int, tuple[str, int]] = {}

    def note(row: Any) -> str:
        wider[row.number - 1] = row.text, row.actual_columns
        return "skip"

    cells = split_columns(text, separator, 1, [0], note).to_series().to_list()
    narrow = (('"' + cell.replace('"', '""') + '"', 1) for cell in cells)
    return [wider.get(at) or next(narrow) for at in range(len(cells) + len(wider))]
