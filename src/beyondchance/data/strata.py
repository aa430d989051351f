"""The strata of a sample: how large each is, and so what each of its rows stands for."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from beyondchance._utils.arrays import Floats, Label


@dataclass(frozen=True)
class Strata:
    """The strata that the rows were drawn from."""

    names: tuple[Label, ...]
    sizes: Floats
    rows: Floats
    unit: str | None
    finite_population: bool

    @cached_property
    def row_weights(self) -> Floats:
        """How much of its stratum each row stands for."""
        return self.sizes / self.rows

    @cached_property
    def unsampled(self) -> Floats:
        """The share of each stratum that is still unknown, as far as it is to count."""
        sampled = self.rows / self.sizes if self.finite_population else np.zeros_like(self.sizes)
        return np.maximum(1 - sampled, 1e-9)
