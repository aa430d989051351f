"""Two rasters as rows: each cell's observation, its prediction, and the block that it lies in."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np
from rasterio.windows import Window

from beyondchance.arrays import Label
from beyondchance.errors import InputError
from beyondchance.findings import Finding
from beyondchance.inputs.batch import GROUP, TRUTH, RawBatch, Role
from beyondchance.inputs.coding import Coded
from beyondchance.inputs.columns import Column
from beyondchance.inputs.feed import Feed
from beyondchance.inputs.spelling import Spelling
from beyondchance.maps.rasters import Raster, check_same_grid, windows
from beyondchance.wording import join, listing, option, quote

_BLOCKS = 100
_MOST_BLOCKS = 1_000_000


@dataclass(frozen=True)
class Pairing:
    """An observed and a predicted raster on one grid."""

    observed: Raster
    predicted: Raster
    block_size: int

    @classmethod
    def of(cls, observed: str, predicted: str, block_size: int | None) -> "Pairing":
        """By default, the blocks are squares of which about a hundred cover the map."""
        first, second = Raster.of(observed), Raster.of(predicted)
        check_same_grid(first, second)
        cells = math.prod(first.shape)
        if block_size is None:
            block_size = max(
                math.ceil(math.sqrt(cells / _BLOCKS)), math.ceil(max(first.shape) / _BLOCKS)
            )
        least = math.ceil(math.sqrt(cells / _MOST_BLOCKS))
        if not isinstance(block_size, Integral) or block_size < least:
            raise InputError(
                f"{option('block_size')} must be a whole number of cells, {least} or more for this "
                f"map, not {quote(block_size)}."
            )
        if first.has_shares and second.has_shares and len(first.bands) != len(second.bands):
            raise InputError(
                f"{first.path} has {len(first.bands)} bands but {second.path} has "
                f"{len(second.bands)}. Each needs a band for every class, and no others."
            )
        return cls(first, second, int(block_size))

    @property
    def predicted_role(self) -> Role:
        """Classes are predictions, and shares are probabilities."""
        return Role("y_score" if self.predicted.has_shares else "y_pred")

    @property
    def windows(self) -> list[Window]:
        """The windows in which the grid is read."""
        return windows(self.observed, self.predicted)

    def feed(self, cluster: Any = None) -> Feed:
        """Every cell, a window at a time."""
        return Feed([partial(self._piece, window) for window in self.windows], cluster=cluster)

    def _piece(self, window: Window) -> Iterator[RawBatch]:
        across = math.ceil(self.observed.shape[1] / self.block_size)
        rows = (window.row_off + np.arange(window.height)) // self.block_size
        columns = (window.col_off + np.arange(window.width)) // self.block_size
        wide = int(columns[-1] - columns[0] + 1)
        codes = np.add.outer((rows - rows[0]) * wide, columns - columns[0], dtype=np.int32)
        blocks: list[Any] = (
            np.add.outer(np.unique(rows) * across, np.unique(columns)).ravel().tolist()
        )
        yield {**self.read(window), GROUP: (Column("the blocks", Coded(codes.ravel(), blocks)),)}

    def read(self, window: Window, shape: tuple[int, int] | None = None) -> RawBatch:
        """Both sides of a window, thinned to `shape` if one is given."""
        return {
            TRUTH: self.observed.read(window, shape),
            self.predicted_role: self.predicted.read(window, shape),
        }

    def matched(self, labels: Sequence[Label] | None) -> tuple["Pairing", Any, list[Finding]]:
        """If only one side has a band per class, say which code of the other each band is for.

        Returns the labels to evaluate with, too. `labels` gives the codes in the bands' order.
        """
        if self.observed.has_shares == self.predicted.has_shares:
            return self, labels, []
        side = "predicted" if self.observed.has_shares else "observed"
        banded, coded = sorted((self.observed, self.predicted), key=lambda own: not own.has_shares)
        described = [_as_label(header) for header in banded.headers]
        findings = []
        if labels is not None:
            codes = list(map(_as_label, labels))
        elif all(isinstance(label, int) for label in described):
            codes = described
        else:
            codes = _codes_in_band_order(coded, banded, self.windows)
            findings = [_by_order(coded, banded, codes)]
        if len(codes) != len(banded.bands):
            raise InputError(
                f"{banded.path} has {len(banded.bands)} bands, but {option('labels')} lists "
                f"{len(codes)} classes. Give each band's code, in the order of the bands."
            )
        is_named = all(isinstance(x, str) for x in described) and len(set(described)) == len(codes)
        names = described if is_named else codes
        renamed = replace(coded, names=dict(zip(codes, names, strict=True)))
        return replace(self, **{side: renamed}), names, findings  # type: ignore[arg-type]


def _as_label(value: Any) -> Any:
    return None if value is None else Spelling(from_file=True, as_numbers=True).read(value)


def _codes_in_band_order(coded: Raster, banded: Raster, parts: Sequence[Window]) -> list[Any]:
    count, found = len(banded.bands), set[Any]()
    for window in parts:
        found |= set(coded.read(window)[0].values.present)
        if len(found) > count:
            break
    for codes in (range(1, count + 1), range(count), sorted(found)):
        if len(codes) == count and found <= set(codes):
            return list(codes)
    raise InputError(
        f"{coded.path} has the classes {listing(sorted(found))}, and nothing says which of the "
        f"{count} bands of {banded.path} is for which. Give their codes in {option('labels')}, "
        "and mark any code that is no class as nodata."
    )


def _by_order(coded: Raster, banded: Raster, codes: Sequence[Label]) -> Finding:
    bands = (quote(x) if x else f"band {at}" for at, x in enumerate(banded.headers, 1))
    pairs = join((f"{code} is {band}" for code, band in zip(codes, bands, strict=True)), 6)
    return Finding(
        "matched_by_order",
        f"The classes of {coded.path} were matched with the bands in order: {pairs}. If that is "
        f"wrong, give each band's code in {option('labels')}.",
    )
