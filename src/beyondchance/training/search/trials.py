"""Run trials on inner folds, and keep the best."""

import math
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import add
from typing import Any

import numpy as np
import optuna
from optuna.importance import PedAnovaImportanceEvaluator, get_param_importances
from optuna.samplers import TPESampler
from optuna.trial import FixedTrial, TrialState, create_trial

from beyondchance._utils.arrays import Ints
from beyondchance._utils.errors import InputError
from beyondchance._utils.messages import in_sentence, plural
from beyondchance.evaluation.cutoffs.sweep import Sweep
from beyondchance.metrics.declaration import Metric
from beyondchance.metrics.labels.agreement import kappa
from beyondchance.tally.confusion_counts import ConfusionTally
from beyondchance.tally.scores import ScoreTally
from beyondchance.training.estimators.learners import Learner, Predictions, cut_class
from beyondchance.training.experiment import Experiment
from beyondchance.training.model_selection.folds import Split
from beyondchance.training.model_selection.parallel import Workers
from beyondchance.training.model_selection.scoring import measure
from beyondchance.training.search.space import Space

EVALUATOR = "PED-ANOVA"
_STATES = {TrialState.COMPLETE: "complete", TrialState.PRUNED: "pruned", TrialState.FAIL: "failed"}


@dataclass(frozen=True)
class SearchResult:
    """The outcome of a search."""

    learner: Learner
    params: dict[str, Any]
    value: float
    threshold: float | None
    trials: list[dict[str, Any]]


@dataclass(frozen=True)
class Search:
    """What to optimise, over what, and with which cores."""

    experiment: Experiment
    space: Space
    metric: Metric
    workers: Workers

    def run(
        self, study: Any, splits: Sequence[Split], trials: int, advance: Callable[[float], None]
    ) -> SearchResult:
        """Add trials until the study has so many finished ones, from whichever process."""
        for params in self.space.first_tries(self.experiment)[:trials]:
            study.enqueue_trial(params, skip_if_exists=True)
        shown = 0
        while (done := len(finished(study))) < trials:
            advance(done - shown)
            shown, trial = done, study.ask()
            # With one seed for all, a resumed or second process would replay the first trials.
            seed = np.random.SeedSequence([self.experiment.problem.intervals.seed, trial.number])
            study.sampler = TPESampler(n_startup_trials=6, seed=int(seed.generate_state(1)[0]))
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
        learner, so_far = self.space.learner(trial, self.experiment), list[Predictions]()
        truth = self.experiment.training_set.targets.truth
        for start in range(0, len(splits), self.workers.cores):
            wave = splits[start : start + self.workers.cores]
            running = self.experiment.run(Learner.predict_fold, learner, wave, self.workers)
            for predictions in list(running):
                so_far.append(predictions)
                rows = np.concatenate([test for _, test in splits[: len(so_far)]])
                value, threshold = self._judge(reduce(add, so_far), truth[rows])
                if len(so_far) < len(splits) and not math.isnan(value):
                    trial.report(value, len(so_far) - 1)
                    if trial.should_prune():
                        return value, TrialState.PRUNED
        trial.set_user_attr("threshold", threshold)
        return value, TrialState.COMPLETE

    def _judge(self, predictions: Predictions, truth: Ints) -> tuple[float, float | None]:
        problem, threshold = self.experiment.problem, None
        code = cut_class(problem.classes)
        if len(problem.classes) == 2 and (score := predictions.score(code)) is not None:
            curve = ScoreTally.count(truth == code, score, None).curve
            sweep = Sweep(self.metric if self.metric.tally is ConfusionTally else kappa, code)
            at = int(sweep.best(sweep(curve)))
            # Midway to the next score, because a refitted model won't repeat the very same ones.
            below, best = curve.scores[max(at - 1, 0)], curve.scores[at]
            threshold = float(best if (middle := (below + best) / 2) <= below else middle)
        rows = predictions.cut_at(threshold, problem.classes).against(truth, problem.classes)
        if self.metric.name not in (values := measure(problem, rows, [self.metric.name])):
            raise InputError(f"{self.metric.title} needs probabilities, and this model gives none.")
        return values[self.metric.name], threshold

    def _best(self, study: Any) -> SearchResult:
        trials = finished(study)
        if not any(trial.state == TrialState.COMPLETE for trial in trials):
            cause = next(x.user_attrs["cause"] for x in trials if "cause" in x.user_attrs)
            count = f"All {plural(len(trials), 'trial')}" if trials[1:] else "The only trial"
            raise InputError(f"{count} failed. The first cause: {cause.rstrip('.')}.")
        best = study.best_trial
        learner = self.space.learner(FixedTrial(best.params), self.experiment)
        records = [
            {
                "number": trial.number,
                "state": _STATES[trial.state],
                "value": trial.value,
                "params": trial.params,
                "note": trial.user_attrs.get("cause"),
            }
            for trial in trials
        ]
        return SearchResult(learner, best.params, best.value, best.user_attrs["threshold"], records)


def finished(study: Any) -> list[Any]:
    """A trial whose process was stopped stays running for ever, and does not count."""
    return list(study.get_trials(deepcopy=False, states=tuple(_STATES)))


def importances(study: Any) -> dict[str, float]:
    """How much each parameter sets the best trials apart. Pruned trials show what does badly."""
    scored = [trial for trial in finished(study) if trial.value is not None]
    varied = {
        name
        for trial in scored
        for name in trial.params
        if len({other.params[name] for other in scored if name in other.params}) > 1
    }
    if len({trial.value for trial in scored}) < 3 or not varied:
        return {}
    copy = optuna.create_study(direction=study.direction)
    copy.add_trials(
        create_trial(params=x.params, distributions=x.distributions, value=x.value) for x in scored
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", optuna.exceptions.ExperimentalWarning)
        evaluator = PedAnovaImportanceEvaluator(target_quantile=0.25)
        shares = get_param_importances(copy, evaluator=evaluator, params=sorted(varied))
    return {name: float(share) for name, share in shares.items()}
