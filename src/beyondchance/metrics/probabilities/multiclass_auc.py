"""AUC for a probability per class."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from beyondchance._utils.arrays import Floats, Ints, ratio, sum_by
from beyondchance.metrics.declaration import metric
from beyondchance.metrics.labels.classwise import absent_note
from beyondchance.tally.probabilities import Column, ProbabilityTally


def _contests(tally: ProbabilityTally) -> Iterator[tuple[int, Column, Floats, Floats]]:
    """For each class in the truth: its column, its share above each entry, and its AUC against
    each class (0 against itself and against absent ones)."""
    for own in np.flatnonzero(tally.actual):
        column = tally.columns[own]
        above = 1 - column.below(column.weight * (column.truth == own)) / tally.actual[own]
        wins = sum_by(column.truth, column.weight * above, len(tally.actual))
        wins[own] = 0
        yield int(own), column, above, ratio(wins, tally.actual, 0)


def _opponents(tally: ProbabilityTally, own: int, pooled: bool) -> Floats:
    """How much each other class counts against `own`: by its size, or all alike."""
    weight = tally.actual.copy() if pooled else (tally.actual > 0).astype(float)
    weight[own] = 0
    return ratio(weight, weight.sum())


def _mean_auc(tally: ProbabilityTally, pooled: bool) -> Floats:
    areas = [aucs @ _opponents(tally, own, pooled) for own, _, _, aucs in _contests(tally)]
    return ratio(sum(areas), len(areas))


def auc_by_class(tally: ProbabilityTally) -> Floats:
    """Each class's AUC against the rest."""
    areas = np.full(len(tally.actual), np.nan)
    for own, _, _, aucs in _contests(tally):
        areas[own] = aucs @ _opponents(tally, own, pooled=True)
    return areas


def _influence(pooled: bool, tally: ProbabilityTally, truth: Ints, table: Floats) -> Floats:
    """DeLong's placements, summed over the columns that each row takes part in."""
    total = np.zeros(len(truth))
    for own, column, above, aucs in _contests(tally):
        opponents = _opponents(tally, own, pooled)
        area, per_weight = aucs @ opponents, ratio(opponents, tally.actual, 0)
        beaten = column.below(column.weight * per_weight[column.truth])
        at = (np.searchsorted(column.values, table[:, own], side="right") - 1).clip(min=0)
        as_opponent = (above[at] - (area if pooled else aucs[truth])) * per_weight[truth]
        total += np.where(truth == own, (beaten[at] - area) / tally.actual[own], as_opponent)
    return total / np.count_nonzero(tally.actual)


_auc = partial(
    metric,
    "probabilities",
    undefined_when="the truth has only one class",
    headline=True,
    chance=0.5,
    shape="rank",
    note=lambda tally, labels: absent_note(tally.actual, labels),
)


@_auc("One-vs-rest AUC", influence=partial(_influence, True))
def roc_auc_ovr(tally: ProbabilityTally) -> Floats:
    """How well does the average class's probability rank it above the rest?

    The mean, over the classes in the truth, of each one's AUC against all others.
    """
    return _mean_auc(tally, pooled=True)


@_auc("Hand-Till AUC", influence=partial(_influence, False))
def roc_auc_ovo(tally: ProbabilityTally) -> Floats:
    """How well is the average pair of classes told apart?

    The mean AUC over all ordered pairs of classes in the truth, so class sizes don't matter.
    Hand and Till (2001).
    """
    return _mean_auc(tally, pooled=False)
