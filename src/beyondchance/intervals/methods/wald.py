"""Large-sample errors and the percentile bootstrap of a confusion table: what referees know.

Two tables hold the same cells with each model's predictions, and give first less second.
"""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from beyondchance._utils.arrays import Floats, ratio
from beyondchance.intervals import formulas
from beyondchance.intervals.designs.design import Design, proportion_variance
from beyondchance.intervals.draws import collect, contrast, scatter, tails
from beyondchance.intervals.estimate import Limits, Settings
from beyondchance.intervals.methods.table_posterior import values_on
from beyondchance.metrics import Metric
from beyondchance.metrics.declaration import Proportion
from beyondchance.tally.confusion_counts import ConfusionCounts

_MOST_CELLS_TO_DIFFERENTIATE = 1_000


def standard_errors(
    metrics: Sequence[Metric], tables: Sequence[ConfusionCounts], design: Design
) -> list[float]:
    """The delta method, with the declared influence or else by central differences."""
    table = tables[0]
    steps, nudged = table.cells * 1e-4, []
    if max(len(table.rows), table.size) <= _MOST_CELLS_TO_DIFFERENTIATE:
        nudges = np.concatenate([np.diag(steps), -np.diag(steps)])
        nudged = [own.holding(np.asfortranarray(table.cells + nudges)) for own in tables]

    def error(metric: Metric) -> float:
        if metric.proportion and len(tables) == 1:
            return float(proportion_errors(metric.proportion, table, design))
        if metric.influence:
            influence = contrast([metric.influence(own) for own in tables])
        elif nudged:
            up, down = np.split(contrast([metric(own) for own in nudged]), 2)
            influence = (up - down) / (2 * steps)
        else:
            return math.nan
        return math.sqrt(design.spread(influence).variance)

    return [error(metric) for metric in metrics]


def proportion_errors(proportion: Proportion, table: ConfusionCounts, design: Design) -> Floats:
    """The standard error of a proportion, or of each class's."""
    hits, misses = proportion.parts(table)
    variance = proportion_variance(design, proportion.of_cells(table))
    share, step = ratio(hits, hits + misses, 0), 1e-20
    # A complex step gives the transform's slope to full precision.
    return np.sqrt(variance) * proportion.transform(share + step * 1j).imag / step  # type: ignore[arg-type]


def resampled(
    metrics: Sequence[Metric], tables: Sequence[ConfusionCounts], design: Design, settings: Settings
) -> dict[Metric, Floats]:
    """Each metric's value on every resample."""
    random = settings.random()
    draws = collect(
        lambda count: values_on(metrics, tables, design.resample(random, count)),
        max(len(tables[0].rows), tables[0].size),
    )
    return dict(zip(metrics, draws, strict=True))


def percentiles(draws: Floats, settings: Settings) -> Limits:
    """The percentile bootstrap's interval."""
    return Limits(*tails(draws, settings.tail), "percentile bootstrap")


def completed(
    errors: Mapping[Metric, float],
    tables: Sequence[ConfusionCounts],
    design: Design,
    settings: Settings,
) -> dict[Metric, float]:
    """Standard errors, with the bootstrap's standing in for any that are lacking."""
    lacking = [metric for metric, error in errors.items() if math.isnan(error)]
    draws = resampled(lacking, tables, design, settings) if lacking else {}
    return {**errors, **{metric: scatter(own) for metric, own in draws.items()}}


def usual_limits(
    values: Mapping[Metric, float],
    errors: Mapping[Metric, float],
    tables: Sequence[ConfusionCounts],
    design: Design,
    settings: Settings,
) -> dict[Metric, Limits]:
    """The classical or the bootstrap interval of each metric in `errors`."""
    if settings.kind == "bootstrap":
        draws = resampled(list(errors), tables, design, settings)
        return {metric: percentiles(own, settings) for metric, own in draws.items()}
    return {
        metric: formulas.normal(values[metric], error, settings.tail, design.units)
        for metric, error in completed(errors, tables, design, settings).items()
    }
