"""An alias works wherever a metric is named, and results keep the metric's own name."""

from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression

import beyondchance as bc

TRUTH, SCORE = [0, 0, 1, 0, 1, 1] * 10, [0.1, 0.2, 0.3, 0.6, 0.7, 0.9] * 10
X = [[score] for score in SCORE]


def test_evaluate_takes_aliases():
    result = bc.evaluate(TRUTH, y_score=SCORE, metrics="Sensitivity", require="auc>=0.6")
    assert result["sensitivity"] is result.metrics["recall"]
    assert (result.requirements[0].metric, result.requirements[0].met) == ("roc_auc", True)


def test_thresholds_scorers_and_searches_take_aliases():
    assert bc.best_threshold(TRUTH, SCORE, "dice").metric == "f1"
    everything = DummyClassifier(strategy="constant", constant=1).fit(X, TRUTH)
    assert bc.scorer("ppv")(everything, X, TRUTH) == 0.5
    options = {"space": {"C": [1, 10]}, "trials": 2, "cv": 2, "n_jobs": 1}
    assert bc.tune(LogisticRegression(), X, TRUTH, metric="auc", **options).metric == "roc_auc"
