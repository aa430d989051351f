"""Find a table in text that has only spaces between its fields."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from beyondchance.io.columns.headers import header_merit
from beyondchance.io.files.csv_parser import parse_cells, parse_records, squeezed

_NUMBERS_OR_QUOTES = re.compile(r'.*" +["\d].*|.*(?:(?:^| +)[-+.\d][-+.\deE]*){2}')
_COUNTER = re.compile(r"(.*[_.])?(id|idx|index|no|n|row|#)", re.IGNORECASE)


@dataclass(frozen=True)
class SpacedHeader:
    line: int
    names: list[str]
    is_aligned: bool  # a run of spaces is one separator, so no cell can be empty


def find_spaced_header(
    lines: Sequence[str], wanted: Sequence[str], found: int
) -> SpacedHeader | None:
    """The header with most `wanted` names, if that is more than other separators have `found`."""
    best = None
    for number, line in enumerate(lines, start=1):
        if " " not in line.strip() or line.count('"') % 2:
            continue
        if header_merit(re.split(r'"| +', line) + line.split('"'), wanted)[0] <= found:
            continue  # it can't win, and parsing is slow
        header = _header(lines, number)
        if header and (count := header_merit(header.names, wanted)[0]) > found:
            best, found = header, count
    return best


def unnamed_spaced_header(lines: Sequence[str]) -> SpacedHeader | None:
    """With no names to go by, only numbers or quotes tell columns from labels of several words."""
    filled = [number for number, line in enumerate(lines, start=1) if line.strip()]
    rows = [lines[number - 1].strip()[-200:] for number in filled[1:]]
    is_table = rows and all(map(_NUMBERS_OR_QUOTES.fullmatch, rows))
    return _header(lines, filled[0]) if is_table else None


def _header(lines: Sequence[str], number: int) -> SpacedHeader | None:
    """The header on a line, if the first row under it fits."""
    # NumPy writes its header as a comment.
    line = lines[number - 1].lstrip("\ufeff").rstrip("\r\n")
    below = "".join(lines[number:])
    records = [record for record, _ in _records(squeezed(below))]
    rows = [parse_cells(record, " ") for record in records[:20]]
    if line.startswith("# ") and rows and len(rows[0]) < len(parse_cells(squeezed(line), " ")):
        line = line[2:]
    widths = {width for _, width in _records(below)}
    is_aligned = "  " in re.sub(r'"[^"]*"', "x", line) or len(widths) > 1
    names = parse_cells(line, " ")
    if not is_aligned and widths <= {len(names)}:
        return SpacedHeader(number, names, is_aligned=False)
    if not is_aligned and widths == {len(names) + 1} and not below.startswith(" "):
        cells = [parse_cells(record, " ") for record, _ in _records(below)[:20]]
        if _has_row_names(line, below, names, cells) and any(row[-1] for row in cells):
            return SpacedHeader(number, ["", *names], is_aligned=False)
    names = parse_cells(squeezed(line), " ")
    if rows and len(rows[0]) == len(names) + 1 and _has_row_names(line, below, names, rows):
        names = ["", *names]
    # A row that does not fit is refused later, with its line. A title fits none.
    fits = not rows or any(abs(len(row) - len(names)) <= 1 < len(row) for row in rows)
    return SpacedHeader(number, names, is_aligned=True) if fits else None


def _records(text: str) -> list[tuple[str, int]]:
    """The last is left out: it is blank, or cut off inside a quote."""
    return [x for x in parse_records(f"\n{text}\n\n", " ")[:-1] if x[0].strip('" ')]


def _has_row_names(header: str, below: str, names: list[str], rows: list[list[str]]) -> bool:
    """Is the field too many a row's name, and not half of a value that holds a space?"""
    first = [row[0] for row in rows]
    if len(set(first)) < len(first):
        return False
    start = below.lstrip("\r\n")
    is_quoted = header.startswith('"') and start.startswith('"')
    is_left_of_header = len(header) - len(header.lstrip()) >= start.find(first[0]) + len(first[0])
    is_counted = first == [str(number + 1) for number in range(len(first))]
    has_time = any(re.match(r"\d\d?:\d\d", cell) for cell in rows[0])
    return (
        is_quoted
        or is_left_of_header
        or (is_counted and not has_time and not _COUNTER.fullmatch(names[0]))
    )
