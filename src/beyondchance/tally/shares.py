"""The tally of predicted against observed shares of each class. A hard label is a one-hot row."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from beyondchance._utils.arrays import Floats, Ints, ratio
from beyondchance.data.rows import Rows, most_likely
from beyondchance.tally.cells import Cells
from beyondchance.tally.rounding import Rounding, distinct

_AT_ONCE = 1 << 17  # numbers; a block and its temporaries stay in the cache


class Overlaps(NamedTuple):
    """Means over rows. The overlap of two rows of shares is 1 - sum|y - p| / 2."""

    po: Any
    pmax: Any  # with both rows sorted
    most_likely: Any  # with the prediction's most likely class in its place
    squared_error: Any
    pe: Any  # between the observations of two rows taken at random
    majority: Any  # with the largest class as every prediction
    variance: Any  # the squared error of always predicting the mean shares


@dataclass(frozen=True)
class ClassShares:
    """The distinct observed shares of one class, with their weights."""

    cells: Cells
    rounding: Rounding

    @classmethod
    def bounded(cls, cells: Cells, rounding: Rounding) -> "ClassShares":
        """Rounded as far as the limit needs."""
        fitted = rounding.fitted(len(cells), lambda bits: distinct(cells.keys, bits))
        return cls(cells if fitted == rounding else fitted.cells(cells), fitted)

    def __add__(self, other: "ClassShares") -> "ClassShares":
        rounding = self.rounding + other.rounding
        return self.bounded(rounding.cells(self.cells) + rounding.cells(other.cells), rounding)

    def mean_gap(self) -> float:
        """The mean distance between the shares of two rows taken at random."""
        below = np.cumsum(self.cells.weight)
        total, below = below[-1], below[:-1]
        return float(2 * (below * (total - below)) @ np.diff(self.cells.keys) / total**2)

    def gaps(self, shares: Floats) -> Floats:
        """The mean distance from each of these shares to that of a row taken at random."""
        keys, weight = self.cells.keys, self.cells.weight / self.cells.total
        below, moment = (np.append(0, np.cumsum(x)) for x in (weight, weight * keys))
        at = np.searchsorted(keys, shares)
        return shares * (2 * below[at] - 1) + moment[-1] - 2 * moment[at]  # type: ignore[no-any-return]


@dataclass(frozen=True)
class ShareTally:
    """Sums of each row's overlaps, and what it takes to know the overlap by chance."""

    total: float
    square: float  # the sum of squared weights
    sums: Floats  # of the first four of `Overlaps`
    observed: Floats  # each class's sum of shares
    observed_square: float
    by_class: tuple[ClassShares, ...] | None  # None if every row has one class

    @classmethod
    def count(cls, rows: Rows, size: int, limit: int | None = None) -> "ShareTally":
        """Tally rows. `limit` bounds the distinct shares that are kept, over all classes."""
        rows = _by_column(rows)
        weight = np.ones(len(rows)) if rows.weight is None else rows.weight
        total, square = float(weight.sum()), float(weight @ weight)
        sums = row_overlaps(rows, size) @ weight
        if (shares := rows.shares) is None:
            observed = np.bincount(rows.truth, weight, size).astype(float)
            return cls(total, square, sums, observed, total, None)
        rounding = Rounding(limit and max(limit // size, 1_000))
        by_class = tuple(
            ClassShares.bounded(Cells.count(own, rows.weight), rounding) for own in shares.T
        )
        squares = np.einsum("ij,ij->i", shares, shares) @ weight
        return cls(total, square, sums, weight @ shares, squares, by_class)

    def __add__(self, other: "ShareTally") -> "ShareTally":
        pairs = zip(self.by_class or (), other.by_class or (), strict=True)
        names = ("total", "square", "sums", "observed", "observed_square")
        sums = {name: getattr(self, name) + getattr(other, name) for name in names}
        return replace(self, **sums, by_class=self.by_class and tuple(a + b for a, b in pairs))

    @property
    def mean_shares(self) -> Floats:
        """How much of each class was observed."""
        return ratio(self.observed, self.total)

    @cached_property
    def means(self) -> Overlaps:
        """The overlaps of the average row."""
        shares = self.mean_shares
        pe = float(shares @ shares)
        if self.by_class and self.total:
            pe = 1 - sum(own.mean_gap() for own in self.by_class) / 2
        majority = shares.max() + (1 - shares.sum()) / 2
        variance = ratio(self.observed_square, self.total) - shares @ shares
        return Overlaps._make([*ratio(self.sums, self.total), pe, majority, variance])

    @property
    def pe_error(self) -> float:
        """The most by which rounding the observed shares can have moved pe."""
        errors = [own.rounding.relative_error for own in self.by_class or ()]
        return float(self.mean_shares @ errors) if errors else 0.0

    def influences(self, rows: Rows) -> Floats:
        """How far each row moves each of the means, per unit of weight. Shaped (7, rows)."""
        rows, mean, largest = _by_column(rows), self.mean_shares, int(self.observed.argmax())
        if (shares := rows.shares) is None:
            own, majority = mean[rows.truth], rows.truth == largest
            by_chance, squares = own, 1 - 2 * own + mean @ mean
        else:
            columns = zip(self.by_class or (), shares.T, strict=True)
            by_chance = 1 - np.sum([x.gaps(column) for x, column in columns], axis=0) / 2
            majority = shares[:, largest] + (1 - shares.sum(axis=1)) / 2
            squares = ((shares - mean) ** 2).sum(axis=1)
        found = np.vstack([row_overlaps(rows, len(mean)), by_chance, majority, squares])
        found -= np.array(self.means)[:, None]
        found[Overlaps._fields.index("pe")] *= 2  # a row is on either side of a pair
        return found / self.total


def _by_column(rows: Rows) -> Rows:
    """Picking a segment's rows turns the layout around, and sums round differently in each."""
    shares, probabilities = (
        None if own is None else np.asfortranarray(own) for own in (rows.shares, rows.probabilities)
    )
    return replace(rows, shares=shares, probabilities=probabilities)


def row_overlaps(rows: Rows, size: int) -> Floats:
    """The first four of `Overlaps` for each row, shaped (4, rows)."""
    found, step = np.empty((4, len(rows))), max(_AT_ONCE // size, 1)
    for start in range(0, len(rows), step):
        part = slice(start, start + step)
        if rows.probabilities is not None:
            predicted = rows.probabilities[part]
        else:
            assert rows.predicted is not None
            predicted = (rows.predicted[part, None] == np.arange(size)).astype(float)
        if rows.shares is None:
            found[:, part] = _against_labels(rows.truth[part], predicted)
        else:
            found[:, part] = _against_shares(rows.shares[part], predicted)
    return found


def _against_labels(truth: Ints, predicted: Floats) -> list[Any]:
    own = predicted[np.arange(len(truth)), truth]
    slack = (1 - predicted.sum(axis=1)) / 2  # rounded probabilities don't quite add up to 1
    squares = np.einsum("ij,ij->i", predicted, predicted) - 2 * own + 1
    return [own + slack, predicted.max(axis=1) + slack, most_likely(predicted) == truth, squares]


def _against_shares(observed: Floats, predicted: Floats) -> list[Any]:
    gaps = observed - predicted
    squares = np.einsum("ij,ij->i", gaps, gaps)
    sorted_gaps = _sorted_rows(observed) - _sorted_rows(predicted)
    likely = observed[np.arange(len(observed)), most_likely(predicted)]
    po, pmax = (1 - np.abs(own, out=own).sum(axis=1) / 2 for own in (gaps, sorted_gaps))
    return [po, pmax, likely + (1 - observed.sum(axis=1)) / 2, squares]


def _sorted_rows(table: Floats) -> Floats:
    if table.shape[1] > 12:
        return np.sort(table, axis=1)
    # For a few columns, an insertion sort on whole columns beats sorting row by row.
    columns = np.array(table.T, order="C")
    for last in range(1, len(columns)):
        for at in range(last, 0, -1):
            lower = np.minimum(columns[at - 1], columns[at])
            np.maximum(columns[at - 1], columns[at], out=columns[at])
            columns[at - 1] = lower
    return columns.T
