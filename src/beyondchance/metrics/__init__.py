"""Pure formulas on tallies, each declared once. Importing this package declares them all."""

from beyondchance.metrics import (
    agreement,
    classwise,
    disagreement,
    multiclass,
    multinomial,
    ranking,
    scoring_rules,
)
from beyondchance.metrics.declaration import METRICS, Metric

__all__ = [
    "METRICS",
    "Metric",
    "agreement",
    "classwise",
    "disagreement",
    "multiclass",
    "multinomial",
    "ranking",
    "scoring_rules",
]
