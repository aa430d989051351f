"""Flags that `cv` and `tune` share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Option

from beyondchance.cli.options import valued


class Family(StrEnum):
    """The ready models."""

    logistic = "logistic"
    forest = "forest"
    boosting = "boosting"
    xgboost = "xgboost"


class Split(StrEnum):
    """The kinds of fold."""

    stratified = "stratified"
    shuffled = "shuffled"
    ordered = "ordered"
    scaffold = "scaffold"


Target = Annotated[str, valued("--target", "COL", "The column of classes to learn.")]
Smiles = Annotated[
    str | None,
    valued("--smiles", "COL", "The column of structures, to learn from as fingerprints."),
]
Features = Annotated[
    list[str] | None,
    valued(
        "--feature", "COL", "A column to learn from. By default all others; with --smiles, none."
    ),
]
Ignore = Annotated[list[str] | None, valued("--ignore", "COL", "A column not to learn from.")]
SplitKind = Annotated[
    Split, Option("--split", help="How folds are made; shuffled and ordered are plain K-fold.")
]
Folds = Annotated[int, valued("--folds", "K", "The number of folds.")]
Group = Annotated[
    str | None, valued("--group", "COL", "Rows that share a value here stay in one fold.")
]
Positive = Annotated[
    str | None,
    valued("--positive", "LABEL", "The class of interest; among several, against the rest."),
]
Jobs = Annotated[int, valued("--n-jobs", "N", "The cores to use; -1 is all.")]
Predictions = Annotated[
    Path | None,
    valued(
        "--predictions", "FILE", "Save the predictions that were scored (.csv, .tsv or .parquet)."
    ),
]
