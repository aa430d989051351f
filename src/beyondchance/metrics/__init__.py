"""Pure formulas on tallies, each declared once. Importing this package declares them all."""

from beyondchance.metrics.declaration import METRICS, Metric
from beyondchance.metrics.labels import agreement, classwise, disagreement
from beyondchance.metrics.probabilities import multiclass_auc, multinomial
from beyondchance.metrics.scores import ranking, scoring_rules

__all__ = [
    "METRICS",
    "Metric",
    "agreement",
    "classwise",
    "disagreement",
    "multiclass_auc",
    "multinomial",
    "ranking",
    "scoring_rules",
]
