"""`require`."""

import json

import pytest
from scipy import stats

import beyondchance as bc
from tests.checks import refused

TABLE = bc.ConfusionMatrix([[40, 10], [5, 45]])  # accuracy 0.85, from 0.765 to 0.914


def outcome(text, table=TABLE):
    (own,) = bc.evaluate(table, require=text).requirements
    return own


@pytest.mark.parametrize(
    ("text", "end", "met"),
    [
        ("accuracy>=0.75", "low", True),
        ("accuracy>=0.8", "low", False),
        (" Accuracy > 75 % ", "low", True),
        ("accuracy<=.9", "high", False),
        ("accuracy<0.095e+1", "high", True),
    ],
)
def test_the_cautious_end_decides(text, end, met):
    own = outcome(text)
    assert own.limit == pytest.approx(getattr(stats.binomtest(85, 100).proportion_ci(), end))
    assert own.met is met


def test_only_a_strict_condition_fails_at_the_limit():
    low = bc.evaluate(TABLE)["kappa"].low
    result = bc.evaluate(TABLE, require=[f"kappa>={low!r}", f"kappa>{low!r}"])
    assert [own.met for own in result.requirements] == [True, False]


@pytest.mark.parametrize("text", ["kappa>=-1", "kappa<=1"])
def test_an_undefined_metric_meets_nothing(text):
    own = outcome(text, bc.ConfusionMatrix([[9, 0], [0, 0]]))
    stored = json.loads(json.dumps(own.to_dict(), allow_nan=False))
    assert (stored["limit"], stored["met"]) == (None, False)


def test_a_target_is_shown_as_it_was_given():
    assert str(outcome("accuracy>=0.9999999")) == "accuracy >= 0.9999999"
    assert str(outcome("accuracy>=99.9%")) == "accuracy >= 0.999"


@pytest.mark.parametrize(
    ("require", "facts"),
    [
        ("kappa=0.6", ["'kappa=0.6'", "kappa>=0.6"]),
        ("kappa", ["quotes"]),
        (0.6, ["require has 0.6", "kappa>=0.6"]),
        ({"kappa": 0.6}, ["{'kappa': 0.6}"]),
        ("kapa>=0.6", ["Did you mean 'kappa'"]),
        ("kappa>=60", ["from -1 to 1"]),
        ("roc_auc>=0.6", ["roc_auc", "does not give"]),
    ],
)
def test_a_bad_condition_is_refused(require, facts):
    with refused(*facts):
        bc.evaluate(TABLE, require=require)


def test_it_needs_an_interval():
    with refused("require", "interval='none'"):
        bc.evaluate(TABLE, require="kappa>=0.6", interval="none")
