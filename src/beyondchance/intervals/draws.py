"""Run a statistic on many redrawn tallies, within a fixed budget of time and memory."""

from collections.abc import Callable, Sequence

import numpy as np

from beyondchance._utils.arrays import Floats

_NUMBERS_AT_ONCE = 120_000


def collect(draw: Callable[[int], Floats], width: int) -> Floats:
    """Call `draw(count)` until there are enough draws, and join them on the last axis.

    `width` is how many numbers one draw takes.
    """
    total = 2_000 if width <= 30 else 1_000 if width <= 10_000 else 400
    step = max(_NUMBERS_AT_ONCE // width, 32)
    return np.concatenate([draw(min(step, total - done)) for done in range(0, total, step)], -1)


def tails(draws: Floats, tail: float) -> tuple[float, float]:
    """The lower and upper quantiles of the draws in which the statistic was defined."""
    ordered = np.sort(draws[~np.isnan(draws)])
    if not len(ordered):
        return np.nan, np.nan
    ranks = np.array([tail, 1 - tail]) * (len(ordered) + 1) - 1
    low, high = np.interp(ranks, np.arange(len(ordered)), ordered)
    return float(low), float(high)


def contrast(values: Sequence[Floats]) -> Floats:
    """One model's value, or the first model's less the second's."""
    return values[0] - values[1] if len(values) > 1 else values[0]


def scatter(draws: Floats) -> float:
    """The standard deviation of the draws in which the statistic was defined."""
    defined = draws[~np.isnan(draws)]
    return float(defined.std(ddof=1)) if len(defined) > 1 else np.nan


def unbiased(sides: Floats, bias: float, multiples: tuple[float, float]) -> Floats:
    """Move draws against the `bias` that redrawing showed, by each limit's safer multiple.

    A sample is biased from its population much as redraws are from the sample, so up to twice
    the bias is due; but few rows measure it badly.
    """
    moves = sorted((bias * multiple for multiple in multiples), reverse=True)
    return sides - np.nan_to_num(moves)[:, None]
