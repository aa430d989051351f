"""Gather the columns that a call refers to, from its arguments, a frame or files."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import Any

from beyondchance._utils import InputError, option
from beyondchance.data.roles import TRUTH, Role
from beyondchance.io.columns.column import Column, RawBatch, check_aligned, split_columns
from beyondchance.io.columns.headers import find_header
from beyondchance.io.files.formats import File
from beyondchance.io.sources.batch_source import BatchSource
from beyondchance.io.sources.cluster import Partition, connected, current_client
from beyondchance.io.sources.dask_collections import argument_pieces
from beyondchance.io.sources.dask_graph import share_work
from beyondchance.io.sources.join import Join
from beyondchance.io.sources.same_column import check_distinct, check_stackable
from beyondchance.io.sources.tables import FrameTable, NamedColumns, Reader, as_files, as_table

__all__ = ["as_files", "batch_source", "gather"]


@contextmanager
def batch_source(
    arguments: Mapping[Role, Any], data: Any, scheduler: Any, join: Any = None, on: Any = None
) -> Iterator[BatchSource]:
    """As `gather`, with the columns of `join` added by id, or read by a cluster if one is named.

    `join` is a path, a glob, `Files` or a frame, and `on` a column's name. Either may be a list.
    """
    if joining := Join.of(join, on):
        with _joined(_given(arguments), data, scheduler, joining) as source:
            yield source
        return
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
    given = _given(arguments)
    if any(map(_is_dask, (data, *given.values()))):
        return _from_dask(given, data)
    if data is None:
        return BatchSource.of([_from_arguments(given)])
    if isinstance(table := as_table(data, "data"), FrameTable):
        return BatchSource.of([_from_frame(given, table.frame)])
    names = _names_only(given, "a file")
    selection = _Selection(names, table.files[:2])
    return BatchSource([partial(selection.read, x) for x in table.readers(_wanted(names))])


def _given(arguments: Mapping[Role, Any]) -> dict[Role, Any]:
    given = {role: value for role, value in arguments.items() if value is not None}
    if TRUTH not in given:
        raise InputError(f"Pass the true classes as {option('y_true')}.")
    return given


def _is_dask(value: Any) -> bool:
    return hasattr(type(value), "__dask_graph__")


@contextmanager
def _joined(
    given: Mapping[Role, Any], data: Any, scheduler: Any, join: Join
) -> Iterator[BatchSource]:
    if data is None:
        raise InputError(f"{option('join')} adds columns to a table. Pass that table as data.")
    if scheduler is not None or any(map(_is_dask, (data, *join.tables))):
        raise InputError(
            f"{option('join')} works on one machine, with files or frames in memory. Leave out "
            f"{option('scheduler')} and Dask frames, or join the tables first with Dask's merge."
        )
    names = _names_only(given, "joined tables")
    table = as_table(data, "data")
    with join.reader(table, _wanted(names)) as reader:
        piece = partial(_Selection(names).read, reader)
        yield (
            BatchSource.of(list(piece())) if isinstance(table, FrameTable) else BatchSource([piece])
        )


def _from_arguments(given: Mapping[Role, Any]) -> RawBatch:
    return _aligned({role: split_columns(_name(role), values) for role, values in given.items()})


def _from_frame(given: Mapping[Role, Any], frame: Any) -> RawBatch:
    """Each argument is the name of a column, or values of its own."""
    names = {role: found for role, x in given.items() if (found := _column_names(role, x))}
    named = _Selection(names).batch(FrameTable("data", frame).columns(_wanted(names)))
    return _aligned(
        {role: named.get(role) or split_columns(_name(role), x) for role, x in given.items()}
    )


def _from_dask(given: Mapping[Role, Any], frame: Any) -> BatchSource:
    if frame is None:
        return _on_dask(argument_pieces(given, _from_arguments))
    if not _is_dask(frame):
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
    pieces = [Partition(partial(_from_frame, given), number, [part]) for number, part in parts]
    return _on_dask(pieces)


def _on_dask(pieces: Sequence[Partition]) -> BatchSource:
    is_shared = share_work([piece.parts for piece in pieces])
    return BatchSource(pieces, cluster=current_client(), shares_work=is_shared)


def _name(role: Role) -> str:
    return f"{role.keyword}[{role.model!r}]" if role.model else role.keyword


def _aligned(batch: RawBatch) -> RawBatch:
    for role, columns in batch.items():
        if not columns:
            raise InputError(f"{_name(role)} has no columns.")
    check_aligned([column for columns in batch.values() for column in columns])
    return batch


def _column_names(role: Role, value: Any) -> list[str] | None:
    """The names that an argument gives, or None if it holds values instead."""
    if isinstance(value, str | int):
        return [str(value)]
    is_list = isinstance(value, list | tuple) or type(value).__name__ == "Index"
    if (
        role.keyword in ("y_score", "y_true")
        and is_list
        and all(isinstance(name, str) for name in value)
    ):
        return list(value) or None
    return None


def _names_only(given: Mapping[Role, Any], source: str) -> dict[Role, list[str]]:
    names = {}
    for role, value in given.items():
        if (found := _column_names(role, value)) is None:
            raise InputError(f"With {source} as data, {_name(role)} must be the name of a column.")
        names[role] = found
    return names


def _wanted(names: Mapping[Role, list[str]]) -> list[str]:
    return list(dict.fromkeys(chain(*names.values())))


@dataclass(frozen=True)
class _Selection:
    """The names of each role's columns."""

    names: Mapping[Role, list[str]]
    files: Sequence[File] = ()  # the first of those that are stacked

    def read(self, reader: Reader) -> Iterator[RawBatch]:
        try:
            for columns in reader():
                yield self.batch(columns)
        except InputError:
            if self.files[1:]:
                check_stackable(self.names, _wanted(self.names), self.files)
            raise

    def batch(self, columns: NamedColumns) -> RawBatch:
        check_distinct(self.names, columns, self.files)
        return {
            role: tuple(part for name in found for part in _split(columns[name]))
            for role, found in self.names.items()
        }


def _split(column: Column) -> tuple[Column, ...]:
    if column.origin.file:
        return (column,)
    parts = split_columns(column.name, column.values)
    return tuple(replace(part, header=column.header, origin=column.origin) for part in parts)
