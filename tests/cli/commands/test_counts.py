"""`beyondchance evaluate --counts`."""

from pathlib import Path

import polars as pl
import pytest

TABLE = ",low,mid,high\nlow,5,2,1\nmid,1,6,2\nhigh,0,3,4\n"
COUNTS = [[5, 2, 1], [1, 6, 2], [0, 3, 4]]


@pytest.mark.parametrize(
    "table",
    [
        TABLE,
        TABLE.replace(",", ";"),
        TABLE.replace(",low,mid,high", ",Low,MID,High"),
        "Table 3\n\n" + TABLE,
        "truth,high,low,mid\nlow,1,5,2\nmid,2,1,6\nhigh,4,0,3\n",
        ",low,mid,high,Total\nlow,5,2,1,8\nmid,1,6,2,9\nhigh,0,3,4,7\nTotal,6,11,7,24\n",
    ],
    ids=["plain", "semicolons", "capitals", "title", "columns in another order", "totals"],
)
def test_a_table_is_read_by_its_labels(command, table):
    result = command.json("- --counts", table)
    assert (result["labels"], result["confusion"]) == (["low", "mid", "high"], COUNTS)
    assert result["metrics"]["kappa"]["value"] == pytest.approx(41 / 95)


@pytest.mark.parametrize("kind", ["excel", "parquet"])
def test_a_table_in_another_format(command, kind):
    frame = pl.read_csv(f"truth{TABLE}".encode())
    getattr(frame, f"write_{kind}")(name := "t.xlsx" if kind == "excel" else "t.parquet")
    assert command.json(f"{name} --counts")["confusion"] == COUNTS


def test_the_truth_may_be_in_columns(command):
    result = command.json("- --counts --truth-in columns --positive 2", ",1,2\n1,8,1\n2,4,3\n")
    assert result["confusion"] == [[8, 4], [1, 3]]
    assert result["metrics"]["recall"]["value"] == 0.75


def test_labels_reorder_the_table(command):
    result = command.json("- --counts --labels high,mid,low", TABLE)
    assert result["confusion"] == [row[::-1] for row in COUNTS[::-1]]


@pytest.mark.parametrize(
    "weights",
    [
        ",low,mid,high\nlow,0,1,2\nmid,1,0,1\nhigh,2,1,0\n",
        ",mid,high,low\nmid,1,.5,.5\nhigh,.5,1,0\nlow,.5,0,1\n",
    ],
    ids=["penalties", "credit in another order"],
)
def test_kappa_weights_come_from_a_file(command, weights):
    Path("w.csv").write_text(weights)
    metrics = command.json("- --counts --ordinal --kappa-weights w.csv", TABLE)["metrics"]
    assert metrics["kappa_weighted"]["value"] == pytest.approx(119 / 239)
    assert metrics["kappa_linear"]["value"] == pytest.approx(119 / 239)


def test_kappa_weights_must_cover_every_class(command):
    Path("w.csv").write_text(",low,mid\nlow,0,1\nmid,1,0\n")
    command.refuses("- --counts --kappa-weights w.csv", "--kappa-weights", "'high'", stdin=TABLE)


@pytest.mark.parametrize(
    ("table", "facts"),
    [
        (",a,b\na,1,2\nb,-3,4\n", ["'a'", "-3", "line 3"]),
        (";a;b\na;1.000;14\nb;2.000;30\n", ["'1.000'", "line 2", "thousands"]),
        (",a,b\na,1,NA\nb,3,4\n", ["'b'", "line 2"]),
        (",a,b\na,.4,.1\nb,.2,.3\n", ["0.4", "--sample-weight"]),
        (",a,b\na,1,2\nc,3,4\n", ["'b'", "'c'"]),
        (",a,b\na,1,2\na,3,4\n", ["'a'", "twice"]),
        (",a,b\na,1,2\nb,3,4\nTotal,4,7\n", ["'Total'", "sum"]),
    ],
)
def test_a_bad_table_is_refused(command, table, facts):
    command.refuses("- --counts", *facts, stdin=table)


@pytest.mark.parametrize("flag", ["--truth", "--pred", "--score", "--by", "--sample-weight"])
def test_flags_about_rows_are_refused(command, flag):
    command.refuses(f"- --counts {flag} low", flag, stdin=TABLE)
