"""Labels that invite a wrong answer: each gives the right one, or an error that explains."""

import re

import numpy as np
import pandas as pd
import pytest

import beyondchance as bc
from tests.checks import refused

GRADES = ["low", "mid", "high"]
GRADED = (
    ["low", "low", "low", "mid", "mid", "high", "high", "high"],
    ["low", "low", "mid", "mid", "high", "high", "high", "mid"],
)
TRUTH, PREDICTED = [0, 1, 1, 0, 1, 0], [0, 1, 0, 0, 1, 0]


def test_weighted_kappa_of_words_needs_their_order():
    with refused("order", "'low'", "'mid'", "'high'", "labels"):
        bc.kappa(*GRADED, weights="quadratic")
    assert bc.kappa(*GRADED, weights="quadratic", labels=GRADES) == pytest.approx(8 / 11)


def test_an_ordered_categorical_brings_its_order():
    sides = (pd.Series(pd.Categorical(side, GRADES, ordered=True)) for side in GRADED)
    assert bc.kappa(*sides, weights="quadratic") == pytest.approx(8 / 11)


@pytest.mark.parametrize("labels", [None, [1, 2, 3, 4, 5]])
def test_unused_grades_keep_their_room_on_the_scale(labels):
    sides = [1, 1, 2, 2, 5, 5, 1, 5], [1, 2, 2, 5, 5, 2, 1, 5]
    assert bc.kappa(*sides, weights="quadratic", labels=labels) == pytest.approx(59 / 97)


def test_declared_grades_may_be_fractions():
    sides = [0.5, 1.0, 1.5, 0.5, 1.0, 1.5], [0.5, 1.0, 1.0, 0.5, 1.5, 1.5]
    assert bc.kappa(*sides, weights="quadratic", labels=[0.5, 1.0, 1.5]) == pytest.approx(3 / 4)


@pytest.mark.parametrize("kind", [float, bool])
def test_one_is_the_same_label_in_any_numeric_type(kind):
    assert bc.kappa(TRUTH, [kind(label) for label in PREDICTED]) == pytest.approx(2 / 3)


def test_integers_may_come_as_objects():
    sides = (pd.Series(side, dtype=object) for side in (TRUTH, PREDICTED))
    assert bc.kappa(*sides) == pytest.approx(2 / 3)


def test_integers_too_large_for_a_float_stay_apart():
    a, b = 2**53, 2**53 + 1
    assert bc.kappa([7, a, b, 7, a, b], [7, b, a, 7, a, b]) == pytest.approx(1 / 2)


def test_numbers_are_not_matched_with_their_spelling():
    with refused(
        "y_true", "y_pred", "number", "text", re.compile(r"[ (][01]\b"), re.compile(r"'[01]\.0'")
    ):
        bc.kappa(TRUTH, [str(float(label)) for label in PREDICTED])


def test_sides_with_no_common_label_are_shown_their_near_matches():
    with refused("no label", "'cat'", "'Cat'", "'dog'", "'dog '"):
        bc.kappa(["cat", "dog", "cat", "dog"], ["Cat", "dog ", "Cat", "dog "])


def test_probabilities_are_not_taken_for_classes():
    with refused("y_pred", "scores", "threshold"):
        bc.evaluate([0, 1, 1, 0], [0.2, 0.9, 0.7, 0.4])


def test_rows_of_an_undeclared_class_are_not_dropped():
    sides = list("aabbcc"), list("acbbab")
    with refused("'c'", "3 rows"):
        bc.kappa(*sides, labels=["a", "b"])
    assert bc.kappa(*sides) == pytest.approx(1 / 4)


def test_missing_predictions_are_dropped_only_on_request():
    sides = list("ababab"), ["a", "b", None, "b", "b", None]
    with refused("y_pred", "2 missing", "position 2", "drop_invalid"):
        bc.evaluate(*sides)
    result = bc.evaluate(*sides, drop_invalid=True)
    assert (result.n, result.dropped) == (4, 2)
    assert result["kappa"].value == pytest.approx(1 / 2)


def test_recall_of_ones_and_twos_needs_a_positive_class():
    sides = [1, 1, 1, 2, 2, 2], [1, 1, 1, 1, 1, 2]
    with refused(re.compile(r"\b1\b"), re.compile(r"\b2\b"), "positive"):
        bc.recall(*sides)
    assert bc.recall(*sides, positive=2) == pytest.approx(1 / 3)


@pytest.mark.parametrize(("no", "yes"), [(0, 1), (-1, 1), (False, True)])
def test_one_is_positive_though_it_comes_second(no, yes):
    assert bc.recall([no] * 3 + [yes] * 3, [no] * 5 + [yes]) == pytest.approx(1 / 3)


def test_series_in_different_orders_are_not_paired_by_guess():
    truth = pd.Series([0, 0, 0, 1, 1, 1])
    predicted = pd.Series([1, 1, 0, 1, 0, 0], index=[3, 4, 0, 5, 1, 2])
    with refused("index", "differ", "position"):
        bc.kappa(truth, predicted)
    assert bc.kappa(truth, predicted.reindex(truth.index)) == 1
    assert bc.kappa(truth.to_numpy(), predicted.to_numpy()) == pytest.approx(-1 / 3)


def test_kappa_of_a_single_class_is_undefined():
    result = bc.evaluate([1] * 4, [1] * 4)
    assert np.isnan(result["kappa"].value)
    assert "chance agreement is 1" in result["kappa"].note
    assert result["accuracy"].value == 1


def test_constant_predictions_have_zero_kappa_and_no_mcc():
    result = bc.evaluate([0, 0, 1, 1, 0], [0] * 5)
    assert result["kappa"].value == 0
    assert np.isnan(result["mcc"].value)
    assert "constant" in result["mcc"].note


def test_a_declared_class_with_no_rows_does_not_lower_the_macro_average():
    estimate = bc.evaluate([0, 1, 0, 1], [0, 1, 0, 1], labels=[0, 1, 2])["f1_macro"]
    assert estimate.value == 1
    assert "left out" in estimate.note.lower()
    assert "2" in estimate.note


def test_macro_f1_is_the_mean_of_each_classs_f1():
    # The harmonic mean of macro precision and macro recall would be 3/4.
    assert bc.f1([0, 0, 0, 0, 1, 1], [0, 0, 1, 1, 1, 1], average="macro") == pytest.approx(2 / 3)
