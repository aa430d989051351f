"""Parse a run of rows, and find those that can't be used."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from beyondchance.arrays import Bools, Floats, Label
from beyondchance.errors import InputError
from beyondchance.inputs.coding import Coded, factorize
from beyondchance.inputs.columns import Column, Origin
from beyondchance.inputs.numbers import to_floats
from beyondchance.wording import option, plural, quote

Keyword = Literal["y_true", "y_pred", "y_score", "sample_weight", "groups", "by"]


class Role(NamedTuple):
    """What a column is for: the keyword that passed it and, in a comparison, its model."""

    keyword: Keyword
    model: str = ""


TRUTH, WEIGHT, GROUP, SEGMENT = Role("y_true"), Role("sample_weight"), Role("groups"), Role("by")

RawBatch: TypeAlias = Mapping[Role, tuple[Column, ...]]


@dataclass(frozen=True)
class Fault:
    """Unusable values in one column."""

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
    origin: Origin
    dropped: int = 0
    faults: tuple[Fault, ...] = ()
    kept: Bools | None = None  # which of the rows that were given, if not all

    def __len__(self) -> int:
        return len(self.labels[TRUTH].codes)


def parse(raw: RawBatch, missing_words: Mapping[Role, Collection[Label]]) -> Batch:
    """Parse every column, and set aside the rows in which any value is missing."""
    origin = raw[TRUTH][0].origin
    labels: dict[Role, Coded] = {}
    numbers: dict[Role, tuple[Floats, ...]] = {}
    problems: list[tuple[Column, str, Bools]] = []
    for role, columns in raw.items():
        if role.keyword != "y_score" and len(columns) != 1:
            raise InputError(
                f"{option(role.keyword)} has {len(columns)} columns, but needs one value per row. "
                f"Class probabilities go in {option('y_score')}."
            )
        if role.keyword in ("y_score", "sample_weight"):
            numbers[role] = tuple(map(to_floats, columns))
            for column, values in zip(columns, numbers[role], strict=True):
                if not np.isfinite(values).all():
                    problems.append((column, "missing value", np.isnan(values)))
                    problems.append((column, "infinite value", np.isinf(values)))
        else:
            labels[role] = coded = factorize(columns[0])
            if None in coded.levels:
                blank = "blank cell" if origin.file else "missing value"
                problems.append((columns[0], blank, coded.where({None})))
            for word in sorted(missing_words.get(role, ()), key=str):
                problems.append((columns[0], f"missing ({quote(word)}) value", coded.where({word})))
    if WEIGHT in numbers:
        _check_weights(raw[WEIGHT][0], numbers[WEIGHT][0])
    batch = Batch(labels, numbers, origin)
    return _without(batch, problems) if problems else batch


def _check_weights(column: Column, weights: Floats) -> None:
    if (negative := weights < 0).any():
        row = int(negative.argmax())
        raise InputError(
            f"{column.name} has the negative weight {weights[row]:g} {column.origin.place(row)}. "
            "Weights must be zero or more."
        )


def _without(batch: Batch, problems: list[tuple[Column, str, Bools]]) -> Batch:
    usable = ~np.logical_or.reduce([rows for _, _, rows in problems])
    return replace(
        batch,
        labels={role: coded.keep(usable) for role, coded in batch.labels.items()},
        numbers={role: tuple(c[usable] for c in cs) for role, cs in batch.numbers.items()},
        origin=batch.origin.keep(usable),
        kept=usable,
        dropped=int(np.count_nonzero(~usable)),
        faults=tuple(
            Fault(column.name, kind, int(rows.sum()), batch.origin.place(int(rows.argmax())))
            for column, kind, rows in problems
            if rows.any()
        ),
    )
