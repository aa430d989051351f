"""Say so if a tally had to round its numbers, and bound what that can have changed."""

import math
from collections.abc import Mapping
from dataclasses import replace

from beyondchance._utils import Finding, join
from beyondchance.intervals.estimate import Estimate
from beyondchance.metrics.declaration import Metric
from beyondchance.tally.tallies import Tallies

THINNED = Finding(
    "rows_thinned",
    "There are too many rows to keep, so the intervals of scores and probabilities rest on a "
    "weighted sample of them, and with groups may be wider than need be. The values use every row.",
)


def with_rounding_notes(
    estimates: Mapping[str, Estimate], metrics: Mapping[str, Metric], tallies: Tallies
) -> tuple[dict[str, Estimate], list[Finding]]:
    """The estimates widened by each bound and with a note on it, and a finding that lists them."""
    noted, bounds = dict(estimates), {}
    for name, metric in metrics.items():
        tally, estimate = tallies[metric.tally], estimates[name]
        if tally.is_rounded and metric.rounding_error and not math.isnan(estimate.value):
            bounds[name] = bound = float(metric.rounding_error(tally.operand))
            low, high = (metric.in_range(x) for x in (estimate.low - bound, estimate.high + bound))
            note = f"{estimate.note or ''} Off by at most {_rounded_up(bound)}, from rounding."
            noted[name] = replace(estimate, low=low, high=high, note=note.strip())
    if not bounds:
        return noted, []
    message = (
        "There are too many distinct numbers to keep, so their last digits were dropped to bound "
        "the memory. That can have moved "
        f"{join(f'{name} by {_rounded_up(bound)}' for name, bound in bounds.items())} at most. "
        "Other metrics of scores have no such bound. Predictions were made before rounding."
    )
    return noted, [Finding("numbers_rounded", message)]


def _rounded_up(bound: float) -> str:
    return f"{bound * 1.05:.2g}"
