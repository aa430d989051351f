"""What is being asked: the classes, the costs of mistakes and the kind of interval."""

from dataclasses import dataclass, replace
from typing import Any

from beyondchance._utils.arrays import Floats
from beyondchance.data.classes import Classes
from beyondchance.data.rows import Scoring
from beyondchance.evaluation.assessment.threshold_sweep import Sweep
from beyondchance.evaluation.confusion_matrix import ConfusionMatrix, table_of
from beyondchance.intervals.estimate import Settings
from beyondchance.metrics import METRICS, Metric
from beyondchance.tally.confusion_counts import ConfusionCounts
from beyondchance.tally.tallies import Tallies
from beyondchance.validation.matrices.kappa_weights import to_penalties
from beyondchance.validation.sampling.strata import Strata


@dataclass(frozen=True)
class Problem:
    """The part of an evaluation that all its models and segments share."""

    classes: Classes
    settings: Settings
    scale: Floats | None = None
    penalties: Floats | None = None
    source: str = ""  # the files, for a report's title
    weighted: bool = False
    groups: int = 0
    strata: Strata | None = None
    is_map: bool = False  # reports then use the terms of land-cover mapping
    block_size: int = 0  # for rasters, whose groups are squares of this many cells a side

    @classmethod
    def of(
        cls, classes: Classes, settings: Settings, ordinal: bool, kappa_weights: Any
    ) -> "Problem":
        """Check the options for weighted kappa against the classes."""
        penalties = None if kappa_weights is None else to_penalties(kappa_weights, classes)
        return cls(classes, settings, classes.scale() if ordinal else None, penalties)

    @property
    def nouns(self) -> tuple[str, str]:
        """What a row and a group are called."""
        return ("cell", "block") if self.block_size else ("row", "group")

    def table(self, matrix: ConfusionMatrix) -> ConfusionCounts:
        """A confusion matrix as formulas take it."""
        return replace(table_of(matrix), scale=self.scale, penalties=self.penalties)

    def sweep(self, metric: Metric) -> Sweep:
        """A metric of labels at each cut-off of a score."""
        assert self.classes.positive is not None
        return Sweep(metric, self.classes.positive, self.penalties)

    def metrics(self, tallies: Tallies, scoring: Scoring | None) -> dict[str, Metric]:
        """The metrics that apply to a model. A metric's one-score form goes before its other."""
        has = {
            "labels": tallies.confusion is not None,
            "score": tallies.scores is not None,
            "probabilities": tallies.probabilities is not None,
            "shares": tallies.shares is not None,
            None: True,
            "positive": self.classes.positive is not None,
            "order": self.scale is not None,
            "penalties": self.penalties is not None,
            "probability": scoring is not None and scoring.is_probability,
        }
        found: dict[str, Metric] = {}
        for kind in ("labels", "score", "probabilities", "shares"):
            for metric in METRICS:
                if metric.kind == kind and has[kind] and has[metric.needs]:
                    found.setdefault(metric.name, metric)
        return found
