"""How much better than chance is your classifier, and how sure can you be?"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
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
    from beyondchance.errors import InputError, UndefinedMetricWarning
    from beyondchance.findings import Finding
    from beyondchance.intervals.estimate import Estimate
    from beyondchance.tally.confusion import ConfusionMatrix

__all__ = [
    "ConfusionMatrix",
    "Estimate",
    "Evaluation",
    "Finding",
    "InputError",
    "UndefinedMetricWarning",
    "accuracy",
    "balanced_accuracy",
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
    "ConfusionMatrix": "tally.confusion",
    "Estimate": "intervals.estimate",
    "Evaluation": "analysis.evaluation",
    "Finding": "findings",
    "InputError": "errors",
    "UndefinedMetricWarning": "errors",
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
