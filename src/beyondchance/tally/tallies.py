"""Everything that is kept of one model's rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from beyondchance._utils.arrays import Floats
from beyondchance.data.classes import Classes
from beyondchance.data.rows import Rows, Scoring
from beyondchance.evaluation.confusion_matrix import (
    ConfusionMatrix,
    cells_of,
    count_labels,
    table_of,
)
from beyondchance.tally.probabilities import ProbabilityTally
from beyondchance.tally.scores import ScoreTally
from beyondchance.tally.shares import ShareTally

MOST_DISTINCT = 4_000_000  # per tally, unless the rows were in memory to begin with


@dataclass(frozen=True)
class Tallies:
    """The tallies that the given columns allow."""

    n: int
    confusion: ConfusionMatrix | None = None
    scores: ScoreTally | None = None
    probabilities: ProbabilityTally | None = None
    shares: ShareTally | None = None

    @classmethod
    def count(
        cls, rows: Rows, classes: Classes, scoring: Scoring | None, limit: int | None = None
    ) -> "Tallies":
        """Reduce a batch of rows. Past `limit` distinct numbers, a tally rounds them."""
        confusion = scores = probabilities = shares = None
        if rows.predicted is not None:
            confusion = count_labels(rows, classes)
        if rows.shares is not None or rows.probabilities is not None:
            shares = ShareTally.count(rows, len(classes), limit)
        if rows.shares is not None:
            # Metrics of ranks and of losses need one true class in each row.
            return cls(len(rows), confusion, shares=shares)
        if rows.score is not None:
            flipped = scoring is not None and scoring.sign < 0
            scores = ScoreTally.count(
                rows.truth == classes.positive, rows.score, rows.weight, flipped, limit
            )
        if rows.probabilities is not None:
            probabilities = ProbabilityTally.count(
                rows.truth, rows.probabilities, rows.weight, limit
            )
        return cls(len(rows), confusion, scores, probabilities, shares)

    def class_totals(self, classes: Classes) -> tuple[Floats, Floats]:
        """Each true class's weight, and its sum of squared weights."""
        if self.confusion is not None:
            table = table_of(self.confusion)
            return table.actual, table.holding(cells_of(self.confusion).square).actual
        if self.probabilities is not None:
            return self.probabilities.actual, self.probabilities.square
        assert self.scores is not None
        sides = [self.scores.negatives, self.scores.positives][:: 1 if classes.positive else -1]
        return np.array([s.total for s in sides]), np.array([s.square.sum() for s in sides])

    def of_kind(self, kind: str) -> Any:
        """What the formulas of a kind of metric take."""
        if kind == "labels":
            return self.confusion and table_of(self.confusion)
        return self.scores and self.scores.curve if kind == "score" else getattr(self, kind)

    def __add__(self, other: "Tallies") -> "Tallies":
        return Tallies(
            self.n + other.n,
            merged(self.confusion, other.confusion),
            merged(self.scores, other.scores),
            merged(self.probabilities, other.probabilities),
            merged(self.shares, other.shares),
        )


def merged(mine: Any, theirs: Any) -> Any:
    """The sum of two tallies that are both there or both absent."""
    return None if mine is None else mine + theirs
