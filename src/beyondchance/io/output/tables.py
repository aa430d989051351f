"""Write a table in the format that its name asks for. In CSV, users' text stays text."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

from beyondchance._utils import InputError, pl, quote

_SEPARATORS = {".csv": ",", ".tsv": "\t"}
# A spreadsheet runs what starts like this, unless it is a plain number or only signs.
_FORMULA = r"^(?:[\t\r]|\s*[=+\-@])"
_HARMLESS = r"^ *(?:[+-]?(?:\d[\d.,]*|[.,]\d+)(?:[eE][+-]?\d+)? ?%?|[+-][+/-]?|=|-inf) *$"


def check_table_name(path: Path) -> None:
    """Refuse a format that can't be written, before the work starts."""
    if path.suffix.lower() not in (*_SEPARATORS, ".parquet"):
        raise InputError(f"Can't write {quote(str(path))}: end its name in .csv, .tsv or .parquet.")


def write_table(frames: Iterable["pl.DataFrame"], destination: Path, suffix: str) -> None:
    """Write frames one under the other, holding only one at a time. Their columns may differ."""
    is_text = suffix.lower() in _SEPARATORS
    with TemporaryDirectory(dir=destination.parent, prefix=".") as folder:
        parts, names = [], list[str]()
        for number, frame in enumerate(frames):
            frame = _defused(frame) if is_text else frame
            with _writing(part := Path(folder, str(number)), destination) as stream:
                frame.write_parquet(stream)
            names = _merged(names, frame.columns)
            parts.append(pl.scan_parquet(part, glob=False, hive_partitioning=False))
        whole = _stacked(parts, names)
        with _writing(destination, destination) as stream:
            if is_text:
                whole.sink_csv(stream, separator=_SEPARATORS[suffix.lower()])
            else:
                whole.sink_parquet(stream)


@contextmanager
def _writing(path: Path, destination: Path) -> Iterator[IO[bytes]]:
    """Polars reports a full disk in several ways, and few of them as an OSError."""
    try:
        with path.open("wb") as stream:
            yield stream
    except (OSError, pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        cause = getattr(error, "strerror", None) or str(error).partition("\n")[0].rstrip(".")
        raise InputError(
            f"Can't write the table in {quote(str(destination.parent))}: {cause}. If the disk is "
            "full, make room or write to another."
        ) from None


def _stacked(parts: list["pl.LazyFrame"], names: list[str]) -> "pl.LazyFrame":
    """A column whose type differs between parts becomes text, unless a type holds them all."""
    schemas = [part.collect_schema() for part in parts]
    kinds = [_common_type({x[name] for x in schemas if name in x}) for name in names]
    aligned = []
    for part, schema in zip(parts, schemas, strict=True):
        # By position, because Polars reads a name such as ^x$ or * as a pattern.
        at = {name: position for position, name in enumerate(schema)}
        columns = []
        for position, (name, kind) in enumerate(zip(names, kinds, strict=True)):
            column = pl.nth(at[name]) if name in at else pl.repeat(None, pl.len())
            if kind == pl.String and name in at and _has_no_text_form(schema[name]):
                column = column.map_batches(_as_text, pl.String)
            columns.append(column.cast(kind).alias(str(position)))
        aligned.append(part.select(columns))
    return pl.concat(aligned).rename({str(at): name for at, name in enumerate(names)})


def _common_type(kinds: set[Any]) -> Any:
    kinds = kinds - {pl.Null} or kinds
    if len(kinds) == 1:
        return next(iter(kinds))
    if all(kind.is_float() for kind in kinds):
        return pl.Float64
    fits = all(kind.is_integer() and kind not in (pl.UInt64, pl.Int128) for kind in kinds)
    return pl.Int64 if fits else pl.String


def _has_no_text_form(kind: Any) -> bool:
    return bool(kind.is_nested() or kind in (pl.Binary, pl.Duration))


def _as_text(column: "pl.Series") -> "pl.Series":
    """Lists and records as JSON, which other programs can read back."""

    def text(value: Any) -> str:
        if isinstance(value, bytes):
            return value.decode(errors="backslashreplace")
        is_nested = isinstance(value, list | dict)
        return json.dumps(value, ensure_ascii=False, default=text) if is_nested else str(value)

    return pl.Series([None if x is None else text(x) for x in column.to_list()], dtype=pl.String)


def _merged(names: list[str], more: list[str]) -> list[str]:
    """Each new name goes before the one that it precedes, so late columns keep their place."""
    merged, known, new = list(names), set(names), list[str]()
    for name in more:
        if name not in known:
            new.append(name)
        elif new:
            at = merged.index(name)
            merged[at:at], new = new, []
    return merged + new


def _defused(frame: "pl.DataFrame") -> "pl.DataFrame":
    """With an apostrophe before any text that a spreadsheet would take for a formula."""

    def safe(text: pl.Series) -> pl.Series:
        is_formula = text.str.contains(_FORMULA) & ~text.str.contains(_HARMLESS)
        return text.zip_with(~is_formula.fill_null(False), "'" + text)

    def flat(column: pl.Series) -> pl.Series:
        column = _as_text(column) if _has_no_text_form(column.dtype) else column
        is_text = column.dtype in (pl.String, pl.Categorical, pl.Enum)
        return safe(column.cast(pl.String).replace("", None)) if is_text else column

    names = safe(pl.Series(frame.columns, dtype=pl.String))
    return pl.DataFrame({name: flat(column) for name, column in zip(names, frame, strict=True)})
