"""A table of predictions, in each form in which it can be given."""

from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from scipy import special

from tests.validation.rows.by_hand import SIZE


@pytest.fixture(scope="module")
def rows():
    random = np.random.default_rng(0)
    truth = random.integers(0, 2, SIZE)
    logit = (truth * 2 - 1 + random.normal(0, 1.3, SIZE)).round(3)
    return pl.DataFrame(
        {
            "truth": truth,
            "guess": (logit >= 0).astype(int),
            "other": random.integers(0, 2, SIZE),
            "logit": logit,
            "score": special.expit(logit),
            "year": random.integers(2018, 2023, SIZE),
            "sex": random.choice(["F", "M"], SIZE),
            "site": random.integers(0, 30, SIZE),
            "weight": random.integers(1, 5, SIZE) / 2,
            "day": [date(2023, 12, 1) + timedelta(int(x)) for x in random.integers(0, 70, SIZE)],
        }
    )


@pytest.fixture(params=["polars", "pandas", "csv", "csv in batches", "parquet"])
def saved(request, tmp_path, monkeypatch):
    """A table in each form in which it can be given."""
    if request.param == "csv in batches":
        monkeypatch.setattr("beyondchance.io.files.delimited.HEADER_SEARCH_ROWS", 2)
        monkeypatch.setattr("beyondchance.io.files.delimited.CHARACTERS_PER_BATCH", 3_000)
        running = "beyondchance.evaluation.accumulation.running_tally"
        monkeypatch.setattr(f"{running}._VALUES_PER_BATCH", 10**8)

    def save(table):
        if request.param in ("polars", "pandas"):
            return table.to_pandas() if request.param == "pandas" else table
        is_parquet = request.param == "parquet"
        path = tmp_path / ("t.parquet" if is_parquet else "t.csv")
        table.write_parquet(path) if is_parquet else table.write_csv(path)
        return path

    return save
