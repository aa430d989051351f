"""The gains table, and the report on a threshold."""

import re

import numpy as np
import pytest

import beyondchance as bc
from beyondchance.evaluation.results.evaluation import basis_of
from beyondchance.report.sections.scores import gains_sections
from tests.report.pages import Page
from tests.samples import Sample


@pytest.fixture(scope="module")
def rows():
    sample = Sample(80)
    return sample.truth, sample.score(1.5)


@pytest.mark.parametrize("sign", [1, -1])
def test_the_threshold_plot_draws_the_sweep_and_marks_the_best(rows, sign):
    choice = bc.best_threshold(rows[0], sign * rows[1], lower_is_positive=sign < 0)
    sweep, best = choice.plot("threshold").axes[0].lines[:2]
    assert set(map(tuple, sweep.get_xydata())) <= set(choice.to_frame().rows())
    assert best.get_xydata()[0] == pytest.approx([choice.threshold, choice.value])


def test_the_threshold_report_keeps_a_class_name_as_text(rows):
    labels = np.array(["[red]a[/red]", "<script>x</script>"])
    choice = bc.best_threshold(labels[rows[0]], rows[1], "mcc", positive=labels[1])
    page = Page(choice.to_html())
    assert choice.verdict in page.text
    assert "svg" in page.tags
    assert "script" not in page.tags
    assert not re.search(r"\bnan\b", page.text)
    assert all(label in repr(choice) for label in labels)


def test_an_evaluation_plots_gains_lift_and_kappa_by_threshold(rows):
    result = bc.evaluate(rows[0], y_score=rows[1], interval="none")
    curve = result.plot("gains").axes[0].lines[0]
    depth, capture, lift = (
        [band[name] for band in result.gains] for name in ("cumulative_share", "capture", "lift")
    )
    assert np.interp(depth, *curve.get_data()) == pytest.approx(capture)
    assert [bar.get_height() for bar in result.plot("lift").axes[0].patches] == lift
    best = result.plot("threshold").axes[0].lines[1]
    assert best.get_xdata()[0] == bc.best_threshold(*rows).threshold


@pytest.mark.parametrize(("start", "spread"), [(0, 1), (1e6, 10), (0.99999, 1e-5)])
def test_bands_of_close_scores_can_be_told_apart(rows, start, spread):
    result = bc.evaluate(rows[0], y_score=start + spread * rows[1], interval="none")
    (section,) = gains_sections(result, basis_of(result))
    assert len({row[0] for row in section.tables[0].rows}) == 10
