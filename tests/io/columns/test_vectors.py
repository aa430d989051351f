"""One column that holds a list of probabilities."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.metrics import log_loss

import beyondchance as bc
from tests.checks import refused

SHARES = np.random.default_rng(0).multinomial(16, [0.5, 0.3, 0.2], 60) / 16
SHARES[::7] = [0.0, 0.25, 0.75]
TRUTH = np.array([np.random.default_rng(at).choice(3, p=row) for at, row in enumerate(SHARES)])
LISTS = SHARES.tolist()


def spark(row):
    if all(row):
        return {"type": 1, "size": None, "indices": None, "values": row}
    places = np.flatnonzero(row).tolist()
    return {"type": 0, "size": 3, "indices": places, "values": [row[at] for at in places]}


FORMS = {
    "list": list,
    "spark": spark,
    "json": json.dumps,
    "numpy": lambda row: str(np.array(row)).replace(" ", "\n ", 1),
    "numpy scalars": lambda row: str(list(np.array(row))),
}
CONTAINERS = {
    "polars": pl.Series,
    "pandas": pd.Series,
    "arrow": lambda cells: pa.chunked_array([pa.array(cells)[:9], pa.array(cells)[9:]]),
    "pandas on arrow": lambda cells: pd.Series(pd.arrays.ArrowExtensionArray(pa.array(cells))),
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def assert_right(result, rows=slice(None)):
    assert result.n == len(TRUTH[rows])
    assert result["log_loss"].value == pytest.approx(log_loss(TRUTH[rows], SHARES[rows]))


def saved(cells, name="rows.csv", truth=TRUTH):
    frame = pl.DataFrame({"y": truth, "p": cells})
    (frame.write_csv if name.endswith("csv") else frame.write_parquet)(name)
    return name


@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize("form", FORMS)
def test_lists_in_memory_and_a_missing_one(form, container):
    cells = CONTAINERS[container]([None, *map(FORMS[form], LISTS[1:])])
    with refused("missing value", "position 0"):
        bc.evaluate(TRUTH, y_score=cells)
    result = bc.evaluate("y", y_score="p", data={"y": TRUTH, "p": cells}, drop_invalid=True)
    assert_right(result, slice(1, None))


@pytest.mark.parametrize("form", FORMS)
def test_lists_in_files(form):
    name = "rows.parquet" if form in ("list", "spark") else "rows.csv"
    assert_right(bc.evaluate("y", y_score="p", data=saved(list(map(FORMS[form], LISTS)), name)))


def test_arrays_of_a_fixed_size():
    name = saved(pl.Series(SHARES.astype(np.float32)), "rows.parquet")
    for data in (name, pd.read_parquet(name), pl.read_parquet(name)):
        assert_right(bc.evaluate("y", y_score="p", data=data))


def test_a_batch_of_missing_lists_takes_its_size_from_the_others():
    saved([None] * 5, "a.parquet", TRUTH[:5])
    saved(LISTS[5:50], "b.parquet", TRUTH[5:50])
    saved(["NA"] * 10, "c.csv", TRUTH[50:])
    assert_right(bc.evaluate("y", y_score="p", data="*.*", drop_invalid=True), slice(5, 50))


def test_empty_dask_partitions_take_their_size_from_the_others():
    dd = pytest.importorskip("dask.dataframe")
    rows = pd.DataFrame({"y": TRUTH, "p": list(map(json.dumps, LISTS)), "at": range(60)})
    frame = dd.from_pandas(rows, npartitions=3).query("at >= 20")
    assert_right(bc.evaluate("y", y_score="p", data=frame), slice(20, None))
    assert_right(bc.evaluate(frame.y, y_score=frame.p), slice(20, None))


@pytest.mark.parametrize(
    ("cell", "facts"),
    [
        ("[0.5, 0.5]", ["2 values", "3 in its first list"]),
        ("[]", ["0 values"]),
        ("0.5", ["1 value "]),
        ("[0.5, high, 0.5]", ["'high'"]),
        ("[0,5 0,25 0,25]", ["4 values"]),
        ("[0.5, null, 0.5]", ["missing value"]),
        ("timeout", ["'timeout'"]),
    ],
)
def test_a_bad_list_is_named_by_its_line(cell, facts):
    cells = list(map(json.dumps, LISTS))
    cells[4] = cell
    with refused("column 'p'", "line 6 of rows.csv", *facts):
        bc.evaluate("y", y_score="p", data=saved(cells))


def test_files_must_agree_on_the_size():
    saved(LISTS, "a.parquet")
    Path("b.csv").write_text('y,p\n0,"[0.5, 0.5]"\n')
    with refused("2 values on line 2 of b.csv", "3 in its first list"):
        bc.evaluate("y", y_score="p", data="*.*")


def test_lists_are_checked_against_the_index_of_the_truth():
    with refused("indexes"):
        bc.evaluate(pd.Series(TRUTH), y_score=pd.Series(LISTS)[::-1])
