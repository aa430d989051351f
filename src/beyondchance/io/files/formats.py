"""Open a file as what its content says it is."""

import gzip
import io
import math
import sys
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import IO, Any

from beyondchance._utils import InputError, option, pl
from beyondchance.io.columns.column import Origin
from beyondchance.io.columns.headers import positions_to_read
from beyondchance.io.columns.numbers import clues_to_marks
from beyondchance.io.files.raw_table import RawTable

VALUES_PER_BATCH = 4_000_000
MOST_IN_MEMORY = 2 << 30  # bytes of a pipe, a workbook, or a Parquet file inside gzip
_BYTES_TO_JUDGE = 32 << 20

_TEXT, _GZIP, _PARQUET, _WORKBOOK = "text", "gzip data", "Parquet data", "a workbook or zip archive"
_SIGNATURES = {
    b"\x1f\x8b": _GZIP,
    b"PAR1": _PARQUET,
    b"PK\x03\x04": _WORKBOOK,
    b"\xd0\xcf\x11\xe0": _WORKBOOK,
}
_SUFFIXES = {
    **dict.fromkeys([".csv", ".tsv"], _TEXT),
    **dict.fromkeys([".parquet", ".pq"], _PARQUET),
    **dict.fromkeys([".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"], _WORKBOOK),
}


@dataclass(frozen=True)
class File:
    """A table, or some rows of one, that can be read any number of times and on any worker."""

    name: str
    source: Path | bytes  # a pipe can be read only once, so its content is kept
    kind: str
    encoding: str | None
    sheet: str | None
    rows: range | None = None  # of a Parquet file

    @classmethod
    def open(cls, path: Path, encoding: str | None, sheet: str | None) -> "File":
        """Find out what a file is, and refuse it if its name says otherwise."""
        name = "standard input" if str(path) == "-" else str(path)
        with _plain_errors(name):
            if str(path) == "-":
                source: Path | bytes = _whole(sys.stdin.buffer, name)
            elif path.is_file():
                source = path.absolute()
            else:
                with path.open("rb") as pipe:
                    source = _whole(pipe, name)
            with _unpacked(source) as stream:
                kind = _kind(start := stream.read(4))
                if kind == _PARQUET and isinstance(stream, gzip.GzipFile):
                    source = start + _whole(stream, name)
        if not start:
            raise InputError(f"{name} is empty: it has no header and no rows.")
        if (promised := _SUFFIXES.get(_suffix(path), kind)) != kind:
            raise InputError(
                f"{name} is not what its name says: it holds {kind}, not {promised}. "
                "Correct its extension, or export it again."
            )
        if sheet is not None and kind != _WORKBOOK:
            raise InputError(f"{option('sheet')} is for Excel files, and {name} holds {kind}.")
        return cls(name, source, kind, encoding, sheet)

    def parts(self, columns: int) -> list["File"]:
        """Runs of rows that can be read apart from one another. Only Parquet has several."""
        if self.kind != _PARQUET or self.rows is not None:
            return [self]
        with self._parquet() as table:
            count = table.select(pl.len()).collect().item()
        step = max(VALUES_PER_BATCH // max(columns, 2), 1)
        return [replace(self, rows=range(at, at + step)) for at in range(0, count or 1, step)]

    def batches(self, wanted: Sequence[str], everything: bool) -> Iterator[RawTable]:
        """The `wanted` columns, or `everything`, in one or more runs of rows."""
        read = File._read_parquet if self.kind == _PARQUET else File._read_stream

        @cache
        def clues(position: int) -> list[str]:
            tables = read(replace(self, rows=None), wanted, everything)
            return clues_to_marks(table.series[position] for table in tables)

        return (replace(table, clues=clues) for table in read(self, wanted, everything))

    def _read_stream(self, wanted: Sequence[str], everything: bool) -> Iterator[RawTable]:
        # Each reader is imported here, because its libraries are slow to load.
        with _plain_errors(self.name), _unpacked(self.source) as stream:
            if self.kind == _WORKBOOK:
                from beyondchance.io.files.excel import read_excel

                content = _whole(stream, self.name)
                yield read_excel(content, self.name, wanted, everything, self.sheet)
                return
            from beyondchance.io.files.delimited import read_delimited

            encoding = self.encoding or _encoding(stream, self.name)
            stream.seek(0)
            try:
                with io.TextIOWrapper(stream, encoding, newline="") as text:
                    yield from read_delimited(text, self.name, wanted, everything)
            except (LookupError, UnicodeError) as error:
                remedy = f" Name its encoding, as in {option('encoding', 'cp1252')}."
                how = f"with {option('encoding', encoding)}" if self.encoding else "to its end"
                raise InputError(
                    f"Can't read {self.name} {how}: {error}.{'' if self.encoding else remedy}"
                ) from None

    @contextmanager
    def _parquet(self) -> Iterator[Any]:
        source = io.BytesIO(self.source) if isinstance(self.source, bytes) else self.source
        try:
            yield pl.scan_parquet(source, glob=False, hive_partitioning=False)
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
            raise _damaged(self.name, str(error).partition("\n")[0]) from None

    def _read_parquet(self, wanted: Sequence[str], everything: bool) -> Iterator[RawTable]:
        with self._parquet() as table:
            headers = table.collect_schema().names()
            positions = positions_to_read(headers, wanted, everything)
            for rows in (part.rows for part in self.parts(len(positions)) if part.rows):
                # By position, because Polars reads a name such as ^x$ or * as a pattern.
                frame = table.select(pl.nth(positions)).slice(rows.start, len(rows)).collect()
                series = dict(zip(positions, frame, strict=True))
                yield RawTable(headers, series, Origin(self.name, "row", first=rows.start + 1))


def _encoding(stream: IO[bytes], name: str) -> str:
    from charset_normalizer import from_bytes

    # To the end of a line and of a UTF-16 unit, because half a character is not valid text.
    start = stream.read(_BYTES_TO_JUDGE) + stream.readline(_BYTES_TO_JUDGE).partition(b"\r")[0]
    # Tables are not prose, and judging them as prose misreads short ones. A sample of one
    # byte leaves validity to decide: a byte-order mark, else UTF-8, else Windows-1252.
    guess = from_bytes(
        start + b"\n" * (len(start) % 2),
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        steps=1,
        chunk_size=1,
        threshold=math.inf,
        preemptive_behaviour=False,
    ).best()
    if guess is None or "\0" in str(guess):
        raise InputError(
            f"{name} is not text in UTF-8, UTF-16 or Windows-1252. If it is a table in another "
            f"encoding, name that, as in {option('encoding', 'utf-16-le')}."
        )
    return guess.encoding


@contextmanager
def _unpacked(source: Path | bytes) -> Iterator[Any]:
    with io.BytesIO(source) if isinstance(source, bytes) else source.open("rb") as stream:
        is_packed = _kind(stream.read(4)) == _GZIP
        stream.seek(0)
        yield gzip.GzipFile(fileobj=stream) if is_packed else stream


def _whole(stream: IO[bytes] | gzip.GzipFile, name: str) -> bytes:
    content = io.BytesIO()
    while block := stream.read(1 << 24):
        if content.write(block) and content.tell() > MOST_IN_MEMORY:
            raise InputError(
                f"{name} must be held in memory, and is over the limit of {MOST_IN_MEMORY >> 30} "
                "GiB. Save it as a CSV or Parquet file, which is read in batches."
            )
    return content.getvalue()


@contextmanager
def _plain_errors(name: str) -> Iterator[None]:
    try:
        yield
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise _damaged(name, error) from None
    except OSError as error:
        raise InputError(f"Can't read {name}: {error.strerror}.") from None


def _damaged(name: str, cause: object) -> InputError:
    return InputError(f"{name} is truncated or damaged ({cause}). Export it again.")


def _suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gzip").removesuffix(".gz")).suffix


def is_named_like_a_table(path: Path) -> bool:
    """Where a file could also be a raster, its name decides."""
    return str(path) == "-" or _suffix(path) in (*_SUFFIXES, ".txt")


def _kind(start: bytes) -> str:
    return next((kind for mark, kind in _SIGNATURES.items() if start.startswith(mark)), _TEXT)
