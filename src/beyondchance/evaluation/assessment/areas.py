"""What an assessment of a map adds for each class: its area, and its kinds of disagreement."""

from dataclasses import replace

from beyondchance.intervals.designs.design import Design
from beyondchance.intervals.estimate import Estimate, Settings
from beyondchance.intervals.labels import estimate_per_class
from beyondchance.metrics.declaration import Proportion
from beyondchance.metrics.labels.disagreement import BY_CLASS
from beyondchance.tally.confusion_counts import ConfusionCounts, others

_SHARE = Proportion(lambda table: (table.actual, others(table.actual)))


def class_areas(table: ConfusionCounts, design: Design, settings: Settings) -> list[Estimate]:
    """How much of each class there truly is, in the unit of the strata's sizes."""
    total = float(table.total)
    return [
        replace(
            own, **{name: getattr(own, name) * total for name in ("value", "low", "high", "se")}
        )
        for own in estimate_per_class(_SHARE, "", table, design, settings)
    ]


def disagreement_by_class(table: ConfusionCounts, settings: Settings) -> dict[str, list[Estimate]]:
    """Pontius's parts, as shares of the whole map."""
    return {
        name: [settings.estimate(share, (0, 1), None) for share in part(table) / table.total]
        for name, part in BY_CLASS.items()
    }
