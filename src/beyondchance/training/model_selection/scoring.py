"""Score predictions that are already coded: a fold's quickly, and pooled ones in full."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from beyondchance._utils.arrays import Ints
from beyondchance._utils.findings import Finding
from beyondchance.data.options import InputOptions
from beyondchance.data.problem import Problem
from beyondchance.data.roles import GROUP, TRUTH, Role
from beyondchance.data.rows import Rows
from beyondchance.evaluation.accumulator import Accumulated, accumulate
from beyondchance.evaluation.assessment.request import Request
from beyondchance.evaluation.results.evaluation import Evaluation
from beyondchance.io.sources.arguments import gather
from beyondchance.metrics.registry import applicable, tally_kinds
from beyondchance.tally.tallies import Tallies
from beyondchance.validation.labels.encoding import LabelEncoding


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


def measure(problem: Problem, rows: Rows, names: Collection[str] | None = None) -> dict[str, float]:
    """The value of each metric that applies, or of those among `names`."""
    tallies = Tallies.of(rows, problem, tally_kinds(problem))
    return {
        name: metric.in_range(float(metric(tallies[metric.tally].operand)))
        for name, metric in applicable(problem, tallies, rows.scoring).items()
        if names is None or name in names
    }


def evaluate_pooled(
    request: Request,
    problem: Problem,
    rows: Rows,
    groups: Ints | None,
    findings: Sequence[Finding],
    threshold: float | None,
) -> Evaluation:
    """The whole evaluation of predictions on rows that their model never saw."""
    codes, scores = range(len(problem.classes)), rows.probabilities
    scoring = replace(
        rows.scoring, threshold=threshold, columns=None if scores is None else tuple(codes)
    )
    given = {TRUTH: rows.truth, GROUP: groups, Role("y_pred"): rows.predicted}
    source = gather(given | {Role("y_score"): rows.score if scores is None else scores})
    # The classes were settled on all rows, and a test part may lack some or have one group.
    encoding = LabelEncoding(problem.classes, {x: x for x in codes}, {"": scoring}, tuple(findings))
    request = replace(request, input=InputOptions(lone_group=True))
    return Accumulated(accumulate(source, request), encoding, source=problem.source).evaluation()
