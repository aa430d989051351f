"""`result.plot`."""

import io
from concurrent.futures import ThreadPoolExecutor

import matplotlib as mpl
import numpy as np
import pytest
from matplotlib.figure import Figure
from matplotlib.text import Text

import beyondchance as bc
from tests.report.examples import with_classes

KINDS = ["confusion", "balance", "roc", "precision_recall", "calibration"]


def texts(figure):
    return [text.get_text() for text in figure.findobj(Text)]


@pytest.mark.parametrize(
    ("count", "kind"), [(2, "ks"), *((count, kind) for count in (2, 10, 200) for kind in KINDS)]
)
def test_every_kind_draws(count, kind):
    figure = with_classes(count).plot(kind)
    assert isinstance(figure, Figure)
    assert figure.axes[0].has_data()


def test_the_area_under_the_drawn_roc_curve_is_the_auc():
    result = bc.evaluate([1, 1, 0, 1, 0, 0, 1, 0], y_score=[9, 5, 5, 5, 5, 1, 9, 1])
    lines = result.plot("roc").axes[0].lines
    areas = [np.trapezoid(line.get_ydata(), line.get_xdata()) for line in lines]
    assert pytest.approx(14 / 16) in np.abs(areas).tolist()


def test_the_heat_map_shows_the_counts_and_labels():
    table = bc.ConfusionMatrix([[41, 9], [7, 43]], labels=["cat", "dog"])
    shown = " ".join(texts(bc.evaluate(table).plot("confusion"))).split()
    assert {"41", "9", "7", "43", "cat", "dog"} <= set(shown)


def test_a_heat_map_of_many_classes_keeps_the_most_confused():
    shown = {text for text in texts(with_classes(200).plot("confusion")) if text.startswith("c")}
    assert {"c000", "c199"} <= shown
    assert len(shown) < 30


@pytest.mark.parametrize("kind", KINDS)
def test_labels_stay_text_when_the_caller_saves_the_figure(kind):
    labels = ["$x^$", "_hidden", "<b>"]
    figure = bc.evaluate(labels, y_score=np.eye(3), labels=labels, interval="none").plot(kind)
    figure.savefig(io.BytesIO(), format="png", dpi=30)
    shown = " ".join(texts(figure))
    assert [label for label in labels if label not in shown] == []


def test_it_draws_on_given_axes_and_leaves_the_settings_alone():
    before = repr(mpl.rcParams)
    figure = Figure()
    left, right = figure.subplots(1, 2)
    assert with_classes(2).plot("roc", ax=right) is figure
    assert (left.has_data(), right.has_data()) == (False, True)
    assert repr(mpl.rcParams) == before


def test_a_wrong_kind_lists_the_right_ones():
    with pytest.raises(bc.InputError, match=r"Did you mean 'confusion'.*'roc'"):
        with_classes(2).plot("confusoin")


LOUD = {
    "font.size": 30,
    "font.family": "serif",
    "font.sans-serif": ["DejaVu Sans Mono"],
    "text.usetex": True,
    "axes.facecolor": "black",
    "axes.grid": True,
    "image.origin": "lower",
    "lines.marker": "x",
    "xtick.direction": "in",
    "xtick.minor.visible": True,
}


def pixels(figure, **options):
    figure.savefig(image := io.BytesIO(), format="rgba", **options)
    return image.getvalue()


@pytest.mark.parametrize("kind", ["confusion", "roc"])
def test_the_users_settings_do_not_reach_a_plot(kind):
    result = with_classes(2)

    def pictures():
        given = Figure((4, 3)).add_subplot()
        return hash(pixels(result.plot(kind))), hash(pixels(result.plot(kind, given), dpi=40))

    plain = pictures()
    with mpl.rc_context(LOUD | {"savefig.dpi": 20}):
        before = dict(mpl.rcParams.copy())
        assert pictures() == plain
        assert dict(mpl.rcParams.copy()) == before


def test_labels_stay_text_on_given_axes():
    table = bc.ConfusionMatrix([[4, 1], [2, 3]], labels=["$x^$", "b"])
    figure = bc.evaluate(table).plot("confusion", Figure().add_subplot())
    pixels(figure, dpi=30)
    assert "$x^$" in texts(figure)


def test_plots_in_several_threads_leave_the_settings_alone():
    result, before = with_classes(2), repr(mpl.rcParams)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(result.plot, ["roc"] * 8))
    assert repr(mpl.rcParams) == before
