"""Intervals that have a closed form."""

import math
from typing import Any

import numpy as np
from scipy import special

from beyondchance._utils.arrays import Floats, ratio
from beyondchance.intervals.designs.design import Spread
from beyondchance.intervals.estimate import Limits

LARGE_SAMPLE = "large-sample"


def critical(tail: float, units: float = math.inf) -> float:
    """The normal quantile, or Student's where the variance comes from a few units."""
    return float(-special.ndtri(tail) if math.isinf(units) else -special.stdtrit(units - 1, tail))


def narrowed(tail: float, units: float) -> float:
    """The tail that gives a normal-shaped interval the width of Student's."""
    return float(special.ndtr(-critical(tail, units)))


def normal(value: float, se: float, tail: float, units: float = math.inf) -> Limits:
    """The value plus and minus so many standard errors."""
    reach = critical(tail, units) * se
    return Limits(value - reach, value + reach, LARGE_SAMPLE)


def clopper_pearson(hits: Floats, misses: Floats, tail: float) -> tuple[Floats, Floats]:
    """Exact limits for proportions. The counts may be effective ones, with fractions."""
    hits, misses = hits.round(6), misses.round(6)
    low = np.where(hits > 0, special.betaincinv(hits, misses + 1, tail), 0)
    high = np.where(misses > 0, 1 - special.betaincinv(misses, hits + 1, tail), 1)
    return low, high


def lower_limit(hits: Floats, misses: Floats, unseen: Floats, tail: float) -> Floats:
    """Clopper and Pearson's, if a miss that the sample lacks could count for `unseen` rows.

    Their limit allows for one more miss. This allows for half a heavy one if that is more, and
    matches a beta distribution to the mean and variance.
    """
    extra = np.maximum(unseen / 2, 1)
    more, total = misses + extra, hits + misses + extra
    scatter = more * hits * (more + hits * (misses + extra * np.maximum(unseen, 1)) / more)
    scale = ratio(hits * more * total, scatter, 1)
    return np.where(hits > 1e-9, special.betaincinv(hits * scale, more * scale, tail), 0)


def beyond_noise(gap: float, sizes: Floats, tail: float) -> float:
    """The least true KS from which noise alone could make `gap`, if the true curve is nearly flat.

    It is 0 until Kolmogorov's test, with Stephens's (1970) correction, rejects. The allowance
    then fades, because a clear peak has fewer rivals and redraws describe it well.
    """
    root = 1 / math.sqrt(np.sum(1 / sizes))
    scale = root + 0.12 + 0.11 / root
    seen, noise = gap * scale, float(special.kolmogi(tail))
    if seen <= noise:
        return 0.0
    # The root of seen = true + noise / (1 + true / 2).
    half = seen / 2 - 1
    return (half + math.sqrt(half**2 + 2 * (seen - noise))) / scale


def mean_loss(value: float, spread: Spread, rows: float, worst: float, tail: float) -> Limits:
    """Limits for the mean of a loss that is never negative, and often rare but large.

    A gamma distribution is matched to the mean and variance. For the upper limit, part of a row
    with the `worst` loss joins the sample, which may have missed such rows (after Fay and Feuer
    1997).
    """

    def quantile(mean: float, variance: float, inverse: Any) -> float:
        if variance <= 1e-18 * mean**2:
            return mean
        return float(inverse(mean**2 / variance, tail) * variance / mean)

    unseen = (worst - value) / (rows + 1)
    low = (
        quantile(value, spread.variance, special.gammaincinv) * rows / (rows + 0.5) if value else 0
    )
    high = quantile(value + 0.5 * unseen, spread.variance + 0.5 * unseen**2, special.gammainccinv)
    return Limits(low, high, "gamma")
