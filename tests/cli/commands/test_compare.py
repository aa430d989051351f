"""`beyondchance compare`."""

from pathlib import Path

import pytest

import beyondchance as bc

ROWS = "rows.csv --truth truth --positive yes"


@pytest.fixture
def compare(command):
    return command["compare"]


def test_german_credit(compare, reference_data):
    result = compare.json(
        "- --truth Class --positive Bad --pred logit=pred_logit --pred tree=pred_tree "
        "--score logit=p_bad_logit --score tree=p_bad_tree",
        (reference_data / "predictions" / "german_credit_scores.csv").read_text(),
    )
    (pair,) = result["pairs"]
    area, accuracy = (pair["differences"][name] for name in ("roc_auc", "accuracy"))
    assert (pair["a"], pair["b"]) == ("logit", "tree")
    known = pytest.approx([3.829144, 0.000128590, 0.115684], rel=1e-5)  # pROC, binom.test
    assert [area["z"], area["p"], accuracy["p"]] == known
    assert result["verdict"].startswith("'logit' is better than 'tree'")


def test_flags_reach_the_library(compare):
    found = compare.json(
        f"{ROWS} --pred guess --score new=score --threshold 0.35 --sample-weight weight "
        "--group site --by guess --interval classical --level 0.9 --seed 2"
    )
    expected = bc.compare(
        "truth",
        ["guess"],
        {"new": "score"},
        data="rows.csv",
        positive="yes",
        threshold=0.35,
        sample_weight="weight",
        groups="site",
        by="guess",
        interval="classical",
        level=0.9,
        seed=2,
    ).to_dict()
    for key in ("pairs", "verdict"):
        assert found[key] == expected[key]
        assert found["segments"]["no"][key] == expected["segments"]["no"][key]


def test_a_model_may_have_a_probability_per_class(compare):
    rows = "y,a0,a1,a2,b0,b1,b2\n0,1,0,0,1,0,0\n1,0,1,0,1,0,0\n2,0,0,1,0,0,1\n"
    (pair,) = compare.json("- --truth y --score a=a0,a1,a2 --score b=b0,b1,b2", rows)["pairs"]
    assert pair["differences"]["brier"]["value"] == pytest.approx(-2 / 3)


def test_the_report_fits_the_terminal_and_the_page_is_written(compare):
    text = compare.text(f"{ROWS} --pred guess --pred truth --score score --all --html out.html")
    assert max(map(len, text.splitlines())) <= 80
    assert "Holm p" in text
    assert "Holm p" in Path("out.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("arguments", "facts"),
    [
        ("", ["not 0", "--pred", "--score"]),
        ("--pred guess", ["not 1"]),
        ("--pred guess --pred guess", ["'guess' twice"]),
        ("--pred guess --pred a=", ["NAME=COL", "'a='"]),
        ("--pred guess --score =score", ["--score", "NAME=COL"]),
        ("--pred guess --pred gues", ["'gues'", "'guess'"]),
        ("--pred guess --score weight", ["in common", "--threshold"]),
        ("--pred guess --pred truth --html rows.csv", ["also an input"]),
    ],
)
def test_bad_usage_is_refused(compare, arguments, facts):
    compare.refuses(f"{ROWS} {arguments}", *facts)
