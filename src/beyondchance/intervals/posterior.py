"""Redraw a confusion table from its Dirichlet posterior."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from beyondchance.arrays import Floats, Ints
from beyondchance.intervals.designs import Design, weight_per_row
from beyondchance.intervals.draws import collect, tails
from beyondchance.intervals.estimate import Limits, Settings
from beyondchance.intervals.formulas import narrowed
from beyondchance.intervals.prior import Prior
from beyondchance.metrics import Metric
from beyondchance.metrics.classwise import PRECISION, RECALL
from beyondchance.tally.table import Table

_MOST_PRIOR_CELLS = 1_000
# The share of the pseudo-row that is a mistake: for the lower limit, then for the upper.
_WRONG_SHARES = (0.75, 0.25)


def posterior_limits(
    metrics: Sequence[Metric], table: Table, design: Design, settings: Settings
) -> list[Limits]:
    """Limits from cells drawn as Gamma(count + prior), where the prior is one row in all."""
    random = settings.random()
    wider, right, wrong = _with_prior_cells(table, design, random)

    def draw(count: int) -> Floats:
        seen = np.zeros((count, len(wider.rows)), order="F")
        seen[:, : len(table.rows)] = design.redraw(random, count)
        results = []
        for share in _WRONG_SHARES:
            cells = seen.copy(order="F")
            wrong.add_to(cells, share, random)
            right.add_to(cells, 1 - share, random)
            drawn = wider.holding(cells)
            results.append([metric(drawn) for metric in metrics])
        return np.array(results).swapaxes(0, 1)

    tail = narrowed(settings.tail, design.units)
    limits = []
    for sides in collect(draw, max(len(wider.rows), table.size)):
        # Mistakes raise some metrics, so either prior may give either limit.
        lows, highs = zip(*(tails(side, tail) for side in sides), strict=True)
        limits.append(Limits(min(lows), max(highs), "Dirichlet posterior"))
    return limits


def _with_prior_cells(
    table: Table, design: Design, random: np.random.Generator
) -> tuple[Table, Prior, Prior]:
    """The table with room for the prior, and the prior's right and wrong parts."""
    in_truth = np.flatnonzero(table.actual)
    present = np.flatnonzero(table.actual + table.predicted)
    if len(in_truth) * len(present) <= _MOST_PRIOR_CELLS:
        rows, columns = (grid.ravel() for grid in np.meshgrid(in_truth, present))
    else:
        rows = random.choice(in_truth, _MOST_PRIOR_CELLS)
        columns = random.choice(present, _MOST_PRIOR_CELLS)
        columns[::2] = rows[::2]
    row_weight = _row_weights(table, design, rows, columns)
    wider = replace(
        table, rows=np.append(table.rows, rows), columns=np.append(table.columns, columns)
    )
    right, wrong = (
        Prior(len(table.rows) + at, np.ones(len(at)), row_weight[at])
        for at in (np.flatnonzero(rows == columns), np.flatnonzero(rows != columns))
    )
    return wider, right, wrong


def _row_weights(table: Table, design: Design, rows: Ints, columns: Ints) -> Floats:
    """What one more row would weigh in each cell.

    Sampling may have gone by the true or by the predicted class. The other margin then mixes
    light rows with heavy ones, so the smaller figure is the telling one.
    """
    by_truth, by_prediction = (
        weight_per_row(design, p.of_cells(table)) for p in (RECALL, PRECISION)
    )
    return np.minimum(by_truth[rows], np.where(by_prediction > 0, by_prediction, np.inf)[columns])
