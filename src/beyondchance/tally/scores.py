"""The tally of one score against a positive and a negative class."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from functools import cached_property

import numpy as np

from beyondchance._utils.arrays import Bools, Floats, Ints, blocks
from beyondchance.tally.cells import Cells
from beyondchance.tally.rounding import EXACT, Rounding, distinct

_BLOCK = 512


def _from_the_top(weights: Floats) -> Floats:
    if weights.ndim == 1 or len(weights) < 100:
        sums = np.empty(weights.shape)
        np.cumsum(weights[..., ::-1], axis=-1, out=sums[..., ::-1])
        return sums
    # Across many draws, adding whole columns is several times faster than cumsum.
    sums = np.array(weights.T, order="C")
    for lower, higher in zip(sums[-2::-1], sums[::-1], strict=False):
        lower += higher
    return sums.T


@dataclass(frozen=True)
class Curve:
    """The weight of each class at each distinct score, in the form that formulas use.

    Scores ascend. Leading axes of the weights may be draws.
    """

    scores: Floats
    positives: Floats
    negatives: Floats
    flipped: bool = False  # the scores are the user's negated, because low ones were positive

    @cached_property
    def positives_from(self) -> Floats:
        """The weight of the positives at or above each score."""
        return _from_the_top(self.positives)

    @cached_property
    def negatives_from(self) -> Floats:
        """The weight of the negatives at or above each score."""
        return _from_the_top(self.negatives)

    @property
    def positive_total(self) -> Floats:
        """The weight of all positives."""
        return self.positives_from[..., 0]

    @property
    def negative_total(self) -> Floats:
        """The weight of all negatives."""
        return self.negatives_from[..., 0]

    @property
    def prevalence(self) -> Floats:
        """The positives' share of all weight."""
        return self.positive_total / (self.positive_total + self.negative_total)

    @property
    def probabilities(self) -> Floats:
        """Each score as the probability of the positive class."""
        return 1 + self.scores if self.flipped else self.scores

    @cached_property
    def separation(self) -> Floats:
        """At each cut-off, the true-positive less the false-positive rate, times both totals."""
        gaps = self.positives_from * self.negative_total[..., None]
        for block in blocks(len(self.scores)):
            gaps[..., block] -= self.negatives_from[..., block] * self.positive_total[..., None]
        return gaps

    @cached_property
    def known(self) -> dict[Hashable, Floats | float]:
        """Sums over the whole curve that a metric and its influence both need."""
        return {}

    def locate(self, score: Floats) -> Ints:
        """Where each row's score lies, or the next lower one if it was rounded or has no weight."""
        return (np.searchsorted(self.scores, score, side="right") - 1).clip(min=0)

    def as_given(self, score: float) -> float:
        """A score in the user's own units."""
        return float(-score if self.flipped else score) + 0.0

    @property
    def test(self) -> str:
        """How the user's score is held against a threshold."""
        return "<=" if self.flipped else ">="

    def typed(self, threshold: float) -> str:
        """A threshold in the user's units, in few digits that still cut these rows just as it does.

        Plain rounding could put it on the other side of the very score that it came from.
        """
        sign = -1 if self.flipped else 1
        at, exact = np.searchsorted(self.scores, sign * threshold), Decimal(repr(threshold))
        rounding = ROUND_CEILING if self.flipped else ROUND_FLOOR
        for digits in range(4, 17):
            short = float(Context(digits, rounding).plus(exact))
            if np.searchsorted(self.scores, sign * short) == at:
                return f"{short:.{digits}g}"
        return repr(threshold)


@dataclass(frozen=True)
class ScoreTally:
    """The distinct scores of each class, with their weights."""

    negatives: Cells
    positives: Cells
    flipped: bool = False
    rounding: Rounding = EXACT

    @classmethod
    def count(
        cls,
        is_positive: Bools,
        score: Floats,
        weight: Floats | None,
        flipped: bool = False,
        limit: int | None = None,
    ) -> "ScoreTally":
        """Tally rows. Splitting by class first lets each side be sorted without an index."""
        negatives, positives = (
            Cells.count(score.compress(side), None if weight is None else weight.compress(side))
            for side in (~is_positive, is_positive)
        )
        return cls(negatives, positives, flipped, Rounding(limit))._bounded()

    def __add__(self, other: "ScoreTally") -> "ScoreTally":
        mine, theirs = (own._rounded(self.rounding + other.rounding) for own in (self, other))
        negatives, positives = mine.negatives + theirs.negatives, mine.positives + theirs.positives
        return replace(mine, negatives=negatives, positives=positives)._bounded()

    def _bounded(self) -> "ScoreTally":
        sides = self.negatives.keys, self.positives.keys
        size = len(sides[0]) + len(sides[1])
        return self._rounded(
            self.rounding.fitted(size, lambda x: sum(distinct(s, x) for s in sides))
        )

    def _rounded(self, rounding: Rounding) -> "ScoreTally":
        if rounding == self.rounding:
            return self
        negatives, positives = map(rounding.cells, (self.negatives, self.positives))
        return ScoreTally(negatives, positives, self.flipped, rounding)

    @cached_property
    def among_negatives(self) -> tuple[Ints, Bools]:
        """For each positive score, how many negative ones are lower, and whether none equals it."""
        low, high = self.negatives.keys, self.positives.keys
        before = np.empty(len(high), np.intp)
        # Searching only the stretch that each block can fall in keeps the search in the cache.
        edges = np.append(np.searchsorted(low, high[::_BLOCK]), len(low))
        for start, first, last in zip(range(0, len(high), _BLOCK), edges, edges[1:], strict=False):
            block = slice(start, start + _BLOCK)
            before[block] = np.searchsorted(low[first:last], high[block]) + first
        is_new = low.take(before, mode="clip") != high if len(low) else np.ones(len(high), bool)
        return before, is_new

    @cached_property
    def _merged(self) -> tuple[Floats, Ints, Ints]:
        """The distinct scores of both classes, and where each class's own lie among them."""
        low, high = self.negatives.keys, self.positives.keys
        before, is_new = self.among_negatives
        at_positive = before + np.cumsum(is_new) - is_new
        from_negative = np.ones(len(low) + np.count_nonzero(is_new), dtype=bool)
        from_negative[at_positive[is_new]] = False
        at_negative = np.flatnonzero(from_negative)
        scores = np.empty(len(from_negative))
        scores[at_negative], scores[at_positive] = low, high
        return scores, at_negative, at_positive

    @property
    def places(self) -> tuple[Ints, Ints]:
        """Where the negatives' and the positives' scores lie on the curve."""
        return self._merged[1:]

    @cached_property
    def curve(self) -> Curve:
        """Both classes on one axis of scores."""
        scores, at_negative, at_positive = self._merged
        negatives, positives = np.zeros(len(scores)), np.zeros(len(scores))
        negatives[at_negative], positives[at_positive] = (
            self.negatives.weight,
            self.positives.weight,
        )
        return Curve(scores, positives, negatives, self.flipped)
