"""A table as read from a file, and how its header is found."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from beyondchance._utils.arrays import Ints
from beyondchance._utils.messages import quote
from beyondchance.data.spelling import folded, tidy
from beyondchance.io.columns.column import Column, Origin
from beyondchance.io.columns.numbers import Excerpt

HEADER_SEARCH_ROWS = 200


@dataclass(frozen=True)
class RawTable:
    """Every header of a file, and the Polars series of those columns that were read."""

    headers: Sequence[str]
    series: Mapping[int, Any]
    origin: Origin
    clues: Callable[[int], Sequence[str]] | None = None  # by position, as `Excerpt` takes them

    @classmethod
    def joined(cls, batches: Sequence["RawTable"]) -> "RawTable":
        """One file's batches as a whole."""
        first = batches[0]
        if len(batches) == 1 or not first.series:
            return first
        import polars as pl

        numbers = np.concatenate([batch.row_numbers() for batch in batches])
        series = {at: pl.concat([batch.series[at] for batch in batches]) for at in first.series}
        return cls(first.headers, series, replace(first.origin, numbers=numbers))

    def split(self, most: int) -> Iterator["RawTable"]:
        """The rows in runs of at most so many."""
        numbers = self.row_numbers()
        for start in range(0, len(numbers) or 1, most):
            series = {at: own.slice(start, most) for at, own in self.series.items()}
            origin = replace(self.origin, numbers=numbers[start : start + most])
            yield replace(self, series=series, origin=origin)

    def row_numbers(self) -> Ints:
        """Each row's line, or number."""
        count, origin = len(next(iter(self.series.values()), ())), self.origin
        return origin.first + np.arange(count) if origin.numbers is None else origin.numbers

    @property
    def file(self) -> str:
        """The file's name, for messages."""
        return self.origin.file or ""

    def column(self, position: int) -> Column:
        """The column at a position."""
        header = tidy(self.headers[position])
        fields = f"column {quote(header)}", self.series[position], header, self.origin
        if self.clues is None:
            return Column(*fields)
        return Excerpt(*fields, clues=partial(self.clues, position))


def positions_to_read(headers: Sequence[str], wanted: Sequence[str], everything: bool) -> list[int]:
    """The positions of all columns that a wanted name could mean."""
    forms = set(map(folded, wanted))
    return [i for i, header in enumerate(headers) if everything or folded(header) in forms]


def header_merit(cells: Sequence[str], wanted: Iterable[str]) -> tuple[int, int]:
    """How well a row serves as the header: the wanted names in it, then its width.

    Sniffing a dialect can drop rows without a word. The names that the user gave are evidence
    that can be checked, so the first row to hold them all wins outright.
    """
    names = set(map(folded, wanted))
    found = len(names & set(map(folded, cells)))
    if found == len(names) > 1:
        return found, 0
    # The first cell may be an empty corner, as in a confusion table.
    return found, sum(bool(cell.strip()) for cell in cells[1:])
