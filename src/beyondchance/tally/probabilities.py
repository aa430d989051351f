"""The tally of a probability per class."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from beyondchance._utils.arrays import Floats, Ints, sum_by
from beyondchance.data.problem import Problem
from beyondchance.data.rows import Rows
from beyondchance.tally.cells import Cells
from beyondchance.tally.protocol import Tally
from beyondchance.tally.rounding import EXACT, Rounding, rounded_down
from beyondchance.tally.scores import Curve, ScoreTally

CLIP = float(np.finfo(np.float64).eps)


@dataclass(frozen=True)
class ClassColumn:
    """One class's probabilities: the weight of each pair of a distinct value and a true class."""

    values: Floats  # ascending, repeated once per true class that has the value
    truth: Ints
    weight: Floats
    rounding: Rounding = EXACT

    @classmethod
    def count(cls, values: Floats, truth: Ints, weight: Floats, rounding: Rounding) -> Self:
        values = rounded_down(values, rounding.bits)
        order = np.argsort(values)
        values, truth, weight = values[order], truth[order], weight[order]
        column = cls._merged(values, truth, weight, rounding)

        def coarser(bits: int) -> Any:
            lower = rounded_down(column.values, bits)
            return cls._merged(lower, column.truth, column.weight, Rounding(rounding.limit, bits))

        fitted = rounding.fitted(len(column.values), lambda bits: len(coarser(bits).values))
        return column if fitted == rounding else coarser(fitted.bits)

    @classmethod
    def _merged(cls, ordered: Floats, truth: Ints, weight: Floats, rounding: Rounding) -> Self:
        is_new = np.diff(ordered, prepend=-1.0) > 0
        if is_new.all():
            return cls(ordered, truth, weight, rounding)
        size, ranks = int(truth.max()) + 1, np.cumsum(is_new) - 1
        cells = Cells.count(ranks * size + truth, weight, int(ranks[-1] + 1) * size)
        rank, truth = np.divmod(cells.keys, size)
        return cls(ordered[is_new][rank], truth, cells.weight, rounding)

    def __add__(self, other: Self) -> Self:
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


def row_losses(rows: Rows) -> Floats:
    """Each row's squared error, summed over the classes, and its log loss. Shaped (2, rows)."""
    table = rows.probabilities
    assert table is not None
    of_truth = table[np.arange(len(rows)), rows.truth]
    squared = sum(np.square(column - (rows.truth == code)) for code, column in enumerate(table.T))
    return np.array([squared, -np.log(of_truth.clip(CLIP, 1 - CLIP))])


@dataclass(frozen=True)
class ProbabilityTally(Tally):
    """Each class's column of probabilities, and how much of each class there is."""

    made_from = "a probability per class"

    columns: tuple[ClassColumn, ...]
    actual: Floats
    square: Floats  # the sum of squared weights in each true class
    losses: Floats  # the sums of `row_losses`, which rounding the columns does not touch

    @classmethod
    def of(cls, rows: Rows, problem: Problem) -> Self | None:
        if (table := rows.probabilities) is None or rows.shares is not None:
            return None
        size, limit, weight = table.shape[1], problem.most_distinct, rows.weights
        rounding = Rounding(limit and max(limit // size, 10_000))
        columns = tuple(ClassColumn.count(x, rows.truth, weight, rounding) for x in table.T)
        actual, square = (sum_by(rows.truth, x, size) for x in (weight, rows.squares))
        return cls(columns, actual, square, row_losses(rows) @ weight)

    def __add__(self, other: Self) -> Self:
        columns = tuple(a + b for a, b in zip(self.columns, other.columns, strict=True))
        sums = self.actual + other.actual, self.square + other.square, self.losses + other.losses
        return type(self)(columns, *sums)

    @property
    def class_totals(self) -> tuple[Floats, Floats]:
        return self.actual, self.square

    @property
    def is_rounded(self) -> bool:
        return any(column.rounding.bits for column in self.columns)

    def curve(self, code: int) -> Curve:
        """One class against the rest."""
        column = self.columns[code]
        sides = (column.truth == code, column.truth != code)
        weights = (np.bincount(column.ranks, column.weight * side).astype(float) for side in sides)
        positives, negatives = weights
        return Curve(np.unique(column.values), positives, negatives)

    def pooled(self) -> Curve:
        """Every class's probabilities as one score for being the true class."""
        parts = ((x.truth == code, x.values, x.weight) for code, x in enumerate(self.columns))
        is_true, values, weight = map(np.concatenate, zip(*parts, strict=True))
        return ScoreTally.count(is_true, values, weight).curve
