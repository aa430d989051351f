"""Variances of the metrics of scores and probabilities, from the influence of each row."""

from collections.abc import Iterable, Iterator

import numpy as np

from beyondchance._utils.arrays import Floats, blocks, ratio
from beyondchance.data.rows import Rows
from beyondchance.intervals.designs.design import Independent, Spread
from beyondchance.metrics import Metric
from beyondchance.tally.cells import effective_rows
from beyondchance.tally.tallies import Tallies


def class_sizes(metric: Metric, tallies: Tallies) -> Floats:
    """The effective number of rows in each class that the metric sees."""
    if metric.kind == "score":
        assert tallies.scores is not None
        return np.array([tallies.scores.negatives.effective, tallies.scores.positives.effective])
    if metric.kind == "shares":
        assert tallies.shares is not None
        return (
            effective_rows(tallies.shares.total, tallies.shares.square) * tallies.shares.mean_shares
        )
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
    influence, total = metric.influence(tally.curve), Spread(0, 0)
    sides = zip(
        (tally.negatives, tally.positives), tally.places, _unbiasing(metric, tallies), strict=True
    )
    for is_positive, (cells, places, factor) in enumerate(sides):
        for at in blocks(len(cells)):
            total += Independent(cells[at]).spread(influence(is_positive, places[at]) * factor)
    return total


def row_influences(
    metrics: Iterable[Metric], tallies: Tallies, rows: Rows, positive: int | None
) -> Iterator[Floats]:
    """For each metric, how much each row, with its weight, moves it."""
    of_overlaps = places = None  # several metrics share these
    for metric in metrics:
        assert metric.influence is not None
        classes = rows.truth.astype(np.intp)
        if metric.kind == "score":
            assert tallies.scores is not None
            assert rows.score is not None
            curve, classes = tallies.scores.curve, (rows.truth == positive).astype(np.intp)
            places = curve.locate(rows.score) if places is None else places
            of_class = metric.influence(curve)
            influence = np.where(classes, of_class(True, places), of_class(False, places))
        elif metric.kind == "shares":
            assert tallies.shares is not None
            of_overlaps = tallies.shares.influences(rows) if of_overlaps is None else of_overlaps
            influence = metric.influence(tallies.shares) @ of_overlaps
        else:
            influence = metric.influence(tallies.probabilities, classes, rows.probabilities)
        if rows.unit is None and rows.stratum is None:
            influence = influence * _unbiasing(metric, tallies)[classes]
        yield influence if rows.weight is None else influence * rows.weight
