"""Plots of folds and of a search."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from beyondchance._utils.arrays import Ints
from beyondchance.report.document import Axes
from beyondchance.report.plots import palette
from beyondchance.report.plots.palette import BLUE, INK, MUTED, ORANGE, legend, legend_above, name


def _numbered(ax: Axes, xlabel: str, ylabel: str, counted: bool = False) -> None:
    """The axes of a plot with folds or trials across it, and whole numbers up it if `counted`."""
    from matplotlib.ticker import MaxNLocator

    ax.set(xlabel=xlabel, ylabel=ylabel)
    for axis in (ax.xaxis, ax.yaxis) if counted else (ax.xaxis,):
        axis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    ax.grid(axis="y")


def fold_counts(counts: Ints, labels: Sequence[object], ax: Axes) -> None:
    """A bar for each fold, stacked by class. Past seven classes, the smallest are lumped."""
    names = list(map(name, labels))
    if len(labels) > len(palette.COLOURS):
        order = np.argsort(-counts.sum(axis=0), kind="stable")
        shown, lumped = order[: len(palette.COLOURS) - 1], order[len(palette.COLOURS) - 1 :]
        counts = np.column_stack([counts[:, shown], counts[:, lumped].sum(axis=1)])
        names = [*(names[code] for code in shown), f"{len(lumped):,} more"]
    folds, below = np.arange(1, len(counts) + 1), counts.cumsum(axis=1) - counts
    bars = [
        ax.bar(folds, heights, 0.7, start, color=colour, edgecolor="white", linewidth=0.5)
        for heights, start, colour in zip(counts.T, below.T, palette.COLOURS, strict=False)
    ]
    legend(ax, bars[::-1], names[::-1], "upper left", bbox_to_anchor=(1, 1))
    _numbered(ax, "Fold", "Rows", counted=True)


def class_by_row(truth: Ints, labels: Sequence[object], ax: Axes) -> None:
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


def fold_scores(train: Sequence[float], test: Sequence[float], title: str, ax: Axes) -> None:
    """A metric on each fold's training and test rows."""
    folds = np.arange(1, len(test) + 1)
    ax.vlines(folds, test, train, color="#d5dae0", linewidth=1)
    points = ax.plot(folds, train, "s", color=ORANGE, markerfacecolor="white", markersize=5)
    points += ax.plot(folds, test, "o", color=BLUE, markersize=6)
    legend_above(ax, points, ["Training rows", "Test rows"])
    ax.axhline(0, **palette.REFERENCE)
    ax.set_xlim(0.5, len(test) + 0.5)
    _numbered(ax, "Fold", title)


def history(
    trials: Sequence[Mapping[str, Any]], honest: float, title: str, maximise: bool, ax: Axes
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
    legend_above(ax, shown, ["Complete", "Pruned", "Best so far", "Untouched rows"])
    _numbered(ax, "Trial", title)
