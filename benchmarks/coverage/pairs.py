"""Two models on the same rows."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np

import beyondchance as bc
from benchmarks.coverage.engine import Setting
from benchmarks.coverage.scores import Binormal


@dataclass(frozen=True)
class Pairs(Setting):
    """Two binormal scores whose noise is correlated."""

    rarest: float
    rows: int
    area: float
    other_area: float
    correlation: float

    @cached_property
    def models(self) -> list[Binormal]:
        """The two populations."""
        return [Binormal(self.rarest, area) for area in (self.area, self.other_area)]

    def truth(self) -> dict[str, float]:
        a, b = (model.all_truth() for model in self.models)
        return {name: a[name] - b[name] for name in a}

    def sample(self, random: np.random.Generator) -> Any:
        positive = random.random(self.rows) < self.rarest
        if positive.all() or not positive.any():
            return None
        common, *own = random.standard_normal((3, self.rows))
        noises = (self.correlation**0.5 * common + (1 - self.correlation) ** 0.5 * x for x in own)
        pairs = zip("ab", self.models, noises, strict=True)
        return positive, {name: model.score(positive, noise) for name, model, noise in pairs}

    def estimate(self, sample: Any, kind: Any, seed: int) -> Mapping[str, bc.Estimate]:
        options = {"threshold": self.models[0].threshold, "interval": kind, "seed": seed}
        return bc.compare(sample[0], y_score=sample[1], **options).pairs[0].differences


def unequal() -> Iterator[Pairs]:
    """Models that differ a little or a lot, near chance and near perfection."""
    grid = product((0.5, 0.1), (50, 500), ((0.8, 0.65), (0.99, 0.95)))
    for turn, (rarest, rows, areas) in enumerate(grid):
        yield Pairs(rarest, rows, *areas, (0.5, 0.9)[(turn + turn // 2) % 2])


def equal() -> Iterator[Pairs]:
    """Equally good models, for how often a test claims a difference."""
    for rows, (rarest, correlation) in product((50, 1_000), ((0.5, 0.5), (0.2, 0.8))):
        yield Pairs(rarest, rows, 0.8, 0.8, correlation)
