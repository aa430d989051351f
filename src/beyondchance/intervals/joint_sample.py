"""A second look at the rows, for what one model's own tallies can't say.

That is which rows share a group, how a row's several probabilities go together, and how two
models do on the same row.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from beyondchance._utils.arrays import Floats, Ints, sum_by
from beyondchance.data.classes import Classes
from beyondchance.data.rows import Rows
from beyondchance.intervals.designs.design import (
    Clustered,
    Design,
    Independent,
    Spread,
    effective_units,
)
from beyondchance.intervals.designs.stratified import Stratified, variances_within
from beyondchance.intervals.draws import contrast
from beyondchance.intervals.influence import row_influences
from beyondchance.metrics import Metric
from beyondchance.tally.cells import Cells, effective_rows
from beyondchance.tally.score_bins import PER_CLASS, ScoreBins
from beyondchance.tally.scores import ScoreTally
from beyondchance.tally.tallies import Tallies, merged
from beyondchance.validation.sampling.groups_and_segments import MAX_UNITS
from beyondchance.validation.sampling.strata import Strata


@dataclass(frozen=True)
class Influences:
    """A metric's influences, summed as if rows were independent, and by group or stratum."""

    by_row: Spread
    by_unit: Floats | None = None
    by_stratum: Floats | None = None  # the sums, then the sums of squares

    def __add__(self, other: "Influences") -> "Influences":
        return Influences(
            self.by_row + other.by_row,
            merged(self.by_unit, other.by_unit),
            merged(self.by_stratum, other.by_stratum),
        )


@dataclass(frozen=True)
class Linked:
    """Joint tallies. With groups, every key is its plain value * `MAX_UNITS` + the row's unit."""

    labels: Cells | None = None  # keyed by the true class, then each model's prediction
    scores: Cells | None = None  # keyed by being positive, then each model's bin
    truth: Cells | None = None  # keyed by the true class; only there with groups
    influences: Mapping[str, Influences] = field(default_factory=dict)
    strata: Strata | None = None  # if set, `labels` has the stratum in the place of the unit

    def __add__(self, other: "Linked") -> "Linked":
        return Linked(
            merged(self.labels, other.labels),
            merged(self.scores, other.scores),
            merged(self.truth, other.truth),
            {name: own + other.influences[name] for name, own in self.influences.items()},
            self.strata,
        )

    def design(self, cells: Cells) -> tuple[Ints, Design]:
        """The distinct plain keys of one of the tallies, and how its rows were sampled."""
        return (
            (cells.keys, Independent(cells))
            if self.truth is None
            else Clustered.of(cells, MAX_UNITS)
        )

    def label_design(self, otherwise: Cells | None = None) -> tuple[Ints, Design]:
        """That of the joint labels, or of one model's own cells if there are none."""
        cells = self.labels or otherwise
        assert cells is not None
        return Stratified.of(cells, MAX_UNITS, self.strata) if self.strata else self.design(cells)

    def coarse(
        self, tally: ScoreTally, per_class: int = PER_CLASS
    ) -> tuple[ScoreBins, Ints, Design]:
        """One model's score in bins, the keys of its cells, and how their rows were sampled."""
        bins = ScoreBins.of(tally, per_class)
        return bins, *self.design(self.scores or bins.cells(tally))

    @property
    def has_one_group(self) -> bool:
        """Then nothing shows how groups vary."""
        return self.unit_weights is not None and len(self.unit_weights) < 2

    @cached_property
    def unit_weights(self) -> Floats | None:
        """The total weight of each unit that has any."""
        return (
            None if self.truth is None else self.truth.rekeyed(self.truth.keys % MAX_UNITS).weight
        )

    @property
    def units(self) -> float:
        """The effective number of groups; infinite for independent rows."""
        return math.inf if self.unit_weights is None else effective_units(self.unit_weights)

    def groups_by_class(self, size: int, positive: int | None = None) -> Floats:
        """The effective number of groups behind each class, or behind the rest and `positive`."""
        assert self.truth is not None
        classes, units = np.divmod(self.truth.keys, MAX_UNITS)
        cells = self.truth
        if positive is not None:
            cells = cells.rekeyed((classes == positive) * MAX_UNITS + units)
        sums = (sum_by(cells.keys // MAX_UNITS, cells.weight**power, size) for power in (1, 2))
        return effective_rows(*sums)

    def spread(self, name: str) -> Spread:
        """A metric's variance under the design."""
        own = self.influences[name]
        if self.strata and own.by_stratum is not None:
            variance = float(variances_within(self.strata, *own.by_stratum).sum())
            return Spread(variance, variance**2 / max(own.by_row.support, 1))
        return own.by_row if own.by_unit is None else Spread.of_groups(own.by_unit, self.units)


@dataclass(frozen=True)
class Link:
    """What to tally jointly for one model, or for one model against another."""

    classes: Classes
    tallies: Sequence[Tallies]
    metrics: Sequence[Mapping[str, Metric]]  # per model, those whose influence is wanted
    bins_per_class: int = PER_CLASS
    strata: Strata | None = None

    @cached_property
    def bins(self) -> list[ScoreBins]:
        """Each model's bins, if all have one score."""
        scores = [own.scores for own in self.tallies if own.scores and len(own.scores.curve.scores)]
        bins = [ScoreBins.of(own, self.bins_per_class) for own in scores]
        return bins if len(bins) == len(self.tallies) else []

    def count(self, models: Sequence[Rows]) -> Linked:
        """Tally a batch."""
        rows, size = models[0], len(self.classes)
        truth = rows.truth

        def cells(
            parts: Sequence[Any], shape: Sequence[int], unit: Ints | None = rows.unit
        ) -> Cells:
            return _count_by_unit(parts, shape, unit, rows.weight)

        labels = scores = None
        is_joint = rows.unit is not None or len(models) > 1
        predicted = [own.predicted for own in models if own.predicted is not None]
        if (is_joint or self.strata) and len(predicted) == len(models):
            unit = rows.stratum if self.strata else rows.unit
            labels = cells((truth, *predicted), (size,) * (len(models) + 1), unit)
        if is_joint and self.bins:
            at = [b.locate(own.score) for b, own in zip(self.bins, models, strict=True)]  # type: ignore[arg-type]
            shape = (2, *map(len, self.bins))
            scores = cells((truth == self.classes.positive, *at), shape)

        influences, names = {}, list(self.metrics[0])
        by_model = (
            row_influences(map(metrics.__getitem__, names), tallies, own, self.classes.positive)
            for metrics, tallies, own in zip(self.metrics, self.tallies, models, strict=True)
        )
        for name, sides in zip(names, zip(*by_model, strict=True), strict=True):
            moved = contrast(sides)
            by_unit = None if rows.unit is None else sum_by(rows.unit, moved, MAX_UNITS)
            by_stratum = None
            if self.strata and rows.stratum is not None:
                count = len(self.strata.rows)
                by_stratum = np.array([sum_by(rows.stratum, x, count) for x in (moved, moved**2)])
            influences[name] = Influences(Spread.of(moved), by_unit, by_stratum)
        by_class = None if rows.unit is None else cells([truth], [size])
        return Linked(labels, scores, by_class, influences, self.strata)


def _count_by_unit(
    parts: Sequence[Any], shape: Sequence[int], unit: Ints | None, weight: Floats | None
) -> Cells:
    """Tally by several codes at once, and then by unit."""
    keys = parts[0].astype(np.int64)
    for part, size in zip(parts[1:], shape[1:], strict=True):
        keys *= size
        keys += part
    if unit is None:
        return Cells.count(keys, weight, math.prod(shape))
    keys *= MAX_UNITS
    keys += unit
    return Cells.count(keys, weight, math.prod(shape) * MAX_UNITS)
