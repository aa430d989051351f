"""The interval for the mean of a loss that is never negative, and often rare but large."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from beyondchance._utils.arrays import Floats
from beyondchance.intervals.formulas import narrowed
from beyondchance.intervals.methods.mover import Ends, VarianceMethod
from beyondchance.intervals.protocol import Statistic
from beyondchance.intervals.samples.rows import RowSample
from beyondchance.tally.scores import Curve, ScoreTally


class GammaLoss(VarianceMethod):
    """For a mean loss. After Fay and Feuer (1997)."""

    name = "gamma"
    description = (
        "a gamma distribution matched to the mean loss and its variance, with allowance for one "
        "bad row that the sample may have missed"
    )

    def ends(self, statistic: Statistic, value: float, sample: RowSample) -> Ends:
        # Among n rows, a calibrated model's least likely outcome has a chance of about 1 / n.
        worst, rows = statistic.bounds[1], sample.class_sizes(statistic).sum()
        worst = worst if math.isfinite(worst) else value + math.log(rows + 1)
        if statistic.tally is ScoreTally:
            # A positive row with the lowest score that was seen, and a negative with the highest.
            curve = sample.models[0].operand(statistic)
            positives, negatives = np.array([[[1.0, 0], [0, 0]], [[0, 0], [0, 1]]])
            ends = Curve(curve.scores[[0, -1]], positives, negatives, curve.flipped)
            worst = min(worst, float(statistic(ends).max()))
        return _mean_loss(statistic, value, worst, sample)


@dataclass(frozen=True)
class GammaShortfall(GammaLoss):
    """For a statistic that falls short of its best by a mean loss."""

    worst_row: Callable[[Any], Floats] | None = None  # its value there, if not its lower bound
    best: float | None = None  # if not its upper bound

    def ends(self, statistic: Statistic, value: float, sample: RowSample) -> Ends:
        worst, best = statistic.bounds[0], self.best or statistic.bounds[1]
        if self.worst_row:
            worst = float(self.worst_row(sample.models[0].operand(statistic)))
        way = math.copysign(1, worst - best)  # a negative denominator puts the worst above the best
        losses = _mean_loss(statistic, max(way * (value - best), 0), abs(worst - best), sample)
        low, high = sorted(best + way * loss for loss in losses)
        return low, high


GAMMA_LOSS = GammaLoss()


def _mean_loss(statistic: Statistic, loss: float, worst: float, sample: RowSample) -> Ends:
    """For the upper limit, half a row with the `worst` loss joins the sample."""
    variance, rows = sample.spread(statistic).variance, sample.class_sizes(statistic).sum()

    def quantile(mean: float, variance: float, inverse: Any) -> float:
        if variance <= 1e-18 * mean**2:
            return mean
        tail = narrowed(sample.options.tail, sample.units)
        return float(inverse(mean**2 / variance, tail) * variance / mean)

    unseen = (worst - loss) / (rows + 1)
    low = quantile(loss, variance, special.gammaincinv) * rows / (rows + 0.5) if loss else 0
    return low, quantile(loss + 0.5 * unseen, variance + 0.5 * unseen**2, special.gammainccinv)
