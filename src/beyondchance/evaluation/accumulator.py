"""Go over a dataset's rows: once for the tallies, and again only for what those can't give."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

from beyondchance._utils.arrays import Floats
from beyondchance._utils.findings import Finding
from beyondchance._utils.messages import join
from beyondchance.data.roles import WEIGHT
from beyondchance.data.rows import Rows, Scoring
from beyondchance.evaluation.assessment.assess import Candidate, Evidence, assess
from beyondchance.evaluation.assessment.problem import Problem
from beyondchance.evaluation.findings.segments import segment_findings
from beyondchance.evaluation.results.evaluation import Evaluation
from beyondchance.intervals.estimate import Settings
from beyondchance.intervals.joint_sample import Link, Linked
from beyondchance.intervals.methods import bootstrap
from beyondchance.tally.tallies import MOST_DISTINCT, Tallies
from beyondchance.validation.labels.encoding import LabelEncoding
from beyondchance.validation.row_coder import Dataset, Segment

Subject: TypeAlias = tuple[str, ...]  # one model, or one to be compared with another


def problem_of(dataset: Dataset, settings: Settings, ordinal: bool, kappa_weights: Any) -> Problem:
    """What is being asked of this dataset."""
    return replace(
        Problem.of(dataset.encoding.classes, settings, ordinal, kappa_weights),
        source=join((Path(file).name for file in dataset.summary.files), 3),
        weighted=WEIGHT in dataset.summary.names or dataset.strata is not None,
        strata=dataset.strata,
        is_map=dataset.strata is not None,
        groups=dataset.groups.count if dataset.groups else 0,
    )


def tally(dataset: Dataset, problem: Problem) -> dict[Segment, dict[str, Candidate]]:
    """Each model's tallies, for all rows and for each segment."""
    scorings = dataset.encoding.scorings
    limit = None if dataset.summary.feed.in_memory else MOST_DISTINCT
    return {
        segment: {name: Candidate(problem, own, scorings.get(name)) for name, own in models.items()}
        for segment, models in dataset.reduce(partial(_count, dataset.encoding, limit)).items()
    }


def _count(
    encoding: LabelEncoding, limit: int | None, _: Segment, models: Mapping[str, Rows]
) -> dict[str, Tallies]:
    return {
        name: Tallies.count(rows, encoding.classes, encoding.scorings.get(name), limit)
        for name, rows in models.items()
    }


def look_again(
    dataset: Dataset,
    candidates: Mapping[Segment, Mapping[str, Candidate]],
    subjects: Sequence[Subject],
) -> dict[Segment, dict[Subject, Evidence]]:
    """The joint tallies and the bootstrap values that each subject's intervals need."""
    links = {
        segment: {s: link for s in subjects if (link := _link([models[name] for name in s]))}
        for segment, models in candidates.items()
    }
    linked = dataset.reduce(partial(_count_links, links)) if any(links.values()) else {}
    resampled = _bootstrap(dataset, candidates)
    return {
        segment: {
            subject: Evidence(
                linked.get(segment, {}).get(subject, Linked()),
                _first_less_second([resampled.get((segment, name), {}) for name in subject]),
            )
            for subject in subjects
        }
        for segment in candidates
    }


def conclude(
    dataset: Dataset,
    candidates: Mapping[Segment, Mapping[str, Candidate]],
    evidence: Mapping[Segment, Mapping[Subject, Evidence]],
    model: str,
) -> Evaluation:
    """One model's evaluation, with those of its segments."""
    about_input = dataset.encoding.findings, dataset.summary.dropped
    whole = assess(candidates[None][model], evidence[None][model,], *about_input)
    names = dataset.segments.names if dataset.segments else ()
    # A segment's own size is only estimated, so its shares give no areas.
    segments = {
        x: replace(assess(candidates[x][model], evidence[x][model,]), areas={}) for x in names
    }
    findings = [*whole.findings, *segment_findings(whole, segments)]
    return replace(whole, segments=segments, findings=findings)


def evaluation(dataset: Dataset, problem: Problem) -> Evaluation:
    """Every pass for a dataset that holds one model."""
    candidates = tally(dataset, problem)
    return conclude(dataset, candidates, look_again(dataset, candidates, [("",)]), "")


def evaluation_of_rows(
    problem: Problem, rows: Rows, scoring: Scoring, findings: Sequence[Finding], dropped: int
) -> Evaluation:
    """Every pass, with the default intervals, for rows that are coded already."""
    candidate = Candidate(problem, Tallies.count(rows, problem.classes, scoring), scoring)
    link = _link([candidate])
    return assess(candidate, Evidence(link.count([rows]) if link else Linked()), findings, dropped)


def _link(models: Sequence[Candidate]) -> Link | None:
    problem = models[0].problem
    is_joint = problem.groups or len(models) > 1
    wanted = [
        own.linearised("probabilities", "shares", *["score"] * bool(is_joint)) for own in models
    ]
    shared = [{k: m for k, m in own.items() if all(k in o for o in wanted)} for own in wanted]
    if not (is_joint or problem.strata or shared[0]):
        return None
    return Link(problem.classes, [own.tallies for own in models], shared, strata=problem.strata)


def _count_links(
    links: Mapping[Segment, Mapping[Subject, Link]], segment: Segment, models: Mapping[str, Rows]
) -> dict[Subject, Linked]:
    return {s: link.count([models[name] for name in s]) for s, link in links[segment].items()}


def _bootstrap(
    dataset: Dataset, candidates: Mapping[Segment, Mapping[str, Candidate]]
) -> dict[tuple[Segment, str], dict[str, Floats]]:
    """Every model is resampled with the same seed, so their values pair up."""
    scored = [name for name, own in candidates[None].items() if own.score_values]
    if not scored or candidates[None][scored[0]].problem.settings.kind != "bootstrap":
        return {}
    bootstrap.check_size(dataset.summary.n)
    return {
        (segment, name): resample(candidates[segment][name], models[name])
        for segment, models in dataset.reduce(lambda _, rows: rows).items()
        for name in scored
    }


def resample(candidate: Candidate, rows: Rows) -> dict[str, Floats]:
    """The bootstrap values of a model's defined metrics of scores."""
    metrics = [metric for metric, x in candidate.score_values.items() if not math.isnan(x)]
    if not metrics:
        return {}
    classes, seed = candidate.problem.classes, candidate.problem.settings.seed
    return bootstrap.resample_scores(metrics, candidate.tallies, rows, classes, seed)


def _first_less_second(values: Sequence[dict[str, Floats]]) -> dict[str, Floats]:
    if len(values) == 1:
        return values[0]
    return {name: own - values[1][name] for name, own in values[0].items() if name in values[1]}
