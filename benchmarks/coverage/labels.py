"""Populations of true and predicted labels."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import cycle, product
from typing import Any

import numpy as np
from scipy.optimize import brentq

import beyondchance as bc
from benchmarks.coverage.engine import Setting
from beyondchance._utils.arrays import Floats
from beyondchance.data.options import IntervalOptions
from beyondchance.data.problem import Problem
from beyondchance.evaluation.assessment.estimates import estimate_metrics
from beyondchance.evaluation.confusion_matrix import classes_of, sample_of
from beyondchance.metrics.declaration import METRICS

RAREST = {
    2: (0.5, 0.2, 0.1, 0.03, 0.01),
    3: (1 / 3, 0.1, 0.01),
    5: (0.2, 0.05, 0.01),
    10: (0.1, 0.02),
    20: (0.05, 0.01),
}
ROWS = (30, 100, 300, 1_000, 5_000)
SKILLS = (0.1, 0.5, 0.8, 0.97)
MISTAKES = ("by share", "neighbour", "rare worse")


def class_shares(classes: int, rarest: float) -> Floats:
    """Shares that fall by a constant factor down to the rarest."""
    steps = np.arange(classes)[::-1]
    if rarest * classes > 0.999:
        return np.full(classes, 1 / classes)
    return rarest * brentq(lambda x: rarest * (x**steps).sum() - 1, 1, 1e3) ** steps


def population(classes: int, rarest: float, skill: float, mistakes: str) -> Floats:
    """Cell shares of a model that knows the answer with chance `skill`, and otherwise guesses.

    It guesses by the class shares, or mostly among the true class and its neighbours.
    In "rare worse",
    it knows the rarer classes less often, down to the cube of `skill`.
    """
    shares, at = class_shares(classes, rarest), np.arange(classes)
    guess = np.tile(shares, (classes, 1))
    if mistakes == "neighbour":
        near = np.abs(np.subtract.outer(at, at)) <= 1
        guess = 0.1 * guess + 0.9 * near / near.sum(axis=1, keepdims=True)
    knows = skill ** np.linspace(1, 3 if mistakes == "rare worse" else 1, classes)[:, None]
    return shares[:, None] * (knows * np.eye(classes) + (1 - knows) * guess)


def true_values(cells: Floats) -> dict[str, float]:
    """The metrics of a population, written out apart from the package's own formulas."""
    actual, predicted, agreed = cells.sum(axis=1), cells.sum(axis=0), np.diag(cells)
    distance = np.abs(np.subtract.outer(*[np.arange(len(cells))] * 2))
    spreads = np.sqrt((1 - actual @ actual) * (1 - predicted @ predicted))
    costs = {"kappa": distance > 0}
    if len(cells) > 2:
        costs |= {"kappa_linear": distance, "kappa_quadratic": distance**2}
    return {
        **{name: 1 - (c * cells).sum() / (actual @ c @ predicted) for name, c in costs.items()},
        "mcc": (agreed.sum() - actual @ predicted) / spreads,
        "accuracy": agreed.sum(),
        "balanced_accuracy": np.mean(agreed / actual),
        "f1_macro": np.mean(2 * agreed / (actual + predicted)),
    }


@dataclass(frozen=True)
class Labels(Setting):
    """Independent rows from a confusion table."""

    classes: int
    rarest: float
    rows: int
    skill: float
    mistakes: str

    @cached_property
    def cells(self) -> Floats:
        """The share of each cell."""
        return population(self.classes, self.rarest, self.skill, self.mistakes)

    def truth(self) -> dict[str, float]:
        return true_values(self.cells)

    def sample(self, random: np.random.Generator) -> Any:
        counts = random.multinomial(self.rows, self.cells.ravel()).reshape(self.cells.shape)
        return counts if counts.sum(axis=1).all() else None

    def estimate(self, sample: Any, kind: Any, seed: int) -> Mapping[str, bc.Estimate]:
        # This is the step of `evaluate` that makes the intervals, spared the other metrics.
        matrix = bc.ConfusionMatrix(sample)
        problem = Problem(classes_of(matrix), scale=np.arange(float(self.classes)))
        metrics = [metric for metric in METRICS if metric.name in self._names]
        options = IntervalOptions(interval=kind, seed=seed)
        return estimate_metrics(metrics, sample_of(matrix, problem), options)

    @cached_property
    def _names(self) -> set[str]:
        return set(self.truth())


def settings() -> Iterator[Labels]:
    """Every combination of classes, imbalance, size and skill. The kinds of mistake take turns."""
    mistakes = cycle(MISTAKES)
    for classes, shares in RAREST.items():
        for rarest, rows, skill in product(shares, ROWS, SKILLS):
            yield Labels(classes, rarest, rows, skill, next(mistakes))
