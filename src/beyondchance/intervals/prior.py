"""The pseudo-row that lets an interval allow for what a sample happened not to show."""

from dataclasses import dataclass

import numpy as np

from beyondchance.arrays import Floats, Ints

_PIECES = 6


@dataclass(frozen=True)
class Prior:
    """A fraction of a row, spread over some cells."""

    cells: Ints  # positions among the cells that are drawn
    chances: Floats  # each one's share of the fraction
    row_weight: Floats  # the weight of a whole row in each

    def add_to(self, draws: Floats, mass: float, random: np.random.Generator) -> None:
        """Add Gamma(mass * chance) to each cell of each draw, in place.

        Nearly all of so small a mass falls on a few cells, so it is broken into a few pieces
        (Sethuraman 1994) and those are placed. The cost is then the same for any number of cells.
        """
        if not len(self.cells):
            return
        count = len(draws)
        left = random.standard_gamma(mass, count)
        edges = np.cumsum(self.chances)
        for piece in range(_PIECES):
            kept = random.random(count) ** (1 / mass) if piece < _PIECES - 1 else 0
            at = np.searchsorted(edges, random.random(count) * edges[-1])
            draws[np.arange(count), self.cells[at]] += left * (1 - kept) * self.row_weight[at]
            left = left * kept
