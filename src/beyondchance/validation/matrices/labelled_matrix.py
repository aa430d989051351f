"""Square tables with a class for each row and column: counts, and weights for kappa."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from beyondchance._utils import InputError, listing, option, quote
from beyondchance._utils.arrays import Floats, Label
from beyondchance.data.classes import check_distinct
from beyondchance.data.spelling import TOTAL_WORDS, Spelling, folded, spelled_like
from beyondchance.io.columns.column import Column, split_columns
from beyondchance.io.columns.frames import is_frame, library
from beyondchance.io.columns.numbers import check_points, to_floats
from beyondchance.io.files.file_set import Files
from beyondchance.io.sources.arguments import as_files
from beyondchance.validation.labels.declared import declared_labels


@dataclass(frozen=True)
class LabelledMatrix:
    """Numbers, with the labels of their rows and columns if the source has any."""

    values: Floats
    labels: tuple[Label, ...] | None = None


def to_labelled_matrix(source: Any, name: str, counts: bool = False) -> LabelledMatrix:
    """Read a nested list, an array, a frame or a file.

    A table of `counts` may have totals, and may lack the row or column of an unused class.
    """
    if isinstance(source, str | os.PathLike | Files):
        return _from_file(as_files(source), counts)
    columns = split_columns(name, source)
    values = _numbers(columns)
    if library(source) == "pandas" and is_frame(source) and _is_labelled(source):
        down, across = declared_labels(source.index), declared_labels(source.columns)
        if down == list(range(len(across))) and not set(down) <= set(across):
            down = across  # a default index: the rows are in the order of the columns
        if counts:
            values, down, across = _without_totals(values, down, across, name)
        return _align(values, down, across, name, counts)
    if values.shape[0] != values.shape[1]:
        raise InputError(
            f"{name} must be square, with a row and a column per class: got "
            f"{values.shape[0]}x{values.shape[1]}."
        )
    return LabelledMatrix(values)


def _is_labelled(frame: Any) -> bool:
    return any(list(axis) != list(range(len(frame))) for axis in frame.axes)


def _numbers(columns: Sequence[Column]) -> Floats:
    values = np.column_stack([to_floats(column) for column in columns])
    if not values.size:
        raise InputError(f"{columns[0].name} has no rows.")
    if len(bad := np.argwhere(~np.isfinite(values) | (values < 0))):
        row, at = bad[0]
        what = "no value" if np.isnan(values[row, at]) else f"{values[row, at]:g}"
        raise InputError(
            f"{columns[at].name} has {what} {columns[at].origin.place(row)}. "
            "Every cell needs a finite number that is zero or more."
        )
    return values


def _from_file(files: Files, counts: bool) -> LabelledMatrix:
    if len(files.paths()) > 1:
        raise InputError("A square table must be in one file.")
    (sheet,) = files.sheets([], everything=True)
    columns = [sheet.column(i) for i in range(len(sheet.headers))]
    columns = [c for c in columns if c.header or any(str(v or "").strip() for v in c.values)]
    if len(columns) < 2:
        raise InputError(
            f"{sheet.file} is not a square table. It needs the classes in its header and in its "
            "first column, with numbers between."
        )
    down: list[Label] = ["" if value is None else value for value in columns[0].values]
    across: list[Label] = [column.header or "" for column in columns[1:]]
    check_points(columns[1:])
    values = _numbers(columns[1:])
    if counts:
        values, down, across = _without_totals(values, down, across, sheet.file)
    if "" in map(folded, down + across):
        raise InputError(f"{sheet.file} has a row or column of numbers with no label. Name it.")
    # Headers are often capitalised apart from the rows.
    if len(by_form := {folded(label): label for label in down}) == len(down):
        matched = [by_form.get(folded(label), label) for label in across]
        across = matched if len(set(matched)) == len(across) else across
    read = Spelling.of_file([down, across], sheet.origin.decimal_comma).read
    return _align(values, list(map(read, down)), list(map(read, across)), sheet.file, counts)


def _without_totals(
    values: Floats, down: list[Label], across: list[Label], name: str
) -> tuple[Floats, list[Label], list[Label]]:
    """Drop a last row and column that are named as totals, or that both are the sums."""
    is_sum = [len(v) > 1 and np.allclose(v[:-1].sum(axis=0), v[-1]) for v in (values, values.T)]
    named = [folded(labels[-1]) in TOTAL_WORDS for labels in (down, across)]
    for word, adds_up, labels in zip(named, is_sum, (down, across), strict=True):
        if word and not adds_up and folded(labels[-1]) not in ("", "all"):
            raise InputError(
                f"In {name}, {quote(labels[-1])} is not the sum of the other cells. Correct the "
                "counts, or remove the totals."
            )
    both = all(is_sum) and min(values.shape) > 2 and isinstance(down[-1], str)
    both = both and isinstance(Spelling(True, as_numbers=True).read(down[-1]), str)
    rows, columns = (
        len(labels) - (adds_up and (word or both))
        for word, adds_up, labels in zip(named, is_sum, (down, across), strict=True)
    )
    return values[:rows, :columns], down[:rows], across[:columns]


def _align(
    values: Floats, down: list[Label], across: list[Label], name: str, counts: bool
) -> LabelledMatrix:
    check_distinct(down, f"The first column of {name}")
    check_distinct(across, f"The header of {name}")
    labels = down if len(down) >= len(across) else across
    if not {*down, *across} <= set(labels) or (not counts and len(down) != len(across)):
        raise InputError(
            f"The rows of {name} are {listing(down)}, but its columns are {listing(across)}. "
            "Give both the same labels, with zeros for a class that one side never has."
        )
    at = {label: code for code, label in enumerate(labels)}
    square = np.zeros((len(labels), len(labels)))
    square[np.ix_([at[x] for x in down], [at[x] for x in across])] = values
    return LabelledMatrix(square, tuple(labels))


def to_counts(source: Any, labels: Any = None) -> LabelledMatrix:
    """Check a confusion table. `labels` names an unlabelled one."""
    square = to_labelled_matrix(source, "counts", counts=True)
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
    return LabelledMatrix(values, tuple(labels))
