"""What each kind of result has to say, and in which order."""

from collections.abc import Callable
from typing import Any

from beyondchance.analysis.comparison import Comparison
from beyondchance.analysis.evaluation import Evaluation
from beyondchance.analysis.result import Result
from beyondchance.analysis.threshold_choice import ThresholdChoice
from beyondchance.report.document import Document
from beyondchance.report.layouts import comparison, cutoffs, evaluation

_LAYOUTS: dict[type, Callable[[Any], Document]] = {
    Evaluation: evaluation.lay_out,
    Comparison: comparison.lay_out,
    ThresholdChoice: cutoffs.lay_out,
}


def lay_out(result: Result) -> Document:
    """The report on a result."""
    return _LAYOUTS[type(result)](result)
