"""What an evaluation holds, and the forms in which it hands that over."""

import json

import numpy as np
import polars as pl
import pytest

import beyondchance as bc
from tests.checks import refused
from tests.strategies import make_sample

TWO, THREE = make_sample(1, 60, 2), make_sample(2, 90, 3)
ESTIMATE_KEYS = ["value", "low", "high", "se", "level", "method", "note"]
LABEL_KEYS = {
    *("accuracy", "balanced_accuracy", "kappa", "mcc", "chance_agreement", "kappa_max"),
    *("precision_macro", "recall_macro", "f1_macro"),
    *("precision_weighted", "recall_weighted", "f1_weighted"),
    *("scott_pi", "gwet_ac1", "pabak", "quantity_disagreement", "allocation_disagreement"),
}
POSITIVE_KEYS = {"precision", "recall", "specificity", "npv", "false_positive_rate", "f1"}
ORDER_KEYS = {"kappa_linear", "kappa_quadratic"}
RANK_KEYS = {"roc_auc", "gini", "ks", "average_precision"}
LOSS_KEYS = {"brier", "log_loss"}
MATRIX_KEYS = {"roc_auc_ovr", "roc_auc_ovo"} | LOSS_KEYS
ALL_KEYS = LABEL_KEYS | POSITIVE_KEYS | ORDER_KEYS | RANK_KEYS | MATRIX_KEYS | {"kappa_weighted"}


@pytest.mark.parametrize(
    ("sample", "options", "keys"),
    [
        (THREE, {"y_pred": THREE.predicted}, LABEL_KEYS),
        (TWO, {"y_pred": TWO.predicted}, LABEL_KEYS | POSITIVE_KEYS),
        (THREE, {"y_pred": THREE.predicted, "ordinal": True}, LABEL_KEYS | ORDER_KEYS),
        (
            THREE,
            {"y_pred": THREE.predicted, "kappa_weights": "linear"},
            LABEL_KEYS | {"kappa_weighted"},
        ),
        (TWO, {"y_score": TWO.score * 100}, RANK_KEYS),
        (TWO, {"y_score": TWO.score}, LABEL_KEYS | POSITIVE_KEYS | RANK_KEYS | LOSS_KEYS),
        (THREE, {"y_score": THREE.probabilities}, LABEL_KEYS | MATRIX_KEYS),
        (TWO, {"y_score": TWO.probabilities}, LABEL_KEYS | POSITIVE_KEYS | RANK_KEYS | MATRIX_KEYS),
    ],
)
def test_the_input_decides_which_metrics_there_are(sample, options, keys):
    assert set(bc.evaluate(sample.truth, interval="none", **options)) & ALL_KEYS == keys


def test_the_dict_has_the_documented_shape():
    matrix = bc.ConfusionMatrix([[227, 31], [50, 192]], labels=["yes", "no"])
    data = bc.evaluate(matrix, positive="yes", level=0.9).to_dict()
    expected = {
        "schema": 1,
        "n": 500,
        "dropped": 0,
        "labels": ["yes", "no"],
        "positive": "yes",
        "confusion": [[227, 31], [50, 192]],
        "findings": [],
    }
    assert {key: data[key] for key in expected} == expected
    assert list(data["metrics"]["kappa"]) == ESTIMATE_KEYS
    assert data["metrics"]["kappa"]["level"] == 0.9
    assert data["per_class"]["yes"]["support"] == 258
    assert data["per_class"]["yes"]["precision"]["value"] == pytest.approx(227 / 277)
    assert "segments" not in data


@pytest.mark.parametrize(
    ("truth", "options"),
    [
        (TWO.truth.astype(bool), {"y_score": TWO.score, "threshold": np.float32(0.25)}),
        (TWO.truth, {"y_score": TWO.score * 100, "positive": np.int64(1)}),
        (THREE.truth, {"y_score": THREE.probabilities, "by": THREE.truth, "ordinal": True}),
        (THREE.truth, {"y_pred": THREE.predicted, "sample_weight": THREE.score}),
        ([1, 1], {"y_score": [0.0, 1.0]}),
    ],
)
def test_the_dict_is_strict_json(truth, options):
    data = bc.evaluate(truth, **options).to_dict()
    assert json.loads(json.dumps(data, allow_nan=False)) == data


def test_an_undefined_number_is_null_and_a_finding_is_a_code_with_a_message():
    data = bc.evaluate([1, 1], [1, 1]).to_dict()
    assert [data["metrics"]["kappa"][key] for key in ESTIMATE_KEYS[:4]] == [None] * 4
    assert set(data["findings"][0]) == {"code", "message", "serious"}


def test_past_a_thousand_classes_only_the_used_cells_are_listed():
    truth = np.arange(1001)
    data = bc.evaluate(truth, np.maximum(truth, 1), interval="none").to_dict()
    assert data["confusion"] is None
    assert data["confusion_cells"] == [[i, max(i, 1), 1] for i in range(1001)]


def test_the_frame_has_a_row_per_metric():
    result = bc.evaluate(TWO.truth, y_score=TWO.score)
    frame = result.to_frame()
    assert frame.columns == ["metric", *ESTIMATE_KEYS]
    assert frame.to_dicts() == [{"metric": name, **result[name].to_dict()} for name in result]


def test_frames_have_the_same_types_whatever_is_undefined():
    bare = bc.evaluate([1, 1], [1, 1], interval="none").to_frame()
    assert bare.schema == bc.evaluate(TWO.truth, TWO.predicted).to_frame().schema
    assert bare.schema["low"] == pl.Float64


def test_each_segment_is_the_evaluation_of_its_rows():
    site = np.tile(["north", "south"], 45)
    result = bc.evaluate(THREE.truth, y_score=THREE.probabilities, by=site)
    for name in ("north", "south"):
        rows = THREE.take(site == name)
        alone = bc.evaluate(rows.truth, y_score=rows.probabilities)
        assert result.to_dict()["segments"][name] == alone.to_dict()
    assert result.to_frame()["segment"].unique(maintain_order=True).to_list() == [
        None,
        "north",
        "south",
    ]


@pytest.mark.parametrize("interval", ["auto", "bootstrap"])
def test_the_seed_alone_decides_the_draws(interval):
    first, again, other = (
        bc.evaluate(TWO.truth, y_score=TWO.score, interval=interval, seed=seed).to_dict()
        for seed in (5, 5, 6)
    )
    assert first == again
    assert first != other
    assert first["metrics"]["kappa"]["value"] == other["metrics"]["kappa"]["value"]


def test_a_higher_level_widens_the_intervals():
    narrow, wide = (bc.evaluate(TWO.truth, y_score=TWO.score, level=x) for x in (0.8, 0.99))
    for name in ("kappa", "accuracy", "roc_auc", "brier"):
        assert wide[name].low < narrow[name].low < narrow[name].high < wide[name].high


def test_a_score_at_the_threshold_is_called_positive():
    result = bc.evaluate([0, 0, 1, 1], y_score=[0.1, 0.5, 0.5, 0.9])
    assert (result.threshold, result.confusion.counts.tolist()) == (0.5, [[1, 1], [0, 2]])
    result = bc.evaluate([1, 1, 0], y_score=[300, 600, 700], threshold=600, lower_is_positive=True)
    assert result.confusion.counts.tolist() == [[1, 0], [0, 2]]
    assert result.ks_threshold == 600


def test_a_misspelt_metric_gets_a_suggestion():
    with pytest.raises(KeyError, match=r"kapa.*'kappa'"):
        bc.evaluate(TWO.truth, TWO.predicted, interval="none")["kapa"]


@pytest.mark.parametrize("options", [{"level": 95}, {"interval": "exact"}, {"seed": -1}])
def test_a_bad_setting_is_named(options):
    with refused(*options):
        bc.evaluate(TWO.truth, TWO.predicted, **options)


@pytest.mark.parametrize("options", [{"y_pred": [0]}, {"threshold": 0.5}, {"by": ["a"]}])
def test_options_about_rows_are_not_ignored_for_a_table(options):
    with refused(*options):
        bc.evaluate(bc.ConfusionMatrix([[4, 1], [1, 4]]), **options)


def test_there_must_be_something_to_evaluate():
    with refused("y_pred", "y_score"):
        bc.evaluate([0, 1])
    with refused("no rows"):
        bc.evaluate(bc.ConfusionMatrix([[0, 0], [0, 0]]))
