"""All the tallies of one model's rows."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from beyondchance._utils.arrays import Floats
from beyondchance.data.problem import Problem
from beyondchance.data.rows import Rows
from beyondchance.tally.confusion_counts import ConfusionTally
from beyondchance.tally.probabilities import ProbabilityTally
from beyondchance.tally.protocol import Tally
from beyondchance.tally.scores import ScoreTally
from beyondchance.tally.shares import ShareTally

Kind = TypeVar("Kind", bound=Tally)


@dataclass(frozen=True)
class Tallies:
    """A tally of each kind that was wanted and that the rows allow."""

    by_kind: Mapping[type[Tally], Any]

    @classmethod
    def of(cls, rows: Rows, problem: Problem, kinds: Iterable[type[Tally]]) -> "Tallies":
        return cls({kind: tally for kind in kinds if (tally := kind.of(rows, problem))})

    def __add__(self, other: "Tallies") -> "Tallies":
        return Tallies({kind: tally + other[kind] for kind, tally in self.by_kind.items()})

    def __getitem__(self, kind: type[Kind]) -> Kind:
        return self.by_kind[kind]  # type: ignore[no-any-return]

    @property
    def class_totals(self) -> tuple[Floats, Floats]:
        """Each true class's weight, and its sum of squared weights."""
        return self[next(iter(self.by_kind))].class_totals

    @property
    def confusion(self) -> ConfusionTally | None:
        return self.by_kind.get(ConfusionTally)

    @property
    def scores(self) -> ScoreTally | None:
        """There if there is one score, for a positive class."""
        return self.by_kind.get(ScoreTally)

    @property
    def probabilities(self) -> ProbabilityTally | None:
        """There if there is a probability per class, and one true class in each row."""
        return self.by_kind.get(ProbabilityTally)

    @property
    def shares(self) -> ShareTally | None:
        """There if either side has a column per class."""
        return self.by_kind.get(ShareTally)
