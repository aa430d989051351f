"""Let Polars split lines that it is sure to read as the csv module would, many times faster.

Polars fills in short rows without a word, and its errors have no line numbers. So anything
irregular is left to the careful reader.
"""

import io
from collections.abc import Sequence
from typing import Any

import numpy as np

SHORTEST = 100_000  # characters; up to this, the checks cost more than they save
_QUOTE, _NEWLINE, _SPACE = b'"\n '
# Polars would drop a byte-order mark, and take the others for the start of zlib data.
_MISTAKEN_STARTS = "\ufeff".encode(), b"x\x01", b"x^", b"x\xda"


def split_if_regular(
    chunk: str, separator: str, width: int, positions: Sequence[int]
) -> dict[int, Any] | None:
    """The columns at `positions`, if every line is one full row that is not blank."""
    if len(chunk) <= SHORTEST or chunk.isspace():
        return None
    if (content := chunk.encode(errors="backslashreplace")).startswith(_MISTAKEN_STARTS):
        return None
    content = content.replace(b"\r\n", b"\n") if "\r" in chunk else content
    content = content if content.endswith(b"\n") else content + b"\n"
    if b"\r" in content or not (count := _full_rows(content, ord(separator), width)):
        return None
    import polars as pl

    options: dict[str, Any] = {"has_header": False, "separator": separator, "infer_schema": False}
    frame = pl.read_csv(io.BytesIO(content), columns=list(positions), **options).fill_null("")
    if frame.height != count:
        return None
    if b" " in content and b'"' not in content:
        frame = frame.select(pl.all().str.strip_chars_start(" "))
    for column in frame:
        if not (column.str.strip_chars(" \t\xa0\x1a") == "").any():
            return dict(zip(positions, frame, strict=True))
    is_blank = pl.all_horizontal(pl.all().str.strip_chars(" \t\xa0\x1a") == "")
    return None if frame.select(is_blank.any()).item() else dict(zip(positions, frame, strict=True))


def _full_rows(content: bytes, separator: int, width: int) -> int:
    """The number of lines if each has `width` fields and only plain quotes, and otherwise 0."""
    text = np.frombuffer(content, np.uint8)
    is_break = (text == separator) | (text == _NEWLINE)
    breaks = np.flatnonzero(is_break)
    if b'"' in content:
        quotes = np.flatnonzero(text == _QUOTE)
        # The text ends on a newline, which also serves as the character before the first.
        if len(quotes) % 2 or not (is_break[quotes[::2] - 1] & is_break[quotes[1::2] + 1]).all():
            return 0
        is_quoted = np.searchsorted(quotes, breaks) % 2 == 1
        if (text[breaks[is_quoted]] == _NEWLINE).any():
            return 0
        breaks = breaks[~is_quoted]
        # Spaces that open a field count only inside quotes, and Polars won't say which had them.
        if text[0] == _SPACE or (text[breaks[:-1] + 1] == _SPACE).any():
            return 0
    ends_line = text[breaks] == _NEWLINE
    count = int(np.count_nonzero(ends_line))
    return count if len(breaks) == count * width and ends_line[width - 1 :: width].all() else 0
