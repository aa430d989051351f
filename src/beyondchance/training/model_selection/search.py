"""Run trials on inner folds, and keep the best."""

import math
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from operator import add
from typing import Any

import numpy as np
import optuna
from optuna.trial import TrialState

from beyondchance._utils.arrays import Ints
from beyondchance._utils.errors import InputError
from beyondchance._utils.messages import in_sentence, plural
from beyondchance.evaluation.assessment.threshold_sweep import Sweep
from beyondchance.metrics import Metric
from beyondchance.metrics.labels.agreement import kappa
from beyondchance.tally.scores import ScoreTally
from beyondchance.training.estimators.learners import Learner, Predictions, cut_class
from beyondchance.training.model_selection.folds import Split
from beyondchance.training.model_selection.parallel import Workers
from beyondchance.training.model_selection.scoring import measure
from beyondchance.training.model_selection.search_space import Space
from beyondchance.training.setup import Setup

EVALUATOR = "PED-ANOVA"
_STATES = {TrialState.COMPLETE: "complete", TrialState.PRUNED: "pruned", TrialState.FAIL: "failed"}


@dataclass(frozen=True)
class Found:
    """The outcome of a search."""

    learner: Learner
    params: dict[str, Any]
    value: float
    threshold: float | None
    trials: list[dict[str, Any]]


@dataclass(frozen=True)
class Search:
    """What to optimise, over what, and with which cores."""

    setup: Setup
    space: Space
    metric: Metric
    workers: Workers

    def run(
        self, study: Any, splits: Sequence[Split], trials: int, advance: Callable[[float], None]
    ) -> Found:
        """Add trials until the study has so many finished ones, from whichever process."""
        for params in self.space.first_tries(self.setup)[:trials]:
            study.enqueue_trial(params, skip_if_exists=True)
        shown = 0
        while (done := len(finished(study))) < trials:
            advance(done - shown)
            shown, trial = done, study.ask()
            # With one seed for all, a resumed or second process would replay the first trials.
            seed = np.random.SeedSequence([self.setup.problem.settings.seed, trial.number])
            study.sampler = optuna.samplers.TPESampler(
                n_startup_trials=6, seed=int(seed.generate_state(1)[0])
            )
            study.tell(trial, *self._try(trial, splits))
        advance(trials - shown)
        return self._best(study)

    def _try(self, trial: Any, splits: Sequence[Split]) -> tuple[float | None, TrialState]:
        try:
            value, state = self._score(trial, splits)
            cause = f"{in_sentence(self.metric.title)} is undefined: {self.metric.undefined_when}"
        except InputError:
            raise
        except Exception as error:  # noqa: BLE001 - some settings of a model may fail in any way
            value, cause = math.nan, f"{type(error).__name__}: {' '.join(str(error).split())[:400]}"
        if math.isnan(value):
            trial.set_user_attr("cause", cause)
            return None, TrialState.FAIL
        return (value if state == TrialState.COMPLETE else None), state

    def _score(self, trial: Any, splits: Sequence[Split]) -> tuple[float, TrialState]:
        """The metric of the pooled out-of-fold predictions, judged anew after each fold."""
        learner, said = self.space.learner(trial, self.setup), list[Predictions]()
        task, targets = partial(predict_fold, self.setup, learner), self.setup.examples.targets
        for start in range(0, len(splits), self.workers.cores):
            wave = splits[start : start + self.workers.cores]
            for own in list(self.workers.run(task, wave, len(targets), learner.is_ready_made)):
                said.append(own)
                rows = np.concatenate([test for _, test in splits[: len(said)]])
                value, threshold = self._judge(reduce(add, said), targets.truth[rows])
                if len(said) < len(splits) and not math.isnan(value):
                    trial.report(value, len(said) - 1)
                    if trial.should_prune():
                        return value, TrialState.PRUNED
        trial.set_user_attr("threshold", threshold)
        return value, TrialState.COMPLETE

    def _judge(self, said: Predictions, truth: Ints) -> tuple[float, float | None]:
        problem, threshold = self.setup.problem, None
        code = cut_class(problem.classes)
        if len(problem.classes) == 2 and (score := said.score(code)) is not None:
            curve = ScoreTally.count(truth == code, score, None).curve
            sweep = Sweep(self.metric if self.metric.kind == "labels" else kappa, code)
            at = int(sweep.best(sweep(curve)))
            # Midway to the next score, because a refitted model won't repeat the very same ones.
            below, best = curve.scores[max(at - 1, 0)], curve.scores[at]
            threshold = float(best if (middle := (below + best) / 2) <= below else middle)
        rows = said.cut_at(threshold, problem.classes).against(truth, problem.classes)
        if self.metric.name not in (values := measure(problem, rows, [self.metric.name])):
            raise InputError(f"{self.metric.title} needs probabilities, and this model gives none.")
        return values[self.metric.name], threshold

    def _best(self, study: Any) -> Found:
        trials = finished(study)
        if not any(own.state == TrialState.COMPLETE for own in trials):
            cause = next(own.user_attrs["cause"] for own in trials if "cause" in own.user_attrs)
            count = f"All {plural(len(trials), 'trial')}" if trials[1:] else "The only trial"
            raise InputError(f"{count} failed. The first cause: {cause.rstrip('.')}.")
        best = study.best_trial
        learner = self.space.learner(optuna.trial.FixedTrial(best.params), self.setup)
        records = [
            {
                "number": own.number,
                "state": _STATES[own.state],
                "value": own.value,
                "params": own.params,
                "note": own.user_attrs.get("cause"),
            }
            for own in trials
        ]
        return Found(learner, best.params, best.value, best.user_attrs["threshold"], records)


def predict_fold(setup: Setup, learner: Learner, split: Split, threads: int) -> Predictions:
    """Train on one side, and predict the other."""
    fitted = learner.fit(setup.examples, split[0], threads)
    return fitted.predict(learner.rows(setup.examples, split[1]))


def finished(study: Any) -> list[Any]:
    """A trial whose process was stopped stays running for ever, and does not count."""
    return list(study.get_trials(deepcopy=False, states=tuple(_STATES)))


def importances(study: Any) -> dict[str, float]:
    """How much each parameter sets the best trials apart. Pruned trials show what does badly."""
    scored = [own for own in finished(study) if own.value is not None]
    varied = {
        name
        for own in scored
        for name in own.params
        if len({other.params[name] for other in scored if name in other.params}) > 1
    }
    if len({own.value for own in scored}) < 3 or not varied:
        return {}
    copy = optuna.create_study(direction=study.direction)
    copy.add_trials(
        optuna.trial.create_trial(
            params=own.params, distributions=own.distributions, value=own.value
        )
        for own in scored
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", optuna.exceptions.ExperimentalWarning)
        evaluator = optuna.importance.PedAnovaImportanceEvaluator(target_quantile=0.25)
        found = optuna.importance.get_param_importances(
            copy, evaluator=evaluator, params=sorted(varied)
        )
    return {name: float(share) for name, share in found.items()}
