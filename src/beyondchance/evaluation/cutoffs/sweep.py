"""A metric of labels at every cut-off of a score."""

from dataclasses import dataclass, replace

import numpy as np

from beyondchance._utils.arrays import Floats, Ints
from beyondchance.data.problem import Problem
from beyondchance.metrics.declaration import Metric
from beyondchance.tally.confusion_counts import ConfusionCounts
from beyondchance.tally.scores import Curve

_AT_ONCE = 32_768


@dataclass(frozen=True)
class Sweep:
    """A metric, and what it needs to know of the two classes."""

    metric: Metric
    positive: int = 1
    penalties: Floats | None = None

    @classmethod
    def for_problem(cls, metric: Metric, problem: Problem) -> "Sweep":
        assert problem.classes.positive is not None
        return cls(metric, problem.classes.positive, problem.penalties)

    def __call__(self, curve: Curve) -> Floats:
        """The metric where each score and all above it are predicted positive."""
        return self.of(counts_at_cutoffs(curve))

    def of(self, counts: Floats) -> Floats:
        """The metric of each table in `counts`, whose first axis holds TN, FP, FN and TP."""
        truth, predicted = np.divmod(np.arange(4)[:: 1 if self.positive else -1], 2)
        like = ConfusionCounts(
            counts, truth, predicted, 2, self.positive, np.arange(2.0), self.penalties
        )
        flat = counts.reshape(4, -1)
        parts = [
            self.metric(replace(like, cells=flat[:, start : start + _AT_ONCE].T))
            for start in range(0, flat.shape[1], _AT_ONCE)
        ]
        return np.concatenate(parts).reshape(counts.shape[1:])

    def best(self, values: Floats) -> Ints:
        """Where the last axis has its best defined value: at the strictest cut-off, among ties."""
        merit = np.nan_to_num(values if self.metric.better == "higher" else -values, nan=-np.inf)
        is_best = merit >= merit.max(axis=-1, keepdims=True) - 1e-12
        return values.shape[-1] - 1 - is_best[..., ::-1].argmax(axis=-1)  # type: ignore[no-any-return]


def counts_at_cutoffs(curve: Curve) -> Floats:
    """TN, FP, FN and TP at each cut-off, stacked on a new first axis."""
    false, true = curve.negatives_from, curve.positives_from
    return np.array([false[..., :1] - false, false, true[..., :1] - true, true])
