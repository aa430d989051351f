"""The tests of a difference."""

import math

import numpy as np
import pytest
from scipy import stats

from beyondchance.intervals.significance import by_draws, by_error, holm, mcnemar


@pytest.mark.parametrize("counts", [(0, 1), (3, 3), (0, 12), (9, 2), (119, 95), (4_000, 4_300)])
def test_mcnemar_is_the_exact_binomial_test(counts):
    assert mcnemar(*counts).p == pytest.approx(stats.binomtest(counts[0], sum(counts)).pvalue)


def test_mcnemar_with_no_disagreement():
    assert mcnemar(0, 0).p == 1


@pytest.mark.parametrize(
    ("raw", "adjusted"),
    [
        ([0.01, 0.04, 0.03, 0.005], [0.03, 0.06, 0.06, 0.02]),
        ([0.6, 0.7], [1, 1]),
        ([0.02, 0.02], [0.04, 0.04]),
        ([0.04, math.nan, 0.01], [0.04, math.nan, 0.02]),
        ([math.nan], [math.nan]),
    ],
)
def test_holm(raw, adjusted):
    np.testing.assert_allclose(holm(np.array(raw)), adjusted)


def test_few_units_take_students_distribution():
    assert by_error(-0.2, 0.1, 6, "t").p == pytest.approx(2 * stats.t.sf(2, 5))
    assert by_error(-0.2, 0.1, math.inf, "z").p == pytest.approx(2 * stats.norm.sf(2))


@pytest.mark.parametrize("z", [-2, 0.5, 2, 4.5])
def test_normal_draws_give_the_normal_p_value(z):
    draws = stats.norm.ppf((np.arange(4_000) + 0.5) / 4_000, z)
    p = by_draws(draws[None], math.inf, "draws").p
    assert p == pytest.approx(2 * stats.norm.sf(abs(z)), rel=0.02)
