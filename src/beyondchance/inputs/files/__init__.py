"""The one reader behind every command: CSV, TSV, Parquet, Excel and standard input."""

import glob
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from beyondchance.errors import InputError
from beyondchance.inputs.columns import Column
from beyondchance.inputs.files.formats import File
from beyondchance.inputs.files.sheet import Sheet
from beyondchance.inputs.headers import find_header
from beyondchance.wording import quote, suggestion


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

    def sheets(self, wanted: Sequence[str], everything: bool = False) -> Iterator[Sheet]:
        """Each file's whole table, with the `wanted` columns or with `everything`."""
        return (Sheet.joined(list(file.batches(wanted, everything))) for file in self.open())


def read_columns(file: File, wanted: Sequence[str]) -> Iterator[dict[str, Column]]:
    """The `wanted` columns, a batch at a time."""
    for sheet in file.batches(wanted, everything=False):
        columns = {
            name: sheet.column(find_header(name, sheet.headers, sheet.file)) for name in wanted
        }
        _check_one_header(list(columns.values()))
        yield columns


def _check_one_header(columns: Sequence[Column]) -> None:
    """Refuse a header among the rows, which joining files leaves and which would be a class."""
    if not all(str(column.values.dtype) == "String" for column in columns):
        return
    first, *others = ((column.values == column.header).fill_null(False) for column in columns)
    # A column may be named like one of its labels, but then that label turns up in other rows.
    if first.any() and others and all(first.equals(other) for other in others):
        names = {column.header for column in columns}
        if not any(column.values.filter(~first).is_in(names).any() for column in columns):
            raise InputError(
                f"The header is repeated {columns[0].origin.place(first.arg_max())}. Remove it "
                "there, or pass the files that were joined one by one."
            )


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
