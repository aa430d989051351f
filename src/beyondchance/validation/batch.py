"""Parse a run of rows, and find those that can't be used."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

import numpy as np

from beyondchance._utils import InputError, option, plural, quote
from beyondchance._utils.arrays import Bools, Floats, Ints, Label
from beyondchance.data.roles import TRUTH, WEIGHT, Role
from beyondchance.io.columns.column import Column, Origin, RawBatch
from beyondchance.io.columns.factorize import Coded, factorize
from beyondchance.io.columns.numbers import to_floats


@dataclass(frozen=True)
class Fault:
    """Unusable values in one column."""

    role: Role
    column: str
    kind: str
    count: int
    first: str

    def error(self) -> InputError:
        """The error for a caller who has not agreed to dropping rows."""
        where = f", the first {self.first}" if self.count > 1 else f" {self.first}"
        them = ("them", "those rows") if self.count > 1 else ("it", "that row")
        return InputError(
            f"{self.column} has {plural(self.count, self.kind)}{where}. Correct {them[0]}, "
            f"or pass {option('drop_invalid', True)} to leave {them[1]} out."
        )


@dataclass(frozen=True)
class Batch:
    """The usable rows of a run: labels coded, numbers as float columns."""

    labels: Mapping[Role, Coded]
    numbers: Mapping[Role, tuple[Floats, ...]]
    # Where an entry stands for several rows: how many, and the sum of their squared weights.
    count: Floats | None = None
    square: Floats | None = None
    # What parsing found. A batch that was made of others has none of this.
    origins: Mapping[Role, Origin] = field(default_factory=dict)
    ranges: Mapping[Role, tuple[float, float]] = field(default_factory=dict)  # of the numbers
    faults: tuple[Fault, ...] = ()
    kept: Bools | None = None  # which of the rows that were given, if not all

    @classmethod
    def joined(cls, batches: Sequence["Batch"]) -> "Batch":
        """A copy of the rows of batches that have the same columns."""
        labels = {role: _joined([x.labels[role] for x in batches]) for role in batches[0].labels}
        numbers = {
            role: tuple(map(np.concatenate, zip(*(x.numbers[role] for x in batches), strict=True)))
            for role in batches[0].numbers
        }
        if all(batch.count is None for batch in batches):
            return cls(labels, numbers)
        counts, _, squares = zip(*(batch.amounts for batch in batches), strict=True)
        return cls(labels, numbers, np.concatenate(counts), np.concatenate(squares))

    def __len__(self) -> int:
        return len(self.labels[TRUTH].codes if TRUTH in self.labels else self.numbers[TRUTH][0])

    @property
    def amounts(self) -> tuple[Floats, Floats, Floats]:
        """Each entry's number of rows, their weight, and the sum of their squared weights."""
        count = np.ones(len(self)) if self.count is None else self.count
        (weight,) = self.numbers.get(WEIGHT, (count,))
        return count, weight, weight**2 if self.square is None else self.square

    def take(self, rows: Ints | Bools) -> "Batch":
        return Batch(
            {role: coded.keep(rows) for role, coded in self.labels.items()},  # type: ignore[arg-type]
            {role: tuple(x[rows] for x in columns) for role, columns in self.numbers.items()},
            None if self.count is None else self.count[rows],
            None if self.square is None else self.square[rows],
        )


def recoded(coded: Coded, code_of: Mapping[Any, int]) -> Ints:
    return coded.recoded([code_of[level] for level in coded.levels])


def _joined(parts: Sequence[Coded]) -> Coded:
    levels = list(dict.fromkeys(level for part in parts for level in part.levels))
    code_of = {level: code for code, level in enumerate(levels)}
    codes = [recoded(part, code_of) for part in parts]
    return Coded(np.concatenate(codes, dtype=np.int32, casting="unsafe"), levels)


MissingWords: TypeAlias = Mapping[Role, Collection[Label]]  # such as NA, among numbers


def parse(raw: RawBatch, missing_words: MissingWords) -> Batch:
    """Parse every column, and set aside the rows in which any value is missing."""
    labels: dict[Role, Coded] = {}
    numbers: dict[Role, tuple[Floats, ...]] = {}
    ranges: dict[Role, tuple[float, float]] = {}
    problems: list[tuple[Role, Column, str, Bools]] = []
    for role, columns in raw.items():
        if role.keyword not in ("y_score", "y_true") and len(columns) != 1:
            raise InputError(
                f"{option(role.keyword)} has {len(columns)} columns, but needs one value per row. "
                f"Class probabilities go in {option('y_score')}."
            )
        if role.keyword in ("y_score", "sample_weight") or len(columns) > 1:
            numbers[role] = tuple(map(to_floats, columns))
            ranges |= _range(role, numbers[role])
            if not np.isfinite(ranges.get(role, 0)).all():
                for column, values in zip(columns, numbers[role], strict=True):
                    problems.append((role, column, "missing value", np.isnan(values)))
                    problems.append((role, column, "infinite value", np.isinf(values)))
        else:
            labels[role] = coded = factorize(columns[0])
            if None in coded.levels:
                blank = "blank cell" if columns[0].origin.file else "missing value"
                problems.append((role, columns[0], blank, coded.where({None})))
            for word in sorted(missing_words.get(role, ()), key=str):
                kind = f"missing ({quote(word)}) value"
                problems.append((role, columns[0], kind, coded.where({word})))
    if WEIGHT in numbers:
        _check_weights(raw[WEIGHT][0], numbers[WEIGHT][0])
    origins = {role: columns[0].origin for role, columns in raw.items()}
    batch = Batch(labels, numbers, origins=origins, ranges=ranges)
    return _without(batch, problems) if problems else batch


def _range(role: Role, columns: Sequence[Floats]) -> dict[Role, tuple[float, float]]:
    """NaN if any value is, so one look serves both purposes."""
    if not len(columns[0]):
        return {}
    ends = np.array([(column.min(), column.max()) for column in columns])
    return {role: (float(ends[:, 0].min()), float(ends[:, 1].max()))}


def _check_weights(column: Column, weights: Floats) -> None:
    if (negative := weights < 0).any():
        row = int(negative.argmax())
        raise InputError(
            f"{column.name} has the negative weight {weights[row]:g} {column.origin.place(row)}. "
            "Weights must be zero or more."
        )


def _without(batch: Batch, problems: list[tuple[Role, Column, str, Bools]]) -> Batch:
    usable = ~np.logical_or.reduce([rows for *_, rows in problems])
    left = batch.take(usable)
    return replace(
        left,
        origins={role: origin.keep(usable) for role, origin in batch.origins.items()},
        ranges={k: x for role, part in left.numbers.items() for k, x in _range(role, part).items()},
        kept=usable,
        faults=tuple(
            Fault(role, column.name, kind, int(rows.sum()), column.origin.place(int(rows.argmax())))
            for role, column, kind, rows in problems
            if rows.any()
        ),
    )
