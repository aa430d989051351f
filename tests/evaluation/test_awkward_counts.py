"""Tables and weights that are very small, very large or easy to misread."""

import re

import numpy as np
import pytest

import beyondchance as bc
from tests.checks import refused

GRADED = [[5, 2, 1], [1, 6, 2], [0, 3, 4]]
SIDES = [0, 0, 1, 1, 0, 1], [0, 1, 1, 0, 0, 1]


def exactly(number):
    return pytest.approx(number, rel=1e-12, abs=1e-14)


@pytest.mark.parametrize(
    ("counts", "name", "value", "variance"),
    [
        ([[6, 1], [0, 5]], "kappa", 5 / 6, 385 / 15552),
        ([[4, 0], [0, 4]], "kappa", 1, 0),
        ([[80, 15], [1, 4]], "kappa", 61 / 221, 2611008 / 183495637),
        (GRADED, "kappa_linear", 119 / 239, 67465128 / 3262808641),
    ],
)
def test_kappa_and_its_variance_match_exact_fractions(counts, name, value, variance):
    estimate = bc.evaluate(bc.ConfusionMatrix(counts), ordinal=True)[name]
    assert estimate.value == exactly(value)
    assert estimate.se**2 == exactly(variance)


@pytest.mark.parametrize("interval", ["auto", "classical", "bootstrap"])
def test_an_interval_does_not_pass_the_largest_kappa(interval):
    estimate = bc.evaluate(bc.ConfusionMatrix([[6, 1], [0, 5]]), interval=interval)["kappa"]
    assert estimate.low < estimate.value < estimate.high <= 1


@pytest.mark.parametrize("name", ["kappa", "accuracy", "balanced_accuracy", "mcc", "f1", "roc_auc"])
def test_eight_right_out_of_eight_is_not_certainty(name):
    estimate = bc.evaluate([0] * 4 + [1] * 4, y_score=np.linspace(0.1, 0.9, 8))[name]
    assert estimate.value == estimate.high == 1
    assert estimate.low < 0.9


@pytest.mark.parametrize(
    "weights",
    [
        pytest.param([[1, 0.5, 0], [0.5, 1, 0.5], [0, 0.5, 1]], id="credit"),
        pytest.param([[0, 0.5, 1], [0.5, 0, 0.5], [1, 0.5, 0]], id="penalties"),
    ],
)
def test_the_diagonal_tells_credit_from_penalties(weights):
    matrix = bc.ConfusionMatrix(GRADED)
    result = bc.evaluate(matrix, kappa_weights=weights)
    assert bc.kappa(matrix, weights=weights) == exactly(119 / 239)
    assert result["kappa_weighted"].value == exactly(119 / 239)
    assert result["kappa"].value == exactly(41 / 95)


def test_kappa_weights_of_the_wrong_size_are_refused():
    with refused(re.compile(r"3 ?(x|by) ?3"), re.compile(r"2 ?(x|by) ?2")):
        bc.kappa(bc.ConfusionMatrix(GRADED), weights=[[0, 1], [1, 0]])


def test_billions_of_counts_do_not_overflow():
    result = bc.evaluate(bc.ConfusionMatrix(np.array([[4, 1], [1, 4]], dtype=np.int64) * 10**9))
    assert result.n == 10**10
    assert result["mcc"].value == exactly(3 / 5)
    assert result["mcc"].low < 3 / 5 < result["mcc"].high


def test_the_product_of_four_large_margins_does_not_overflow():
    counts = [80_000, 20_000, 20_000, 80_000]
    assert bc.mcc(np.repeat([0, 0, 1, 1], counts), np.repeat([0, 1, 0, 1], counts)) == exactly(0.6)


def test_small_float32_weights_survive_beside_a_huge_one():
    weight = np.array([1e8, 3, 2, 5], dtype=np.float32)
    value = bc.kappa([0, 0, 1, 1], [0, 1, 0, 1], sample_weight=weight)
    assert value == pytest.approx(499999994 / 750000019, abs=1e-9)


def test_fractional_weights_are_not_rounded():
    assert bc.kappa(*SIDES, sample_weight=[0.5, 1.5, 0.25, 0.75, 2, 1]) == exactly(8 / 35)


@pytest.mark.parametrize("function", [bc.kappa, bc.roc_auc, bc.evaluate])
def test_a_negative_weight_is_refused(function):
    with refused("sample_weight", "position 1", re.compile(r"-1\.5")):
        function(*SIDES, sample_weight=[1, -1.5, 1, 1, 1, 1])


@pytest.mark.parametrize("function", [bc.kappa, bc.roc_auc, bc.evaluate])
def test_too_few_weights_are_refused(function):
    with refused("sample_weight", re.compile(r"\b3\b"), re.compile(r"\b6\b")):
        function(*SIDES, sample_weight=[1.0, 2.0, 3.0])
