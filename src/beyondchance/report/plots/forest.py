"""A row for each estimate, with its interval."""

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from beyondchance._utils.messages import printable
from beyondchance.intervals.estimate import Estimate
from beyondchance.report.plots.palette import COLOURS, INK, REFERENCE

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MARKERS = "osD^v"


def size(rows: int, series: int = 1) -> tuple[float, float]:
    """Room for so many rows, across the page."""
    return 9.0, 1.15 + rows * (0.16 + 0.12 * series)


def forest(
    rows: Sequence[object],
    series: Mapping[str, Sequence[Estimate]],
    references: Sequence[float],
    xlabel: str,
    ax: "Axes",
) -> None:
    """Each series has an estimate per row. One reference line serves all, or each has its own."""
    for index, (title, estimates) in enumerate(series.items()):
        offset = (index - (len(series) - 1) / 2) * 0.64 / len(series)
        at, colour = [row + offset for row in range(len(rows))], COLOURS[index]
        ax.hlines(at, [e.low for e in estimates], [e.high for e in estimates], colour, linewidth=2)
        values = [e.value for e in estimates]
        ax.plot(values, at, _MARKERS[index], color=colour, markersize=5, label=title)
        if len(references) > 1:
            ax.axvline(references[index], **REFERENCE).set_color(colour)
    if len(references) == 1:
        ax.axvline(references[0], **REFERENCE).set_color(INK)
    for row, estimates in enumerate(zip(*series.values(), strict=True)):
        if all(math.isnan(estimate.value) for estimate in estimates):
            place = ax.get_yaxis_transform()
            ax.text(0.01, row, "undefined", transform=place, va="center", style="italic")
    if len(series) > 1:
        ax.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=len(series))
    ax.set_yticks(range(len(rows)), [printable(row, 46) for row in rows])
    ax.set(xlabel=xlabel, ylim=(len(rows) - 0.4, -0.6))
    ax.tick_params(axis="y", length=0)
    ax.grid(axis="x")
