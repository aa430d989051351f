"""Stratified samples, a probability per class, and a threshold chosen on the same rows."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import Any, ClassVar

import numpy as np
from scipy.special import ndtr, softmax

import beyondchance as bc
from benchmarks.coverage.engine import Setting
from benchmarks.coverage.labels import class_shares, population, true_values
from benchmarks.coverage.scores import Binormal


@dataclass(frozen=True)
class Strata(Setting):
    """The same number of rows from each of four map classes. The rarest true class is judged."""

    per_stratum: int
    skill: float

    @cached_property
    def cells(self) -> np.ndarray:
        """The share of each cell, with the truth in rows."""
        return population(4, 0.02, self.skill, "by share")

    def truth(self) -> dict[str, float]:
        whole, area = true_values(self.cells), self.cells[-1].sum()
        rare = {"area": area, "recall": self.cells[-1, -1] / area}
        return {"kappa": whole["kappa"], "accuracy": whole["accuracy"], **rare}

    def sample(self, random: np.random.Generator) -> Any:
        return random.multinomial(self.per_stratum, (self.cells / self.cells.sum(axis=0)).T).T

    def estimate(self, sample: Any, kind: Any, seed: int) -> Mapping[str, bc.Estimate]:
        options = {"strata_sizes": dict(enumerate(self.cells.sum(axis=0))), "positive": 3}
        result = bc.evaluate(bc.ConfusionMatrix(sample), interval=kind, seed=seed, **options)
        return result.metrics | {"area": result.areas[3]}


@dataclass(frozen=True)
class Probabilities(Setting):
    """Three classes, with calibrated probabilities. The truth is taken from two million rows."""

    rivals: ClassVar = ("classical",)
    rarest: float
    rows: int
    gap: float

    def _draw(self, random: np.random.Generator, rows: int) -> tuple[np.ndarray, np.ndarray]:
        shares = class_shares(3, self.rarest)
        truth = random.choice(3, rows, p=shares)
        marker = random.standard_normal((rows, 3)) + self.gap * np.eye(3)[truth]
        return truth, softmax(self.gap * marker + np.log(shares), axis=1)

    def truth(self) -> dict[str, float]:
        truth, table = self._draw(np.random.default_rng(0), 2_000_000)
        whole = bc.evaluate(truth, y_score=table, interval="none")
        names = ("roc_auc_ovr", "roc_auc_ovo", "log_loss", "multinomial_kappa", "brier_skill")
        return {name: whole[name].value for name in names}

    def sample(self, random: np.random.Generator) -> Any:
        truth, table = self._draw(random, self.rows)
        return (truth, table) if len(set(truth)) == 3 else None

    def estimate(self, sample: Any, kind: Any, seed: int) -> Mapping[str, bc.Estimate]:
        return bc.evaluate(sample[0], y_score=sample[1], interval=kind, seed=seed).metrics


@dataclass(frozen=True)
class Thresholds(Setting):
    """The kappa to expect of a chosen threshold, less what that threshold truly gets."""

    rivals: ClassVar = ()
    rarest: float
    rows: int
    area: float

    def truth(self) -> dict[str, float]:
        return {"expected": 0.0}

    def sample(self, random: np.random.Generator) -> Any:
        positive, gap = random.random(self.rows) < self.rarest, Binormal(0.5, self.area).gap
        return (
            (positive, random.standard_normal(self.rows) + gap * positive)
            if positive.any()
            else None
        )

    def estimate(self, sample: Any, kind: Any, seed: int) -> Mapping[str, bc.Estimate]:
        choice = bc.best_threshold(*sample, seed=seed)
        below = ndtr(choice.threshold - np.array([0, Binormal(0.5, self.area).gap]))
        cells = np.column_stack([below, 1 - below]) * [[1 - self.rarest], [self.rarest]]
        true, own = true_values(cells)["kappa"], choice.expected
        return {"expected": replace(own, low=own.low - true, high=own.high - true)}


def settings() -> Iterator[Setting]:
    """A few of each."""
    yield from (Strata(*own) for own in product((25, 100), (0.6, 0.9)))
    yield from (Probabilities(0.1, *own) for own in product((50, 500), (1.0, 3.0)))
    yield from (Thresholds(0.3, 60, 0.75), Thresholds(0.05, 400, 0.9))
