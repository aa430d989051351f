"""How the classes fall into the folds."""

from functools import partial

from beyondchance._utils.arrays import Ints
from beyondchance._utils.messages import printable
from beyondchance.report.document import Plot, ReportTable, Section
from beyondchance.report.plots import training as plots
from beyondchance.training.model_selection.fold_inspection import FoldInspection

_MOST_CLASSES, MOST_FOLDS = 6, 25


def counts_section(inspection: FoldInspection, truth: Ints) -> Section:
    """Each fold's rows of each class."""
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
    figures = [
        Plot("test_counts", "Test rows", alike, partial(plots.fold_counts, test, labels)),
        Plot("train_counts", "Training rows", alike, partial(plots.fold_counts, train, labels)),
        Plot(
            "row_order",
            "Class against row number",
            "Solid blocks mean that the rows are sorted by class.",
            partial(plots.class_by_row, truth, labels),
            (9.0, 1.2 + 0.25 * min(len(labels), 14)),
        ),
    ]
    table = ReportTable(["Fold", *(printable(labels[code], 20) for code in codes)], rows, [note])
    return Section("Classes in each fold", [table], figures)
