"""Turn a column that holds a list of scores in each row into a column for each class."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from beyondchance._utils import InputError, pl, plural
from beyondchance.data.spelling import MISSING_WORDS
from beyondchance.io.columns.column import Column
from beyondchance.io.columns.frames import library

_SPARK_FIELDS = {"type", "size", "indices", "values"}
_ARROW_TYPES = r"(large_|fixed_size_)?(list|string|struct|null)"
_BLANKS = ["", *MISSING_WORDS]


def vector_size(values: Any) -> int | None:
    """How many values the first list holds. 0 if these are not lists; None if all are missing."""
    cells = (cell for cell in _cells(values) if not _is_missing(cell))
    if (first := next(cells, None)) is None:
        return None if _may_hold_lists(values) else 0
    is_text = isinstance(first, str) and first.lstrip().startswith("[")
    is_spark = isinstance(first, Mapping) and first.keys() == _SPARK_FIELDS
    is_list = isinstance(first, list | tuple) or getattr(first, "ndim", 0) == 1
    if not (is_text or is_spark or is_list or library(first) == "polars"):
        return 0
    lists = _as_lists([first])
    return 0 if lists is None else max(lists.list.len()[0] or 0, 1)


def spread(column: Column, size: int) -> tuple[Column, ...]:
    """A column for each of `size` places in the lists. A missing list is missing in all."""
    if (lists := _as_lists(column.values)) is None:
        raise InputError(
            f"{column.name} holds lists in some rows and something else in others. "
            "Give every row a list of numbers."
        )
    sizes = lists.list.len()
    # A word such as "error" is text among numbers, which may be dropped, and not a short list.
    is_word = pl.repeat(False, len(lists), eager=True)
    if is_text := lists.dtype == pl.List(pl.String):
        is_word = (sizes == 1) & lists.list.first().cast(pl.Float64, strict=False).is_null()
    if (is_ragged := (sizes != size) & ~is_word).any():
        row = is_ragged.arg_true()[0]
        raise InputError(
            f"{column.name} has {plural(sizes[row], 'value')} {column.origin.place(row)}, but "
            f"{size} in its first list. Every row needs the same number: one for each class."
        )
    items = (lists.list.get(at, null_on_oob=True) for at in range(size))
    return tuple(
        replace(column, values=_numbers(x) if is_text else x, header=None, clues=None)
        for x in items
    )


def _may_hold_lists(values: Any) -> bool:
    if library(values) == "polars":
        dtype = getattr(values, "dtype", None)
        return dtype is not None and (dtype.is_nested() or dtype in (pl.String, pl.Null))
    if library(values) == "pyarrow":
        return bool(re.match(_ARROW_TYPES, str(getattr(values, "type", ""))))
    if library(values):
        return getattr(values, "ndim", 0) == 1 and values.dtype.kind in "OUT"
    return isinstance(values, list | tuple)


def _cells(values: Any) -> Any:
    """The values as Python objects, converted only as far as they are asked for."""
    if not _may_hold_lists(values):
        return ()
    if library(values) == "polars":
        starts = range(0, len(values), 100)
        return (cell for at in starts for cell in values.slice(at, 100).to_list())
    return (cell.as_py() for cell in values) if library(values) == "pyarrow" else values


def _is_missing(cell: Any) -> bool:
    if isinstance(cell, str):
        return cell.strip().lower() in _BLANKS
    is_nan = isinstance(cell, float) and np.isnan(cell)
    return cell is None or is_nan or type(cell).__name__ in ("NAType", "MaskedConstant")


def _as_lists(values: Any) -> Any:
    """A Polars series of lists, or None if the values can't all be lists."""
    if library(values) != "polars":
        import pyarrow as pa

        try:
            is_arrow = library(values) == "pyarrow"
            values = pl.Series(values if is_arrow else pa.array(values, from_pandas=True))
        except (pa.ArrowException, TypeError, OverflowError):
            return None
    if values.null_count() == len(values):
        return pl.repeat(None, len(values), dtype=pl.List(pl.Float64), eager=True)
    if values.dtype == pl.String:
        return _from_text(values)
    if values.dtype == pl.Struct:
        return _from_spark(values) if set(values.struct.fields) == _SPARK_FIELDS else None
    lists = values.arr.to_list() if values.dtype == pl.Array else values
    return lists if lists.dtype == pl.List and not lists.dtype.inner.is_nested() else None


def _from_text(text: Any) -> Any:
    """Lists as JSON, Python and NumPy print them. Any other text is a list of itself alone."""
    cell = pl.first().str.strip_chars()
    inside = cell.str.extract(r"(?s)^\[\s*([^\[\]]*?)\s*\]$")
    inside = inside.str.replace_all(r"np\.\w+\(([^()]*)\)", "$1")
    # Commas or spaces, never both, or decimal commas would double the values.
    items = (
        pl.when(cell.str.to_lowercase().is_in(_BLANKS))
        .then(None)
        .when(inside.is_null())
        .then(pl.concat_list(cell))
        .when(inside.str.contains(",", literal=True))
        .then(inside.str.split(","))
        .otherwise(inside.str.extract_all(r"\S+"))
    )
    return text.fill_null("").to_frame().lazy().select(items).collect().to_series()


def _numbers(items: Any) -> Any:
    """Floats, with any text left among them for the check of numbers to find."""
    items = items.str.strip_chars()
    numbers = items.cast(pl.Float64, strict=False)
    if numbers.null_count() == items.null_count():
        return numbers
    return [
        text if number is None and not _is_missing(text) else number
        for number, text in zip(numbers, items, strict=True)
    ]


def _from_spark(vectors: Any) -> Any:
    """Spark's vectors: type 1 is dense, and type 0 lists only the places that are not zero."""
    fields = vectors.struct.unnest()
    lists = fields["values"].cast(pl.List(pl.Float64))
    if not len(rows := (fields["type"] == 0).arg_true()):
        return lists
    sparse = fields[rows]
    sizes = sparse["size"].cast(pl.Int64).fill_null(0).clip(0)
    places, values = (
        sparse[x].cast(pl.List(pl.Float64)).fill_null([]) for x in ("indices", "values")
    )
    if not places.list.len().equals(counts := values.list.len()):
        return None
    owners = np.repeat(np.arange(len(sparse)), counts.to_numpy())
    places, values = (pl.Series(x.to_arrow().flatten()).to_numpy() for x in (places, values))
    if not ((places >= 0) & (places < sizes.to_numpy()[owners])).all():
        return None
    dense = np.zeros((len(sparse), sizes.max()))
    dense[owners, places.astype(np.intp)] = values
    filled = pl.Series(dense).arr.to_list().list.head(pl.lit(sizes))
    order = np.arange(len(lists))
    order[rows] = len(lists) + np.arange(len(rows))
    return pl.concat([lists, filled]).gather(order)
