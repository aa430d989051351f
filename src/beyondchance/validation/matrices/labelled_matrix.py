"""Square tables with a class for each row and column: counts, and weights for kappa."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from beyondchance._utils import InputError, listing, option, quote
from beyondchance._utils.arrays import Floats, Label
from beyondchance._utils.messages import is_on_command_line
from beyondchance.data.classes import check_distinct
from beyondchance.data.spelling import Spelling, folded, spelled_like
from beyondchance.io.columns.column import Column, split_columns, value_at
from beyondchance.io.columns.frames import is_frame, library
from beyondchance.io.columns.numbers import check_points, floats_and_text, to_floats
from beyondchance.io.files.cell_grid import read_grid
from beyondchance.io.files.file_set import Files
from beyondchance.io.files.formats import File
from beyondchance.io.sources.arguments import as_files
from beyondchance.validation.labels.declared import declared_labels
from beyondchance.validation.matrices import headings
from beyondchance.validation.matrices.derived import class_lines, is_statistic
from beyondchance.validation.matrices.headings import Axis, Naming
from beyondchance.validation.matrices.layout import SHAPE, Layout, is_numbering, of_frame, of_grid

_QUOTIENT = re.compile(r"[\s(=]*(\d+\.?\d*) */ *(\d+\.?\d*)[\s)]*")


@dataclass(frozen=True)
class LabelledMatrix:
    """Numbers with the truth in rows, and the labels of the classes if the source has any."""

    values: Floats
    labels: tuple[Label, ...] | None = None
    transposed: bool = False  # the source has the truth in columns


def to_labelled_matrix(
    source: Any, name: str, counts: bool = False, truth_in: Axis | None = None
) -> LabelledMatrix:
    """Read a nested list, an array, a frame or a file.

    A table of `counts` may have totals, rates and blank zeros, and may lack the row or column of
    an unused class. `truth_in` must agree with what the headings say.
    """
    if isinstance(source, str | os.PathLike | Files):
        source, *others = as_files(source).open()
        if others:
            raise InputError("A square table must be in one file.")
    if isinstance(source, File):
        return _read(of_grid(read_grid(source), counts), counts, truth_in)
    if is_frame(source) and library(source) == "pandas":
        if any(list(axis) != list(range(len(source))) or axis.name for axis in source.axes):
            return _read(of_frame(source, name, counts), counts, truth_in)
    elif is_frame(source) and counts:
        square = _read(layout := of_frame(source, name, counts), counts, truth_in)
        # These frames must name their columns, so names alone are not taken for classes.
        is_plain = layout.down is None and len(square.values) == len(layout.cells)
        return replace(square, labels=None) if is_plain else square
    columns = split_columns(name, source)
    values = np.column_stack([to_floats(column) for column in columns])
    _check_cells(values, columns, range(len(values)))
    if values.shape[0] != values.shape[1]:
        raise InputError(
            f"{name} must be square, with a row and a column per class: got "
            f"{values.shape[0]}x{values.shape[1]}."
        )
    return LabelledMatrix(values)


def _read(layout: Layout, counts: bool, truth_in: Axis | None) -> LabelledMatrix:
    name, cells = layout.name, layout.cells
    if not cells or not len(cells[0].values):
        raise InputError(f"{name} is not a square table. {SHAPE}")
    check_points(cells)
    values = np.column_stack([_numbers(column) for column in cells])
    if not np.isfinite(values).any():
        raise InputError(f"{name} is not a square table. {SHAPE}")
    down, across = _labels(layout, values, counts)
    _check_distinct(layout.down or [], layout.across or [], name)
    rows, columns = list(range(len(down.labels))), list(range(len(across.labels)))
    if counts:
        rows, columns = class_lines(values, down.labels, across.labels, name)
    labels = [down.labels[at] for at in rows], [across.labels[at] for at in columns]
    if "" in map(folded, labels[0] + labels[1]):
        raise InputError(f"{name} has a row or column of numbers with no label. Name it.")
    # Only the table's own labels, or headings that we know, can show that a line is missing.
    is_sure = layout.down is not None and layout.across is not None
    is_sure = is_sure and all(headings.side_named(x.affix) for x in (down, across) if x.affix)
    _check_labels(*labels, layout, may_differ=counts and is_sure)
    values, cells = values[np.ix_(rows, columns)], [cells[at] for at in columns]
    if counts:
        _fill_blanks(values, cells, rows)
    _check_cells(values, cells, rows)
    if (origin := cells[0].origin).file or down.affix or across.affix:
        read = Spelling.of_file(labels, origin.decimal_comma).read
        labels = list(map(read, labels[0])), list(map(read, labels[1]))
        _check_distinct(*labels, name)
    square = _aligned(values, *labels)
    if layout.down is None and layout.across is None:
        square = replace(square, labels=None)
    if _truth_axis(layout, down, across, truth_in) == "columns":
        return LabelledMatrix(square.values.T, square.labels, transposed=True)
    return square


def _numbers(column: Column) -> Floats:
    """NaN for a blank cell and infinity for text, which only a statistic's cells may hold."""
    values, is_text = floats_and_text(column)
    values = np.where(is_text, np.inf, values)
    for row in np.flatnonzero(is_text):
        if (parts := _QUOTIENT.fullmatch(str(value_at(column, int(row))))) and float(parts[2]):
            values[row] = float(parts[1]) / float(parts[2])
    return values


def _labels(layout: Layout, values: Floats, counts: bool) -> tuple[Naming, Naming]:
    """The labels of both axes. One that has none is in the order of the other."""
    down, across, (height, width) = layout.down, layout.across, values.shape
    if down is not None and across is not None:
        rows, columns = headings.matched(down, across)
        if layout.corner or {*rows.labels} & {*columns.labels}:
            return rows, columns
        # An index that was saved along with the table names nothing.
        if not is_numbering(down) and not is_numbering(across):
            return rows, columns
        if is_numbering(across) and not all(map(headings.is_number, down)):
            across = None
        elif not all(map(headings.is_number, across)):
            down = None
        else:
            return rows, columns
    if (given := across if down is None else down) is None:
        sums = (np.array_equal(x[:-1].sum(axis=0), x[-1]) for x in (values, values.T))
        has_totals = counts and width > 2 and all(sums)
        given = [*range(width - 1), "" if has_totals else width - 1]
    if sum(map(headings.is_outcome, given)) > 1:
        raise InputError(
            f"{layout.name} has {listing(given)}, which name cells, not classes. "
            "Write one table as the three lines ',no,yes', 'no,TN,FP' and 'yes,FN,TP'."
        )
    named = headings.without_side(given)
    # Totals and rates on one axis need not have a counterpart on the other.
    size = height if down is None else width
    classes = named.labels
    if size != len(classes):
        classes = [x for x in classes if not is_statistic(x)]
    if abs(size - len(classes)) > counts or size < min(len(classes), 2):
        raise _unlabelled_axis(layout)
    other = Naming([*classes, ""][:size])
    return (other, named) if down is None else (named, other)


def _unlabelled_axis(layout: Layout) -> InputError:
    lacks = "header" if layout.across is None else "column of labels"
    return InputError(f"{layout.name} has no {lacks}, and its numbers are not a square. {SHAPE}")


def _check_distinct(down: list[Label], across: list[Label], name: str) -> None:
    for labels, where in ((across, "header"), (down, "first column")):
        check_distinct([x for x in labels if x != ""], f"The {where} of {name}")


def _check_labels(down: list[Label], across: list[Label], layout: Layout, may_differ: bool) -> None:
    name, (fewer, more) = layout.name, sorted(({*down}, {*across}), key=len)
    if fewer == more or (may_differ and fewer < more):
        return
    if layout.down is None or layout.across is None:
        raise _unlabelled_axis(layout)
    remedy = "Give both the same labels, with zeros for a class that one side never has."
    raise InputError(
        f"The rows of {name} are {listing(down)}, but its columns are {listing(across)}. "
        f"{remedy if fewer & more else SHAPE}"
    )


def _fill_blanks(values: Floats, cells: Sequence[Column], rows: Sequence[int]) -> None:
    """Pivot tables leave zeros blank. A word such as NA may stand for a count that is not known."""
    for at in np.flatnonzero(np.isnan(values).any(axis=0)).tolist():
        given = list(cells[at].values)
        for row in np.flatnonzero(np.isnan(values[:, at])).tolist():
            if not isinstance(cell := given[rows[row]], str) or cell in ("", "-", "."):
                values[row, at] = 0


def _check_cells(values: Floats, cells: Sequence[Column], rows: Sequence[int]) -> None:
    if not values.size:
        raise InputError(f"{cells[0].name} has no rows.")
    if len(bad := np.argwhere(~np.isfinite(values) | (values < 0))):
        row, at = bad[0]
        what = "no value" if np.isnan(values[row, at]) else f"{values[row, at]:g}"
        if np.isinf(values[row, at]):
            what = quote(value_at(cells[at], rows[row]))
        raise InputError(
            f"{cells[at].name} has {what} {cells[at].origin.place(rows[row])}. "
            "Every cell needs a finite number that is zero or more."
        )


def _aligned(values: Floats, down: list[Label], across: list[Label]) -> LabelledMatrix:
    labels = down if len(down) >= len(across) else across
    at = {label: code for code, label in enumerate(labels)}
    square = np.zeros((len(labels), len(labels)))
    square[np.ix_([at[x] for x in down], [at[x] for x in across])] = values
    return LabelledMatrix(square, tuple(labels))


def _truth_axis(layout: Layout, down: Naming, across: Naming, truth_in: Axis | None) -> Axis:
    """Where the truth is, by the most direct of the headings that say."""
    said = (
        ((down.affix, across.affix), headings.truth_axes(down.affix, across.affix)),
        (titles := (layout.row_title, layout.column_title), headings.truth_axes(*titles)),
        ((layout.corner,), headings.truth_axes_by_corner(layout.corner)),
    )
    texts, axes = next((x for x in said if x[1]), ((), {truth_in or "rows"}))
    if truth_in in axes or (truth_in is None and len(axes) == 1):
        return truth_in or axes.pop()
    shown = listing(text.strip() for text in texts if text)
    if truth_in is not None:
        raise InputError(
            f"{layout.name} is headed {shown}, which puts the truth in its {axes.pop()}, against "
            f"{option('truth_in', truth_in)}. Leave that out, or correct the heading."
        )
    flag = f", or pass {option('truth_in')} with rows or columns" if is_on_command_line() else ""
    raise InputError(
        f"{layout.name} is headed {shown}, which leaves it unclear where the truth is. Head one "
        f"side 'Actual' and the other 'Predicted'{flag}."
    )


def to_counts(source: Any, labels: Any = None, truth_in: Axis | None = None) -> LabelledMatrix:
    """Check a confusion table. `labels` names an unlabelled one."""
    square = to_labelled_matrix(source, "counts", counts=True, truth_in=truth_in)
    size = len(square.values)
    if len(fractions := square.values[square.values % 1 != 0]):
        raise InputError(
            f"A confusion table holds numbers of rows, but this one has {fractions[0]:g}. Shares "
            "or weighted sums don't say how many rows there were, so no interval could be right. "
            f"Pass whole counts, or the rows with {option('sample_weight')}."
        )
    if labels is None:
        return square
    check_distinct(declared := declared_labels(labels), option("labels"))
    if square.labels is None:
        if len(declared) != size:
            raise InputError(f"The table is {size}x{size}, but labels lists {len(declared)}.")
        return replace(square, labels=tuple(declared))
    spelled = [x if x in square.labels else spelled_like(x, square.labels) for x in declared]
    return reordered(square, spelled)


def reordered(square: LabelledMatrix, labels: Sequence[Label]) -> LabelledMatrix:
    """A labelled table in another order, with zeros for the classes it lacks."""
    assert square.labels is not None
    if strays := [label for label in square.labels if label not in labels]:
        raise InputError(
            f"The table has {listing(strays)}, which is not among the declared labels "
            f"{listing(labels)}. Give every class in {option('labels')}."
        )
    at = [labels.index(label) for label in square.labels]
    values = np.zeros((len(labels), len(labels)))
    values[np.ix_(at, at)] = square.values
    return replace(square, values=values, labels=tuple(labels))
