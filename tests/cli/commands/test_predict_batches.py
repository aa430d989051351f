"""`beyondchance predict` writes the same in batches as at once."""

import shutil
from pathlib import Path

import polars as pl
import pytest

from tests.training.synthetic import VERSION_1

# The first rows alone would not show the unnamed column, the decimal mark or any fault.
NEW = "home;;income\n" + "own;;50,125\n" * 5 + "castle;late;30,5\nrent;;lots\n;;\nrent;=1;\n" * 2


@pytest.mark.parametrize("out", ["out.csv", "out.parquet", "-"])
@pytest.mark.parametrize(
    "limit",
    ["io.files.delimited.CHARACTERS_PER_BATCH", "training.saved_model.predict_files.ROWS_AT_ONCE"],
)
def test_the_batch_size_makes_no_difference(command, monkeypatch, out, limit):
    shutil.copy(VERSION_1, "model")
    Path("new.csv").write_text(NEW)

    def predicted():
        done = command["predict"].run(f"model new.csv --out {out}")
        assert done.exit_code == 0, done.stderr
        read = pl.read_parquet if out == "out.parquet" else pl.read_csv
        table = read(done.stdout.encode() if out == "-" else out)
        return table.with_columns(pl.col("p_bad", "p_good").round(9)), done.stderr

    whole, notes = predicted()
    monkeypatch.setattr("beyondchance.io.files.delimited.HEADER_SEARCH_ROWS", 2)
    monkeypatch.setattr(f"beyondchance.{limit}", 3)
    found, found_notes = predicted()
    assert (len(found), found.schema, found_notes) == (11, whole.schema, notes)
    assert found.rows() == whole.rows()


def test_a_fault_in_a_late_batch_leaves_no_output(command, monkeypatch):
    monkeypatch.setattr("beyondchance.io.files.delimited.CHARACTERS_PER_BATCH", 1000)
    shutil.copy(VERSION_1, "model")
    Path("new.csv").write_text("home,income\n" + "own,50\n" * 400 + "own\n")
    before = set(Path().iterdir())
    for out in ("out.csv", "-"):
        done = command["predict"].run(f"model new.csv --out {out}")
        assert (done.exit_code, done.stdout, set(Path().iterdir())) == (2, "", before)
        assert "line 402" in done.stderr
