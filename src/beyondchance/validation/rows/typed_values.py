"""Find a value that was typed in an option among those of a column."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np

from beyondchance._utils.arrays import Label
from beyondchance.data.spelling import Spelling, tidy
from beyondchance.io.columns.column import Column, value_at
from beyondchance.io.columns.factorize import plain_label

_CODE = re.compile(r"0\d+")  # 007 is not 7


def meaning(value: Any, column: Column) -> Label | None:
    """A form under which the ways to write one number or truth value are equal. Blank is None."""
    if (label := plain_label(value)) is None:
        return None
    if isinstance(label, str) and _CODE.fullmatch(tidy(label)):
        return tidy(label)
    return Spelling(True, column.origin.decimal_comma, as_numbers=True).read(label)


def levels_like(typed: Iterable[Any], levels: list[Label | None], column: Column) -> set[Any]:
    """The levels that any of the `typed` labels names."""
    found, written = set(), Spelling(True, column.origin.decimal_comma).read
    meanings = [meaning(level, column) for level in levels]
    for label in map(plain_label, typed):
        wanted = meaning(label, column)
        alike = [level for level, x in zip(levels, meanings, strict=True) if x == wanted]
        # Where 1.1 and 1.10 both occur, they are two codes.
        exact = [x for x in alike if x is None or label is None or written(x) == written(label)]
        found.update(exact or alike)
    return found


def as_stored(number: float, column: Column) -> float:
    """The number as the column would hold it: a float32 of 0.7 is a little under 0.7."""
    values = column.values
    holder = value_at(column, 0) if isinstance(values, list | tuple) and len(values) else values
    kind = str(getattr(holder, "dtype", "")).lower()
    with np.errstate(over="ignore"):
        if kind in ("float32", "float[pyarrow]"):
            return float(np.float32(number))
        return float(np.float16(number)) if kind in ("float16", "halffloat[pyarrow]") else number
