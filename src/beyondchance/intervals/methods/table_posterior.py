"""Redraw a confusion table, or two models' joint one, from its Dirichlet posterior."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from beyondchance._utils.arrays import Floats, Ints, ratio
from beyondchance.intervals.designs.design import Design, Independent, weight_per_row
from beyondchance.intervals.designs.stratified import Stratified
from beyondchance.intervals.draws import collect, contrast
from beyondchance.intervals.methods.prior import Caution, Places, Prior, unbiased
from beyondchance.metrics import Metric
from beyondchance.metrics.labels.classwise import PRECISION, RECALL
from beyondchance.tally.confusion_counts import ConfusionCounts

_MOST_PRIOR_CELLS = 1_000
_WHOLE = Caution(leaning=0.75, rarity=0, looseness=0.5, fading=2)
# In a mean over classes, the smallest class counts as much as the largest.
_BY_CLASS = Caution(leaning=0.5, rarity=2, looseness=2)
_BY_CLASS_BIAS = (0.6, 2.0)


def posterior_draws(
    metrics: Sequence[Metric], tables: Sequence[ConfusionCounts], design: Design, seed: int
) -> dict[Metric, Floats]:
    """Each metric's draws, shaped (2, draws): under a prior that leans to mistakes, then away.

    Two tables hold the same cells with each model's predictions, and give first less second.
    """
    draws: dict[Metric, Floats] = {}
    if whole := [metric for metric in metrics if metric.shape != "redraw_by_class"]:
        draws |= zip(whole, _draw(whole, tables, design, _WHOLE, seed), strict=True)
    if by_class := [metric for metric in metrics if metric not in draws]:
        centres = values_on(by_class, tables, design.weight)
        drawn = _draw(by_class, tables, design, _BY_CLASS, seed, also_plain=True)
        for metric, own, centre in zip(by_class, drawn, centres, strict=True):
            draws[metric] = unbiased(own[:2], own[2].mean() - centre, _BY_CLASS_BIAS)
    return draws


def values_on(
    metrics: Sequence[Metric], tables: Sequence[ConfusionCounts], cells: Floats
) -> Floats:
    """Each metric's value, or difference between two models, if the tables held `cells`."""
    drawn = [own.holding(cells) for own in tables]
    return np.array([contrast([metric(own) for own in drawn]) for metric in metrics])


def _draw(
    metrics: Sequence[Metric],
    tables: Sequence[ConfusionCounts],
    design: Design,
    caution: Caution,
    seed: int,
    also_plain: bool = False,
) -> Floats:
    """Draws shaped (metrics, 2, draws). `also_plain` adds a third kind, made with no prior."""
    table, random = tables[0], np.random.default_rng(seed)
    by_truth = weight_per_row(design, RECALL.of_cells(table))
    sizes = ratio(table.actual, by_truth, 0)
    wider, wrong, right = _with_prior_cells(tables, design, by_truth, caution.shares(sizes), random)
    prior, firmness = Prior(wrong, right, caution.leaning), caution.firmness(sizes)[table.rows]

    def draw(count: int) -> Floats:
        cells = np.zeros((count, len(wider[0].rows)), order="F")
        cells[:, : len(table.rows)] = seen = design.redraw(random, count, firmness)
        sides = prior.both_ways(partial(values_on, metrics, wider), cells, random)
        if not also_plain:
            return sides
        return np.concatenate([sides, values_on(metrics, tables, seen)[:, None]], axis=1)

    return collect(draw, max(len(wider[0].rows), table.size))


def _with_prior_cells(
    tables: Sequence[ConfusionCounts],
    design: Design,
    by_truth: Floats,
    shares: Floats,
    random: np.random.Generator,
) -> tuple[list[ConfusionCounts], Places, Places]:
    """The tables with room for the prior, and its parts against and for the first model.

    `shares` says how the prior is divided among the true classes.
    """
    table = tables[0]
    truth, mistake, chances = _mistakes(tables, shares, random)
    # Against the first model: it errs, and any second is right. For it: the reverse.
    sides = [(truth, mistake, truth), (truth, truth, mistake)]
    shape = (table.size,) * (len(tables) + 1)
    seen = np.ravel_multi_index((table.rows, *(own.columns for own in tables)), shape)
    wanted = [np.ravel_multi_index(side[: len(shape)], shape) for side in sides]
    keys = np.concatenate([seen, np.setdiff1d(np.concatenate(wanted), seen)])
    rows, *columns = np.unravel_index(keys, shape)
    order = np.argsort(keys)

    row_weight = _row_weights(table, design, by_truth, rows, columns[0])
    wrong, right = (
        Places(at, chances, row_weight[at])
        for at in (order[np.searchsorted(keys, own, sorter=order)] for own in wanted)
    )
    wider = [replace(t, rows=rows, columns=c) for t, c in zip(tables, columns, strict=True)]
    return wider, wrong, right


def _row_weights(
    table: ConfusionCounts, design: Design, by_truth: Floats, rows: Ints, columns: Ints
) -> Floats:
    """What one more row would weigh in each cell. The table's own cells come first."""
    if isinstance(design, Independent):
        return design.likely_row_weights([rows, columns])
    if isinstance(design, Stratified):
        unseen = design.unseen_row_weights(table.columns, table.size)[columns]
        return np.where(unseen > 0, unseen, by_truth[rows])
    # A margin that sampling did not go by mixes light rows with heavy ones, and overstates.
    by_prediction = weight_per_row(design, PRECISION.of_cells(table))
    return np.minimum(by_truth[rows], np.where(by_prediction > 0, by_prediction, np.inf)[columns])


def _mistakes(
    tables: Sequence[ConfusionCounts], shares: Floats, random: np.random.Generator
) -> tuple[Ints, Ints, Floats]:
    """Pairs of a true class and another, with their chances: all of them, or a bounded sample."""
    in_truth = np.flatnonzero(shares)
    present = np.flatnonzero(sum(own.actual + own.predicted for own in tables))
    if len(present) < 2:
        present = np.arange(tables[0].size)
    if len(in_truth) * len(present) <= _MOST_PRIOR_CELLS:
        truth, other = (grid.ravel() for grid in np.meshgrid(in_truth, present))
        chances = shares[truth]
    else:
        truth = random.choice(len(shares), _MOST_PRIOR_CELLS, p=shares / shares.sum())
        other, chances = random.choice(present, _MOST_PRIOR_CELLS), np.ones(_MOST_PRIOR_CELLS)
    differ = truth != other
    return truth[differ], other[differ], chances[differ]
