"""Flags that `cv` and `tune` share."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Literal

from beyondchance.cli.options import Output, Reading, flag
from beyondchance.cli.shared_flags import command
from beyondchance.data.options import Flag, OptionGroup, flagged

Family = StrEnum("Family", ["logistic", "forest", "boosting", "xgboost"])


@dataclass(frozen=True, kw_only=True)
class TrainingOptions(OptionGroup):
    """What a model learns from, and on which folds."""

    topic = "Columns"
    smiles: str | None = flagged(
        None, "The column of structures, to learn from as fingerprints.", "COL"
    )
    X: list[str] | None = flagged(
        None, "A column to learn from. By default all others; with --smiles, none.", "COL"
    )
    ignore: list[str] | None = flagged(None, "A column not to learn from.", "COL")
    split: Literal["stratified", "shuffled", "ordered", "scaffold"] = flagged(
        "stratified", "How folds are made; shuffled and ordered are plain K-fold.", topic="Folds"
    )
    cv: int = flagged(5, "The number of folds.", "K", "Folds")
    n_jobs: int = flagged(-1, "The cores to use; -1 is all.", "N", "Other options")


training_command = command(
    *(TrainingOptions, Reading, Output),
    *("groups", "positive", "labels", "ordinal", "level", "seed", "drop_invalid", "scheduler"),
    reworded={
        "groups": Flag("Rows that share a value here stay in one fold.", "COL", "Folds"),
        "positive": Flag("The class of interest; among several, against the rest.", "LABEL"),
    },
)
Target = Annotated[str, flag("Columns", "COL", "The column of classes to learn.")]
Predictions = Annotated[
    Path | None,
    flag("Output", "FILE", "Save the predictions that were scored (.csv, .tsv or .parquet)."),
]
