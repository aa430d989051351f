"""Redraw a coarse score tally, for the metrics of a score that have no closed-form interval."""

import numpy as np

from beyondchance.arrays import Floats, Ints, sum_by
from beyondchance.intervals.coarse import Bins
from beyondchance.intervals.designs import Design
from beyondchance.intervals.draws import collect, tails
from beyondchance.intervals.estimate import Limits, Settings
from beyondchance.intervals.formulas import narrowed
from beyondchance.metrics import Metric


def curve_limits(
    values: dict[Metric, float], bins: Bins, keys: Ints, design: Design, settings: Settings
) -> dict[Metric, Limits]:
    """Limits from redrawn bins, moved so that they centre on the exact value."""
    metrics, random, size = list(values), settings.random(), 2 * len(bins)

    def draw(count: int) -> Floats:
        curve = bins.curve(sum_by(keys, design.redraw(random, count), size))
        return np.array([metric(curve) for metric in metrics])

    coarse = bins.curve(sum_by(keys, design.weight, size))
    limits = {}
    for metric, draws in zip(metrics, collect(draw, 4 * size), strict=True):
        moved = draws + values[metric] - metric(coarse)
        limits[metric] = Limits(
            *tails(moved, narrowed(settings.tail, design.units)), "Dirichlet posterior"
        )
    return limits
