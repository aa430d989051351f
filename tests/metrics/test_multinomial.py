"""Multinomial kappa, its factors and its baselines."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import beyondchance as bc
from tests.checks import assert_values, codes
from tests.oracles import jackknife, made_up_shares, multinomial

OBSERVED, PREDICTED = made_up_shares(0, 120)
HARD = np.eye(3)[OBSERVED.argmax(axis=1)]
ROWS = np.arange(120)


def unreadable(result):
    return next(x.message for x in result.findings if x.code == "kappa_prob_unreadable")


@given(
    seed=st.integers(0, 999),
    n=st.integers(8, 40),
    size=st.sampled_from([2, 3, 5, 14]),
    grain=st.sampled_from([None, 1, 4]),
    weighted=st.booleans(),
)
def test_every_quantity_equals_a_loop_over_all_pairs(seed, n, size, grain, weighted):
    (observed, predicted), random = made_up_shares(seed, n, size), np.random.default_rng(seed)
    if grain:
        observed = random.multinomial(grain, observed) / grain
    observed[:2] = np.eye(size)[:2]
    weight = random.uniform(0.1, 5, n) * (np.arange(n) != 3) if weighted else None
    expected = multinomial(observed, predicted, weight)
    result = bc.evaluate(observed, y_score=predicted, sample_weight=weight, interval="none")
    assert_values(result, expected)
    plain = bc.multinomial_kappa(observed, predicted, sample_weight=weight)
    assert plain == pytest.approx(expected["multinomial_kappa"])


@pytest.mark.parametrize("observed", [HARD, OBSERVED], ids=["hard", "mixed"])
@pytest.mark.parametrize("design", ["plain", "weights", "groups"])
def test_standard_errors_match_a_jackknife(observed, design):
    weight = 1 + ROWS % 3 * (design == "weights")
    units = ROWS // 3 if design == "groups" else ROWS
    groups = units if design == "groups" else None
    result = bc.evaluate(
        observed, y_score=PREDICTED, sample_weight=weight, groups=groups, interval="none"
    )
    expected = jackknife(
        lambda kept: list(multinomial(observed, PREDICTED, kept * weight).values()), units
    )
    errors = [result[name].se for name in multinomial(observed, PREDICTED)]
    assert errors == pytest.approx(expected, rel=0.07)


def test_the_standard_error_holds_where_chance_agreement_is_nearly_one():
    # Bringing all shares nearer to one class shrinks 1 - po and 1 - pe alike.
    faint = [x * 1e-7 + [1 - 1e-7, 0, 0] for x in (OBSERVED, PREDICTED)]
    before, after = (
        bc.evaluate(y, y_score=p, interval="none")["multinomial_kappa"]
        for y, p in ((OBSERVED, PREDICTED), faint)
    )
    assert (after.value, after.se) == pytest.approx((before.value, before.se), rel=1e-4)


def test_always_guessing_the_majority_of_90_to_10_scores_044_where_cohen_gives_0():
    truth = [0] * 90 + [1] * 10
    assert bc.multinomial_kappa(truth, [0] * 100) == pytest.approx(4 / 9)
    result = bc.evaluate(truth, y_score=[[0.9, 0.1]] * 100)
    expected = {"kappa": 0, "multinomial_kappa": 0, "brier_skill": 0}
    assert_values(result, expected | {"multinomial_kappa_majority": 4 / 9})


def test_where_pmax_equals_pe_only_kappa_prob_is_undefined():
    result = bc.evaluate([0, 1, 2] * 10, y_score=np.full((30, 3), 1 / 3))
    assert math.isnan(result["kappa_prob"].value)
    assert "pmax equals pe" in result["kappa_prob"].note
    assert_values(result, {"multinomial_kappa": 0, "kappa_loc": 0})
    assert "kappa_prob (undefined)" in unreadable(result)


def test_where_pmax_is_below_pe_kappa_prob_is_reported_as_defined_with_a_finding():
    result = bc.evaluate([0] * 900 + [1] * 100, y_score=[[0.6, 0.4]] * 1000)
    assert_values(result, {"kappa_prob": 0.24 / 0.22, "multinomial_kappa": -0.24 / 0.18})
    assert "negative" in unreadable(result)
    assert 1 <= result["kappa_prob"].low < 0.24 / 0.22 < result["kappa_prob"].high


def test_a_flawless_ranking_of_few_rows_is_not_certain_and_cannot_be_beaten():
    result = bc.evaluate(HARD[:30], y_score=HARD[:30] * 0.85 + 0.05)
    ranking = result["kappa_prob"]
    assert (ranking.value, ranking.high) == pytest.approx((1, 1))
    assert 0.6 < ranking.low < 0.95
    assert "kappa_prob_unreadable" not in codes(result)


@pytest.mark.parametrize(("labels", "accuracy"), [(["a", "b"], 0.75), (["b", "a"], 0.25)])
def test_a_tie_goes_to_the_first_label(labels, accuracy):
    result = bc.evaluate(list("aaab"), y_score=np.full((4, 2), 0.5), labels=labels)
    assert_values(
        result, {"accuracy": accuracy, "multinomial_kappa_most_likely": (accuracy - 0.625) / 0.375}
    )


@pytest.mark.parametrize("interval", ["auto", "classical", "bootstrap"])
def test_intervals_and_paired_differences_span_about_four_standard_errors(interval):
    other = 0.5 * PREDICTED + 0.5 * PREDICTED[::-1]
    result = bc.compare(OBSERVED, y_score={"a": PREDICTED, "b": other}, interval=interval)

    def kappas(weight):
        a, b = (multinomial(OBSERVED, x, weight)["multinomial_kappa"] for x in (PREDICTED, other))
        return a, a - b

    estimates = result.models["a"]["multinomial_kappa"], result["a", "b"]["multinomial_kappa"]
    assert [x.value for x in estimates] == pytest.approx(kappas(None))
    widths = [x.high - x.low for x in estimates]
    assert widths == pytest.approx([3.92 * x.se for x in estimates], rel=0.25)
    assert estimates[1].p < 0.01
    if interval == "classical":
        assert [x.se for x in estimates] == pytest.approx(jackknife(kappas, ROWS), rel=0.05)


def test_each_segment_has_its_own_chance_agreement_even_if_its_rows_are_all_hard():
    observed, site = np.where(ROWS[:, None] < 50, HARD, OBSERVED), np.where(ROWS < 50, "a", "b")
    result = bc.evaluate(observed, y_score=PREDICTED, by=site, groups=ROWS // 2, interval="none")
    for name, segment in result.segments.items():
        assert_values(segment, multinomial(observed[site == name], PREDICTED[site == name]))
    assert list(result.segments) == ["a", "b"]
