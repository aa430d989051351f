"""Scores and probabilities that invite a wrong answer."""

import math
import re

import pandas as pd
import pytest

import beyondchance as bc
from tests.checks import refused

RISING = [0.1, 0.2, 0.6, 0.5, 0.8, 0.9]


@pytest.mark.parametrize(
    ("truth", "score", "area"),
    [
        pytest.param([0, 0, 0, 1, 1, 1], [0.9, 0.8, 0.4, 0.5, 0.2, 0.1], 1 / 9, id="never flipped"),
        pytest.param(
            [1, 1, 0, 1, 0, 0, 1, 0], [0.9, 0.5, 0.5, 0.5, 0.5, 0.1, 0.9, 0.9], 11 / 16, id="ties"
        ),
        pytest.param([1, 1, 1, 0, 0, 0], [0.5] * 6, 1 / 2, id="constant"),
        pytest.param([0, 0, 1, 1, 0, 1], [0, 0.4, 1, 1, 1, 0.6], 7 / 9, id="exactly 0 and 1"),
        pytest.param([0, 0, 1, 1, 0, 1], [40.0, 41, 45, 44, 43, 42], 8 / 9, id="large margins"),
    ],
)
def test_auc(truth, score, area):
    assert bc.roc_auc(truth, score) == pytest.approx(area)
    assert bc.evaluate(truth, y_score=score)["roc_auc"].value == pytest.approx(area)


def test_a_constant_score_separates_nothing():
    assert bc.ks([1, 1, 1, 0, 0, 0], [0.5] * 6) == 0


def test_a_threshold_does_not_coarsen_the_auc():
    score = [0.1, 0.2, 0.6, 0.55, 0.8, 0.9]
    result = bc.evaluate([0, 0, 0, 1, 1, 1], y_score=score, threshold=0.5)
    assert result["roc_auc"].value == pytest.approx(8 / 9)
    assert result["balanced_accuracy"].value == pytest.approx(5 / 6)


def test_auc_without_negatives_is_undefined():
    estimate = bc.evaluate([1] * 4, y_score=[0.2, 0.4, 0.6, 0.8])["roc_auc"]
    assert math.isnan(estimate.value)
    assert "no negative rows" in estimate.note


@pytest.mark.parametrize(("no", "yes"), [(1, 2), ("inactive", "active")])
def test_the_class_that_a_score_is_for_is_not_guessed(no, yes):
    truth = [no] * 3 + [yes] * 3
    with refused(repr(no), repr(yes), "positive"):
        bc.roc_auc(truth, RISING)
    assert bc.roc_auc(truth, RISING, positive=yes) == pytest.approx(8 / 9)


def test_a_missing_score_is_dropped_only_on_request():
    truth, score = [0, 0, 1, 1, 0, 1], [0.1, math.nan, 0.8, 0.7, 0.3, 0.2]
    with refused("y_score", "1 missing", "position 1"):
        bc.evaluate(truth, y_score=score)
    result = bc.evaluate(truth, y_score=score, drop_invalid=True)
    assert result["roc_auc"].value == pytest.approx(5 / 6)


def test_unequal_lengths_are_both_named():
    with refused("y_true", "y_score", re.compile(r"\b4\b"), re.compile(r"\b3\b")):
        bc.roc_auc([0, 1, 0, 1], [0.2, 0.9, 0.4])


def test_empty_input_is_refused():
    with refused("no rows"):
        bc.roc_auc([], [])


def test_probability_columns_are_matched_by_name():
    classes = ["water", "forest", "crop"]
    rows = [[7, 2, 1], [2, 6, 2], [1, 2, 7], [6, 3, 1], [1, 8, 1], [2, 2, 6]]
    assert bc.roc_auc(classes * 2, pd.DataFrame(rows, columns=classes) / 10) == 1


def test_rounded_probabilities_are_ranked_as_given():
    rows = [
        [0.33, 0.33, 0.33],
        [0.2, 0.6, 0.2],
        [0.1, 0.2, 0.7],
        [0.67, 0.17, 0.17],
        [0.1, 0.8, 0.1],
        [0.4, 0.2, 0.4],
    ]
    assert bc.roc_auc([0, 1, 2] * 2, rows) == pytest.approx(23 / 24)


def test_a_row_that_is_far_from_adding_up_is_refused():
    with refused(re.compile("(row|position) 0"), re.compile(r"0\.4"), re.compile(r"0\.015")):
        bc.roc_auc([0, 1, 2], [[0.2, 0.1, 0.1], [0.2, 0.6, 0.2], [0.1, 0.2, 0.7]])


def test_a_column_whose_class_has_no_rows_is_left_out_of_the_auc():
    rows = [[0.7, 0.2, 0.1], [0.2, 0.6, 0.2], [0.3, 0.5, 0.2], [0.4, 0.4, 0.2]]
    result = bc.evaluate([0, 1, 0, 1], y_score=rows, labels=[0, 1, 2])
    assert result["roc_auc_ovr"].value == pytest.approx(3 / 4)
    assert "left out" in result["roc_auc_ovr"].note.lower()
    assert "2" in result["roc_auc_ovr"].note
    by_class = [own["roc_auc"].value for own in result.per_class.values()]
    assert by_class == pytest.approx([3 / 4, 3 / 4, math.nan], nan_ok=True)
