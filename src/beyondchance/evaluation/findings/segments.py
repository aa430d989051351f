"""Find the segments in which a model is clearly worse than in the others."""

import math
from collections.abc import Iterator, Mapping

import numpy as np

from beyondchance._utils import Finding, join, quote
from beyondchance._utils.arrays import Label
from beyondchance.evaluation.results.evaluation import Evaluation, basis_of, has_two_classes
from beyondchance.evaluation.verdicts.against_chance import deciding_metrics
from beyondchance.intervals.formulas import critical

_SMALLEST_GAP = 0.02  # with enough rows every gap is significant, but a smaller one is not news
_FALSE_ALARMS = 0.05  # the chance of any finding, if all segments are alike


def segment_findings(whole: Evaluation, segments: Mapping[Label, Evaluation]) -> Iterator[Finding]:
    """One finding for each deciding metric that some segment is clearly worse on."""
    names = deciding_metrics(whole.metrics)
    for name in names:
        title = basis_of(whole).metrics[name].title
        if weak := _weak(name, segments, _FALSE_ALARMS / len(names)):
            places = (
                f"{quote(x)} ({segments[x][name].value:z.3f}, against {rest:z.3f} elsewhere)"
                for x, rest in weak
            )
            yield Finding(
                "weak_segment",
                f"{title} is clearly lower in {'segments' if weak[1:] else 'segment'} "
                f"{join(places, 5)}. The figure for all rows hides that.",
            )


def _weak(name: str, parts: Mapping[Label, Evaluation], alarms: float) -> list[tuple[Label, float]]:
    """The clearly worse segments, worst first, each with the mean of the others.

    Pooling the others' rows instead would credit them with what merely differs between segments.
    """
    judged = {k: x for k, x in parts.items() if has_two_classes(x) and not math.isnan(x[name].low)}
    if len(judged) < 2:
        return []
    estimates = [segment[name] for segment in judged.values()]
    value, low, high = np.array([(x.value, x.low, x.high) for x in estimates]).T
    rows = np.array([segment.n for segment in judged.values()], dtype=float)
    others = rows.sum() - rows
    rest = (rows @ value - rows * value) / others
    # Each side's uncertainty is the half of its interval that faces the other.
    down = (rows * (value - low)) ** 2
    of_rest = np.maximum(down.sum() - down, 0) / others**2
    # A small segment's own interval can be narrow by luck, so it counts as no narrower than the
    # others' would be on as few rows.
    reach = np.sqrt(np.maximum((high - value) ** 2, of_rest * others / rows) + of_rest)
    tail = (1 - estimates[0].level) / 2
    needed = reach * critical(alarms / len(judged)) / critical(tail)
    labels = list(judged)
    is_weak = rest - value > np.maximum(needed, _SMALLEST_GAP)
    return [(labels[i], float(rest[i])) for i in np.argsort(value, kind="stable") if is_weak[i]]
