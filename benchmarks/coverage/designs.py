"""Rows that were not sampled one by one: in groups, or with unequal chances."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any, ClassVar

import numpy as np
from scipy.special import ndtri

import beyondchance as bc
from benchmarks.coverage.engine import Setting
from benchmarks.coverage.scores import Binormal


@dataclass(frozen=True)
class _Designed(Setting):
    rarest: float
    area: float

    @cached_property
    def model(self) -> Binormal:
        return Binormal(self.rarest, self.area)

    def truth(self) -> dict[str, float]:
        return self.model.all_truth()

    def estimate(self, sample: Any, kind: str, seed: int) -> Mapping[str, bc.Estimate]:
        options: dict[str, Any] = {"groups": None} if kind == "rowwise" else {"interval": kind}
        return bc.evaluate(**sample | options, threshold=self.model.threshold, seed=seed).metrics


@dataclass(frozen=True)
class Groups(_Designed):
    """Groups of about ten rows, which share some or all of their class and their noise."""

    rivals: ClassVar = ("classical", "bootstrap", "rowwise")
    groups: int
    dependence: str

    def sample(self, random: np.random.Generator) -> Any:
        sizes = np.full(self.groups, 10)
        if self.dependence == "unequal":
            sizes = random.geometric(0.1, self.groups)
        group = np.repeat(np.arange(self.groups), sizes)
        shared = {"none": 0, "repeated": 1}.get(self.dependence, 0.5)
        risk, noise = (
            shared**0.5 * random.standard_normal(self.groups)[group]
            + (1 - shared) ** 0.5 * random.standard_normal(len(group))
            for _ in range(2)
        )
        positive = risk < ndtri(self.rarest)
        if positive.any() and not positive.all():
            return {
                "y_true": positive,
                "y_score": self.model.score(positive, noise),
                "groups": group,
            }
        return None


@dataclass(frozen=True)
class Weights(_Designed):
    """Rows kept with unequal chances, and weighted by one over the chance."""

    rows: int
    sampled_by: str

    def sample(self, random: np.random.Generator) -> Any:
        count = 30 * self.rows
        positive = random.random(count) < self.rarest
        score = self.model.score(positive, random.standard_normal(count))
        flagged = score >= self.model.threshold
        favoured = {"class": positive, "prediction": flagged, "mistake": flagged != positive}
        if self.sampled_by == "chance":
            chance = np.exp(random.standard_normal(count).clip(-2, 2) - 2)
        else:
            chance = np.where(favoured[self.sampled_by], 1, 0.15)
        kept = np.flatnonzero(random.random(count) < chance)[: self.rows]
        if positive[kept].any() and not positive[kept].all():
            return {
                "y_true": positive[kept],
                "y_score": score[kept],
                "sample_weight": 1 / chance[kept],
            }
        return None


def grouped() -> Iterator[Groups]:
    """Few to many groups, with each kind of dependence. Two populations take turns."""
    grid = product((10, 30, 100), ("none", "shared", "unequal", "repeated"))
    for turn, (groups, dependence) in enumerate(grid):
        yield Groups(*[(0.4, 0.75), (0.15, 0.92)][(turn + turn // 4) % 2], groups, dependence)


def weighted() -> Iterator[Weights]:
    """Each way of sampling, on few and on many rows."""
    grid = product((100, 1_000), ("class", "prediction", "mistake", "chance"))
    for turn, (rows, sampled_by) in enumerate(grid):
        yield Weights(0.1, (0.75, 0.95)[(turn + turn // 4) % 2], rows, sampled_by)
