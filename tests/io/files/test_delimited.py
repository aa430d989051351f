"""Text files as people and spreadsheets save them."""

import pytest

import beyondchance as bc
from tests.checks import codes, refused

PLAIN = "y,p,s\n0,0,0.2\n1,1,0.9\n0,1,0.4\n1,1,0.3\n"


@pytest.fixture
def read(tmp_path):
    def evaluate(text, *columns, encoding="utf-8", **options):
        (path := tmp_path / "t.csv").write_bytes(text.encode(encoding))
        return bc.evaluate("y", *(columns or ["p"]), data=path, interval="none", **options)

    return evaluate


FORMS = {
    "windows lines": PLAIN.replace("\n", "\r\n"),
    "old mac lines": PLAIN.replace("\n", "\r"),
    "blank rows": PLAIN.replace("\n", "\n\n,,\n"),
    "title": "Model 3, as run in May\n\n" + PLAIN,
    "spaces": PLAIN.replace(",", " , "),
    "capitals": PLAIN.upper(),
    "decimal commas": "sep=;\n" + PLAIN.replace(",", ";").replace(".", ","),
    "percentages": "y|p|s\n0|0|20%\n1|1|90%\n0|1|40 %\n1|1|30%",
    "floats and booleans": "y,p,s\n0.0,FALSE,.2\n1,true,.9\n0,TRUE,.4\n1.0,True,.3\n",
}


@pytest.mark.parametrize("form", FORMS)
def test_the_form_makes_no_difference(read, form):
    result = read(FORMS[form], "p", "s")
    assert result.confusion.counts.tolist() == [[1, 1], [0, 2]]
    assert result["brier"].value == pytest.approx((0.04 + 0.01 + 0.16 + 0.49) / 4)


@pytest.mark.parametrize(
    ("encoding", "label"),
    [
        *((e, x) for e in ("utf-8", "cp1252") for x in ("°", "½", "€", "café", "charset=utf-16 é")),
        *((e, "猫") for e in ("utf-8", "utf-8-sig", "utf-16")),
    ],
)
@pytest.mark.parametrize("before", [0, 2000])
def test_short_and_long_files_are_decoded_rightly(read, encoding, label, before):
    text = "y,p\n" + "b,b\n" * before + f"{label},b\n{label},{label}\n"
    assert read(text, encoding=encoding).labels == ["b", label]


def test_none_and_na_are_labels_with_a_finding(read):
    result = read("y,p\nNone,None\nLow,None\nNA,NA\nLow,Low\n")
    assert (result.n, result.labels) == (4, ["Low", "NA", "None"])
    assert "missing_word_as_label" in codes(result)


@pytest.mark.parametrize(("label", "warns"), [("Total", 1), ("GRAND TOTAL", 1), ("ALL", 0)])
def test_a_row_of_totals_gets_a_finding(read, label, warns):
    result = read(f"y,p\na,a\nb,b\nb,a\n{label},3\n")
    assert ("total_as_label" in codes(result)) == warns


def test_na_among_numbers_is_missing(read):
    with refused("'p'", "'NA'", "line 3", "drop_invalid=True"):
        read("y,p\n1,1\n2,NA\n2,2\n")


def test_a_number_spelled_two_ways_keeps_the_labels_text(read):
    result = read("y,p\n2.1,2.1\n2.10,2.1\n07,7\n7,7\n")
    assert (result.labels, result["accuracy"].value) == (["07", "2.1", "2.10", "7"], 0.5)
    assert "numbers_kept_as_text" in codes(result)


def test_other_numbers_are_numbers(read):
    assert read("y,p\n10,1e1\n02,2\n").labels == [2, 10]


def test_a_cell_may_hold_a_whole_document(read):
    assert read(f"y,p,text\na,a,{'x' * 1_000_000}\nb,a,short\n").n == 2


def test_columns_may_be_named_like_their_labels(read):
    assert read("y,p\ny,p\np,y\np,p\n").confusion.counts.tolist() == [[1, 1], [1, 0]]


@pytest.mark.parametrize(
    ("text", "facts"),
    [
        ("", ["empty"]),
        ("y,p\n", ["no rows"]),
        ("y,p\na,b,\nb,b,\n", ["line 2", "3 fields", "2 in the header"]),
        ("y,p\na,a\nb", ["line 3", "truncated"]),
        ('y,p\na,a\nb,"b\na,a\n', ["line 3", "quote"]),
        ('y,p,note\na,a,"two\nlines"\nb,,\n', ["'p'", "line 4"]),
        ("y,p,p\na,a,b\n", ["'p'", "positions 2 and 3"]),
        ("y,p\na,a\nb,b\ny,p\na,b\n", ["header", "line 4"]),
        ("y,p\n\0\0", ["not text"]),
    ],
)
def test_a_damaged_file_is_refused(read, text, facts):
    with refused("t.csv", *facts):
        read(text)


@pytest.mark.parametrize(
    ("right", "wrong", "ratio"),
    [
        ("1.200,5", "0,5", 2401),
        ("1,200.5", "0.5", 2401),
        ("1 200", "3", 400),
        ("1.125", "9", 1 / 8),
    ],
)
def test_grouped_digits_are_read_where_the_marks_are_clear(read, right, wrong, ratio):
    result = read(f"y;p;w\na;a;{right}\nb;a;{wrong}\n", sample_weight="w")
    assert result["accuracy"].value == pytest.approx(ratio / (ratio + 1))


@pytest.mark.parametrize("weight", ["1,200", "1.200"])
def test_a_mark_that_could_be_either_is_refused(read, weight):
    with refused("'w'", weight, "line 2", "thousands"):
        read(f"y;p;w\na;a;{weight}\nb;a;900\n", sample_weight="w")


@pytest.mark.parametrize(
    ("text", "columns", "metric", "value"),
    [
        ("y,p\nNone,None\nMild,None\nNA,NA\nNone,Mild\nMild,Mild\nNA,NA\n", ["p"], "kappa", 1 / 2),
        ("y,p\n1.1,1.1\n1.10,1.1\n01,1\n1,1\n", ["p"], "accuracy", 1 / 2),
        ("y;s\n0;0,2\n1;0,9\n0;0,4\n1;0,3\n", [None, "s"], "roc_auc", 3 / 4),
    ],
)
def test_files_that_type_inference_would_corrupt(read, text, columns, metric, value):
    assert read(text, *columns)[metric].value == pytest.approx(value)
