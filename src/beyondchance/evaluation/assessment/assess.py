"""Turn one model's tallies into its evaluation."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from beyondchance._utils.arrays import Floats, Label
from beyondchance._utils.findings import Finding
from beyondchance.data.rows import Scoring
from beyondchance.evaluation.assessment.areas import class_areas, disagreement_by_class
from beyondchance.evaluation.assessment.gains import gains_table
from beyondchance.evaluation.assessment.problem import Problem
from beyondchance.evaluation.confusion_matrix import cells_of
from beyondchance.evaluation.findings.model import diagnose
from beyondchance.evaluation.findings.rounding import with_rounding_notes
from beyondchance.evaluation.results.evaluation import Basis, Evaluation
from beyondchance.evaluation.verdicts.against_chance import judge
from beyondchance.intervals.estimate import Estimate
from beyondchance.intervals.joint_sample import Linked
from beyondchance.intervals.labels import estimate_labels, estimate_per_class
from beyondchance.intervals.scores import estimate_scores
from beyondchance.metrics import Metric
from beyondchance.metrics.labels.classwise import PER_CLASS
from beyondchance.metrics.probabilities.multiclass_auc import auc_by_class
from beyondchance.metrics.scores.ranking import ks_peak
from beyondchance.tally.tallies import Tallies


@dataclass(frozen=True)
class Candidate:
    """One model on one set of rows."""

    problem: Problem
    tallies: Tallies
    scoring: Scoring | None = None

    @cached_property
    def metrics(self) -> dict[str, Metric]:
        """The metrics that apply."""
        return self.problem.metrics(self.tallies, self.scoring)

    @cached_property
    def score_values(self) -> dict[Metric, float]:
        """The values of the metrics of scores and probabilities."""
        metrics = [metric for metric in self.metrics.values() if metric.kind != "labels"]
        if not self.tallies.class_totals(self.problem.classes)[0].any():
            return dict.fromkeys(metrics, math.nan)
        return {metric: self.value(metric) for metric in metrics}

    def tally(self, metric: Metric) -> Any:
        """What the metric's formula takes."""
        if metric.kind == "labels" and self.tallies.confusion is not None:
            return self.problem.table(self.tallies.confusion)
        return self.tallies.of_kind(metric.kind)

    def value(self, metric: Metric) -> float:
        """One metric's value."""
        return float(metric(self.tally(metric)))

    def linearised(self, *kinds: str) -> dict[str, Metric]:
        """The defined metrics of these kinds that declare each row's influence."""
        values = self.score_values.items()
        if self.problem.strata:
            kinds = (*kinds, "score")  # a score's own tally does not know the strata
        return {
            m.name: m for m, x in values if m.kind in kinds and m.influence and not math.isnan(x)
        }


@dataclass(frozen=True)
class Evidence:
    """What a second look at the rows has added to the tallies."""

    linked: Linked = field(default_factory=Linked)
    resampled: Mapping[str, Floats] = field(default_factory=dict)


def assess(
    candidate: Candidate, evidence: Evidence, findings: Sequence[Finding] = (), dropped: int = 0
) -> Evaluation:
    """Estimate every metric that applies, and explain the outcome."""
    problem, tallies, linked = candidate.problem, candidate.tallies, evidence.linked
    classes, settings = problem.classes, problem.settings
    if linked.has_one_group:
        settings = replace(settings, kind="none")
    support = tallies.class_totals(classes)[0]
    per_class: dict[Label, dict[str, Any]] = {
        label: {"support": size if problem.weighted else int(size)}
        for label, size in zip(classes.labels, support.tolist(), strict=True)
    }
    by_class: dict[str, Sequence[Estimate]] = {}
    estimates: dict[str, Estimate] = {}
    areas: dict[Label, Estimate] = {}
    table = problem.table(tallies.confusion) if tallies.confusion else None
    if not support.any():
        estimates = dict.fromkeys(candidate.metrics, settings.undefined("no row has any weight"))
    else:
        if tallies.confusion and table:
            _, design = linked.label_design(cells_of(tallies.confusion))
            metrics = [metric for metric in candidate.metrics.values() if metric.kind == "labels"]
            estimates |= estimate_labels(metrics, table, design, classes.labels, settings)
            for name, (proportion, reason) in PER_CLASS.items():
                by_class[name] = estimate_per_class(proportion, reason, table, design, settings)
            if problem.is_map:
                by_class |= disagreement_by_class(table, settings)
            if problem.strata:
                areas = dict(zip(classes.labels, class_areas(table, design, settings), strict=True))
        estimates |= estimate_scores(
            candidate.score_values, tallies, linked, classes, settings, evidence.resampled
        )
        if tallies.probabilities:
            by_class["roc_auc"] = [
                settings.undefined("the truth has no rows of this class, or none of any other")
                if math.isnan(area)
                else settings.estimate(area, (0, 1), None)
                for area in auc_by_class(tallies.probabilities)
            ]
    for name, own in by_class.items():
        for entry, estimate in zip(per_class.values(), own, strict=True):
            entry[name] = estimate
    if settings.kind != problem.settings.kind:
        note = "No interval: all these {}s are in one {}.".format(*problem.nouns)
        estimates = {name: replace(e, note=e.note or note) for name, e in estimates.items()}

    estimates, rounded = with_rounding_notes(estimates, tallies)

    ks_threshold, gains = None, []
    if tallies.scores and not math.isnan(estimates["ks"].value):
        curve = tallies.scores.curve
        ks_threshold = curve.as_given(curve.scores[ks_peak(curve)])
        gains = gains_table(curve, problem.weighted)
    verdict = judge(estimates, candidate.metrics, table, classes.labels)
    threshold = candidate.scoring.threshold if candidate.scoring else None
    return Evaluation(
        n=tallies.n,
        dropped=dropped,
        labels=list(classes.labels),
        positive=classes.positive_label,
        threshold=None if threshold is None else float(threshold),
        ks_threshold=ks_threshold,
        confusion=tallies.confusion,
        metrics=estimates,
        per_class=per_class,
        gains=gains,
        areas=areas,
        findings=[*findings, *rounded, *diagnose(problem, tallies, linked, estimates)],
        _basis=Basis(problem, tallies, candidate.metrics, verdict),
    )
