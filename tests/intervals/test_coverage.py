"""A seeded slice of the coverage study, in settings where the usual intervals fail."""

from itertools import islice

import numpy as np
import pytest

from benchmarks.coverage.designs import Groups, Weights
from benchmarks.coverage.engine import coverage
from benchmarks.coverage.labels import Labels
from benchmarks.coverage.scores import Scores


def measured(setting, metric, kind, count):
    samples = islice(setting.samples(np.random.default_rng(0)), count)
    estimates = (setting.estimate(own, kind, seed)[metric] for seed, own in enumerate(samples))
    return coverage([(e.low, e.high) for e in estimates], setting.truth()[metric])


@pytest.mark.parametrize(
    ("setting", "metric", "rival", "count"),
    [
        (Labels(2, 0.03, 100, 0.5, "by share"), "kappa", "classical", 150),
        (Labels(2, 0.03, 100, 0.8, "by share"), "balanced_accuracy", "bootstrap", 150),
        (Labels(5, 0.2, 30, 0.97, "by share"), "f1_macro", "bootstrap", 100),
        (Scores(0.05, 100, 0.95, "equal"), "roc_auc", "classical", 100),
        (Scores(0.1, 100, 0.5, "equal"), "ks", "bootstrap", 60),
        (Groups(0.4, 0.75, 30, "repeated"), "kappa", "rowwise", 50),
        (Weights(0.1, 0.95, 100, "prediction"), "balanced_accuracy", "classical", 60),
    ],
    ids=str,
)
def test_the_default_interval_holds_where_a_usual_one_does_not(setting, metric, rival, count):
    assert measured(setting, metric, "auto", count) >= 0.92
    assert measured(setting, metric, rival, count) <= 0.86
