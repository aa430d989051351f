"""A confusion table with its labels, as users give and get one."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from beyondchance._utils import InputError, join, listing, option, plural, public
from beyondchance._utils.arrays import Label
from beyondchance.data.classes import Classes, check_one_kind, sort_labels
from beyondchance.data.options import InputOptions
from beyondchance.data.problem import Problem
from beyondchance.data.roles import TRUTH, WEIGHT, Role
from beyondchance.data.rows import Rows
from beyondchance.intervals.samples.model import ModelSample
from beyondchance.io.sources.arguments import gather
from beyondchance.tally.cells import Cells
from beyondchance.tally.confusion_counts import ConfusionCounts, ConfusionTally
from beyondchance.tally.tallies import Tallies
from beyondchance.validation.dataset import Dataset
from beyondchance.validation.labels.declared import one_label
from beyondchance.validation.labels.rules import check_overlap
from beyondchance.validation.matrices.headings import Axis
from beyondchance.validation.matrices.labelled_matrix import LabelledMatrix, to_counts


@public
class ConfusionMatrix:
    """How often each true class was predicted as each class, with the truth in rows.

    Matrices add up by label, so batches can be counted apart and evaluated together.

    Parameters
    ----------
    counts : array-like of shape (n_classes, n_classes), pandas frame or path
        Whole numbers of rows. A frame or a file brings its own labels, and may have totals and
        rates. If its headings say that its rows are the predictions, it is read that way.
    labels : sequence, optional
        The classes, in order. By default 0, 1, 2 and so on.

    Examples
    --------
    >>> import beyondchance as bc
    >>> monday = bc.ConfusionMatrix([[40, 10], [5, 45]], labels=["no", "yes"])
    >>> tuesday = bc.ConfusionMatrix.from_labels(["no", "yes"], ["yes", "yes"])
    >>> (monday + tuesday).counts.tolist()
    [[40, 11], [5, 46]]
    """

    __slots__ = ("_cells", "_classes", "_n", "_was_transposed")
    _cells: Cells
    _classes: Classes
    _n: int
    _was_transposed: bool  # set only on a matrix that was read from a table

    def __init__(self, counts: Any, labels: Sequence[Label] | None = None) -> None:
        self._fill(to_counts(counts, labels))

    def _fill(self, square: LabelledMatrix) -> None:
        self._was_transposed = square.transposed
        flat = square.values.ravel()
        keys = np.flatnonzero(flat)
        self._cells = Cells(keys, flat[keys], flat[keys])
        named = square.labels is not None
        self._classes = Classes(square.labels or tuple(range(len(square.values))), declared=named)
        self._n = int(flat.sum())

    @classmethod
    def from_labels(
        cls, y_true: Any, y_pred: Any, *, labels: Any = None, sample_weight: Any = None
    ) -> "ConfusionMatrix":
        """Count rows, under the same input rules as `evaluate`."""
        arguments = {TRUTH: y_true, Role("y_pred"): y_pred, WEIGHT: sample_weight}
        if y_pred is None:
            raise InputError("Pass the predicted classes as y_pred.")
        options = InputOptions(labels=labels, whole=False, infer_positive=False)
        coder, rows = Dataset.read(gather(arguments), options).coded()
        return matrix_from(rows, coder.encoding.classes)

    @property
    def labels(self) -> list[Label]:
        """The classes, in the order of the rows and columns."""
        return list(self._classes.labels)

    @property
    def n(self) -> int:
        """The number of rows counted, whatever their weights."""
        return self._n

    @property
    def counts(self) -> NDArray[Any]:
        """A new dense array: integers, or sums of weights if the rows had any."""
        dense = np.zeros(len(self._classes) ** 2, np.float64 if is_weighted(self) else np.int64)
        dense[self._cells.keys] = self._cells.weight
        return dense.reshape(len(self._classes), -1)

    def transpose(self) -> "ConfusionMatrix":
        """Swap truth and prediction, for a table that was written with the truth in columns.

        A table whose headings said so was swapped as it was read. It is not swapped back.
        """
        if getattr(self, "_was_transposed", False):
            warnings.warn(
                "This table's headings put the truth in its columns, so it was transposed as it "
                "was read, and is left so. Remove the call to transpose().",
                stacklevel=2,
            )
            return matrix_of(self._classes, self._cells, self._n)
        rows, columns = np.divmod(self._cells.keys, len(self._classes))
        cells = self._cells.rekeyed(columns * len(self._classes) + rows)
        return matrix_of(self._classes, cells, self._n)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.asarray(self.counts, dtype=dtype)

    def __add__(self, other: "ConfusionMatrix") -> "ConfusionMatrix":
        if not isinstance(other, ConfusionMatrix):
            return NotImplemented
        classes = _union(self._classes, other._classes)
        cells = _recoded(self, classes) + _recoded(other, classes)
        return matrix_of(classes, cells, self.n + other.n)

    def __radd__(self, other: int) -> "ConfusionMatrix":
        return self if other == 0 else NotImplemented  # so that sum() works

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, ConfusionMatrix):
            return NotImplemented
        return (
            self.labels == other.labels
            and np.array_equal(self._cells.keys, other._cells.keys)
            and np.array_equal(self._cells.weight, other._cells.weight)
        )

    def __repr__(self) -> str:
        if len(self._classes) > 12:
            return f"<ConfusionMatrix of {plural(self.n, 'row')} in {len(self._classes):,} classes>"
        return f"ConfusionMatrix({self.counts.tolist()}, labels={self.labels})"


# Functions, not methods, so that the public class shows only what is promised.


def read_matrix(source: Any, labels: Any, truth_in: Axis | None) -> ConfusionMatrix:
    """The matrix in a file, of which the user may have said where it has the truth."""
    matrix = object.__new__(ConfusionMatrix)
    matrix._fill(to_counts(source, labels, truth_in))
    return matrix


def matrix_from(rows: Rows, classes: Classes) -> ConfusionMatrix:
    assert rows.predicted is not None
    cells = Cells.joint((rows.truth, rows.predicted), (len(classes),) * 2, rows)
    return matrix_of(classes, cells, len(rows))


def sample_of(matrix: ConfusionMatrix, problem: Problem) -> ModelSample:
    """The matrix as a model's sample, in which each cell is an entry that stands for its rows."""
    tally = ConfusionTally(cells := matrix._cells, problem)
    count = cells.weight * (matrix.n / cells.total)  # with weights, only the total is known
    rows = Rows(tally.operand.rows, weight=cells.weight, count=count, square=cells.square)
    return ModelSample(problem, Tallies({ConfusionTally: tally}), rows, rows)


def refuse_for_counts(**options: Any) -> None:
    """Raise if any of these options, which are about rows, was given with a confusion table."""
    if given := [option(name) for name, value in options.items() if value is not None]:
        raise InputError(
            f"A confusion table is already counted and labelled, so {join(given)} can't apply "
            "to it. Leave that out, or pass the rows instead."
        )


def classes_of(matrix: ConfusionMatrix) -> Classes:
    return matrix._classes


def table_of(matrix: ConfusionMatrix) -> ConfusionCounts:
    """The matrix as formulas take it."""
    rows, columns = np.divmod(matrix._cells.keys, len(classes := matrix._classes))
    return ConfusionCounts(matrix._cells.weight, rows, columns, len(classes), classes.positive)


def is_weighted(matrix: ConfusionMatrix) -> bool:
    """Do the cells hold anything but numbers of rows?"""
    cells = matrix._cells
    return not np.array_equal(cells.weight, cells.square) or bool((cells.weight % 1).any())


def as_whole_input(matrix: ConfusionMatrix, positive: Any) -> ConfusionMatrix:
    """Apply the rules that a batch was spared, and set the positive class."""
    table, classes = table_of(matrix), matrix._classes
    if not len(matrix._cells):
        raise InputError("The confusion table has no rows: every count is zero.")
    if not classes.declared and isinstance(classes.labels[0], str):
        sides = ([classes.labels[i] for i in np.unique(x)] for x in (table.rows, table.columns))
        check_overlap(("The truth", "the predictions"), *sides)
    classes = classes.with_positive(one_label(positive, "positive"))
    return matrix_of(classes, _recoded(matrix, classes), matrix._n)


def matrix_of(classes: Classes, cells: Cells, n: int) -> ConfusionMatrix:
    """A matrix of cells that are already checked."""
    matrix = object.__new__(ConfusionMatrix)
    matrix._classes, matrix._cells, matrix._n = classes, cells, n
    return matrix


def _recoded(matrix: ConfusionMatrix, classes: Classes) -> Cells:
    if classes.labels == matrix._classes.labels:
        return matrix._cells
    at = {label: code for code, label in enumerate(classes.labels)}
    codes = np.array([at[label] for label in matrix._classes.labels])
    table = table_of(matrix)
    return matrix._cells.rekeyed(codes[table.rows] * len(classes) + codes[table.columns])


def _union(first: Classes, second: Classes) -> Classes:
    """Every class of both. A declared order survives only if it covers them all."""
    if first == second:
        return first
    labels = sort_labels(first.labels + second.labels)
    check_one_kind(labels, f"The sum of matrices of {listing(labels)}")
    covering = (c for c in (first, second) if c.declared and len(c) == len(labels))
    return next(covering, Classes(labels))
