"""What each kind of result has to say, and in which order."""

from importlib import import_module

from beyondchance.evaluation.results.result import Result
from beyondchance.report.document import Document

# By name, so that showing an evaluation does not load what the other results need.
_LAYOUTS = {
    "Evaluation": ("evaluation", "lay_out"),
    "Comparison": ("comparison", "lay_out"),
    "ThresholdChoice": ("threshold_choice", "lay_out"),
    "MapEvaluation": ("map_evaluation", "lay_out"),
    "FoldInspection": ("cross_validation", "lay_out_inspection"),
    "CrossValidation": ("cross_validation", "lay_out"),
    "Tuning": ("tuning", "lay_out"),
}


def lay_out(result: Result) -> Document:
    """The report on a result."""
    module, function = _LAYOUTS[type(result).__name__]
    document: Document = getattr(import_module(f"{__name__}.{module}"), function)(result)
    return document
