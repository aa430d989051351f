"""Tables are written with their values whole, or not at all."""

import csv
import datetime as dt
import json
from decimal import Decimal

import polars as pl
import pytest

from beyondchance.io.output.tables import write_table
from tests.checks import refused

FRAME = pl.DataFrame(
    {
        "*": ["007", None],
        "^.*$": [2**62 + 1, None],
        "price": [Decimal("12345678901234567890.10"), None],
        "day": [dt.date(2024, 2, 29), None],
        "tags": [[{"name": "it's", "on": True, "note": None}], None],
    }
)


def test_parquet_keeps_values_and_types(tmp_path):
    write_table([FRAME, FRAME], tmp_path / "table", ".parquet")
    written = pl.read_parquet(tmp_path / "table")
    assert (written.schema, written.rows()) == (FRAME.schema, FRAME.rows() * 2)


def test_csv_keeps_values_where_types_differ_between_parts(tmp_path):
    other = pl.DataFrame({"^.*$": [1.5], "day": ["soon"], "tags": [3]})
    write_table([FRAME, other], tmp_path / "table", ".csv")
    header, first, blank, last = csv.reader((tmp_path / "table").read_text().splitlines())
    assert header == FRAME.columns
    assert first[:4] == ["007", str(2**62 + 1), "12345678901234567890.10", "2024-02-29"]
    assert json.loads(first[4]) == FRAME["tags"].to_list()[0]
    assert (blank, last) == ([""] * 5, ["", "1.5", "", "soon", "3"])


@pytest.mark.parametrize(("suffix", "limit"), [(".parquet", 100), (".csv", 100), (".csv", 50_000)])
def test_a_full_disk_is_a_plain_error(suffix, limit, tmp_path):
    resource = pytest.importorskip("resource")
    frame = pl.DataFrame({"text": ["long but easily packed"] * 20_000})
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    with refused("Can't write the table", "too large"):
        try:
            resource.setrlimit(resource.RLIMIT_FSIZE, (limit, before[1]))
            write_table([frame], tmp_path / "table", suffix)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, before)
