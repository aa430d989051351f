"""How much rests on ties among the observed shares."""

import numpy as np
import polars as pl
import pytest

import beyondchance as bc
from tests.checks import codes

# Untied and right; untied and wrong; tied and right; tied, and wrong by the choice; by any choice.
KINDS = np.repeat(range(5), [40, 25, 10, 20, 5])
SHARES = np.array([[0.6, 0.3, 0.1]] * 2 + [[0.4, 0.4, 0.2]] * 3)[KINDS]
PREDICTED = np.array([0, 1, 0, 1, 2])[KINDS]


def message(result):
    (text,) = (x.message for x in result.findings if x.code == "tied_shares")
    return text


@pytest.mark.parametrize("output", [{"y_pred": PREDICTED}, {"y_score": np.eye(3)[PREDICTED]}])
def test_the_finding_counts_the_ties_and_bounds_accuracy(output):
    text = message(bc.evaluate(SHARES, **output))
    assert "35 of 100 rows" in text
    assert "(50.0%) anywhere from 40.0% to 70.0%" in text


def test_weights_move_the_bounds_but_not_the_count():
    text = message(bc.evaluate(SHARES, PREDICTED, sample_weight=np.where(KINDS == 3, 6, 1)))
    assert "35 of 100 rows" in text
    assert "from 20.0% to 85.0%" in text


def test_ties_among_smaller_shares_are_nothing():
    assert "tied_shares" not in codes(bc.evaluate([[0.6, 0.2, 0.2], [0.1, 0.8, 0.1]], [0, 1]))


def test_batches_files_and_maps_say_the_same(monkeypatch, tmp_path):
    expected = message(bc.evaluate(SHARES, PREDICTED))
    monkeypatch.setattr(
        "beyondchance.evaluation.accumulation.running_tally._VALUES_PER_BATCH", 10**8
    )
    total = bc.Accumulator()
    for rows in np.array_split(range(100), 7):
        total.update(SHARES[rows], PREDICTED[rows])
    assert message(total.result()) == expected
    observed, predicted = pl.DataFrame(SHARES, ["0", "1", "2"]), pl.DataFrame({"map": PREDICTED})
    paths = [tmp_path / name for name in ("a.csv", "b.csv", "both.csv")]
    for frame, path in zip((observed, predicted, observed.hstack(predicted)), paths, strict=True):
        frame.write_csv(path)
    assert message(bc.evaluate(["0", "1", "2"], "map", data=paths[2])) == expected
    assert message(bc.evaluate_maps(*paths[:2])) == expected
