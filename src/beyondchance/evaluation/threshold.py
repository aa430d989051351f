"""Choose the cut-off of a score."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from beyondchance._utils.arrays import Label
from beyondchance._utils.errors import InputError
from beyondchance._utils.findings import Finding
from beyondchance._utils.messages import in_sentence, option, quote, suggestion
from beyondchance.data.roles import GROUP, TRUTH, WEIGHT, Role
from beyondchance.evaluation import accumulator as passes
from beyondchance.evaluation.assessment.assess import Candidate
from beyondchance.evaluation.assessment.cross_fitting import BINS_PER_CLASS, FOLDS, Choosing
from beyondchance.evaluation.assessment.threshold_sweep import Sweep
from beyondchance.evaluation.results.threshold_choice import ThresholdChoice
from beyondchance.intervals.draws import tails
from beyondchance.intervals.estimate import Estimate, Limits, Settings
from beyondchance.intervals.formulas import critical
from beyondchance.intervals.joint_sample import Link
from beyondchance.io.sources.arguments import gather
from beyondchance.metrics import METRICS, Metric
from beyondchance.tally.scores import Curve
from beyondchance.validation.labels.encoding import Options
from beyondchance.validation.row_coder import Dataset

_ADVICE = ("threshold_costs", "kappa_ceiling")  # these suggest the very search that was just made


def best_threshold(
    y_true: Any,
    y_score: Any,
    metric: str = "kappa",
    *,
    data: Any = None,
    positive: Label | None = None,
    labels: Sequence[Label] | None = None,
    kappa_weights: Any = None,
    lower_is_positive: bool = False,
    sample_weight: Any = None,
    groups: Any = None,
    drop_invalid: bool = False,
    level: float = 0.95,
    seed: int = 0,
) -> ThresholdChoice:
    """Where should this score be cut, and what will that get on new rows?

    Every distinct score is tried. Among equally good ones, the strictest is taken. The options
    not described here are those of `evaluate`.

    Parameters
    ----------
    metric : str
        Any metric of labels for which higher or lower is better, such as "f1" or "mcc".
        "kappa_weighted", with `kappa_weights`, gives the two kinds of mistake their own costs.

    Examples
    --------
    >>> import beyondchance as bc
    >>> choice = bc.best_threshold([0, 0, 0, 1, 0, 1, 1], [0.1, 0.1, 0.2, 0.25, 0.3, 0.35, 0.4])
    >>> choice.threshold, round(choice.value, 2)
    (0.25, 0.72)
    """
    settings, wanted = Settings("auto", level, seed), _label_metric(metric, kappa_weights)
    if y_score is None:
        raise InputError(f"Pass the scores to cut as {option('y_score')}.")
    columns = {TRUTH: y_true, Role("y_score"): y_score, WEIGHT: sample_weight, GROUP: groups}
    options = Options(labels, positive, None, lower_is_positive, drop_invalid)
    dataset = Dataset(gather(columns, data), options)
    classes = dataset.encoding.classes
    if len(classes) != 2:
        raise InputError(
            f"A threshold cuts one score into two classes. Pass one class's column as "
            f"{option('y_score')}, and name that class in {option('positive')}."
        )
    classes.require_positive("A threshold")
    problem = passes.problem_of(dataset, settings, False, kappa_weights)
    problem = replace(problem, scale=np.arange(2.0) if wanted.needs == "order" else None)
    candidate = passes.tally(dataset, problem)[None][""]
    sweep, curve = problem.sweep(wanted), _two_sided_curve(candidate)
    values = sweep(curve)
    at = int(sweep.best(values))
    if math.isnan(values[at]):
        raise InputError(
            f"{wanted.title} is undefined at every threshold: {wanted.undefined_when}."
        )

    threshold = curve.as_given(curve.scores[at])
    evaluation = passes.evaluation(dataset.cut_at(threshold), problem)
    choosing = _choosing(dataset, candidate, sweep)
    ends = sorted(map(curve.as_given, tails(choosing.resampled(settings.random()), settings.tail)))
    default = candidate.tallies.confusion
    usual = math.nan if default is None else float(wanted(problem.table(default)))
    about_data = [finding for finding in evaluation.findings if finding.code not in _ADVICE]
    return ThresholdChoice(
        metric=metric,
        threshold=threshold,
        threshold_low=min(ends[0], threshold),
        threshold_high=max(ends[1], threshold),
        value=evaluation[metric].value,
        expected=_expected(evaluation[metric], choosing, settings),
        default_value=usual,
        evaluation=evaluation,
        findings=[*about_data, *_at_an_edge(sweep, curve, float(values[at]))],
        _curve=curve,
        _values=values,
    )


def _label_metric(name: str, kappa_weights: Any) -> Metric:
    usable = {m.name: m for m in METRICS if m.kind == "labels" and m.better}
    if not isinstance(name, str) or name not in usable:
        is_known = any(metric.name == name for metric in METRICS)
        raise InputError(
            f"{option('metric')} must name a metric of labels that can be better or worse, such "
            f"as 'kappa', 'f1' or 'mcc', not {quote(name)}."
            f"{'' if is_known else suggestion(name, usable)}"
        )
    if (usable[name].needs == "penalties") != (kappa_weights is not None):
        raise InputError(
            f"{option('kappa_weights')} and {option('metric', 'kappa_weighted')} go together. "
            "Pass both or neither."
        )
    return usable[name]


def _two_sided_curve(candidate: Candidate) -> Curve:
    scores = candidate.tallies.scores
    assert scores is not None
    if not (len(scores.negatives) and len(scores.positives)):
        raise InputError(
            f"There are no {'negative' if len(scores.positives) else 'positive'} rows, so nothing "
            "shows where to cut. Pass rows of both classes."
        )
    return scores.curve


def _choosing(dataset: Dataset, candidate: Candidate, sweep: Sweep) -> Choosing:
    link = Link(candidate.problem.classes, [candidate.tallies], [{}], BINS_PER_CLASS)
    linked = dataset.reduce(lambda _, rows: {0: link.count([rows[""]])})[None][0]
    assert candidate.tallies.scores is not None
    return Choosing(sweep, *linked.coarse(candidate.tallies.scores, BINS_PER_CLASS))


def _expected(seen: Estimate, choosing: Choosing, settings: Settings) -> Estimate:
    """The cross-fitted value, with the chosen threshold's own interval moved along with it."""
    metric, value = choosing.sweep.metric, choosing.cross_fitted(settings.random())
    if math.isnan(value):
        return settings.undefined(metric.undefined_when)
    # The correction for optimism is itself uncertain, with an error of about half its size.
    doubt = critical(settings.tail) * (value - seen.value) / 2
    down, up = (math.hypot(end - seen.value, doubt) for end in (seen.low, seen.high))
    limits = Limits(value - down, value + up, f"{FOLDS}-fold cross-fitting")
    return settings.estimate(value, metric.bounds, limits)


def _at_an_edge(sweep: Sweep, curve: Curve, best: float) -> Iterator[Finding]:
    negatives, positives = float(curve.negative_total), float(curve.positive_total)
    ends = np.array([[negatives, 0, positives, 0], [0, negatives, 0, positives]]).T
    values = np.append(best, sweep.of(ends))
    if at := int(sweep.best(values)):
        yield Finding(
            "threshold_no_better_than_constant",
            f"Calling every row {('negative', 'positive')[at - 1]} gets "
            f"{in_sentence(sweep.metric.title)} {values[at]:z.3f}, which no threshold beats. "
            "Either the score does not help, or this metric does not reward it.",
        )
