"""The sizes of strata, in every form."""

import pandas as pd
import polars as pl
import pytest

import beyondchance as bc
from tests.checks import refused

TRUTH, MAPPED = list("aaabbbab"), list("aaaabbbb")
STRATA = [0] * 4 + [1] * 4
AREAS = {"a": 0.75 * 1000 + 0.25 * 9000, "b": 0.25 * 1000 + 0.75 * 9000}


def areas(sizes, strata=STRATA, **options):
    result = bc.evaluate(
        TRUTH, MAPPED, strata=strata, strata_sizes=sizes, interval="none", **options
    )
    return {name: area.value for name, area in result.areas.items()}


@pytest.mark.parametrize(
    "sizes",
    [
        {1: 9000, 0: 1000},
        {0.0: 1000, 1.0: 9000, 2.0: 0},
        pd.Series([9000, 1000], [1, 0]),
        pd.DataFrame({"stratum": [0, 1], "ha": [1000, 9000]}),
        pl.DataFrame({"stratum": [1, 0], "ha": [9000.0, 1000.0]}),
    ],
)
def test_sizes_in_memory(sizes):
    assert areas(sizes) == pytest.approx(AREAS)


@pytest.mark.parametrize(
    "text",
    [
        "stratum,ha\n1,9000\n0,1000\n",
        "\ufeffstratum;ha\r\n0;1000,0\r\n1;9000,0\r\n\r\n",
        '"","stratum","ha"\n"1",0,1000\n"2",1,9000\n',
        ",ha\n0,1000\n1,9000\n",
        "stratum,ha,note\n 0 ,1e3,x\n1.0,9000,\nTotal,10000,\n",
    ],
)
def test_sizes_in_a_file(text, tmp_path):
    (tmp_path / "sizes.csv").write_bytes(text.encode())
    assert areas(tmp_path / "sizes.csv") == pytest.approx(AREAS)


def test_a_last_stratum_as_large_as_the_rest_is_no_total():
    assert areas({1: 400, 0: 400}) == pytest.approx({"a": 400, "b": 400})


def test_another_column_of_sizes_can_be_named():
    sizes = pl.DataFrame({"stratum": [0, 1], "pixels": [5, 6], "ha": [1000, 9000]})
    assert areas(sizes, strata_size_column="ha") == pytest.approx(AREAS)
    with refused("'acres'", "'pixels'"):
        areas(sizes, strata_size_column="acres")


@pytest.mark.parametrize(
    ("sizes", "options", "fact"),
    [
        ({0: 1000}, {}, "stratum 1, with no size"),
        ({0: 1000, 1: 0}, {}, "no size above zero"),
        ({0: 1000, 1: 9000, 2: 5}, {}, "No row was drawn from the stratum 2"),
        ({0: -1, 1: 9000}, {}, "has 0 with -1"),
        ({0: None, 1: 9000}, {}, "has 0 with no size"),
        ({}, {}, "strata_sizes"),
        (pd.Series([1, 2, 3], [0, 1, 1]), {}, "strata_sizes"),
        ([1000, 9000], {}, "dict"),
        (None, {}, "go together"),
        ({0: 1, 1: 9}, {"strata": None}, "go together"),
        (None, {"strata": None, "finite_population": True}, "stratified sample"),
        ({0: 1, 1: 9}, {"finite_population": True}, "size 1 but 4 rows"),
        ({0: 1, 1: 9}, {"sample_weight": [1] * 8}, "sample_weight"),
        ({0: 1, 1: 9}, {"groups": [1, 2] * 4}, "groups"),
    ],
)
def test_sizes_that_do_not_fit_the_sample_are_refused(sizes, options, fact):
    with refused(fact):
        areas(sizes, **options)
