"""Read text with commas, semicolons, tabs or pipes between the fields. Every cell stays text."""

import csv
import io
import math
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from beyondchance.errors import InputError
from beyondchance.inputs.columns import Origin
from beyondchance.inputs.files.sheet import (
    HEADER_SEARCH_ROWS,
    Sheet,
    header_merit,
    positions_to_read,
)
from beyondchance.wording import option, plural, quote

_SEPARATORS = ",;\t|"


def read_delimited(
    content: bytes, name: str, wanted: Sequence[str], everything: bool, encoding: str | None
) -> Sheet:
    """Read the table under the header that holds the `wanted` names."""
    text = _decode(content, name, encoding)
    # A cell may hold a whole document, and the csv module's limit is shared by the process.
    limit = csv.field_size_limit(2**31 - 1)
    try:
        return _table(io.StringIO(text, newline=""), name, wanted, everything)
    finally:
        csv.field_size_limit(limit)


def _table(text: io.StringIO, name: str, wanted: Sequence[str], everything: bool) -> Sheet:
    import polars as pl

    header_line, separator, headers = _find_header(list(islice(text, HEADER_SEARCH_ROWS)), wanted)
    text.seek(0)
    records = _records(islice(text, header_line - 1, None), separator, header_line, name)
    _, headers = next(records, (0, headers))
    positions = positions_to_read(headers, wanted, everything)
    width = len(headers)
    needed = max((i + 1 for i, header in enumerate(headers) if header.strip()), default=0)

    lines, cells = [], [list[str]() for _ in positions]
    # With no wanted column here, the names are what is wrong, whatever the rows look like.
    for line, fields in records if positions else ():
        if len(fields) != width:
            # Empty columns at the end are often saved in the header alone.
            if not needed <= len(fields) < width:
                raise _wrong_width(name, line, len(fields), width, separator)
            fields += [""] * (width - len(fields))
        lines.append(line)
        for column, position in zip(cells, positions, strict=True):
            column.append(fields[position])
    if positions and not lines:
        raise InputError(f"{name} has no rows under its header on line {header_line}.")
    series = {i: pl.Series(c, dtype=pl.String) for i, c in zip(positions, cells, strict=True)}
    return Sheet(headers, series, Origin(name, "line", np.array(lines), separator != ","))


def _decode(content: bytes, name: str, encoding: str | None) -> str:
    if encoding is None:
        from charset_normalizer import from_bytes

        # Tables are not prose, and judging them as prose misreads short ones. A sample of one
        # byte leaves validity to decide: a byte-order mark, else UTF-8, else Windows-1252.
        guess = from_bytes(
            content,
            cp_isolation=["utf_8", "utf_16", "cp1252"],
            steps=1,
            chunk_size=1,
            threshold=math.inf,
            preemptive_behaviour=False,
        ).best()
        if guess is None or "\0" in str(guess):
            raise InputError(
                f"{name} is not text in UTF-8, UTF-16 or Windows-1252. If it is a table in another "
                f"encoding, name that, as in {option('encoding', 'utf-16-le')}."
            )
        return str(guess)
    try:
        return content.decode(encoding).removeprefix("\ufeff")
    except (LookupError, UnicodeError) as error:
        raise InputError(
            f"Can't read {name} with {option('encoding', encoding)}: {error}."
        ) from None


def _find_header(lines: Sequence[str], wanted: Sequence[str]) -> tuple[int, str, list[str]]:
    """The first line, and the separator, that best yield the wanted columns."""
    best, found = (-1, -1), (1, ",", list[str]())
    for number, line in enumerate(lines, start=1):
        for separator in _SEPARATORS:
            # A quoted header may run over several lines.
            rest = lines[number - 1 :] if line.count('"') % 2 else [line]
            try:
                cells = next(csv.reader(rest, delimiter=separator, skipinitialspace=True))
            except csv.Error:
                continue
            if (merit := header_merit(cells, wanted)) > best:
                best, found = merit, (number, separator, cells)
    return found


def _records(
    lines: Iterator[str], separator: str, first_line: int, name: str
) -> Iterator[tuple[int, list[str]]]:
    """Each record that is not blank, with the line it starts on."""
    ended = False

    def watched() -> Iterator[str]:
        nonlocal ended
        yield from lines
        ended = True

    reader = csv.reader(watched(), delimiter=separator, skipinitialspace=True)
    line = first_line
    try:
        for fields in reader:
            # The reader looks past the last line only when a quote is still open.
            if ended:
                raise csv.Error
            if "".join(fields).strip(" \t\xa0\x1a"):
                yield line, fields
            line = first_line + reader.line_num
    except csv.Error:
        raise InputError(
            f"A quote that opens on line {line} of {name} is never closed, so the file is "
            "truncated or the quote is a stray one. Correct the line, or export the file again."
        ) from None


def _wrong_width(name: str, line: int, found: int, expected: int, separator: str) -> InputError:
    remedy = (
        f"Remove any extra {quote(separator)}, or put quotes around a value that holds one."
        if found > expected
        else "Complete or remove that line. If it is the last one, the file may be truncated."
    )
    return InputError(
        f"On line {line} of {name} there {'is' if found == 1 else 'are'} {plural(found, 'field')} "
        f"against {expected} in the header. {remedy}"
    )
