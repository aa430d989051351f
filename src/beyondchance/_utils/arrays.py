"""Array types and the arithmetic that every layer shares."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from timeit import repeat
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]
Label: TypeAlias = str | int | float | bool

_LONG = 300_000  # floats, from which the choice of a sort matters


def ratio(top: ArrayLike, bottom: ArrayLike, otherwise: float = np.nan) -> Floats:
    """Divide, giving `otherwise` and no warning where `bottom` is zero."""
    if isinstance(top, float) and isinstance(bottom, float):  # spares tuning loops the set-up
        return np.array(np.float64(top) / bottom if bottom else otherwise, np.float64)
    result = np.full(np.broadcast(top, bottom).shape, otherwise, np.float64, order="F")
    np.divide(top, bottom, out=result, where=np.not_equal(bottom, 0))
    return result


def ascending(values: NDArray[Any]) -> NDArray[Any]:
    """A sorted copy."""
    is_long = len(values) >= _LONG and values.dtype.kind == "f"
    return (_faster_sort() if is_long else np.sort)(values)


def _polars_sort(values: Floats) -> Floats:
    import polars as pl

    return pl.Series(values).sort().to_numpy()


@cache
def _faster_sort() -> Callable[[Floats], Floats]:
    """NumPy's sort beats Polars' on Intel processors, but is far slower on some of AMD's."""
    sample = np.random.default_rng(0).random(_LONG)
    sorts: list[Callable[[Floats], Floats]] = [np.sort, _polars_sort]
    return min(sorts, key=lambda sort: min(repeat(partial(sort, sample), repeat=2, number=1)))


def blocks(length: int, size: int = 1 << 15) -> Iterator[slice]:
    """Stretches of an axis. On long arrays, temporaries of this size stay in the cache."""
    return (slice(start, start + size) for start in range(0, length or 1, size))


def chosen(labels: Sequence[Label], which: Bools) -> list[Label]:
    """The labels of the classes that are marked."""
    return [labels[code] for code in np.flatnonzero(which).tolist()]


def largest(labels: Sequence[Label], amounts: Floats) -> Label:
    """The label of the class with the most."""
    return labels[int(amounts.argmax())]


def sum_by(index: Ints, values: Floats, size: int) -> Floats:
    """Add up the last axis of `values` into `size` slots, as `index` assigns them."""
    if values.ndim == 1:
        return np.bincount(index, values, size).astype(np.float64, copy=False)
    # Results keep the leading axis contiguous, which makes later sums over a few classes fast.
    if len(index) * size <= 4096:
        return (np.equal.outer(np.arange(size), index) @ values.T).T
    from scipy.sparse import csr_array

    gather = csr_array((np.ones(len(index)), (index, np.arange(len(index)))), (size, len(index)))
    return (gather @ values.T).T  # type: ignore[no-any-return]
