"""Recall at a false-positive rate, with the interval method that it needs."""

import math
from bisect import bisect_left
from collections.abc import Mapping

import numpy as np

from beyondchance._utils.arrays import Floats, ratio
from beyondchance.intervals.designs.design import weight_per_row
from beyondchance.intervals.estimate import Limits
from beyondchance.intervals.formulas import clopper_pearson, narrowed
from beyondchance.intervals.protocol import Method, Statistic, Values
from beyondchance.intervals.samples.rows import RowSample
from beyondchance.metrics.declaration import ONE_SIDED, Parameter, metric
from beyondchance.tally.scores import Curve, ScoreTally


def _is_allowed(rate: float, curve: Curve) -> np.ndarray:
    # The margin keeps 29 of 100 within 0.29, which rounding would put just outside.
    return curve.negatives_from <= rate * (1 + 1e-12) * curve.negative_total[..., None]


class OperatingPoint(Method):
    """It reads the exact curve, because one bin can hold all the doubt about the cut-off."""

    name = "order statistics"
    description = (
        "binomial limits for the recall at the cut-off, combined (Zou and Donner 2008) with its "
        "range over all cut-offs whose own binomial limits allow that false-positive rate"
    )
    tallies = (ScoreTally,)
    needs = ("parameter",)

    def limits(self, values: Values, sample: RowSample) -> Mapping[Statistic, Limits]:
        return {x: self._around(value, x.argument or 0, sample) for x, value in values.items()}

    def _around(self, value: float, rate: float, sample: RowSample) -> Limits:
        curve, bins = sample.models[0].tallies[ScoreTally].curve, sample.models[0].bins
        (keys, design), tail = sample.binned([bins]), narrowed(sample.options.tail, sample.units)
        side, place = np.divmod(keys, len(bins))
        cutoff = curve.scores.take(np.count_nonzero(~_is_allowed(rate, curve)), mode="clip")
        # For each class, its cells at or above the cut-off and those below.
        is_flagged = place >= bins.locate(np.asarray(cutoff))
        hit, miss = (np.equal.outer(side, [0, 1]) & x[:, None] for x in (is_flagged, ~is_flagged))
        per_negative, per_positive = weight_per_row(design, lambda x: (x @ hit, x @ miss))

        def recall_where(end: int) -> float:
            """At the loosest cut-off whose false-positive rate has this limit within `rate`."""

            def fits(at: int) -> bool:
                false = curve.negatives_from[at] / per_negative
                spared = curve.negative_total / per_negative - false
                return bool(clopper_pearson(false, spared, tail)[end] <= rate)

            at = bisect_left(range(len(curve.scores)), True, key=fits)
            return float(curve.positives[at:].sum() / curve.positive_total)

        rows = curve.positive_total / per_positive
        low, high = clopper_pearson(value * rows, (1 - value) * rows, tail)
        down = math.hypot(value - low, value - recall_where(1))
        up = math.hypot(high - value, recall_where(0) - value)
        return Limits(value - down, value + up, self.name)


@metric(
    ScoreTally,
    "Recall at FPR {:g}",
    parameter=Parameter("x", "a rate above 0 and below 1", lambda x: 0 < x < 1, "0.05"),
    interval=OperatingPoint(),
    undefined_when=ONE_SIDED,
    chance=lambda rate, _: rate,
)
def recall_at_fpr(rate: float, curve: Curve) -> Floats:
    """What share of the positives is found, if at most a share x of the negatives may be flagged?

    The recall at the loosest cut-off whose false-positive rate is at most x. Tied scores move
    together, and nothing is interpolated.
    """
    found = (curve.positives * _is_allowed(rate, curve)).sum(axis=-1)
    return ratio(found, curve.positive_total * (curve.negative_total > 0))
