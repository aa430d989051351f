"""The report on several models."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from beyondchance._utils.findings import Finding
from beyondchance._utils.messages import join, p_value, quote
from beyondchance.evaluation.results.comparison import Comparison, Pair
from beyondchance.evaluation.results.evaluation import Basis, basis_of
from beyondchance.evaluation.verdicts.against_chance import Verdict
from beyondchance.evaluation.verdicts.between_models import is_clear, shared_deciding_metrics
from beyondchance.intervals.estimate import Difference
from beyondchance.intervals.significance import CORRECTED
from beyondchance.metrics.declaration import Metric
from beyondchance.report.document import Cell, Document, Plot, ReportTable, Section, Text
from beyondchance.report.plots import forest
from beyondchance.report.sections.cells import interval_title, number, span, with_span
from beyondchance.report.sections.facts import facts, findings_around, titled
from beyondchance.report.sections.methods import methods_section, tests_paragraphs
from beyondchance.report.sections.metrics import metric_title, shown_first
from beyondchance.report.sections.scores import MOST_CURVES, ranking_plots
from beyondchance.report.sections.segments import short_names
from beyondchance.tally.scores import Curve

_MOST_PAIRS = 15


def lay_out(result: Comparison, verdict: Verdict, by_segment: Sequence[Verdict]) -> Document:
    """The verdict, the differences behind it, and then each model's own figures."""
    first, basis = next(iter(result.models.values())), _first_basis(result)
    declared: dict[str, Metric] = {}
    for model in result.models.values():
        declared |= basis_of(model).metrics
    deciding = [declared[name] for name in shared_deciding_metrics(result.models)]
    sections = findings_around(
        _findings(result),
        *(_two_models(result) if len(result.models) == 2 else _many_models(result, deciding)),
        *_segments(result, by_segment, deciding),
        *_curves(result),
    )
    differences = {name: d for pair in result.pairs for name, d in pair.differences.items()}
    tests = tests_paragraphs(differences, declared, len(result.pairs))
    return Document(
        titled(f"Comparison of {len(result.models)} models", basis.problem.source, "on"),
        facts(first, basis, len({model.threshold for model in result.models.values()}) == 1),
        verdict,
        [*sections, methods_section(basis.problem, differences, declared, *tests)],
    )


def _first_basis(result: Comparison) -> Basis:
    return basis_of(next(iter(result.models.values())))


def _findings(result: Comparison) -> list[Finding]:
    of_one_model = [
        replace(finding, message=f"{quote(name)}: {finding.message}")
        for name, model in result.models.items()
        for finding in model.findings
        if finding not in result.findings
    ]
    return [*result.findings, *of_one_model]


def _versus(result: Comparison, pair: Pair) -> str:
    short = short_names(result.models, 20)
    return f"{short[pair.a]} - {short[pair.b]}"


def _cells(difference: Difference, adjusted: bool) -> list[Cell]:
    ps = (difference.p, difference.p_holm)[: 1 + adjusted]
    value = Text(number(difference.value), strong=is_clear(difference))
    return [value, span(difference), *("" if math.isnan(p) else p_value(p) for p in ps)]


def _header(result: Comparison) -> list[str]:
    level = interval_title(_first_basis(result).problem.intervals.level)
    return ["Difference", level, "p", *["Holm p"] * (len(result.pairs) > 1)]


def _metrics(result: Comparison, pair: Pair) -> list[Metric]:
    basis = basis_of(result[pair.a])
    deciding = (basis.metrics[name] for name in shared_deciding_metrics(result.models))
    wanted = dict.fromkeys([*shown_first(basis), *deciding])
    return [metric for metric in wanted if metric.name in pair.differences]


def _pair_table(result: Comparison, pair: Pair) -> ReportTable:
    is_only = len(result.pairs) == 1
    rows: list[list[Cell]] = []
    titles_by_note = defaultdict(list)
    for metric in _metrics(result, pair):
        values = [number(result[name][metric.name].value) for name in (pair.a, pair.b)]
        rows.append(
            [metric_title(metric), *values * is_only, *_cells(pair[metric.name], not is_only)]
        )
        if note := pair[metric.name].note:
            titles_by_note[note].append(metric.title)
    header = ["Metric", *[*short_names(result.models, 20).values()] * is_only, *_header(result)]
    notes = [f"{join(titles, 4)}. {note}" for note, titles in titles_by_note.items()]
    if is_only and any(d.method == CORRECTED for d in pair.differences.values()):
        notes.append(
            "Values are pooled over the folds; a difference is the mean of the folds' own."
        )
    return ReportTable(header, rows, notes)


def _forest(rows: Sequence[str], series: Mapping[str, Sequence[Difference]], xlabel: str) -> Plot:
    return Plot(
        "forest",
        "Differences",
        "Each difference with its interval. One that crosses the dashed line may be luck.",
        partial(forest.forest, rows, series, [0], xlabel),
        forest.size(len(rows), len(series)),
    )


def _two_models(result: Comparison) -> Iterator[Section]:
    (pair,) = result.pairs
    metrics = _metrics(result, pair)
    series = {"": [pair[metric.name] for metric in metrics]}
    titles = [m.title + " (lower is better)" * (m.better == "lower") for m in metrics]
    plot = _forest(titles, series, _versus(result, pair))
    yield Section(f"{quote(pair.a)} against {quote(pair.b)}", [_pair_table(result, pair)], [plot])


def _many_models(result: Comparison, deciding: Sequence[Metric]) -> Iterator[Section]:
    def merit(name: str) -> tuple[bool, float]:
        value = result[name][deciding[0].name].value
        return math.isnan(value), -value

    ranked = sorted(result.models, key=merit)
    more = [m for name in ("accuracy", "ks") if (m := _first_basis(result).metrics.get(name))]
    columns = [*deciding, *[m for m in more if all(m.name in result[x] for x in ranked)][:1]]
    short = short_names(result.models, 40)
    rows: list[list[Cell]] = [
        [short[name], *(with_span(result[name][m.name], 3) for m in columns)] for name in ranked
    ]
    yield Section("Models, best first", [ReportTable(["Model", *(m.title for m in columns)], rows)])

    pairs = [result[a, b] for i, a in enumerate(ranked) for b in ranked[i + 1 :]]
    shown = pairs if len(pairs) <= _MOST_PAIRS else pairs[: len(ranked) - 1]
    tables = [
        ReportTable(
            [metric.title, *_header(result)],
            [[_versus(result, pair), *_cells(pair[metric.name], True)] for pair in shown],
        )
        for metric in deciding
    ]
    series = {metric.title: [pair[metric.name] for pair in shown] for metric in deciding}
    plot = _forest([_versus(result, pair) for pair in shown], series, "First model less second")
    yield Section("Each pair" if shown is pairs else "The best against each other", tables, [plot])
    for pair in shown:
        title = f"{quote(pair.a)} against {quote(pair.b)}"
        yield Section(title, [_pair_table(result, pair)], shown="extra")


def _segments(
    result: Comparison, verdicts: Sequence[Verdict], deciding: Sequence[Metric]
) -> Iterator[Section]:
    if not result.segments:
        return
    names = list(short_names(result.segments, 30).values())
    rows = [
        [name, verdict.headline, f"{segment.n:,}"]
        for name, verdict, segment in zip(names, verdicts, result.segments.values(), strict=True)
    ]
    note = "These tests are not adjusted for the number of segments."
    table, figures = ReportTable(["Segment", "Verdict", "Rows"], rows, [note], text_columns=2), []
    if len(result.pairs) == 1 and len(names) <= 50:
        parts = [segment.pairs[0] for segment in result.segments.values()]
        series = {metric.title: [pair[metric.name] for pair in parts] for metric in deciding}
        plot = _forest(names, series, _versus(result, result.pairs[0]))
        figures.append(replace(plot, kind="segments", title="Differences by segment"))
    yield Section("Each segment", [table], figures)


def _curves(result: Comparison) -> Iterator[Section]:
    scored = {
        name: scores
        for name, model in result.models.items()
        if (scores := basis_of(model).tallies.scores) and model.gains
    }
    best = sorted(scored, key=lambda name: -result[name]["roc_auc"].value)[:MOST_CURVES]

    def curves() -> Mapping[object, Curve]:
        return {name: scores.curve for name, scores in scored.items() if name in best}

    if scored:
        remark = f" These {len(best)} models have the highest AUC." * (len(best) < len(scored))
        yield Section("How good the scores are", plots=ranking_plots(curves, remark), shown="page")
