"""Plots for deciding where to cut a score."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from beyondchance._utils.arrays import Floats
from beyondchance.report.plots.curves import rates, thinned
from beyondchance.report.plots.palette import BLUE, ORANGE, REFERENCE, legend, series
from beyondchance.tally.scores import Curve

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def threshold(
    curve: Curve,
    values: Floats,
    best: int,
    title: str,
    in_use: float | None,
    stable: tuple[float, float] | None,
    ax: "Axes",
) -> None:
    """A metric at each threshold, with the best one and the range that resamples put it in."""
    scores = -curve.scores if curve.flipped else curve.scores
    across = scores / (np.ptp(scores) or 1)
    at = np.union1d(thinned(across, np.nan_to_num(values)), [best])
    ax.plot(scores[at], values[at], drawstyle="steps-pre", **series(0))
    shown: list[Any] = ax.plot(scores[best], values[best], "o", color=ORANGE)
    names = [f"Best: {values[best]:z.3f} at {curve.typed(curve.as_given(curve.scores[best]))}"]
    if stable:
        shown.append(ax.axvspan(*stable, color=ORANGE, alpha=0.13, linewidth=0))
        names.append("Best in resamples")
    if in_use is not None:
        shown.append(ax.axvline(in_use, **REFERENCE))
        names.append(f"{'Usual' if stable else 'In use'}: {in_use:g}")
    legend(ax, shown, names)
    ax.set(xlabel="Threshold", ylabel=title)
    ax.margins(y=0.08)
    ax.grid()


def gains(curve: Curve, ax: "Axes") -> None:
    """The share of the positives caught, against the share of all rows looked at."""
    false, true = rates(curve)
    prevalence = float(curve.prevalence)
    share = prevalence * true + (1 - prevalence) * false
    at = thinned(share, true)
    lines = ax.plot(share[at], true[at], **series(0))
    lines += ax.plot([0, prevalence, 1], [0, 1, 1], color=REFERENCE["color"], linewidth=1)
    lines += ax.plot([0, 1], [0, 1], **REFERENCE)
    legend(ax, lines, ["Model", "Perfect", "Chance"], "lower right")
    ax.set(xlabel="Share of rows, most suspect first", ylabel="Share of positives captured")
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_formatter("{x:.0%}")
    ax.margins(0.015)
    ax.grid()


def lift(bands: Sequence[Mapping[str, float]], ax: "Axes") -> None:
    """Each band's lift as a bar as wide as the band, and the lift of all rows down to its end."""
    ends = np.array([band["cumulative_share"] for band in bands])
    widths = np.diff(ends, prepend=0)
    heights = [band["lift"] for band in bands]
    bars = ax.bar(ends - widths, heights, widths, align="edge", color="#b9d9eb", edgecolor="white")
    line = ax.plot(ends, [band["cumulative_lift"] for band in bands], "o-", color=BLUE, ms=4)
    chance = ax.axhline(1, **REFERENCE)
    legend(ax, [bars, *line, chance], ["Band", "Cumulative", "Chance"], "upper right")
    ax.set(xlabel="Share of rows, most suspect first", ylabel="Lift", xlim=(0, 1.015))
    ax.xaxis.set_major_formatter("{x:.0%}")
    ax.grid(axis="y")
