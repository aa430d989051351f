"""Observed shares, and how their columns are matched with those of the predictions."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

import beyondchance as bc
from tests.checks import assert_values, codes, refused
from tests.oracles import made_up_shares, multinomial

OBSERVED, PREDICTED = made_up_shares(1, 30)
EXPECTED = multinomial(OBSERVED, PREDICTED)
NAMES, TURNED = ["wood", "open_water", "town"], (2, 0, 1)
LIKELY = PREDICTED.argmax(axis=1)


def frame(values, pattern="{}", order=(0, 1, 2), kind=pl.DataFrame):
    return kind({pattern.format(NAMES[at]): values[:, at] for at in order})


def evaluate(*arguments, **options):
    return bc.evaluate(*arguments, interval="none", **options)


@pytest.mark.parametrize("kind", [pl.DataFrame, pd.DataFrame])
@pytest.mark.parametrize("labels", [None, NAMES[::-1]])
@pytest.mark.parametrize(
    "patterns",
    [("{}", "{}"), ("{}", "p_{}"), ("obs_{}", "pred_{}"), ("obs.{}", "{}"), ("{}_obs", "{}_fit")],
)
def test_columns_are_matched_by_name_in_any_order(kind, labels, patterns):
    observed = frame(OBSERVED, patterns[0], kind=kind)
    result = evaluate(observed, y_score=frame(PREDICTED, patterns[1], TURNED, kind), labels=labels)
    assert_values(result, EXPECTED)
    assert result.labels == (labels or NAMES)
    assert "matched_by_order" not in codes(result)


@pytest.mark.parametrize("labels", [None, NAMES])
def test_prefixed_shares_are_matched_with_predicted_classes(labels):
    result = evaluate(frame(OBSERVED, "obs_{}", TURNED), np.array(NAMES)[LIKELY], labels=labels)
    assert_values(result, multinomial(OBSERVED, np.eye(3)[LIKELY]))


def test_numbered_columns_are_matched_with_predicted_codes():
    observed = pl.DataFrame({f"class_{at + 1}": OBSERVED[:, at] for at in TURNED})
    assert_values(evaluate(observed, LIKELY + 1), multinomial(OBSERVED, np.eye(3)[LIKELY]))


def test_labels_that_rename_the_classes_keep_like_named_columns_together():
    result = evaluate(frame(OBSERVED), y_score=frame(PREDICTED, order=TURNED), labels=[7, 8, 9])
    assert_values(result, EXPECTED)
    assert result.labels == [7, 8, 9]


def test_each_model_may_have_its_own_prefix_and_order():
    scores = {"a": frame(PREDICTED, "obs_{}"), "b": frame(PREDICTED, "rf_{}", TURNED)}
    result = bc.compare(frame(OBSERVED, "obs_{}"), y_score=scores, interval="none")
    assert_values(result.models["a"], EXPECTED)
    assert_values(result.models["b"], EXPECTED)


@pytest.mark.parametrize("names", [["x", "y", "z"], ["wood", "open_water", "bog"]])
def test_other_names_are_taken_in_order_with_a_finding(names):
    result = evaluate(frame(OBSERVED), y_score=pl.DataFrame(PREDICTED, names, orient="row"))
    assert_values(result, EXPECTED)
    assert "matched_by_order" in codes(result)


def test_a_positive_class_gets_its_own_figures():
    result = evaluate(frame(OBSERVED), y_score=frame(PREDICTED), positive="town")
    assert result["recall"].value == pytest.approx(
        (LIKELY[OBSERVED.argmax(axis=1) == 2] == 2).mean()
    )
    with refused("'twon'"):
        evaluate(frame(OBSERVED), y_score=frame(PREDICTED), positive="twon")


def test_a_row_with_a_missing_share_is_refused_or_dropped():
    observed = OBSERVED.copy()
    observed[0, 1] = np.nan
    with refused("missing value", "drop_invalid"):
        evaluate(observed, y_score=PREDICTED)
    result = evaluate(observed, y_score=PREDICTED, drop_invalid=True)
    assert_values(result, multinomial(OBSERVED[1:], PREDICTED[1:]))


@pytest.mark.parametrize(
    ("observed", "options", "fact"),
    [
        (OBSERVED * 100, {"y_score": PREDICTED}, "percentages"),
        (OBSERVED * 0.9, {"y_score": PREDICTED}, "add up to 0.9"),
        (OBSERVED, {"y_score": PREDICTED[:, 0]}, "a column per class"),
        (OBSERVED, {"y_score": PREDICTED[:, :2]}, "2 probability columns"),
        (frame(OBSERVED), {"y_pred": ["bog"] * 30}, "'bog'"),
        (
            frame(OBSERVED),
            {"y_score": frame(PREDICTED, order=TURNED).rename({"town": "x"})},
            "town",
        ),
    ],
)
def test_shares_that_do_not_fit_are_refused(observed, options, fact):
    with refused(fact):
        evaluate(observed, **options)
