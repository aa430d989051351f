"""How well one score ranks the positives above the negatives. Tied scores move together."""

from functools import partial

import numpy as np

from beyondchance._utils.arrays import Floats, blocks, ratio
from beyondchance.intervals.methods.curve_posterior import CURVE_POSTERIOR, PEAK_POSTERIOR
from beyondchance.intervals.methods.newcombe_delong import NEWCOMBE_DELONG
from beyondchance.metrics.declaration import ONE_SIDED, Influence, Places, metric
from beyondchance.tally.scores import Curve, ScoreTally


def _auc_influence(curve: Curve, scale: float = 1) -> Influence:
    """DeLong, DeLong and Clarke-Pearson (1988): each row's placement among the other class."""
    area, positives, negatives = roc_auc(curve), curve.positive_total, curve.negative_total

    def influence(is_positive: bool, at: Places) -> Floats:
        if is_positive:
            above = curve.negatives_from[at] - curve.negatives[at] / 2
            return (1 - area - above / negatives) * (scale / positives)
        above = curve.positives_from[at] - curve.positives[at] / 2
        return (above / positives - area) * (scale / negatives)

    return influence


def area_error(curve: Curve) -> float:
    """Each pair of rows that is now tied counts half, and may truly count 0 or 1."""
    tied = curve.positives @ curve.negatives
    return float(tied / curve.positive_total / curve.negative_total / 2)


def _ks_error(curve: Curve) -> float:
    """Within a tie, all of one class may truly lie above all of the other."""
    gaps = curve.separation / (curve.positive_total * curve.negative_total)
    highest = (gaps + curve.negatives / curve.negative_total).max()
    lowest = (gaps - curve.positives / curve.positive_total).min()
    return float(max(highest, -lowest) - ks(curve))


_ranking = partial(metric, ScoreTally, undefined_when=ONE_SIDED, headline=True, symmetric=True)


@_ranking(
    "ROC AUC",
    chance=0.5,
    interval=NEWCOMBE_DELONG,
    influence=_auc_influence,
    rounding_error=area_error,
)
def roc_auc(curve: Curve) -> Floats:
    """How often does a positive row score above a negative one?

    The area under the ROC curve; a tie counts half. Chance gets 0.5.
    """
    if "pairs won" not in curve.known:
        sides = curve.positives_from, curve.positives
        at_or_above, tied = (np.einsum("...i,...i", curve.negatives, x) for x in sides)
        curve.known["pairs won"] = at_or_above - tied / 2
    return ratio(curve.known["pairs won"], curve.positive_total * curve.negative_total)


def area_of(tally: ScoreTally) -> float:
    """The ROC AUC of two classes that both have rows, without merging them into a curve."""
    (before, is_untied), negatives = tally.among_negatives, tally.negatives.weight
    up_to = np.zeros(len(negatives) + 1)
    np.cumsum(negatives, out=up_to[1:])
    beaten, tied = up_to.take(before), np.flatnonzero(~is_untied)
    beaten[tied] += negatives[before[tied]] / 2
    return float(beaten @ tally.positives.weight / (up_to[-1] * tally.positives.total))


@_ranking(
    "Gini",
    bounds=(-1, 1),
    chance=0,
    interval=NEWCOMBE_DELONG,
    influence=partial(_auc_influence, scale=2),
    rounding_error=lambda curve: 2 * area_error(curve),
)
def gini(curve: Curve) -> Floats:
    """How much of the way from chance to a perfect ranking was covered?

    2 AUC - 1. Also called the accuracy ratio, or Somers' D.
    """
    return 2 * roc_auc(curve) - 1


@_ranking("KS", chance=0, interval=PEAK_POSTERIOR, rounding_error=_ks_error)
def ks(curve: Curve) -> Floats:
    """How far apart are the two classes' score distributions at their widest?

    The largest |true-positive rate - false-positive rate| over all cut-offs. It is two-sided,
    so a reversed score has the same KS, and it runs high on small samples.
    """
    return ratio(curve.widest, curve.positive_total * curve.negative_total)


@metric(
    ScoreTally,
    "Average precision",
    interval=CURVE_POSTERIOR,
    undefined_when="there are no positive rows",
    headline=True,
    chance=lambda curve: curve.prevalence,
)
def average_precision(curve: Curve) -> Floats:
    """What is the precision at the average positive row's score?

    The sum over cut-offs of precision times the gain in recall, with no interpolation. Chance
    gets the share of positives.
    """
    total = 0
    for at in blocks(len(curve.scores)):
        hits = curve.positives_from[..., at]
        flagged = hits + curve.negatives_from[..., at]
        precision = np.divide(hits, flagged, out=flagged, where=flagged > 0)
        total += np.einsum("...i,...i", curve.positives[..., at], precision)
    return ratio(total, curve.positive_total)
