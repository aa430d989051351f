"""The reports on folds, and on a cross-validation."""

import math
from dataclasses import replace
from functools import partial

from beyondchance._utils.messages import in_sentence, plural, printable
from beyondchance.evaluation.verdicts.against_chance import deciding_metrics
from beyondchance.report.document import Cell, Document, Plot, ReportTable, Section, Text
from beyondchance.report.layouts import evaluation
from beyondchance.report.plots import training as plots
from beyondchance.report.sections.cells import number
from beyondchance.report.sections.facts import features_fact, findings_around, titled
from beyondchance.training.model_selection.fold_inspection import FoldInspection
from beyondchance.training.results.cross_validation import CrossValidation

_MOST_CLASSES, _MOST_FOLDS = 6, 25
_NOT_AN_INTERVAL = "The spread is not an interval: the folds share their training rows."


def counts_section(inspection: FoldInspection) -> Section:
    """Each fold's rows of each class."""
    labels, train, test = inspection.labels, inspection.train_counts, inspection.test_counts
    rarest = (train + test).sum(axis=0).argsort(kind="stable")[:_MOST_CLASSES]
    codes = sorted(rarest.tolist())
    rows = [
        [str(fold + 1), *(f"{train[fold, x]:,} / {test[fold, x]:,}" for x in codes)]
        for fold in range(min(len(test), _MOST_FOLDS))
    ]
    note = "Training rows / test rows."
    note += f" These are the {len(codes)} rarest classes." * (len(codes) < len(labels))
    note += f" These are the first {len(rows)} folds." * (len(rows) < len(test))
    alike = "Stratified folds make the bars alike."
    figures = [
        Plot("test_counts", "Test rows", alike, partial(plots.fold_counts, test, labels)),
        Plot("train_counts", "Training rows", alike, partial(plots.fold_counts, train, labels)),
        Plot(
            "row_order",
            "Class against row number",
            "Solid blocks mean that the rows are sorted by class.",
            partial(plots.class_by_row, inspection._truth, labels),
            (9.0, 1.2 + 0.25 * min(len(labels), 14)),
        ),
    ]
    table = ReportTable(["Fold", *(printable(labels[code], 20) for code in codes)], rows, [note])
    return Section("Classes in each fold", [table], figures)


def lay_out_inspection(result: FoldInspection) -> Document:
    """The counts, and what is wrong with them."""
    facts = [
        plural(len(result._truth), "row"),
        plural(len(result.labels), "class"),
        result._description,
    ]
    sections = findings_around(result.findings, counts_section(result))
    return Document("Folds", facts, result._verdict, sections)


def _scores_section(result: CrossValidation) -> Section:
    declared = result._basis.metrics
    lead, *areas = deciding_metrics(result.metrics)
    names = [lead, "accuracy", *areas]
    rows: list[list[Cell]] = [
        [str(at), number(fold.train[lead]), *(number(fold.test.get(x, math.nan)) for x in names)]
        for at, fold in enumerate(result.folds[:_MOST_FOLDS], 1)
    ]
    means = [result.train_mean[lead], *(result.mean[name] for name in names)]
    rows.append([Text(text, strong=True) for text in ("Mean", *map(number, means))])
    rows.append(["Spread (sd)", "", *(number(result.std[name]) for name in names)])
    title = declared[lead].title
    header = ["Fold", f"Training {in_sentence(title)}", *(declared[name].title for name in names)]
    draw = partial(plots.fold_scores, result._by_fold(lead, "train"), result._by_fold(lead), title)
    caption = "A wide gap means that the model memorises its training rows."
    plot = Plot("folds", f"{title} in each fold", caption, draw, (9.0, 2.8))
    return Section("Each fold", [ReportTable(header, rows, [_NOT_AN_INTERVAL])], [plot])


def lay_out(result: CrossValidation) -> Document:
    """The pooled evaluation, with the folds after its metrics."""
    method = (
        "Each row was predicted by a model that was not trained on it, and the metrics are those "
        "of all these predictions together. Their intervals allow for which rows were tested, but "
        "not for how the model would vary with other training rows."
    )
    folds = [_scores_section(result), replace(counts_section(result.inspection), shown="detail")]
    document = evaluation.lay_out(result, folds, method)
    return replace(
        document,
        title=titled(f"Cross-validation of {result._name}", result, "on"),
        facts=[
            *document.facts,
            result._name,
            features_fact(result.features),
            result.inspection._description,
        ],
    )
