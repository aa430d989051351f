"""Differences between two models on the same rows, from their joint tallies."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from beyondchance._utils.arrays import Floats
from beyondchance.intervals import formulas, significance
from beyondchance.intervals.designs.design import Design, Independent, Spread
from beyondchance.intervals.draws import scatter
from beyondchance.intervals.estimate import Difference, Estimate, Limits, Settings
from beyondchance.intervals.joint_sample import Linked
from beyondchance.intervals.methods import wald as usual
from beyondchance.intervals.methods.curve_posterior import curve_draws
from beyondchance.intervals.methods.table_posterior import posterior_draws
from beyondchance.intervals.scores import from_draws
from beyondchance.intervals.significance import Outcome, difference
from beyondchance.metrics import Metric
from beyondchance.metrics.labels.agreement import accuracy
from beyondchance.tally.confusion_counts import ConfusionCounts
from beyondchance.tally.score_bins import ScoreBins

_REDRAWS, _BOOTSTRAP, _WALD = "paired redraws", "paired bootstrap", "paired Wald"


def label_differences(
    values: Mapping[Metric, float], like: ConfusionCounts, linked: Linked, settings: Settings
) -> dict[str, Difference]:
    """Test these defined differences. `like` is either model's table."""
    keys, design = linked.label_design()
    truth, *predicted = np.unravel_index(keys, (like.size,) * 3)
    tables = [replace(like, cells=design.weight, rows=truth, columns=own) for own in predicted]
    metrics, units = list(values), design.units
    errors = dict(zip(metrics, usual.standard_errors(metrics, tables, design), strict=True))

    found: dict[Metric, tuple[Limits | None, Outcome]] = dict.fromkeys(metrics, (None, Outcome()))
    if settings.kind == "auto":
        for m, sides in posterior_draws(metrics, tables, design, settings.seed).items():
            found[m] = _from_posterior(values[m], sides, units, settings)
    elif settings.kind == "bootstrap":
        for m, draws in usual.resampled(metrics, tables, design, settings).items():
            found[m] = _from_bootstrap(draws, settings)
    elif settings.kind == "classical":
        for m, error in usual.completed(errors, tables, design, settings).items():
            found[m] = _from_error(values[m], error, units, settings)
    if accuracy in found and (exact := _mcnemar(tables, design)):
        found[accuracy] = found[accuracy][0], exact
    return {
        m.name: difference(m, values[m], limits, errors[m], outcome, settings)
        for m, (limits, outcome) in found.items()
    }


def _mcnemar(tables: Sequence[ConfusionCounts], design: Design) -> Outcome | None:
    """The exact test, if the rows are independent and all of one weight."""
    if not isinstance(design, Independent):
        return None
    row_weight = design.cells.square.sum() / design.cells.total
    if not np.allclose(design.cells.square / design.weight, row_weight, rtol=1e-9, atol=0):
        return None
    first, second = (own.rows == own.columns for own in tables)
    alone = (design.weight @ (a & ~b) / row_weight for a, b in ((first, second), (second, first)))
    return significance.mcnemar(*map(round, alone))


def score_differences(
    sides: Mapping[Metric, tuple[Estimate, Estimate]],
    bins: Sequence[ScoreBins],
    sizes: Floats,
    linked: Linked,
    settings: Settings,
    resampled: Mapping[str, Floats],
) -> dict[str, Difference]:
    """Test the differences between two models' defined estimates.

    `sizes` holds the effective rows of each class: the negatives and positives, for one score.
    """
    values = {metric: a.value - b.value for metric, (a, b) in sides.items()}
    spreads = {m: linked.spread(m.name) for m in sides if m.name in linked.influences}
    errors = {metric: math.sqrt(spread.variance) for metric, spread in spreads.items()}
    units = linked.units

    found: dict[Metric, tuple[Limits | None, Outcome]] = dict.fromkeys(sides, (None, Outcome()))
    drawn = {metric: value for metric, value in values.items() if metric not in spreads}
    if settings.kind == "bootstrap":
        found = {metric: _from_bootstrap(resampled[metric.name], settings) for metric in sides}
    elif settings.kind != "none" and drawn:
        assert linked.scores is not None
        keys, design = linked.design(linked.scores)
        for m, own in curve_draws(drawn, bins, keys, design, sizes, settings.seed).items():
            found[m] = _from_posterior(values[m], own, units, settings)
    for metric, error in errors.items():
        limits = found[metric][0]
        if settings.kind == "auto":
            limits = _recovered(*sides[metric], spreads[metric])
        elif settings.kind == "classical":
            limits = formulas.normal(values[metric], error, settings.tail, units)
        test, count = "paired t", min(units, max(sizes.sum(), 2))
        if metric.shape == "rank":
            test, count = "paired DeLong", units
        if error == 0 and values[metric] and limits and settings.kind == "auto":
            # All rows tell the models apart alike. The interval still says how sure that is.
            reach = values[metric] - (limits.low if values[metric] > 0 else limits.high)
            test, error = "paired score", abs(reach) / formulas.critical(settings.tail, count)
        found[metric] = limits, significance.by_error(values[metric], error, count, test)
    return {
        m.name: difference(m, values[m], limits, errors.get(m, math.nan), outcome, settings)
        for m, (limits, outcome) in found.items()
    }


def _recovered(a: Estimate, b: Estimate, spread: Spread) -> Limits:
    """Combine two models' own limits, keeping their skew (Zou and Donner's MOVER, 2008)."""
    together = (a.se**2 + b.se**2 - spread.variance) / (2 * a.se * b.se) if a.se * b.se else 0

    def reach(first: float, second: float) -> float:
        return math.sqrt(max(first**2 + second**2 - 2 * together * first * second, 0))

    value = a.value - b.value
    down, up = reach(a.value - a.low, b.high - b.value), reach(a.high - a.value, b.value - b.low)
    return Limits(value - down, value + up, "MOVER")


def _from_posterior(
    value: float, sides: Floats, units: float, settings: Settings
) -> tuple[Limits, Outcome]:
    if settings.kind == "classical":
        return _from_error(value, scatter(sides.ravel()), units, settings)
    return from_draws(value, sides, units, settings), significance.by_draws(sides, units, _REDRAWS)


def _from_bootstrap(draws: Floats, settings: Settings) -> tuple[Limits, Outcome]:
    outcome = significance.by_draws(draws[None], math.inf, _BOOTSTRAP)
    return usual.percentiles(draws, settings), outcome


def _from_error(
    value: float, error: float, units: float, settings: Settings
) -> tuple[Limits, Outcome]:
    limits = formulas.normal(value, error, settings.tail, units)
    return limits, significance.by_error(value, error, units, _WALD)
