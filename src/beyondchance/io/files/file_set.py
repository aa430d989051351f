"""The one reader behind every command: CSV, TSV, Parquet, Excel and standard input."""

import glob
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import chain
from operator import and_
from pathlib import Path
from typing import Any

from beyondchance._utils import InputError, quote, suggestion
from beyondchance.io.columns.column import Column
from beyondchance.io.columns.headers import find_header
from beyondchance.io.files.formats import File
from beyondchance.io.files.raw_table import RawTable


@dataclass(frozen=True)
class Files:
    """Tables whose rows belong together. A pattern is a path, a glob, or - for standard input."""

    patterns: tuple[str, ...]
    encoding: str | None = None
    sheet: str | None = None

    def paths(self) -> list[Path]:
        """Every file, once."""
        found: dict[Path, Path] = {}
        for path in (path for pattern in self.patterns for path in _expand(pattern)):
            if path.resolve() in found:
                raise InputError(
                    f"{quote(str(path))} is given twice, so its rows would count twice."
                )
            found[path.resolve()] = path
        return list(found.values())

    def open(self) -> Iterator[File]:
        """Each file, once it is clear what it holds."""
        return (File.open(path, self.encoding, self.sheet) for path in self.paths())

    def sheets(self, wanted: Sequence[str], everything: bool = False) -> Iterator[RawTable]:
        """Each file's whole table, with the `wanted` columns or with `everything`."""
        return (RawTable.joined(list(file.batches(wanted, everything))) for file in self.open())


def read_columns(file: File, wanted: Sequence[str]) -> Iterator[dict[str, Column]]:
    """The `wanted` columns, a batch at a time."""
    are_labels = False
    for columns in _columns(file, wanted):
        # Joining files leaves a header among the rows, which would be a class.
        if not are_labels and (rows := _like_the_header(columns)) is not None and rows.any():
            # A column may be named like one of its labels, but then that turns up in other rows.
            whole = chain([columns], _columns(replace(file, rows=None), wanted))
            if not (are_labels := any(map(_has_names_as_labels, whole))):
                place = columns[wanted[0]].origin.place(rows.arg_max())
                raise InputError(
                    f"The header is repeated {place}. Remove it there, or pass the files that "
                    "were joined one by one."
                )
        yield columns


def _columns(file: File, wanted: Sequence[str]) -> Iterator[dict[str, Column]]:
    for table in file.batches(wanted, everything=False):
        yield {name: table.column(find_header(name, table.headers, table.file)) for name in wanted}


def _like_the_header(columns: Mapping[str, Column]) -> Any:
    """Which rows have each column's own name in it. None where no row could be a header."""
    if len(columns) < 2 or {str(column.values.dtype) for column in columns.values()} != {"String"}:
        return None
    return reduce(and_, (column.values.eq_missing(column.header) for column in columns.values()))


def _has_names_as_labels(columns: Mapping[str, Column]) -> bool:
    others, names = ~_like_the_header(columns), [column.header for column in columns.values()]
    return any(column.values.filter(others).is_in(names).any() for column in columns.values())


def _expand(pattern: str) -> list[Path]:
    path = Path(pattern).expanduser()
    if path.is_dir():
        raise InputError(f"{quote(pattern)} is a folder. Name a file, or a pattern such as *.csv.")
    # A real name comes first, because names may hold brackets.
    if pattern == "-" or path.exists():
        return [path]
    for wildcard in (str(path), str(path).replace("[", "[[]")):
        matches = map(Path, glob.glob(wildcard, recursive=True))  # noqa: PTH207
        if files := sorted(match for match in matches if match.is_file()):
            return files
    beside = [other.name for other in path.parent.glob("*")]
    raise InputError(f"There is no file {pattern!r}.{suggestion(path.name, beside)}")
