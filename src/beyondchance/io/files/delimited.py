"""Read text with commas, semicolons, tabs or pipes between the fields. Every cell stays text."""

import csv
import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import TextIO

import numpy as np

from beyondchance._utils.errors import InputError
from beyondchance._utils.messages import plural, quote
from beyondchance.io.columns.column import Origin
from beyondchance.io.files.raw_table import (
    HEADER_SEARCH_ROWS,
    RawTable,
    header_merit,
    positions_to_read,
)
from beyondchance.io.files.regular import split_if_regular

CHARACTERS_PER_BATCH = 8_000_000
LONGEST_LINE = 50_000_000
MOST_COLUMNS = 1_000_000
_SEPARATORS = ",;\t|"


def read_delimited(
    text: TextIO, name: str, wanted: Sequence[str], everything: bool
) -> Iterator[RawTable]:
    """The table under the header that holds the `wanted` names, a batch of rows at a time."""
    lines = _lines(text, name)
    # A cell may hold a whole document. The process shares this limit, so it is only ever raised.
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))
    top = list(_up_to(islice(lines, HEADER_SEARCH_ROWS), LONGEST_LINE))
    header_line, separator, headers = _find_header(top, wanted, name)
    rest = iter(top[header_line - 1 :])
    _, line, headers = next(
        _records(chain(rest, lines), separator, header_line, name), (0, 0, headers)
    )
    below = list(rest)
    if _has_row_names(top[header_line - 1 : header_line] + below[:2], separator, len(headers)):
        headers = ["", *headers]
    table = _Table(name, separator, headers, positions_to_read(headers, wanted, everything))
    if not table.positions:
        # The names are what is wrong, whatever the rows look like.
        yield RawTable(headers, {}, table.origin)
        return
    has_rows, chunk = False, "".join(below)
    while chunk := chunk + text.read(CHARACTERS_PER_BATCH) + next(lines, ""):
        sheet, line = table.read(chunk, lines, line)
        chunk = ""
        if len(sheet.series[table.positions[0]]):
            has_rows = True
            yield sheet
    if not has_rows:
        raise InputError(f"{name} has no rows under its header on line {header_line}.")


@dataclass(frozen=True)
class _Table:
    name: str
    separator: str
    headers: list[str]
    positions: list[int]

    @property
    def origin(self) -> Origin:
        return Origin(self.name, "line", decimal_comma=self.separator != ",")

    def read(self, chunk: str, more: Iterator[str], line: int) -> tuple[RawTable, int]:
        """The rows of lines that start at `line`, and the next line. Quotes may run on."""
        import polars as pl

        width, origin = len(self.headers), replace(self.origin, first=line)
        if series := split_if_regular(chunk, self.separator, width, self.positions):
            count = len(series[self.positions[0]])
            return RawTable(self.headers, series, origin), line + count
        needed = max((i + 1 for i, header in enumerate(self.headers) if header.strip()), default=0)
        own = io.StringIO(chunk, newline="").readlines()
        end, starts, cells = line + len(own), [], [list[str]() for _ in self.positions]
        records = _records(chain(own, more), self.separator, line, self.name)
        while line < end:
            start, line, fields = next(records)
            if not "".join(fields).strip(" \t\xa0\x1a"):
                continue
            if len(fields) != width:
                # Empty columns at the end are often saved in the header alone.
                if not needed <= len(fields) < width:
                    raise _wrong_width(self.name, start, len(fields), width, self.separator)
                fields += [""] * (width - len(fields))
            starts.append(start)
            for column, position in zip(cells, self.positions, strict=True):
                column.append(fields[position])
        found = {
            at: pl.Series(x, dtype=pl.String) for at, x in zip(self.positions, cells, strict=True)
        }
        return RawTable(self.headers, found, replace(origin, numbers=np.array(starts))), line


def _lines(text: TextIO, name: str) -> Iterator[str]:
    while line := text.readline(LONGEST_LINE):
        if len(line) == LONGEST_LINE:
            raise InputError(
                f"{name} has a line of more than {LONGEST_LINE:,} characters, so it is not a table "
                "of text. Check that this is the right file."
            )
        yield line


def _up_to(lines: Iterator[str], characters: int) -> Iterator[str]:
    for line in lines:
        yield line
        if (characters := characters - len(line)) < 0:
            return


def _find_header(
    lines: Sequence[str], wanted: Sequence[str], name: str
) -> tuple[int, str, list[str]]:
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
            if len(cells) > MOST_COLUMNS:
                raise InputError(
                    f"On line {number} of {name} there are {len(cells):,} fields, and the limit is "
                    f"{MOST_COLUMNS:,}. Check that each row has a line of its own."
                )
            if (merit := header_merit(cells, wanted)) > best:
                best, found = merit, (number, separator, cells)
        if best[0] == len(set(wanted)) > 1:
            break
    return found


def _has_row_names(lines: Sequence[str], separator: str, width: int) -> bool:
    """R's write.table starts each row with its quoted name, and gives that column no header."""
    if len(lines) < 2 or not all(
        line.startswith('"') and line.count('"') % 2 == 0 for line in lines
    ):
        return False
    rows = list(csv.reader(lines[1:], delimiter=separator))
    is_named = len({row[0] for row in rows}) == len(rows)
    return is_named and all(len(row) == width + 1 and row[-1] for row in rows)


def _records(
    lines: Iterator[str], separator: str, first_line: int, name: str
) -> Iterator[tuple[int, int, list[str]]]:
    """Each record, after the line that it starts on and the one that the next will."""
    ended = False

    def watched() -> Iterator[str]:
        nonlocal ended
        # Not `yield from`, which would close the lines when a batch is done with them.
        for line in lines:  # noqa: UP028
            yield line
        ended = True

    reader = csv.reader(watched(), delimiter=separator, skipinitialspace=True)
    line = first_line
    try:
        for fields in reader:
            # The reader looks past the last line only when a quote is still open.
            if ended:
                raise csv.Error
            yield line, first_line + reader.line_num, fields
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
