"""The ordinary bootstrap over rows, for readers who ask for it by name."""

from collections.abc import Callable, Sequence

import numpy as np

from beyondchance.arrays import Floats, Ints
from beyondchance.errors import InputError
from beyondchance.inputs.dataset import Rows
from beyondchance.intervals.estimate import Settings
from beyondchance.wording import option

RESAMPLES = 1_000
MAX_ROWS = 1_000_000


def check_size(n: int) -> None:
    """Refuse a bootstrap that would run for hours."""
    if n > MAX_ROWS:
        raise InputError(
            f"{option('interval', 'bootstrap')} sorts the scores {RESAMPLES:,} times, and takes "
            f"up to {MAX_ROWS:,} rows, not {n:,}. Use the default intervals."
        )


def resample_rows(
    statistic: Callable[[Ints], Sequence[float]], rows: Rows, settings: Settings
) -> Floats:
    """The statistic of each resample of row positions, shaped (values, resamples).

    Groups are drawn whole.
    """
    random = settings.random()
    unit = (
        np.arange(len(rows)) if rows.unit is None else np.unique(rows.unit, return_inverse=True)[1]
    )
    count = int(unit.max()) + 1

    def positions() -> Ints:
        times = np.bincount(random.integers(count, size=count), minlength=count)
        return np.repeat(np.arange(len(rows)), times[unit])

    return np.array([statistic(positions()) for _ in range(RESAMPLES)]).T
