"""Pairing the rows of two tables."""

import numpy as np
import polars as pl
import pytest

import beyondchance as bc
from tests.checks import assert_values, codes, refused
from tests.oracles import made_up_shares, multinomial

OBSERVED, PREDICTED = made_up_shares(2, 40)
SHUFFLED = np.random.default_rng(0).permutation(40)
IDS = np.array([f"img_{at}" for at in range(40)])


def table(path, shares, ids=None, rows=slice(None), header="image"):
    columns = {} if ids is None else {header: ids[rows]}
    frame = pl.DataFrame(columns | dict(zip("abc", shares[rows].T, strict=True)))
    (frame.write_parquet if path.endswith("parquet") else frame.write_csv)(path)
    return path


def evaluate(*paths, **options):
    return bc.evaluate_maps(*paths, interval="none", **options)


@pytest.mark.parametrize("ids", [IDS, np.arange(40), np.arange(40) + 2**60])
@pytest.mark.parametrize("path", ["b.csv", "b.parquet"])
def test_rows_are_paired_by_id(ids, path):
    result = evaluate(table("a.csv", OBSERVED, ids), table(path, PREDICTED, ids, SHUFFLED, "id"))
    assert_values(result, multinomial(OBSERVED, PREDICTED))


def test_a_column_of_classes_may_follow_the_ids():
    likely = PREDICTED.argmax(axis=1)
    pl.DataFrame({"id": IDS, "map": np.array(list("abc"))[likely]})[SHUFFLED].write_csv("b.csv")
    result = evaluate(table("a.csv", OBSERVED, IDS), "b.csv")
    assert_values(result, multinomial(OBSERVED, np.eye(3)[likely]))


def test_ids_in_one_table_only_are_refused_or_dropped():
    paths = table("a.csv", OBSERVED, IDS, slice(2, 40)), table("b.csv", PREDICTED, IDS, slice(37))
    with refused("b.csv has no row for 3 ids", "img_37", "drop_invalid"):
        evaluate(*paths)
    result = evaluate(*paths, drop_invalid=True)
    assert_values(result, multinomial(OBSERVED[2:37], PREDICTED[2:37]))
    assert result.dropped == 5


@pytest.mark.parametrize(
    ("ids", "fact"),
    [(None, "starts with none"), (IDS[np.r_[0, :39]], "2 times"), (np.arange(40), "in common")],
)
def test_ids_that_cannot_pair_the_rows_are_refused(ids, fact):
    with refused(fact, "drop the id column", "by position"):
        evaluate(table("a.csv", OBSERVED, IDS), table("b.csv", PREDICTED, ids))


def test_an_error_points_at_the_line_that_a_row_came_from():
    broken = PREDICTED.copy()
    broken[SHUFFLED[5]] /= 2
    with refused("line 7 of b.csv"):
        evaluate(table("a.csv", OBSERVED, IDS), table("b.csv", broken, IDS, SHUFFLED))


def test_row_names_in_another_order_give_a_finding():
    paths = table("a.csv", OBSERVED, SHUFFLED, header=" "), "b.csv"
    table("b.csv", PREDICTED, np.arange(40), header=" ")
    assert_values(result := evaluate(*paths), multinomial(OBSERVED, PREDICTED))
    assert "matched_by_order" in codes(result)


def test_whole_percentages_are_not_ids():
    with refused("percentages"):
        evaluate(table("a.csv", (OBSERVED * 100).round()), table("b.csv", PREDICTED))
