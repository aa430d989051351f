"""Codes for no data that a raster does not declare."""

import re
import shlex

import numpy as np
import pytest
from click.testing import CliRunner

import beyondchance as bc
from tests.checks import codes, refused
from tests.maps.rasters import MAPPED, PREDICTED, TRUE, rasterio, write
from tests.oracles import cohen

OUTSIDE = np.indices(TRUE.shape)[1] < 12


def evaluate(*paths, **options):
    return bc.evaluate_maps(*paths, interval="none", **options)


def follow(message):
    from rasterio.rio.main import main_group

    for command in re.findall("`rio (.+?)`", message):
        assert CliRunner().invoke(main_group, shlex.split(command)).exit_code == 0


@pytest.mark.parametrize(
    ("code", "dtype"), [(0, "u1"), (255, "u1"), (-9999, "i2"), (np.finfo("f4").min, "f4")]
)
@pytest.mark.parametrize("sides", [[0], [1], [0, 1]])
def test_the_finding_has_a_remedy_that_works(code, dtype, sides):
    maps = [x.astype(dtype) for x in (TRUE, MAPPED)]
    for at in sides:
        maps[at][OUTSIDE] = code
    paths = write("a b.tif", maps[0]), write("b.tif", maps[1])
    (finding,) = (x for x in evaluate(*paths).findings if x.code == "possible_nodata")
    follow(finding.message)
    result = evaluate(*paths)
    assert result["kappa"].value == pytest.approx(cohen(TRUE[~OUTSIDE], MAPPED[~OUTSIDE]))
    assert "possible_nodata" not in codes(result)


def test_labels_that_leave_the_code_out_get_the_same_remedy():
    paths = write("a.tif", TRUE * ~OUTSIDE), write("b.tif", MAPPED)
    with refused("`rio edit-info --nodata 0 a.tif`"):
        evaluate(*paths, labels=[1, 2, 3], drop_invalid=True)
    assert "possible_nodata" not in codes(evaluate(*paths, labels=[0, 1, 2, 3]))


RARE = np.indices(TRUE.shape).sum(axis=0) < 7


@pytest.mark.parametrize(
    ("observed", "predicted"),
    [
        (TRUE * ~RARE, MAPPED),  # a rare class 0 that the model misses
        (TRUE, MAPPED * ~RARE),
        (TRUE - 1, np.ones_like(TRUE)),  # a model that always says the same
        ((TRUE > 1).astype("u1"), np.ones_like(TRUE)),
        ((TRUE > 1).astype("u1") * 255, np.zeros_like(TRUE)),
    ],
)
def test_honest_maps_are_left_alone(observed, predicted):
    result = evaluate(write("a.tif", observed), write("b.tif", predicted))
    assert "possible_nodata" not in codes(result)


def test_a_second_code_for_no_data_can_be_ignored_and_classes_merged():
    paths = write("a.tif", TRUE * ~OUTSIDE, nodata=255), write("b.tif", MAPPED)
    assert any("ignore_labels=[0]" in finding.message for finding in evaluate(*paths).findings)
    result = evaluate(*paths, ignore_labels=[0], recode={3: 2}, agreement_map="out.tif")
    true, mapped = TRUE.clip(max=2), MAPPED.clip(max=2)
    assert result["kappa"].value == pytest.approx(cohen(true[~OUTSIDE], mapped[~OUTSIDE]))
    assert result.excluded == OUTSIDE.sum()
    with rasterio.open("out.tif") as raster:
        np.testing.assert_array_equal(raster.read(1), np.where(OUTSIDE, 255, true == mapped))
    with refused("recode", "a band per class"):
        evaluate("a.tif", write("b.tif", PREDICTED), recode={3: 2})
