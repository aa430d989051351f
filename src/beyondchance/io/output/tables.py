"""Write a table in the format that its name asks for. In CSV, users' text stays text."""

from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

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
            frame.write_parquet(part := Path(folder, str(number)))
            names = _merged(names, frame.columns)
            parts.append(pl.scan_parquet(part, glob=False, hive_partitioning=False))
        whole = pl.concat(parts, how="diagonal_relaxed")
        # By position, because Polars reads a name such as ^x$ or * as a pattern.
        position = {name: at for at, name in enumerate(whole.collect_schema().names())}
        if list(position) != names:
            whole = whole.select(pl.nth([position[name] for name in names]))
        with destination.open("wb") as stream:
            if is_text:
                whole.sink_csv(stream, separator=_SEPARATORS[suffix.lower()])
            else:
                whole.sink_parquet(stream)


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
        if column.dtype.is_nested() or column.dtype in (pl.Binary, pl.Duration):
            column = pl.Series(
                [None if x is None else str(x) for x in column.to_list()], dtype=pl.String
            )
        is_text = column.dtype in (pl.String, pl.Categorical, pl.Enum)
        return safe(column.cast(pl.String).replace("", None)) if is_text else column

    names = safe(pl.Series(frame.columns, dtype=pl.String))
    return pl.DataFrame({name: flat(column) for name, column in zip(names, frame, strict=True)})
