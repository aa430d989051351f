"""Each result finds its own layout."""

import dataclasses
import re
from pathlib import Path

import pytest

import beyondchance as bc
from tests.test_package import modules_after

TRUTH, SCORE = [0, 1] * 10, [0.2, 0.7, 0.6, 0.9, 0.1] * 4
RESULTS = {
    "evaluation": lambda: bc.evaluate(TRUTH, y_score=SCORE),
    "comparison": lambda: bc.compare(TRUTH, {"a": TRUTH, "b": sorted(TRUTH)}),
    "threshold": lambda: bc.best_threshold(TRUTH, SCORE),
    "folds": lambda: bc.inspect_folds(2, TRUTH),
    "cross-validation": lambda: bc.cross_validate("logistic", [[x] for x in SCORE], TRUTH, cv=2),
}


@pytest.mark.parametrize("kind", RESULTS)
def test_a_subclass_is_shown_like_its_parent(kind):
    result = RESULTS[kind]()

    class Mine(type(result)):
        pass

    mine = Mine(**{field.name: getattr(result, field.name) for field in dataclasses.fields(result)})
    assert repr(mine) == repr(result)
    assert mine._repr_html_() == result._repr_html_()


def test_showing_an_evaluation_loads_nothing_that_only_other_results_need():
    loaded = modules_after("import beyondchance as bc\nrepr(bc.evaluate([0, 1, 1], [0, 1, 0]))")
    assert "beyondchance.report.layouts.evaluation" in loaded
    assert not loaded & {"sklearn", "rasterio", "matplotlib"}


@pytest.mark.parametrize("package", ["report", "cli"])
def test_no_private_attribute_of_another_object_is_read(package):
    for path in Path(bc.__file__).with_name(package).rglob("*.py"):
        private = r"(?<!self)(?<!beyondchance)(?<!\bos)\._[a-z]\w*"  # os._exit is public
        assert not re.findall(private, path.read_text("utf-8")), path
