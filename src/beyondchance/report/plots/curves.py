"""Plots of scores. Each takes named curves: one model, several models or several classes."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from beyondchance._utils.arrays import Floats, Ints, ratio, sum_by
from beyondchance.intervals.formulas import clopper_pearson
from beyondchance.metrics.scores import ranking
from beyondchance.report.plots.palette import INK, REFERENCE, legend, name, series
from beyondchance.tally.scores import Curve

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Curves: TypeAlias = Callable[[], Mapping[object, Curve]]
_UNIT = (-0.015, 1.015)
_BIN_ROWS = 20


def thinned(*lines: Floats, points: int = 700) -> Ints:
    """Positions that keep a path's shape, however many rows it came from."""
    travelled = np.cumsum(sum(np.abs(np.diff(line, prepend=line[0])) for line in lines))
    at = np.searchsorted(travelled, np.linspace(0, travelled[-1], points))
    return np.unique(np.concatenate([at, at - 1, [len(travelled) - 1]]).clip(0, len(travelled) - 1))


def rates(curve: Curve) -> tuple[Floats, Floats]:
    """False-positive and true-positive rates, from the strictest cut-off to the loosest."""
    false, true = (
        np.append(0, side[::-1] / side[0]) for side in (curve.negatives_from, curve.positives_from)
    )
    return false, true


def roc(curves: Curves, ax: "Axes") -> None:
    """ROC curves. Tied scores make a slanted step."""
    lines, names = [], []
    for index, (label, curve) in enumerate(curves().items()):
        false, true = rates(curve)
        at = thinned(false, true)
        lines += ax.plot(false[at], true[at], **series(index))
        names.append(f"{name(label)}: AUC {ranking.roc_auc(curve):.3f}")
    lines += ax.plot([0, 1], [0, 1], **REFERENCE)
    legend(ax, lines, [*names, "Chance"], "lower right")
    ax.set(xlabel="False-positive rate (1 - specificity)", ylabel="Recall", xlim=_UNIT, ylim=_UNIT)
    ax.grid()


def precision_recall(curves: Curves, ax: "Axes") -> None:
    """Precision-recall curves, as the steps whose area is the average precision."""
    lines, names = [], []
    for index, (label, curve) in enumerate(curves().items()):
        recall = rates(curve)[1]
        precision = ratio(curve.positives_from, curve.positives_from + curve.negatives_from, 0)
        precision = np.append(precision[-1], precision[::-1])
        at = thinned(recall, precision)
        lines += ax.plot(recall[at], precision[at], drawstyle="steps-pre", **series(index))
        names.append(f"{name(label)}: AP {ranking.average_precision(curve):.3f}")
    if len(lines) == 1:
        lines.append(ax.axhline(precision[-1], **REFERENCE))
        names.append("Chance")
    legend(ax, lines, names)
    ax.set(xlabel="Recall", ylabel="Precision", xlim=_UNIT, ylim=_UNIT)
    ax.grid()


def ks(curve: Curve, names: tuple[object, object], ax: "Axes") -> None:
    """How much of each class a cut-off takes in, and where the two differ most."""
    scores = -curve.scores if curve.flipped else curve.scores
    negative, positive = (side[:0:-1] for side in rates(curve))
    at, peak = thinned(negative, positive), curve.peak
    lines = [
        ax.plot(scores[at], side[at], drawstyle="steps-pre", **series(index))[0]
        for index, side in enumerate((positive, negative))
    ]
    lines += ax.plot([scores[peak]] * 2, [negative[peak], positive[peak]], color=INK, marker="_")
    widest = f"KS {ranking.ks(curve):.3f} at {scores[peak]:.4g}"
    legend(ax, lines, [*map(name, names), widest])
    side = "below" if curve.flipped else "above"
    ax.set(xlabel="Cut-off", ylabel=f"Share of the class at or {side} it", ylim=_UNIT)
    ax.grid()


def _pooled_bins(rows: Floats) -> Ints:
    """Join each bin with the next lower until it has enough rows to be more than noise."""
    pooled, held, current = np.zeros(len(rows), dtype=int), 0.0, 0
    for at in reversed(range(len(rows))):
        pooled[at], held = current, held + rows[at]
        if held >= min(_BIN_ROWS, rows.sum() / 4):
            held, current = 0.0, current + 1
    return pooled.max() - pooled  # type: ignore[no-any-return]


def calibration(curves: Curves, rows: float, even: bool, bars: bool, ax: "Axes") -> None:
    """Observed against predicted frequency, in bins that never split a tie.

    `rows` is the effective number of probabilities on a curve. Bins are of equal size, or of
    equal width if `even`: among many classes, most probabilities are near 0.
    """
    lines, shown = [], curves()
    for index, curve in enumerate(shown.values()):
        weight = curve.positives + curve.negatives
        count = int(np.clip(rows // _BIN_ROWS, 4, 10))
        by_size = (np.cumsum(weight) - weight / 2) / weight.sum()
        bins = ((curve.probabilities if even else by_size) * count).astype(int).clip(0, count - 1)
        if even:
            bins = _pooled_bins(sum_by(bins, weight, count) * rows / weight.sum())[bins]
        size, hits, expected = (
            sum_by(bins, x, count)[sum_by(bins, weight, count) > 0]
            for x in (weight, curve.positives, weight * curve.probabilities)
        )
        lines += ax.plot(expected / size, hits / size, marker="o", markersize=4, **series(index))
        if bars:
            scale = rows / weight.sum()
            low, high = clopper_pearson(hits * scale, np.maximum(size - hits, 0) * scale, 0.025)
            ax.vlines(expected / size, low, high, color=series(0)["color"], linewidth=1, alpha=0.6)
    lines += ax.plot([0, 1], [0, 1], **REFERENCE)
    legend(ax, lines, [*map(name, shown), "Perfect"], "upper left")
    ax.set(xlabel="Predicted probability", ylabel="Observed frequency", xlim=_UNIT, ylim=_UNIT)
    ax.grid()
