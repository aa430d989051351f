"""Populations with one score for two classes."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np
from scipy.special import ndtr, ndtri

import beyondchance as bc
from benchmarks.coverage.engine import Setting
from benchmarks.coverage.labels import true_values
from beyondchance._utils.arrays import Bools, Floats
from beyondchance.data.classes import Classes
from beyondchance.data.options import IntervalOptions
from beyondchance.data.problem import Problem
from beyondchance.data.rows import Rows
from beyondchance.evaluation.assessment.estimates import estimate_metrics
from beyondchance.intervals.samples.model import ModelSample
from beyondchance.metrics.registry import applicable
from beyondchance.tally.scores import ScoreTally
from beyondchance.tally.tallies import Tallies

# The positives' standard deviation beside the negatives' 1, and the number of distinct scores.
SHAPES = {"equal": (1, 0), "wide": (2, 0), "narrow": (0.5, 0), "tied": (1, 4)}


@dataclass(frozen=True)
class Binormal:
    """A normal marker in each class, reported as a probability, perhaps in a few grades."""

    prevalence: float
    area: float  # before any grading
    shape: str = "equal"

    @property
    def spread(self) -> float:
        """The positives' standard deviation."""
        return SHAPES[self.shape][0]

    @property
    def gap(self) -> float:
        """The positives' mean."""
        return float(ndtri(self.area) * np.hypot(1, self.spread))

    def score(self, positive: Any, noise: Floats) -> Floats:
        """Each row's probability, from its class and its standard normal noise."""
        return self._reported(np.where(positive, self.gap + self.spread * noise, noise))

    def _reported(self, marker: Floats) -> Floats:
        if grades := SHAPES[self.shape][1]:
            steps = np.floor(marker - self.gap / 2).clip(-grades / 2, grades / 2 - 1)
            marker = self.gap / 2 + steps + 0.5
        # Calibrated for equal spreads. The slope has a floor, so that a useless marker varies.
        slope = max(self.gap / max(self.spread, 1) ** 2, 0.3)
        odds = np.exp(slope * (marker - self.gap / 2)) * self.prevalence / (1 - self.prevalence)
        return odds / (1 + odds)  # type: ignore[no-any-return]

    @property
    def threshold(self) -> float:
        """The score of a marker midway between the classes."""
        return self.prevalence

    def all_truth(self) -> dict[str, float]:
        """The metrics of the score, and those of its predictions at `threshold`."""
        found, spared = ndtr(self.gap / 2 / self.spread), ndtr(self.gap / 2)
        rates = np.array([[spared, 1 - spared], [1 - found, found]])
        cells = rates * [[1 - self.prevalence], [self.prevalence]]
        f1 = 2 * cells[1, 1] / (cells[1].sum() + cells[:, 1].sum())
        return {**true_values(cells), "f1": f1, **self.truth()}

    def truth(self) -> dict[str, float]:
        """The metrics of the score, by summing over a fine grid of markers."""
        edges = self.gap / 2 + np.arange(-12_000, 12_001) / 1_000
        scores, at = np.unique(self._reported(edges[1:] - 0.0005), return_inverse=True)
        negative = np.bincount(at, np.diff(ndtr(edges)))
        positive = np.bincount(at, np.diff(ndtr((edges - self.gap) / self.spread)))
        false, true = (np.cumsum(side[::-1])[::-1] for side in (negative, positive))
        hits, share = self.prevalence * true, self.prevalence
        precision = hits / np.maximum(hits + (1 - share) * false, 1e-300)
        errors = (1 - share) * negative @ scores**2 + share * positive @ (1 - scores) ** 2
        return {
            "roc_auc": negative @ (true - positive / 2),
            "ks": np.abs(true - false).max().round(6),
            "average_precision": positive @ precision,
            "brier": errors,
        }


@dataclass(frozen=True)
class Scores(Setting):
    """Independent rows with a binormal score."""

    rarest: float
    rows: int
    area: float
    shape: str

    @cached_property
    def model(self) -> Binormal:
        """The population."""
        return Binormal(self.rarest, self.area, self.shape)

    def truth(self) -> dict[str, float]:
        return self.model.truth()

    def sample(self, random: np.random.Generator) -> Any:
        positive = random.random(self.rows) < self.rarest
        if positive.any() and not positive.all():
            return positive, self.model.score(positive, random.standard_normal(self.rows))
        return None

    def estimate(self, sample: Any, kind: Any, seed: int) -> Mapping[str, bc.Estimate]:
        return score_estimates(*sample, IntervalOptions(interval=kind, seed=seed))


def score_estimates(
    positive: Bools, score: Floats, options: IntervalOptions
) -> dict[str, bc.Estimate]:
    """The step of `evaluate` that makes the intervals of a score, spared the label metrics."""
    rows, problem = (
        Rows(positive.astype(int), score=score),
        Problem(Classes((0, 1), positive=1), options),
    )
    tallies = Tallies.of(rows, problem, [ScoreTally])
    metrics = list(applicable(problem, tallies, rows.scoring).values())
    return estimate_metrics(metrics, ModelSample(problem, tallies, rows, rows), options)


def settings() -> Iterator[Scores]:
    """Every combination of imbalance, size and strength. The shapes take turns."""
    shapes = list(SHAPES)
    grid = product((0.5, 0.1, 0.03, 0.01), (30, 100, 300, 1_000, 5_000))
    for turn, (rarest, rows) in enumerate(grid):
        for step, area in enumerate((0.5, 0.6, 0.75, 0.9, 0.99)):
            yield Scores(rarest, rows, area, shapes[(turn + step) % len(shapes)])
