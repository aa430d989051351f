"""Confidence in the predicted class, given as if it were a score."""

import numpy as np
import pytest
from scipy.special import expit, logit, softmax

import beyondchance as bc
from tests.checks import codes


def sample(gap, prevalence, n=400):
    """The truth, and calibrated log odds for classes that lie `gap` standard deviations apart."""
    random = np.random.default_rng(0)
    truth = (random.random(n) < prevalence).astype(int)
    return truth, gap * random.normal(gap * truth) - gap**2 / 2 + logit(prevalence)


def found(*arguments, **options):
    return codes(bc.evaluate(*arguments, interval="none", **options))


@pytest.mark.parametrize(("gap", "prevalence"), [(1, 0.5), (2, 0.3), (2, 0.6), (5, 0.4)])
@pytest.mark.parametrize("has_predictions", [False, True])
@pytest.mark.parametrize("flipped", [False, True])
def test_confidence_is_found(gap, prevalence, has_predictions, flipped):
    truth, odds = sample(gap, prevalence)
    truth, odds = (1 - truth, -odds) if flipped else (truth, odds)
    predicted = (odds > 0).astype(int) if has_predictions else None
    result = bc.evaluate(
        truth, predicted, expit(abs(odds)), lower_is_positive=flipped, interval="none"
    )
    (finding,) = (x for x in result.findings if x.serious)
    assert finding.code == "score_like_confidence"
    assert "pred_probability" in finding.message


def test_confidence_among_more_classes_is_found():
    random = np.random.default_rng(0)
    truth = random.integers(4, size=400)
    table = softmax(2 * random.normal(2 * np.eye(4)[truth]), axis=1)
    assert "score_like_confidence" in found(truth, table.argmax(1), table.max(1), positive=2)
    assert "score_like_confidence" not in found(truth, table.argmax(1), table[:, 2], positive=2)


@pytest.mark.parametrize("gap", [0.1, 1, 4])
@pytest.mark.parametrize("prevalence", [0.05, 0.5, 0.95])
@pytest.mark.parametrize("link", [expit, lambda x: expit(3 * x), lambda x: expit(expit(x))])
def test_honest_scores_are_left_alone(gap, prevalence, link):
    truth, odds = sample(gap, prevalence)
    score = link(odds).round(3)
    assert "score_like_confidence" not in found(truth, y_score=score)
    assert "score_like_confidence" not in found(truth, (odds > np.median(odds)) * 1, score)


def test_a_score_for_the_other_class_is_called_reversed():
    truth, odds = sample(1.5, 0.03, 2000)
    odds = odds.clip(max=-0.1)
    for predicted in (None, (odds > -2.5).astype(int)):
        serious = found(truth, predicted, expit(-odds)) & {
            "score_reversed",
            "score_like_confidence",
        }
        assert serious == {"score_reversed"}
