"""Rows of types, units or further names under the header."""

import pandas as pd
import pytest

import beyondchance as bc
from tests.checks import refused
from tests.io.files.test_formats import workbook

ROWS = "no,no,0.2\nyes,yes,0.9\nno,yes,0.6\n" * 12
LABELS = "no,no\nyes,yes\nno,yes\n" * 12


def evaluate(folder, text, **options):
    (path := folder / "t.csv").write_text(text)
    return bc.evaluate("y", "p", data=path, interval="none", **options)


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("y,p,s\nno yes,no yes,continuous\nclass,meta,meta\n" + ROWS, "lines 2 and 3"),
        ("y,p\nno yes,no yes\nclass,meta\nno,no\nyes,no\n", "lines 2 and 3"),
        ("y,p,s\n[-],[-],[mg/l]\n" + ROWS, "line 2"),
        ("y,p\n<chr>,<chr>\na,a\nb,b\n", "line 2"),
        ("|y|p|\n|---|:---|\n|a|a|\n", "line 2"),
        ("y,p\nobserved,predicted\n" + LABELS, "line 2"),
        ("y,p\nobserved,predicted\n" + "0,0\n1,1\n" * 3, "line 2"),
    ],
    ids=["types and roles", "labels alone", "units", "types", "rule", "names", "over numbers"],
)
def test_further_header_rows_are_refused(tmp_path, text, place):
    with refused(place, "further header row"):
        evaluate(tmp_path, text, drop_invalid=True)


def test_two_levels_of_names_are_refused_or_read_by_the_lower(tmp_path):
    names = pd.MultiIndex.from_tuples([("y", "true"), ("p", "guess"), ("s", 0), ("s", 1)])
    frame = pd.DataFrame([["a", "a", 0.8, 0.2], ["b", "a", 0.6, 0.4]] * 20, columns=names)
    with refused("line 2"):
        evaluate(tmp_path, frame.to_csv())
    assert bc.evaluate("true", "guess", data=tmp_path / "t.csv")["accuracy"].value == 0.5


def test_a_row_of_units_in_a_workbook_is_refused(tmp_path):
    rows = [["y", "p", "dose"], ["class", "class", "mg"], *[["a", "a", 1], ["b", "a", 2]] * 4]
    with refused("row 2", "'mg'"):
        bc.evaluate("y", "p", data=workbook(tmp_path, rows=rows))


@pytest.mark.parametrize(
    "text",
    [
        "y,p,s\nrare,odd,0.5\n" + ROWS,
        "y,p,s\nrare,rare,NA\n" + ROWS,
        "y,p,s\nno,failed,timeout\n" + ROWS,
        "y,p\nrare,rare\n" + LABELS,
        "y,p\nV10,V10\n" + "250,250\n401,250\n" * 9,
        "y,p\nint,str\nstr,str\nint,int\n",
        "y,p\na,b\nc,d\ne,a\n",
    ],
    ids=range(7),
)
def test_an_unusual_first_row_is_data(tmp_path, text):
    assert evaluate(tmp_path, text).n == text.count("\n") - 1
