"""Replace a column of labels by small integer codes."""

import math
from dataclasses import dataclass, replace
from decimal import Decimal
from enum import Enum
from numbers import Real
from typing import Any

import numpy as np

from beyondchance._utils import InputError, pl, quote
from beyondchance._utils.arrays import Bools, Ints, Label, blocks
from beyondchance.io.columns.column import Column
from beyondchance.io.columns.frames import library

_DENSE_RANGE = 1 << 20


@dataclass(frozen=True)
class Coded:
    """Row `i` holds `levels[codes[i]]`. Every level occurs, and None stands for missing."""

    codes: Ints
    levels: list[Label | None]
    order: list[Label] | None = None  # the categories of an ordered categorical

    @property
    def present(self) -> list[Label]:
        """The levels, once the missing rows are gone."""
        return [level for level in self.levels if level is not None]

    def recoded(self, lookup: list[int]) -> Ints:
        """Each row's entry in `lookup`, which has one per level."""
        is_same = lookup == list(range(len(lookup)))
        return self.codes if is_same else np.array(lookup).take(self.codes)

    def where(self, wanted: Any) -> Bools:
        """Which rows hold one of the `wanted` levels?"""
        if len(codes := [code for code, x in enumerate(self.levels) if x in wanted]) == 1:
            return np.equal(self.codes, codes[0])
        return np.isin(self.codes, codes)

    def keep(self, rows: Bools) -> "Coded":
        """Filter the rows, and forget the levels that no longer occur."""
        codes, used = _compact(self.codes[rows])
        return replace(self, codes=codes, levels=[self.levels[i] for i in used])


def plain_label(value: Any) -> Label | None:
    """A value as the plain Python label it stands for, or None if it is missing."""
    if type(value) is str:
        return value if value.strip() else None
    if isinstance(value, np.floating):
        # The float32 0.1 means 0.1.
        return int(value) if value.is_integer() else plain_label(float(str(value)))
    if isinstance(value, np.generic):
        return plain_label(value.item())
    if isinstance(value, Enum):
        return plain_label(value.value)
    if value is None or isinstance(value, int):
        return value
    if isinstance(value, Real | Decimal):
        if math.isnan(value):
            return None
        return int(float(value)) if float(value).is_integer() else float(value)
    if isinstance(value, bytes):
        return plain_label(value.decode(errors="backslashreplace"))
    if isinstance(value, list | tuple | set | dict):
        raise TypeError(value)
    if type(value).__name__ in ("NAType", "NaTType", "MaskedConstant"):
        return None
    return plain_label(str(value))


def factorize(column: Column) -> Coded:
    """Code a column, by the fastest route that its type allows."""
    values, source = column.values, library(column.values)
    if isinstance(values, Coded):
        return values
    try:
        if source == "pandas":
            codes, levels, order = _from_pandas(values)
        elif source == "polars":
            codes, levels, order = _from_polars(values)
        elif source == "pyarrow":
            codes, levels, order = _from_ordered_arrow(values)
        else:
            (codes, levels), order = _from_array(values), None
        declared = order and [x for x in map(plain_label, order) if x is not None]
        return Coded(codes, [plain_label(level) for level in levels], declared)
    except TypeError:
        nested = (v for v in values if isinstance(v, list | tuple | set | dict | np.ndarray))
        raise InputError(
            f"{column.name} holds collections such as {quote(next(nested, '?'))}. "
            "Each row needs exactly one label."
        ) from None


def _from_pandas(values: Any) -> tuple[Ints, list[Any], list[Any] | None]:
    if isinstance(values.dtype, np.dtype) and values.dtype.kind in "biuf":
        return *_from_array(values.to_numpy()), None
    if getattr(getattr(values.dtype, "pyarrow_dtype", None), "ordered", False):
        return _from_ordered_arrow(getattr(values, "array", values).__arrow_array__())
    codes, distinct = values.factorize()
    levels = list(distinct)
    if (missing := codes < 0).any():
        codes, levels = np.where(missing, len(levels), codes), [*levels, None]
    ordered = getattr(values.dtype, "ordered", False)
    return codes, levels, list(values.dtype.categories) if ordered else None


def _from_ordered_arrow(values: Any) -> tuple[Ints, list[Any], list[Any] | None]:
    whole = values.combine_chunks() if hasattr(values, "combine_chunks") else values
    codes, levels, _ = _from_polars(pl.Series(whole.dictionary_decode()))
    return codes, levels, whole.dictionary.to_pylist()


def _from_polars(values: Any) -> tuple[Ints, list[Any], list[Any] | None]:
    is_number = values.dtype.is_numeric() or values.dtype == pl.Boolean
    if values.dtype.is_float() or (is_number and not values.has_nulls()):
        return *_from_array(values.to_numpy()), None  # among floats, a null becomes NaN
    if values.dtype not in (pl.String, pl.Categorical, pl.Enum):
        return *_from_objects(values.to_list()), None
    order = values.dtype.categories.to_list() if values.dtype == pl.Enum else None
    text = values.cast(pl.String)
    for sample in (text.head(1000), text):  # the first rows usually show every class
        distinct = sample.unique(maintain_order=True).drop_nulls()
        if (coded := text.cast(pl.Enum(distinct), strict=False)).count() == text.count():
            break
    codes = coded.to_physical().cast(pl.Int32).fill_null(len(distinct))
    return codes.to_numpy(), distinct.to_list() + [None] * text.has_nulls(), order


def _from_array(values: Any) -> tuple[Ints, list[Any]]:
    if isinstance(values, list):
        return _from_objects(values)
    if np.ma.isMaskedArray(values):
        if values.dtype.kind == "f":
            return _from_array(values.filled(np.nan))
        return _from_objects(values.tolist())
    if values.dtype.kind == "b":
        codes, levels = _compact(values.view(np.uint8))
        return codes, [bool(level) for level in levels]
    if values.dtype.kind in "iu":
        return _compact(values)
    if values.dtype.kind == "f":
        distinct = np.unique(values)
        return np.searchsorted(distinct, values), list(distinct)
    return _from_objects(values.tolist())


def _from_objects(values: list[Any]) -> tuple[Ints, list[Any]]:
    # A dict already treats 1, 1.0 and True as one key, and keeps large integers exact.
    try:
        distinct = dict.fromkeys(values)
    except TypeError:
        # Listing a masked array leaves its marker, which has no hash.
        values = [None if value is np.ma.masked else value for value in values]
        distinct = dict.fromkeys(values)
    index = {level: code for code, level in enumerate(distinct)}
    return np.fromiter(map(index.__getitem__, values), np.intp, len(values)), list(index)


def _compact(values: Ints) -> tuple[Ints, list[int]]:
    """Code integers as 0, 1, 2... in their order."""
    if not len(values):
        return values.astype(np.intp), []
    low, high = int(values.min()), int(values.max())
    if high - low > _DENSE_RANGE or high >= 1 << 63:
        distinct = np.unique(values)
        return np.searchsorted(distinct, values), distinct.tolist()
    shifted = values
    if low or values.dtype == np.uint64:
        shifted = np.subtract(values, low, dtype=np.intp, casting="unsafe")
    if high - low <= 1:
        return shifted, list(range(low, high + 1))
    occurs = np.zeros(high - low + 1, bool)
    for rows in blocks(len(shifted)):
        occurs[shifted[rows]] = True
        if len(occurs) <= 256 and occurs.all():  # with few classes, the first block shows them all
            break
    codes = shifted if occurs.all() else (np.cumsum(occurs) - 1).take(shifted)
    return codes, (np.flatnonzero(occurs) + low).tolist()
