"""Find the labels and the cells of a table, in a file or a frame, without losing a count."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from beyondchance._utils import InputError, pl, quote
from beyondchance._utils.arrays import Label
from beyondchance.io.columns.column import Column, split_columns
from beyondchance.io.columns.factorize import plain_label
from beyondchance.io.columns.frames import headers_of, library
from beyondchance.io.columns.headers import is_row_names
from beyondchance.io.files.cell_grid import CellGrid
from beyondchance.validation.matrices.derived import is_statistic, is_total
from beyondchance.validation.matrices.headings import count_shared, is_number, side_named
from beyondchance.validation.matrices.long_form import refuse_long_form

SHAPE = (
    "It needs the classes in its header and in its first column, with numbers between, as in "
    "the three lines ',no,yes', 'no,50,10' and 'yes,5,35'."
)


@dataclass(frozen=True)
class Layout:
    """A table's cells and headings. An axis with no labels has None."""

    name: str
    cells: Sequence[Column]
    down: list[Label] | None
    across: list[Label] | None
    corner: str = ""
    row_title: str = ""
    column_title: str = ""


def of_grid(grid: CellGrid, counts: bool) -> Layout:
    """The table among a file's cells. One of `counts` may have totals."""
    top = _top(grid.rows)
    titles = [cell for row in grid.rows[max(top - 1, 0) : top] for cell in row[1:] if cell]
    grid = grid.below(top).trimmed()
    rows, name = grid.rows, grid.name
    if grid.is_cut and rows and counts:
        refuse_long_form(name, rows[0], [row[0] for row in rows[1:]], are_labels=True)
    if len(rows) < 2 or len(rows[0]) < 2 or grid.is_cut:
        raise InputError(f"{name} is not a square table. {SHAPE}")
    header, first = rows[0], [row[0] for row in rows[1:]]
    if not header[-1] and header[0] and _names_all(header[:-1], first):
        header = ["", *header[:-1]]  # it has no cell above the row labels
    elif (
        not header[0]
        and set(grid.fields[1:]) == {len(rows) - 1} == {len(header) - 1}
        and all(first)
    ):
        # A corner cell, but no row labels under it.
        return Layout(name, _columns(grid.below(1).trimmed(), header[1:]), None, list(header[1:]))
    elif header[0] and _are_numbers(header[1:]) and (headless := _without_header(grid, counts)):
        return headless
    body, row_title, column_title = grid.below(1), "", " ".join(titles)
    if side_named(first[0]) and not any(rows[1][1:]) and not count_shared(first[:1], header[1:]):
        # As pandas prints a crosstab: the corner names the columns, and the next line the rows.
        body, row_title, column_title = body.below(1), first[0], header[0] or column_title
        header = ["", *header[1:]]
    found = _under_header(name, list(header), _columns(body, header), counts)
    return replace(found, row_title=found.row_title or row_title, column_title=column_title)


def of_frame(frame: Any, name: str, counts: bool) -> Layout:
    """The table in a frame, whose row labels may be an index or a column."""
    if library(frame) != "pandas":
        return _under_header(name, headers_of(frame), split_columns(name, frame), counts)
    (down, row_title), (across, column_title) = map(_labels_of, frame.axes)
    cells = split_columns(name, frame)
    if down == list(range(len(down))) and not row_title and not {*down} <= {*across}:
        found = _under_header(name, across, cells, counts)  # a default index says nothing
        return replace(found, column_title=column_title)
    return Layout(
        name,
        cells,
        down,
        across,
        "" if column_title else row_title,
        row_title if column_title else "",
        column_title,
    )


def _labels_of(axis: Any) -> tuple[list[Label], str]:
    """The labels and the title of a pandas index. An outer level of one value is a title."""
    titles = [str(name) for name in axis.names if name is not None]
    while axis.nlevels > 1 and len(outer := axis.unique(0)) == 1:
        axis, titles = axis.droplevel(0), [*titles, str(outer[0])]
    if axis.nlevels > 1:
        raise InputError("The table has several levels of labels. Keep the one with the classes.")
    return [_label(value) for value in axis], " ".join(titles)


def _label(value: Any) -> Label:
    label = plain_label(value)
    return "" if label is None else label


def _are_numbers(cells: Sequence[Label]) -> bool:
    return all(is_number(cell) for cell in cells if cell != "")


def is_numbering(cells: Sequence[Label]) -> bool:
    """Do they count up from 0 or 1, as an index does?"""
    if not all(map(is_number, cells)):
        return False
    numbers = np.array(cells, float)
    return len(cells) > 1 and numbers[0] in (0, 1) and bool((np.diff(numbers) == 1).all())


def _names_all(header: Sequence[Label], first: Sequence[Label]) -> bool:
    """Do the two name the same classes?"""
    classes = [[x for x in labels if not is_statistic(x)] for labels in (first, header)]
    return count_shared(*classes) == max(map(len, classes)) > 0


def _top(rows: Sequence[Sequence[str]]) -> int:
    """The table's first row, below any titles."""
    sample = rows[:200]
    filled = [[cell for cell in row[1:50] if cell] for row in sample]
    # A title may be repeated above each column.
    widths = [len(x) if _are_numbers(x) else len(set(x)) for x in filled]
    top = widths.index(max(widths)) if widths else 0
    # The fullest row is a row of counts if the header is short, or if zeros are left blank.
    while top and any(map(is_number, filled[top])):
        above = [cell for cell in sample[top - 1] if cell]
        is_title = len(set(above)) < 2 and not _are_numbers(above)
        if is_title or _names_all(rows[top][1:], [row[0] for row in rows[top + 1 :]]):
            break
        top -= 1
    return top


def _columns(grid: CellGrid, header: Sequence[str] | None) -> list[Column]:
    if not grid.rows:
        raise InputError(f"{grid.name} is not a square table. {SHAPE}")
    grid.check_complete()
    return [
        Column(
            f"column {quote(header[at]) if header and header[at] else at + 1}",
            pl.Series(cells, dtype=pl.String),
            origin=grid.origin,
        )
        for at, cells in enumerate(zip(*grid.rows, strict=True))
    ]


def _without_header(grid: CellGrid, counts: bool) -> Layout | None:
    """The table, if its first row holds counts. None if that row is a header."""
    name, rows = grid.name, grid.rows
    header, first = rows[0], [row[0] for row in rows]
    height, width = len(rows), len(header)
    is_repeated = all(header) and _names_all(header[1:], first[1:])
    unclear = InputError(
        f"{name} has numbers in its first row and column, and it is unclear whether they are "
        f"classes or counts. {SHAPE}"
    )
    if not is_number(header[0]):
        if _are_numbers(first[1:]) or count_shared(first[1:], header[1:]):
            return None
        if not grid.is_whole or width <= height - sum(map(is_statistic, first)):
            return None
        if is_numbering(header[1:]) and (height == width or side_named(header[0])):
            return None
        return Layout(name, _columns(grid, None)[1:], list(first), None)
    if not _are_numbers(first):
        return None
    if height == width + 1 and all(header) and _are_codes(header):
        return Layout(name, _columns(grid.below(1), header), None, list(header))
    if height == width and counts and width > 2 and is_repeated and float(header[0]) == 0:
        return None
    if not grid.is_whole:
        raise unclear
    if width == height + 1 and all(first) and _are_codes(first):
        return Layout(name, _columns(grid, None)[1:], list(first), None)
    if height != width:
        raise InputError(
            f"{name} has {height} rows of {width} numbers and no labels, so it is not a square "
            f"table. {SHAPE}"
        )
    if counts and (is_numbering(header) or (width > 2 and (is_repeated or is_numbering(first)))):
        raise unclear
    return Layout(name, _columns(grid, None), None, None)


def _are_codes(cells: Sequence[str]) -> bool:
    """Are they how classes are usually numbered? Other numbers could as well be counts."""
    numbers = sorted(map(float, cells))
    return is_numbering(numbers) or (numbers[0] < 0 and len(set(numbers)) == len(numbers))


def _under_header(name: str, header: list[Label], cells: Sequence[Column], counts: bool) -> Layout:
    """Split off the row labels, if there are any."""
    if len(cells) < 2:
        return Layout(name, cells, None, header)
    first, second = ([_label(x) for x in column.values] for column in cells[:2])
    outer = {str(x) for x in first if not is_total(x)}
    is_inner = len(cells) > 2 and (not _are_numbers(second) or _names_all(header[2:], second))
    is_inner = is_inner and (not is_number(header[1]) and (not header[1] or header[1] not in first))
    if is_inner and (is_numbering(first) or (len(outer) <= 1 and len(first) > 1)):
        # An index or a title stands before the labels, and a row of totals may be named there.
        labels = [x if x != "" else y for x, y in zip(second, first, strict=True)]
        inner = [replace(cells[1], values=labels), *cells[2:]]
        found = _under_header(name, header[1:], inner, counts)
        return replace(found, row_title=" ".join(outer) if len(outer) == 1 else "")
    corner = "" if is_row_names(str(header[0])) else str(header[0])
    labelled = Layout(name, cells[1:], first, header[1:], corner)
    shared, are_text = count_shared(first, header[1:]), not _are_numbers(first)
    if shared and (are_text or not corner or _names_all(header[1:], first)):
        return labelled
    if counts and not shared:
        refuse_long_form(name, header, first, are_labels=are_text)
    if are_text or not corner:
        return labelled
    # The first column holds numbers, which are labels if they come as a crosstab's would.
    numbers = [float(x) for x in first if x != ""]
    is_sorted = numbers == sorted(set(numbers))
    if side_named(corner) and not side_named(header[-1]) and shared:
        return labelled
    if is_sorted and shared == min(len(first), len(header) - 1) and not is_number(corner):
        return labelled
    if len(first) > 2 and is_numbering(first) and not is_number(corner):
        return labelled
    return Layout(name, cells, None, header)
