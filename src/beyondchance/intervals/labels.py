"""Estimates of the metrics of a confusion table."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from beyondchance._utils.arrays import Floats, Label, ratio
from beyondchance.intervals import formulas
from beyondchance.intervals.designs.design import Design, weight_per_row
from beyondchance.intervals.designs.stratified import Stratified
from beyondchance.intervals.draws import widest
from beyondchance.intervals.estimate import Estimate, Limits, Settings
from beyondchance.intervals.methods.table_posterior import posterior_draws
from beyondchance.intervals.methods.wald import proportion_errors, standard_errors, usual_limits
from beyondchance.metrics import Metric
from beyondchance.metrics.declaration import Proportion
from beyondchance.tally.confusion_counts import ConfusionCounts

_ONE_CLASS = "The truth has only one class, so this is 0 however few the mistakes are."
_MOST_CLASSES_TO_PAIR = 1_000
_EXACT = "Clopper-Pearson"


def estimate_labels(
    metrics: Sequence[Metric],
    table: ConfusionCounts,
    design: Design,
    labels: Sequence[Label],
    settings: Settings,
) -> dict[str, Estimate]:
    """Each metric's value, standard error and interval."""
    values = {metric: float(metric(table)) for metric in metrics}
    defined = [metric for metric in metrics if not math.isnan(values[metric])]
    errors = dict(zip(defined, standard_errors(defined, [table], design), strict=True))
    # An interval of no width would read as certainty.
    stuck = [m for m in defined if m.chance == 0 and np.count_nonzero(table.actual) < 2]
    limits = _limits(
        values, {m: x for m, x in errors.items() if m not in stuck}, table, design, settings
    )
    return {
        metric.name: settings.estimate(
            values[metric],
            metric.bounds,
            limits.get(metric),
            errors[metric],
            _ONE_CLASS if metric in stuck else metric.note and metric.note(table, labels),
        )
        if metric in errors
        else settings.undefined(metric.undefined_when)
        for metric in metrics
    }


def estimate_per_class(
    proportion: Proportion,
    undefined_when: str,
    table: ConfusionCounts,
    design: Design,
    settings: Settings,
) -> list[Estimate]:
    """One proportion for every class. In place of a bootstrap interval, it has the default one."""
    values, errors = proportion(table), proportion_errors(proportion, table, design)
    if settings.kind == "classical":
        reach = formulas.critical(settings.tail, design.units) * errors
        lows, highs, method = values - reach, values + reach, formulas.LARGE_SAMPLE
    else:
        (lows, highs), method = _exact_limits(proportion, table, design, settings), _EXACT
    return [
        settings.undefined(undefined_when)
        if math.isnan(value)
        else settings.estimate(
            value, (0, 1), None if settings.kind == "none" else Limits(low, high, method), se
        )
        for value, low, high, se in np.column_stack([values, lows, highs, errors]).tolist()
    ]


def _limits(
    values: dict[Metric, float],
    errors: dict[Metric, float],
    table: ConfusionCounts,
    design: Design,
    settings: Settings,
) -> dict[Metric, Limits]:
    metrics = list(errors)
    if settings.kind == "none" or not metrics:
        return {}
    if settings.kind != "auto":
        return usual_limits(values, errors, [table], design, settings)
    limits = {}
    for metric in metrics:
        if metric.proportion:
            low, high = _exact_limits(metric.proportion, table, design, settings)
            limits[metric] = Limits(float(low), float(high), _EXACT)
    drawn = [metric for metric in metrics if metric not in limits]
    tail = formulas.narrowed(settings.tail, design.units)
    for metric, sides in posterior_draws(drawn, [table], design, settings.seed).items():
        limits[metric] = Limits(*widest(sides, tail), "Dirichlet posterior")
    return limits


def _exact_limits(
    proportion: Proportion, table: ConfusionCounts, design: Design, settings: Settings
) -> tuple[Floats, Floats]:
    per_row = weight_per_row(design, proportion.of_cells(table))
    hits, misses = (ratio(part, per_row, 0) for part in proportion.parts(table))
    tail = formulas.narrowed(settings.tail, design.units)
    if isinstance(design, Stratified) and table.size <= _MOST_CLASSES_TO_PAIR:
        heavy = (ratio(x, per_row, 0) for x in _unseen_weights(proportion, table, design))
        for_hit, for_miss = heavy
        low = formulas.lower_limit(hits, misses, for_miss, tail)
        high = 1 - formulas.lower_limit(misses, hits, for_hit, tail)
    else:
        low, high = formulas.clopper_pearson(hits, misses, tail)
    return proportion.transform(low), proportion.transform(high)


def _unseen_weights(
    proportion: Proportion, table: ConfusionCounts, design: Stratified
) -> list[Floats]:
    """About the most that one more hit, and one more miss, could weigh."""
    rows, columns = np.divmod(np.arange(table.size**2), table.size)
    weights = design.unseen_row_weights(table.columns, table.size)[columns]
    # `parts` only adds cells up, so a ratio of high powers stands in for their maximum.
    unit, every = weights.max(), replace(table, rows=rows, columns=columns)
    top, bottom = (proportion.parts(every.holding((weights / unit) ** n)) for n in (4, 3))
    return [unit * ratio(a, b, 0).clip(0, 1) for a, b in zip(top, bottom, strict=True)]
