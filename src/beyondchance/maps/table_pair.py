"""Two tables as rows: each place's observation and prediction, paired by id or by position."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from beyondchance._utils import Finding, InputError, option, pl, plural, quote
from beyondchance._utils.arrays import Label
from beyondchance.data.roles import TRUTH, Role
from beyondchance.data.spelling import MISSING_WORDS, Spelling, folded
from beyondchance.io.columns.column import Column, RawBatch
from beyondchance.io.columns.headers import is_row_names
from beyondchance.io.files.file_set import Files

_ROWS_SAMPLED = 1_000


@dataclass(frozen=True)
class PlaceTable:
    """A row for each place: its class or a share of each, and perhaps what it is called."""

    file: str
    columns: tuple[Column, ...]
    ids: Column | None
    row_names: Column | None  # as R and pandas save them

    @classmethod
    def read(cls, files: Files) -> "PlaceTable":
        (table,) = files.sheets([], everything=True)
        every = [table.column(at) for at in range(len(table.headers))]
        every = [replace(column, name=f"{column.name} of {table.file}") for column in every]
        if not (columns := [x for x in every if not is_row_names(x.header or "")]):
            raise InputError(f"{table.file} needs a header that names each column's class.")
        ids = columns.pop(0) if columns[1:] and _holds_ids(columns) else None
        row_names = next((x for x in every if is_row_names(x.header or "")), None)
        return cls(table.file, tuple(columns), ids, row_names)

    def __len__(self) -> int:
        return len(self.columns[0].values)

    def positions(self) -> dict[Label, int]:
        """The row of each id."""
        assert self.ids is not None
        names, origin = _names(self.ids), self.ids.origin
        if "" in names:
            raise InputError(
                f"{self.ids.name} has no id {origin.place(names.index(''))}. Fill it in, or "
                "delete that row."
            )
        if len(positions := {name: at for at, name in enumerate(names)}) < len(names):
            name, times = Counter(names).most_common(1)[0]
            raise InputError(
                f"{self.ids.name} has the id {quote(name)} {times:,} times, the first "
                f"{origin.place(names.index(name))}. Give each place one row, or drop the id "
                "column from both tables; rows are then paired by position."
            )
        return positions

    def rows_at(self, rows: list[int | None]) -> tuple[Column, ...]:
        """The columns in another order, with missing values for the places that they lack."""
        at, origin = pl.Series(rows, dtype=pl.Int64), self.columns[0].origin
        numbers = origin.first + np.arange(len(self)) if origin.numbers is None else origin.numbers
        lines = np.append(numbers, 0)[at.fill_null(len(self)).to_numpy()]
        origin = replace(origin, numbers=lines)
        return tuple(replace(x, values=x.values.gather(at), origin=origin) for x in self.columns)


def paired_rows(
    observed: Files, predicted: Files, drop_invalid: bool
) -> tuple[RawBatch, list[Finding]]:
    """The two tables side by side, and a finding on any doubt about the pairing."""
    first, second = map(PlaceTable.read, (observed, predicted))
    findings = []
    if first.ids and second.ids:
        truth, output = _by_id(first, second, drop_invalid)
    else:
        _check_alike(first, second)
        truth, output, findings = first.columns, second.columns, _row_names_differ(first, second)
    return {TRUTH: truth, Role("y_score" if output[1:] else "y_pred"): output}, findings


def _names(column: Column) -> list[Label]:
    """Ids as text, so that 7 in Parquet meets 7 in a CSV file."""
    read = Spelling(from_file=True).read
    return ["" if x is None else read(x) for x in column.values.to_list()]


def _holds_ids(columns: list[Column]) -> bool:
    """Is the first column text, or whole numbers that are not shares or percentages?"""
    read = Spelling(from_file=True, decimal_comma=True, as_numbers=True).read
    sample = [
        [read(str(x).removesuffix("%")) for x in column.values.head(_ROWS_SAMPLED).to_list()]
        for column in columns
    ]
    values = [x for x in sample[0] if x != "" and folded(x) not in MISSING_WORDS]
    numbers = [x for x in values if not isinstance(x, str)]
    if len(numbers) < len(values) / 2:
        return True
    if any(isinstance(x, float) for x in numbers) or set(numbers) <= {0, 1}:
        return False
    sums = [sum(x for x in row if not isinstance(x, str)) for row in zip(*sample, strict=True)]
    return len(set(numbers)) > len(numbers) / 2 and abs(np.median(sums) - 100) + np.std(sums) > 5


def _by_id(
    first: PlaceTable, second: PlaceTable, drop_invalid: bool
) -> tuple[tuple[Column, ...], tuple[Column, ...]]:
    rows, other_rows = first.positions(), second.positions()
    if rows.keys().isdisjoint(other_rows):
        raise InputError(
            f"{first.file} and {second.file} have no id in common: one starts with "
            f"{quote(next(iter(rows)))}, the other with {quote(next(iter(other_rows)))}. Spell "
            "the ids alike, or drop the id column from both tables; rows are then paired by "
            "position."
        )
    for table, ids, other, known in (
        (first, rows, second, other_rows),
        (second, other_rows, first, rows),
    ):
        if not drop_invalid and (lone := [name for name in ids if name not in known]):
            raise InputError(
                f"{other.file} has no row for {plural(len(lone), 'id')} of {table.file}, such as "
                f"{quote(lone[0])}. Add what is missing, or pass {option('drop_invalid', True)} "
                "to leave such places out."
            )
    names = rows | other_rows
    return first.rows_at([*map(rows.get, names)]), second.rows_at([*map(other_rows.get, names)])


def _check_alike(first: PlaceTable, second: PlaceTable) -> None:
    if ids := first.ids or second.ids:
        raise InputError(
            f"{ids.name} holds ids, but {(second if first.ids else first).file} starts with none. "
            "Start both tables with the ids, or drop the id column; rows are then paired by "
            "position, so both must be in the same order."
        )
    if len(first) != len(second):
        raise InputError(
            f"{first.file} has {plural(len(first), 'row')} but {second.file} has "
            f"{len(second):,}. Each needs a row for every place, in the same order."
        )


def _row_names_differ(first: PlaceTable, second: PlaceTable) -> list[Finding]:
    """A shuffled frame keeps its index and a new one counts from 0, so these need not be ids."""
    if not (first.row_names and second.row_names):
        return []
    names, others = _names(first.row_names), _names(second.row_names)
    if names == others or set(names) != set(others):
        return []
    return [
        Finding(
            "matched_by_order",
            f"Rows were paired by position, although {first.file} and {second.file} have the same "
            "row names in different orders. To pair rows by those, give that column a header in "
            "both tables.",
        )
    ]
