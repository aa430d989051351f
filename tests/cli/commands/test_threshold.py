"""`beyondchance threshold`."""

from pathlib import Path

import pytest

import beyondchance as bc

ROWS = "rows.csv --truth truth --score score"


@pytest.fixture
def threshold(command):
    return command["threshold"]


def test_it_finds_the_best_cut(threshold):
    # From 0.2 up, all five of 'yes' are caught, with two of 'no'.
    result = threshold.json(f"{ROWS} --positive yes --metric f1")
    assert (result["threshold"], result["value"]) == (0.2, pytest.approx(10 / 12))
    assert "'yes' if score >= 0.2" in threshold.text(f"{ROWS} --positive yes --metric f1")


def test_flags_reach_the_library(threshold):
    Path("costs.csv").write_text(",no,yes\nno,0,1\nyes,5,0\n")
    found = threshold.json(
        f"{ROWS} --positive no --lower-is-positive --metric kappa_weighted --level 0.8 --seed 2 "
        "--kappa-weights costs.csv --sample-weight weight --group site"
    )
    expected = bc.best_threshold(
        "truth",
        "score",
        "kappa_weighted",
        data="rows.csv",
        positive="no",
        lower_is_positive=True,
        kappa_weights="costs.csv",
        sample_weight="weight",
        groups="site",
        level=0.8,
        seed=2,
    ).to_dict()
    for key in ("verdict", "expected", "sweep"):
        assert found[key] == expected[key]


@pytest.mark.parametrize(
    ("arguments", "facts"),
    [
        ("", ["--positive"]),
        ("--positive yes --metric brier", ["--metric", "'brier'"]),
        ("--positive yes --metric kappa_weighted", ["--kappa-weights"]),
        ("--positive yes --html rows.csv", ["also an input"]),
    ],
)
def test_bad_usage_is_refused(threshold, arguments, facts):
    threshold.refuses(f"{ROWS} {arguments}", *facts)
