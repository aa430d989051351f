"""What scikit-learn lacks, checked against each paper's definition written as plain loops."""

from itertools import permutations, product
from math import sqrt
from statistics import fmean, variance

import numpy as np
import pytest
from hypothesis import assume, given

import beyondchance as bc
from tests.strategies import samples


def close(expected):
    return pytest.approx(expected, rel=1e-9, abs=1e-12)


def evaluate(sample, **options):
    return bc.evaluate(sample.truth, labels=sample.labels, sample_weight=sample.weight, **options)


def shares(sample):
    """Each cell's share of the weight, with the row and the column totals."""
    cells = np.zeros((sample.size, sample.size))
    for i, j, weight in zip(sample.truth, sample.predicted, sample.weight_or_ones, strict=True):
        cells[i, j] += weight / sample.weight_or_ones.sum()
    return cells, cells.sum(axis=1), cells.sum(axis=0)


def corrected(observed, by_chance):
    return (observed - by_chance) / (1 - by_chance)


@given(sample=samples())
def test_chance_corrected_agreement(sample):
    cells, rows, columns = shares(sample)
    classes, observed = sample.labels, cells.trace()
    by_chance = sum(rows[i] * columns[i] for i in classes)
    pooled = [(rows[i] + columns[i]) / 2 for i in classes]
    expected = {
        "chance_agreement": by_chance,
        "kappa_max": corrected(sum(min(rows[i], columns[i]) for i in classes), by_chance),
        "scott_pi": corrected(observed, sum(m * m for m in pooled)),
        "gwet_ac1": corrected(observed, sum(m * (1 - m) for m in pooled) / (sample.size - 1)),
        "pabak": corrected(observed, 1 / sample.size),
    }
    result = evaluate(sample, y_pred=sample.predicted, interval="none")
    assert {name: result[name].value for name in expected} == close(expected)


@given(sample=samples())
def test_quantity_and_allocation_disagreement(sample):
    cells, rows, columns = shares(sample)
    quantity = sum(abs(rows[i] - columns[i]) for i in sample.labels) / 2
    allocation = sum(min(rows[i] - cells[i, i], columns[i] - cells[i, i]) for i in sample.labels)
    result = evaluate(sample, y_pred=sample.predicted, interval="none")
    assert result["quantity_disagreement"].value == close(quantity)
    assert result["allocation_disagreement"].value == close(allocation)


def fleiss_cohen_everitt(sample, credit):
    """Weighted kappa and its large-sample variance, from agreement weights (1969)."""
    cells, rows, columns = shares(sample)
    pairs = list(product(sample.labels, repeat=2))
    po = sum(credit[i, j] * cells[i, j] for i, j in pairs)
    pe = sum(credit[i, j] * rows[i] * columns[j] for i, j in pairs)
    by_row, by_column = credit @ columns, rows @ credit
    spread = sum(
        cells[i, j] * (credit[i, j] * (1 - pe) - (by_row[i] + by_column[j]) * (1 - po)) ** 2
        for i, j in pairs
    )
    return corrected(po, pe), (spread - (po * pe - 2 * pe + po) ** 2) / len(sample) / (1 - pe) ** 4


@given(sample=samples())
def test_asymmetric_weights_as_penalties_or_as_credit(sample):
    credit = 1 - sample.penalties / sample.penalties.max()
    expected, _ = fleiss_cohen_everitt(sample, credit)
    options = {"labels": sample.labels, "sample_weight": sample.weight}
    for weights in (sample.penalties, credit):
        value = bc.kappa(sample.truth, sample.predicted, weights=weights, **options)
        assert value == close(expected)


@given(sample=samples(weighted=False))
def test_kappa_standard_errors_are_fleiss_cohen_and_everitts(sample):
    distance = np.abs(np.subtract.outer(sample.labels, sample.labels))
    penalties = {
        "kappa": np.sign(distance),
        "kappa_linear": distance,
        "kappa_quadratic": distance**2,
        "kappa_weighted": sample.penalties,
    }
    result = evaluate(sample, y_pred=sample.predicted, ordinal=True, kappa_weights=sample.penalties)
    for name, own in penalties.items():
        expected = fleiss_cohen_everitt(sample, 1 - own / own.max())
        assert (result[name].value, result[name].se ** 2) == close(expected), name


def win(high, low):
    return 1.0 if high > low else 0.5 if high == low else 0.0


@given(sample=samples(weighted=False, absent=False))
def test_the_auc_standard_error_is_delongs(sample):
    positives, negatives = sample.score[sample.is_positive], sample.score[~sample.is_positive]
    assume(min(len(positives), len(negatives)) > 1)
    placements = (
        [fmean(win(p, n) for n in negatives) for p in positives],
        [fmean(win(p, n) for p in positives) for n in negatives],
    )
    expected = sqrt(sum(variance(side) / len(side) for side in placements))
    result = evaluate(sample, y_score=sample.score, positive=1)
    assert result["roc_auc"].se == close(expected)
    assert result["gini"].se == close(2 * expected)


@given(sample=samples())
def test_hand_till_auc_with_weights_and_absent_classes(sample):
    def area(own, other):
        pairs = list(product(*(np.flatnonzero(sample.truth == label) for label in (own, other))))
        column, weight = sample.probabilities[:, own], sample.weight_or_ones
        wins = [win(column[a], column[b]) for a, b in pairs]
        return fmean(wins, [weight[a] * weight[b] for a, b in pairs])

    expected = fmean(area(*pair) for pair in permutations(set(sample.truth), 2))
    result = evaluate(sample, y_score=sample.probabilities, interval="none")
    assert result["roc_auc_ovo"].value == close(expected)


@given(sample=samples(absent=False))
def test_cutting_at_the_ks_threshold_separates_the_classes_by_ks(sample):
    result = evaluate(sample, y_score=sample.score, positive=1, interval="none")
    is_called = sample.score >= result.ks_threshold
    hits, false_alarms = (
        np.average(is_called[side], weights=sample.weight_or_ones[side])
        for side in (sample.is_positive, ~sample.is_positive)
    )
    assert abs(hits - false_alarms) == close(result["ks"].value)
