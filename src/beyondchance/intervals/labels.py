"""Estimates of the metrics of a confusion table."""

import math
from collections.abc import Sequence

import numpy as np

from beyondchance.arrays import Floats, Label, ratio
from beyondchance.intervals import formulas
from beyondchance.intervals.designs import Design, weight_per_row
from beyondchance.intervals.draws import widest
from beyondchance.intervals.estimate import Estimate, Limits, Settings
from beyondchance.intervals.posterior import posterior_draws
from beyondchance.intervals.usual import proportion_errors, standard_errors, usual_limits
from beyondchance.metrics import Metric
from beyondchance.metrics.declaration import Proportion
from beyondchance.tally.table import Table

_ONE_CLASS = "The truth has only one class, so this is 0 however few the mistakes are."
_EXACT = "Clopper-Pearson"


def estimate_labels(
    metrics: Sequence[Metric],
    table: Table,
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
    proportion: Proportion, undefined_when: str, table: Table, design: Design, settings: Settings
) -> list[Estimate]:
    """One proportion for every class. Its interval is exact unless `settings` asks for none."""
    lows, highs = _exact_limits(proportion, table, design, settings)
    errors = proportion_errors(proportion, table, design)
    return [
        settings.undefined(undefined_when)
        if math.isnan(value)
        else settings.estimate(
            value, (0, 1), None if settings.kind == "none" else Limits(low, high, _EXACT), se
        )
        for value, low, high, se in np.column_stack(
            [proportion(table), lows, highs, errors]
        ).tolist()
    ]


def _limits(
    values: dict[Metric, float],
    errors: dict[Metric, float],
    table: Table,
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
    proportion: Proportion, table: Table, design: Design, settings: Settings
) -> tuple[Floats, Floats]:
    per_row = weight_per_row(design, proportion.of_cells(table))
    hits, misses = (ratio(part, per_row, 0) for part in proportion.parts(table))
    low, high = formulas.clopper_pearson(
        hits, misses, formulas.narrowed(settings.tail, design.units)
    )
    return proportion.transform(low), proportion.transform(high)
