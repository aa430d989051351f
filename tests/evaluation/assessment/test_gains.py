"""The gains table."""

import numpy as np
import pytest
from scipy import stats

import beyondchance as bc
from tests.samples import Sample


def gains(truth, score, **options):
    return bc.evaluate(truth, y_score=score, interval="none", **options).gains


def column(table, name):
    return [band[name] for band in table]


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("steps", [1, 5, 25, 10**9])
def test_each_band_describes_the_rows_in_its_range(steps, weighted, sign):
    sample = Sample()
    truth, score = sample.truth, (sample.score(1) * steps).round()
    weight = sample.weights() if weighted else np.ones(len(truth))
    options = {"sample_weight": weight if weighted else None, "lower_is_positive": sign < 0}
    table = gains(truth, sign * score, **options)
    assert sum(column(table, "count")) == pytest.approx(weight.sum())
    overall = np.average(truth, weights=weight)
    for number, band in enumerate(table, 1):
        reached = score >= sign * band["score_to"]
        inside = reached & (score <= sign * band["score_from"])
        rate = np.average(truth[inside], weights=weight[inside])
        capture, alarms = (np.average(reached, weights=weight * (truth == y)) for y in (1, 0))
        assert band == pytest.approx(
            {
                "band": number,
                "score_from": sign * score[inside].max(),
                "score_to": sign * score[inside].min(),
                "count": weight[inside].sum(),
                "events": weight[inside] @ truth[inside],
                "event_rate": rate,
                "lift": rate / overall,
                "cumulative_share": np.average(reached, weights=weight),
                "capture": capture,
                "cumulative_lift": np.average(truth[reached], weights=weight[reached]) / overall,
                "ks": abs(capture - alarms),
            }
        )


def test_distinct_scores_give_deciles():
    sample = Sample(200)
    assert column(gains(sample.truth, sample.score(1)), "count") == [20] * 10


def test_six_grades_get_a_band_each_and_reach_the_ks_statistic():
    sample = Sample()
    truth, grade = sample.truth, np.ceil(sample.score(2) * 6)
    table = gains(truth, grade)
    assert column(table, "score_from") == column(table, "score_to") == [6, 5, 4, 3, 2, 1]
    known = stats.ks_2samp(grade[truth == 0], grade[truth == 1], method="asymp").statistic
    assert max(column(table, "ks")) == pytest.approx(known)


def test_row_order_does_not_matter_under_ties():
    sample = Sample()
    truth, score = sample.truth, (sample.score(1) * 25).round()
    order = np.argsort(truth)
    assert gains(truth[order], score[order]) == gains(truth[order[::-1]], score[order[::-1]])


@pytest.mark.parametrize("scale", [1, 0.1, 1e-7])
def test_weights_make_the_bands_that_repeated_rows_would(scale):
    sample = Sample(45)
    truth, score, times = sample.truth, sample.score(1), sample.random.integers(0, 4, 45)
    weighted = gains(truth, score, sample_weight=times * scale)
    repeated = gains(truth.repeat(times), score.repeat(times))
    for name in ("score_to", "lift", "capture"):
        assert column(weighted, name) == pytest.approx(column(repeated, name))


def test_one_class_has_no_table():
    assert gains([1, 1, 1], [0.2, 0.5, 0.9]) == []
