"""Plots of folds and of a search."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from beyondchance._utils.arrays import Ints
from beyondchance._utils.messages import printable
from beyondchance.report.plots.palette import (
    BLUE,
    COLOURS,
    INK,
    MUTED,
    ORANGE,
    REFERENCE,
    legend,
    name,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def _whole_ticks(axis: Any) -> None:
    from matplotlib.ticker import MaxNLocator

    axis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))


def fold_counts(counts: Ints, labels: Sequence[object], ax: "Axes") -> None:
    """A bar for each fold, stacked by class. Past seven classes, the smallest are lumped."""
    names = list(map(name, labels))
    if len(labels) > len(COLOURS):
        order = np.argsort(-counts.sum(axis=0), kind="stable")
        shown, lumped = order[: len(COLOURS) - 1], order[len(COLOURS) - 1 :]
        counts = np.column_stack([counts[:, shown], counts[:, lumped].sum(axis=1)])
        names = [*(names[code] for code in shown), f"{len(lumped):,} more"]
    folds, below = np.arange(1, len(counts) + 1), counts.cumsum(axis=1) - counts
    bars = [
        ax.bar(folds, heights, 0.7, start, color=colour, edgecolor="white", linewidth=0.5)
        for heights, start, colour in zip(counts.T, below.T, COLOURS, strict=False)
    ]
    legend(ax, bars[::-1], names[::-1], "upper left", bbox_to_anchor=(1, 1))
    ax.set(xlabel="Fold", ylabel="Rows")
    _whole_ticks(ax.xaxis)
    _whole_ticks(ax.yaxis)
    ax.grid(axis="y")


def class_by_row(truth: Ints, labels: Sequence[object], ax: "Axes") -> None:
    """Where each class lies among the rows, shaded by its share of each stretch."""
    stretches = min(len(truth), 300)
    counts = np.zeros((len(labels), stretches))
    np.add.at(counts, (truth, np.arange(len(truth)) * stretches // len(truth)), 1)
    shade = counts / counts.max(axis=1, keepdims=True).clip(min=1)
    extent = (0, len(truth), len(labels) - 0.5, -0.5)
    ax.imshow(shade, "Blues", vmin=0, vmax=1.15, aspect="auto", interpolation="none", extent=extent)
    if len(labels) <= 20:
        ax.set_yticks(range(len(labels)), list(map(name, labels)))
    ax.set(xlabel="Row number", ylabel="Class")
    ax.tick_params(axis="y", length=0)


def fold_scores(train: Sequence[float], test: Sequence[float], title: str, ax: "Axes") -> None:
    """A metric on each fold's training and test rows."""
    folds = np.arange(1, len(test) + 1)
    ax.vlines(folds, test, train, color="#d5dae0", linewidth=1)
    points = ax.plot(folds, train, "s", color=ORANGE, markerfacecolor="white", markersize=5)
    points += ax.plot(folds, test, "o", color=BLUE, markersize=6)
    legend(
        ax, points, ["Training rows", "Test rows"], "lower right", bbox_to_anchor=(1, 1), ncols=2
    )
    ax.axhline(0, **REFERENCE)
    ax.set(xlabel="Fold", ylabel=title, xlim=(0.5, len(test) + 0.5))
    _whole_ticks(ax.xaxis)
    ax.grid(axis="y")


def history(
    trials: Sequence[Mapping[str, Any]], honest: float, title: str, maximise: bool, ax: "Axes"
) -> None:
    """Each trial's score, the best so far, and the score on untouched rows."""
    complete, pruned = (
        np.array([(t["number"], t["value"]) for t in trials if t["state"] == x]).reshape(-1, 2).T
        for x in ("complete", "pruned")
    )
    best = (np.maximum if maximise else np.minimum).accumulate(complete[1])
    steps = np.append(complete[0], trials[-1]["number"]), np.append(best, best[-1])
    shown = [
        *ax.plot(*complete, "o", color=BLUE, markersize=5, zorder=3),
        *ax.plot(*pruned, "x", color=MUTED, markersize=5),
        *ax.plot(*steps, drawstyle="steps-post", color=INK, linewidth=1),
        ax.axhline(honest, color=ORANGE, linestyle="--", linewidth=1.4),
    ]
    names = ["Complete", "Pruned", "Best so far", "Untouched rows"]
    legend(ax, shown, names, "lower right", bbox_to_anchor=(1, 1), ncols=4)
    ax.set(xlabel="Trial", ylabel=title)
    _whole_ticks(ax.xaxis)
    ax.grid(axis="y")


def importances(shares: Mapping[str, float], ax: "Axes") -> None:
    """A bar for each parameter."""
    bars = ax.barh(range(len(shares)), list(shares.values()), 0.6, color=BLUE)
    ax.bar_label(bars, fmt="{:.0%}", padding=3, fontsize=8.5)
    ax.set_yticks(range(len(shares)), [printable(key, 40) for key in shares])
    ax.set(xlabel="Share of the importance", ylim=(len(shares) - 0.5, -0.5))
    ax.xaxis.set_major_formatter("{x:.0%}")
    ax.margins(x=0.1)
    ax.tick_params(axis="y", length=0)
