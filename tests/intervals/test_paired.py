"""Paired intervals and p-values, held against the textbook formulas."""

import numpy as np
import pytest
from scipy import stats

import beyondchance as bc
from tests.samples import Sample


def test_accuracy_gets_the_exact_mcnemar_test_whatever_the_common_weight():
    sample = Sample()
    truth, a, b = sample.truth, sample.predictions(0.15), sample.predictions(0.25)
    known = stats.binomtest(np.sum((a == truth) & (a != b)), np.sum(a != b)).pvalue
    for weight in (None, np.full(len(truth), 0.3)):
        own = bc.compare(truth, {"a": a, "b": b}, sample_weight=weight)["a", "b"]["accuracy"]
        assert (own.test, own.p) == ("exact McNemar", pytest.approx(known))


def test_auc_gets_delongs_test_under_ties():
    sample = Sample()
    truth, a, b = sample.truth, sample.score(1.5).round(1), sample.score(1).round(1)
    first, second = (np.sign(s[truth == 1, None] - s[truth == 0]) / 2 for s in (a, b))
    wins = first - second
    z = wins.mean() / np.hypot(stats.sem(wins.mean(axis=0)), stats.sem(wins.mean(axis=1)))
    own = bc.compare(truth, y_score={"a": a, "b": b})["a", "b"]["roc_auc"]
    assert [own.z, own.p] == pytest.approx([z, 2 * stats.norm.sf(abs(z))])


def test_brier_gets_the_paired_t_test():
    sample = Sample()
    truth, a, b = sample.truth, sample.score(1.5), sample.score(1)
    own = bc.compare(truth, y_score={"a": a, "b": b})["a", "b"]["brier"]
    known = stats.ttest_rel((a - truth) ** 2, (b - truth) ** 2)
    assert own.z == pytest.approx(known.statistic, rel=0.005)
    assert own.p == pytest.approx(known.pvalue, rel=0.05)


@pytest.mark.parametrize("kind", ["auto", "classical", "bootstrap"])
def test_kappa_agrees_with_a_bootstrap_of_the_rows(kind):
    sample = Sample(600)
    truth, a = sample.truth, sample.predictions(0.2)
    b = np.where(sample.random.random(600) < 0.3, sample.predictions(0.3), a)

    def kappa(y, p):
        chance = y.mean(1) * p.mean(1) + (1 - y.mean(1)) * (1 - p.mean(1))
        return ((y == p).mean(1) - chance) / (1 - chance)

    rows = sample.random.integers(600, size=(2_000, 600))
    known = np.quantile(kappa(truth[rows], a[rows]) - kappa(truth[rows], b[rows]), [0.025, 0.975])
    own = bc.compare(truth, {"a": a, "b": b}, interval=kind)["a", "b"]["kappa"]
    assert [own.low, own.high] == pytest.approx(known, abs=0.015)


def test_repeated_rows_mislead_the_tests_unless_they_are_grouped():
    sample = Sample(100)
    rows = np.array([sample.truth, sample.score(1.3), sample.score(1), range(100)])

    def pair(truth, a, b, groups=None):
        return bc.compare(truth, y_score={"a": a, "b": b}, groups=groups)["a", "b"]

    repeated = rows.repeat(10, axis=1)
    once, by_row, by_group = pair(*rows[:3]), pair(*repeated[:3]), pair(*repeated)
    for name in ("accuracy", "kappa", "roc_auc", "brier"):
        width, narrow, right = (own[name].high - own[name].low for own in (once, by_row, by_group))
        assert narrow < 0.4 * width, name
        assert right == pytest.approx(width, rel=0.2), name
        assert by_group[name].z == pytest.approx(once[name].z, rel=0.03), name
    assert by_group["accuracy"].test != "exact McNemar"
