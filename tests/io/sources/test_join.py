"""Tables joined by id, and files that should have been."""

import datetime
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.metrics import cohen_kappa_score

import beyondchance as bc
from tests.checks import assert_same, refused
from tests.cli.conftest import Command
from tests.io.tables import USES, table

ROWS = table().with_row_index("id")
LEFT = ROWS["id", "truth"]
RIGHT = ROWS.drop("truth").sample(fraction=1, shuffle=True, seed=0)
FORMS = {
    "csv": lambda rows, stem: rows.write_csv(f"{stem}.csv") or f"{stem}.csv",
    "parquet": lambda rows, stem: rows.write_parquet(f"{stem}.parquet") or f"{stem}.parquet",
    "polars": lambda rows, _: rows,
    "pandas": lambda rows, _: rows.to_pandas().set_axis(np.arange(len(rows))[::-1]),
    "arrow": lambda rows, _: rows.to_arrow(),
    "arrays": lambda rows, _: {column.name: column.to_numpy() for column in rows},
    "lists": lambda rows, _: rows.to_dict(as_series=False),
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(params=["in memory", "on disk"])
def anywhere(request, monkeypatch):
    if request.param == "on disk":
        monkeypatch.setattr("beyondchance.io.sources.buckets.MOST_BYTES_HELD", 0)
        monkeypatch.setattr("beyondchance.io.sources.matching.BUCKETS", 4)
        monkeypatch.setattr("beyondchance.io.files.formats.VALUES_PER_BATCH", 100)


def joined(left, right, on="id", **more):
    """Of two CSV files with this content."""
    Path("left.csv").write_text(left)
    Path("right.csv").write_text(right)
    return bc.evaluate("y", "p", data="left.csv", join="right.csv", on=on, **more)


@pytest.mark.parametrize("use", ["probabilities", "groups"])
def test_the_result_is_that_of_the_merged_file(anywhere, use):
    left, right = FORMS["parquet"](LEFT, "left"), FORMS["csv"](RIGHT, "right")
    found = bc.evaluate("truth", data=left, join=right, on="id", **USES[use])
    merged = bc.evaluate("truth", data=FORMS["parquet"](ROWS, "merged"), **USES[use])
    assert_same(found.to_dict()["metrics"], merged.to_dict()["metrics"])


@pytest.mark.parametrize("left", ["csv", "pandas"])
@pytest.mark.parametrize("right", FORMS)
def test_an_id_with_no_match_is_a_missing_value(left, right):
    tables = {"data": FORMS[left](LEFT, "left"), "on": "id"}
    tables["join"] = FORMS[right](RIGHT.filter(pl.col("id") != 5), "right")
    place = "line 7 of left.csv" if left == "csv" else "position 5"
    with refused("column 'guess'", place, "id '5' has no match", "drop_invalid"):
        bc.evaluate("truth", "guess", **tables)
    result = bc.evaluate("truth", "guess", drop_invalid=True, **tables)
    rest = ROWS.filter(pl.col("id") != 5)
    assert (result.n, result.dropped) == (len(rest), 1)
    assert result["kappa"].value == pytest.approx(cohen_kappa_score(rest["truth"], rest["guess"]))


def test_a_bad_cell_is_placed_in_its_own_file(anywhere):
    Path("left.csv").write_text("id,y\n1,0\n2,1\n3,1\n")
    Path("part1.csv").write_text("id,p\n3,0.9\n")
    Path("part2.csv").write_text("id,p\n\n2,0.8\n1,high\n")
    with refused("'high' on line 4 of part2.csv"):
        bc.evaluate("y", y_score="p", data="left.csv", join="part*.csv", on="id")


def test_a_repeated_id_is_refused_on_either_side(anywhere):
    with refused("right.csv repeats id '2'", "line 2 of right.csv", "line 4 of right.csv"):
        joined("id,y\n1,a\n2,b\n", "id,p\n2,a\n1,a\n2,b\n")
    with refused("left.csv repeats id '1'", "line 2 of left.csv", "line 4 of left.csv"):
        joined("id,y\n1,a\n2,b\n1,a\n", "id,p\n2,a\n1,a\n")


def test_blank_ids_match_nothing(anywhere):
    left, right = "id,y\n1,a\n,b\n2,b\n ,a\n", "id,p\n,b\n,a\n2,b\n1,a\n"
    with refused("line 3 of left.csv", "blank id"):
        joined(left, right)
    assert joined(left, right, drop_invalid=True).n == 2


def test_ids_are_text():
    assert joined("id,y\n7,a\n007,b\n", "id,p\n007,b\n 7,a\n")["accuracy"].value == 1
    with refused("No id is in both", "id '007'", "id '7'"):
        joined("id,y\n007,a\n", "id,p\n7,a\n")


@pytest.mark.parametrize(
    "ids",
    [
        [7.0, 8.5],
        [2**62, 2**62 + 1],
        [True, False],
        [datetime.date(2020, 1, 1), datetime.date(2020, 1, 2)],
        [datetime.datetime(2020, 1, 1), datetime.datetime(2020, 1, 1, 0, 0, 0, 500_000)],
        [datetime.datetime(2020, 1, 1, hour, tzinfo=datetime.UTC) for hour in (0, 9)],
    ],
    ids=str,
)
def test_an_id_is_the_same_in_every_format(ids):
    left, right = (pl.DataFrame({"id": ids, name: ["a", "b"]}) for name in "yp")
    right.to_pandas().to_csv("pandas.csv")
    data = FORMS["parquet"](left, "left")
    for join in ("pandas.csv", *(FORMS[form](right[::-1], "x") for form in ("csv", "pandas"))):
        assert bc.evaluate("y", "p", data=data, join=join, on="id")["accuracy"].value == 1


def test_an_id_may_have_several_columns():
    left, right = "a,b,y\n1,11,x\n11,1,y\n1,1,y\n", "b,a,p\n1,1,y\n1,11,y\n11,1,x\n"
    assert joined(left, right, ["a", "b"])["accuracy"].value == 1


def test_the_id_may_be_a_pandas_index():
    left, right = (rows.to_pandas().set_index("id") for rows in (LEFT, RIGHT))
    kappa = bc.evaluate("truth", "guess", data=left, join=right, on="id")["kappa"].value
    assert kappa == pytest.approx(cohen_kappa_score(ROWS["truth"], ROWS["guess"]))


def test_a_name_in_several_tables_takes_the_stem_of_its_own():
    FORMS["csv"](LEFT, "solution")
    for stem, name in (("old", "guess"), ("new", "rival")):
        FORMS["csv"](RIGHT.select("id", truth=name, extra=name), stem)
    tables = "solution.csv --join old.csv --join new.csv --on id --truth truth"
    found = Command("compare").json(f"{tables} --pred old.truth --pred new.truth")["models"]
    for model, name in (("old.truth", "guess"), ("new.truth", "rival")):
        kappa = cohen_kappa_score(ROWS["truth"], ROWS[name])
        assert found[model]["metrics"]["kappa"]["value"] == pytest.approx(kappa)
    Command("evaluate").refuses(f"{tables} --pred extra", "'old.extra' or 'new.extra'")
    Command("evaluate").refuses(f"{tables} --pred truth", "against itself", "--pred old.truth")


def test_a_joined_column_may_hold_lists_or_decimal_commas():
    left = pd.DataFrame({"id": [1, 2], "y": [0, 1]})
    Path("right.csv").write_text("id;p;q\n2;[0.25, 0.75];0,75\n1;[0.5, 0.5];0,5\n")
    for name in "pq":
        result = bc.evaluate("y", y_score=name, data=left, join="right.csv", on="id")
        assert result["log_loss"].value == pytest.approx(-np.log([0.5, 0.75]).mean())


@pytest.mark.parametrize(
    ("options", "facts"),
    [
        ({"on": None}, ["join needs", "on='id'"]),
        ({"join": None}, ["no table to join"]),
        ({"on": "guess"}, ["data has no column 'guess'"]),
        ({"on": "truth"}, ["join has no column 'truth'"]),
        ({"join": 3}, ["join is of type int"]),
        ({"join": {"id": [0, 1], "guess": ["a"]}}, ["2 rows", "has 1"]),
        ({"data": None}, ["as data"]),
        ({"scheduler": "anywhere"}, ["one machine"]),
    ],
)
def test_an_incomplete_join_is_explained(options, facts):
    with refused(*facts):
        bc.evaluate("truth", "guess", **{"data": LEFT, "join": RIGHT, "on": "id", **options})


@pytest.mark.parametrize("name", ["truth", "guess"])
def test_stacked_files_are_answered_with_a_join_that_works(name):
    FORMS["csv"](LEFT, "solution")
    FORMS["csv"](RIGHT.select("id", pl.col("guess").alias(name)), "submission")
    command = Command("evaluate")
    done = command.run(f"solution.csv submission.csv --truth truth --pred {name}")
    assert done.exit_code == 2
    assert "stacked, not joined" in done.stderr
    found = command.json(done.stderr.partition("pass: ")[2])["metrics"]["kappa"]["value"]
    assert found == pytest.approx(cohen_kappa_score(ROWS["truth"], ROWS["guess"]))


def test_a_column_is_not_scored_against_itself():
    for data in (ROWS, FORMS["csv"](ROWS, "rows")):
        with refused("y_true and y_pred both name column 'truth'"):
            bc.evaluate("truth", "TRUTH", data=data)
        with refused("y_true and y_score both name column 'half'"):
            bc.best_threshold("half", "half", data=data)


def test_the_truth_may_be_passed_twice_where_that_can_be_meant():
    assert bc.evaluate(ROWS["truth"], ROWS["truth"])["kappa"].value == 1
    assert bc.compare("truth", ["truth", "guess"], data=ROWS).models["truth"]["kappa"].value == 1
