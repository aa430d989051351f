"""The report as text."""

import re

import pytest

import beyondchance as bc
from tests.report.examples import AWKWARD, ESCAPES, MARKUP, with_classes, with_labels


def assert_fits_and_starts_with_the_verdict(result):
    text = str(result)
    assert max(map(len, text.splitlines())) <= 80
    assert text.split()[:3] == result.verdict.split()[:3]
    assert not re.search(r"\bnan\b", text)


@pytest.mark.parametrize("count", [2, 10, 200])
def test_any_number_of_classes_fits(count):
    assert_fits_and_starts_with_the_verdict(with_classes(count))


@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_results_fit(name):
    assert_fits_and_starts_with_the_verdict(AWKWARD[name]())


def test_it_gives_kappa_the_counts_and_the_findings():
    result = bc.evaluate(bc.ConfusionMatrix([[931, 19], [43, 7]], labels=["well", "ill"]))
    text = str(result)
    numbers = [float(number) for number in re.findall(r"-?\d+\.\d+", text)]
    for figure in (result["kappa"].value, result["kappa"].low, result["kappa"].high):
        assert pytest.approx(figure, abs=0.005) in numbers
    assert re.search(r"well\D+931\D+19\b", text)
    assert re.search(r"ill\D+43\D+7\b", text)
    assert "accuracy_misleads" in text


def test_many_classes_come_down_to_the_worst():
    text = str(with_classes(200))
    assert re.search(r"c199\s+c000", text)
    assert len(text.splitlines()) < 120


def test_markup_stays_text():
    text = str(with_labels(MARKUP))
    assert [label for label in MARKUP if label not in text] == []


def test_escapes_are_spelled_out():
    text = str(with_labels(ESCAPES))
    assert r"\x1b[2Jgone" in text
    assert not set(text) & set("\x1b\x07\u202e")
