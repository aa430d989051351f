"""The rows to learn from, checked once for a whole run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import sparse

from beyondchance._utils.arrays import Bools, Ints
from beyondchance._utils.errors import InputError
from beyondchance._utils.findings import Finding
from beyondchance._utils.messages import class_name, join, plural, quote
from beyondchance.data.classes import Classes
from beyondchance.data.options import InputOptions
from beyondchance.data.roles import TRUTH
from beyondchance.io.columns.column import Origin, library
from beyondchance.io.sources.batch_source import BatchSource
from beyondchance.training.data.feature_layout import Layout, Matrix, ParsedRows
from beyondchance.training.data.training_columns import TrainingColumns
from beyondchance.validation.dataset import Dataset
from beyondchance.validation.features import Flaw, describe

if TYPE_CHECKING:
    from beyondchance.chem.structures import Structures

MAX_CLASSES = 1_000  # a model keeps a probability for every class in every row


@dataclass(frozen=True)
class Targets:
    """The usable rows' classes and groups, as codes."""

    classes: Classes
    truth: Ints
    groups: Ints | None
    positions: Ints  # among all rows that were given
    findings: Sequence[Finding] = ()

    @classmethod
    def of(cls, source: BatchSource, options: InputOptions) -> "Targets":
        """From columns of true classes, and perhaps of groups."""
        dataset = Dataset.read(source, options)
        coder, rows = dataset.coded()
        kept = [np.ones(len(x), bool) if x.kept is None else x.kept for x in dataset.batches]
        return cls(
            coder.encoding.classes,
            rows.truth.astype(np.intp),
            coder.groups.codes(dataset.joined) if coder.groups else None,
            np.flatnonzero(np.concatenate(kept)),
            coder.encoding.findings,
        )

    def __len__(self) -> int:
        return len(self.truth)

    def take(self, rows: Ints | Bools) -> "Targets":
        """Some of the rows."""
        groups = None if self.groups is None else self.groups[rows]
        return replace(self, truth=self.truth[rows], groups=groups, positions=self.positions[rows])


@dataclass(frozen=True)
class TrainingSet:
    """Usable rows, both as numbers and, where they were given so, as the caller's own X."""

    targets: Targets
    layout: Layout
    matrix: Matrix
    structures: "Structures | None"
    X: Any
    raw_values: Mapping[str, np.ndarray]  # of the columns that are not numbers
    origins: Sequence[tuple[int, Origin]]  # each part's number of rows, and where it came from
    findings: Sequence[Finding]
    feature_findings: Sequence[Finding]  # these hold only if the features are read by our rules

    @property
    def dropped(self) -> int:
        """The number of unusable rows."""
        return sum(rows for rows, _ in self.origins) - len(self.targets)

    @property
    def source(self) -> str:
        """The files, for a report's title."""
        return join((Path(origin.file).name for _, origin in self.origins if origin.file), 3)

    @cached_property
    def raw(self) -> Any:
        """The caller's X, or else the columns as a frame, for a pipeline that reads them itself."""
        if self.X is not None:
            return self.X
        import polars as pl

        return pl.DataFrame(self.layout.columns(self.matrix, self.raw_values), strict=False)

    @cached_property
    def scaffolds(self) -> Ints | None:
        """Each row's scaffold as a code, if there are structures."""
        if self.structures is None:
            return None
        return np.unique(self.structures.scaffolds, return_inverse=True)[1]

    def place(self, row: int) -> str:
        """Where a usable row came from."""
        position = int(self.targets.positions[row])
        for rows, origin in self.origins:
            if position < rows:
                return origin.place(position)
            position -= rows
        raise IndexError(row)


def read_training_set(
    columns: TrainingColumns, options: InputOptions, layout: Layout, is_encoded: bool
) -> TrainingSet:
    """Apply the input rules. Unless a model `is_encoded` by us, its features are its own affair."""
    targets = Targets.of(BatchSource.of(columns.labels), replace(options, against_rest=True))
    _check_classes(targets)
    described = [describe(x, [part[x] for part in columns.parts]) for x in columns.features]
    layout = replace(layout, features=tuple(x for x, _ in described), smiles=columns.smiles)
    X = columns.X
    if sparse.issparse(X):
        X = sparse.csr_matrix(X)
        parsed = ParsedRows(Matrix(np.empty((X.shape[0], 0)), X), None, {})
    else:
        parsed = layout.parse(columns.parts, scaffolds=True)

    findings = list(targets.findings)
    structures = [part[layout.smiles] for part in columns.parts if layout.smiles]
    unusable = [
        position
        for position, flaw in parsed.flaws.items()
        if is_encoded or any(flaw.column is column for column in structures)
    ]
    is_flawed = np.isin(targets.positions, unusable)
    if flaws := [parsed.flaws[position] for position in targets.positions[is_flawed].tolist()]:
        if not options.drop_invalid:
            raise flaws[0].error(len(flaws))
        targets = targets.take(~is_flawed)
        findings.append(_dropped(flaws))
        _check_classes(targets)
    rows = targets.positions
    training_set = TrainingSet(
        targets,
        layout,
        parsed.matrix[rows],
        parsed.structures and parsed.structures.take(rows),
        X if X is None or len(rows) == len(parsed.matrix) else take_rows(X, rows),
        {name: values[rows] for name, values in layout.raw_values(columns.parts).items()},
        [(len(part[TRUTH][0].values), part[TRUTH][0].origin) for part in columns.labels],
        findings,
        [finding for _, remarks in described for finding in remarks],
    )
    if training_set.structures is not None:
        from beyondchance.chem.findings import structure_findings

        findings += structure_findings(training_set.structures, targets.truth, training_set.place)
    return training_set


def take_rows(X: Any, rows: Ints) -> Any:
    """Some rows of a frame, a series, an array, a sparse matrix or a list."""
    if library(X) in ("pandas", "pyarrow"):
        return X.take(rows)
    return [X[row] for row in rows] if isinstance(X, list | tuple) else X[rows]


def _check_classes(targets: Targets) -> None:
    sizes = np.bincount(targets.truth)
    if (count := np.count_nonzero(sizes)) < 2:
        only = class_name(targets.classes.labels[sizes.argmax()]) if count else "unusable"
        raise InputError(f"Every row that is left is {only}, so there is nothing to learn.")
    if count > min(max(len(targets) / 2, 20), MAX_CLASSES):
        raise InputError(
            f"The target has {count:,} distinct values in {plural(len(targets), 'row')}, so it "
            "looks like an identifier or a measurement, not a class. A model takes up to "
            f"{MAX_CLASSES:,} classes, with several rows each."
        )


def _dropped(flaws: Sequence[Flaw]) -> Finding:
    first = flaws[0]
    return Finding(
        "rows_dropped",
        f"Left out {plural(len(flaws), 'unusable row')}. In the first, {first.column.name} has "
        f"{quote(first.value)} {first.place}: {first.reason}.",
    )
