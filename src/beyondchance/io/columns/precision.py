"""Refuse scores that differ only in digits for which a float has no room."""

from collections.abc import Iterable
from decimal import Context, Decimal, InvalidOperation
from numbers import Rational
from typing import Any

import numpy as np

from beyondchance._utils import InputError, pl
from beyondchance._utils.arrays import Floats
from beyondchance.io.columns.column import Column
from beyondchance.io.columns.frames import library
from beyondchance.io.columns.objects import NotOneValue, unwrapped

_EXACT_UP_TO = 2.0**53


def check_kept_apart(column: Column, floats: Floats) -> None:
    """Raise if two different values of the column became one of the `floats`."""
    if not len(floats) or not _may_merge(column.values, floats):
        return
    order = np.argsort(floats, kind="stable")
    ties = np.flatnonzero((np.diff(floats[order]) == 0) & np.isfinite(floats[order[1:]]))
    firsts, seconds = order[ties], order[ties + 1]
    values = getattr(column.values, "array", column.values)
    if library(values) == "polars" or getattr(getattr(values, "dtype", None), "kind", "O") in "iu":
        # Most ties are real, and need no closer look.
        unlike = np.asarray(values[firsts] != values[seconds], bool)
        firsts, seconds = firsts[unlike], seconds[unlike]
    for first, second, row in zip(_at(values, firsts), _at(values, seconds), seconds, strict=True):
        if first is not second and _differ(first, second):
            raise InputError(
                f"{column.name} has {second} {column.origin.place(int(row))}, which would count "
                f"as a tie with {first}: numbers are held to about 16 digits. Subtract a constant "
                "from them all, or pass their ranks."
            )


def _may_merge(values: Any, floats: Floats) -> bool:
    """A quick look, which nearly every column passes."""
    kind = str(getattr(values, "dtype", "object")).lower()
    if kind == "string" and library(values) == "polars":
        return _are_large(floats) or _have_extra_digits(values.head(100))
    if kind.startswith("decimal") and library(values) == "polars":
        return bool(
            values.dtype.precision > 15 and values.n_unique() > pl.Series(floats).n_unique()
        )
    if "int" in kind:
        return ("64" in kind or "128" in kind) and _are_large(floats)
    if kind == "object" and set(map(type, values)) <= {int, bool, float, np.float64}:
        return _are_large(floats)
    return kind.startswith(("decimal", "object", "category", "float128"))


def _are_large(floats: Floats) -> bool:
    return bool(np.fmax.reduce(floats) >= _EXACT_UP_TO or np.fmin.reduce(floats) <= -_EXACT_UP_TO)


def _have_extra_digits(cells: Any) -> bool:
    """Has any cell more digits than a float has, other than those of a float printed at length?"""
    for cell in cells.filter(cells.str.replace(r"[.,]", "").str.contains(r"[1-9]\d{16}")):
        if isinstance(number := _exact(cell), Decimal) and number.is_finite():
            printed = Context(len(number.as_tuple().digits)).create_decimal(Decimal(float(number)))
            if number not in (printed, Decimal(repr(float(number)))):
                return True
    return False


def _at(values: Any, rows: Any) -> Iterable[Any]:
    if isinstance(values, list):
        return (values[row] for row in rows.tolist())
    if library(values) == "pyarrow":
        return list(values.take(rows).to_pylist())
    return list(values[rows])


def _differ(first: Any, second: Any) -> bool:
    first, second = _exact(first), _exact(second)
    if first is None or second is None:
        return False
    # The float 0.1 means the decimal 0.1, and a large one means the integer that it equals.
    floats = [x for x in (first, second) if isinstance(x, float)]
    return bool(first != second) and not (floats and abs(floats[0]) < _EXACT_UP_TO)


def _exact(value: Any) -> Any:
    """A number with all its digits, or None if that can't be had."""
    try:
        value = unwrapped(value)
        if isinstance(value, str):
            return Decimal(value.replace(",", "."))
    except (InvalidOperation, NotOneValue):
        return None
    if isinstance(value, np.integer):
        return int(value)
    return value if isinstance(value, Decimal | Rational | float | np.longdouble) else None
