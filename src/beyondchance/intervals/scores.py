"""Estimates of the metrics of scores and probabilities."""

import math
from collections.abc import Mapping

import numpy as np

from beyondchance.arrays import Floats, sum_by
from beyondchance.inputs.classes import Classes
from beyondchance.inputs.partitions import MAX_UNITS
from beyondchance.intervals import formulas
from beyondchance.intervals.auc import auc_limits
from beyondchance.intervals.coarse import Bins
from beyondchance.intervals.curve_posterior import curve_draws
from beyondchance.intervals.designs import Design, Spread
from beyondchance.intervals.draws import tails, widest
from beyondchance.intervals.estimate import Estimate, Limits, Settings
from beyondchance.intervals.influence import class_sizes, score_spread
from beyondchance.intervals.linked import Linked
from beyondchance.metrics import Metric
from beyondchance.tally.cells import effective_rows
from beyondchance.tally.tallies import Tallies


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
        limits = {
            m: Limits(*tails(resampled[m.name], settings.tail), "percentile bootstrap")
            for m in defined
        }
    elif settings.kind != "none":
        for metric, spread in spreads.items():
            sizes = _sizes(metric, tallies, linked, classes)
            limits[metric] = _from_spread(
                metric, defined[metric], spread, sizes, linked.units, settings
            )
        if drawn := {metric: value for metric, value in defined.items() if metric not in spreads}:
            bins, keys, design = _coarse(tallies, linked)
            sizes = class_sizes(next(iter(drawn)), tallies)
            tail = formulas.narrowed(settings.tail, design.units)
            for metric, sides in curve_draws(
                drawn, [bins], keys, design, sizes, settings.seed
            ).items():
                limits[metric] = Limits(*widest(sides, tail), "Dirichlet posterior")

    return {
        metric.name: settings.estimate(
            value,
            metric.bounds,
            limits.get(metric),
            math.sqrt(spreads[metric].variance) if metric in spreads else math.nan,
            metric.note and metric.note(tallies.of_kind(metric.kind), classes.labels),
        )
        if metric in defined
        else settings.undefined(metric.why_undefined(tallies.of_kind(metric.kind)))
        for metric, value in values.items()
    }


def _coarse(tallies: Tallies, linked: Linked) -> tuple[Bins, np.ndarray, Design]:
    assert tallies.scores is not None
    bins = Bins.of(tallies.scores)
    return bins, *linked.design(linked.scores or bins.cells(tallies.scores))


def _sizes(metric: Metric, tallies: Tallies, linked: Linked, classes: Classes) -> Floats:
    """How many independent rows each class in the truth is worth."""
    sizes = class_sizes(metric, tallies)
    if linked.truth is not None:
        by_unit = linked.truth
        own = by_unit.keys // MAX_UNITS
        own = own == classes.positive if metric.kind == "score" else own
        groups = effective_rows(*(sum_by(own, by_unit.weight**p, len(sizes)) for p in (1, 2)))
        spread, by_row = linked.spread(metric.name), linked.influences[metric.name].by_row
        # As for proportions: the measured design effect, pulled towards the worst case.
        measured = spread.variance / by_row.variance if by_row.support else 0
        worst = sizes / np.maximum(groups, 1)
        effect = (spread.support * measured + worst) / (spread.support + 1)
        sizes = np.maximum(sizes / np.maximum(effect, 1), groups)
    return sizes[sizes > 0]


def _from_spread(
    metric: Metric, value: float, spread: Spread, sizes: Floats, units: float, settings: Settings
) -> Limits:
    if settings.kind == "classical" or metric.shape not in ("rank", "loss"):
        return formulas.normal(value, math.sqrt(spread.variance), settings.tail, units)
    floor, ceiling = metric.bounds
    if metric.shape == "loss":
        # Among n rows, a calibrated model's least likely outcome has a chance of about 1 / n.
        worst = ceiling if math.isfinite(ceiling) else value + math.log(sizes.sum() + 1)
        tail = formulas.narrowed(settings.tail, units)
        return formulas.mean_loss(value, spread, sizes.sum(), worst, tail)
    span = ceiling - floor
    scaled = Spread(spread.variance / span**2, spread.fourth / span**4)
    area = auc_limits(
        (value - floor) / span, scaled, sizes, formulas.critical(settings.tail, units)
    )
    return Limits(floor + span * area.low, floor + span * area.high, area.method)
