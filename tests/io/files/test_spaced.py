"""Text with only spaces between its fields."""

import pandas as pd
import pytest

import beyondchance as bc
from beyondchance.io.files.file_set import Files
from tests.checks import refused

FRAME = pd.DataFrame({"y": ["no", "yes", "no"], "gap": [1.5, None, 2], "p": ["no", "yes", "yes"]})
FORMS = {
    "single spaces": "y p\nno no\nyes yes\nno yes",
    "ragged": "\ufeff  y   p \r\n no no\r\n\r\nyes    yes  \r\nno yes\r\n",
    "title": "Scores of y and p in run 3\n\ny p\nno no\nyes yes\nno yes\n",
    "numpy": "# y p\nno no\nyes yes\nno yes\n",
    "R": '"y" "a b" "p"\n"1" "no" "x  y" "no"\n"2" "yes" NA "yes"\n"7" "no" "1,5" "yes"\n',
    "R with blanks": '"y" "a" "p"\n"1" "no"  "no"\n"2" "yes" 1 "yes"\n"3" "no" 2 "yes"\n',
    "R without quotes": "y p\n1 no no\n2 yes yes\n3 no yes\n",
    "lines in a cell": 'y  t  p\nno "a \n b" no\nyes c yes\nno "" yes\n',
    "to_csv": FRAME.to_csv(sep=" "),
    "to_csv without index": FRAME.to_csv(sep=" ", index=False),
    "to_string": FRAME.to_string(),
    "to_string without index": FRAME.to_string(index=False),
}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "t.txt"


@pytest.mark.parametrize("form", FORMS)
def test_the_form_makes_no_difference(path, form):
    path.write_bytes(FORMS[form].encode())
    result = bc.evaluate("y", "p", data=path, interval="none")
    assert (result.labels, result.confusion.counts.tolist()) == (["no", "yes"], [[1, 1], [0, 1]])


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("y p\nspam spam\nnot spam spam\n", 3),
        ("y   s   p\na   1   a\nb       b\n", 3),
        ("id y p time\n1 a a 2020-01-01 10:00\n2 b a 2020-01-01 11:00\n", 2),
    ],
)
def test_a_row_whose_columns_are_in_doubt_is_refused(path, text, line):
    path.write_text(text)
    with refused(f"line {line}", "quotes"):
        bc.evaluate("y", "p", data=path)


@pytest.mark.parametrize(
    ("text", "headers"),
    [
        ("land cover\nopen water\nclass 2\n", ["land cover"]),
        ("land cover\nclass 1\nclass 2\n", ["land cover"]),
        ('"a" "b"\n"a" 5 1\n"b" 2 7\n', ["", "a", "b"]),
        ("  a b\na 5 1\nb 2 7\n", ["", "a", "b"]),
    ],
)
def test_without_names_only_numbers_or_quotes_show_columns(path, text, headers):
    path.write_text(text)
    assert next(Files((str(path),)).sheets([], everything=True)).headers == headers


def test_padding_and_empty_cells_may_first_appear_late(path):
    path.write_text("y p s\n" + "a a 1\n" * 300 + " b  b 2 \nb a \n")
    assert bc.evaluate("y", "p", data=path).confusion.counts.tolist() == [[300, 0], [1, 1]]


def test_a_title_that_mentions_the_names_is_no_header(path):
    path.write_text("y against p\nobs,guess\na,a\nb,b\n")
    with refused("no column 'y'", "'obs'"):
        bc.evaluate("y", "p", data=path)
