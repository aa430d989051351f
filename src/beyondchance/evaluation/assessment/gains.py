"""The gains table: what is caught by working down the rows from the most suspect."""

from bisect import bisect_left
from typing import Any

import numpy as np

from beyondchance.tally.scores import Curve

BANDS = 10


def gains_table(curve: Curve, weighted: bool) -> list[dict[str, float]]:
    """About ten bands of equal weight, or one per score if there are no more than ten.

    No cut-off can part rows with the same score, so no band does either. That keeps the table
    independent of the row order, at the price of unequal bands.
    """
    events, others = curve.positives_from[::-1], curve.negatives_from[::-1]
    scores, total = curve.scores[::-1], events[-1] + others[-1]

    def reached(at: Any) -> Any:
        return events[at] + others[at]

    ends = np.arange(min(len(scores), BANDS))
    if len(scores) > BANDS:
        wanted = total * np.arange(1, BANDS) / BANDS
        after = np.array([bisect_left(range(len(scores)), x, key=reached) for x in wanted])
        before = (after - 1).clip(min=0)
        # The margin keeps rounding from deciding between two ends that are equally near.
        is_nearer = wanted - reached(before) < reached(after) - wanted - 1e-9 * total
        ends = np.unique([*np.where(is_nearer, before, after), len(scores) - 1])
    count, caught = (np.diff(x, prepend=0) for x in (reached(ends), events[ends]))
    capture, share = events[ends] / events[-1], reached(ends) / total
    rate = caught / np.maximum(count, np.finfo(float).tiny)
    columns = {
        "band": np.arange(1, len(ends) + 1),
        "score_from": np.array([curve.as_given(x) for x in scores[np.append(0, ends[:-1] + 1)]]),
        "score_to": np.array([curve.as_given(x) for x in scores[ends]]),
        "count": count if weighted else count.astype(np.int64),
        "events": caught if weighted else caught.astype(np.int64),
        "event_rate": rate,
        "lift": rate / curve.prevalence,
        "cumulative_share": share,
        "capture": capture,
        "cumulative_lift": capture / share,
        "ks": np.abs(capture - others[ends] / others[-1]),
    }
    rows = zip(*(column.tolist() for column in columns.values()), strict=True)
    return [dict(zip(columns, row, strict=True)) for row in rows]
