"""Values keep their meaning across the columns of a file, and across files."""

import pandas as pd
import polars as pl
import pytest
from sklearn.metrics import cohen_kappa_score

import beyondchance as bc
from tests.checks import refused

GRADES = ["low", "mid", "high"]
TRUTH, PREDICTED = [0, 1, 2, 2, 1, 0], [0, 2, 2, 1, 1, 1]


def graded(order):
    sides = {"y": TRUTH, "p": PREDICTED}
    return pd.DataFrame({k: pd.Categorical.from_codes(x, order, True) for k, x in sides.items()})


def test_scores_that_would_become_a_tie_are_refused():
    with refused("y_score", "tie"):
        bc.evaluate([0, 1], y_score=[2**53, 2**53 + 1])


def test_a_weight_with_a_point_beside_decimal_commas_is_refused(tmp_path):
    (path := tmp_path / "rows.csv").write_text("y;s;w\n0;0,25;1.234\n1;0,75;987\n")
    with refused("'w'", "'1.234'", "thousands"):
        bc.evaluate("y", y_score="s", sample_weight="w", data=path)


@pytest.mark.parametrize("writer", ["pandas", "polars"])
def test_parquet_keeps_the_order_of_grades(tmp_path, writer):
    frame, path = graded(GRADES), tmp_path / "rows.parquet"
    if writer == "pandas":
        frame.to_parquet(path, row_group_size=2)
    else:
        pl.from_pandas(frame).cast(pl.Enum(GRADES)).write_parquet(path, row_group_size=2)
    result = bc.evaluate("y", "p", data=path, kappa_weights="linear")
    expected = cohen_kappa_score(TRUTH, PREDICTED, weights="linear")
    assert result.labels == GRADES
    assert result["kappa_weighted"].value == pytest.approx(expected)


def test_files_whose_orders_conflict_are_refused(tmp_path):
    graded(GRADES).to_parquet(tmp_path / "a.parquet")
    graded(GRADES[::-1]).to_parquet(tmp_path / "b.parquet")
    with refused("'y'", "one order"):
        bc.evaluate("y", "p", data=tmp_path / "*.parquet")
    assert bc.evaluate("y", "p", data=tmp_path / "*.parquet", labels=GRADES).labels == GRADES


def test_periods_in_parquet_are_named(tmp_path):
    months = pd.PeriodIndex(["2024-01", "2024-02"] * 3, freq="M")
    graded(GRADES).assign(month=months).to_parquet(path := tmp_path / "rows.parquet")
    assert list(bc.evaluate("y", "p", by="month", data=path).segments) == ["2024-01", "2024-02"]
