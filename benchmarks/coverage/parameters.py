"""The metrics that take a parameter: recall at a false-positive rate, and top-k accuracy."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import cycle, product
from typing import Any, ClassVar

import numpy as np
from scipy.special import ndtr, softmax

import beyondchance as bc
from benchmarks.coverage import designs
from benchmarks.coverage.engine import Setting
from benchmarks.coverage.scores import SHAPES, Binormal, Scores
from beyondchance.evaluation.accumulation.roles import columns_of, outputs_of
from beyondchance.evaluation.accumulator import Accumulated, accumulate
from beyondchance.evaluation.assessment.estimates import estimate_metrics
from beyondchance.evaluation.assessment.request import Request
from beyondchance.io.sources.arguments import gather
from beyondchance.metrics.registry import forms_of


def _estimate(name: str, columns: Mapping[str, Any], **options: Any) -> dict[str, bc.Estimate]:
    """What `evaluate` gives for one metric, under its name without the value."""
    request = Request.of(options, metrics=name)
    source = gather(columns_of(columns, outputs_of(None, columns["y_score"])))
    model = Accumulated(accumulate(source, request)).samples[None][""]
    estimates = estimate_metrics(forms_of(name, "metrics"), model, request.intervals)
    return {name.partition("@")[0]: estimates[name]}


def _true_recall(model: Binormal, rate: float) -> float:
    cuts = model.gap / 2 + np.arange(-120_000, 120_001) / 10_000
    if grades := SHAPES[model.shape][1]:
        cuts = model.gap / 2 + np.append(np.arange(1 - grades / 2, grades / 2), np.inf)
    return float(ndtr((model.gap - cuts[ndtr(-cuts) <= rate].min()) / model.spread))


@dataclass(frozen=True)
class RecallAtRate(Setting):
    """The rows of another setting that has one score."""

    rivals: ClassVar = ("bootstrap",)
    rate: float
    of: Any

    def truth(self) -> dict[str, float]:
        return {"recall_at_fpr": _true_recall(self.of.model, self.rate)}

    def sample(self, random: np.random.Generator) -> Any:
        rows = self.of.sample(random)
        return (
            dict(zip(("y_true", "y_score"), rows, strict=True)) if isinstance(rows, tuple) else rows
        )

    def estimate(self, sample: Any, kind: str, seed: int) -> Mapping[str, bc.Estimate]:
        if kind == "bootstrap" and len(sample["y_true"]) > 1_000:
            return {"recall_at_fpr": bc.Estimate(np.nan)}  # it would take hours
        return _estimate(f"recall_at_fpr@{self.rate}", sample, interval=kind, seed=seed)


@dataclass(frozen=True)
class TopK(Setting):
    """Ten equal classes. The truth is taken from a million rows."""

    rivals: ClassVar = ("classical",)
    k: int
    rows: int
    gap: float
    design: str

    def _draw(self, random: np.random.Generator, rows: int) -> dict[str, Any]:
        truth, group = random.integers(10, size=rows), np.arange(rows) // 10
        is_grouped = self.design == "groups"
        skill = self.gap + is_grouped * random.standard_normal(rows)[group]
        marker = random.standard_normal((rows, 10)) + skill[:, None] * np.eye(10)[truth]
        return {
            "y_true": truth,
            "y_score": softmax(marker.round() if self.design == "ties" else marker, axis=1),
            "groups": group if is_grouped else None,
            "sample_weight": random.lognormal(size=rows) if self.design == "weights" else None,
        }

    def truth(self) -> dict[str, float]:
        random, rows = np.random.default_rng(0), self._draw(np.random.default_rng(1), 1_000_000)
        table = rows["y_score"] * (1 + 1e-9 * random.random((1_000_000, 10)))  # breaks ties
        above = table > np.take_along_axis(table, rows["y_true"][:, None], axis=1)
        return {"top_k_accuracy": float(np.mean(above.sum(axis=1) < self.k))}

    def sample(self, random: np.random.Generator) -> Any:
        return self._draw(random, self.rows)

    def estimate(self, sample: Any, kind: str, seed: int) -> Mapping[str, bc.Estimate]:
        return _estimate(f"top_k_accuracy@{self.k}", sample, interval=kind, seed=seed)


def settings() -> Iterator[Setting]:
    """From few rows to many, and with groups and weights. Shapes, rates and k take turns."""
    shapes, rates, ks = cycle(SHAPES), cycle((0.01, 0.05, 0.2)), cycle((2, 5, 3))
    for rows, rarest, area in product((100, 1_000, 10_000), (0.5, 0.05), (0.6, 0.8, 0.97)):
        yield from (RecallAtRate(x, Scores(rarest, rows, area, next(shapes))) for x in (0.01, 0.1))
        next(shapes)
    for rate, area in ((0.01, 0.8), (0.01, 0.97), (0.001, 0.9)):
        yield RecallAtRate(rate, Scores(0.3, 100_000, area, "equal"))
    for design in (*designs.grouped(), *designs.weighted()):
        yield RecallAtRate(next(rates), design)
    for setting in product((100, 300, 2_000), (1.0, 3.0), ("plain", "ties", "groups", "weights")):
        yield TopK(next(ks), *setting)
