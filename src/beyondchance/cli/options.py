"""Flags that several commands share, so that one idea has one name and one help text."""

import csv
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option


class Interval(StrEnum):
    """The kinds of interval."""

    auto = "auto"
    classical = "classical"
    bootstrap = "bootstrap"
    none = "none"


def valued(flag: str, metavar: str, text: str) -> Any:
    """A flag that takes a value."""
    return Option(flag, metavar=metavar, help=text)


def split_list(text: str | None) -> list[str] | None:
    """Split at commas. An entry that holds one can be put in double quotes."""
    return (
        None if text is None else next(csv.reader([text.replace("\n", " ")], skipinitialspace=True))
    )


Tables = Annotated[
    list[str],
    Argument(
        metavar="FILE", help="CSV, TSV, Parquet or Excel files or globs; - is standard input."
    ),
]
Truth = Annotated[
    list[str] | None,
    valued("--truth", "COL", "The column of true classes. Repeat it for a share per class."),
]
NeededTruth = Annotated[str, valued("--truth", "COL", "The column of true classes.")]
Positive = Annotated[str | None, valued("--positive", "LABEL", "The class that a score is for.")]
Labels = Annotated[str | None, valued("--labels", "A,B,C", "Every class, in order.")]
Ordinal = Annotated[bool, Option("--ordinal", help="Add linear and quadratic weighted kappa.")]
KappaWeights = Annotated[
    str | None,
    valued(
        "--kappa-weights", "FILE", "Add weighted kappa, from a square table of penalties or credit."
    ),
]
Threshold = Annotated[
    float | None,
    valued("--threshold", "T", "Predict positive from this score up; 0.5 for a probability."),
]
LowerIsPositive = Annotated[bool, Option("--lower-is-positive", help="Low scores mean positive.")]
SampleWeight = Annotated[
    str | None, valued("--sample-weight", "COL", "The column of sampling weights (not counts).")
]
Group = Annotated[
    str | None, valued("--group", "COL", "Rows that share a value here are not independent.")
]
By = Annotated[str | None, valued("--by", "COL", "Also report on each segment of this column.")]
Strata = Annotated[
    str | None, valued("--strata", "COL", "The stratum that each row of a sample was drawn from.")
]
StrataSizes = Annotated[
    str | None, valued("--strata-sizes", "FILE", "A table of each stratum and its size.")
]
StrataSizeColumn = Annotated[
    str | None, valued("--strata-size-column", "COL", "Its column of sizes; by default the second.")
]
FinitePopulation = Annotated[
    bool,
    Option("--finite-population", help="Allow for the share of each stratum that was sampled."),
]
DropInvalid = Annotated[
    bool,
    Option(
        "--drop-invalid", help="Leave out rows with a missing value or bad SMILES; say how many."
    ),
]
IntervalKind = Annotated[Interval, Option("--interval", help="How intervals are made.")]
Level = Annotated[float, valued("--level", "P", "The confidence level.")]
MetricName = Annotated[str, valued("--metric", "NAME", "The metric to make as good as possible.")]
Require = Annotated[
    list[str] | None,
    valued(
        "--require",
        "'kappa>=0.6'",
        "Exit with status 1 unless the cautious end of the interval meets this. Repeatable.",
    ),
]
Scheduler = Annotated[
    str | None, valued("--scheduler", "ADDRESS", "Spread the work over this running Dask cluster.")
]
Seed = Annotated[int, valued("--seed", "N", "The same input and seed give the same output.")]
Sheet = Annotated[str | None, valued("--sheet", "NAME", "The Excel sheet to read.")]
Encoding = Annotated[
    str | None,
    valued("--encoding", "NAME", "The text encoding, if not UTF-8, UTF-16 or Windows-1252."),
]
Everything = Annotated[bool, Option("--all", help="Show every metric and table, such as gains.")]
Json = Annotated[bool, Option("--json", help="Print JSON instead of the report.")]
Html = Annotated[Path | None, valued("--html", "FILE", "Also write a self-contained HTML report.")]
