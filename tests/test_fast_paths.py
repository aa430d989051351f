"""Small fast paths, each against the plain way."""

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import beyondchance as bc
from beyondchance._utils import arrays
from beyondchance.data.rows import most_likely
from beyondchance.io.columns.column import Column
from beyondchance.io.columns.factorize import factorize

SEEDS = st.integers(0, 2**32)


@given(seed=SEEDS, rows=st.integers(2, 1500), digits=st.integers(0, 4), weighted=st.booleans())
def test_the_auc_alone_is_the_area_under_the_curve(seed, rows, digits, weighted):
    random = np.random.default_rng(seed)
    truth = np.append([0, 1], random.integers(0, 2, rows - 2))
    score = random.normal(truth * random.normal(0, 3)).round(digits)
    weight = np.append([1, 1], random.choice([0, 0.3, 2], rows - 2)) if weighted else None
    on_curve = bc.evaluate(truth, y_score=score, sample_weight=weight, interval="none")["roc_auc"]
    assert bc.roc_auc(truth, score, sample_weight=weight) == pytest.approx(
        on_curve.value, abs=1e-12
    )


@pytest.mark.parametrize("dtype", ["float64", "float32", "int64"])
@pytest.mark.parametrize("length", [0, 1000, 300_000])
def test_ascending_sorts_a_copy_as_numpy_does(dtype, length):
    values = np.random.default_rng(0).normal(0, 9, 2 * length).round(2).astype(dtype)[::2]
    if length and dtype != "int64":
        values[:5] = np.inf, -0.0, np.nan, 0.0, -np.inf
    before = values.copy()
    np.testing.assert_array_equal(arrays.ascending(values), np.sort(before), strict=True)
    np.testing.assert_array_equal(values, before)


@given(seed=SEEDS, rows=st.integers(2, 3000), classes=st.integers(2, 5))
def test_a_matrix_gives_the_same_result_stored_by_row_or_by_column(seed, rows, classes):
    tables = np.random.default_rng(seed).dirichlet(np.ones(classes), (2, rows))
    assert bc.multinomial_kappa(*tables) == bc.multinomial_kappa(*map(np.asfortranarray, tables))


@given(top=st.floats(-1e9, 1e9), bottom=st.integers(-3, 3).map(float))
def test_a_ratio_of_two_numbers_is_that_of_two_arrays(top, bottom):
    np.testing.assert_array_equal(arrays.ratio(top, bottom), arrays.ratio([top], [bottom])[0])


@given(seed=SEEDS, rows=st.integers(0, 50), classes=st.integers(1, 40), order=st.sampled_from("FC"))
def test_the_most_likely_class_is_the_first_largest(seed, rows, classes, order):
    table = np.random.default_rng(seed).random((rows, classes)).round(1).copy(order)
    assert most_likely(table).tolist() == table.argmax(axis=1).tolist()


@pytest.mark.parametrize("late", ["a", "c", None])
def test_a_label_may_first_appear_after_many_rows(late):
    labels = ["b", "a"] * 1000 + [late]
    coded = factorize(Column("y", pl.Series(labels)))
    assert [coded.levels[code] for code in coded.codes] == labels
    assert coded.levels == list(dict.fromkeys(labels))
