"""Dask series and arrays as pieces, one for each partition."""

import math
from collections.abc import Callable, Mapping
from itertools import combinations
from typing import Any

from beyondchance._utils import InputError
from beyondchance.data.roles import Role
from beyondchance.io.columns.column import RawBatch
from beyondchance.io.sources.cluster import Partition
from beyondchance.io.sources.dask_graph import share_work, unordered_shuffles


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
    parts = _parts(given, optimize=True)
    # Optimized apart, each series of a merged frame gets a merge, and an order of rows, of its own.
    if len(set(map(len, parts.values()))) > 1 or any(
        unordered_shuffles(x) or share_work([[part] for part in x]) for x in parts.values()
    ):
        parts = _parts(given, optimize=False)
        _check_shuffled_together(given, parts)
    if len(set(map(len, parts.values()))) > 1:
        counts = ", ".join(f"{role.keyword} has {len(parts[role]):,}" for role in parts)
        raise InputError(f"The Dask arguments must have the same partitions, but {counts}.")
    roles, together = list(parts), zip(*parts.values(), strict=True)

    def by_role(*computed: Any) -> RawBatch:
        return columns(dict(zip(roles, computed, strict=True)))

    return [Partition(by_role, at, aligned) for at, aligned in enumerate(together)]


def _parts(given: Mapping[Role, Any], optimize: bool) -> dict[Role, list[Any]]:
    delayed = {role: values.to_delayed(optimize_graph=optimize) for role, values in given.items()}
    return {role: list(x.ravel() if hasattr(x, "ravel") else x) for role, x in delayed.items()}


def _check_shuffled_together(given: Mapping[Role, Any], parts: Mapping[Role, list[Any]]) -> None:
    """An index that was set tells rows apart, and is compared later. That of a merge does not."""
    if all(getattr(values, "known_divisions", False) for values in given.values()):
        return
    shuffles = {role: unordered_shuffles(found) for role, found in parts.items()}
    for (one, first), (other, second) in combinations(shuffles.items(), 2):
        if first != second and not (first and second and (first < second or second < first)):
            raise InputError(
                f"{one.keyword} and {other.keyword} do not come from the same Dask shuffle or "
                "merge, so their rows may be in different orders. Pass one Dask frame that has "
                "both as data, and name its columns."
            )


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
