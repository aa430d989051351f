"""Rows that stand for counts, and truths that stand for nothing."""

import pytest

import beyondchance as bc
from tests.checks import codes


def test_a_long_table_without_its_counts_is_a_serious_finding(tmp_path):
    (path := tmp_path / "t.csv").write_text(
        "y,p,n\nno,no,500\nno,yes,50\nyes,no,100\nyes,yes,350\n"
    )
    assert "look like a table of counts" in bc.evaluate("y", "p", data=path).verdict
    assert "rows_like_counts" not in codes(bc.evaluate("y", "p", data=path, frequency="n"))


@pytest.mark.parametrize(
    ("classes", "extra", "is_flagged"),
    [
        ([0, 1], -100, True),
        ([0, 1, 2], -1, True),
        ([0, 1], 255, True),
        (["1:no", "2:yes"], "1:?", True),
        ([0, 1], -1, False),
        (range(255), 255, False),
        (["yes", "no"], "why?", False),
        ([0], 255, False),
    ],
)
def test_a_code_for_not_labelled_is_a_serious_finding(classes, extra, is_flagged):
    sides = [*classes, extra], [*classes, classes[0]]
    result = bc.evaluate(*sides, interval="none")
    assert ("not labelled" in result.verdict) == is_flagged
    declared = bc.evaluate(*sides, labels=sides[0], interval="none")
    assert "class_like_placeholder" not in codes(declared)
