"""Tables and columns of pandas, Polars and Arrow, handled without importing any of them."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from beyondchance._utils import pl


def library(values: object) -> str:
    """Which library an object is from, without importing any."""
    for cls in type(values).__mro__:
        package = cls.__module__.partition(".")[0]
        if package in ("numpy", "pandas", "polars", "pyarrow"):
            return package
    return ""


def is_frame(values: object) -> bool:
    return bool(library(values)) and hasattr(type(values), "columns")


def is_table(values: object) -> bool:
    return is_frame(values) or isinstance(values, Mapping)


def is_dask(values: object) -> bool:
    return hasattr(type(values), "__dask_graph__")


def is_lazy(values: object) -> bool:
    return library(values) == "polars" and hasattr(values, "collect")


def collected(values: Any) -> Any:
    """A lazy Polars frame, computed; anything else as it is."""
    return values.collect() if is_lazy(values) else values


def headers_of(table: Any) -> list[Any]:
    if isinstance(table, Mapping):
        return list(table)
    return list(table.column_names if library(table) == "pyarrow" else table.columns)


def column_at(table: Any, position: int) -> Any:
    if isinstance(table, Mapping):
        return table[list(table)[position]]
    if library(table) == "pandas":
        return table.iloc[:, position]
    return table.column(position) if library(table) == "pyarrow" else table.to_series(position)


def with_index(table: Any, names: Sequence[str]) -> Any:
    """A pandas frame with the levels of its index that have these names as columns."""
    if not (library(table) == "pandas" and is_frame(table)):
        return table
    levels = [name for name in names if name in table.index.names and name not in table.columns]
    return table.reset_index(levels) if levels else table


def as_polars(values: Any) -> Any:
    """A Polars or Arrow column as a Polars series, with the order of its categories."""
    if library(values) == "pyarrow" and getattr(values.type, "ordered", False):
        whole = values.combine_chunks() if hasattr(values, "combine_chunks") else values
        order = pl.Series(whole.dictionary).cast(pl.String)
        return pl.Series(whole.dictionary_decode()).cast(pl.String).cast(pl.Enum(order))
    return pl.Series(values)


def taken(values: Any, rows: Any) -> Any:
    """A column's values at `rows`, a Polars series in which null gives a missing value."""
    source = library(values)
    if source == "polars":
        return values.gather(rows)
    if source == "pyarrow":
        return values.take(rows.to_arrow())
    positions = rows.cast(pl.Int64).fill_null(-1).to_numpy()
    if source == "pandas" and hasattr(values, "iloc"):
        # Beside a NaN, whole numbers would become floats and lose digits.
        is_whole = values.dtype.kind in "biu" and rows.has_nulls()
        values = values.convert_dtypes() if is_whole else values
        return values.reset_index(drop=True).reindex(positions).reset_index(drop=True)
    if source == "numpy":
        found = np.ma.array(values)[positions]
        found[positions < 0] = np.ma.masked
        return found
    values = [*values, None]
    return [values[position] for position in positions]
