"""Training on selected rows gives the result of a table that holds only those."""

import numpy as np
import polars as pl
import pytest
from sklearn.linear_model import LogisticRegression

import beyondchance as bc
from tests.checks import assert_same, refused


@pytest.fixture
def rows():
    random = np.random.default_rng(0)
    x = random.normal(size=120).round(3)
    affinity = (7 + x + random.normal(size=120)).round(2)
    return pl.DataFrame({"x": x, "affinity": affinity, "kind": ["Ki", "Ki", "IC50"] * 40})


def only_ki(rows):
    return rows.filter(kind="Ki").with_columns(affinity=pl.col("affinity") >= 7)


@pytest.mark.parametrize("form", ["csv", "pandas"])
def test_excluded_rows_have_no_say_in_the_features(rows, tmp_path, form):
    junk = (
        pl.when(pl.col("kind") == "Ki").then(pl.col("x").cast(pl.String)).otherwise(pl.lit("n.d."))
    )
    rows.with_columns(x=junk).write_csv(path := tmp_path / "rows.csv")
    data = path if form == "csv" else rows.to_pandas()
    options = {"y": "affinity", "n_jobs": 1}
    result = bc.cross_validate("logistic", data=data, where="kind=Ki", positive_if=">=7", **options)
    expected = bc.cross_validate("logistic", data=only_ki(rows), **options)
    assert_same(result.to_dict()["metrics"], expected.to_dict()["metrics"])
    assert (result.n, result.excluded, result.dropped, result.labels) == (80, 40, 0, [False, True])
    assert result.predictions["row"].max() > 100  # still numbered as they were given


def test_a_model_of_ones_own_gets_the_rows_that_are_left(rows):
    X, y = rows.select("x").to_numpy(), np.where(rows["affinity"] >= 7, "high", "low")
    masked, kept = np.where(rows["kind"] == "Ki", y, "?"), (rows["kind"] == "Ki").to_numpy()
    expected = bc.cross_validate(LogisticRegression(), X[kept], y[kept] == "high", n_jobs=1)
    for options in ({"y": masked, "ignore_labels": "?"}, {"y": y, "where": kept}):
        options |= {"recode": {"high": True, "low": False}, "n_jobs": 1}
        result = bc.cross_validate(LogisticRegression(), X, **options)
        assert_same(result.to_dict()["metrics"], expected.to_dict()["metrics"])
    with refused("positions in cv"):
        bc.cross_validate("logistic", X, y, where=kept, cv=[(range(60), range(60, 120))])


def test_a_tuned_model_predicts_the_classes_that_were_made(rows, tmp_path):
    options = {"y": "affinity", "model": "logistic", "trials": 2, "cv": 2, "n_jobs": 1}
    result = bc.tune(data=rows, where="kind=Ki", positive_if=">=7", **options)
    result.model.save(tmp_path / "model")
    expected = bc.tune(data=only_ki(rows), **options).model.predict(only_ki(rows))
    assert bc.load_model(tmp_path / "model").predict(only_ki(rows)).tolist() == expected.tolist()
    assert result.excluded == 40
