"""Estimates of the metrics of scores and probabilities."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from beyondchance._utils.arrays import Floats
from beyondchance.data.classes import Classes
from beyondchance.intervals import formulas
from beyondchance.intervals.designs.design import Spread, pulled
from beyondchance.intervals.draws import scatter, widest
from beyondchance.intervals.estimate import Estimate, Limits, Settings
from beyondchance.intervals.influence import class_sizes, score_spread
from beyondchance.intervals.joint_sample import Linked
from beyondchance.intervals.methods.curve_posterior import curve_draws
from beyondchance.intervals.methods.newcombe_delong import auc_limits
from beyondchance.intervals.methods.wald import percentiles
from beyondchance.metrics import Metric
from beyondchance.metrics.scores.ranking import roc_auc
from beyondchance.tally.tallies import Tallies

_UNBOUNDED = "No interval: its denominator may be zero."


def estimate_scores(
    values: Mapping[Metric, float],
    tallies: Tallies,
    linked: Linked,
    classes: Classes,
    settings: Settings,
    resampled: Mapping[str, Floats],
) -> dict[str, Estimate]:
    """Each metric's standard error and interval. `resampled` holds a bootstrap's values, if any."""
    defined = {metric: value for metric, value in values.items() if not math.isnan(value)}
    spreads = {
        m: linked.spread(m.name) if m.name in linked.influences else score_spread(m, tallies)
        for m in defined
        if m.influence
    }
    limits = {}
    if settings.kind == "bootstrap":
        limits = {metric: percentiles(resampled[metric.name], settings) for metric in defined}
    elif settings.kind != "none":
        for metric, spread in spreads.items():
            sizes = independent_sizes(metric, tallies, linked, classes)
            limits[metric] = _from_spread(
                metric, defined[metric], spread, sizes, tallies, linked.units, settings
            )
        if drawn := {metric: value for metric, value in defined.items() if metric not in spreads}:
            assert tallies.scores is not None
            bins, keys, design = linked.coarse(tallies.scores)
            sizes = independent_sizes(roc_auc, tallies, linked, classes)
            for m, sides in curve_draws(drawn, [bins], keys, design, sizes, settings.seed).items():
                limits[m] = from_draws(drawn[m], sides, design.units, settings)
                if m.shape == "peak" and settings.kind == "auto":
                    least = formulas.beyond_noise(drawn[m], sizes, settings.tail)
                    limits[m] = replace(limits[m], low=min(limits[m].low, least))

    maybe_zero = {m.name for m, own in limits.items() if own.low <= 0 <= own.high}
    unbounded = {metric for metric in limits if metric.divided_by in maybe_zero}

    return {
        metric.name: settings.estimate(
            value,
            metric.bounds,
            None if metric in unbounded else limits.get(metric),
            math.sqrt(spreads[metric].variance) if metric in spreads else math.nan,
            _UNBOUNDED
            if metric in unbounded
            else metric.note and metric.note(tallies.of_kind(metric.kind), classes.labels),
        )
        if metric in defined
        else settings.undefined(metric.why_undefined(tallies.of_kind(metric.kind)))
        for metric, value in values.items()
    }


def from_draws(value: float, sides: Floats, units: float, settings: Settings) -> Limits:
    """Limits from posterior draws, which also stand in for a standard error that is lacking."""
    if settings.kind == "classical":
        return formulas.normal(value, scatter(sides.ravel()), settings.tail, units)
    return Limits(*widest(sides, formulas.narrowed(settings.tail, units)), "Dirichlet posterior")


def independent_sizes(metric: Metric, tallies: Tallies, linked: Linked, classes: Classes) -> Floats:
    """How many independent rows each class is worth."""
    sizes = class_sizes(metric, tallies)
    if linked.truth is not None and metric.name in linked.influences:
        positive = classes.positive if metric.kind == "score" else None
        groups = linked.groups_by_class(len(sizes), positive)
        spread, by_row = linked.spread(metric.name), linked.influences[metric.name].by_row
        # As for proportions: the measured design effect, pulled towards the worst case.
        measured = spread.variance / by_row.variance if by_row.support else 0
        worst = sizes / np.maximum(groups, 1)
        effect = pulled(np.maximum(measured, 1), worst, spread.support)
        sizes = np.maximum(sizes / np.maximum(effect, 1), groups)
    return sizes


def _worst_loss(metric: Metric, value: float, rows: float, tallies: Tallies) -> float:
    """The loss of the worst row that the sample could well have missed."""
    # Among n rows, a calibrated model's least likely outcome has a chance of about 1 / n.
    worst = metric.bounds[1] if math.isfinite(metric.bounds[1]) else value + math.log(rows + 1)
    if metric.kind != "score" or tallies.scores is None:
        return worst
    # A positive row with the lowest score that was seen, and a negative one with the highest.
    curve = tallies.scores.curve
    positives, negatives = np.array([[[1.0, 0], [0, 0]], [[0, 0], [0, 1]]])
    ends = replace(curve, scores=curve.scores[[0, -1]], positives=positives, negatives=negatives)
    return min(worst, float(metric(ends).max()))


def _from_spread(
    metric: Metric,
    value: float,
    spread: Spread,
    sizes: Floats,
    tallies: Tallies,
    units: float,
    settings: Settings,
) -> Limits:
    """Limits for a metric whose variance is known from the influence of each row."""
    if settings.kind == "classical" or metric.shape not in ("rank", "loss", "shortfall"):
        return formulas.normal(value, math.sqrt(spread.variance), settings.tail, units)
    floor, ceiling = metric.bounds
    if metric.shape == "shortfall":
        worst = float(metric.worst_row(tallies.of_kind(metric.kind))) if metric.worst_row else floor
        # A share of what could be reached is at its best at 1, and lies above that if the
        # denominator is negative.
        best = 1.0 if metric.divided_by else ceiling
        tail, way = formulas.narrowed(settings.tail, units), math.copysign(1, worst - best)
        short = max(way * (value - best), 0)
        loss = formulas.mean_loss(short, spread, sizes.sum(), abs(worst - best), tail)
        low, high = sorted((best + way * loss.low, best + way * loss.high))
        return Limits(low, high, loss.method)
    if metric.shape == "loss":
        worst = _worst_loss(metric, value, sizes.sum(), tallies)
        tail = formulas.narrowed(settings.tail, units)
        return formulas.mean_loss(value, spread, sizes.sum(), worst, tail)
    span = ceiling - floor
    scaled = Spread(spread.variance / span**2, spread.fourth / span**4)
    z = formulas.critical(settings.tail, units)
    area = auc_limits((value - floor) / span, scaled, sizes[sizes > 0], z)
    return Limits(floor + span * area.low, floor + span * area.high, area.method)
