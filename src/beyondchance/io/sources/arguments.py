"""Gather the columns that a call refers to, from its arguments, a frame or files."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any

from beyondchance._utils import InputError, option, quote
from beyondchance.data.roles import TRUTH, Role
from beyondchance.io.columns.column import Column, RawBatch, check_aligned, split_columns
from beyondchance.io.columns.frames import collected, column_at, headers_of, is_table
from beyondchance.io.columns.headers import find_header
from beyondchance.io.files.file_set import Files, read_columns
from beyondchance.io.files.formats import File
from beyondchance.io.sources.batch_source import BatchSource
from beyondchance.io.sources.cluster import Partition, connected, current_client
from beyondchance.io.sources.dask_collections import argument_pieces


@contextmanager
def batch_source(arguments: Mapping[Role, Any], data: Any, scheduler: Any) -> Iterator[BatchSource]:
    """As `gather`, with files and Dask collections read by a cluster if one is named."""
    source = gather(arguments, data)
    if scheduler is not None and source.in_memory:
        raise InputError(
            f"{option('scheduler')} spreads files or Dask collections over a cluster, and these "
            "rows are already in memory. Leave it out."
        )
    with connected(scheduler) as client:
        yield source if client is None else replace(source, cluster=client)


def gather(arguments: Mapping[Role, Any], data: Any = None) -> BatchSource:
    """The columns for each role that was given. With `data`, the arguments name its columns."""
    given = {role: value for role, value in arguments.items() if value is not None}
    if TRUTH not in given:
        raise InputError(f"Pass the true classes as {option('y_true')}.")
    if any(hasattr(type(value), "__dask_graph__") for value in (data, *given.values())):
        return _from_dask(given, data)
    if data is None:
        return BatchSource.of([_from_arguments(given)])
    if is_table(data := collected(data)):
        return BatchSource.of([_from_table(given, data)])
    names = _names_only(given, "a file")
    wanted = list(dict.fromkeys(chain(*names.values())))
    parts = [part for file in as_files(data).open() for part in file.parts(len(wanted))]
    return BatchSource([partial(_from_file, names, wanted, part) for part in parts])


def _from_arguments(given: Mapping[Role, Any]) -> RawBatch:
    return _aligned({role: split_columns(_name(role), values) for role, values in given.items()})


def _from_table(given: Mapping[Role, Any], table: Any) -> RawBatch:
    return _aligned({role: _from_frame(role, value, table) for role, value in given.items()})


def _from_dask(given: Mapping[Role, Any], frame: Any) -> BatchSource:
    if frame is None:
        return BatchSource(argument_pieces(given, _from_arguments), cluster=current_client())
    if not hasattr(type(frame), "__dask_graph__"):
        raise InputError(
            "Some arguments are Dask collections, but data is not. Pass a Dask frame as data and "
            f"name its columns, or pass {option('y_true')} and the others as Dask collections."
        )
    if not hasattr(type(frame), "columns") or frame.ndim != 2:
        raise InputError(f"data is a Dask {type(frame).__name__}. Pass a data frame.")
    names, headers = _names_only(given, "a Dask frame"), list(frame.columns)
    at = {find_header(name, list(map(str, headers)), "data") for name in chain(*names.values())}
    needed = frame[[headers[position] for position in sorted(at)]]
    parts = enumerate(needed.to_delayed())
    pieces = [Partition(partial(_from_table, given), number, [part]) for number, part in parts]
    return BatchSource(pieces, cluster=current_client())


def as_files(data: Any) -> Files:
    """A path, a glob or a list of them, as files to read."""
    if isinstance(data, Files):
        return data
    paths = data if isinstance(data, list | tuple) else [data]
    if not paths or not all(isinstance(path, str | os.PathLike) for path in paths):
        raise InputError(
            f"data is of type {type(data).__name__}. Pass a data frame, a path or a glob."
        )
    return Files(tuple(map(os.fspath, paths)))


def _name(role: Role) -> str:
    return f"{role.keyword}[{role.model!r}]" if role.model else role.keyword


def _aligned(batch: RawBatch) -> RawBatch:
    for role, columns in batch.items():
        if not columns:
            raise InputError(f"{_name(role)} has no columns.")
    check_aligned([column for columns in batch.values() for column in columns])
    return batch


def _column_names(role: Role, value: Any) -> list[Any] | None:
    """The names that an argument gives, or None if it holds values instead."""
    if isinstance(value, str | int):
        return [value]
    is_list = isinstance(value, list | tuple) or type(value).__name__ == "Index"
    if (
        role.keyword in ("y_score", "y_true")
        and is_list
        and all(isinstance(name, str) for name in value)
    ):
        return list(value) or None
    return None


def _from_frame(role: Role, value: Any, frame: Any) -> tuple[Column, ...]:
    if (names := _column_names(role, value)) is None:
        return split_columns(_name(role), value)
    headers = headers_of(frame)
    columns = []
    for name in names:
        at = find_header(str(name), [str(header) for header in headers], "data")
        values = column_at(frame, at)
        called = f"column {quote(headers[at])}"
        columns += [replace(c, header=str(headers[at])) for c in split_columns(called, values)]
    return tuple(columns)


def _names_only(given: Mapping[Role, Any], source: str) -> dict[Role, list[str]]:
    names = {}
    for role, value in given.items():
        if (found := _column_names(role, value)) is None:
            raise InputError(f"With {source} as data, {_name(role)} must be the name of a column.")
        names[role] = [str(name) for name in found]
    return names


def _from_file(
    names: Mapping[Role, list[str]], wanted: list[str], file: File
) -> Iterator[RawBatch]:
    for columns in read_columns(file, wanted):
        yield {role: tuple(columns[name] for name in found) for role, found in names.items()}
