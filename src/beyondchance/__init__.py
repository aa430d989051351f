"""How much better than chance is your classifier, and how sure can you be?"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from beyondchance._utils.errors import InputError, UndefinedMetricWarning
    from beyondchance._utils.findings import Finding
    from beyondchance.evaluation.compare import compare
    from beyondchance.evaluation.confusion_matrix import ConfusionMatrix
    from beyondchance.evaluation.evaluate import evaluate
    from beyondchance.evaluation.plain_metrics import (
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
    from beyondchance.evaluation.results.comparison import Comparison, Pair
    from beyondchance.evaluation.results.evaluation import Evaluation
    from beyondchance.evaluation.results.threshold_choice import ThresholdChoice
    from beyondchance.evaluation.threshold import best_threshold
    from beyondchance.evaluation.verdicts.requirements import Requirement
    from beyondchance.intervals.estimate import Difference, Estimate
    from beyondchance.maps.evaluate import evaluate_maps
    from beyondchance.maps.map_evaluation import MapEvaluation
    from beyondchance.training.cross_validate import cross_validate
    from beyondchance.training.model_selection.fold_inspection import FoldInspection, inspect_folds
    from beyondchance.training.results.cross_validation import CrossValidation, Fold
    from beyondchance.training.results.tuning import Tuning
    from beyondchance.training.saved_model.model import Model
    from beyondchance.training.saved_model.model_file import load_model
    from beyondchance.training.scorers import scorer
    from beyondchance.training.tune import tune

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
    "Comparison": "evaluation.results.comparison",
    "ConfusionMatrix": "evaluation.confusion_matrix",
    "CrossValidation": "training.results.cross_validation",
    "Difference": "intervals.estimate",
    "Estimate": "intervals.estimate",
    "Evaluation": "evaluation.results.evaluation",
    "Finding": "_utils.findings",
    "Fold": "training.results.cross_validation",
    "FoldInspection": "training.model_selection.fold_inspection",
    "InputError": "_utils.errors",
    "MapEvaluation": "maps.map_evaluation",
    "Model": "training.saved_model.model",
    "Pair": "evaluation.results.comparison",
    "Requirement": "evaluation.verdicts.requirements",
    "ThresholdChoice": "evaluation.results.threshold_choice",
    "Tuning": "training.results.tuning",
    "UndefinedMetricWarning": "_utils.errors",
    "best_threshold": "evaluation.threshold",
    "compare": "evaluation.compare",
    "cross_validate": "training.cross_validate",
    "evaluate": "evaluation.evaluate",
    "evaluate_maps": "maps.evaluate",
    "inspect_folds": "training.model_selection.fold_inspection",
    "load_model": "training.saved_model.model_file",
    "scorer": "training.scorers",
    "tune": "training.tune",
}


def _load(name: str) -> Any:
    if name == "__version__":
        from importlib.metadata import version

        return version(__name__)
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    home = import_module(f"{__name__}.{_HOMES.get(name, 'evaluation.plain_metrics')}")
    return globals().setdefault(name, getattr(home, name))


if not TYPE_CHECKING:  # or type checkers would accept any misspelt name
    __getattr__ = _load


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
