"""Two-sided p-values for a difference between two models on the same rows."""

import math
from dataclasses import asdict

import numpy as np
from scipy import special

from beyondchance._utils.arrays import Floats
from beyondchance.data.options import IntervalOptions
from beyondchance.intervals.estimate import Difference, Limits, Outcome, estimate
from beyondchance.intervals.formulas import critical
from beyondchance.intervals.protocol import DESCRIPTIONS, Statistic

CORRECTED = "Nadeau-Bengio corrected t"
DESCRIPTIONS[CORRECTED] = (
    "the mean of the folds' differences, with its variance widened for the training rows that "
    "folds share (Nadeau and Bengio 2003)"
)
_FEWEST_IN_A_TAIL = 10


def mcnemar(only_first: float, only_second: float) -> Outcome:
    """The exact test, from the numbers of rows that just one of the models got right."""
    fewer, more = min(only_first, only_second), max(only_first, only_second)
    tail = special.betainc(more, fewer + 1, 0.5) if more else 1.0
    return Outcome(min(2 * float(tail), 1.0), "exact McNemar")


def by_error(value: float, se: float, units: float, test: str) -> Outcome:
    """From a standard error; by Student's distribution if few units gave it."""
    if se == 0:
        # No row tells the models apart, or all do so alike, and then nothing says how surely.
        return Outcome(1.0, test) if value == 0 else Outcome()
    return Outcome(_two_sided(abs(value) / se, units), test)


def by_draws(sides: Floats, units: float, test: str) -> Outcome:
    """Twice the share of draws on the far side of zero, under the prior that makes it largest."""
    tails = np.array([[_share_up_to_zero(x * side) for side in sides] for x in (1, -1)])
    if np.isnan(tails).any():
        return Outcome()
    return Outcome(_two_sided(max(-special.ndtri(tails.max(axis=1).min()), 0), units), test)


def _share_up_to_zero(draws: Floats) -> float:
    draws = draws[~np.isnan(draws)]
    if len(draws) < 2:
        return math.nan
    count = int(np.count_nonzero(draws <= 1e-12))
    if count >= _FEWEST_IN_A_TAIL or not draws.std():
        return max(count, 1) / len(draws)
    # Further out than the draws can resolve, a normal tail takes over, within what they allow.
    normal = float(special.ndtr(-draws.mean() / draws.std()))
    return min(max(normal, count / len(draws)), (count + 1) / len(draws))


def _two_sided(z: float, units: float) -> float:
    return 2 * float(special.ndtr(-z) if math.isinf(units) else special.stdtr(units - 1, -z))


def holm(p: Floats) -> Floats:
    """Holm's (1979) adjustment. Tests with no p-value don't count."""
    order = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    adjusted = np.full(len(p), np.nan)
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1)).clip(max=1)
    return adjusted


def difference(
    statistic: Statistic,
    value: float,
    limits: Limits | None,
    se: float,
    outcome: Outcome,
    options: IntervalOptions,
) -> Difference:
    """Put a difference together. A default interval never claims more than its test does."""
    if limits and options.interval == "auto" and outcome.p >= 1 - options.level:
        limits = Limits(min(limits.low, 0), max(limits.high, 0), limits.method)
    reach = statistic.bounds[1] - statistic.bounds[0]
    fitted = estimate(value, (-reach, reach), limits, options.level, se)
    z = value / se if se > 0 else math.nan
    return Difference(**asdict(fitted), **asdict(outcome), p_holm=outcome.p, z=z)


def across_folds(
    statistic: Statistic, gaps: Floats, overlap: float, options: IntervalOptions
) -> Difference:
    """The mean of each fold's difference, by Nadeau and Bengio's (2003) corrected t-test.

    Folds share training rows, so the plain t-test finds too much. `overlap` is the number of
    test rows over that of training rows.
    """
    gaps = gaps[~np.isnan(gaps)]
    if len(gaps) < 2:
        note = "Undefined: fewer than two folds have a value for both models."
        return Difference(math.nan, level=options.level, note=note)
    value, se = float(gaps.mean()), math.sqrt((1 / len(gaps) + overlap) * gaps.var(ddof=1))
    if se < 1e-12:
        # Folds that happen to agree don't make the difference certain.
        note = "No interval: every fold has the same difference."
        p, test = (1.0, CORRECTED) if value == 0 else (math.nan, None)
        return Difference(value, level=options.level, note=note, p=p, test=test)
    reach = critical(options.tail, len(gaps)) * se
    limits = Limits(value - reach, value + reach, CORRECTED)
    outcome = by_error(value, se, len(gaps), CORRECTED)
    return difference(statistic, value, limits, se, outcome, options)
