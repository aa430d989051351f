"""What land-cover reports add: areas, kinds of disagreement, and multinomial kappa."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from beyondchance._utils.messages import percent, printable
from beyondchance.data.problem import Problem
from beyondchance.evaluation.confusion_matrix import table_of
from beyondchance.evaluation.results.evaluation import Basis, Evaluation
from beyondchance.metrics.labels.disagreement import BY_CLASS
from beyondchance.report.document import Cell, Plot, ReportTable, Section, Text
from beyondchance.report.plots import forest
from beyondchance.report.plots import maps as plots
from beyondchance.report.sections.cells import amount, interval_title
from beyondchance.report.sections.classes import MOST_SHOWN
from beyondchance.report.sections.metrics import metric_table

_MULTINOMIAL = (
    *("multinomial_kappa", "multinomial_kappa_most_likely", "multinomial_kappa_majority"),
    *("brier_skill", "kappa_prob", "kappa_loc"),
)
_KINDS = {"Quantity": "quantity", "Exchange": "exchange", "Shift": "shift"}


def multinomial_sections(result: Evaluation, basis: Basis) -> Iterator[Section]:
    """Multinomial kappa, never without its baselines."""
    if basis.tallies.shares is None:
        return
    table = metric_table(result, basis, [basis.metrics[name] for name in _MULTINOMIAL])
    caution = (
        "This is not Cohen's kappa, and it rewards overconfidence, so hold it against the two "
        "baselines. The Brier skill score rewards honest probabilities."
    )
    is_central = basis.problem.is_map or basis.tallies.probabilities is None
    yield Section(
        "Multinomial kappa",
        [table],
        paragraphs=[caution],
        shown="always" if is_central else "extra",
    )


def area_sections(result: Evaluation, problem: Problem) -> Iterator[Section]:
    """Each class's estimated area, beside what the map says."""
    if not result.areas or result.confusion is None or problem.strata is None:
        return
    mapped = table_of(result.confusion).predicted
    names = [printable(label, 40) for label in result.areas]
    rows: list[list[Cell]] = [
        [
            name,
            amount(on_map),
            Text(amount(area.value), strong=True),
            amount(area.se),
            "" if np.isnan(area.low) else f"{amount(area.low)} to {amount(area.high)}",
        ]
        for name, on_map, area in zip(names, mapped, result.areas.values(), strict=True)
    ]
    header = ["Class", "Mapped", "Estimated", "Std. error", interval_title(problem.intervals.level)]
    unit = problem.strata.unit or "the unit of the strata's sizes"
    figures = []
    if len(names) <= 50:
        series = {"": list(result.areas.values())}
        draw = partial(forest.forest, names, series, [], f"Area ({printable(unit, 40)})")
        caption = "The map's own counts are biased by its errors; these estimates are not."
        figures.append(Plot("areas", "Estimated areas", caption, draw, forest.size(len(names))))
    yield Section("Areas", [ReportTable(header, rows, [f"In {unit}."])], figures)


def disagreement_sections(result: Evaluation) -> Iterator[Section]:
    """Pontius's parts of the error, overall and for each class."""
    entries = list(result.per_class.values())
    if "shift_disagreement" not in entries[0]:
        return
    parts = {
        title: np.array([entry[f"{kind}_disagreement"].value for entry in entries])
        for title, kind in _KINDS.items()
    }
    totals = np.sum(list(parts.values()), axis=0)
    codes = np.sort(np.argsort(-totals, kind="stable")[:MOST_SHOWN])
    rows: list[list[Cell]] = [
        [printable(result.labels[x], 40), *(percent(entries[x][name].value) for name in BY_CLASS)]
        for x in codes
    ]
    rows.append(
        [Text(x, strong=True) for x in ("Whole map", *(percent(result[n].value) for n in BY_CLASS))]
    )
    note = (
        "Shares of the map. Allocation is exchange plus shift. Each mistake involves two classes, "
        "so the classes add up to twice the whole."
    )
    note += f" These {len(codes)} classes disagree most." * (len(codes) < len(entries))
    draw = partial(
        plots.components, {k: x[codes] for k, x in parts.items()}, [result.labels[x] for x in codes]
    )
    caption = (
        "Quantity: too much or too little of the class. Exchange and shift: in the wrong place."
    )
    plot = Plot("components", "Disagreement by class", caption, draw, (9.0, 1.3 + 0.3 * len(codes)))
    table = ReportTable(["Class", "Quantity", "Allocation", "Exchange", "Shift"], rows, [note])
    yield Section("Kinds of disagreement", [table], [plot])
