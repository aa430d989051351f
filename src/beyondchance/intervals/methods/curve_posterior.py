"""Redraw a coarse score tally, for the metrics of a score that have no closed-form interval."""

from collections.abc import Mapping, Sequence

import numpy as np

from beyondchance._utils.arrays import Floats, Ints, ratio, sum_by
from beyondchance.intervals.designs.design import Design, Independent
from beyondchance.intervals.draws import collect, contrast
from beyondchance.intervals.methods.prior import Caution, Places, Prior, unbiased
from beyondchance.metrics import Metric
from beyondchance.tally.score_bins import ScoreBins

_CAUTION = Caution(leaning=0.5, rarity=1, looseness=2)
# The highest point of a noisy curve is too high, most of all where the true curve is flat.
_BIAS = {"redraw": (1.0, 1.0), "peak": (1.0, 2.7)}


def curve_draws(
    values: Mapping[Metric, float],
    bins: Sequence[ScoreBins],
    keys: Ints,
    design: Design,
    sizes: Floats,
    seed: int,
) -> dict[Metric, Floats]:
    """Each metric's draws, shaped (2, draws): under a prior that leans to mistakes, then away.

    They are moved from the coarse value to the exact one in `values`. With two models' bins,
    all are the first model's less the second's. `sizes` holds each class's effective rows.
    """
    if not values:
        return {}
    random, seen = np.random.default_rng(seed), len(keys)
    side, *places = np.unravel_index(keys, (2, *map(len, bins)))
    firmness = _CAUTION.firmness(sizes)[side]
    # The pseudo-row is ranked last or first: wrongly by one model, and rightly by any other.
    side = np.append(side, [0, 1, 0, 1])
    ends = [[-1, 0, 0, -1], [0, -1, -1, 0]]
    slots = [
        side * len(own) + np.append(at, np.array(end) % len(own))
        for own, at, end in zip(bins, places, ends, strict=False)
    ]
    row_weight = ratio(sum_by(side[:seen], design.weight, 2), sizes, 0)[side]
    if isinstance(design, Independent):
        # Sampling may have gone by the class, or by how high the score is.
        quarter = slots[0] % len(bins[0]) * 4 // len(bins[0])
        row_weight = design.likely_row_weights([side, quarter])
    wrong, right = (
        Places(at, _CAUTION.shares(sizes), row_weight[at])
        for at in seen + np.arange(4).reshape(2, 2)
    )
    prior = Prior(wrong, right, _CAUTION.leaning)

    def statistic(cells: Floats) -> Floats:
        curves = [
            own.curve(sum_by(at[: cells.shape[-1]], cells, 2 * len(own)))
            for own, at in zip(bins, slots, strict=True)
        ]
        return np.array([contrast([metric(curve) for curve in curves]) for metric in values])

    def draw(count: int) -> Floats:
        cells = np.zeros((count, seen + 4), order="F")
        cells[:, :seen] = design.redraw(random, count, firmness)
        plain = statistic(cells)[:, None]
        return np.concatenate([prior.both_ways(statistic, cells, random), plain], axis=1)

    draws = {}
    coarse = statistic(design.weight)
    width = max(seen, 2 * sum(map(len, bins)), 31)
    for metric, own, centre in zip(values, collect(draw, width), coarse, strict=True):
        bias = np.nanmean(own[2]) - centre
        draws[metric] = unbiased(own[:2] + values[metric] - centre, bias, _BIAS[metric.shape])
    return draws
