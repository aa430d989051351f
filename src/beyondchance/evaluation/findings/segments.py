"""Find the segments in which a model is clearly worse than in the others."""

import math
from collections.abc import Iterator, Mapping

import numpy as np

from beyondchance._utils.arrays import Label
from beyondchance._utils.findings import Finding
from beyondchance._utils.messages import join, quote
from beyondchance.evaluation.results.evaluation import Evaluation
from beyondchance.evaluation.verdicts.against_chance import deciding_metrics
from beyondchance.evaluation.verdicts.between_models import has_two_classes
from beyondchance.intervals.formulas import critical

_SMALLEST_GAP = 0.02  # with enough rows every gap is significant, but a smaller one is not news
_FALSE_ALARMS = 0.05  # the chance of any finding, if all segments are alike


def segment_findings(whole: Evaluation, segments: Mapping[Label, Evaluation]) -> Iterator[Finding]:
    """One finding for each deciding metric that some segment is clearly worse on."""
    names = deciding_metrics(whole.metrics)
    for name in names:
        title = whole._basis.metrics[name].title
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


def _can_be_judged(segment: Evaluation, name: str) -> bool:
    return has_two_classes(segment) and not math.isnan(segment[name].low)


def _weak(
    name: str, segments: Mapping[Label, Evaluation], alarms: float
) -> list[tuple[Label, float]]:
    """The clearly worse segments, worst first, each with the mean of the others.

    Pooling the others' rows instead would credit them with what merely differs between segments.
    """
    judged = {label: own for label, own in segments.items() if _can_be_judged(own, name)}
    if len(judged) < 2:
        return []
    value, low, high, rows = np.array(
        [(own[name].value, own[name].low, own[name].high, own.n) for own in judged.values()]
    ).T
    others = rows.sum() - rows
    rest = (rows @ value - rows * value) / others
    # Each side's uncertainty is the half of its interval that faces the other.
    down = (rows * (value - low)) ** 2
    of_rest = np.maximum(down.sum() - down, 0) / others**2
    # A small segment's own interval can be narrow by luck, so it counts as no narrower than the
    # others' would be on as few rows.
    reach = np.sqrt(np.maximum((high - value) ** 2, of_rest * others / rows) + of_rest)
    tail = (1 - next(iter(judged.values()))[name].level) / 2
    needed = reach * critical(alarms / len(judged)) / critical(tail)
    labels = list(judged)
    is_weak = rest - value > np.maximum(needed, _SMALLEST_GAP)
    return [(labels[i], float(rest[i])) for i in np.argsort(value, kind="stable") if is_weak[i]]
