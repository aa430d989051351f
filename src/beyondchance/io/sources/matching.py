"""Match the rows of two tables by id, in bounded memory.

Both sides' ids are hashed into buckets, and each bucket is joined alone. The matches are then
filed under the batch of the left side that they belong to, so its rows keep their order.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from beyondchance._utils import Finding, InputError, option, pl, plural
from beyondchance._utils.arrays import Bools
from beyondchance.io.columns.column import Column, Origin
from beyondchance.io.columns.frames import as_polars, taken
from beyondchance.io.sources.buckets import Buckets
from beyondchance.io.sources.ids import described, ids_of
from beyondchance.io.sources.tables import NamedColumns

BUCKETS = 128


@dataclass
class Side:
    """One table of a join. Of its rows it keeps only what a message needs to point at them."""

    name: str
    on: Sequence[str]
    origins: list[Origin] = field(default_factory=list)  # of each batch
    columns: list[NamedColumns] = field(default_factory=list)  # of each batch, emptied of a file's
    example: str | None = None  # an id

    def read(self, batches: Iterable[NamedColumns], wanted: Sequence[str], into: Buckets) -> None:
        """File each row that has an id, with its place and the `wanted` cells of a file."""
        for number, batch in enumerate(batches):
            ids, origin = ids_of([batch[name] for name in self.on]), batch[self.on[0]].origin
            rows = np.arange(len(ids), dtype=np.uint32)
            lines = (
                rows.astype(np.int64) + origin.first if origin.numbers is None else origin.numbers
            )
            table = {"id": ids, "row": rows, "line": np.asarray(lines, np.int64)}
            columns = {name: batch[name] for name in wanted}
            origin = replace(origin, numbers=None, first=0)
            if origin.file:
                table |= {f"_{name}": as_polars(x.values) for name, x in columns.items()}
                columns = {
                    name: replace(x, values=(), origin=origin) for name, x in columns.items()
                }
            found = pl.DataFrame(table).with_columns(batch=pl.lit(number, pl.UInt32))
            into.add(found := found.drop_nulls("id"))
            self.origins.append(origin)
            self.columns.append(columns)
            self.example = self.example or next(iter(found["id"].head(1)), None)

    def check_unique(self, rows: Any) -> None:
        if rows["id"].n_unique() == len(rows):
            return
        id_ = rows["id"].filter(rows["id"].is_duplicated())[0]
        places = rows.filter(pl.col("id") == id_).select("batch", "line")
        first, second = (self.origins[batch].place(line) for batch, line in places.head(2).rows())
        more = f", and {len(places) - 2:,} more" * (len(places) > 2)
        raise InputError(
            f"{self.name} repeats {described(self.on, id_)}: {first} and {second}{more}. A join "
            "needs one row for each id. Remove the repeats or, if it takes several columns to "
            f"tell rows apart, give {option('on')} all of their names."
        )


@dataclass(frozen=True)
class JoinedOrigin(Origin):
    """Rows of the right side, in the order of the left. One with no match is placed on the left."""

    left: Origin = field(default_factory=Origin)
    right: Any = None  # a Side
    matches: Any = None  # each row's id, and the batch and line of its match

    def unmatched(self) -> Bools:
        return np.asarray(self.matches["batch"].is_null().to_numpy())

    def place(self, row: int) -> str:
        if self.kept is not None:
            row = int(np.flatnonzero(self.kept)[row])
        id_, batch, line = self.matches.row(row)
        if batch is not None:
            return str(
                self.right.origins[batch].place(line) + f" of {self.right.name}" * (not self.file)
            )
        what = "blank id" if id_ is None else described(self.right.on, id_)
        return f"{self.left.place(row)}, whose {what} has no match in {self.right.name}"


@dataclass(frozen=True)
class Matches:
    """For each row of the left side, the cells of the right."""

    right: Side
    by_batch: Buckets
    findings: Sequence[Finding]

    def columns(self, number: int, left: NamedColumns) -> NamedColumns:
        """The right side's columns, beside the batch with this `number`."""
        key = left[self.right.on[0]]
        rows = pl.DataFrame({"left_row": np.arange(len(key.values), dtype=np.uint32)}).join(
            self.by_batch.rows(number), on="left_row", how="left", maintain_order="left"
        )
        first = self.right.origins[0]
        origin = JoinedOrigin(
            **vars(replace(first, decimal_comma=any(x.decimal_comma for x in self.right.origins))),
            left=key.origin,
            right=self.right,
            matches=rows.select("id", "batch", "line"),
        )
        return {
            name: replace(column, values=rows[f"_{name}"], origin=origin, clues=self._clues(name))
            if first.file
            else replace(column, values=taken(column.values, rows["row"]), origin=origin)
            for name, column in self.right.columns[0].items()
        }

    def _clues(self, name: str) -> Any:
        by_file = {batch[name].origin.file: batch[name] for batch in self.right.columns}
        return partial(_all_clues, list(by_file.values()))


def _all_clues(columns: Sequence[Column]) -> list[str]:
    return [clue for column in columns if column.clues for clue in column.clues()]


def by_id() -> Buckets:
    return Buckets(pl.col("id").hash() % BUCKETS)


@contextmanager
def matched(left: Side, left_rows: Buckets, right: Side, right_rows: Buckets) -> Iterator[Matches]:
    """A left join. Raise if an id is repeated, or if no id is on both sides."""
    numbers: Sequence[int | None] = [None]
    if left_rows.is_on_disk or right_rows.is_on_disk:
        numbers = range(BUCKETS)
        left_rows.spill()
        right_rows.spill()
    with Buckets(pl.col("left_batch")) as by_batch:
        count = offered = 0
        for number in numbers:
            ours, theirs = left_rows.rows(number), right_rows.rows(number)
            right.check_unique(theirs)
            left.check_unique(ours)
            ours = ours.select("id", left_batch="batch", left_row="row")
            by_batch.add(both := ours.join(theirs, on="id", how="left"))
            count += both["batch"].count()
            offered += len(theirs)
        if not count:
            raise _nothing_in_common(left, right)
        unused = Finding(
            "rows_not_joined",
            f"{right.name} has {plural(offered - count, 'id')}, of {offered:,}, that {left.name} "
            f"lacks, and those rows were not used. If each should count, give {right.name} first.",
        )
        yield Matches(right, by_batch, [unused] if offered > count else [])


def _nothing_in_common(*sides: Side) -> InputError:
    first, second = (
        f"{side.name} has {described(side.on, side.example) if side.example else 'no id'}"
        for side in sides
    )
    return InputError(
        f"No id is in both tables: {first}, and {second}. Check that "
        f"{option('on', sides[0].on[0])} is the right column, and that both spell the ids alike."
    )
