"""Read a column of scores, weights or counts as floats."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from beyondchance.arrays import Bools, Floats
from beyondchance.errors import InputError
from beyondchance.inputs.coding import plain_label
from beyondchance.inputs.columns import Column, library, value_at
from beyondchance.inputs.spelling import MISSING_WORDS
from beyondchance.wording import quote

# Digits grouped in a way that no decimal mark could explain, by (group mark, decimal mark).
_GROUPED = r"^[+-]?[1-9]\d{{0,2}}(?:(?:{0}\d{{3}})+{1}\d+|(?:{0}\d{{3}}){{2,}})$"
_SPACED = r"^[+-]?[1-9]\d{0,2}(?:[\s'’]\d{3})+(?:[.,]\d+)?$"  # noqa: RUF001
_EITHER = r"^[+-]?[1-9]\d{0,2}[.,]\d{3}$"
# A number that shows which mark is which: 0.5, 1.25, 1.2500, 1234.5 or 1,5.
_SETTLED = r"^\s*[+-]?(?:0|\d{4,})?\.\d|\.(?:\d{1,2}|\d{4,})(?:\D|$)|,(?:\d{1,2}|\d{4,})\s*$"


def to_floats(column: Column) -> Floats:
    """The column as float64, with NaN where a value is missing. Text raises."""
    values, is_text = _parse(column)
    if is_text is not None and is_text.any():
        row = int(is_text.argmax())
        raise InputError(
            f"{column.name} must hold numbers, but has the text {quote(value_at(column, row))} "
            f"{column.origin.place(row)}. Correct it, or check that this is the right column."
        )
    return values


def floats_and_text(column: Column) -> tuple[Floats, Bools]:
    """As `to_floats`, but text gives NaN too, and is marked."""
    values, is_text = _parse(column)
    return values, np.zeros(len(values), bool) if is_text is None else is_text


def _parse(column: Column) -> tuple[Floats, Bools | None]:
    values, source = column.values, library(column.values)
    if source == "polars":
        import polars as pl

        if values.dtype == pl.String and column.origin.file:
            return _from_text(column)
        if values.dtype.is_numeric() or values.dtype == pl.Boolean:
            return values.cast(pl.Float64).to_numpy(), None
    elif source == "pyarrow":
        values = values.to_pylist()
    elif source and values.dtype.kind in "biuf":
        if source == "pandas":
            return values.to_numpy(np.float64, na_value=np.nan), None
        return np.ma.filled(values.astype(np.float64, copy=False), np.nan), None
    values = list(values)
    if set(map(type, values)) <= {float, int, bool, np.float64}:
        return np.array(values, dtype=np.float64), None
    numbers = list(map(_from_object, values))
    return np.array(numbers, dtype=np.float64), np.array([x is None for x in numbers])


def check_points(columns: Sequence[Column], are_large: bool = False) -> None:
    """Refuse 1.200 beside 900 where commas may be decimal marks: no program writes decimals so.

    Among numbers that usually `are_large`, such as areas, 1.200 is refused on its own.
    """
    texts = [c for c in columns if c.origin.decimal_comma and str(c.values.dtype) == "String"]

    def anywhere(pattern: str) -> bool:
        return any(column.values.str.contains(pattern).any() for column in texts)

    # The first cells usually show a decimal mark beyond doubt, which spares a full scan.
    if any(c.values.head(100).str.contains(_SETTLED).any() for c in texts):
        return
    if not (are_large or anywhere(r"^\s*[1-9]\d{0,2}\s*$")) or anywhere(_SETTLED):
        return
    for column in texts:
        if (padded := column.values.str.contains(r"^\s*[1-9]\d{0,2}\.\d\d0\s*$")).any():
            row = int(padded.arg_max())
            raise InputError(
                f"{column.name} has {quote(column.values[row])} {column.origin.place(row)}, and "
                "it is unclear whether the point is a decimal mark or marks thousands. Save the "
                "numbers with no thousands separators."
            )


def _from_object(value: Any) -> float | None:
    """None stands for text."""
    if isinstance(value, np.floating):
        return float(value)
    if value is np.ma.masked:
        return np.nan
    nested = isinstance(value, list | tuple | set | dict | np.ndarray)
    number = str(value) if nested else plain_label(value)
    if isinstance(number, str):
        return None
    return np.nan if number is None else float(number)


def _from_text(column: Column) -> tuple[Floats, Bools | None]:
    import polars as pl

    check_points([column])
    numbers = column.values.cast(pl.Float64, strict=False)
    if numbers.null_count() == column.values.null_count():
        return numbers.to_numpy(), None

    text = column.values.str.strip_chars().str.replace("\N{MINUS SIGN}", "-", literal=True)
    blank = (text.is_null() | text.str.to_lowercase().is_in([*MISSING_WORDS, ""])).to_numpy()
    is_percent = text.str.ends_with("%").fill_null(False).to_numpy()
    text = _with_decimal_points(column, text.str.strip_suffix("%").str.strip_chars())
    # Moving the exponent, unlike dividing, gives the very float that 0.835 would.
    text = text.zip_with(pl.Series(~is_percent), text + "e-2")
    parsed = text.cast(pl.Float64, strict=False)
    return parsed.to_numpy(), parsed.is_null().to_numpy() & ~blank


def _with_decimal_points(column: Column, text: Any) -> Any:
    """Rewrite decimal commas and grouped digits, or raise if a mark could be either."""
    text = text.zip_with(~text.str.contains(_SPACED), text.str.replace_all(r"[^\d.,+-]", ""))
    unsure = text.str.contains(_EITHER)
    clear = text.filter(~unsure)
    commas = clear.str.contains(r"^[+-]?\d*,\d+([eE].*)?$|" + _GROUPED.format(r"\.", ",")).any()
    points = clear.str.contains(r"^[+-]?\d*\.\d+([eE].*)?$|" + _GROUPED.format(",", r"\.")).any()
    has_comma = text.str.contains(r"^[+-]?[\d.]*,\d[\d.,eE+-]*$").fill_null(False)
    if commas and not points:
        return text.str.replace_all(".", "", literal=True).str.replace(",", ".", literal=True)
    if points and not commas:
        grouped = unsure | text.str.contains(_GROUPED.format(",", r"\."))
        return text.zip_with(~grouped, text.str.replace_all(",", "", literal=True))
    if has_comma.any():
        row = int(has_comma.arg_max())
        why = "other rows have a decimal point" if commas else "it may also mark thousands"
        raise InputError(
            f"{column.name} has {quote(column.values[row])} {column.origin.place(row)}, and it is "
            f"unclear whether the comma is a decimal mark: {why}. Save the column with one kind "
            "of decimal mark and no thousands separators."
        )
    return text
