"""The interval for an area under the ROC curve."""

import math
from collections.abc import Callable

import numpy as np

from beyondchance._utils.arrays import Floats
from beyondchance.intervals.designs.design import Spread
from beyondchance.intervals.formulas import critical
from beyondchance.intervals.methods.mover import VarianceMethod
from beyondchance.intervals.protocol import Statistic
from beyondchance.intervals.samples.rows import RowSample

# The model's variance counts for as much as this many rows' worth of DeLong's.
_MODEL_SUPPORT = 4.0
# It assumes equally spread classes. A small class that is spread more widely varies this much more.
_UNEQUAL_SPREAD = 1.8
_SKEW = 0.1  # allows for a class of one or two rows, whose mean is far from normal


class NewcombeDeLong(VarianceMethod):
    """For an area under a ROC curve, a mean of such areas, or a rescaling of one."""

    name = "Newcombe-DeLong score"
    description = (
        "a score interval with Newcombe's (2006) variance, which gives way to DeLong's (1988) as "
        "the sample grows"
    )
    within_classes = True

    def ends(self, statistic: Statistic, value: float, sample: RowSample) -> tuple[float, float]:
        (floor, ceiling), spread = statistic.bounds, sample.spread(statistic)
        span, sizes = ceiling - floor, sample.class_sizes(statistic)
        scaled = Spread(spread.variance / span**2, spread.fourth / span**4)
        z = critical(sample.options.tail, sample.units)
        low, high = _area_limits((value - floor) / span, scaled, sizes[sizes > 0], z)
        return floor + span * low, floor + span * high


NEWCOMBE_DELONG = NewcombeDeLong()


def _area_limits(area: float, spread: Spread, sizes: Floats, z: float) -> tuple[float, float]:
    """A score interval: every true area from which the observed one is at most `z` errors away.

    Newcombe's (2006) model says how the variance changes with the area, and on small samples
    also how large it is. DeLong's estimate takes over the size as more rows support it.
    `sizes` holds each class's effective number of rows.
    """
    area = min(max(area, 0), 1)  # sums of weights can round to just outside
    # Two classes give the usual 1 / (m n); with more, the mean is over several contests.
    mean_inverse = float(np.mean(1 / sizes))
    pairs = float(np.prod(sizes)) if len(sizes) == 2 else len(sizes) / 2 / mean_inverse**2
    others = pairs * mean_inverse / (len(sizes) / 2) - 1

    def model(true: float) -> float:
        shape = (1 - true) / (2 - true) + true / (1 + true)
        return true * (1 - true) * (1 + others * shape) / pairs

    measured = spread.variance / model(area) if 0 < area < 1 else 0.0
    support = min(spread.support, max(float(sizes.min()) - 1, 0))
    assumed = _UNEQUAL_SPREAD - (_UNEQUAL_SPREAD - 1) * float(sizes.min() / sizes.max())
    scale = (support * measured + _MODEL_SUPPORT * assumed) / (support + _MODEL_SUPPORT)

    slack = _SKEW / max(float(sizes.min()), 1) ** 2

    def is_plausible(true: float) -> bool:
        return abs(true - area) <= slack + z * math.sqrt(scale * model(true))

    return _edge(is_plausible, area, 0), _edge(is_plausible, area, 1)


def _edge(holds: Callable[[float], bool], inside: float, outside: float) -> float:
    for _ in range(44):
        middle = (inside + outside) / 2
        inside, outside = (middle, outside) if holds(middle) else (inside, middle)
    return inside
