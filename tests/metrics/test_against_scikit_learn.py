"""Values agree with scikit-learn and SciPy under ties, weights and absent classes."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import ks_2samp
from sklearn import metrics as sk

import beyondchance as bc
from tests.strategies import samples

# Both sides warn of absent classes. Our own warnings have their tests with the plain functions.
pytestmark = pytest.mark.filterwarnings(
    "ignore::beyondchance.UndefinedMetricWarning", "ignore::UserWarning:sklearn"
)


def close(expected):
    return pytest.approx(expected, rel=1e-9, abs=1e-12, nan_ok=True)


def evaluate(sample, **options):
    return bc.evaluate(
        sample.truth, labels=sample.labels, sample_weight=sample.weight, interval="none", **options
    )


@pytest.mark.parametrize(
    ("name", "reference"),
    [
        ("accuracy", sk.accuracy_score),
        ("balanced_accuracy", sk.balanced_accuracy_score),
        ("kappa", sk.cohen_kappa_score),
        ("mcc", sk.matthews_corrcoef),
    ],
)
@given(sample=samples())
def test_whole_table_metrics(name, reference, sample):
    sides = sample.truth, sample.predicted
    expected = reference(*sides, sample_weight=sample.weight)
    if name == "mcc" and len(set(sample.predicted)) == 1:
        expected = math.nan  # scikit-learn puts 0 in its place
    assert getattr(bc, name)(*sides, sample_weight=sample.weight) == close(expected)
    assert evaluate(sample, y_pred=sample.predicted)[name].value == close(expected)


@pytest.mark.parametrize("weights", ["linear", "quadratic"])
@given(sample=samples())
def test_weighted_kappa(weights, sample):
    sides = sample.truth, sample.predicted
    shared = {"weights": weights, "sample_weight": sample.weight}
    expected = sk.cohen_kappa_score(*sides, labels=sample.labels, **shared)
    result = evaluate(sample, y_pred=sample.predicted, ordinal=True, kappa_weights=weights)
    assert bc.kappa(*sides, **shared) == close(expected)
    assert result[f"kappa_{weights}"].value == close(expected)
    assert result["kappa_weighted"].value == close(expected)


@pytest.mark.parametrize("average", ["macro", "weighted", "micro"])
@given(sample=samples())
def test_averages_over_classes(average, sample):
    sides = sample.truth, sample.predicted
    shared = {"average": average, "sample_weight": sample.weight}
    expected = sk.precision_recall_fscore_support(*sides, zero_division=0, **shared)
    result = evaluate(sample, y_pred=sample.predicted)
    for name, value in zip(["precision", "recall", "f1"], expected[:3], strict=True):
        assert getattr(bc, name)(*sides, **shared) == close(value), name
        assert result[f"{name}_{average}"].value == close(value), name


@pytest.mark.parametrize("average", ["macro", "weighted", "micro"])
@given(sample=samples(), beta=st.sampled_from([0.5, 2, 0]))
def test_averaged_f_beta(average, sample, beta):
    sides = sample.truth, sample.predicted
    shared = {"beta": beta, "average": average, "sample_weight": sample.weight}
    assert bc.fbeta(*sides, **shared) == close(sk.fbeta_score(*sides, zero_division=0, **shared))


def by_class(sample, truth, predicted, labels):
    """Precision, recall, F1 and support, each a value per class."""
    options = {"average": None, "sample_weight": sample.weight, "zero_division": np.nan}
    return sk.precision_recall_fscore_support(truth, predicted, labels=labels, **options)


@given(sample=samples())
def test_each_class_and_the_confusion_table(sample):
    result = evaluate(sample, y_pred=sample.predicted)
    *expected, support = by_class(sample, sample.truth, sample.predicted, sample.labels)
    for name, values in zip(["precision", "recall", "f1"], expected, strict=True):
        assert [own[name].value for own in result.per_class.values()] == close(values), name
    assert [own["support"] for own in result.per_class.values()] == close(support)
    for label, own in result.per_class.items():
        rest = by_class(sample, sample.truth != label, sample.predicted != label, [True])
        assert own["specificity"].value == close(rest[1][0])
    assert result.confusion.counts == close(
        sk.confusion_matrix(
            sample.truth, sample.predicted, labels=sample.labels, sample_weight=sample.weight
        )
    )


@given(sample=samples())
def test_the_positive_class_against_the_rest(sample):
    result = evaluate(sample, y_pred=sample.predicted, positive=1)
    (npv, precision), (specificity, recall), (_, f1), _ = by_class(
        sample, sample.is_positive, sample.predicted == 1, [False, True]
    )
    plain = {"precision": precision, "recall": recall, "f1": f1}
    others = {"npv": npv, "specificity": specificity, "false_positive_rate": 1 - specificity}
    assert {name: result[name].value for name in plain | others} == close(plain | others)
    options = {"positive": 1, "labels": sample.labels, "sample_weight": sample.weight}
    for name, value in plain.items():
        assert getattr(bc, name)(sample.truth, sample.predicted, **options) == close(value), name


@given(sample=samples(absent=False))
def test_metrics_of_one_score(sample):
    sides, weights = (sample.is_positive, sample.score), {"sample_weight": sample.weight}
    area = sk.roc_auc_score(*sides, **weights)
    false_alarms, hits, _ = sk.roc_curve(*sides, **weights)
    expected = {
        "roc_auc": area,
        "gini": 2 * area - 1,
        "ks": np.abs(hits - false_alarms).max(),
        "average_precision": sk.average_precision_score(*sides, **weights),
        "brier": sk.brier_score_loss(*sides, **weights),
        "log_loss": sk.log_loss(*sides, **weights),
    }
    result = evaluate(sample, y_score=sample.score, positive=1)
    assert {name: result[name].value for name in expected} == close(expected)
    assert bc.roc_auc(*sides, **weights) == close(area)
    assert bc.ks(*sides, **weights) == close(expected["ks"])


@given(sample=samples(absent=False))
def test_a_score_on_which_low_is_positive(sample):
    points, weights = 800 - 500 * sample.score, {"sample_weight": sample.weight}
    result = evaluate(sample, y_score=points, positive=1, lower_is_positive=True)
    sides = sample.is_positive, -points
    assert result["roc_auc"].value == close(sk.roc_auc_score(*sides, **weights))
    assert result["average_precision"].value == close(sk.average_precision_score(*sides, **weights))


@given(sample=samples(weighted=False, absent=False), sign=st.sampled_from([1, -1]))
def test_ks_is_scipys_two_sided_statistic(sample, sign):
    score, is_positive = sign * sample.score, sample.is_positive
    expected = ks_2samp(score[is_positive], score[~is_positive], method="asymp").statistic
    assert bc.ks(is_positive, score) == close(expected)


@given(sample=samples())
def test_losses_of_a_probability_per_class(sample):
    sides = sample.truth, sample.probabilities
    shared = {"labels": sample.labels, "sample_weight": sample.weight}
    result = evaluate(sample, y_score=sample.probabilities)
    assert result["log_loss"].value == close(sk.log_loss(*sides, **shared))
    assert result["brier"].value == close(sk.brier_score_loss(*sides, **shared))


@given(sample=samples())
def test_one_against_rest_auc_averages_over_the_classes_in_the_truth(sample):
    areas = {
        label: sk.roc_auc_score(
            sample.truth == label, sample.probabilities[:, label], sample_weight=sample.weight
        )
        for label in np.unique(sample.truth).tolist()
    }
    result = evaluate(sample, y_score=sample.probabilities)
    assert result["roc_auc_ovr"].value == close(np.mean(list(areas.values())))
    for label, own in result.per_class.items():
        assert own["roc_auc"].value == close(areas.get(label, math.nan))


@pytest.mark.parametrize("multi_class", ["ovr", "ovo"])
@given(sample=samples(weighted=False, absent=False).filter(lambda sample: sample.size > 2))
def test_multiclass_auc(multi_class, sample):
    sides = sample.truth, sample.probabilities
    expected = sk.roc_auc_score(*sides, multi_class=multi_class)
    assert bc.roc_auc(*sides, multi_class=multi_class) == close(expected)
