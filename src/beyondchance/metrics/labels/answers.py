"""How often a model that may abstain gives an answer."""

from beyondchance._utils.arrays import Floats
from beyondchance.metrics.declaration import Need, label_metric
from beyondchance.metrics.labels.agreement import accuracy
from beyondchance.tally.confusion_counts import ConfusionCounts

_ABSTAINING = Need(", some of which abstain", lambda problem, _: problem.counts_answers)


@label_metric("Answer rate", better=None, needs=_ABSTAINING, proportion=accuracy.proportion)
def answer_rate(table: ConfusionCounts) -> Floats:
    """What share of the rows got an answer?

    Among the rows that `where` and `ignore_labels` leave. Every other metric is for answered rows.
    """
    return accuracy(table)
