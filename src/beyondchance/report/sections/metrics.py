"""The tables of metrics."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from beyondchance._utils.messages import join
from beyondchance.evaluation.results.evaluation import Basis, Evaluation
from beyondchance.metrics.declaration import Metric
from beyondchance.report.document import Cell, ReportTable, Section, Text
from beyondchance.report.sections.cells import Axis, in_field_terms, interval_title, number, span

_FOR_MAPS = (
    *("kappa", "kappa_linear", "kappa_quadratic", "kappa_weighted", "accuracy"),
    *("quantity_disagreement", "allocation_disagreement", "precision", "recall", "f1_macro"),
    "roc_auc_ovo",
)


def shown_first(basis: Basis) -> list[Metric]:
    """The metrics that were asked for, and then about ten that are for everyone."""
    leading = (basis.metrics[name] for name in basis.problem.leading)
    return list(dict.fromkeys([*leading, *_for_everyone(basis)]))


def _for_everyone(basis: Basis) -> list[Metric]:
    declared = basis.metrics
    if basis.problem.is_map:
        return [declared[name] for name in _FOR_MAPS if name in declared]
    # With two classes and a positive one, the means over classes add nothing.
    spare = {"f1_macro": "f1", "roc_auc_ovr": "roc_auc", "roc_auc_ovo": "roc_auc"}
    is_binary = len(basis.problem.classes.labels) == 2
    hidden = [name for name in spare if spare[name] in declared and is_binary]
    # Multinomial kappa has a section of its own, with its baselines.
    hidden.append("multinomial_kappa")
    return [metric for metric in declared.values() if metric.headline and metric.name not in hidden]


def metric_sections(result: Evaluation, basis: Basis) -> Iterator[Section]:
    """The metrics that are shown first, and the rest, which are shown on request."""
    first = shown_first(basis)
    yield Section("Metrics", [metric_table(result, basis, first)])
    if rest := [metric for metric in basis.metrics.values() if metric not in first]:
        yield Section("More metrics", [metric_table(result, basis, rest)], shown="extra")


def metric_title(metric: Metric) -> Text:
    """A metric's name, with the question that it answers."""
    lower = " (lower is better)" * (metric.better == "lower" and metric.headline)
    return Text(metric.title + lower, metric.question)


def metric_table(result: Evaluation, basis: Basis, metrics: Sequence[Metric]) -> ReportTable:
    """Each metric's value and interval, in figures and drawn."""
    axis = Axis.around(result[metric.name] for metric in metrics)
    rows: list[list[Cell]] = []
    titles_by_note, marked = defaultdict(list), False
    for metric in metrics:
        estimate = result[metric.name]
        chance = math.nan if math.isnan(estimate.value) else basis.by_chance(metric)
        on_axis = metric.name != "log_loss" and not estimate.high > 1 and abs(estimate.value) <= 1
        marked |= on_axis and not math.isnan(chance)
        rows.append(
            [
                replace(
                    title := metric_title(metric), text=in_field_terms(title.text, basis.problem)
                ),
                Text(number(estimate.value), strong=not math.isnan(estimate.value)),
                span(estimate),
                axis.bar(estimate, chance) if on_axis else "",
            ]
        )
        if estimate.note:
            titles_by_note[estimate.note].append(metric.title)
    notes = [f"{join(titles, 4)}. {note}" for note, titles in titles_by_note.items()]
    if any(metric.name == "ks" for metric in metrics) and result.ks_threshold is not None:
        notes.append(f"KS peaks at a score of {result.ks_threshold:.6g}.")
    if marked:
        notes.append("The upright line marks what chance gets.")
    header = ["Metric", "Value", interval_title(basis.problem.intervals.level), ""]
    return ReportTable(header, rows, notes, axis.ends)
