"""Which band is for which class."""

import numpy as np
import pytest

import beyondchance as bc
from tests.checks import assert_values, codes, refused
from tests.maps.rasters import MAPPED, NAMES, OBSERVED, PREDICTED, TRUE, one_hot, rows, write
from tests.oracles import multinomial

TURNED = [2, 0, 1]
MIXED = multinomial(rows(OBSERVED), rows(PREDICTED))
HARD = multinomial(rows(one_hot(TRUE)), rows(PREDICTED))


def evaluate(*paths, **options):
    return bc.evaluate_maps(*paths, interval="none", **options)


@pytest.mark.parametrize("pattern", ["{}", "p_{}", "{} cover", "P (cover={})"])
def test_bands_are_matched_by_description(pattern):
    names = [pattern.format(NAMES[at]) for at in TURNED]
    result = evaluate(write("a.tif", OBSERVED, NAMES), write("b.tif", PREDICTED[TURNED], names))
    assert_values(result, MIXED)
    assert (result.labels, "matched_by_order" in codes(result)) == (NAMES, False)


@pytest.mark.parametrize(
    ("observed", "predicted", "labels"),
    [
        (None, None, [1, 2, 3]),
        (NAMES, None, NAMES),
        (None, NAMES, NAMES),
        (NAMES, ["x", "y", "z"], NAMES),
        (["share"] * 3, ["share"] * 3, [1, 2, 3]),
    ],
)
def test_other_bands_are_matched_by_order_with_a_finding(observed, predicted, labels):
    result = evaluate(write("a.tif", OBSERVED, observed), write("b.tif", PREDICTED, predicted))
    assert_values(result, MIXED)
    assert (result.labels, "matched_by_order" in codes(result)) == (labels, True)
    assert "possible_nodata" not in codes(result)


@pytest.mark.parametrize("codes", [[1, 2, 3], [0, 1, 2], [10, 20, 50]])
def test_classes_are_matched_with_bands_in_order_on_either_side(codes):
    true, mapped = (np.array(codes, np.uint8)[x - 1] for x in (TRUE, MAPPED))
    result = evaluate(write("a.tif", true), write("b.tif", PREDICTED, NAMES))
    assert_values(result, HARD)
    assert result.labels == NAMES
    assert f"{codes[2]} is 'town'" in result.findings[0].message
    result = evaluate(write("a.tif", OBSERVED), write("b.tif", mapped))
    assert_values(result, multinomial(rows(OBSERVED), rows(one_hot(MAPPED))))
    assert result.labels == codes


@pytest.mark.parametrize(
    ("names", "labels"),
    [
        (["3", "1", "2"], None),
        (["class_3", "class_1", "class_2"], None),
        (["p3", "p1", "p2"], None),
        (["P (y=3)", "P (y=1)", "P (y=2)"], [1, 2, 3]),
        (["Band 1", "Band 2", "Band 3"], [3, 1, 2]),
        (None, [3, 1, 2]),
        (["town", "wood", "water"], ["3", "1", "2"]),
    ],
)
def test_descriptions_or_labels_give_each_bands_code(names, labels):
    paths = write("a.tif", TRUE), write("b.tif", PREDICTED[TURNED], names)
    assert_values(evaluate(*paths, labels=labels), HARD)


@pytest.mark.parametrize("positive", [2, "water"])
def test_the_positive_class_goes_by_its_code_or_its_name(positive):
    result = evaluate(write("a.tif", TRUE), write("b.tif", PREDICTED, NAMES), positive=positive)
    assert result["recall"].value == pytest.approx((MAPPED[TRUE == 2] == 2).mean())


@pytest.mark.parametrize(
    ("observed", "labels", "fact"),
    [
        (TRUE, [1, 2], "has 3 bands"),
        (TRUE, NAMES, "Give the code"),
        (TRUE, [1, 2, 2], "labels"),
        (TRUE, [1, 2, 4], "bands only for 1, 2 and 4"),
        (TRUE.clip(2) * 10, None, "nothing says which"),
        (OBSERVED[:2], None, "a.tif has 2 bands but b.tif has 3"),
    ],
)
def test_classes_that_do_not_fit_the_bands_are_refused(observed, labels, fact):
    with refused(fact):
        evaluate(write("a.tif", observed), write("b.tif", PREDICTED, NAMES), labels=labels)
