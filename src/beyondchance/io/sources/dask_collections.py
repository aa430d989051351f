"""Dask frames, series and arrays as pieces, one for each partition."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from beyondchance._utils.errors import InputError
from beyondchance.data.roles import Role
from beyondchance.io.columns.column import Origin, RawBatch
from beyondchance.io.sources.cluster import Partition


def frame_pieces(frame: Any, columns: Callable[[Any], RawBatch]) -> list[Partition]:
    """`columns` makes a batch of one partition."""
    parts = enumerate(frame.to_delayed())
    return [Partition(partial(_placed, columns, at), [part]) for at, part in parts]


def argument_pieces(
    given: Mapping[Role, Any], columns: Callable[[Mapping[Role, Any]], RawBatch]
) -> list[Partition]:
    """Arguments that are each a Dask collection. `columns` makes a batch of their parts."""
    if plain := [
        role.keyword for role, values in given.items() if not hasattr(values, "to_delayed")
    ]:
        raise InputError(f"Some arguments are Dask collections, so {plain[0]} must be one too.")
    arrays = {role: values for role, values in given.items() if hasattr(values, "rechunk")}
    for role, own in arrays.items():
        if own.ndim not in (1, 2):
            raise InputError(
                f"{role.keyword} has shape {own.shape}. Pass one value or one row per sample."
            )
    given = {**given, **_in_rows(arrays)}
    parts = {
        role: list(own.to_delayed().ravel() if role in arrays else own.to_delayed())
        for role, own in given.items()
    }
    if len({len(own) for own in parts.values()}) > 1:
        counts = ", ".join(f"{role.keyword} has {len(own):,}" for role, own in parts.items())
        raise InputError(f"The Dask arguments must have the same partitions, but {counts}.")
    by_role = partial(_by_role, columns, list(given))
    return [
        Partition(partial(_placed, by_role, at), own)
        for at, own in enumerate(zip(*parts.values(), strict=True))
    ]


def _in_rows(arrays: Mapping[Role, Any]) -> dict[Role, Any]:
    """Arrays in chunks of whole rows: all like the first's, if their lengths are known."""
    lengths = {own.shape[0] for own in arrays.values() if own.shape[0] == own.shape[0]}
    if len(lengths) > 1:
        raise InputError(
            f"The arrays have {min(lengths):,} and {max(lengths):,} rows. They must match."
        )
    rows = next((own.chunks[0] for own in arrays.values() if own.shape[0] in lengths), None)
    return {
        role: own.rechunk(
            ({0: rows} if own.shape[0] in lengths else {}) | dict.fromkeys(range(1, own.ndim), -1)
        )
        for role, own in arrays.items()
    }


def _by_role(
    columns: Callable[[Mapping[Role, Any]], RawBatch], roles: Sequence[Role], *parts: Any
) -> RawBatch:
    return columns(dict(zip(roles, parts, strict=True)))


def _placed(columns: Callable[..., RawBatch], partition: int, *parts: Any) -> RawBatch:
    origin = Origin(partition=partition)
    batch = columns(*parts)
    return {role: tuple(replace(x, origin=origin) for x in own) for role, own in batch.items()}
