"""Plain functions give floats, and warn when a value is undefined or rests on a convention."""

import math
from functools import partial

import pytest

import beyondchance as bc
from tests.checks import refused

TRUTH, PREDICTED = [0, 0, 0, 0, 1, 1, 1], [0, 0, 1, 1, 1, 1, 0]
OF_LABELS = [
    (bc.accuracy, 4 / 7),
    (bc.balanced_accuracy, 7 / 12),
    (bc.kappa, 4 / 25),
    (bc.mcc, 1 / 6),
    (bc.precision, 1 / 2),
    (bc.recall, 2 / 3),
    (bc.f1, 4 / 7),
    (partial(bc.fbeta, beta=2), 5 / 8),
]


@pytest.mark.parametrize(
    ("function", "expected"), [*OF_LABELS, (bc.roc_auc, 7 / 12), (bc.ks, 1 / 6)]
)
def test_the_result_is_a_python_float(function, expected):
    value = function(TRUTH, PREDICTED)
    assert type(value) is float
    assert value == pytest.approx(expected)


@pytest.mark.parametrize(("function", "expected"), OF_LABELS)
def test_a_confusion_matrix_stands_for_both_sides(function, expected):
    assert function(bc.ConfusionMatrix([[2, 2], [1, 2]])) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("function", "truth", "output", "reason"),
    [
        (bc.kappa, [1, 1], [1, 1], "single class"),
        (bc.mcc, [0, 1], [0, 0], "constant"),
        (bc.precision, [0, 1], [0, 0], "predicted positive"),
        (bc.recall, [0, 0], [0, 1], "no positive"),
        (bc.f1, [0, 0], [0, 0], "positive"),
        (bc.roc_auc, [1, 1], [0.2, 0.7], "no negative"),
        (bc.ks, [0, 0], [0.2, 0.7], "no positive"),
    ],
)
def test_an_undefined_value_is_nan_with_a_warning_at_the_callers_line(
    function, truth, output, reason
):
    with pytest.warns(bc.UndefinedMetricWarning, match=reason) as caught:
        value = function(truth, output)
    assert math.isnan(value)
    assert [warning.filename for warning in caught] == [__file__]


def test_counting_an_undefined_class_as_zero_warns():
    with pytest.warns(bc.UndefinedMetricWarning, match=r"'c'.*\b0\b"):
        value = bc.precision(list("abc"), list("abb"), average="macro")
    assert value == pytest.approx(1 / 2)


def test_leaving_a_class_out_of_an_average_warns():
    with pytest.warns(bc.UndefinedMetricWarning, match="(?i)left out.*'c'|'c'.*left out"):
        value = bc.balanced_accuracy(list("aab"), list("acb"))
    assert value == pytest.approx(3 / 4)


@pytest.mark.parametrize(
    ("function", "options", "fragments"),
    [
        (bc.f1, {"average": "mean"}, ["average", "'mean'", "'macro'"]),
        (bc.fbeta, {"beta": -1}, ["beta", "-1"]),
        (bc.kappa, {"weights": "cubic"}, ["weights", "quadratic"]),
        (bc.roc_auc, {"multi_class": "all"}, ["multi_class", "'ovo'"]),
        (bc.recall, {"positive": 7}, ["positive", "7"]),
    ],
)
def test_a_bad_option_is_named(function, options, fragments):
    with refused(*fragments):
        function(TRUTH, PREDICTED, **options)


def test_three_classes_need_a_positive_one_or_an_average():
    with refused("positive", "average"):
        bc.f1([0, 1, 2], [0, 1, 2])


def test_truth_alone_is_refused():
    with refused("y_pred"):
        bc.kappa(TRUTH)


def test_weights_cannot_apply_to_a_counted_table():
    with refused("sample_weight"):
        bc.kappa(bc.ConfusionMatrix([[2, 2], [1, 2]]), sample_weight=[1] * 7)


def test_ks_needs_one_score():
    with refused("one"):
        bc.ks([0, 1, 2], [[1, 0, 0], [0, 1, 0], [0, 0, 1]])
