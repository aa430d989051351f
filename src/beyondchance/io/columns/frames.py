"""Tables and columns of pandas, Polars and Arrow, handled without importing any of them."""

from collections.abc import Mapping
from typing import Any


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


def collected(values: Any) -> Any:
    """A lazy Polars frame, computed; anything else as it is."""
    is_lazy = library(values) == "polars" and hasattr(values, "collect")
    return values.collect() if is_lazy else values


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
