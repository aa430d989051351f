"""The report on how the classes fall into the folds."""

from functools import partial

from beyondchance._utils import plural, printable
from beyondchance._utils.arrays import Ints
from beyondchance.evaluation.verdicts.against_chance import Verdict
from beyondchance.report.document import Document, Plot, ReportTable, Section
from beyondchance.report.plots import training as plots
from beyondchance.report.sections.facts import findings_around
from beyondchance.training.model_selection.fold_inspection import FoldInspection

_MOST_CLASSES, MOST_FOLDS = 6, 25


def lay_out(result: FoldInspection, verdict: Verdict, truth: Ints, splitting: str) -> Document:
    """The counts, and what is wrong with them."""
    facts = [plural(len(truth), "row"), plural(len(result.labels), "class"), splitting]
    sections = findings_around(result.findings, counts_section(result, truth))
    return Document("Folds", facts, verdict, sections)


def counts_section(inspection: FoldInspection, truth: Ints) -> Section:
    labels, train, test = inspection.labels, inspection.train_counts, inspection.test_counts
    rarest = (train + test).sum(axis=0).argsort(kind="stable")[:_MOST_CLASSES]
    codes = sorted(rarest.tolist())
    rows = [
        [str(fold + 1), *(f"{train[fold, x]:,} / {test[fold, x]:,}" for x in codes)]
        for fold in range(min(len(test), MOST_FOLDS))
    ]
    note = "Training rows / test rows."
    note += f" These are the {len(codes)} rarest classes." * (len(codes) < len(labels))
    note += f" These are the first {len(rows)} folds." * (len(rows) < len(test))
    alike = "Stratified folds make the bars alike."
    blocks = "Solid blocks mean that the rows are sorted by class."
    by_row, height = partial(plots.class_by_row, truth, labels), 1.2 + 0.25 * min(len(labels), 14)
    figures = [
        Plot("test_counts", "Test rows", alike, partial(plots.fold_counts, test, labels)),
        Plot("train_counts", "Training rows", alike, partial(plots.fold_counts, train, labels)),
        Plot("row_order", "Class against row number", blocks, by_row, (9.0, height)),
    ]
    table = ReportTable(["Fold", *(printable(labels[code], 20) for code in codes)], rows, [note])
    return Section("Classes in each fold", [table], figures)
