"""Where the maps agree: small pictures for the report, and a raster of every cell.

Cells are read as the evaluation read them, by its coder less the groups.
"""

import math
from pathlib import Path

import numpy as np
from rasterio.windows import Window

from beyondchance._utils.arrays import Floats
from beyondchance._utils.progress import progress
from beyondchance.data.options import InputOptions
from beyondchance.io.columns.column import RawBatch
from beyondchance.io.output.atomic import replacing
from beyondchance.maps.map_evaluation import Pictures
from beyondchance.maps.raster_pair import RasterPair
from beyondchance.maps.rasters import opened
from beyondchance.tally.shares import row_overlaps
from beyondchance.validation.parsing import parse
from beyondchance.validation.row_coder import RowCoder

_LONGEST_SIDE = 700
_NO_CLASS = 255


def _layers(
    coder: RowCoder, options: InputOptions, raw: RawBatch, shape: tuple[int, int]
) -> Floats:
    """The observed class, the predicted class and their overlap; NaN where left out."""
    batch, layers = parse(raw, {}, options), np.full((3, *shape), np.nan, np.float32)
    if len(batch):
        rows = coder.rows(batch)[""]
        if rows.shares is None and rows.probabilities is None:
            overlap = rows.truth == rows.predicted
        else:
            overlap = row_overlaps(rows, len(coder.encoding.classes))[0].clip(0, 1)
        kept = slice(None) if batch.kept is None else batch.kept
        for layer, values in zip(layers, (rows.truth, rows.predicted, overlap), strict=True):
            layer.ravel()[kept] = values
    return layers  # type: ignore[return-value]


def pictures(pair: RasterPair, coder: RowCoder, options: InputOptions) -> Pictures:
    """The whole map, thinned to a size that a page can hold."""
    height, width = pair.observed.shape
    budget = math.sqrt(8e6 / max(len(pair.observed.bands), len(pair.predicted.bands)))
    step = max(max(height, width) / min(_LONGEST_SIDE, budget), 1)
    shape = math.ceil(height / step), math.ceil(width / step)
    layers = _layers(coder, options, pair.read(Window(0, 0, width, height), shape), shape)
    grid = pair.observed.transform
    is_south_up = grid.e > 0 and not grid.is_identity
    return Pictures(*(layers[:, ::-1] if is_south_up else layers))


def write_agreement_map(
    pair: RasterPair, coder: RowCoder, options: InputOptions, path: Path
) -> None:
    """A GeoTIFF of 1 for agreement and 0 for none, or of each cell's overlap of shares."""
    like, windows = pair.observed, pair.windows
    is_hard = not (like.has_shares or pair.predicted.has_shares)
    profile = {
        "driver": "GTiff",
        "height": like.shape[0],
        "width": like.shape[1],
        "count": 1,
        "crs": like.crs,
        "transform": like.transform,
        "dtype": "uint8" if is_hard else "float32",
        "nodata": _NO_CLASS if is_hard else np.nan,
        "compress": "deflate",
        # Laid out as it is read, so that no compressed block is written twice.
        "tiled": windows[0].width < like.shape[1],
        "bigtiff": "if_safer",
    }
    with (
        replacing(path) as draft,
        opened(str(draft), "w", **profile) as raster,
        progress("Writing the agreement map", len(windows)) as advance,
    ):
        raster.set_band_description(1, "agreement")
        for window in windows:
            overlap = _layers(coder, options, pair.read(window), (window.height, window.width))[2]
            if is_hard:
                overlap = np.nan_to_num(overlap, nan=_NO_CLASS).astype(np.uint8)
            raster.write(overlap, 1, window=window)
            advance(1)
