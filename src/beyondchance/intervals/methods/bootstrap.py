"""The ordinary bootstrap over rows, for readers who ask for it by name."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from beyondchance._utils.arrays import Floats, sum_by
from beyondchance._utils.errors import InputError
from beyondchance._utils.messages import option
from beyondchance.data.classes import Classes
from beyondchance.data.rows import Rows
from beyondchance.metrics import Metric
from beyondchance.tally.tallies import Tallies

RESAMPLES = 1_000
MAX_ROWS = 1_000_000
_NUMBERS_AT_ONCE = 100_000


def check_size(n: int) -> None:
    """Refuse a bootstrap that would run for hours."""
    if n > MAX_ROWS:
        raise InputError(
            f"{option('interval', 'bootstrap')} goes over the scores {RESAMPLES:,} times, and "
            f"takes up to {MAX_ROWS:,} rows, not {n:,}. Use the default intervals."
        )


def resample_scores(
    metrics: Sequence[Metric], tallies: Tallies, rows: Rows, classes: Classes, seed: int
) -> dict[str, Floats]:
    """Each metric's value on every resample. Models with one seed get the same resamples."""
    values: dict[str, list[Floats]] = {metric.name: [] for metric in metrics}
    if tallies.scores is not None:
        assert rows.score is not None
        curve = tallies.scores.curve
        slots = curve.locate(rows.score) + (rows.truth == classes.positive) * len(curve.scores)
    for weights in _resampled_weights(rows, np.random.default_rng(seed)):
        if tallies.scores is not None:
            negatives, positives = np.split(sum_by(slots, weights, 2 * len(curve.scores)), 2, -1)
            drawn = replace(curve, positives=positives, negatives=negatives)
        if any(metric.kind != "score" for metric in metrics):
            unscored = replace(rows, score=None)
            counted = [Tallies.count(replace(unscored, weight=w), classes, None) for w in weights]
        for metric in metrics:
            if metric.kind == "score":
                own = metric(drawn)
            else:
                own = np.array([metric(each.of_kind(metric.kind)) for each in counted])
            values[metric.name].append(own)
    return {name: np.concatenate(parts) for name, parts in values.items()}


def _resampled_weights(rows: Rows, random: np.random.Generator) -> Iterator[Floats]:
    """Blocks of resamples, as each row's weight times how often it is drawn. Groups go whole."""
    unit = (
        np.arange(len(rows)) if rows.unit is None else np.unique(rows.unit, return_inverse=True)[1]
    )
    count, step = int(unit.max()) + 1, max(_NUMBERS_AT_ONCE // len(rows), 1)
    for done in range(0, RESAMPLES, step):
        block = min(step, RESAMPLES - done)
        picks = random.integers(count, size=(count, block)) * block + np.arange(block)
        times = np.bincount(picks.ravel(), minlength=count * block).reshape(count, block)
        yield np.multiply(times[unit].T, 1 if rows.weight is None else rows.weight, dtype=float)
