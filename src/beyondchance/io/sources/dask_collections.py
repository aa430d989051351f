"""Dask series and arrays as pieces, one for each partition."""

import math
from collections.abc import Callable, Mapping
from typing import Any

from beyondchance._utils import InputError
from beyondchance.data.roles import Role
from beyondchance.io.columns.column import RawBatch
from beyondchance.io.sources.cluster import Partition


def argument_pieces(
    given: Mapping[Role, Any], columns: Callable[[Mapping[Role, Any]], RawBatch]
) -> list[Partition]:
    """Arguments that are each a Dask collection. `columns` makes a batch of their parts."""
    if plain := [
        role.keyword for role, values in given.items() if not hasattr(values, "to_delayed")
    ]:
        raise InputError(f"Some arguments are Dask collections, so {plain[0]} must be one too.")
    arrays = {role: values for role, values in given.items() if hasattr(values, "rechunk")}
    for role, array in arrays.items():
        if array.ndim not in (1, 2):
            raise InputError(
                f"{role.keyword} has shape {array.shape}. Pass one value or one row per sample."
            )
    given = {**given, **_in_rows(arrays)}
    parts = {
        role: list(values.to_delayed().ravel() if role in arrays else values.to_delayed())
        for role, values in given.items()
    }
    if len(set(map(len, parts.values()))) > 1:
        counts = ", ".join(f"{role.keyword} has {len(parts[role]):,}" for role in parts)
        raise InputError(f"The Dask arguments must have the same partitions, but {counts}.")
    roles, together = list(parts), zip(*parts.values(), strict=True)

    def by_role(*computed: Any) -> RawBatch:
        return columns(dict(zip(roles, computed, strict=True)))

    return [Partition(by_role, at, aligned) for at, aligned in enumerate(together)]


def _in_rows(arrays: Mapping[Role, Any]) -> dict[Role, Any]:
    """Arrays in chunks of whole rows: all like the first's, if their lengths are known."""
    known = {role: array for role, array in arrays.items() if not math.isnan(array.shape[0])}
    lengths = {array.shape[0] for array in known.values()}
    if len(lengths) > 1:
        raise InputError(
            f"The arrays have {min(lengths):,} and {max(lengths):,} rows. They must match."
        )
    rows = next((array.chunks[0] for array in known.values()), None)
    return {
        role: array.rechunk((rows if role in known else None, -1)[: array.ndim])
        for role, array in arrays.items()
    }
