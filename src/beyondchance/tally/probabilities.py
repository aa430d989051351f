"""The tally of a probability per class."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from beyondchance._utils.arrays import Floats, Ints
from beyondchance.tally.cells import Cells
from beyondchance.tally.rounding import EXACT, Rounding, rounded_down
from beyondchance.tally.scores import Curve, ScoreTally


@dataclass(frozen=True)
class Column:
    """One class's probabilities: the weight of each pair of a distinct value and a true class."""

    values: Floats  # ascending, repeated once per true class that has the value
    truth: Ints
    weight: Floats
    rounding: Rounding = EXACT

    @classmethod
    def count(cls, values: Floats, truth: Ints, weight: Floats, rounding: Rounding) -> "Column":
        """Tally rows, or merge entries."""
        values = rounded_down(values, rounding.bits)
        order = np.argsort(values)
        values, truth, weight = values[order], truth[order], weight[order]
        column = cls._merged(values, truth, weight, rounding)

        def coarser(bits: int) -> "Column":
            lower = rounded_down(column.values, bits)
            return cls._merged(lower, column.truth, column.weight, Rounding(rounding.limit, bits))

        fitted = rounding.fitted(len(column.values), lambda bits: len(coarser(bits).values))
        return column if fitted == rounding else coarser(fitted.bits)

    @classmethod
    def _merged(cls, ordered: Floats, truth: Ints, weight: Floats, rounding: Rounding) -> "Column":
        is_new = np.diff(ordered, prepend=-1.0) > 0
        if is_new.all():
            return cls(ordered, truth, weight, rounding)
        size, ranks = int(truth.max()) + 1, np.cumsum(is_new) - 1
        cells = Cells.count(ranks * size + truth, weight, int(ranks[-1] + 1) * size)
        rank, truth = np.divmod(cells.keys, size)
        return cls(ordered[is_new][rank], truth, cells.weight, rounding)

    def __add__(self, other: "Column") -> "Column":
        return self.count(
            np.concatenate([self.values, other.values]),
            np.concatenate([self.truth, other.truth]),
            np.concatenate([self.weight, other.weight]),
            self.rounding + other.rounding,
        )

    @cached_property
    def ranks(self) -> Ints:
        """For each entry, how many distinct values lie below it."""
        return np.cumsum(np.diff(self.values, prepend=-1.0) > 0) - 1

    def below(self, weight: Floats) -> Floats:
        """For each entry, how much of `weight` lies on lower values. Ties count half."""
        at_value = np.bincount(self.ranks, weight)
        return (np.cumsum(at_value) - at_value / 2)[self.ranks]


@dataclass(frozen=True)
class ProbabilityTally:
    """Each class's column of probabilities, and how much of each class there is."""

    columns: tuple[Column, ...]
    actual: Floats
    square: Floats  # the sum of squared weights in each true class

    @classmethod
    def count(
        cls, truth: Ints, table: Floats, weight: Floats | None, limit: int | None = None
    ) -> "ProbabilityTally":
        """Tally rows. `limit` bounds the entries that are kept, over all columns."""
        rounding = Rounding(limit and max(limit // table.shape[1], 10_000))
        weight = np.ones(len(truth)) if weight is None else weight
        totals = (np.bincount(truth, w, table.shape[1]).astype(float) for w in (weight, weight**2))
        return cls(
            tuple(Column.count(column, truth, weight, rounding) for column in table.T), *totals
        )

    def curve(self, own: int) -> Curve:
        """One class against the rest."""
        column = self.columns[own]
        sides = (column.truth == own, column.truth != own)
        weights = (np.bincount(column.ranks, column.weight * side).astype(float) for side in sides)
        positives, negatives = weights
        return Curve(np.unique(column.values), positives, negatives)

    def pooled(self) -> Curve:
        """Every class's probabilities as one score for being the true class."""
        parts = ((c.truth == own, c.values, c.weight) for own, c in enumerate(self.columns))
        is_true, values, weight = map(np.concatenate, zip(*parts, strict=True))
        return ScoreTally.count(is_true, values, weight).curve

    def __add__(self, other: "ProbabilityTally") -> "ProbabilityTally":
        columns = tuple(a + b for a, b in zip(self.columns, other.columns, strict=True))
        return ProbabilityTally(columns, self.actual + other.actual, self.square + other.square)
