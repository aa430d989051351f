"""Variances of the metrics of scores and probabilities, from the influence of each row."""

import numpy as np

from beyondchance.arrays import Floats, ratio
from beyondchance.inputs.dataset import Rows
from beyondchance.intervals.designs import Independent, Spread
from beyondchance.metrics import Metric
from beyondchance.tally.cells import effective_rows
from beyondchance.tally.tallies import Tallies


def class_sizes(metric: Metric, tallies: Tallies) -> Floats:
    """The effective number of rows in each class that the metric sees."""
    if metric.kind == "score":
        assert tallies.scores is not None
        return np.array([tallies.scores.negatives.effective, tallies.scores.positives.effective])
    assert tallies.probabilities is not None
    return effective_rows(tallies.probabilities.actual, tallies.probabilities.square)


def _unbiasing(metric: Metric, tallies: Tallies) -> Floats:
    """Per class, the factor that turns n into n - 1: each class's for ranks, as DeLong has it."""
    sizes = class_sizes(metric, tallies)
    counted = sizes if metric.shape == "rank" else np.full_like(sizes, sizes.sum())
    return np.sqrt(ratio(counted, np.where(counted > 1, counted - 1, 0), 1))


def score_spread(metric: Metric, tallies: Tallies) -> Spread:
    """For independent rows and one score, the tally itself is enough."""
    tally = tallies.scores
    assert tally is not None
    assert metric.influence is not None
    negatives, positives = (
        Independent(cells).spread(influence[places] * factor)
        for cells, places, influence, factor in zip(
            (tally.negatives, tally.positives),
            tally.places,
            metric.influence(tally.curve),
            _unbiasing(metric, tallies),
            strict=True,
        )
    )
    return negatives + positives


def row_influences(metric: Metric, tallies: Tallies, rows: Rows, positive: int | None) -> Floats:
    """How much each row, with its weight, moves the metric."""
    assert metric.influence is not None
    factors = _unbiasing(metric, tallies) if rows.unit is None else None
    if metric.kind == "score":
        assert tallies.scores is not None
        assert rows.score is not None
        curve, classes = tallies.scores.curve, (rows.truth == positive).astype(np.intp)
        influence = np.array(metric.influence(curve))[classes, curve.locate(rows.score)]
    else:
        classes = rows.truth.astype(np.intp)
        influence = metric.influence(tallies.probabilities, classes, rows.probabilities)
    if factors is not None:
        influence = influence * factors[classes]
    return influence if rows.weight is None else influence * rows.weight  # type: ignore[no-any-return]
