"""Search for a model's best settings, and score the outcome on rows that the search never saw."""

import os
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from numbers import Integral, Real
from typing import Any

import numpy as np

from beyondchance._utils.arrays import Label
from beyondchance._utils.errors import InputError
from beyondchance._utils.extras import need
from beyondchance._utils.findings import Finding
from beyondchance._utils.messages import join, option, quote
from beyondchance._utils.progress import progress
from beyondchance.evaluation.results.evaluation import fields_of
from beyondchance.intervals.estimate import Settings
from beyondchance.metrics import Metric
from beyondchance.training import findings as diagnosis
from beyondchance.training.cross_validate import pool
from beyondchance.training.data.training_columns import find_columns
from beyondchance.training.estimators.learners import Predictions
from beyondchance.training.model_selection.fold_inspection import inspect
from beyondchance.training.model_selection.folds import SplitKind, Splitting
from beyondchance.training.model_selection.parallel import Workers
from beyondchance.training.model_selection.scoring import declared, measure, tuning_caution
from beyondchance.training.model_selection.search_space import space_of, touches_first_step
from beyondchance.training.results.tuning import Tuning
from beyondchance.training.saved_model.model import model_of
from beyondchance.training.setup import Setup
from beyondchance.validation.labels.encoding import Options


def tune(
    X: Any = None,
    y: Any = None,
    *,
    model: Any = None,
    space: Any = None,
    metric: str = "kappa",
    trials: int = 25,
    test_size: float = 0.2,
    nested: bool = False,
    study: str | os.PathLike[str] | None = None,
    cv: Any = 5,
    groups: Any = None,
    split: SplitKind = "stratified",
    data: Any = None,
    smiles: Any = None,
    ignore: Sequence[str] | None = None,
    positive: Label | None = None,
    labels: Sequence[Label] | None = None,
    ordinal: bool = False,
    drop_invalid: bool = False,
    n_jobs: int | None = -1,
    scheduler: Any = None,
    level: float = 0.95,
    seed: int = 0,
) -> Tuning:
    """Find a good model, and say honestly how good it is.

    A test part is set aside first. Trials run on inner folds of the rest, and for two classes
    each also chooses its threshold there. The best is scored once on the test part, and then
    refitted on all rows. The options not described here are those of `cross_validate`.

    Parameters
    ----------
    model : str, list of str, or classifier, optional
        The ready families to search; by default all four. A classifier needs a `space`.
    space : dict or callable, optional
        For each parameter, a list of choices, `(low, high)`, `(low, high, "log")` or an Optuna
        distribution; two whole numbers give whole numbers. Or a function that takes an Optuna
        trial and returns a classifier, or parameters for `model`.
    metric : str
    trials : int
        How many the search should have in all, counting those already in `study`.
    test_size : float
        The share to set aside. It is rounded to one part in a whole number, at most a half.
    nested : bool
        For small data: test every row, with a search of its own for each fold. It takes as many
        times longer as there are folds.
    study : path, optional
        A file for the trials. A stopped search resumes from it, and several processes can share it.

    Examples
    --------
    >>> import beyondchance as bc
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> result = bc.tune(X, y, model="logistic", trials=3)
    >>> result.n, result.model.predict(X[:2]).tolist()
    (30, [0, 0])
    """
    need("optuna")
    from beyondchance.training.model_selection import search
    from beyondchance.training.model_selection import study_file as journal

    _check_numbers(trials, test_size)
    (searched, models), workers = space_of(model, space), Workers.of(n_jobs)
    settings, splitting = Settings("auto", level, seed), Splitting.of(cv, split, seed)
    wanted, caution = declared(metric), tuning_caution(metric)
    if not (isinstance(cv, Integral) or hasattr(cv, "split")):
        raise InputError("tune splits several sets of rows, so cv must be a number or a splitter.")
    setup = Setup.of(
        find_columns(X, y, groups, smiles, data, ignore),
        models,
        Options(labels, positive, drop_invalid=drop_invalid),
        splitting,
        settings,
        ordinal or wanted.needs == "order",
        may_take_over=not touches_first_step(model, space),
    )
    _check_metric(wanted, setup)
    examples, targets = setup.examples, setup.grouped_targets
    outer = splitting.splits(examples) if nested else [splitting.test_part(examples, test_size)]
    everything = np.arange(len(targets))
    parts = {f"fold {at}": train for at, (train, _) in enumerate(outer, 1)}
    parts |= {"all": everything} if nested else {}
    inner = {name: splitting.splits(examples, rows) for name, rows in parts.items()}

    with (
        workers.on(scheduler) as searchers,
        journal.quiet_optuna(),
        progress("Running trials", trials * len(parts)) as advance,
    ):
        matrix, tests = examples.matrix, [test for own in inner.values() for _, test in own]
        # The matrix lumps rare texts together, and a caller's pipeline may tell them apart.
        texts = [values.tolist() for values in examples.raw_values.values()]
        of_data = journal.digest(
            matrix.dense, matrix.sparse, *texts, targets.truth, examples.layout, targets.classes
        )
        book = journal.Journal.open(study, of_data, journal.digest(searched, metric, seed, *tests))
        studies = {name: book.study(name, wanted.better == "higher") for name in parts}
        runner = search.Search(setup, searched, wanted, searchers)
        found = [runner.run(studies[name], inner[name], trials, advance) for name in parts]
        importances = search.importances(list(studies.values())[-1])

    said: list[Predictions] = []
    for own, part in zip(found, outer, strict=False):
        task = partial(search.predict_fold, setup, own.learner)
        (predictions,) = workers.run(task, [part], len(targets), own.learner.is_ready_made)
        said.append(predictions.cut_at(own.threshold, targets.classes))
    best, inspection = found[-1], inspect(outer, targets, splitting)
    findings = [
        *([Finding("tuned_on_multinomial_kappa", caution)] if caution else []),
        *setup.findings,
        *inspection.findings,
        *diagnosis.leaks(examples),
        *diagnosis.failed_trials(best.trials),
    ]
    evaluation, tested = pool(setup, outer, said, findings, None if nested else best.threshold)
    # Moving the threshold to suit the test rows would undo their purpose.
    kept = [finding for finding in evaluation.findings if finding.code != "threshold_costs"]
    evaluation = replace(evaluation, findings=kept, threshold=best.threshold)
    refit = partial(best.learner.fit, examples)
    (fitted,) = workers.run(refit, [everything], len(targets), best.learner.is_ready_made)
    return Tuning(
        **fields_of(evaluation),
        model=model_of(examples, fitted, best.threshold, best.params, metric, evaluation[metric]),
        metric=metric,
        best_params=best.params,
        search_score=best.value,
        trials=best.trials,
        importances=importances,
        importance_evaluator=search.EVALUATOR,
        nested=nested,
        features=examples.layout.names,
        _tested=tested,
        _inner_folds=splitting.describe(len(inner["fold 1"]), targets.groups is not None),
        _rows=len(targets),
    )


def _check_numbers(trials: int, test_size: float) -> None:
    if not isinstance(trials, Integral) or trials < 1:
        raise InputError(f"{option('trials')} must be 1 or more, not {quote(trials)}.")
    if not isinstance(test_size, Real) or not 0.01 <= test_size <= 0.5:
        raise InputError(
            f"{option('test_size')} must lie from 0.01 to 0.5, not {quote(test_size)}."
        )


def _check_metric(metric: Metric, setup: Setup) -> None:
    """Find out now, not after the first trial, whether these classes give the metric."""
    classes = setup.problem.classes
    codes = np.arange(len(classes))
    given = measure(setup.problem, Predictions(codes, np.eye(len(classes))).against(codes, classes))
    usable = [name for name in given if declared(name).better]
    if metric.name not in usable:
        if metric.better and (metric.needs == "positive" or metric.kind == "score"):
            classes.require_positive(metric.title)
        raise InputError(
            f"{option('metric', metric.name)} can't be tuned here. These can: {join(usable, 50)}."
        )
