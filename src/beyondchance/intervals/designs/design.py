"""How the rows were sampled, which decides how much a tally could have come out otherwise."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol, TypeAlias

import numpy as np

from beyondchance._utils.arrays import Floats, Ints, ratio, sum_by
from beyondchance.tally.cells import Cells, effective_rows

# Splits cell weights, with any leading axes, into hits and misses. It must be linear.
Parts: TypeAlias = Callable[[Floats], tuple[Floats, Floats]]
# Per cell, the share of a row that each row counts for. Under 1, redraws vary more.
Firmness: TypeAlias = Floats | float


@dataclass(frozen=True)
class Spread:
    """The second and fourth powers of each independent unit's influence, summed."""

    variance: float
    fourth: float

    @classmethod
    def of(cls, influences: Floats) -> "Spread":
        """From the influence of each unit."""
        squares = influences**2
        return cls(float(squares.sum()), float(squares @ squares))

    @classmethod
    def of_groups(cls, influences: Floats, units: float) -> "Spread":
        """From the influence of each group, with the usual correction for having few."""
        return cls.of(influences / math.sqrt(1 - 1 / units))

    def __add__(self, other: "Spread") -> "Spread":
        return Spread(self.variance + other.variance, self.fourth + other.fourth)

    @property
    def support(self) -> float:
        """How many units the variance in effect rests on."""
        return self.variance**2 / self.fourth if self.fourth > 1e-60 else 0.0


class Design(Protocol):
    """Some cells, and how the rows in them were sampled."""

    @property
    def weight(self) -> Floats:
        """The weight in each cell."""

    @property
    def units(self) -> float:
        """How many units the variance is estimated from; infinite where that needs no care."""

    def redraw(self, random: np.random.Generator, draws: int, firmness: Firmness = 1) -> Floats:
        """Plausible other contents of the cells, shaped (draws, cells): a Bayesian bootstrap."""

    def resample(self, random: np.random.Generator, draws: int) -> Floats:
        """The ordinary bootstrap, in the same shape."""

    def folds(self, random: np.random.Generator, count: int) -> Floats:
        """The cells' contents dealt at random into independent parts, shaped (count, cells)."""

    def spread(self, influence: Floats) -> Spread:
        """The variance of a metric, from its change per unit of weight in each cell."""

    def products(self, parts: Parts) -> tuple[Floats, Floats, Floats]:
        """Over independent units, the sums of hits squared, hits times misses, misses squared."""

    def scatter(self, parts: Parts) -> tuple[Floats, Floats, Floats]:
        """As `products`, less whatever the design holds fixed."""


@dataclass(frozen=True)
class Independent:
    """Rows that were sampled one by one, perhaps with unequal weights."""

    cells: Cells
    units: float = math.inf

    @property
    def weight(self) -> Floats:
        return self.cells.weight

    @cached_property
    def _rows(self) -> Floats:
        return effective_rows(self.cells.weight, self.cells.square)

    def redraw(self, random: np.random.Generator, draws: int, firmness: Firmness = 1) -> Floats:
        gammas = random.standard_gamma((self._rows * firmness)[:, None], (len(self.cells), draws))
        return gammas.T * (self.weight / self._rows / firmness)

    def resample(self, random: np.random.Generator, draws: int) -> Floats:
        counts = random.multinomial(round(self._rows.sum()), self._rows / self._rows.sum(), draws)
        return np.asfortranarray(counts * (self.weight / self._rows))

    def folds(self, random: np.random.Generator, count: int) -> Floats:
        rows = self._rows.round().astype(np.int64)
        return random.multinomial(rows, np.full(count, 1 / count)).T * (self.weight / rows)

    def spread(self, influence: Floats) -> Spread:
        variances = self.cells.square * influence**2
        return Spread(float(variances.sum()), float(variances @ (variances / self._rows)))

    def products(self, parts: Parts) -> tuple[Floats, Floats, Floats]:
        hits, misses = parts(self.cells.square)
        return hits, np.zeros_like(hits), misses

    scatter = products

    def likely_row_weights(self, margins: Sequence[Ints]) -> Floats:
        """What a row would weigh in these cells and in some further, empty ones.

        Each margin sorts all of them into classes. Sampling is taken to have gone by the margin
        that best explains the weights, or by the heavier one if the cells can't tell.
        """
        seen, own = len(self.cells), self.cells.square / self.weight
        if own.min() == own.max():
            return np.full(len(margins[0]), own[0])
        fits = np.array([self._mean_weights(margin)[margin] for margin in margins])
        misfits = np.log(fits[:, :seen] / own) ** 2 @ self._rows
        likely = fits[misfits <= misfits.min() + 1e-6].max(axis=0)
        likely = np.where(likely > 0, likely, fits.max(axis=0))
        likely[:seen] = np.maximum(likely[:seen], own)
        return np.asarray(likely)

    def _mean_weights(self, margin: Ints) -> Floats:
        classes, size = margin[: len(self.cells)], int(margin.max()) + 1
        return ratio(
            sum_by(classes, self.cells.square, size), sum_by(classes, self.weight, size), 0
        )


@dataclass(frozen=True)
class Clustered:
    """Rows that were sampled a whole group at a time."""

    weight: Floats
    by_group: Any  # sparse, shaped (cells, groups)
    units: float

    @classmethod
    def of(cls, cells: Cells, unit_count: int) -> tuple[Ints, "Clustered"]:
        """From cells keyed as cell * `unit_count` + unit: the distinct cells, and their design."""
        from scipy.sparse import csr_array

        cell, unit = (np.unique(x, return_inverse=True) for x in np.divmod(cells.keys, unit_count))
        by_group = csr_array((cells.weight, (cell[1], unit[1])))
        return cell[0], cls(by_group.sum(axis=1), by_group, effective_units(by_group.sum(axis=0)))

    def redraw(self, random: np.random.Generator, draws: int, firmness: Firmness = 1) -> Floats:
        # These weights understate a mean's variance by (n - 1) / (n + 1) unless they are widened.
        shape = round(max(1 - 2 / self.units, 0.2), 6)
        gammas = random.standard_gamma(shape, (self.by_group.shape[1], draws)) / shape
        return (self.by_group @ gammas).T  # type: ignore[no-any-return]

    def resample(self, random: np.random.Generator, draws: int) -> Floats:
        count = self.by_group.shape[1]
        times = random.multinomial(count, np.full(count, 1 / count), draws)
        return (self.by_group @ times.T).T  # type: ignore[no-any-return]

    def folds(self, random: np.random.Generator, count: int) -> Floats:
        fold = random.permutation(self.by_group.shape[1]) % count
        return (self.by_group @ np.eye(count)[fold]).T  # type: ignore[no-any-return]

    def spread(self, influence: Floats) -> Spread:
        return Spread.of_groups(self.by_group.T @ influence, self.units)

    def products(self, parts: Parts) -> tuple[Floats, Floats, Floats]:
        groups, step = self.by_group.T.tocsr(), max(1_000_000 // len(self.weight), 1)
        sums = np.zeros(1)
        for start in range(0, groups.shape[0], step):
            hits, misses = parts(groups[start : start + step].toarray(order="F"))
            sums = sums + np.array([hits * hits, hits * misses, misses * misses]).sum(axis=1)
        return sums[0], sums[1], sums[2]

    scatter = products


def effective_units(totals: Floats) -> float:
    """How many equal groups would carry as much information as groups of these total weights."""
    return max(float(effective_rows(totals.sum(), totals @ totals)), 2.0)


def proportion_variance(design: Design, parts: Parts) -> Floats:
    """The large-sample variance of hits / (hits + misses)."""
    return _variance(design, parts(design.weight), design.scatter(parts))


def weight_per_row(design: Design, parts: Parts) -> Floats:
    """How much weight carries as much information on a proportion as one independent row.

    It is 1 for plain rows. Otherwise it comes from the proportion's variance (Korn and Graubard
    1998), pulled towards the worst case, in which a unit is all hits or all misses, when few
    units show the rarer outcome.
    """
    hits, misses = sums = parts(design.weight)
    hits_squared, both, misses_squared = design.products(parts)
    total = hits + misses
    measured = ratio(_variance(design, sums, design.scatter(parts)) * total**3, hits * misses, 0)
    worst = ratio(hits_squared + 2 * both + misses_squared, total, 0)
    seen = np.minimum(effective_rows(hits, hits_squared), effective_rows(misses, misses_squared))
    return pulled(measured, worst, seen)


def pulled(measured: Floats, worst: Floats, support: Floats | float) -> Floats:
    """A design effect that rests on `support` units, with one more that shows the worst case.

    The mean is a geometric one, or with large groups the worst case would outweigh all evidence.
    """
    share = np.where(measured > 0, 1 / (np.asarray(support) + 1), 1)
    return np.asarray(np.maximum(measured, measured ** (1 - share) * worst**share))


def _variance(design: Design, sums: tuple[Floats, ...], products: tuple[Floats, ...]) -> Floats:
    total = sums[0] + sums[1]
    hit, miss = (ratio(part, total) for part in sums)
    scatter = products[0] * miss**2 - 2 * products[1] * hit * miss + products[2] * hit**2
    return ratio(np.maximum(scatter, 0), total**2 * (1 - 1 / design.units))
