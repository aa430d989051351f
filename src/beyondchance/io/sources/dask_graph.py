"""The tasks behind the partitions of Dask collections, and what they have in common."""

from collections.abc import Iterable, Sequence
from typing import Any

# Dask's names for the shuffles that give a partition its rows in another order on each run.
_UNORDERED = ("diskshuffle-", "shuffle-barrier-")


def tasks_of(parts: Iterable[Any]) -> tuple[dict[Any, Any], dict[Any, Any]]:
    """The tasks that some delayed values need, and the keys that each task depends on."""
    from dask.optimization import cull

    parts, tasks = list(parts), {}
    for graph in {id(part.dask): part.dask for part in parts}.values():
        tasks.update(graph)
    needed, dependencies = cull(tasks, [part.key for part in parts])
    return needed, dependencies


def share_work(partitions: Sequence[Sequence[Any]]) -> bool:
    """Does any task serve several partitions, as after a shuffle? Each has its delayed parts."""
    from dask.core import istask

    tasks, dependencies = tasks_of(part for parts in partitions for part in parts)
    served: dict[Any, int] = {}
    for number, parts in enumerate(partitions):
        keys = [part.key for part in parts]
        while keys:
            if (key := keys.pop()) not in served:
                served[key] = number
                keys += dependencies[key]
            elif served[key] != number and istask(tasks[key]):
                return True
    return False


def unordered_shuffles(parts: Sequence[Any]) -> set[str]:
    """The names of the shuffles that these values come from, of those that keep no order."""
    names = {str(key[0] if isinstance(key, tuple) else key) for key in tasks_of(parts)[0]}
    return {name for name in names if name.startswith(_UNORDERED)}
