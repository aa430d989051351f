"""Time and peak memory of the command on large files, and how they grow.

Run `python -m benchmarks.scale` on Linux. It writes about 2 GB to a temporary folder.
"""

import json
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from benchmarks.pages import duration, publish

_BLOCK = 1_000_000


def write_rows(path: Path, rows: int, classes: int = 2, parts: int = 0) -> None:
    """Labels, predictions and a smooth score, and perhaps a column that divides the rows."""
    import numpy as np
    import pyarrow as pa
    import pyarrow.csv
    import pyarrow.parquet

    random, writer = np.random.default_rng(0), None
    for _ in range(rows // _BLOCK):
        truth = random.integers(classes, size=_BLOCK)
        guess = np.where(random.random(_BLOCK) < 0.7, truth, random.integers(classes, size=_BLOCK))
        score = 1 / (1 + np.exp(0.75 - 1.5 * (truth == 1) - random.standard_normal(_BLOCK)))
        columns = {"y": truth, "guess": guess, "p": score}
        table = pa.table(columns | ({"part": random.integers(parts, size=_BLOCK)} if parts else {}))
        opener = pyarrow.csv.CSVWriter if path.suffix == ".csv" else pyarrow.parquet.ParquetWriter
        writer = writer or opener(path, table.schema)
        writer.write(table)
    writer.close()


def write_rasters(folder: Path, side: int) -> None:
    """Two tiled class rasters with patches of eight classes, and a margin of nodata."""
    import numpy as np
    import rasterio

    random, grid = np.random.default_rng(0), rasterio.Affine(30, 0, 0, 0, -30, 0)
    profile = {"height": side, "width": side, "count": 1, "dtype": "uint8", "nodata": 0}
    observed = random.integers(1, 9, (side // 20, side // 20), np.uint8)
    predicted = np.where(random.random(observed.shape) < 0.8, observed, observed[::-1])
    for name, patches in (("observed", observed), ("predicted", predicted)):
        patches[:, :10] = 0
        options = {"transform": grid, "tiled": True, "compress": "lzw"}
        with rasterio.open(folder / f"{name}.tif", "w", **profile, **options) as raster:
            raster.write(patches.repeat(20, axis=0).repeat(20, axis=1), 1)


def prepare(write: Callable[..., None], *arguments: Any) -> None:
    """Write in another process, because a child's peak memory starts from its parent's."""
    process = multiprocessing.get_context("spawn").Process(target=write, args=arguments)
    process.start()
    process.join()


def measure(work: str, *arguments: object) -> list[str]:
    """Run the command in a process of its own."""
    start, command = (
        time.perf_counter(),
        [sys.executable, "-m", "beyondchance", *map(str, arguments)],
    )
    with subprocess.Popen([*command, "--json"], stdout=subprocess.PIPE) as process:
        metrics = json.load(process.stdout)["metrics"]
        peak = os.wait4(process.pid, 0)[2].ru_maxrss
    notes = (
        f"{name}: {metrics[name]['note']}"
        for name in ("roc_auc", "ks")
        if metrics.get(name, {}).get("note")
    )
    return [
        work,
        duration(time.perf_counter() - start),
        f"{peak * 1024 / 1e6:,.0f} MB",
        " ".join(notes),
    ]


def measurements(folder: Path) -> Iterator[list[str]]:
    """Each kind of size, at one and at ten times."""
    file = folder / "rows.parquet"
    labels = ("evaluate", file, "--truth", "y", "--pred", "guess")
    for millions in (10, 100):
        prepare(write_rows, file, millions * _BLOCK)
        yield measure(f"{millions}M rows of Parquet, labels", *labels)
        yield measure(f"{millions}M rows of Parquet, a score", *labels[:4], "--score", "p")
    prepare(write_rows, text := folder / "rows.csv", 10 * _BLOCK)
    yield measure("10M rows of CSV, labels", "evaluate", text, *labels[2:])
    for classes in (2_100, 21_000):
        prepare(write_rows, file, _BLOCK, classes)
        yield measure(f"1M rows, {classes:,} classes", *labels)
    for flag, noun, counts in (
        ("--group", "groups", (50_000, 500_000)),
        ("--by", "segments", (100, 1_000)),
    ):
        for count in counts:
            prepare(write_rows, file, _BLOCK, 2, count)
            yield measure(f"1M rows, {count:,} {noun}", *labels, flag, "part")
    prepare(write_rasters, folder, 20_000)
    maps = (folder / f"{name}.tif" for name in ("observed", "predicted"))
    yield measure("Two class rasters of 20,000 x 20,000", "maps", *maps)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        publish("scale", ["Work", "Time", "Peak memory", "Note"], measurements(Path(name)))
