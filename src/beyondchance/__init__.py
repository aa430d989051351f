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
        multinomial_kappa,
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
    from beyondchance.maps.evaluate import evaluate_maps
    from beyondchance.maps.map_evaluation import MapEvaluation
    from beyondchance.models.cross_validation import CrossValidation, Fold
    from beyondchance.models.inspection import FoldInspection, inspect_folds
    from beyondchance.models.model import Model
    from beyondchance.models.scorers import scorer
    from beyondchance.models.storage import load_model
    from beyondchance.models.tuning import tune
    from beyondchance.models.tuning_result import Tuning
    from beyondchance.models.validating import cross_validate
    from beyondchance.tally.confusion import ConfusionMatrix

__all__ = [
    "Comparison",
    "ConfusionMatrix",
    "CrossValidation",
    "Difference",
    "Estimate",
    "Evaluation",
    "Finding",
    "Fold",
    "FoldInspection",
    "InputError",
    "MapEvaluation",
    "Model",
    "Pair",
    "Requirement",
    "ThresholdChoice",
    "Tuning",
    "UndefinedMetricWarning",
    "accuracy",
    "balanced_accuracy",
    "best_threshold",
    "compare",
    "cross_validate",
    "evaluate",
    "evaluate_maps",
    "f1",
    "fbeta",
    "inspect_folds",
    "kappa",
    "ks",
    "load_model",
    "mcc",
    "multinomial_kappa",
    "precision",
    "recall",
    "roc_auc",
    "scorer",
    "tune",
]

# Names load on first use, so that `--help` does not wait for NumPy.
_HOMES = {
    "Comparison": "analysis.comparison",
    "ConfusionMatrix": "tally.confusion",
    "CrossValidation": "models.cross_validation",
    "Difference": "intervals.estimate",
    "Estimate": "intervals.estimate",
    "Evaluation": "analysis.evaluation",
    "Finding": "findings",
    "Fold": "models.cross_validation",
    "FoldInspection": "models.inspection",
    "InputError": "errors",
    "MapEvaluation": "maps.map_evaluation",
    "Model": "models.model",
    "Pair": "analysis.comparison",
    "Requirement": "analysis.requirements",
    "ThresholdChoice": "analysis.threshold_choice",
    "Tuning": "models.tuning_result",
    "UndefinedMetricWarning": "errors",
    "best_threshold": "analysis.thresholds",
    "compare": "analysis.compare",
    "cross_validate": "models.validating",
    "evaluate": "analysis.evaluate",
    "evaluate_maps": "maps.evaluate",
    "inspect_folds": "models.inspection",
    "load_model": "models.storage",
    "scorer": "models.scorers",
    "tune": "models.tuning",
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
