"""The container that holds the rows makes no difference."""

from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import beyondchance as bc
from tests.checks import refused

evaluate = partial(bc.evaluate, interval="none")

TRUTH = [1, 0, 0, 1, 1, 0, 1, 1]
PRED = [1, 0, 1, 1, 0, 0, 0, 1]
SCORE = [0.875, 0.125, 0.625, 0.75, 0.25, 0.375, 0.375, 1.0]
CONFUSION = [[2, 1], [2, 3]]
AUC = 11.5 / 15


def typed(make, dtypes):
    return [pytest.param(partial(make, dtype=d), id=f"{make.__name__}-{d}") for d in dtypes]


def masked(values, dtype):
    filled = [values[0] if value is None else value for value in values]
    return np.ma.array(filled, mask=[value is None for value in values], dtype=dtype)


def pandas(values, dtype):
    return pd.Series(values, dtype=dtype)


def polars(values, dtype):
    return pl.Series(values).cast(dtype)


def arrow(values, dtype):
    return pa.array(values).cast(dtype)


def chunked(values):
    return pa.chunked_array([values[:3], values[3:]])


def dictionary(values):
    return pa.array(values).dictionary_encode()


ANY_KIND = [list, tuple, chunked, dictionary, pd.Categorical, pd.Index, pd.array]
ANY_KIND += typed(np.array, [object]) + typed(pandas, [object, "category"])
FLOATS = [
    *typed(np.array, ["f2", "f4", "f8", ">f8", "g"]),
    *typed(masked, ["f8"]),
    *typed(pandas, ["float32", "Float64", "double[pyarrow]"]),
    *typed(polars, [pl.Float32, pl.Float64, pl.Decimal(9, 3)]),
    *typed(arrow, ["float32", "float64"]),
]
NULLABLE_NUMBERS = [
    *ANY_KIND,
    *FLOATS,
    *typed(masked, ["i8", "?"]),
    *typed(pandas, ["Int64", "UInt8", "boolean", "int64[pyarrow]"]),
    *typed(polars, [pl.Int8, pl.UInt64, pl.Boolean]),
    *typed(arrow, ["int32", "bool"]),
]
NUMBERS = [
    *NULLABLE_NUMBERS,
    *typed(np.array, ["?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", ">i4"]),
    *typed(pandas, ["int64", "bool"]),
]
NULLABLE_TEXT = [
    *ANY_KIND,
    *typed(masked, ["U"]),
    *typed(pandas, ["str", "string[python]", "string[pyarrow]", pd.ArrowDtype(pa.string())]),
    *typed(polars, [pl.String, pl.Categorical, pl.Enum(["no", "yes"])]),
    *typed(arrow, ["string", "large_string"]),
]
TEXT = [*NULLABLE_TEXT, *typed(np.array, ["U", "S", "T"])]


def words(values):
    return [["no", "yes"][value] for value in values]


@pytest.mark.parametrize("make", NUMBERS)
def test_numeric_labels(make):
    for predicted in (make(PRED), PRED):
        result = evaluate(make(TRUTH), predicted)
        assert (result.labels, result.positive) == ([0, 1], 1)
        assert result.confusion.counts.tolist() == CONFUSION


@pytest.mark.parametrize("make", TEXT)
def test_text_labels(make):
    for predicted in (make(words(PRED)), words(PRED)):
        result = evaluate(make(words(TRUTH)), predicted)
        assert result.labels == ["no", "yes"]
        assert result.confusion.counts.tolist() == CONFUSION


@pytest.mark.parametrize("make", ANY_KIND + FLOATS)
def test_scores_and_a_missing_score(make):
    assert bc.roc_auc(TRUTH, make(SCORE)) == pytest.approx(AUC)
    with refused("y_score", "1 missing", "position 8"):
        bc.roc_auc([*TRUTH, 1], make([*SCORE, None]))


@pytest.mark.parametrize("make", NULLABLE_NUMBERS)
def test_a_missing_number_is_seen(make):
    result = evaluate([*TRUTH, 1], make([*PRED, None]), drop_invalid=True)
    assert (result.dropped, result.confusion.counts.tolist()) == (1, CONFUSION)


@pytest.mark.parametrize("make", NULLABLE_TEXT)
def test_missing_text_is_seen(make):
    result = evaluate(words([*TRUTH, 1]), make([*words(PRED), None]), drop_invalid=True)
    assert (result.dropped, result.confusion.counts.tolist()) == (1, CONFUSION)


@pytest.mark.parametrize("dtype", ["i1", "u1", "i8", "u8"])
def test_labels_at_both_ends_of_an_integer_type_stay_apart(dtype):
    limits = np.iinfo(dtype)
    labels = [limits.min, limits.max - 1, limits.max]
    result = evaluate(np.array(labels, dtype), np.array(labels[::-1], dtype))
    assert result.labels == labels
    assert result["accuracy"].value == pytest.approx(1 / 3)


@pytest.mark.parametrize("make", [*typed(np.array, ["f4"]), *typed(masked, ["f4"]), *FLOATS[6:]])
@pytest.mark.parametrize("gap", [[], [None]])
def test_a_fractional_label_is_the_same_at_any_precision(make, gap):
    truth = [0.1, 0.2] + [0.1] * len(gap)
    result = evaluate(truth, make([0.1, 0.2, *gap]), drop_invalid=True)
    assert result.labels == [0.1, 0.2]


COLUMNS = {"y": TRUTH, "p": PRED, "s": SCORE, "w": [1, 2] * 4, "g": list("aabbccdd")}


@pytest.fixture(scope="module")
def from_lists():
    return evaluate(TRUTH, PRED, SCORE, sample_weight=COLUMNS["w"], by=COLUMNS["g"]).to_dict()


def from_data(data):
    return evaluate("y", "p", "s", sample_weight="w", by="g", data=data).to_dict()


@pytest.mark.parametrize("make", [dict, pd.DataFrame, pl.DataFrame, pl.LazyFrame, pa.table])
def test_data_as_a_frame(make, from_lists):
    assert from_data(make(COLUMNS)) == from_lists


def test_data_as_a_path_a_glob_or_a_list(tmp_path, from_lists):
    frame = pl.DataFrame(COLUMNS)
    frame.write_csv(whole := tmp_path / "all [v2].csv")
    frame[:3].write_csv(first := tmp_path / "part1.csv")
    frame[3:].select(reversed(frame.columns)).write_parquet(second := tmp_path / "part2.parquet")
    for data in (whole, str(whole), tmp_path / "part*", [first, second]):
        assert from_data(data) == from_lists


def test_a_wrong_name_lists_the_columns_of_a_frame():
    with refused("'truht'", "Did you mean 'truth'", "'guess'"):
        evaluate("truht", "guess", data=pd.DataFrame({"truth": TRUTH, "guess": PRED}))


def test_a_one_column_matrix_is_a_column():
    assert evaluate(np.c_[TRUTH], pd.DataFrame({"p": PRED})).confusion.counts.tolist() == CONFUSION


def test_the_callers_arrays_are_left_alone():
    truth, score = np.array(TRUTH) + 1, np.array(SCORE)
    bc.evaluate(truth, y_score=score, positive=1, lower_is_positive=True, sample_weight=score)
    assert ((truth - 1).tolist(), score.tolist()) == (TRUTH, SCORE)


@pytest.mark.parametrize(
    ("value", "fact"),
    [
        ({0, 1}, "set"),
        (iter([0, 1]), "iterator"),
        ("truth", "data"),
        (np.zeros((2, 2, 2)), "(2, 2, 2)"),
        ([[0], [0, 1]], "row 1"),
        (pd.Series([[0], [1]]), "one label"),
    ],
)
def test_what_is_not_a_column_is_refused(value, fact):
    with refused("y_true", fact):
        evaluate(value, [0, 1])


def test_several_columns_are_shares_in_the_truth_and_refused_as_predictions():
    assert bc.accuracy(np.eye(2)[[0, 1, 1, 1]], [0, 1, 1, 0]) == 0.75
    with refused("y_true", "shares", "y_score"):
        bc.accuracy([[0.3, 0.7], [0.6, 0.4]], [0, 1])
    with refused("y_pred", "2 columns"):
        bc.accuracy([0, 1], np.eye(2))
