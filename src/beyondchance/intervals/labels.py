"""Estimates of the metrics of a confusion table."""

import math
from collections.abc import Sequence

import numpy as np

from beyondchance.arrays import Floats, Label, ratio
from beyondchance.intervals import formulas
from beyondchance.intervals.designs import Design, proportion_variance, weight_per_row
from beyondchance.intervals.draws import collect, scatter, tails, widest
from beyondchance.intervals.estimate import Estimate, Limits, Settings
from beyondchance.intervals.posterior import posterior_draws
from beyondchance.metrics import Metric
from beyondchance.metrics.declaration import Proportion
from beyondchance.tally.table import Table

_MOST_CELLS_TO_DIFFERENTIATE = 1_000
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
    errors = dict(zip(defined, _standard_errors(defined, table, design), strict=True))
    limits = _limits(values, errors, table, design, settings)
    return {
        metric.name: settings.estimate(
            values[metric],
            metric.bounds,
            limits.get(metric),
            errors[metric],
            metric.note and metric.note(table, labels),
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
    errors = _proportion_errors(proportion, table, design)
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
    if settings.kind == "bootstrap":
        draws = _resampled(metrics, table, design, settings)
        return {
            metric: Limits(*tails(own, settings.tail), "percentile bootstrap")
            for metric, own in zip(metrics, draws, strict=True)
        }
    if settings.kind == "classical":
        if lacking := [metric for metric in metrics if math.isnan(errors[metric])]:
            scatters = map(scatter, _resampled(lacking, table, design, settings))
            errors = errors | dict(zip(lacking, scatters, strict=True))
        return {
            m: formulas.normal(values[m], errors[m], settings.tail, design.units) for m in metrics
        }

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


def _resampled(
    metrics: Sequence[Metric], table: Table, design: Design, settings: Settings
) -> Floats:
    random = settings.random()

    def draw(count: int) -> Floats:
        drawn = table.holding(design.resample(random, count))
        return np.array([metric(drawn) for metric in metrics])

    return collect(draw, max(len(table.rows), table.size))


def _exact_limits(
    proportion: Proportion, table: Table, design: Design, settings: Settings
) -> tuple[Floats, Floats]:
    per_row = weight_per_row(design, proportion.of_cells(table))
    hits, misses = (ratio(part, per_row, 0) for part in proportion.parts(table))
    low, high = formulas.clopper_pearson(
        hits, misses, formulas.narrowed(settings.tail, design.units)
    )
    return proportion.transform(low), proportion.transform(high)


def _proportion_errors(proportion: Proportion, table: Table, design: Design) -> Floats:
    hits, misses = proportion.parts(table)
    variance = proportion_variance(design, proportion.of_cells(table))
    share, step = ratio(hits, hits + misses, 0), 1e-20
    # A complex step gives the transform's slope to full precision.
    return np.sqrt(variance) * proportion.transform(share + step * 1j).imag / step  # type: ignore[arg-type]


def _standard_errors(metrics: Sequence[Metric], table: Table, design: Design) -> list[float]:
    """The delta method, with the declared influence or else by central differences."""
    size, steps = len(table.rows), table.cells * 1e-4
    nudged = None
    if size <= _MOST_CELLS_TO_DIFFERENTIATE and table.size <= _MOST_CELLS_TO_DIFFERENTIATE:
        nudges = np.concatenate([np.diag(steps), -np.diag(steps)])
        nudged = table.holding(np.asfortranarray(table.cells + nudges))

    def error(metric: Metric) -> float:
        if metric.proportion:
            return float(_proportion_errors(metric.proportion, table, design))
        if metric.influence:
            return math.sqrt(design.spread(metric.influence(table)).variance)
        if nudged is None:
            return math.nan
        up, down = np.split(metric(nudged), 2)
        return math.sqrt(design.spread((up - down) / (2 * steps)).variance)

    return [error(metric) for metric in metrics]
