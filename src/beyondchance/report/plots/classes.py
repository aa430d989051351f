"""Plots with a row for each class."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from beyondchance._utils.arrays import Floats, ratio
from beyondchance.report.plots.palette import BLUE, INK, ORANGE, name

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def compact(count: float) -> str:
    """A count in at most five characters."""
    for size, suffix in ((1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")):
        if count >= max(size * 0.9995, 1e4):
            return f"{count / size:.3g}{suffix}"
    return f"{count:,.0f}" if count >= 100 or count % 1 == 0 else f"{count:.3g}"


def confusion(counts: Floats, totals: Floats, labels: Sequence[object], ax: "Axes") -> None:
    """A heat map, shaded by each cell's share of its true class, so that small classes show."""
    shares = ratio(counts, totals[:, None], 0)
    size, names = len(labels), list(map(name, labels))
    edges = np.arange(size + 1) - 0.5
    ax.pcolormesh(
        edges, edges, shares, cmap="Blues", vmin=0, vmax=1.1, edgecolor="white", linewidth=1
    )
    for (row, column), count in np.ndenumerate(counts):
        if count or size <= 6:
            ax.text(
                column,
                row,
                compact(count) + (f"\n{shares[row, column]:.0%}" if size <= 4 else ""),
                ha="center",
                va="center",
                fontsize=9.5 if size <= 6 else 8,
                color="white" if shares[row, column] > 0.62 else INK,
            )
    if size * max(map(len, names)) > (36 if size <= 8 else 80):
        ax.set_xticks(range(size), names, rotation=40, ha="right", rotation_mode="anchor")
    else:
        ax.set_xticks(range(size), names)
    ax.set_yticks(range(size), names)
    ax.set(xlabel="Predicted", ylabel="True", ylim=(size - 0.5, -0.5))
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)


def balance(actual: Floats, predicted: Floats | None, labels: Sequence[object], ax: "Axes") -> None:
    """Each class's share of the truth, and of the predictions."""
    at, height = np.arange(len(labels)), 0.6 if predicted is None else 0.36
    sides = [ax.barh(at - (0 if predicted is None else height / 2), actual, height, color=BLUE)]
    if predicted is not None:
        sides.append(ax.barh(at + height / 2, predicted, height, color="#f5d6bf", edgecolor=ORANGE))
        ax.legend(sides, ["True", "Predicted"], loc="lower right", bbox_to_anchor=(1, 1), ncols=2)
    if len(labels) <= 8:
        for bars in sides:
            ax.bar_label(bars, fmt="{:.1%}", padding=3, fontsize=8.5)
    ax.set_yticks(at, list(map(name, labels)))
    ax.set(xlabel="Share of all rows", ylim=(len(labels) - 0.5, -0.5))
    ax.margins(x=0.16)
    ax.xaxis.set_major_formatter(lambda share, _: f"{100 * share:.3g}%")
    ax.tick_params(axis="y", length=0)
    ax.grid(axis="x")
