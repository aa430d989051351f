"""Signs in a confusion table that its rows are not what they were taken for."""

from collections.abc import Iterator

import numpy as np

from beyondchance._utils import Finding, class_name, option, percent
from beyondchance._utils.arrays import Label
from beyondchance.data.problem import Problem
from beyondchance.tally.confusion_counts import ConfusionCounts

_CODES = (-9999, -999, -100, -99, -1, 99, 255, 999, 9999, 65535)


def misread_rows(table: ConfusionCounts, problem: Problem, n: int) -> Iterator[Finding]:
    if problem.is_map:  # nodata has its own check
        return
    if problem.source and not problem.weighted and n == len(table.cells) == table.size**2 > 1:
        yield Finding(
            "rows_like_counts",
            "Each pair of classes has exactly one row, as in a table of counts. If a column says "
            f"how many each row stands for, name it in {option('frequency')}.",
        )
    labels = problem.classes.labels
    for code in np.flatnonzero((table.actual > 0) & (table.predicted == 0)):
        if (
            len(labels) > 2
            and not problem.classes.declared
            and _is_placeholder(labels[code], labels)
        ):
            yield Finding(
                "class_like_placeholder",
                f"{percent(table.actual[code] / table.total)} of the truth is "
                f"{class_name(labels[code])}, which is never predicted and often means 'not "
                f"labelled'. If so, name it in {option('ignore_labels')}; if it is a class, list "
                f"them all in {option('labels')}.",
            )


def _is_placeholder(label: Label, labels: tuple[Label, ...]) -> bool:
    """A question mark, or a usual code that stands apart from the other classes."""
    if isinstance(label, str):
        return "?" in label and not any(map(str.isalpha, label))
    if label == -1:  # but not the low end of a scale such as -1, 0, 1
        return labels[0] == -1 and labels[-1] != 1
    return label in _CODES and sum(abs(float(x) - label) < 10 for x in labels) == 1
