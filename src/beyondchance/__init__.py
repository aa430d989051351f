"""How much better than chance is your classifier, and how sure can you be?"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from beyondchance.analysis.compare import compare
    from beyondchance.analysis.comparison import Comparison, Pair
    from beyondchance.analysis.evaluate import evaluate
    from beyondchance.analysis.evaluation import Evaluation
    from beyondchance.analysis.plain import (
        accuracy,
        balanced_accuracy,
        f1,
        fbeta,
        kappa,
        ks,
        mcc,
        precision,
        recall,
        roc_auc,
    )
    from beyondchance.analysis.requirements import Requirement
    from beyondchance.analysis.threshold_choice import ThresholdChoice
    from beyondchance.analysis.thresholds import best_threshold
    from beyondchance.errors import InputError, UndefinedMetricWarning
    from beyondchance.findings import Finding
    from beyondchance.intervals.estimate import Difference, Estimate
    from beyondchance.tally.confusion import ConfusionMatrix

__all__ = [
    "Comparison",
    "ConfusionMatrix",
    "Difference",
    "Estimate",
    "Evaluation",
    "Finding",
    "InputError",
    "Pair",
    "Requirement",
    "ThresholdChoice",
    "UndefinedMetricWarning",
    "accuracy",
    "balanced_accuracy",
    "best_threshold",
    "compare",
    "evaluate",
    "f1",
    "fbeta",
    "kappa",
    "ks",
    "mcc",
    "precision",
    "recall",
    "roc_auc",
]

# Names load on first use, so that `--help` does not wait for NumPy.
_HOMES = {
    "Comparison": "analysis.comparison",
    "ConfusionMatrix": "tally.confusion",
    "Difference": "intervals.estimate",
    "Estimate": "intervals.estimate",
    "Evaluation": "analysis.evaluation",
    "Finding": "findings",
    "InputError": "errors",
    "Pair": "analysis.comparison",
    "Requirement": "analysis.requirements",
    "ThresholdChoice": "analysis.threshold_choice",
    "UndefinedMetricWarning": "errors",
    "best_threshold": "analysis.thresholds",
    "compare": "analysis.compare",
    "evaluate": "analysis.evaluate",
}


def _load(name: str) -> Any:
    if name == "__version__":
        from importlib.metadata import version

        return version(__name__)
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    home = import_module(f"{__name__}.{_HOMES.get(name, 'analysis.plain')}")
    return globals().setdefault(name, getattr(home, name))


if not TYPE_CHECKING:  # or type checkers would accept any misspelt name
    __getattr__ = _load


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
