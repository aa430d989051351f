"""Pontius's parts of the error rate."""

import numpy as np
import pytest

import beyondchance as bc

KINDS = ["quantity", "allocation", "exchange", "shift"]


@pytest.mark.parametrize("seed", range(5))
def test_each_class_has_the_parts_of_pontius_and_santacruz(seed):
    random = np.random.default_rng(seed)
    counts, sizes = random.integers(0, 6, (4, 4)) + 2 * np.eye(4, dtype=int), random.random(4)
    matrix = bc.ConfusionMatrix(counts)
    result = bc.evaluate(matrix, strata_sizes=dict(enumerate(sizes)), interval="none")
    wrong = counts / counts.sum(axis=0) * sizes / sizes.sum() * (1 - np.eye(4))
    total, quantity = (wrong + wrong.T).sum(axis=0), np.abs((wrong - wrong.T).sum(axis=0))
    exchange = 2 * np.minimum(wrong, wrong.T).sum(axis=0)
    parts = quantity, total - quantity, exchange, total - quantity - exchange
    for kind, expected in zip(KINDS, parts, strict=True):
        found = np.array([own[f"{kind}_disagreement"].value for own in result.per_class.values()])
        assert found == pytest.approx(expected)
        assert (found[expected < 1e-12] == 0).all()
        assert result[f"{kind}_disagreement"].value == pytest.approx(expected.sum() / 2)
