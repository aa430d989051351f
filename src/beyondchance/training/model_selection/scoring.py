"""Score predictions that are already coded: a fold's quickly, and pooled ones in full."""

import math
from collections.abc import Collection, Sequence
from dataclasses import replace

from beyondchance._utils.arrays import Ints
from beyondchance._utils.errors import InputError
from beyondchance._utils.findings import Finding
from beyondchance._utils.messages import option, quote, suggestion
from beyondchance.data.rows import Rows, Scoring
from beyondchance.evaluation.accumulator import evaluation_of_rows
from beyondchance.evaluation.assessment.assess import Candidate
from beyondchance.evaluation.assessment.problem import Problem
from beyondchance.evaluation.results.evaluation import Evaluation
from beyondchance.metrics import METRICS, Metric
from beyondchance.tally.tallies import Tallies
from beyondchance.validation.sampling.groups_and_segments import pooled


def declared(name: str, keyword: str = "metric") -> Metric:
    """The first declaration of a metric."""
    for metric in METRICS:
        if metric.name == name:
            return metric
    names = [metric.name for metric in METRICS]
    raise InputError(
        f"{option(keyword)} is {quote(name)}, which is not a metric.{suggestion(name, names)}"
    )


def tuning_caution(name: str) -> str | None:
    """Why a search should not aim at this metric, if it should not."""
    if name not in ("multinomial_kappa", "multinomial_po", "kappa_loc", "kappa_prob"):
        return None
    why = "rewards overconfidence"
    if name == "kappa_prob":
        why = "turns its sense around for flat probabilities"
    return (
        f"{name} {why}, so a search for its best value favours badly calibrated models. For honest "
        "probabilities, tune on brier or log_loss."
    )


def _scoring(rows: Rows, threshold: float | None = None) -> Scoring:
    return Scoring(is_probability=rows.probabilities is not None, threshold=threshold)


def measure(problem: Problem, rows: Rows, names: Collection[str] | None = None) -> dict[str, float]:
    """The value of each metric that applies, or of those among `names`."""
    candidate = Candidate(problem, Tallies.count(rows, problem.classes, None), _scoring(rows))
    return {
        name: math.nan if math.isnan(x := candidate.value(metric)) else metric.in_range(x)
        for name, metric in candidate.metrics.items()
        if names is None or name in names
    }


def evaluate_pooled(
    problem: Problem,
    rows: Rows,
    groups: Ints | None,
    findings: Sequence[Finding],
    dropped: int,
    threshold: float | None = None,
) -> Evaluation:
    """The whole evaluation of predictions on rows that their model never saw."""
    if groups is not None:
        problem = replace(problem, groups=len(set(groups.tolist())))
        rows = replace(rows, unit=pooled(groups, int(groups.max()) + 1))
    return evaluation_of_rows(problem, rows, _scoring(rows, threshold), findings, dropped)
