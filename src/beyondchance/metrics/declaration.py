"""How a metric is declared. The command, reports, intervals and shared tests all read this."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias, TypedDict, Unpack

from beyondchance._utils.arrays import Floats, Ints, Label, ratio
from beyondchance.tally.confusion_counts import ConfusionCounts

Kind = Literal["labels", "score", "probabilities", "shares"]
Needs = Literal["positive", "order", "penalties", "probability"]
Shape = Literal["redraw", "redraw_by_class", "peak", "rank", "loss", "shortfall"]

Places: TypeAlias = Ints | slice
# What a unit of weight of one class does to a metric, at some places on a curve.
Influence: TypeAlias = Callable[[bool, Places], Floats]

ONE_SIDED = "there are no positive rows or no negative rows"


def _unchanged(share: Floats) -> Floats:
    return share


@dataclass(frozen=True)
class Proportion:
    """A metric that is, or rises with, a share of some rows, and so has an exact interval."""

    parts: Callable[[ConfusionCounts], tuple[Floats, Floats]]  # hits and misses, both sums of cells
    transform: Callable[[Floats], Floats] = _unchanged

    def __call__(self, table: ConfusionCounts) -> Floats:
        hits, misses = self.parts(table)
        return self.transform(ratio(hits, hits + misses))

    def of_cells(self, table: ConfusionCounts) -> Callable[[Floats], tuple[Floats, Floats]]:
        """`parts` as a function of what the table's cells hold."""
        return lambda cells: self.parts(table.holding(cells))


@dataclass(frozen=True, eq=False)
class Metric:
    """A formula, and all that the rest of the package needs to know of it."""

    name: str
    kind: Kind  # takes a Table, a Curve, a ProbabilityTally or a ShareTally
    formula: Callable[[Any], Floats]
    title: str
    bounds: tuple[float, float] = (0, 1)
    better: Literal["higher", "lower"] | None = "higher"
    undefined_when: str = ""
    needs: Needs | None = None
    headline: bool = False
    chance: float | Callable[[Any], Floats] = math.nan  # what unrelated predictions would get
    shape: Shape = "redraw"  # how its default interval is made, unless it is a proportion
    proportion: Proportion | None = None
    # The change in the metric per unit of weight added: to each cell of a Table, to each class
    # at each score of a Curve, or to each of some rows of probabilities. For shares, its slope in
    # each of their mean overlaps.
    influence: Callable[..., Any] | None = None
    note: Callable[[Any, Sequence[Label]], str | None] | None = None  # a convention that applied
    worst_row: Callable[[Any], Floats] | None = None  # its value there, if that is not its bound
    divided_by: str | None = None  # a metric; while that may be 0, this one has no interval

    def __call__(self, tally: Any) -> Floats:
        return self.formula(tally)

    def by_chance(self, tally: Any) -> float:
        """The value to expect if the predictions were shuffled, or NaN if none is declared."""
        return float(self.chance(tally) if callable(self.chance) else self.chance)

    def in_range(self, value: float) -> float:
        """A value that rounding has put just outside the metric's range, back inside."""
        return float(min(max(value, self.bounds[0]), self.bounds[1]))

    def why_undefined(self, tally: Any) -> str:
        """The reason that holds for this tally."""
        if self.undefined_when == ONE_SIDED:
            return f"there are no {'negative' if tally.positives.any() else 'positive'} rows"
        return self.undefined_when

    @property
    def question(self) -> str:
        """The plain question that the metric answers."""
        return (self.formula.__doc__ or "").partition("\n")[0]


class Details(TypedDict, total=False):
    """The optional fields of `Metric`."""

    bounds: tuple[float, float]
    better: Literal["higher", "lower"] | None
    undefined_when: str
    needs: Needs
    headline: bool
    chance: float | Callable[[Any], Floats]
    shape: Shape
    proportion: Proportion
    influence: Callable[..., Any]
    note: Callable[[Any, Sequence[Label]], str | None]
    worst_row: Callable[[Any], Floats]
    divided_by: str


METRICS: list[Metric] = []


def metric(
    kind: Kind, title: str, **details: Unpack[Details]
) -> Callable[[Callable[[Any], Floats]], Metric]:
    """Declare the decorated formula as a metric, under the function's name."""

    def declare(formula: Callable[[Any], Floats]) -> Metric:
        # A leading word keeps two kinds of one metric apart in a module: `matrix__brier`.
        declared = Metric(formula.__name__.rpartition("__")[2], kind, formula, title, **details)
        METRICS.append(declared)
        return declared

    return declare
