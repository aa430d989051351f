"""Classes that look like a measurement, or like sets of labels."""

from functools import partial

import numpy as np
import pandas as pd
import pytest

import beyondchance as bc
from tests.checks import codes, refused

evaluate = partial(bc.evaluate, interval="none")


def result_for(labels, /, **options):
    truth = list(labels) * 3
    return evaluate(truth, truth[:-1] + truth[:1], **options)


SUSPECT = [
    ("classes_like_measurement", np.arange(400, 640) / 100),
    ("classes_like_measurement", [0, 1 / 3, 2 / 3, 1]),
    ("classes_like_measurement", [1, 1.33, 1.67, 2, 2.33]),
    ("classes_like_measurement", [0, 0.2, 0.4, 0.6, 0.8, 1]),
    ("classes_like_measurement", np.arange(5, 26) / 5),
    ("classes_like_sets", ["a", "b", "a,b"]),
    ("classes_like_sets", ["a", "b", "c", "a, b", "b, c"]),
    ("classes_like_sets", ["a|b", "b|c", "a|c"]),
    ("classes_like_sets", ["a", "b", "c", "a;b;c"]),
    ("classes_like_sets", ["1", "2", "14", "1,2", "2,14"]),
    ("classes_like_sets", ["['a']", "['a', 'b']"]),
    ("classes_like_sets", ['["a","b"]', '["c"]']),
    ("classes_like_sets", ["['a' 'b']", "['c']"]),
    ("classes_like_sets", ["[1]", "[2]", "[1, 2]"]),
    ("classes_like_sets", ["[1, 0, 1]", "[0, 1, 0]"]),
]


@pytest.mark.parametrize(("code", "labels"), SUSPECT)
def test_the_finding_is_serious_until_the_labels_are_declared(code, labels):
    assert [x.code for x in result_for(labels).findings if x.serious] == [code]
    assert code not in codes(result_for(labels, labels=list(labels)))


@pytest.mark.parametrize(
    "labels",
    [
        np.arange(1, 11) / 2,
        np.arange(41) / 2,
        np.arange(4, 25) / 4,
        [0, 0.5, 1],
        [1, 1.3, 1.7, 2, 2.3, 2.7, 3, 3.3, 3.7, 4, 5],
        range(1000),
        ["tench, Tinca tinca", "maillot", "maillot, tank suit", "crane"],
        ["Smith, John", "Smith, Jane", "Doe, John", "Doe, Jane"],
        ["Yes", "Yes, surely", "No", "No, surely"],
        ["animal", "animal|cat", "animal|dog"],
        ["[0,10]", "[10,20]", "[20,30]", "[30,40]"],
        ["(0, 1]", "(1, 2]", "(2, 3]"],
        ["1", "1,5", "2", "2,5", "5"],
        ["0|0", "0|1", "1|0", "1|1"],
        ["[1, 0, 0]", "[0, 1, 0]", "[0, 0, 1]"],
        ["under 1,000", "1,000 to 5,000", "over 5,000"],
    ],
)
def test_honest_classes_get_no_serious_finding(labels):
    assert not any(finding.serious for finding in result_for(labels).findings)


def test_a_measurement_with_few_repeats_is_refused_on_either_side():
    measured = np.random.default_rng(0).uniform(1, 5, 60)
    with refused("y_true", "measurements", "positive_if"):
        evaluate(measured, measured.round(1))
    with refused("y_pred", "measurements", "y_score"):
        evaluate((measured * 2).round() / 2, measured)


def test_real_label_sets_are_noticed(reference_data):
    rows = pd.read_csv(reference_data / "deep" / "goemotions.csv").dropna()
    assert "classes_like_sets" in codes(evaluate(rows["emotions"], rows["predicted"]))


@pytest.mark.parametrize(
    ("labels", "are_sets"),
    [
        ("1 2 3 14 1,2 3,14", True),
        ("1 1,5 2 2,5 3 5", False),
        ("1,0 1,3 1,7 2,0 2,3 2,7 3,0 3,3 3,7 4,0", False),
    ],
)
def test_pairs_in_a_file_that_may_have_decimal_commas(tmp_path, labels, are_sets):
    rows = "".join(f"{label}\t{label}\n" for label in labels.split() * 3)
    (path := tmp_path / "rows.tsv").write_text(f"y\tp\n{rows}")
    assert ("classes_like_sets" in codes(evaluate("y", "p", data=path))) == are_sets
