"""Tell rows of units, types or further names, right under the header, from rows of data."""

import re
from collections import Counter
from collections.abc import Sequence

from beyondchance._utils import InputError, join, listing
from beyondchance.data.spelling import MISSING_WORDS
from beyondchance.io.columns.headers import is_row_names
from beyondchance.io.files.raw_table import RawTable

COLUMNS_TO_JUDGE = 50
_MOST_ROWS = 4
_FEWEST_NUMBERS = 5  # that show a column to be one of numbers
_FEWEST_LABELS = 30  # that show which labels a column has
_NUMBER = re.compile(r"[-+\N{MINUS SIGN}]?[.,]?\d[\d.,]*(e[-+]?\d+)? ?%?|[-+]?inf")
# What describes a column: its type or role, a rule under its name, or a stand-in for a name.
_DESCRIPTION = re.compile(
    r"<?(string|str|chr|character|category|categorical|factor|fct|discrete|nominal|continuous"
    r"|numeric|dbl|(int|float)\d*|integer|boolean|lgl|class|meta)>?"
    r"|:?[-=]{2,}:?|unnamed: \d+_level_\d+"
)


def starts_with_data(headers: Sequence[str], lines: Sequence[str], separator: str) -> bool:
    """A glance at the first line, which spares most files a closer look."""
    if not lines or (any(map(str.isalnum, lines[0])) and lines[0] in lines[1:]):
        return True
    cells = zip(headers[:COLUMNS_TO_JUDGE], lines[0].split(separator), strict=False)
    numeric = (name for name, cell in cells if _NUMBER.fullmatch(cell.strip()))
    return any(not is_row_names(name) and headers.count(name) == 1 for name in numeric)


def refuse_extra_headers(top: RawTable, used: Sequence[int]) -> None:
    """Judge the first rows of a table, in `top`, if they have anything in the `used` columns."""
    names = Counter(top.headers)
    cells = {
        at: [cell.strip().lower() for cell in series.to_list()]
        for at, series in top.series.items()
        if not is_row_names(top.headers[at])
    }
    # Under a name that is repeated, numbers may be the names of classes.
    unique = [column for at, column in cells.items() if names[top.headers[at]] == 1]
    numbers = top.row_numbers()
    most = min(_MOST_ROWS, len(numbers) - 1)
    count = next((row for row in range(most) if any(_is_data(x, row) for x in unique)), most)
    columns = list(cells.values())
    if not (found := [row for row in range(count) if _describes(columns, row, count)]):
        return
    # The rows after it may just be rare ones, and those must not be deleted.
    most, count = count, found[-1] + 1
    while count < most and all(_DESCRIPTION.fullmatch(x[count]) for x in columns if x[count]):
        count += 1
    if not any(any(cells[at][:count]) for at in used if at in cells):
        return
    unit, lines = top.origin.unit, join(map(str, numbers[:count]))
    examples = dict.fromkeys(x for column in top.series.values() for x in column[:count] if x)
    place, rows, them = (
        (f"{unit}s {lines} of {top.file} hold", "further header rows", f"those {unit}s")
        if count > 1
        else (f"{unit} {lines} of {top.file} holds", "a further header row", f"that {unit}")
    )
    raise InputError(
        f"Under the names, {place} {listing(examples, 4)}, unlike the rows below: {rows} of "
        f"types, units or names, not data. Delete {them}, so that one row names the columns."
    )


def _is_data(column: list[str], row: int) -> bool:
    cell = column[row]
    if not cell or cell in MISSING_WORDS:
        return False
    return bool(_NUMBER.fullmatch(cell)) or cell in column[row + 1 :]


def _describes(columns: list[list[str]], row: int, start: int) -> bool:
    """Is there evidence that a row is of another kind than those from `start` on?"""
    over_numbers, over_labels, filled = set[str](), set[str](), []
    for column in columns:
        cell, below = column[row], Counter(filter(None, column[start:]))
        if not cell or cell in below:
            continue
        filled.append(cell)
        values = below.keys() - MISSING_WORDS
        if len(values) > 1 and values <= set(cell.split()):  # it lists the column's classes
            return True
        if values and all(map(_NUMBER.fullmatch, values)):
            is_text = cell not in MISSING_WORDS and not _NUMBER.fullmatch(cell)
            over_numbers |= {cell} if is_text and below.total() >= _FEWEST_NUMBERS else set()
        elif below and len(below) <= below.total() / 2:
            over_labels.add(cell)
    if len(filled) > 1 and all(map(_DESCRIPTION.fullmatch, filled)):
        return True
    # One word, however often, may be a rare class or the mark of a failed prediction.
    if over_numbers:
        return len(over_numbers | over_labels) > 1
    # With labels alone, two that never return stand out only where no class is rare.
    labels = Counter(x for column in columns if column[row] in over_labels for x in column[start:])
    is_settled = len(columns[0]) >= _FEWEST_LABELS and min(labels.values(), default=0) > 2
    return is_settled and len(over_labels - labels.keys() - MISSING_WORDS) > 1
