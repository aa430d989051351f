"""Confusion counts in the form that formulas use."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from beyondchance._utils.arrays import Floats, Ints, sum_by


@dataclass(frozen=True)
class ConfusionCounts:
    """The non-empty cells of a confusion table, and its margins.

    Leading axes of `cells` may be draws, folds or thresholds. Margins have shape
    `(..., n_classes)`, so one formula serves them all, and many classes cost little.
    """

    cells: Floats
    rows: Ints  # the true class of each cell
    columns: Ints  # its predicted class
    size: int
    positive: int | None = None
    scale: Floats | None = None  # where each class lies, if they are ordered
    penalties: Floats | None = None  # the user's matrix for weighted kappa

    def holding(self, cells: Floats) -> "ConfusionCounts":
        """The same cells with other contents."""
        return replace(self, cells=cells)

    @cached_property
    def actual(self) -> Floats:
        """How much of each class there is in the truth."""
        return sum_by(self.rows, self.cells, self.size)

    @cached_property
    def predicted(self) -> Floats:
        """How much of each class was predicted."""
        return sum_by(self.columns, self.cells, self.size)

    @cached_property
    def agreed(self) -> Floats:
        """How much of each class was predicted rightly."""
        (right,) = (self.rows == self.columns).nonzero()
        return sum_by(self.rows[right], self.cells[..., right], self.size)

    @cached_property
    def total(self) -> Floats:
        """The weight of all rows."""
        return self.actual.sum(axis=-1)  # type: ignore[no-any-return]

    @cached_property
    def rejected(self) -> Floats:
        """For each class, how much was neither it nor predicted to be."""
        return np.maximum(others(self.actual) - (self.predicted - self.agreed), 0)


def others(margin: Floats) -> Floats:
    """For each class, the total of all other classes: exactly zero if there are none."""
    return margin.sum(axis=-1, keepdims=True) - margin  # type: ignore[no-any-return]
