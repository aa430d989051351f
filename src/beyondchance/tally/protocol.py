"""What every kind of tally can do. A metric declares its kind by naming the class."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, ClassVar, Self

from beyondchance._utils.arrays import Floats
from beyondchance.data.problem import Problem
from beyondchance.data.rows import Rows


class Tally(ABC):
    """A summary of some rows, which adds up with that of others."""

    made_from: ClassVar[str]  # the input that it needs, for messages and the manual

    @classmethod
    @abstractmethod
    def of(cls, rows: Rows, problem: Problem) -> Self | None:
        """Count rows. None if they lack what this kind is made from."""

    @abstractmethod
    def __add__(self, other: Self) -> Self: ...

    @property
    @abstractmethod
    def class_totals(self) -> tuple[Floats, Floats]:
        """Each true class's weight, and its sum of squared weights."""

    @property
    def operand(self) -> Any:
        """What the formulas take."""
        return self

    @property
    def is_rounded(self) -> bool:
        """Did it drop digits to keep to its size?"""
        return False

    def influences(self, declared: Sequence[Callable[..., Any]], rows: Rows) -> Iterator[Floats]:
        """For each metric's declared influence, its change per unit of each row's weight."""
        return (influence(self, rows) for influence in declared)

    def reweighted(self, rows: Rows, weights: Floats, problem: Problem) -> Iterator[Any]:
        """Operands that together hold one draw for each line of `weights`."""
        tallies = (self.of(replace(rows, weight=line), problem) for line in weights)
        return (tally.operand for tally in tallies if tally)
