"""`by`, and the finding for a weak segment."""

import json
import math

import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score, roc_auc_score

import beyondchance as bc
from tests.checks import codes
from tests.samples import Sample


def weak(result):
    return [finding.message for finding in result.findings if finding.code == "weak_segment"]


def test_hpc_folds_have_the_aucs_of_yardstick(reference_data):
    folder = reference_data / "predictions"
    known = json.loads((folder / "expected.json").read_text())["hpc_cv.csv"]["yardstick"]
    result = bc.evaluate(
        "obs", "pred", ["VF", "F", "M", "L"], data=folder / "hpc_cv.csv", by="Resample"
    )
    found = {name: own["roc_auc_ovo"].value for name, own in result.segments.items()}
    assert found == pytest.approx(known["hand_till_auc_by_fold"])
    assert weak(result) == []  # folds are dealt at random


def test_each_segment_matches_scikit_learn_on_its_rows():
    sample = Sample()
    truth, score, weight = sample.truth, sample.score(1), sample.weights()
    by = sample.random.choice(["x", "y", "z"], len(truth))
    result = bc.evaluate(truth, y_score=score, sample_weight=weight, by=by, interval="none")
    assert list(result.segments) == ["x", "y", "z"]
    for name, own in result.segments.items():
        y, p, w = (values[by == name] for values in (truth, score, weight))
        assert own.n == len(y)
        assert own["roc_auc"].value == pytest.approx(roc_auc_score(y, p, sample_weight=w))
        assert own["kappa"].value == pytest.approx(cohen_kappa_score(y, p >= 0.5, sample_weight=w))


@pytest.mark.parametrize("kind", ["auto", "classical", "bootstrap"])
def test_a_segment_of_one_class_has_reasons_for_what_is_undefined(kind):
    result = bc.evaluate(
        [0, 0, 0, 1, 0, 1], y_score=[0.1, 0.2, 0.3, 0.9, 0.6, 0.4], by=list("aaabbb"), interval=kind
    )
    own = result.segments["a"]
    undefined = {name for name in own if math.isnan(own[name].value)}
    assert undefined >= {"kappa", "roc_auc", "recall"}
    assert all(own[name].note.startswith("Undefined") for name in undefined)
    assert "class_has_no_rows" in codes(own)
    segments = json.loads(json.dumps(result.to_dict(), allow_nan=False))["segments"]
    assert [segments[x]["metrics"]["roc_auc"]["value"] for x in "ab"] == [None, 0.5]


def test_a_clearly_worse_segment_is_named_for_each_deciding_metric():
    sample = Sample(400)
    by = np.repeat(list("abcd"), 100)
    score = np.where(by == "c", sample.score(0), sample.score(2.5))
    kappa, area = weak(bc.evaluate(sample.truth, y_score=score, by=by))
    assert kappa.startswith("Kappa is clearly lower in segment 'c' ")
    assert area.startswith("ROC AUC is clearly lower in segment 'c' ")


def test_a_segment_is_not_weak_for_having_one_class():
    sample = Sample(400)
    by = np.tile(list("ab"), 200)
    by[np.flatnonzero(sample.truth == 0)[:80]] = "c"
    result = bc.evaluate(sample.truth, sample.predictions(0.1), by=by)
    assert result.segments["c"]["kappa"].value == 0
    assert weak(result) == []


@pytest.mark.parametrize("kind", ["classical", "bootstrap"])
def test_a_tiny_segment_is_not_weak_for_an_interval_of_no_width(kind):
    sample = Sample(200)
    truth, predicted = [*sample.truth, 0, 0, 1], [*sample.predictions(0.2), 0, 0, 0]
    result = bc.evaluate(truth, predicted, by=["a", "b"] * 100 + ["c"] * 3, interval=kind)
    assert result.segments["c"]["kappa"].high == pytest.approx(0, abs=1e-6)
    assert weak(result) == []
