"""Array types and the arithmetic that every layer shares."""

from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from beyondchance._utils.lazy import pl

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]
Label: TypeAlias = str | int | float | bool

_LONG = 300_000  # floats, from which a faster sort is worth loading Polars


def ratio(top: ArrayLike, bottom: ArrayLike, otherwise: float = np.nan) -> Floats:
    """Divide, giving `otherwise` and no warning where `bottom` is zero."""
    if isinstance(top, float) and isinstance(bottom, float):  # spares tuning loops the set-up
        return np.array(np.float64(top) / bottom if bottom else otherwise, np.float64)
    result = np.full(np.broadcast(top, bottom).shape, otherwise, np.float64, order="F")
    np.divide(top, bottom, out=result, where=np.not_equal(bottom, 0))
    return result


def ascending(values: NDArray[Any]) -> NDArray[Any]:
    """A sorted copy."""
    if len(values) < _LONG or values.dtype.kind != "f":
        return np.sort(values)
    # On some AMD processors NumPy's sort takes three times as long as this one.
    return pl.Series(values).sort().to_numpy()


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
