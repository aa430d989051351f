"""The report on several models."""

import re

import numpy as np
import pytest

import beyondchance as bc
from tests.report.examples import ESCAPES, MARKUP
from tests.report.pages import Page
from tests.samples import Sample


def of_models(names, **options):
    sample = Sample(80)
    models = {name: sample.predictions(0.1 + 0.04 * i) for i, name in enumerate(names)}
    return bc.compare(sample.truth, models, interval="classical", **options)


@pytest.fixture(scope="module")
def scored():
    sample = Sample(80)
    scores = {"new": sample.score(2), "old": sample.score(0.5)}
    return bc.compare(sample.truth, y_score=scores, by=["x", "y"] * 40, interval="classical")


def test_the_page_has_the_verdict_the_tests_and_the_plots(scored):
    page = Page(scored.to_html())
    for fact in (scored.verdict, "McNemar", "DeLong", "Each segment"):
        assert fact in page.text
    assert page.tags.count("svg") >= 4
    assert not re.search(r"\bnan\b", page.text)


def test_the_forest_plot_draws_each_interval(scored):
    drawn = scored.plot("forest").axes[0].collections[0].get_segments()
    pair = scored["new", "old"]
    for name in ("kappa", "accuracy", "mcc", "f1", "roc_auc", "ks"):
        assert (pair[name].low, pair[name].high) in [tuple(line[:, 0]) for line in drawn]


def test_the_segments_plot_draws_each_difference(scored):
    drawn = scored.plot("segments").axes[0].lines[0].get_xdata()
    assert list(drawn) == [own["new", "old"]["kappa"].value for own in scored.segments.values()]


def test_the_roc_curves_are_overlaid(scored):
    lines = scored.plot("roc").axes[0].lines
    areas = [abs(np.trapezoid(line.get_ydata(), line.get_xdata())) for line in lines]
    for name in scored:
        assert pytest.approx(scored[name]["roc_auc"].value) in areas


@pytest.mark.parametrize("names", [MARKUP[:2], MARKUP + ESCAPES], ids=["two", "many"])
def test_markup_in_names_stays_text(names):
    result = of_models(names, by=MARKUP[2:4] * 40)
    page, text = Page(result.to_html()), repr(result)
    assert not {"script", "img"} & set(page.tags)
    for shown in (page.text, text):
        assert [x for x in MARKUP if x in [*names, *MARKUP[2:4]] and x not in shown] == []
    assert not set(page.source + text) & set("\x1b\x07\u202e")
    assert max(map(len, text.splitlines())) <= 80


@pytest.mark.parametrize(
    "pattern", ["boosting_{}_" + "x" * 30, "x" * 30 + "_{}", "x" * 30 + "_{}_" + "x" * 30]
)
def test_long_names_stay_distinct(pattern):
    result = of_models([pattern.format(depth) for depth in (3, 6, 9)])
    rows = [label.get_text() for label in result.plot("forest").axes[0].get_yticklabels()]
    assert {"".join(sorted(re.findall(r"\d", row))) for row in rows} == {"36", "39", "69"}


def test_names_that_no_cut_tells_apart_are_numbered():
    long = "x" * 30
    result = of_models([f"{long}a{long}", f"{long}b{long}", "short"])
    assert all(f"({number})" in repr(result) for number in (1, 2, 3))


def test_undefined_differences_are_explained():
    result = bc.compare([1] * 4, y_score={"a": [0.9] * 4, "b": [0.2, 0.9] * 2})
    page = Page(result.to_html())
    assert "Undefined for 'a'" in page.text
    assert not re.search(r"\bnan\b", page.text + repr(result))
