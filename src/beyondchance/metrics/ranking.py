"""How well one score ranks the positives above the negatives. Tied scores move together."""

import numpy as np

from beyondchance.arrays import Floats, ratio
from beyondchance.metrics.declaration import ONE_SIDED, metric
from beyondchance.tally.scores import Curve


def _positives_above(curve: Curve) -> Floats:
    return curve.positives_from - curve.positives / 2


def _auc_influence(curve: Curve) -> tuple[Floats, Floats]:
    """DeLong, DeLong and Clarke-Pearson (1988): each row's placement among the other class."""
    area, positives, negatives = roc_auc(curve), curve.positive_total, curve.negative_total
    negatives_above = curve.negatives_from - curve.negatives / 2
    return (
        (_positives_above(curve) / positives - area) / negatives,
        (1 - area - negatives_above / negatives) / positives,
    )


@metric(
    "score",
    "ROC AUC",
    undefined_when=ONE_SIDED,
    headline=True,
    chance=0.5,
    shape="rank",
    influence=_auc_influence,
)
def roc_auc(curve: Curve) -> Floats:
    """How often does a positive row score above a negative one?

    The area under the ROC curve; a tie counts half. Chance gets 0.5.
    """
    wins = np.vecdot(curve.negatives, _positives_above(curve))
    return ratio(wins, curve.positive_total * curve.negative_total)


@metric(
    "score",
    "Gini",
    bounds=(-1, 1),
    undefined_when=ONE_SIDED,
    headline=True,
    chance=0,
    shape="rank",
    influence=lambda curve: tuple(2 * side for side in _auc_influence(curve)),
)
def gini(curve: Curve) -> Floats:
    """How much of the way from chance to a perfect ranking was covered?

    2 AUC - 1. Also called the accuracy ratio, or Somers' D.
    """
    return 2 * roc_auc(curve) - 1


def separation(curve: Curve) -> Floats:
    """At each cut-off, the true-positive rate less the false-positive rate, times both totals."""
    positives, negatives = curve.positive_total[..., None], curve.negative_total[..., None]
    gaps = curve.positives_from * negatives
    gaps -= curve.negatives_from * positives
    return gaps


@metric("score", "KS", undefined_when=ONE_SIDED, headline=True, chance=0, shape="peak")
def ks(curve: Curve) -> Floats:
    """How far apart are the two classes' score distributions at their widest?

    The largest |true-positive rate - false-positive rate| over all cut-offs. It is two-sided,
    so a reversed score has the same KS, and it runs high on small samples.
    """
    gaps = separation(curve)
    widest = np.maximum(gaps.max(axis=-1), np.abs(gaps.min(axis=-1)))
    return ratio(widest, curve.positive_total * curve.negative_total)


def ks_peak(curve: Curve) -> int:
    """The position of the cut-off at which KS peaks: the strictest, if several tie."""
    gaps = np.abs(separation(curve))
    return int(np.flatnonzero(gaps >= gaps.max() * (1 - 1e-12))[-1])


@metric(
    "score",
    "Average precision",
    undefined_when="there are no positive rows",
    headline=True,
    chance=lambda curve: curve.prevalence,
)
def average_precision(curve: Curve) -> Floats:
    """What is the precision at the average positive row's score?

    The sum over cut-offs of precision times the gain in recall, with no interpolation. Chance
    gets the share of positives.
    """
    flagged = curve.positives_from + curve.negatives_from
    precision = np.divide(curve.positives_from, flagged, out=flagged, where=flagged > 0)
    return ratio(np.einsum("...i,...i", curve.positives, precision), curve.positive_total)
