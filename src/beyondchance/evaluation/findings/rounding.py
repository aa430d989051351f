"""Say so if a tally had to round its numbers, and bound what that can have changed."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from beyondchance._utils.findings import Finding
from beyondchance._utils.messages import join
from beyondchance.intervals.estimate import Estimate
from beyondchance.metrics.scores.ranking import ks
from beyondchance.tally.scores import Curve
from beyondchance.tally.tallies import Tallies

THINNED = Finding(
    "rows_thinned",
    "There are too many rows to keep, so the intervals of scores and probabilities rest on a "
    "weighted sample of them, and with groups may be wider than need be. The values use every row.",
)


def with_rounding_notes(
    estimates: Mapping[str, Estimate], tallies: Tallies
) -> tuple[dict[str, Estimate], list[Finding]]:
    """The estimates with a note on each bound, and a finding that lists the bounds."""
    bounds: dict[str, float] = {}
    scores, matrix = tallies.scores, tallies.probabilities
    if scores and scores.sides.rounding.bits and not np.isnan(estimates["ks"].value):
        curve = scores.curve
        bounds |= {"roc_auc": _area_error(curve), "ks": _ks_error(curve)}
        bounds["gini"] = 2 * bounds["roc_auc"]
    present = np.flatnonzero(matrix.actual).tolist() if matrix else []
    if matrix and len(present) > 1 and any(x.rounding.bits for x in matrix.columns):
        bounds["roc_auc_ovr"] = float(np.mean([_area_error(matrix.curve(x)) for x in present]))
    if tallies.shares and tallies.shares.pe_error:
        bounds["multinomial_pe"] = tallies.shares.pe_error
    noted = dict(estimates)
    for name, bound in bounds.items():
        note = f"Off by at most {_rounded_up(bound)}, from rounding."
        noted[name] = replace(noted[name], note=f"{noted[name].note or ''} {note}".strip())
    if not bounds:
        return noted, []
    message = (
        "There are too many distinct numbers to keep, so their last digits were dropped to bound "
        "the memory. That can have moved "
        f"{join(f'{name} by {_rounded_up(bound)}' for name, bound in bounds.items())} at most. "
        "Predictions were made before rounding."
    )
    return noted, [Finding("numbers_rounded", message)]


def _rounded_up(bound: float) -> str:
    return f"{bound * 1.05:.2g}"


def _area_error(curve: Curve) -> float:
    """Each pair of rows that is now tied counts half, and may truly count 0 or 1."""
    tied = curve.positives @ curve.negatives
    return float(tied / curve.positive_total / curve.negative_total / 2)


def _ks_error(curve: Curve) -> float:
    """Within a tie, all of one class may truly lie above all of the other."""
    gaps = curve.separation / (curve.positive_total * curve.negative_total)
    highest = (gaps + curve.negatives / curve.negative_total).max()
    lowest = (gaps - curve.positives / curve.positive_total).min()
    return float(max(highest, -lowest) - ks(curve))
