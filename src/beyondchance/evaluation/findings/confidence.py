"""Notice a score that is the probability of whichever class was predicted.

That is never under 0.5 between two classes, and is high for sure negatives as well as for sure
positives. Only tallies are used, so rows in batches give the same answer.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from beyondchance._utils import Finding, option, percent
from beyondchance.intervals.estimate import Estimate
from beyondchance.intervals.samples.model import ModelSample
from beyondchance.tally.cells import effective_rows
from beyondchance.tally.scores import Curve

_FEWEST_ROWS = 20
_LEAST_FLOOR = 0.1  # the largest of several probabilities is seldom less
_RANKS_WELL = 0.8  # an AUC; a score that reaches it is for the positive class, whatever its range


def confidence_findings(model: ModelSample, area: Estimate) -> Iterator[Finding]:
    """The finding, if a lone probability looks like confidence."""
    scoring, tally = model.labels.scoring, model.tallies.scores
    if tally is None or scoring.columns or not scoring.is_probability or np.isnan(area.value):
        return
    curve, (weight, square) = tally.curve, tally.class_totals
    rows = float(effective_rows(weight.sum(), square.sum()))
    lowest = curve.as_given(curve.scores[-1 if curve.flipped else 0])
    if rows < _FEWEST_ROWS or lowest < _LEAST_FLOOR or len(curve.scores) < 3:
        return
    side = tally.positive  # the class that high scores are said to be for
    if curve.flipped:
        curve = Curve(-curve.scores[::-1], curve.negatives[::-1], curve.positives[::-1])
        side = 1 - side
    table = model.tallies.confusion if scoring.threshold is None else None
    if table is not None and table.operand.predicted.all():
        called, hits = float(table.operand.predicted[side]), float(table.operand.agreed[side])
        if not _misses_predictions(curve, called, hits, rows):
            return
        other = percent(1 - called / weight.sum())
        evidence = f"{other} of the rows are predicted to be of the other class"
    elif lowest >= 0.5 and _has_shape_of_confidence(curve, area, rows):
        evidence = "many of its highest values are in rows of the other class"
    else:
        return
    yield Finding(
        "score_like_confidence",
        f"The score is never under {np.floor(lowest * 100) / 100:g}, although {evidence}. It looks "
        "like confidence in whichever class was predicted, and then every figure made from it is "
        f"wrong. If so, pass it as {option('pred_probability')} instead of {option('y_score')}, "
        f"with the predicted classes as {option('y_pred')}.",
    )


def _misses_predictions(curve: Curve, called: float, hits: float, rows: float) -> bool:
    """Do the predictions find positives that no cut of the score finds?"""
    weight = curve.positives + curve.negatives
    total, positives = float(weight.sum()), float(curve.positive_total)
    fewest, most = _hits_at_top(curve, called)
    # The same cut from below, which is what a score for the other class would give.
    left = _hits_at_top(curve, total - called)
    slack = total * 1e-9
    if hits <= most + slack and hits >= fewest - slack:
        return False
    if positives - left[1] - slack <= hits <= positives - left[0] + slack:
        return False
    youden = hits / positives - (called - hits) / (total - positives)
    lead = youden - float(curve.widest) / (positives * (total - positives))  # over the best cut
    excess = _excess(curve, slice(None), rows)
    if curve.scores[0] >= 0.5:
        return excess > 2 or lead > 0
    # Among more classes confidence can be under 0.5, so it takes more to tell.
    is_mostly_high = weight[curve.scores < 0.5].sum() < (total - called) / 2
    return bool(is_mostly_high and lead > 0.3 and excess > 4)


def _hits_at_top(curve: Curve, amount: float) -> tuple[float, float]:
    """The least and the most positive weight in this much of the top, however ties are cut."""
    reached = curve.positives_from + curve.negatives_from
    at = max(int(np.count_nonzero(reached >= amount)) - 1, 0)
    spare, hits = reached[at] - amount, curve.positives_from[at]
    return hits - min(spare, curve.positives[at]), hits - max(spare - curve.negatives[at], 0)


def _excess(curve: Curve, part: slice, rows: float) -> float:
    """By how many standard errors the scores promise more positives than there are."""
    weight = curve.positives + curve.negatives
    per_row, scores = weight.sum() / rows, curve.probabilities[part]
    variance = weight[part] @ (scores * (1 - scores)) / per_row
    surplus = (weight[part] @ scores - curve.positives[part].sum()) / per_row
    return float(surplus / np.sqrt(variance + 1))


def _has_shape_of_confidence(curve: Curve, area: Estimate, rows: float) -> bool:
    """With no predictions to go by: is it cut off at 0.5, and sure of many negatives?"""
    weight = curve.positives + curve.negatives
    low, middle, high = np.searchsorted(np.cumsum(weight) / weight.sum(), [0.1, 0.5, 0.9])
    scores, top = curve.probabilities.clip(max=1 - 1e-9), slice(middle, None)
    log_odds = np.log(scores[[low, middle]] / (1 - scores[[low, middle]]))
    # Folding at 0.5 leaves a sharp edge there. A score that merely lies high thins out before it.
    has_edge = log_odds[0] < 0.3 * log_odds[1] and scores[high] > 0.75
    # A strong model has few rows near the edge, but is sure of both classes.
    is_sure_of_both = scores[middle] > 0.9 and curve.positives[top].sum() < 0.6 * weight[top].sum()
    other_way = replace(curve, scores=1 - curve.scores)
    is_reversed = area.high < 0.5 or area.value < 0.25
    if is_reversed and _excess(other_way, slice(None), rows) > -3:
        return False
    is_folded = (has_edge and area.value < _RANKS_WELL) or (is_sure_of_both and area.value < 0.6)
    return bool(is_folded and _excess(curve, top, rows) > 3)
