"""Run the study, or some of its parts, and rewrite the tables and the plot in the docs."""

import argparse
import os
from collections.abc import Callable, Iterable
from functools import partial
from multiprocessing import get_context

import polars as pl
from rich.progress import track

from benchmarks.coverage import designs, labels, others, pairs, parameters, publish, scores
from benchmarks.coverage.engine import Effort, Setting, measure

PARTS: dict[str, tuple[Callable[[], Iterable[Setting]], Effort]] = {
    "labels": (labels.settings, Effort()),
    "scores": (scores.settings, Effort(rivals=100)),
    "groups": (designs.grouped, Effort(most=2_000)),
    "weights": (designs.weighted, Effort(most=2_000)),
    "pairs": (pairs.unequal, Effort(most=1_000, rivals=100)),
    "others": (others.settings, Effort(most=1_000, rivals=100)),
    "parameters": (parameters.settings, Effort(most=2_000, rivals=100)),
    "equal": (pairs.equal, Effort(fewest=2_000, most=2_000, rivals=100)),
}


def main() -> None:
    """Measure each part that was asked for, on all cores."""
    parser = argparse.ArgumentParser(prog="python -m benchmarks.coverage", description=__doc__)
    parser.add_argument("parts", nargs="*", default=PARTS, help=f"of {', '.join(PARTS)}; or none")
    os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
    for part in [name for name in parser.parse_args().parts if name != "none"]:
        make, effort = PARTS[part]
        settings = list(make())
        with get_context("spawn").Pool() as pool:
            found = pool.imap(partial(measure, effort=effort), settings)
            records = [row for own in track(found, part, len(settings)) for row in own]
        frame = pl.DataFrame(records, infer_schema_length=None)
        frame.write_csv(publish.RESULTS / f"{part}.csv", float_precision=4)
    publish.rewrite_docs()


if __name__ == "__main__":
    main()
