"""Tallies of bounded size."""

import numpy as np
import pytest

import beyondchance as bc
from beyondchance.data.classes import Classes
from beyondchance.data.problem import Problem
from beyondchance.data.rows import Rows
from beyondchance.evaluation.findings.rounding import with_rounding_notes
from beyondchance.metrics.declaration import declared
from beyondchance.metrics.scores.ranking import ks, roc_auc
from beyondchance.tally.probabilities import ProbabilityTally
from beyondchance.tally.rounding import rounded_down
from beyondchance.tally.scores import ScoreTally
from beyondchance.tally.shares import ShareTally
from beyondchance.tally.tallies import Tallies
from tests.checks import codes
from tests.oracles import made_up_shares, multinomial


def stated_bound(estimate):
    return float(estimate.note.split("at most ")[1].split(",")[0])


def in_batches(count, rows, parts):
    first, *rest = (count(rows.take(x)) for x in np.array_split(np.arange(len(rows)), parts))
    return sum(rest, first)


def scored(seed):
    random = np.random.default_rng(seed)
    truth = random.integers(0, 2, 600)
    score = random.normal(truth * (seed % 3 - 1), 1) + 5 * (seed % 2)
    return Rows(truth, score=score, weight=random.random(600) if seed > 3 else None)


def score_tally(rows, limit=40):
    return ScoreTally.count(rows.truth == 1, rows.score, rows.weight, limit=limit)


@pytest.mark.parametrize("bits", [1, 30, 52])
def test_rounding_goes_down_by_a_bounded_share_and_keeps_the_order(bits):
    values = np.sort(np.append(np.random.default_rng(0).standard_cauchy(200), [0.0, -0.0, 1, -1]))
    rounded = rounded_down(values, bits)
    assert (np.diff(rounded) >= 0).all()
    assert (rounded <= values).all()
    assert (values - rounded <= np.abs(values) * 2.0 ** (bits - 52)).all()


@pytest.mark.parametrize("seed", range(6))
def test_a_bounded_score_tally_is_the_same_for_any_batching(seed):
    whole, *others = (in_batches(score_tally, scored(seed), parts) for parts in (1, 2, 7, 60))
    assert 10 < len(whole.negatives) + len(whole.positives) <= 40
    for other in others:
        assert other.curve.scores.tolist() == whole.curve.scores.tolist()
        assert other.curve.positives == pytest.approx(whole.curve.positives)


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("limit", [6, 40, 500])
def test_the_stated_bounds_on_auc_and_ks_hold(seed, limit):
    rows = scored(seed)
    exact, bounded = score_tally(rows, None), score_tally(rows, limit)
    metrics = {x.name: x for x in (roc_auc, ks, declared("recall_at_fpr@0.1", ScoreTally))}
    estimates = dict.fromkeys(metrics, bc.Estimate(0.5))
    noted, _ = with_rounding_notes(estimates, metrics, Tallies({ScoreTally: bounded}))
    for metric in metrics.values():
        assert (
            abs(metric(bounded.curve) - metric(exact.curve))
            <= stated_bound(noted[metric.name]) + 1e-12
        )


def test_bounded_shares_give_one_pe_for_any_batching_within_the_stated_bound():
    observed, predicted = made_up_shares(0, 1500, 2)
    weight = np.random.default_rng(0).random(1500)
    rows = Rows(observed.argmax(axis=1), None, None, predicted, weight, shares=observed)
    whole, *others = (in_batches(lambda x: ShareTally.count(x, 2, 1), rows, n) for n in (1, 2, 9))
    assert all(len(cells) <= 1000 for cells in whole.distinct_shares)
    assert [own.means.pe for own in others] == pytest.approx([whole.means.pe] * 2, abs=1e-13)
    error = abs(whole.means.pe - multinomial(observed, predicted, weight)["multinomial_pe"])
    assert 1e-9 < error <= whole.pe_error < 0.01


def test_bounded_probabilities_are_the_same_for_any_batching():
    observed, predicted = made_up_shares(0, 12_000, 2)
    rows, classes = Rows(observed.argmax(axis=1), probabilities=predicted), Classes((0, 1), True)
    whole, parts = (
        in_batches(
            lambda x: ProbabilityTally.of(x, Problem(classes, most_distinct=1)), rows, n
        ).curve(1)
        for n in (1, 5)
    )
    assert len(whole.scores) <= 10_000
    assert parts.scores.tolist() == whole.scores.tolist()
    assert parts.positives.tolist() == whole.positives.tolist()


@pytest.mark.parametrize(
    ("hard", "n", "name"), [(0, 1500, "multinomial_pe"), (1, 12_000, "roc_auc_ovr")]
)
def test_a_large_map_states_how_far_rounding_may_have_moved_it(
    hard, n, name, tmp_path, monkeypatch
):
    from tests.maps.rasters import write

    monkeypatch.setattr("beyondchance.evaluation.accumulation.running_tally.MOST_DISTINCT", 1)
    observed, predicted = made_up_shares(0, n)
    observed = np.eye(3)[observed.argmax(axis=1)] if hard else observed
    exact = bc.evaluate(observed, y_score=predicted, interval="none")[name]
    sides = {"a.tif": observed, "b.tif": predicted}
    paths = [write(tmp_path / x, own.T.reshape(3, 50, -1)) for x, own in sides.items()]
    result = bc.evaluate_maps(*paths, interval="none")
    assert "numbers_rounded" in codes(result)
    assert 0 < abs(result[name].value - exact.value) <= stated_bound(result[name]) < 0.01
    assert result[name].se == pytest.approx(exact.se, rel=0.25)


def test_an_interval_allows_for_saturated_scores_that_rounding_ties(monkeypatch):
    monkeypatch.setattr("beyondchance.evaluation.accumulation.running_tally.MOST_DISTINCT", 3000)
    random, name = np.random.default_rng(0), "recall_at_fpr@0.001"
    truth = random.random(20_000) < 0.1
    score = 1 / (1 + np.exp(-random.normal(33 * truth, 8 - 7 * truth)))
    total = bc.Accumulator(metrics=name)
    total.update(truth, y_score=score)
    exact = bc.evaluate(truth, y_score=score, metrics=name)
    for key in (name, "roc_auc", "ks"):
        assert total.result()[key].low <= exact[key].value <= total.result()[key].high
    assert total.result()[name].value < 0.5 < exact[name].value
