"""Estimates from a stratified sample, against a stratified jackknife."""

import numpy as np
import pytest

import beyondchance as bc
from tests.checks import codes
from tests.oracles import cohen, jackknife, multinomial

RANDOM, ROWS = np.random.default_rng(0), np.arange(150)
STRATA, SIZES = ROWS // 50, np.array([60, 150, 400])
WEIGHT = SIZES[STRATA] / 50
TRUTH, MAPPED, OTHER = (
    np.where(RANDOM.random(150) < x, STRATA, RANDOM.integers(0, 3, 150)) for x in (0.7, 0.8, 0.4)
)
PROBABILITIES = np.eye(3)[MAPPED] * 0.7 + RANDOM.dirichlet([1, 1, 1], 150) * 0.3
DESIGN = {"strata": STRATA, "strata_sizes": dict(enumerate(SIZES.tolist()))}


def assert_matches(estimate, statistic, finite=False, tolerance=0.03):
    unsampled = 1 - 50 / SIZES if finite else None
    error = jackknife(lambda kept: statistic(kept * WEIGHT), ROWS, STRATA, unsampled)
    assert estimate.value == pytest.approx(statistic(WEIGHT))
    assert estimate.se == pytest.approx(error, rel=tolerance)


@pytest.mark.parametrize("finite", [False, True])
@pytest.mark.parametrize("interval", ["auto", "classical", "bootstrap"])
def test_kappa_accuracy_and_area(finite, interval):
    result = bc.evaluate(TRUTH, MAPPED, **DESIGN, finite_population=finite, interval=interval)
    assert_matches(result["kappa"], lambda w: cohen(TRUTH, MAPPED, w), finite)
    assert_matches(result["accuracy"], lambda w: w @ (TRUTH == MAPPED) / w.sum(), finite, 1e-9)
    assert_matches(result.areas[0], lambda w: w @ (TRUTH == 0), finite, 1e-9)
    for estimate in (result["kappa"], result["accuracy"], result.areas[0]):
        assert estimate.high - estimate.low == pytest.approx(3.92 * estimate.se, rel=0.25)


@pytest.mark.parametrize("finite", [False, True])
def test_metrics_of_probabilities_heed_the_strata(finite):
    options = DESIGN | {"finite_population": finite, "interval": "none"}
    result, observed = bc.evaluate(TRUTH, y_score=PROBABILITIES, **options), np.eye(3)[TRUTH]
    errors = ((observed - PROBABILITIES) ** 2).sum(axis=1)
    assert_matches(result["brier"], lambda w: w @ errors / w.sum(), finite, 1e-6)
    assert_matches(
        result["multinomial_pe"],
        lambda w: multinomial(observed, PROBABILITIES, w)["multinomial_pe"],
        finite,
    )


@pytest.mark.parametrize("finite", [False, True])
def test_the_auc_of_one_score_heeds_the_strata(finite):
    score, is_one = PROBABILITIES[:, 1], TRUTH == 1
    wins = np.greater.outer(score[is_one], score[~is_one])
    result = bc.evaluate(is_one, y_score=score, **DESIGN, finite_population=finite)

    def area(w):
        return w[is_one] @ wins @ w[~is_one] / w[is_one].sum() / w[~is_one].sum()

    assert_matches(result["roc_auc"], area, finite, 0.05)
    assert result["roc_auc"].low < area(WEIGHT) < result["roc_auc"].high


@pytest.mark.parametrize("interval", ["auto", "bootstrap"])
def test_a_segment_that_cuts_across_strata_is_a_domain_with_no_areas(interval):
    is_east = ROWS % 3 > 0
    east = bc.evaluate(TRUTH, MAPPED, by=is_east, **DESIGN, interval=interval).segments[True]
    assert_matches(east["kappa"], lambda w: cohen(TRUTH, MAPPED, w * is_east))
    assert east["kappa"].high - east["kappa"].low == pytest.approx(3.92 * east["kappa"].se, rel=0.2)
    assert not east.areas


@pytest.mark.parametrize("interval", ["auto", "classical", "bootstrap"])
def test_two_maps_are_compared_on_one_sample(interval):
    result = bc.compare(TRUTH, {"a": MAPPED, "b": OTHER}, **DESIGN, interval=interval)
    gap = result["a", "b"]["kappa"]
    assert_matches(gap, lambda w: cohen(TRUTH, MAPPED, w) - cohen(TRUTH, OTHER, w))
    assert gap.high - gap.low == pytest.approx(3.92 * gap.se, rel=0.2)


@pytest.mark.parametrize("interval", ["auto", "classical", "bootstrap"])
def test_a_census_leaves_no_doubt(interval):
    census = {"strata_sizes": dict.fromkeys(range(3), 50), "finite_population": True}
    result = bc.evaluate(TRUTH, MAPPED, strata=STRATA, **census, interval=interval)
    assert (result["kappa"].low, result["kappa"].high) == pytest.approx(
        (cohen(TRUTH, MAPPED),) * 2, abs=1e-4
    )
    area = result.areas[0]
    assert (area.low, area.high) == pytest.approx(((TRUTH == 0).sum(),) * 2, abs=1e-3)


def test_a_stratum_of_one_row_is_not_taken_as_known():
    design = {"strata": ROWS == 0, "strata_sizes": {True: 500, False: 500}}
    result = bc.evaluate(TRUTH, MAPPED, **design)
    assert "stratum_has_one_row" in codes(result)
    area = result.areas[TRUTH[0]]
    assert area.high - area.low > 400


def test_a_class_that_a_large_stratum_may_hide_has_room_in_its_interval():
    # 0 of 50 leaves room for some 5% of the large stratum, while the classical interval has none.
    sample = bc.ConfusionMatrix([[45, 0], [5, 50]], labels=["change", "stable"])
    area = bc.evaluate(sample, strata_sizes={"change": 100, "stable": 9900}).areas["change"]
    assert area.value == pytest.approx(90)
    assert area.high > 400
