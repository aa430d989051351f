"""The pseudo-row that lets an interval allow for what a sample happened not to show."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from beyondchance._utils.arrays import Floats, Ints, ratio


@dataclass(frozen=True)
class Caution:
    """How much a family of metrics allows for small classes. The coverage study set the values."""

    leaning: float  # the rows of prior that go against the model for one limit, for it otherwise
    rarity: float  # a class of n rows gets a share of the prior in proportion to n ** -rarity
    looseness: float  # each of its rows counts as 1 - looseness / n ** fading
    fading: float = 1

    def shares(self, sizes: Floats) -> Floats:
        """Each class's relative share of the prior; none if it has no rows."""
        return ratio(sizes > 0, sizes**self.rarity, 0)

    def firmness(self, sizes: Floats) -> Floats:
        """Makes up for the Bayesian bootstrap, which understates the variance within few rows."""
        return np.maximum(1 - ratio(self.looseness, sizes**self.fading, 0), 0.5)


@dataclass(frozen=True)
class Places:
    """The cells in which a piece of the pseudo-row may fall."""

    cells: Ints  # positions among the cells that are drawn
    chances: Floats
    row_weight: Floats  # the weight of a whole row in each

    def add(self, draws: Floats, rows: Floats, spots: Floats) -> Floats:
        """Put each draw's `rows` in one cell, in place. `spots`, from 0 to 1, choose the cells.

        One cell stands in for all, so the cost is the same for any number of them.
        """
        if len(self.cells):
            edges = np.cumsum(self.chances)
            at = np.searchsorted(edges, spots * edges[-1])
            draws[np.arange(len(draws)), self.cells[at]] += rows * self.row_weight[at]
        return draws


@dataclass(frozen=True)
class Prior:
    """About one row in all: a quarter against the model, a quarter for it, and the rest leaning."""

    against: Places
    in_favour: Places
    leaning: float

    def both_ways(
        self, statistic: Callable[[Floats], Floats], seen: Floats, random: np.random.Generator
    ) -> Floats:
        """A statistic of redrawn cells, with the prior leaning against the model and then for it.

        The two are stacked before the axis of draws. `seen` is used up.
        """
        count = len(seen)
        for places in (self.against, self.in_favour):
            places.add(seen, random.standard_gamma(0.25, count), random.random(count))
        leaning = random.standard_gamma(self.leaning, count)
        spots = (np.arange(count) + 0.5) / count  # the draws are in no order, so these may be
        cautious = statistic(self.against.add(seen.copy(order="F"), leaning, spots))
        hopeful = statistic(self.in_favour.add(seen, leaning, spots))
        return np.stack([cautious, hopeful], axis=-2)


def unbiased(sides: Floats, bias: float, multiples: tuple[float, float]) -> Floats:
    """Move draws against the `bias` that redrawing showed, as far as each limit's caution goes.

    A sample is biased from its population much as redraws are from the sample, so up to twice
    the bias is due; but few rows measure it badly, so each limit takes the safer multiple.
    """
    moves = sorted((bias * multiple for multiple in multiples), reverse=True)
    return sides - np.nan_to_num(moves)[:, None]
