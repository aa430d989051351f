"""Compare models on the same rows."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any

from beyondchance._utils.arrays import Label
from beyondchance._utils.errors import InputError
from beyondchance._utils.messages import option, quote
from beyondchance.data.roles import GROUP, SEGMENT, STRATUM, TRUTH, WEIGHT, Keyword, Role
from beyondchance.evaluation import accumulator as passes
from beyondchance.evaluation.assessment.assess import Candidate, Evidence
from beyondchance.evaluation.assessment.problem import Problem
from beyondchance.evaluation.results.comparison import Comparison, Pair, shared_findings, with_holm
from beyondchance.evaluation.results.evaluation import Evaluation
from beyondchance.evaluation.verdicts.against_chance import deciding_metrics
from beyondchance.intervals.estimate import Difference, IntervalKind, Settings
from beyondchance.intervals.paired import label_differences, score_differences
from beyondchance.intervals.scores import independent_sizes
from beyondchance.io.columns.column import frame_column, frame_headers, is_frame
from beyondchance.io.sources.arguments import batch_source
from beyondchance.metrics import Metric
from beyondchance.tally.score_bins import ScoreBins
from beyondchance.validation.labels.encoding import Options
from beyondchance.validation.row_coder import Dataset
from beyondchance.validation.sampling.strata import StrataSizes

MAX_MODELS = 30


def compare(
    y_true: Any,
    y_pred: Any = None,
    y_score: Any = None,
    *,
    data: Any = None,
    positive: Label | None = None,
    labels: Sequence[Label] | None = None,
    ordinal: bool = False,
    kappa_weights: Any = None,
    threshold: float | None = None,
    lower_is_positive: bool = False,
    sample_weight: Any = None,
    groups: Any = None,
    by: Any = None,
    strata: Any = None,
    strata_sizes: Any = None,
    strata_size_column: str | None = None,
    finite_population: bool = False,
    drop_invalid: bool = False,
    interval: IntervalKind = "auto",
    level: float = 0.95,
    scheduler: Any = None,
    seed: int = 0,
) -> Comparison:
    """Which of these models is better, or can't the data tell?

    Each pair gets the difference in every headline metric, with a paired interval and p-value.
    The options not described here are those of `evaluate`, and apply to every model.

    Parameters
    ----------
    y_pred, y_score : dict of str to array-like, optional
        Each model's predictions or scores, under its name. A name in both is one model. A frame
        with a column per model will do too and, with `data`, a list of column names.

    Examples
    --------
    >>> import beyondchance as bc
    >>> truth = [0, 1] * 50
    >>> result = bc.compare(truth, {"new": truth[:90] + [0] * 10, "old": truth[:40] + [0] * 60})
    >>> result["new", "old"]["accuracy"].value
    0.25
    >>> result.verdict.split(".")[0]
    "'new' is better than 'old'"
    """
    settings = Settings(interval, level, seed)
    outputs = _by_model("y_pred", y_pred, data) | _by_model("y_score", y_score, data)
    if not 2 <= (count := len({role.model for role in outputs})) <= MAX_MODELS:
        raise InputError(
            f"A comparison takes 2 to {MAX_MODELS} models, not {count}. Give each one's "
            f"{option('y_pred')} or {option('y_score')} under a name of its own, or use evaluate "
            "for a single model."
        )
    columns = {
        TRUTH: y_true,
        **outputs,
        WEIGHT: sample_weight,
        GROUP: groups,
        SEGMENT: by,
        STRATUM: strata,
    }
    sizes = StrataSizes.of(strata_sizes, strata_size_column, finite_population)
    options = Options(
        labels, positive, threshold, lower_is_positive, drop_invalid, strata_sizes=sizes
    )
    with batch_source(columns, data, scheduler) as feed:
        dataset = Dataset(feed, options)
        return _compare(dataset, passes.problem_of(dataset, settings, ordinal, kappa_weights))


def _compare(dataset: Dataset, problem: Problem) -> Comparison:
    candidates = passes.tally(dataset, problem)
    if not deciding_metrics(set.intersection(*(set(c.metrics) for c in candidates[None].values()))):
        raise InputError(
            "The models have no metric in common: one has only predictions, and another only a "
            f"score that is not a probability. Cut that score with {option('threshold')}."
        )
    pairs = list(combinations(dataset.models, 2))
    evidence = passes.look_again(dataset, candidates, [*((m,) for m in dataset.models), *pairs])
    models = {name: passes.conclude(dataset, candidates, evidence, name) for name in dataset.models}

    def comparison(segment: Label | None) -> Comparison:
        own = {name: e if segment is None else e.segments[segment] for name, e in models.items()}
        found = [
            Pair(a, b, _differences(candidates[segment], own, a, b, evidence[segment][a, b]))
            for a, b in pairs
        ]
        return Comparison(models=own, pairs=with_holm(found), findings=shared_findings(own))

    segments = models[dataset.models[0]].segments
    return replace(comparison(None), segments={name: comparison(name) for name in segments})


def _by_model(keyword: Keyword, given: Any, data: Any) -> dict[Role, Any]:
    if given is None:
        named = []
    elif isinstance(given, Mapping):
        named = list(given.items())
    elif is_frame(given):
        named = [(name, frame_column(given, i)) for i, name in enumerate(frame_headers(given))]
    elif data is not None and isinstance(given, list | tuple):
        named = [(name, name) for name in given]
    else:
        raise InputError(
            f"To compare models, pass {keyword} as a dict with an entry for each, as in "
            f"{keyword}={{'old': ..., 'new': ...}}."
        )
    roles = {}
    for name, values in named:
        role = Role(keyword, str(name))
        if role in roles or not role.model.strip() or values is None:
            raise InputError(
                f"In {option(keyword)}, the model {quote(name)} is given twice, or lacks a name "
                "or values. Give each model once."
            )
        roles[role] = values
    return roles


def _differences(
    candidates: Mapping[str, Candidate],
    models: Mapping[str, Evaluation],
    a: str,
    b: str,
    evidence: Evidence,
) -> dict[str, Difference]:
    first, second, linked = candidates[a], candidates[b], evidence.linked
    problem, settings = first.problem, first.problem.settings
    metrics = [m for m in first.metrics.values() if m.headline and m.name in second.metrics]
    sides = {metric: (models[a][metric.name], models[b][metric.name]) for metric in metrics}
    values = {m: x.value - y.value for m, (x, y) in sides.items()}
    defined = [metric for metric in metrics if not math.isnan(values[metric])]

    found: dict[str, Difference] = {}
    if linked.has_one_group:
        note = "No interval or test: all these rows are in one group."
        found = {m.name: Difference(values[m], level=settings.level, note=note) for m in defined}
    else:
        if of_labels := {m: values[m] for m in defined if m.kind == "labels"}:
            assert first.tallies.confusion is not None
            like = problem.table(first.tallies.confusion)
            found |= label_differences(of_labels, like, linked, settings)
        if of_scores := {m: sides[m] for m in defined if m.kind != "labels"}:
            found |= _of_scores(of_scores, first, second, evidence)
        if settings.kind != "none":
            found = {name: _with_gap_explained(own) for name, own in found.items()}
    for metric in metrics:
        if metric.name not in found:
            name, own = (a, sides[metric][0])
            name, own = (name, own) if math.isnan(own.value) else (b, sides[metric][1])
            note = (own.note or "").replace("Undefined", f"Undefined for {quote(name)}", 1)
            found[metric.name] = Difference(math.nan, level=settings.level, note=note)
    return {metric.name: found[metric.name] for metric in metrics}


def _with_gap_explained(difference: Difference) -> Difference:
    parts = {"interval": difference.low, "test": difference.p}
    if difference.note or not (lacking := [name for name, x in parts.items() if math.isnan(x)]):
        return difference
    note = f"No {' or '.join(lacking)}: these rows don't show how much the difference varies."
    return replace(difference, note=note)


def _of_scores(
    sides: Mapping[Metric, Any], first: Candidate, second: Candidate, evidence: Evidence
) -> dict[str, Difference]:
    problem, linked = first.problem, evidence.linked
    bins = [ScoreBins.of(own.tallies.scores) for own in (first, second) if own.tallies.scores]
    sizes = independent_sizes(next(iter(sides)), first.tallies, linked, problem.classes)
    return score_differences(sides, bins, sizes, linked, problem.settings, evidence.resampled)
