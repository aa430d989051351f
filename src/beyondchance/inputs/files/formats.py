"""Open a file as what its content says it is."""

import gzip
import io
import sys
import zlib
from collections.abc import Sequence
from pathlib import Path

from beyondchance.errors import InputError
from beyondchance.inputs.columns import Origin
from beyondchance.inputs.files.delimited import read_delimited
from beyondchance.inputs.files.excel import read_excel
from beyondchance.inputs.files.sheet import Sheet, positions_to_read
from beyondchance.wording import option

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


def read_sheet(
    path: Path, wanted: Sequence[str], everything: bool, encoding: str | None, sheet: str | None
) -> Sheet:
    """Read one file's table."""
    name = "standard input" if str(path) == "-" else str(path)
    try:
        content = sys.stdin.buffer.read() if str(path) == "-" else path.read_bytes()
        if _kind(content) == _GZIP:
            content = gzip.decompress(content)
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"{name} is truncated or damaged ({error}). Export it again.") from None
    except OSError as error:
        raise InputError(f"Can't read {name}: {error.strerror}.") from None
    if not content:
        raise InputError(f"{name} is empty: it has no header and no rows.")

    kind = _kind(content)
    suffix = _suffix(path)
    if _SUFFIXES.get(suffix, kind) != kind:
        raise InputError(
            f"{name} is not what its name says: it holds {kind}, not {_SUFFIXES[suffix]}. "
            "Correct its extension, or export it again."
        )
    if kind == _WORKBOOK:
        table = read_excel(content, name, wanted, everything, sheet)
    elif sheet is not None:
        raise InputError(f"{option('sheet')} is for Excel files, and {name} holds {kind}.")
    elif kind == _PARQUET:
        table = _read_parquet(content, name, wanted, everything)
    else:
        table = read_delimited(content, name, wanted, everything, encoding)
    return table


def _suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gzip").removesuffix(".gz")).suffix


def is_named_like_a_table(path: Path) -> bool:
    """Where a file could also be a raster, its name decides."""
    return str(path) == "-" or _suffix(path) in (*_SUFFIXES, ".txt")


def _kind(content: bytes) -> str:
    return next((kind for start, kind in _SIGNATURES.items() if content.startswith(start)), _TEXT)


def _read_parquet(content: bytes, name: str, wanted: Sequence[str], everything: bool) -> Sheet:
    import polars as pl

    try:
        headers = list(pl.read_parquet_schema(io.BytesIO(content)))
        positions = positions_to_read(headers, wanted, everything)
        frame = pl.read_parquet(io.BytesIO(content), columns=[headers[i] for i in positions])
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise InputError(f"{name} is truncated or damaged ({error}). Export it again.") from None
    return Sheet(headers, {i: frame[headers[i]] for i in positions}, Origin(name, "row", first=1))
