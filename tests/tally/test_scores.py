"""Tallies of scores and probabilities hold each class's weight at each distinct value."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from beyondchance.tally.probabilities import ProbabilityTally
from beyondchance.tally.scores import ScoreTally
from tests.strategies import samples


def assert_describes(curve, is_positive, score, weight):
    distinct = sorted(set(score))
    assert curve.scores.tolist() == distinct
    for side, at, above in [
        (is_positive, curve.positives, curve.positives_from),
        (~is_positive, curve.negatives, curve.negatives_from),
    ]:
        assert at == pytest.approx([weight[side & (score == s)].sum() for s in distinct])
        assert above == pytest.approx([weight[side & (score >= s)].sum() for s in distinct])


def split(sample, cut):
    return sample.take(slice(cut)), sample.take(slice(cut, None))


@given(sample=samples(), cut=st.integers(0, 50))
def test_scores_counted_in_two_parts_give_the_curve_of_all_rows(sample, cut):
    first, second = (ScoreTally.count(s.is_positive, s.score, s.weight) for s in split(sample, cut))
    curve = (first + second).curve
    assert_describes(curve, sample.is_positive, sample.score, sample.weight_or_ones)


@given(sample=samples(), cut=st.integers(0, 50))
def test_probabilities_counted_in_two_parts_give_each_classs_curve(sample, cut):
    first, second = (ProbabilityTally.of(s.rows(), s.problem()) for s in split(sample, cut))
    total, weight = first + second, sample.weight_or_ones
    for label in sample.labels:
        is_own = sample.truth == label
        assert_describes(total.curve(label), is_own, sample.probabilities[:, label], weight)
        assert total.actual[label] == pytest.approx(weight[is_own].sum())
        assert total.square[label] == pytest.approx((weight[is_own] ** 2).sum())
