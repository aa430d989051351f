"""Intervals that fit how the rows were sampled."""

import numpy as np
import pytest
from scipy import stats

import beyondchance as bc
from tests.checks import codes, refused
from tests.samples import Sample

KINDS = ["auto", "classical", "bootstrap"]
NAMES = ["kappa", "accuracy", "mcc", "f1", "roc_auc", "average_precision", "brier"]


def widths(result):
    return np.array([result[name].high - result[name].low for name in NAMES])


@pytest.mark.parametrize("kind", KINDS)
def test_repeated_rows_are_too_sure_unless_they_are_grouped(kind):
    sample = Sample(100)
    rows = np.array([sample.truth, sample.score(1.5), range(100)])
    truth, score, groups = rows.repeat(10, axis=1)
    once = widths(bc.evaluate(rows[0], y_score=rows[1], interval=kind))
    by_row = widths(bc.evaluate(truth, y_score=score, interval=kind))
    by_group = widths(bc.evaluate(truth, y_score=score, groups=groups, interval=kind))
    assert by_row == pytest.approx(once / 10**0.5, rel=0.2)
    assert by_group == pytest.approx(once, rel=0.15)


@pytest.mark.parametrize("kind", KINDS)
def test_scaling_the_weights_changes_no_interval(kind):
    sample = Sample(80)
    truth, score, weight = sample.truth, sample.score(1.5), sample.weights()
    small, large = (
        bc.evaluate(truth, y_score=score, sample_weight=weight * scale, interval=kind)
        for scale in (2**-10, 2**10)
    )
    assert widths(small) == pytest.approx(widths(large))


def test_the_error_with_groups_is_that_of_the_groups_means():
    sample = Sample(120)
    predicted = sample.predictions(0.3)
    result = bc.evaluate(sample.truth, predicted, groups=np.arange(120) // 6, interval="classical")
    means = (predicted == sample.truth).reshape(20, 6).mean(axis=1)
    own = result["accuracy"]
    assert own.se == pytest.approx(stats.sem(means))


def test_the_error_with_weights_is_that_of_a_ratio_estimator():
    sample = Sample()
    predicted, weight = sample.predictions(0.3), sample.weights()
    right = predicted == sample.truth
    residuals = weight * (right - np.average(right, weights=weight)) / weight.sum()
    own = bc.evaluate(sample.truth, predicted, sample_weight=weight)["accuracy"]
    assert own.se == pytest.approx(np.linalg.norm(residuals))


@pytest.mark.parametrize(("count", "is_few"), [(4, True), (20, False)])
def test_few_groups_get_a_finding(count, is_few):
    truth = [0, 1] * 40
    result = bc.evaluate(truth, truth, groups=np.arange(80) // (80 // count))
    assert ("few_groups" in codes(result)) is is_few


def test_one_group_is_refused():
    with refused("groups", "one group"):
        bc.evaluate([0, 1], [0, 1], groups=["a", "a"])


def test_a_declared_class_with_no_rows_gets_a_finding():
    assert "class_has_no_rows" in codes(bc.evaluate([0, 1], [0, 1], labels=[0, 1, 2]))
    assert "class_has_no_rows" not in codes(bc.evaluate([0, 1], [0, 1]))
