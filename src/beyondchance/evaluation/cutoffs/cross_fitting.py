"""How much of a best cut-off is luck: how far it moves, and how it does on unseen rows."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from beyondchance._utils.arrays import Floats, Ints, sum_by
from beyondchance.evaluation.cutoffs.sweep import Sweep, counts_at_cutoffs
from beyondchance.intervals.designs.design import Design
from beyondchance.intervals.draws import collect
from beyondchance.intervals.samples.model import ModelSample
from beyondchance.intervals.samples.rows import RowSample
from beyondchance.tally.score_bins import ScoreBins
from beyondchance.tally.scores import Curve, ScoreTally

FINE_BINS_PER_CLASS = 200  # a class with no more distinct scores than this loses nothing
FOLDS, REPEATS = 10, 10


@dataclass(frozen=True)
class CrossFitting:
    """The choice of a cut-off, repeated on other samples from a coarse tally."""

    sweep: Sweep
    bins: ScoreBins
    keys: Ints
    design: Design

    @classmethod
    def of(cls, sweep: Sweep, model: ModelSample, per_class: int = FINE_BINS_PER_CLASS) -> Self:
        """On a model's score, in so many bins for each class."""
        bins = ScoreBins.of(model.tallies[ScoreTally], per_class)
        return cls(sweep, bins, *RowSample([model], model.problem.intervals).binned([bins]))

    def _curve(self, cells: Floats) -> Curve:
        return self.bins.curve(sum_by(self.keys, cells, 2 * len(self.bins)))

    def _choice(self, cells: Floats) -> Ints:
        return self.sweep.best(self.sweep(self._curve(cells)))

    def best(self) -> float:
        values = self.sweep(self._curve(self.design.weight))
        return float(values[self.sweep.best(values)])

    def cross_fitted(self, random: np.random.Generator) -> float:
        """The metric of all rows, each cut where the rows of the other folds said."""
        pooled = np.zeros(4)
        for _ in range(REPEATS):
            held_out = self.design.folds(random, FOLDS)
            chosen = self._choice(held_out.sum(axis=0) - held_out)
            counts = counts_at_cutoffs(self._curve(held_out))
            pooled += counts[:, np.arange(FOLDS), chosen].sum(axis=1)
        return float(self.sweep.of(pooled))

    def resampled(self, random: np.random.Generator) -> Floats:
        """The best cut-off of each bootstrap sample."""
        return collect(
            lambda count: self.bins.lowest[self._choice(self.design.resample(random, count))],
            8 * len(self.bins),
        )
